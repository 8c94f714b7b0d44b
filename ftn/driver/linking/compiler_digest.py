"""Tells this compiler from any other, for what only the same compiler can read back."""

import os
from functools import cache
from hashlib import blake2b
from pathlib import Path

import ftn


@cache
def compiler_digest() -> bytes:
    """The version alone would not do for a working copy of the compiler."""
    sources = sorted(Path(ftn.__file__).parent.rglob("*.py"))
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sources)]
    return blake2b(repr((ftn.__version__, stamps)).encode()).digest()
