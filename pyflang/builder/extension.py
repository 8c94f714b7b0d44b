"""Builds the extension module of runtime/python, once for all libraries."""

import os
import sysconfig

from ftn.driver import toolchain
from ftn.driver.invocation import DriverError
from ftn.driver.linking import runtime_library
from ftn.support.files import replacing
from ftn.support.paths import RUNTIME_DIR


def build(output: str, numpy_headers: str) -> int:
    headers = sysconfig.get_path("include")
    if not os.path.exists(os.path.join(headers, "Python.h")):
        raise DriverError(f"{headers} lacks Python.h; install Python's headers (python3-dev)")
    sources = sorted(map(str, (RUNTIME_DIR / "python").glob("*.c")))
    command = [toolchain.c_compiler(), "-O3", "-std=gnu11", "-shared", "-fPIC", "-pthread"]
    command += ["-fvisibility=hidden", "-fno-plt", *toolchain.runtime_flags()]
    command += ["-I", runtime_library.INCLUDE_DIR, "-I", headers, "-I", numpy_headers]
    with replacing(output) as temporary:
        inputs = [*sources, runtime_library.archive(), "-lm", "-ldl"]
        if toolchain.run([*command, *inputs, "-o", temporary]):
            raise DriverError("the extension module could not be built")
    return 0
