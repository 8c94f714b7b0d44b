"""Links objects with the runtime, through the C compiler."""

import os

from ftn.driver import runtime_library, toolchain
from ftn.driver.invocation import DriverError, Input, Invocation
from ftn.support.files import replacing
from ftn.support.options import Options


def _thread_library(options: Options) -> list[str]:
    if options.openmp_runtime == "libgomp":
        return ["-lgomp"]
    library = toolchain.find_libomp()
    if library is None:
        raise DriverError("-fopenmp=libomp needs LLVM's OpenMP runtime; install libomp-dev")
    return [library, "-Xlinker", "-rpath", "-Xlinker", os.path.dirname(os.path.realpath(library))]


def libraries(options: Options) -> list[str]:
    """What follows the program's own objects. glibc's libm brings in libmvec."""
    system = [*_thread_library(options), "-lm", "-ldl", "-lpthread"]
    return [
        runtime_library.archive(),
        *toolchain.runtime_flags(),
        *["-Wl,--push-state,--as-needed", *system, "-Wl,--pop-state"],
    ]


def link(invocation: Invocation, objects: dict[Input, str]) -> int:
    """`objects` has the object file of each source."""
    items = [
        item if isinstance(item, str) else objects.get(item, item.path) for item in invocation.items
    ]
    command = [toolchain.c_compiler(), *["-v"] * invocation.verbose, *items]
    if not invocation.inputs and not any(item.startswith("-l") for item in items):
        return toolchain.run(command, invocation.verbose)  # a question, such as -Wl,--version
    command += libraries(invocation.options)
    with replacing(invocation.output or "a.out") as temporary:
        if toolchain.run([*command, "-o", temporary], invocation.verbose):
            raise DriverError("the link failed")
    return 0
