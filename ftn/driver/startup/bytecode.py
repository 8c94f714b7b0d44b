"""Keeps the compiler's bytecode in one file of the cache.

A compilation imports some three hundred of our modules. Finding and opening each one's own
bytecode would be an eighth of the time that a small file takes. Another tenth would go to compiling
the methods that `dataclass` and `NamedTuple` write as text, so their bytecode is kept too.
"""

import collections
import marshal
import os
import resource
import sys
import typing
import zlib
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType

import ftn
from ftn.support.files import cache_directory, write_atomically

_BYTECODE_BYTES = 32 << 20
_LENGTH_BYTES = 8
_DAMAGED = (OSError, EOFError, ValueError, TypeError)

# What changes when a source file does.
_Stamp = tuple[int, int]
# A module's source and its stamp, then where its code starts after the index, and its length.
_Entry = tuple[str, _Stamp, int, int]


def keep_bytecode() -> None:
    """Where Python cannot keep bytecode beside the package, it would take longer to compile the
    compiler than most programs. Then it goes in our cache."""
    if __spec__.cached and os.path.exists(__spec__.cached):
        return
    try:
        sys.pycache_prefix = os.path.join(cache_directory(), "bytecode")
        disk = os.statvfs(cache_directory())
    except OSError:
        return
    # Before 3.13, Python keeps a bytecode file that a full disk has cut short, and fails on it.
    is_limited = 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[0] < _BYTECODE_BYTES
    sys.dont_write_bytecode = is_limited or disk.f_bavail * disk.f_frsize < _BYTECODE_BYTES


def _stamp(source: str) -> _Stamp:
    status = os.stat(source)
    return status.st_ctime_ns, status.st_size  # installers may set any time of modification


class _Loader(SourceFileLoader):
    code: CodeType

    def get_code(self, fullname: str) -> CodeType:
        return self.code


class Bundle:
    """A finder of modules. The file holds the length of an index, the index, and then the code.

    A module that it lacks, or whose source has changed, is loaded as usual, and `save` adds it.
    """

    def __init__(self) -> None:
        self._path = ""
        self._file = self._start = -1
        self._index: dict[str, _Entry] = {}
        self._added: dict[str, tuple[str, _Stamp, bytes]] = {}
        self._generated: dict[str, bytes] = {}  # by source text
        self._generated_count = 0
        installation = zlib.crc32(os.fsencode(f"{ftn.__file__} {sys.version} {sys.flags.optimize}"))
        with suppress(*_DAMAGED):
            self._path = os.path.join(cache_directory(), f"compiler-{installation:08x}")
            self._file = os.open(self._path, os.O_RDONLY)
            length = int.from_bytes(os.pread(self._file, _LENGTH_BYTES, 0))
            index = os.pread(self._file, min(length, _BYTECODE_BYTES), _LENGTH_BYTES)
            self._index, self._generated = map(dict, marshal.loads(index))
            self._start, self._generated_count = _LENGTH_BYTES + length, len(self._generated)

    def install(self) -> None:
        import dataclasses  # only now, when what it imports is deferred

        sys.meta_path.insert(0, self)
        # A module's own names come before the built-in ones, so only these three are affected.
        vars(dataclasses)["exec"] = lambda text, *scopes: exec(self._code(text, "exec"), *scopes)
        vars(collections)["eval"] = lambda text, *scopes: eval(self._code(text, "eval"), *scopes)
        vars(typing)["compile"] = lambda text, _, mode: self._code(text, mode)

    def _code(self, text: str, mode: str) -> CodeType:
        key = f"{mode} {text}"
        try:
            code: CodeType = marshal.loads(self._generated[key])
        except (KeyError, *_DAMAGED):
            code = compile(text, "<string>", mode, dont_inherit=True)
            self._generated[key] = marshal.dumps(code)
        return code

    def _stored(self, name: str) -> tuple[str, _Stamp, bytes]:
        source, stamp, offset, length = self._index[name]
        if _stamp(source) != stamp:
            raise KeyError(name)
        return source, stamp, os.pread(self._file, length, self._start + offset)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith("ftn."):
            return None
        try:
            source, _, content = self._stored(name)
            code = marshal.loads(content)
        except (KeyError, *_DAMAGED):
            usual = PathFinder.find_spec(name, path)
            if usual is None or not isinstance(usual.loader, SourceFileLoader):
                return usual
            source, stamp = usual.loader.path, _stamp(usual.loader.path)
            code = usual.loader.get_code(name)
            self._added[name] = source, stamp, marshal.dumps(code)
        loader = _Loader(name, source)
        spec = ModuleSpec(name, loader, origin=source)
        loader.code, spec.has_location, spec.cached = code, True, self._path
        if source.endswith("/__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def save(self) -> None:
        has_grown = self._added or len(self._generated) > self._generated_count
        if not (has_grown and self._path):
            return
        modules = dict(self._added)
        for name in self._index.keys() - modules.keys():
            with suppress(KeyError, *_DAMAGED):
                modules[name] = self._stored(name)
        index: dict[str, _Entry] = {}
        contents = bytearray()
        for name, (source, stamp, content) in modules.items():
            index[name] = source, stamp, len(contents), len(content)
            contents += content
        head = marshal.dumps((index, self._generated))
        with suppress(OSError):  # it only saves time
            write_atomically(self._path, len(head).to_bytes(_LENGTH_BYTES) + head + contents)
