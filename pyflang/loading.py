"""Brings builds into this process."""

from __future__ import annotations

import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache as once
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from itertools import count
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from pyflang import binding, cache, layout
from pyflang.binding import interface

if TYPE_CHECKING:
    from pyflang.binding.library import Library

Flags = str | Sequence[str]

_copies: defaultdict[str, count[int]] = defaultdict(count)  # of each build
_starting = Lock()


class Loaded(NamedTuple):
    library: Library
    build: cache.Build
    copy: int


def split_flags(flags: Flags) -> list[str]:
    return shlex.split(flags) if isinstance(flags, str) else list(map(os.fspath, flags))


def as_operand(path: str | os.PathLike[str]) -> str:
    """So that the compiler takes it for no flag and no response file."""
    name = os.fspath(path)
    return os.path.join(".", name) if name.startswith(("-", "@")) else name


@once
def _load_extension() -> str:
    try:
        import numpy
    except ImportError:
        raise ImportError("calling Fortran needs NumPy: pip install 'pyflang[python]'") from None
    path, name = cache.extension(numpy.get_include()), f"{binding.__name__}._native"
    loader = ExtensionFileLoader(name, path)
    sys.modules[name] = loader.create_module(ModuleSpec(name, loader, origin=path))
    return path


def extension() -> str:
    """Makes `binding` importable, and gives the file of its extension module."""
    with _starting:
        return _load_extension()


def read_interface(build: cache.Build) -> interface.Interface:
    with open(os.path.join(build.directory, layout.INTERFACE), "rb") as file:
        return interface.decode(file.read())


def load(build: cache.Build, bases: Sequence[Loaded] = ()) -> Loaded:
    """Each load has variables of its own.

    The dynamic linker loads a file once, and finds a base by its SONAME. So any later load is of a
    temporary copy, with new names written over the old.
    """
    extension()
    from pyflang.binding.library import Library

    spec, libraries = read_interface(build), [base.library for base in bases]
    path, copy = os.path.join(build.directory, layout.LIBRARY), next(_copies[build.directory])
    names = [(build.directory, copy), *((base.build.directory, base.copy) for base in bases)]
    if not any(number for _, number in names):
        return Loaded(Library(path, spec, libraries), build, copy)
    with open(path, "rb") as file:
        content = file.read()
    for directory, number in names:
        old, new = (layout.shared_name(layout.key_of(directory), n).encode() for n in (0, number))
        content = content.replace(old, new)
    path = f"{path}.{os.urandom(8).hex()}"
    try:
        with open(path, "xb") as file:
            file.write(content)
        return Loaded(Library(path, spec, libraries), build, copy)
    finally:
        os.unlink(path)
