"""Follows docs/tutorial.md: saves its program, makes its edits, and runs its commands."""

import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def edited(text, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1, diff
    return text.replace(old, new)


def output_of(command, pyflang):
    words, env = shlex.split(command), {}
    while "=" in words[0]:
        name, value = words.pop(0).split("=")
        env[name] = value
    if words[0] == "pyflang":
        result = pyflang.succeed(*words[1:], env=env)
    else:
        result = pyflang.run(*words, env=env)
        assert result.returncode == 0, result.stderr
    return result.stdout, result.stderr


def matches(shown, actual):
    """`...` stands for any lines, or within a line for any text."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, actual) is not None


def test_tutorial(pyflang):
    source, commands = pyflang.directory / "jacobi.f90", 0
    for kind, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", TUTORIAL.read_text()):
        if kind == "fortran":
            source.write_text(text)
        elif kind == "diff":
            source.write_text(edited(source.read_text(), text))
        elif kind == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
                out, err = output_of(command, pyflang)
                assert matches(shown, out + err) or matches(shown, err + out), command + err + out
                commands += 1
    assert commands
