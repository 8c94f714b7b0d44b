"""Takes one Fortran file through the stages. Each is imported only when it is reached."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TextIO, TypeVar

from ftn.codegen.nvptx.target import DEFAULT_ARCHITECTURE
from ftn.driver import report
from ftn.driver.compiling import dependencies
from ftn.driver.invocation import DriverError, Goal, Input, Invocation
from ftn.driver.terminal.progress import Progress
from ftn.ir.dialects.func import Module
from ftn.support.diagnostics import Diagnostics
from ftn.support.files import write_atomically, write_if_changed
from ftn.support.per_compilation import State
from ftn.targets import targeting

if TYPE_CHECKING:
    from ftn.parser.tree import Program
    from ftn.passes.across_files.units import Unit as PackedUnit
    from ftn.semantics.tree import Unit

T = TypeVar("T")

# About how much of a compilation's time has passed when each begins.
_STEPS = {"analyzing": 0.15, "optimizing": 0.25, "generating code": 0.5}


def write_output(path: str, content: bytes) -> None:
    if path == "-":
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        write_atomically(path, content)


def protect(inputs: Iterable[str], outputs: Iterable[str | None]) -> None:
    existing = [os.stat(path) for path in outputs if path and os.path.isfile(path)]
    for path in inputs if existing else ():
        if any(os.path.samestat(os.stat(path), output) for output in existing):
            raise DriverError(f"the output would overwrite the input file '{path}'")


class Compilation:
    """Each method gives None or False once errors have been written to `messages`."""

    def __init__(self, source: Input, invocation: Invocation, messages: TextIO) -> None:
        self.source = source
        self.messages = messages
        self.path = "/dev/stdin" if source.path == "-" else source.path
        self.invocation = invocation
        self.options = replace(invocation.options, files_read=[], ieee_names=set())
        self.diagnostics = Diagnostics(invocation.warnings)
        self._state = State()
        self._ir: bytes | None = None  # for the link step
        self._progress = Progress(os.path.basename(self.path), messages is sys.stderr)

    def _attempt(self, stage: Callable[[], T], step: str | None = None) -> T | None:
        result = None
        if step is not None:
            self._progress.show(step, _STEPS[step])
        try:
            with (
                self._state.in_use(),
                targeting(self.options.architecture),
                self.diagnostics.recovering(),
            ):
                result = stage()
        finally:
            self._progress.erase()
            may_go_on = report.flush(self.diagnostics, self.invocation, self.messages)
        invocation = self.invocation
        protect(self.options.files_read, [invocation.output, invocation.dependency_file])
        return result if may_go_on else None

    def preprocess(self) -> bytes | None:
        from ftn.parser.files import preprocess_file

        text = self._attempt(lambda: preprocess_file(self.path, self.options, self.diagnostics))
        if text is None:
            return None
        self._write_rule([])
        if not self.invocation.line_markers:
            text = re.sub(r'(?m)^# \d+ ".*"\n', "", text)
        return text.encode("latin-1")

    @cached_property
    def syntax(self) -> Program | None:
        from ftn.parser.files import parse_file

        return self._attempt(lambda: parse_file(self.path, self.options, self.diagnostics))

    def analyze(self) -> Unit | None:
        program = self.syntax
        if program is None:
            return None
        from ftn.semantics.program import analyze

        unit = self._attempt(lambda: analyze(program, self.options, self.diagnostics), "analyzing")
        if unit is None or not self._attempt(lambda: self._check_races(unit)):
            return None
        return unit

    def write_interface(self, unit: Unit) -> None:
        """What later files and make depend on: the module files, and the rule that -MD asks for."""

        written = []
        for name, content in unit.module_files.items():
            written.append(os.path.normpath(os.path.join(self.options.module_dir, name)))
            write_if_changed(written[-1], content)
        self._write_rule(written)

    def _check_races(self, unit: Unit) -> bool:
        options = self.options
        has_directives = options.openmp or options.openmp_simd or options.openacc
        if self.invocation.show_warnings and (has_directives or options.do_concurrent != "serial"):
            from ftn.semantics.races.check import check_races

            check_races(unit, self.diagnostics)
        return True

    def _write_rule(self, written: list[str]) -> None:
        invocation = self.invocation
        if invocation.write_dependencies or invocation.only_dependencies:
            rule = dependencies.rule(self.source, invocation, written, self.options.files_read)
            write_output(dependencies.rule_file(self.source, invocation), rule)

    def lower(self, unit: Unit) -> Module | None:
        """Lowering and the passes."""
        return self._attempt(lambda: self._lower(unit), "optimizing")

    def _lower(self, unit: Unit) -> Module:
        from ftn.lower.program import lower
        from ftn.passes import pipeline

        options, diagnostics, goal = self.options, self.diagnostics, self.invocation.goal
        if goal is Goal.PTX:
            options.offload_arch = options.offload_arch or DEFAULT_ARCHITECTURE
        if options.coverage:
            from ftn.driver.compiling import coverage

            coverage.prepare(options, self.source, self.invocation)
        module = lower(unit, options, diagnostics)
        last = (self.invocation.last_pass or pipeline.HIGH_LEVEL_END) if goal is Goal.IR else None
        if diagnostics.has_errors:
            return module
        if options.coverage:
            write_atomically(f"{options.coverage_stem}.gcno", module.attrs.pop("coverage_notes"))
        is_for_link = self.invocation.lto and goal in (Goal.OBJECT, Goal.EXECUTABLE)
        if is_for_link and options.opt_level >= 2:
            from ftn.passes.across_files.units import pack

            directory = os.getcwd() if options.debug_info else ""
            self._ir = pack(module, options, directory, keeps_text=self.invocation.stops_at_ir)
        if not self.invocation.stops_at_ir:
            pipeline.run(module, options, diagnostics, last)
        return module

    def resume(self, unit: PackedUnit, read: Callable[[], Module]) -> Module | None:
        """The passes, on what an earlier compilation lowered."""
        from ftn.passes import pipeline

        def run_passes() -> Module:
            module = read()
            pipeline.run(module, self.options, self.diagnostics)
            return module

        self.options, self._state = unit.options, State(unit.first_free_number)
        return self._attempt(run_passes, "optimizing")

    def generate(self, module: Module, output: str) -> bool:
        """The only stage that uses LLVM."""
        content = (
            b""
            if self.invocation.stops_at_ir
            else self._attempt(lambda: self._generate(module), "generating code")
        )
        if content is not None and self._ir is not None:
            from ftn.driver.lto.carrying import with_ir

            content = with_ir(content, self._ir)
        if content is not None:
            write_output(output, content)
        return content is not None

    def _generate(self, module: Module) -> bytes | None:
        options, goal = self.options, self.invocation.goal
        if goal is Goal.IR:
            from ftn.ir.printer import print_op

            return print_op(module).encode()
        if options.offload_arch:
            from ftn.driver import gpu

            if goal is Goal.PTX:
                return gpu.assembly_of(module, options)
            gpu.embed_device_code(module, options)
        from ftn.codegen import host

        if goal is Goal.LLVM:
            return host.llvm_text(module, options).encode()
        if goal is Goal.ASSEMBLY:
            return host.assembly(module, options).encode()
        from ftn.driver.compiling.objects import object_code

        return object_code(module, options)
