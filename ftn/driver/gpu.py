"""The GPU's part in compiling and linking. What is particular to a make of GPU is in `BACKEND`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ftn.codegen.gpu import linking, units
from ftn.codegen.gpu.backend import Backend, BackendError
from ftn.codegen.nvptx.backend import Nvptx
from ftn.driver import report
from ftn.driver.invocation import DriverError, Invocation
from ftn.driver.linking.gpu_image import CacheEntry, build_image
from ftn.ir.dialects.func import Module
from ftn.passes.gpu.library import runtime_functions
from ftn.passes.gpu.restrictions import source_name
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.per_compilation import State

BACKEND: Backend = Nvptx()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except BackendError as error:
        raise DriverError(str(error)) from None


def _architectures(options: Options) -> list[int]:
    names = (options.offload_arch or "").split(",")
    return sorted({each for name in names for each in BACKEND.architectures(name)})


@_reporting()
def _take_unit(module: Module, options: Options) -> units.Unit | None:
    return units.take_unit(module, options, _architectures(options), BACKEND)


def _objects(invocation: Invocation) -> list[str]:
    """The objects and archives that a link of CUDA Fortran names."""
    paths = [each.path for each in invocation.inputs] if invocation.options.cuda else []
    return [path for path in paths if path.endswith((".o", ".a")) and os.path.isfile(path)]


@_reporting()
def link_foreign_kernels(invocation: Invocation, output: str) -> bool:
    options = invocation.options
    architectures = _architectures(options) if options.offload_arch else []
    return BACKEND.link_foreign_kernels(_objects(invocation), architectures, output)


def embed_device_code(module: Module, options: Options) -> None:
    if unit := _take_unit(module, options):
        units.embed(module, unit)


def _compile_runtime(source: Path) -> bytes:
    from ftn.lower.program import lower
    from ftn.parser.files import parse_file
    from ftn.passes import pipeline
    from ftn.semantics.program import analyze

    options = Options(
        openmp=True, offload_arch=BACKEND.default_architecture, is_device_runtime=True
    )
    diagnostics = Diagnostics()
    program = analyze(parse_file(str(source), options, diagnostics), options, diagnostics)
    module = lower(program, options, diagnostics)
    pipeline.run(module, options, diagnostics)
    unit = _take_unit(module, options)
    assert unit is not None and not diagnostics.has_errors, diagnostics.items
    return unit.record()


def _runtime_unit(source: Path) -> units.Unit:
    """Compiled on first use, into the cache."""
    entry = CacheEntry(source.read_bytes())
    with State().in_use():
        cached = units.read_units(entry.read() or entry.write(_compile_runtime(source)))
    assert cached
    return cached[0]


def _add_libraries(program: linking.Program) -> list[str]:
    """Gives what is still undefined."""
    sources = runtime_functions()
    objects = sources["pyf_extends"]  # this one calls dispatchers itself
    if any(sources.get(name) == objects for name in program.declared()):
        program.add_library(_runtime_unit(objects).bitcode)
    program.add_dispatchers()
    while needed := [sources[name] for name in program.undefined() if name in sources]:
        unit = _runtime_unit(needed[0])
        program.add_library(unit.bitcode, unit.words)
    if library := BACKEND.vendor_library(program.undefined()):
        program.add_library(library)
    return program.undefined()


@_reporting()
def assembly_of(module: Module, options: Options) -> bytes:
    """For -emit-ptx. Procedures of other files stay undefined."""
    unit = _take_unit(module, options)
    if unit is None:
        return b""
    program = linking.Program([unit], BACKEND)
    program.export_procedures()
    _add_libraries(program)
    return linking.to_assembly(program.module, program.exported, program.target).encode()


def _report_undefined(names: list[str], found: list[units.Unit], invocation: Invocation) -> None:
    diagnostics = Diagnostics()
    for name in names:
        uses = [loc for unit in found if (loc := unit.first_use(name))]
        reasons = [each for unit in found for each in unit.reasons(name)]
        for loc, message in reasons:
            note = f"device code calls '{source_name(name)}' here"
            diagnostics.error(loc, message, [(use, note) for use in uses[:1]])
        for loc in () if reasons else uses:
            advice = "it must be Fortran, compiled with --offload-arch, with no compute construct"
            diagnostics.error(loc, f"'{source_name(name)}' has no code for the GPU; {advice}")
    report.flush(diagnostics, invocation, sys.stderr)
    raise DriverError("the GPU code could not be linked")


@_reporting()
def write_image(section: bytes, path: str, invocation: Invocation) -> None:
    """Assembly that defines pyf_program_image, from the section of a first link."""
    found = units.read_units(section)
    if not found:
        raise DriverError("some GPU code is from another version of pyflang; compile it again")
    program = linking.Program(found, BACKEND)
    undefined = _add_libraries(program)
    assembler = BACKEND.assembler()
    if undefined and not (assembler := BACKEND.linking_assembler(_objects(invocation), undefined)):
        _report_undefined(undefined, found, invocation)
    contents = f"{path}.bin"
    Path(contents).write_bytes(build_image(program, BACKEND, assembler))
    name, quoted = "pyf_program_image", "".join(f"\\{byte:03o}" for byte in os.fsencode(contents))
    Path(path).write_text(
        f".section .rodata\n.globl {name}\n.hidden {name}\n.balign 16\n{name}:\n"
        f'.incbin "{quoted}"\n.section .note.GNU-stack,"",@progbits\n'
    )
