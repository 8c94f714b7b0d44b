"""Carries out an invocation: compiles every source, then links."""

import os
import re
import stat
import sys
from dataclasses import replace
from functools import partial

from ftn.driver import toolchain
from ftn.driver.compiling.stages import Compilation, protect, write_output
from ftn.driver.compiling.workers import Workers
from ftn.driver.failures import FAILED, guarded
from ftn.driver.invocation import DriverError, Goal, Input, Invocation, Language, language_of
from ftn.support.files import replacing, scratch_directory

_SUFFIXES = {Goal.OBJECT: ".o", Goal.ASSEMBLY: ".s"}


def build(invocation: Invocation) -> int:
    _check(invocation)
    sources = [item for item in invocation.inputs if item.language is not Language.LINKER]
    goal = invocation.goal
    if goal is Goal.PREPROCESSED and invocation.list_macros:
        lines = [f"#define {name} {text}\n" for name, text in invocation.options.macros.items()]
        write_output(invocation.output or "-", "".join(lines).encode("latin-1"))
        return 0
    if goal is not Goal.EXECUTABLE:
        return _compile_all({source: _output(source, invocation) for source in sources}, invocation)
    from ftn.driver.linking.compiler_digest import compiler_digest
    from ftn.driver.linking.link import link
    from ftn.driver.lto.eligibility import Way, way_of

    toolchain.c_compiler()
    with scratch_directory() as scratch:
        objects = {
            source: os.path.join(scratch, f"{number}-{source.stem[:100]}.o")
            for number, source in enumerate(sources)
        }
        way = way_of(invocation)
        compiling = replace(invocation, lto=way is not None)
        compiling.stops_at_ir = way is Way.DIRECT and invocation.options.opt_level >= 2
        if way is not None:
            compiler_digest()  # once, rather than in every worker
        if status := _compile_all(objects, compiling):
            return status
        if way is None:
            return link(invocation, objects)
        from ftn.driver.lto.linking import optimize_and_link

        return optimize_and_link(invocation, objects, way, scratch)


def _output(source: Input, invocation: Invocation) -> str:
    if invocation.goal is Goal.EXECUTABLE:
        return invocation.output or "a.out"
    suffix = _SUFFIXES.get(invocation.goal)
    return invocation.output or (source.stem + suffix if suffix else "-")


def _check(invocation: Invocation) -> None:
    inputs, goal = invocation.inputs, invocation.goal
    sources = [item for item in inputs if item.language is not Language.LINKER]
    if not invocation.items:
        raise DriverError("no input files")
    if goal is not Goal.EXECUTABLE and not sources:
        raise DriverError(f"{goal.value} needs a source file; Fortran ends in .f, .f90 or the like")
    if invocation.output and len(sources) > 1 and goal not in (Goal.EXECUTABLE, Goal.SYNTAX):
        raise DriverError(f"-o with {goal.value} takes one source file")
    if goal is Goal.IR and invocation.last_pass:
        from ftn.passes.pipeline import stage_names

        if invocation.last_pass not in stage_names():
            raise DriverError(f"-emit-ir= takes one of {', '.join(stage_names())}")
    paths = [item.path for item in inputs if item.path != "-"]
    for path in paths:
        if stat.S_ISDIR(os.stat(path).st_mode):
            raise DriverError(f"{path}: Is a directory")
    protect(paths, {invocation.dependency_file, *(_output(item, invocation) for item in inputs)})
    output = invocation.output or "-"
    is_source = os.path.isfile(output) and language_of(output) is Language.FORTRAN
    if is_source and goal is not Goal.PREPROCESSED:
        raise DriverError(f"the output would overwrite the source file '{output}'")


def _compile_all(outputs: dict[Input, str], invocation: Invocation) -> int:
    """Files are analyzed in order, for the sake of their modules. The rest runs on other cores."""
    with Workers() as workers:
        for number, (source, output) in enumerate(outputs.items(), 1):
            in_background = number < len(outputs) and output != "-"
            work = partial(_compile, source, output, invocation, workers if in_background else None)
            workers.note(guarded(work))
            if workers.status > FAILED:
                break
    return workers.status


def _compile(source: Input, output: str, invocation: Invocation, workers: Workers | None) -> int:
    if source.language is Language.C:
        return compile_c(source, output, invocation)
    compilation = Compilation(source, invocation, sys.stderr)
    if invocation.goal is Goal.PREPROCESSED:
        text = compilation.preprocess()
        if text is not None:
            write_output(output, text)
        return FAILED if text is None else 0
    unit = compilation.analyze()
    if unit is None:
        return FAILED
    compilation.write_interface(unit)
    if invocation.explanation:
        from ftn.driver.explain import explain

        if status := explain(unit, compilation.options, invocation.explanation):
            return status
    if invocation.goal is Goal.SYNTAX:
        return 0

    def finish() -> int:
        module = compilation.lower(unit)
        return 0 if module is not None and compilation.generate(module, output) else FAILED

    if workers is None:
        return finish()
    import_back_end()
    workers.start(source.path, finish)
    return 0


def import_back_end() -> None:
    """Once, rather than in every worker."""
    import ftn.codegen.host
    import ftn.lower.program
    import ftn.passes.pipeline  # noqa: F401


def compile_c(source: Input, output: str, invocation: Invocation) -> int:
    from ftn.driver.linking.runtime_library import PUBLIC_HEADERS

    goal = Goal.OBJECT if invocation.goal is Goal.EXECUTABLE else invocation.goal
    if goal in (Goal.IR, Goal.LLVM, Goal.PTX):
        raise DriverError(f"{source.path}: {goal.value} takes Fortran sources")
    command = [toolchain.c_compiler(), *invocation.c_flags, "-I", PUBLIC_HEADERS]
    command += [goal.value, source.path]
    if output == "-":
        return toolchain.run(command, invocation.verbose)
    with replacing(output) as temporary:
        if toolchain.run([*command, "-o", temporary], invocation.verbose):
            raise DriverError(f"{source.path}: the C compiler failed")
    if invocation.options.openacc and invocation.show_warnings and os.path.isfile(source.path):
        _warn_of_pragmas(source.path)
    return 0


def _warn_of_pragmas(path: str) -> None:
    with open(path, "rb") as file:
        lines = (n for n, text in enumerate(file, 1) if re.match(rb"\s*#\s*pragma\s+acc\b", text))
        if line := next(lines, None):
            message = "OpenACC is ignored in C: this file's code uses the host's data"
            print(f"{path}:{line}:1: warning: {message}", file=sys.stderr)
