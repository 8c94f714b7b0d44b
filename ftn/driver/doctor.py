"""`pyflang --doctor`: what is installed, and what to install for anything missing."""

import sys
from collections.abc import Callable
from functools import partial

from ftn.codegen.gpu.backend import BackendError
from ftn.driver import gpu, identity, toolchain
from ftn.driver.invocation import DriverError
from ftn.driver.linking import cuda_libraries, mpi, runtime_library
from ftn.driver.terminal import is_terminal
from ftn.support.cuda_libraries import LIBRARIES

# What is examined, how to find it, whether every program needs it, and the remedy.
_CHECKS: list[tuple[str, Callable[[], str | None], bool, str]] = [
    ("C compiler", toolchain.c_compiler, True, "install gcc, or set PYFLANG_CC"),
    ("runtime", runtime_library.archive, True, "install gcc, binutils and the C library's headers"),
    ("libgomp", lambda: toolchain.find_library("libgomp.so"), True, "install gcc's libgomp"),
    ("libomp", toolchain.find_libomp, False, "for -fopenmp=libomp, install libomp-dev"),
    ("MPI", lambda: mpi.find().wrapper, False, f"for -fcoarray=lib, {mpi.REMEDY}"),
    *((subject, find, False, remedy) for subject, find, remedy in gpu.BACKEND.checks),
    *(
        (library.title, partial(cuda_libraries.find, name), False, cuda_libraries.remedy(name))
        for name, library in LIBRARIES.items()
    ),
]


def _found(find: Callable[[], str | None]) -> str | None:
    try:
        return find()
    except (BackendError, DriverError, OSError):
        return None


def examine() -> int:
    print(identity.VERSION_LINE)
    findings = [
        (subject, _found(find), needed, remedy) for subject, find, needed, remedy in _CHECKS
    ]
    if is_terminal(sys.stdout):
        from ftn.driver.terminal.drawing import show_findings

        show_findings(findings)
    else:
        for subject, found, _, remedy in findings:
            print(f"{subject:12} {found or f'not found: {remedy}'}")
    return int(any(needed and not found for _, found, needed, _ in findings))
