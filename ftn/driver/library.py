"""The compiler as functions that a Python program calls. docs/library.md describes them."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ftn.driver import command_line
from ftn.driver.compiling.stages import Compilation
from ftn.driver.compiling.workers import Workers
from ftn.driver.failures import FAILED
from ftn.driver.invocation import DriverError, Goal, Input, Invocation, Language
from ftn.driver.linking import link as linking
from ftn.semantics.tree import Unit
from ftn.support.files import scratch_directory
from ftn.targets import targeting

FileName = str | os.PathLike[str]


class BuildError(Exception):
    """Its text is what the command would have printed."""


@dataclass(frozen=True)
class Compiled:
    output: bytes  # an object file, unless a flag such as -S asks for something else
    module_files: dict[str, bytes]  # by file name
    warnings: str
    files_read: list[str]  # the included files and module files
    unit: Unit  # the typed tree


def compile_file(path: FileName, flags: Sequence[str] = ()) -> Compiled:
    """Compiles one Fortran file. It prints nothing, and writes only to pyflang's cache."""
    invocation, messages = _invocation(flags), io.StringIO()
    if invocation.inputs or invocation.output or invocation.goal is Goal.PREPROCESSED:
        raise BuildError("the flags cannot name files, or include -o or -E")
    if invocation.explanation or invocation.write_dependencies or invocation.only_dependencies:
        raise BuildError("the flags cannot include --explain, -M or -MD")
    compilation = Compilation(Input(os.fspath(path), Language.FORTRAN), invocation, messages)
    output: bytes | None = b""
    try:
        unit = compilation.analyze()
        if unit is not None and invocation.goal is not Goal.SYNTAX:
            output = _translate(compilation, unit, messages)
    except DriverError as error:
        raise BuildError(str(error)) from None
    if unit is None or output is None:
        raise BuildError(messages.getvalue())
    files_read = compilation.options.files_read
    return Compiled(output, unit.module_files, messages.getvalue(), files_read, unit)


def link(objects: Sequence[FileName], output: FileName, flags: Sequence[str] = ()) -> None:
    """Makes a program, or with -shared a library, from object files and pyflang's runtime."""
    invocation, messages = _invocation(flags), io.StringIO()
    invocation.items[:0] = [Input(os.path.abspath(path), Language.LINKER) for path in objects]
    invocation.output = os.path.abspath(output)
    with targeting(invocation.options.architecture):
        failed = _in_own_process(invocation.output, lambda: linking.link(invocation, {}), messages)
    if failed:
        raise BuildError(messages.getvalue())


def _invocation(flags: Sequence[str]) -> Invocation:
    try:
        return command_line.parse(list(flags))
    except DriverError as error:
        raise BuildError(str(error)) from None


def _translate(compilation: Compilation, unit: Unit, messages: io.StringIO) -> bytes | None:
    module = compilation.lower(unit)
    if module is None:
        return None
    with scratch_directory() as scratch:
        output = Path(scratch, "output")

        def generate() -> int:
            compilation.messages = sys.stderr
            return 0 if compilation.generate(module, str(output)) else FAILED

        failed = _in_own_process(compilation.source.path, generate, messages)
        return None if failed else output.read_bytes()


def _in_own_process(subject: str, work: Callable[[], int], messages: io.StringIO) -> int:
    """For work that uses LLVM. Its options are global and cannot be unset, and the caller may be
    using the same llvmlite, as Numba does. LLVM also ends the process on some errors."""
    with scratch_directory() as scratch, open(Path(scratch, "log"), "w+", errors="replace") as log:

        def with_output_logged() -> int:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
            sys.stdout = sys.stderr = log
            return work()

        with Workers(messages) as workers:
            workers.start(subject, with_output_logged)
        log.seek(0)
        messages.write(log.read())
    return workers.status
