"""Builds the runtime on first use, into a cache keyed by content."""

import fcntl
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from hashlib import blake2b

from ftn import __version__
from ftn.driver import toolchain
from ftn.driver.compiling.workers import Workers
from ftn.driver.invocation import DriverError
from ftn.driver.terminal.progress import Progress
from ftn.support.files import cache_directory, replacing, scratch_directory, write_if_changed
from ftn.support.paths import RUNTIME_DIR

INCLUDE_DIR = os.path.join(RUNTIME_DIR, "include")
PUBLIC_HEADERS = os.path.join(RUNTIME_DIR, "modules")
_MPI_DIR = os.path.join(RUNTIME_DIR, "images", "mpi")
_FLAGS = ["-O2", "-std=gnu11", "-D_GNU_SOURCE=", "-fPIC", "-fno-semantic-interposition", "-pthread"]
_FLAGS += ["-Wno-psabi"]  # notes on how GCC's earlier versions passed arguments
_FLAGS += ["-fsigned-char", "-fno-common"]  # not the defaults on AArch64, and before gcc 10
_SUFFIXES = (".c", ".h", ".inc", ".def", ".table")
# The code that turns tables into C counts among the sources.
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_GENERATORS = ("semantics/modules/tables", "support/cuda_libraries", "driver/linking/cuda_stubs")

Sources = dict[str, bytes]


def _read_sources() -> Sources:
    paths = [os.path.join(_PACKAGE, f"{name}.py") for name in _GENERATORS]
    for directory, inner, names in os.walk(RUNTIME_DIR):
        inner[:] = [name for name in inner if name != "python"]  # it is an extension module
        paths += [os.path.join(directory, name) for name in names if name.endswith(_SUFFIXES)]
    sources = {}
    for path in sorted(paths):
        with open(path, "rb") as file:
            sources[path] = file.read()
    return sources


def _generated_sources(directory: str) -> Sources:
    from ftn.driver.linking import cuda_stubs

    sources = {os.path.join(directory, name): text.encode() for name, text in cuda_stubs.sources()}
    for path, content in sources.items():
        write_if_changed(path, content)
    return sources


def _toolchain_identity(command: list[str], header: str) -> bytes:
    """The macros of the compiler and its C library. Nodes that share a cache may have different
    ones under one name, and a wrapper script looks the same whichever compiler it runs."""
    macros = toolchain.output([*command, "-E", "-dM", "-include", header, "-xc", os.devnull])
    compiler = os.stat(command[0])
    facts = __version__, command, compiler.st_size, compiler.st_mtime, sorted(macros.splitlines())
    return repr(facts).encode()


def _key(identity: bytes, contents: list[bytes]) -> str:
    digest = blake2b(identity, digest_size=12)
    for content in contents:
        digest.update(b"%d:%b" % (len(content), content))
    return digest.hexdigest()


def _with_headers(path: str, sources: Sources) -> list[bytes]:
    paths = [path]
    for including in paths:
        for name in re.findall(rb'#\s*include\s*["<]([^">]+)', sources[including]):
            for directory in (os.path.dirname(including), INCLUDE_DIR):
                header = os.path.normpath(os.path.join(directory, name.decode()))
                if header in sources and header not in paths:
                    paths.append(header)
    return [sources[path] for path in paths]


def _compile(command: list[str], source: str, target: str) -> int:
    from pathlib import Path

    from ftn.driver.linking import one_copy

    with replacing(target) as temporary, scratch_directory() as scratch:
        assembly, code = Path(scratch, "runtime.s"), Path(scratch, "runtime.o")
        if toolchain.run([*command, "-I", INCLUDE_DIR, "-S", source, "-o", str(assembly)]):
            raise DriverError(f"the C compiler could not build {source}")
        text = assembly.read_bytes()
        assembly.write_bytes(text + one_copy.references(text))
        if toolchain.run([command[0], "-c", str(assembly), "-o", str(code)]):
            raise DriverError(f"the C compiler could not assemble {source}")
        Path(temporary).write_bytes(one_copy.with_unique_symbols(code.read_bytes()))
    return 0


def _build(
    command: list[str], identity: bytes, sources: Sources, of_mpi: bool, library: str
) -> None:
    archiver = toolchain.find_tool("ar")
    if archiver is None:
        raise DriverError("no 'ar' found; install binutils")
    objects, progress = [], Progress("building the runtime, once")
    with ExitStack() as stack, scratch_directory() as scratch, Workers() as workers:
        stack.callback(progress.erase)
        sources = sources | _generated_sources(scratch)
        for position, path in enumerate(sources):
            if path.endswith(".c") and (os.path.dirname(path) == _MPI_DIR) == of_mpi:
                key = _key(identity, _with_headers(path, sources))
                name = f"{os.path.basename(path)[:-2]}-{key}.o"
                objects.append(os.path.join(os.path.dirname(library), name))
                if not os.path.exists(objects[-1]):
                    progress.show(os.path.basename(path), position / len(sources))
                    workers.start(path, partial(_compile, command, path, objects[-1]))
    if workers.status:
        raise DriverError("the runtime library could not be built")
    with replacing(library) as temporary:
        os.unlink(temporary)  # ar wants an archive or no file
        if toolchain.run([archiver, "rcsD", temporary, *objects]):
            raise DriverError("the runtime library could not be archived")


def archive(link_flags: Iterable[str] = ()) -> str:
    """The path of the static library, built for the C library that the link will use."""
    return _archive(link_flags, [], of_mpi=False)


def mpi_archive(mpi_flags: list[str], link_flags: Iterable[str]) -> str:
    """The path of the part that calls MPI, built for the one whose headers the flags find."""
    return _archive(link_flags, mpi_flags, of_mpi=True)


def _archive(link_flags: Iterable[str], more_flags: list[str], of_mpi: bool) -> str:
    sysroot = [flag for flag in link_flags if flag.startswith("--sysroot=")]
    command = [toolchain.c_compiler(), *_FLAGS, *sysroot, *more_flags, *toolchain.runtime_flags()]
    identity, sources = (
        _toolchain_identity(command, "mpi.h" if of_mpi else "features.h"),
        _read_sources(),
    )
    directory = os.path.join(cache_directory(), "runtime")
    name = "libpyflang_mpi" if of_mpi else "libpyflang"
    key = _key(identity, list(sources.values()))
    library = os.path.join(directory, f"{name}-{key}.a")
    if not os.path.exists(library):
        os.makedirs(directory, exist_ok=True)
        # The lock only spares parallel builds the same work; every write is atomic anyway.
        with open(os.path.join(directory, "lock"), "wb") as lock:
            with suppress(OSError):  # Lustre and NFS are often mounted without locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not os.path.exists(library):
                _build(command, identity, sources, of_mpi, library)
    return library
