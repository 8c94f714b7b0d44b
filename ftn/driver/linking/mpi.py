"""The system's MPI, on which the images of a program linked with -fcoarray=lib run."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ftn.driver import toolchain
from ftn.driver.invocation import DriverError
from ftn.driver.linking import runtime_library

# Debian installs several MPIs side by side, under the last two names.
_WRAPPERS = ("mpicc", "mpicc.openmpi", "mpicc.mpich")
REMEDY = (
    "install Open MPI or MPICH (libopenmpi-dev or libmpich-dev; openmpi-devel or mpich-devel), "
    "load its module, or set PYFLANG_MPICC to its C compiler"
)


class Installation(NamedTuple):
    wrapper: str
    compile_flags: list[str]
    link_flags: list[str]


def _described_by(wrapper: str) -> Installation:
    # With this variable, which its `mpifort` sets for us, MPICH's wrappers refuse to run.
    words = shlex.split(toolchain.output(["env", "-u", "MPICH_RECURSION_CHECK", wrapper, "-show"]))
    link_flags: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        if word.startswith(("-L", "-l", "-Wl,")) or "-Xlinker" in (previous, word):
            link_flags.append(word)
    return Installation(wrapper, [word for word in words if word.startswith("-I")], link_flags)


def _mpi_libraries(flags: Sequence[str]) -> set[str]:
    return {flag for flag in flags if flag.startswith("-lmpi")}


def find(link_items: Sequence[str] = ()) -> Installation:
    """If the link names an MPI already, as one through `mpifort` does, this is the same one."""
    chosen, named = os.environ.get("PYFLANG_MPICC"), _mpi_libraries(link_items)
    wrappers = list(filter(None, map(toolchain.find_program, [chosen] if chosen else _WRAPPERS)))
    if not wrappers:
        raise DriverError(
            f"-fcoarray=lib needs MPI, and no '{chosen or 'mpicc'}' was found; {REMEDY}"
        )
    for installation in map(_described_by, wrappers):
        if not named or _mpi_libraries(installation.link_flags) <= named:
            return installation
    raise DriverError(
        f"{wrappers[0]} is not of the MPI that this link names ({' '.join(sorted(named))}); "
        "set PYFLANG_MPICC to the C compiler that does"
    )


def libraries(link_items: Sequence[str]) -> list[str]:
    """What goes before the rest of the runtime."""
    mpi = find(link_items)
    archive = runtime_library.mpi_archive(mpi.compile_flags, link_items)
    return ["-u", "pyf_start_images", archive, *mpi.link_flags]
