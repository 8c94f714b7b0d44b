"""Builds, kept by their content. Finding one imports none of the compiler's stages."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

import ftn
from ftn.support.files import cache_directory, write_atomically, write_if_changed
from ftn.support.paths import RUNTIME_DIR
from pyflang import layout, pruning

_SETTINGS = ("PYFLANG_CC", "PYFLANG_RUNTIME_FLAGS", "LIBRARY_PATH", "CPATH")


class CompileError(Exception):
    """Its text is what the compiler's command would have printed."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of Python's frames."""
        return str(self).splitlines()


class Build(NamedTuple):
    directory: str
    warnings: str
    output: str  # that of --explain


def _digest(parts: Iterable[object]) -> str:
    return blake2b(repr(list(parts)).encode(), digest_size=12).hexdigest()


def _stamps(directory: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(directory):
        if not entry.is_dir():
            yield entry.name, entry.stat().st_size, entry.stat().st_ctime_ns
        elif entry.name != "__pycache__":
            yield from _stamps(entry.path)


@cache
def _installation(*directories: str) -> str:
    stamps = [sorted(_stamps(directory)) for directory in directories]
    return _digest([directories, stamps, *map(os.environ.get, _SETTINGS)])


def _contents(paths: Iterable[str]) -> str:
    digest = blake2b(digest_size=12)
    for path in paths:
        with open(path, "rb") as file:
            digest.update(blake2b(file.read()).digest())
    return digest.hexdigest()


def _root() -> str:
    directory = os.path.join(cache_directory(), "python")
    os.makedirs(directory, exist_ok=True)
    return directory


def _run_builder(arguments: list[str]) -> tuple[str, str]:
    """Gives its standard error and its standard output."""
    import subprocess

    # The builder must be this copy of pyflang, however this process found it.
    search = [os.path.dirname(ftn.__path__[0]), *filter(None, sys.path)]
    start = f"import sys; sys.path += {search!a}; import pyflang.builder.__main__"
    command = [sys.executable, "-S", "-P", "-c", start, *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        raise CompileError(messages.rstrip() or f"the compiler ended with status {done.returncode}")
    return messages, done.stdout.decode(errors="replace")


def extension(numpy_headers: str) -> str:
    key = _digest([_installation(str(RUNTIME_DIR)), numpy_headers])
    path = os.path.join(_root(), f"native-{key}.abi3.so")
    if not os.path.exists(path):
        _run_builder(["--extension", path, numpy_headers])
    pruning.note_use(path)
    return path


def source_file(text: str, name: str) -> str:
    content = text.encode("utf-8", "surrogateescape")
    directory = os.path.join(_root(), f"text-{_digest([content])[:12]}")
    os.makedirs(directory, exist_ok=True)
    pruning.note_use(directory)
    write_if_changed(os.path.join(directory, name), content)
    return os.path.join(directory, name)


def _stored(directory: str) -> Build | None:
    """Unless it is damaged, or a file that it read has changed."""
    with suppress(OSError, ValueError):
        with open(os.path.join(directory, layout.MESSAGES), "rb") as file:
            warnings, output, digest = json.load(file)
        if digest == _state_of(directory):
            return Build(directory, warnings, output)
    return None


def _inputs_of(directory: str) -> list[str]:
    """Those that exist now."""
    with open(os.path.join(directory, layout.INPUTS), "rb") as file:
        return list(filter(os.path.isfile, json.load(file)))


def _state_of(directory: str) -> str:
    inputs = _inputs_of(directory)
    products = [os.path.join(directory, name) for name in (layout.LIBRARY, layout.INTERFACE)]
    return _digest([inputs, _contents(inputs), *map(os.path.getsize, products)])


def build(sources: Sequence[str], flags: Sequence[str], bases: Sequence[str] = ()) -> Build:
    """`bases` are the directories of the builds whose modules it uses."""
    installation = _installation(ftn.__path__[0], os.path.dirname(__file__), str(RUNTIME_DIR))
    is_placed = any(not os.path.isabs(path) for path in sources) or any(
        not flag.startswith("-") or flag.startswith(("-I", "-L", "-Wl")) for flag in flags
    )
    place = os.getcwd() if is_placed else ""
    machine = os.uname().nodename if any("native" in flag for flag in flags) else ""
    named = [*sources, *(flag[1:] for flag in flags if flag.startswith("@"))]
    contents, started = _contents(named), time.time()
    key = _digest([installation, place, machine, sources, contents, flags, bases])
    link = os.path.join(_root(), f"latest-{key}")
    with suppress(OSError), open(link, encoding="ascii", errors="replace") as file:
        if stored := _stored(os.path.join(_root(), file.read())):
            pruning.note_use(link, stored.directory, *bases)
            return stored
    pruning.note_use(*bases)
    pruning.prune(_root())
    # A directory is never written again, for some process may have its library loaded.
    directory = os.path.join(_root(), os.urandom(12).hex())
    os.mkdir(directory)
    try:
        messages = _run_builder([directory, str(len(bases)), *bases, *sources, *flags])
        record = json.dumps([*messages, _state_of(directory)])
        write_atomically(os.path.join(directory, layout.MESSAGES), record.encode())
    except BaseException:
        import shutil

        shutil.rmtree(directory, ignore_errors=True)
        raise
    was_edited = any(started < os.path.getmtime(p) < time.time() for p in _inputs_of(directory))
    if contents == _contents(named) and not was_edited:
        write_atomically(link, layout.key_of(directory).encode())
    return Build(directory, *messages)
