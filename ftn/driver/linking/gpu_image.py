"""Compiles a program's kernels through a cache, and lays them out as a `pyf_image` (gpu.h)."""

import os
import re
import struct
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import llvmlite

from ftn.codegen import llvm
from ftn.codegen.gpu.backend import Assembler, Backend
from ftn.codegen.gpu.extraction import Extract, extract_kernels
from ftn.codegen.gpu.linking import Program, to_assembly
from ftn.driver.linking.compiler_digest import compiler_digest
from ftn.passes.gpu.threads.spilling import SPILLS
from ftn.support.files import cache_directory, write_atomically

_IMAGE = struct.Struct("<iiiiq")
_KERNEL = struct.Struct("<qq")
_CODE = struct.Struct("<qq")
_ALIGNMENT = 16
_UNUSED_SECONDS = 30 * 24 * 3600
_SPILLS = re.compile(rf"(@{SPILLS}\S* = .*\] )zeroinitializer")


class CacheEntry:
    """What this compiler makes of some inputs. Entries that go unused for a month are removed."""

    def __init__(self, *inputs: object) -> None:
        text = repr((llvmlite.__version__, inputs)).encode()
        key = blake2b(text, digest_size=16, key=compiler_digest()).hexdigest()
        self._path = Path(cache_directory(), "gpu", key[:2], key[2:])

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError):
            os.utime(self._path)
            return self._path.read_bytes()
        return None

    def write(self, content: bytes) -> bytes:
        os.makedirs(self._path.parent, exist_ok=True)
        for neighbour in self._path.parent.iterdir():
            with suppress(FileNotFoundError):
                if neighbour.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    neighbour.unlink()
        write_atomically(str(self._path), content)
        return content


def _stand_in(extract: Extract) -> str:
    """The name under which a module's first kernel is compiled.

    Its real name has its line, which changes with any edit above it. This one is as long, so the
    real one can take its place in the finished code. No real name or text is likely to match it.
    """
    length = len(extract.kernels[0])
    return ("k$7f3a91c25be04d68" * length)[:length]


def _assembly(extract: Extract, program: Program, backend: Backend) -> str:
    name, stand_in = extract.kernels[0], _stand_in(extract)
    text = extract.text.replace(name, stand_in)
    assembly = _compiled(text, stand_in, program)
    if flag := _SPILLS.search(text):
        needs = backend.needs(assembly)
        if needs.too_much_shared_memory or needs.deep_stack:
            return _compiled(text.replace(flag[0], f'{flag[1]}c"\\01"'), stand_in, program)
    return assembly


def _compiled(text: str, stand_in: str, program: Program) -> str:
    entry = CacheEntry(program.target.cpu, program.target.features, text)
    if (found := entry.read()) is None:
        assembly = to_assembly(llvm.parse(text), program.exported | {stand_in}, program.target)
        found = entry.write(assembly.encode())
    return found.decode()


def _machine_code(assembler: Assembler, assembly: str, architecture: int) -> bytes:
    entry = CacheEntry(assembler.identity, architecture, assembly)
    found = entry.read()
    return entry.write(assembler.assemble(assembly, architecture)) if found is None else found


def _padded(content: bytes) -> bytes:
    """With at least one zero, which ends a string."""
    return content + bytes(_ALIGNMENT - len(content) % _ALIGNMENT)


def _module(extract: Extract, versions: dict[int, bytes]) -> bytes:
    """A `pyf_code` for each version."""
    names = _stand_in(extract).encode(), extract.kernels[0].encode()
    padded = {key: _padded(code.replace(*names)) for key, code in versions.items() if code}
    return b"".join(_CODE.pack(key, len(code)) + code for key, code in padded.items())


def build_image(program: Program, backend: Backend, assembler: Assembler | None) -> bytes:
    copied = [space.number for space in backend.address_spaces.values()]
    extracts = extract_kernels(str(program.module), program.kernels, program.exported, copied)
    assemblies: list[str] = []
    machine_codes: list[dict[int, Future[bytes]]] = []
    # LLVM works on one kernel while the assembler's processes work on earlier ones.
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for extract in extracts:
            assemblies.append(_assembly(extract, program, backend))
            machine_codes.append({})
            for architecture in reversed(program.architectures):
                if assembler:
                    job = pool.submit(_machine_code, assembler, assemblies[-1], architecture)
                    machine_codes[-1][architecture] = job
        modules = [
            _module(extract, {key: job.result() for key, job in jobs.items()} | {0: text.encode()})
            for extract, text, jobs in zip(extracts, assemblies, machine_codes, strict=True)
        ]
    finally:
        pool.shutdown(cancel_futures=True)

    table_end = len(_padded(bytes(_IMAGE.size + _KERNEL.size * len(program.kernels))))
    contents, offsets = bytearray(table_end), {}
    for extract, module in zip(extracts, modules, strict=True):
        start = len(contents)
        contents += module
        for name in extract.kernels:
            offsets[name] = len(contents), start
            contents += _padded(name.encode())
    needs = [backend.needs(assembly) for assembly in assemblies]
    heap, deep_stack = any(each.heap for each in needs), any(each.deep_stack for each in needs)
    release = assembler.release if assembler else 0
    table = _IMAGE.pack(True, heap, deep_stack, release, len(offsets))
    table += b"".join(_KERNEL.pack(*offsets[name]) for name in sorted(offsets))
    contents[: len(table)] = table
    return bytes(contents)
