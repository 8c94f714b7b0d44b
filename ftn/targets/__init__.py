"""All that the compiler knows of the processors that programs start on.

Every stage asks `architecture()`. A port adds a subclass of `Architecture`, lists it here, and adds
the header that `runtime/include/machine.h` describes. The driver reads this package at start-up, so
it imports nothing but the IR's types.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ftn.targets.aarch64 import AArch64
from ftn.targets.interface import Architecture
from ftn.targets.x86_64 import X86_64

ARCHITECTURES = {each.name: each for each in (X86_64(), AArch64())}
NATIVE = os.uname().machine

_chosen = ContextVar("architecture", default=NATIVE)
_has_wide_reals = ContextVar("has_wide_reals", default=True)


def architecture() -> Architecture:
    """The one that is being compiled for."""
    return ARCHITECTURES[_chosen.get()]


def is_cross_compiling() -> bool:
    return _chosen.get() != NATIVE


@contextmanager
def targeting(name: str | None) -> Iterator[None]:
    """None stands for the machine that the compiler runs on."""
    token = _chosen.set(name or NATIVE)
    try:
        yield
    finally:
        _chosen.reset(token)


def real_kinds() -> tuple[int, ...]:
    """Those that the source may use."""
    return architecture().real_kinds if _has_wide_reals.get() else (4, 8)


@contextmanager
def allowing_wide_reals(is_allowed: bool) -> Iterator[None]:
    token = _has_wide_reals.set(is_allowed)
    try:
        yield
    finally:
        _has_wide_reals.reset(token)
