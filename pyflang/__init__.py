"""Calls Fortran from Python.

    lib = pyflang.load("solver.f90", flags="-O3 -fopenmp")
    grid = lib.mesh.make_grid(512)

docs/python.md describes how arguments pass.
"""

import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from pyflang import cache, loading
from pyflang.binding.errors import FortranError, FortranStop
from pyflang.cache import CompileError

__all__ = [
    "CompileError",
    "CompileWarning",
    "FortranError",
    "FortranStop",
    "array",
    "load",
    "loads",
]

_FileName = str | os.PathLike[str]


class CompileWarning(UserWarning):
    """Its text is the compiler's warnings."""


def _load(sources: list[str], flags: loading.Flags) -> Any:
    build = cache.build(sources, loading.split_flags(flags))
    if build.warnings:
        warnings.warn(build.warnings.rstrip(), CompileWarning, stacklevel=3)
    if build.output:
        sys.stdout.write(build.output)
    return loading.load(build).library.root


def load(sources: _FileName | Iterable[_FileName], flags: loading.Flags = "") -> Any:
    """Compiles a file, or several in any order, and gives an object with all that is public."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not paths:
        raise ValueError("there are no files to load")
    return _load(list(dict.fromkeys(map(loading.as_operand, paths))), flags)


def loads(text: str, flags: loading.Flags = "") -> Any:
    """The same for source text, which is in free form unless the flags say otherwise."""
    return _load([cache.source_file(text, "source.f90")], flags)


def array(cls: type, shape: int | tuple[int, ...]) -> Any:
    """An array of a derived type, each element with its default initialization."""
    loading.extension()
    from pyflang.binding import derived

    return derived.array(cls, shape)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext pyflang` calls this."""
    from pyflang import notebook

    shell.register_magic_function(notebook.Cells(shell).run, "cell", "fortran")
