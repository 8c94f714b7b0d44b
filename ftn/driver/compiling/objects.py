"""Makes the object code of one module, on several cores when it is large."""

import os
from contextlib import suppress
from functools import partial

from ftn.codegen import host
from ftn.driver import toolchain
from ftn.driver.compiling.workers import Workers, cores
from ftn.driver.invocation import DriverError
from ftn.ir.dialects.func import Module
from ftn.support.files import scratch_directory, write_atomically
from ftn.support.options import Options


def _compile_unclaimed(parts: dict[str, Module], options: Options) -> int:
    """Every worker goes through all the parts, and takes those whose files it is first to make."""
    for path, part in parts.items():
        try:
            open(path, "xb").close()
        except FileExistsError:
            continue
        write_atomically(path, host.object_code(part, options))
    return 0


def object_code(module: Module, options: Options) -> bytes | None:
    """None once a worker has reported a failure."""
    modules = host.parts(module, options)
    linker = None
    with suppress(DriverError):  # an object can be made without a C compiler
        linker = toolchain.find_tool("ld") if len(modules) > 1 else None
    if linker is None:
        return host.object_code(module, options)
    with scratch_directory() as scratch:
        parts = {os.path.join(scratch, f"{n}.o"): part for n, part in enumerate(modules)}
        with Workers() as workers:
            for _ in range(min(cores(), len(parts)) - 1):
                workers.start(module.loc.file.path, partial(_compile_unclaimed, parts, options))
            _compile_unclaimed(parts, options)
        if workers.status:
            return None
        whole = os.path.join(scratch, "whole.o")
        if toolchain.run([linker, "-r", *parts, "-o", whole]):
            raise DriverError("the parts of the object could not be joined")
        with open(whole, "rb") as file:
            return file.read()
