"""The GPU's part in compiling and linking."""

import os
import re
import struct
from hashlib import blake2b
from pathlib import Path

from ftn import __version__
from ftn.codegen.nvptx import linking, units
from ftn.codegen.nvptx.target import ARCHITECTURES
from ftn.driver import report
from ftn.driver.installed_gpus import installed_gpus
from ftn.driver.invocation import DriverError, Invocation
from ftn.ir.core import Op
from ftn.passes.gpu.library import runtime_functions
from ftn.passes.gpu.restrictions import source_name
from ftn.support.diagnostics import Diagnostics
from ftn.support.files import cache_directory, write_atomically
from ftn.support.options import Options

GET_LIBDEVICE = "install pyflang[gpu], or set CUDA_HOME"


def _architecture(name: str) -> int:
    """The driver compiles PTX for any later GPU, so an unknown one gets the nearest earlier."""
    if name == "native":
        wanted = min((architecture for _, architecture in installed_gpus()), default=0)
        if not wanted:
            raise DriverError("--offload-arch=native found no GPU; name one, such as sm_80")
    else:
        wanted = int(re.sub(r"\D", "", name))
    if wanted < ARCHITECTURES[0]:
        raise DriverError(f"sm_{wanted} is too old; GPU code needs sm_{ARCHITECTURES[0]} or later")
    return max(known for known in ARCHITECTURES if known <= wanted)


def _take_unit(module: Op, options: Options) -> units.Unit | None:
    return units.take_unit(module, options, _architecture(options.offload_arch or ""))


def embed_device_code(module: Op, options: Options) -> None:
    if unit := _take_unit(module, options):
        units.embed(module, unit)


def _compile_runtime(source: Path) -> bytes:
    from ftn.lower import lower
    from ftn.parser import parse_file
    from ftn.passes import pipeline
    from ftn.semantics import analyze

    options, diagnostics = Options(openmp=True, offload_arch="sm_70"), Diagnostics()
    program = analyze(parse_file(str(source), options, diagnostics), options, diagnostics)
    module = lower(program, options, diagnostics)
    pipeline.run(module, options, diagnostics)
    unit = _take_unit(module, options)
    assert unit is not None and not diagnostics.has_errors, diagnostics.items
    return unit.record()


def _runtime_unit(source: Path) -> units.Unit:
    """Compiled on first use, into the cache."""
    key = blake2b(__version__.encode() + source.read_bytes(), digest_size=12).hexdigest()
    path = Path(cache_directory(), "runtime", f"gpu-{source.stem}-{key}")
    cached = units.read_units(path.read_bytes()) if path.exists() else None
    if not cached:
        record = _compile_runtime(source)
        os.makedirs(path.parent, exist_ok=True)
        write_atomically(str(path), record)
        cached = units.read_units(record)
    assert cached
    return cached[0]


def _add_libraries(program: linking.Program) -> list[str]:
    """Gives what is still undefined."""
    sources = runtime_functions()
    while needed := [sources[name] for name in program.undefined() if name in sources]:
        unit = _runtime_unit(needed[0])
        program.add_library(unit.bitcode, unit.exported)
    if any(name.startswith("__nv_") for name in program.undefined()):
        libdevice = linking.find_libdevice()
        if libdevice is None:
            raise DriverError(f"mathematics on a GPU needs NVIDIA's libdevice; {GET_LIBDEVICE}")
        program.add_library(Path(libdevice).read_bytes())
    return program.undefined()


def ptx_of(module: Op, options: Options) -> bytes:
    """For -emit-ptx. Procedures of other files stay undefined."""
    unit = _take_unit(module, options)
    if unit is None:
        return b""
    program = linking.Program([unit])
    program.export_procedures()
    _add_libraries(program)
    return program.ptx().encode()


def _report_undefined(names: list[str], found: list[units.Unit], invocation: Invocation) -> None:
    diagnostics = Diagnostics()
    for name in names:
        for loc in (unit.uses[name] for unit in found if name in unit.uses):
            diagnostics.error(
                loc,
                f"'{source_name(name)}' has no code for the GPU; give it '!$acc routine' or "
                "'!$omp declare target', and compile it with --offload-arch",
            )
    report.flush(diagnostics, invocation)
    raise DriverError("the GPU code could not be linked")


def write_image(section: bytes, path: str, invocation: Invocation) -> None:
    """Assembly that defines pyf_program_image, from the section of a first link."""
    found = units.read_units(section)
    if not found:
        raise DriverError("some GPU code is from another version of pyflang; compile it again")
    program = linking.Program(found)
    if undefined := _add_libraries(program):
        _report_undefined(undefined, found, invocation)
    ptx = program.ptx()
    fields = struct.pack("<ii", "malloc" in ptx, _has_recursion(ptx))
    text = (fields + ptx.encode() + b"\0").hex(",").replace(",", ",0x")
    name = "pyf_program_image"
    Path(path).write_text(
        f".section .rodata\n.globl {name}\n.hidden {name}\n.balign 8\n{name}:\n.byte 0x{text}\n"
        '.section .note.GNU-stack,"",@progbits\n'
    )


def _has_recursion(ptx: str) -> bool:
    """Then the driver cannot tell how much stack a kernel needs."""
    pattern = r"^(?:\.\w+ )?\.func\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{(.*?)^\}"
    bodies = dict(re.findall(pattern, ptx, re.MULTILINE | re.DOTALL))
    calls = {name: bodies.keys() & re.findall(r"[\w$]+", body) for name, body in bodies.items()}
    while leaves := [name for name, callees in calls.items() if not callees & calls.keys()]:
        for name in leaves:
            del calls[name]
    return bool(calls)
