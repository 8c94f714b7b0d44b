"""What a test file's comments ask for, and checking output against them."""

import io
import itertools
import re
import shlex
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from harness.compiler import fail


class Case(pytest.Item):
    """A test that calls one function."""

    def __init__(self, *, check, **arguments):
        super().__init__(**arguments)
        self.check = check

    def runtest(self):
        self.check()

    def reportinfo(self):
        return self.path, 0, f"{self.path.name} {self.name}"


class Comments:
    def __init__(self, text, marker):
        self.text = text
        self.marker = marker

    def lines(self, key):
        return re.findall(rf"^[ \t]*{self.marker} {key}:[ ]?(.*)$", self.text, re.MULTILINE)

    def words(self, key):
        return [word for line in self.lines(key) for word in shlex.split(line)]

    def has(self, key):
        return re.search(rf"^[ \t]*{self.marker} {key}\s*$", self.text, re.MULTILINE) is not None

    def variants(self, key):
        """A list of words for each line and each choice in its braces; one, if there is no line."""
        variants = []
        for line in self.lines(key):
            parts = re.split(r"\{(.*?)\}", line)
            choices = [part.split(",") if i % 2 else [part] for i, part in enumerate(parts)]
            variants += [shlex.split("".join(chosen)) for chosen in itertools.product(*choices)]
        return variants or [[]]

    def messages(self):
        """The line, severity and text of each expected message."""
        key = rf"{self.marker} (ERROR|WARNING|NOTE)(?:@([+-]\d+))?: "
        pattern = rf"{key}(.*?)\s*(?={self.marker} (?:ERROR|WARNING|NOTE)\b|$)"
        return [
            (number + int(offset or 0), severity.lower(), text)
            for number, line in enumerate(self.text.split("\n"), 1)
            for severity, offset, text in re.findall(pattern, line)
        ]


def check_messages(expected, stderr, strict_severities):
    """Each expected message must be there, and no other of the strict severities."""
    pattern = r"^.*?:(\d+):\d+: (error|warning|note): (.*)$"
    actual = [(int(n), kind, text) for n, kind, text in re.findall(pattern, stderr, re.MULTILINE)]
    problems = []
    for line, severity, text in expected:
        found = [item for item in actual if item[:2] == (line, severity) and text in item[2]]
        if found:
            actual.remove(found[0])
        else:
            problems.append(f"line {line}: missing {severity}: {text}")
    for line, severity, text in actual:
        if severity in strict_severities:
            problems.append(f"line {line}: unexpected {severity}: {text}")
    if problems:
        fail("\n".join([*problems, "", stderr]))


def file_check(checks, printed, prefix="CHECK"):
    pytest.importorskip("filecheck")
    from filecheck.matcher import Matcher
    from filecheck.options import parse_argv_options

    report = io.StringIO()
    with tempfile.TemporaryDirectory() as directory:
        checks_path, printed_path = Path(directory, "checks"), Path(directory, "printed")
        checks_path.write_text(checks)
        printed_path.write_text(printed)
        arguments = [str(checks_path), f"--input-file={printed_path}", f"--check-prefix={prefix}"]
        with redirect_stdout(report), redirect_stderr(report):
            status = Matcher.from_opts(parse_argv_options(["filecheck", *arguments])).run()
    if status:
        fail(f"{report.getvalue()}\n{printed[:8000]}")
