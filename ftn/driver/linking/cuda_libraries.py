"""Finds NVIDIA's libraries for the link. Wheels have no `libNAME.so`, so -lNAME would miss them."""

import itertools
import os
from collections.abc import Iterator

from ftn.driver import gpu, toolchain
from ftn.support.cuda_libraries import ALL, LIBRARIES, NAMES
from ftn.targets import is_cross_compiling


def find(name: str) -> str | None:
    files = LIBRARIES[name].files
    installed = None if is_cross_compiling() else gpu.BACKEND.find_host_library(files)
    return installed or next(filter(None, map(toolchain.find_library, files)), None)


def remedy(name: str) -> str:
    return f"install {LIBRARIES[name].wheel} with pip, or set CUDA_HOME"


def notices(requested: list[str]) -> Iterator[str]:
    for name in dict.fromkeys(requested):
        if name not in (ALL, "nvtx") and find(name) is None:
            title = LIBRARIES[name].title
            yield f"{title} was not found, so the program must find it when it runs; {remedy(name)}"


def _flags(name: str) -> list[str]:
    """The modules load it when it is called. It is linked only for C and for BIND(C) interfaces."""
    if (path := find(name)) is None:
        return []
    search = ["-Xlinker", "-rpath", "-Xlinker", os.path.dirname(path)]
    return ["-Wl,--push-state,--as-needed", path, "-Wl,--pop-state", *search]


def _linker_finds(name: str, items: list[str]) -> bool:
    directories = [item[2:] for item in items if item.startswith("-L")]
    directories += [after for item, after in itertools.pairwise(items) if item == "-L"]
    files = [f"lib{name}.so", f"lib{name}.a"]
    paths = (os.path.join(directory, file) for directory in directories for file in files)
    return any(map(os.path.exists, paths)) or any(map(toolchain.find_library, files))


def resolved(items: list[str], requested: list[str]) -> Iterator[str]:
    """The link's arguments. Those of -cudalib come last, wherever the flag stood."""
    if "-static" in items or "-static-pie" in items:  # those found here are all shared
        yield from items
        return
    for item in items:
        name = NAMES.get(item[2:]) if item.startswith("-l") else None
        if name is None or _linker_finds(item[2:], items):
            yield item
        elif (flags := _flags(name)) or name == "nvtx":  # which only a profiler needs
            yield from flags
        else:
            yield item
    for name in LIBRARIES if ALL in requested else dict.fromkeys(requested):
        yield from _flags(name)
