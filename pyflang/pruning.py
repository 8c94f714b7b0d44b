"""Keeps the cache of builds from growing for ever. An entry's time is that of its last use."""

import os
import time
from contextlib import suppress

_DAY = 24 * 60 * 60
_MOST_DAYS_UNUSED, _MOST_BYTES = 30, 1 << 30
_STAMP = "pruned"


def note_use(*paths: str) -> None:
    for path in paths:
        with suppress(OSError):
            os.utime(path)


def _size(entry: os.DirEntry[str]) -> int:
    if not entry.is_dir(follow_symlinks=False):
        return entry.stat(follow_symlinks=False).st_size
    return sum(map(_size, os.scandir(entry.path)))


def prune(root: str) -> None:
    """At most once a day. It spares what was used within one, which a process may be about to load.

    A library that is already loaded does not need its file.
    """
    now, stamp = time.time(), os.path.join(root, _STAMP)
    with suppress(OSError):
        if now - os.path.getmtime(stamp) < _DAY:
            return
    import shutil

    with open(stamp, "wb"):
        note_use(stamp)
    found = []
    for entry in os.scandir(root):
        with suppress(OSError):  # another process may be pruning too
            found.append((now - entry.stat().st_mtime, _size(entry), entry.path))
    total = 0
    for age, size, path in sorted(found):
        total += size
        if age > _DAY * (1 if total > _MOST_BYTES else _MOST_DAYS_UNUSED):
            with suppress(OSError):
                shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
