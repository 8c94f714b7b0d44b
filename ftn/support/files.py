"""Writing files so that nobody ever sees half of one, and the per-user cache."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def replacing(path: str) -> Iterator[str]:
    """A name to write to, which becomes `path` if the body succeeds."""
    if os.path.exists(path) and not os.path.isfile(path):
        yield path  # a device or a pipe
        return
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".pyflang-{os.urandom(6).hex()}")
    try:
        open(temporary, "xb").close()
        yield temporary
        os.replace(temporary, target)
    except OSError as error:
        if error.filename in (None, temporary):
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def write_atomically(path: str, content: bytes) -> None:
    with replacing(path) as temporary, open(temporary, "wb") as file:
        file.write(content)


def write_if_changed(path: str, content: bytes) -> None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        if file.read() == content:
            return
    write_atomically(path, content)


def temporary_root() -> str:
    return os.environ.get("TMPDIR") or "/tmp"


@contextmanager
def scratch_directory() -> Iterator[str]:
    path = os.path.join(temporary_root(), f"pyflang-{os.urandom(8).hex()}")
    os.mkdir(path, 0o700)
    try:
        yield path
    finally:
        for name in os.listdir(path):
            os.unlink(os.path.join(path, name))
        os.rmdir(path)


def _claim(directory: str) -> bool:
    """Make a directory, and check that nobody else can put files in it."""
    try:
        os.makedirs(directory, mode=0o700, exist_ok=True)
        entry, status = os.lstat(directory), os.stat(directory)
    except OSError:
        return False
    return (
        entry.st_uid == status.st_uid == os.geteuid()
        and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        and os.access(directory, os.W_OK)
    )


def cache_directory() -> str:
    """A directory that only this user can write; a temporary one when home is read-only."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    usual = os.path.join(home, "pyflang")
    for directory in (usual, os.path.join(temporary_root(), f"pyflang-{os.geteuid()}")):
        if _claim(directory):
            return os.path.abspath(directory)
    raise PermissionError(0, "not a private, writable directory; set XDG_CACHE_HOME", usual)
