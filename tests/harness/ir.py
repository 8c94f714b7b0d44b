"""Reads an IR test file, verifies it, and runs the passes that its comments name."""

import re
from functools import partial

import pytest

from ftn.driver import command_line
from ftn.driver.report import render
from ftn.ir.printer import print_op
from ftn.ir.reader import read_module
from ftn.ir.verifier import verify
from ftn.passes import pipeline
from ftn.support.diagnostics import Diagnostics
from harness.comments import Case, Comments, check_messages, file_check


class IrFile(pytest.File):
    def collect(self):
        whole = Comments(self.path.read_text(), "//")
        first_line = 1
        for text in re.split(r"^// -----$", whole.text, flags=re.MULTILINE):
            # Blank lines in front keep the line numbers true.
            case = Comments("\n" * (first_line - 1) + text, "//")
            check = partial(self.check, case, whole)
            yield Case.from_parent(self, name=f"line {first_line}", check=check)
            first_line += text.count("\n")

    def check(self, case, whole):
        options = command_line.parse(case.words("FLAGS") or whole.words("FLAGS")).options
        diagnostics = Diagnostics()
        with diagnostics.recovering():
            module = read_module(case.text, str(self.path))
            verify(module)
            assert print_op(read_module(print_op(module), "printed")) == print_op(module)
            for name in case.words("PASSES") or dict.fromkeys(whole.words("PASSES")):
                pipeline.load(name)(module, options, diagnostics)
                verify(module)
        check_messages(case.messages(), "".join(map(render, diagnostics.items)), {"error"})
        if "// CHECK" in case.text:
            file_check(case.text, print_op(module))
