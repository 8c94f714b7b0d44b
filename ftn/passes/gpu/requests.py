"""Statements on internal files, which the host carries out while the thread waits.

    io = pyf_io_begin(...)                 io = pyf_gpu_request(BEGIN, ...)
    pyf_io_set_internal(io, ...)     =>    pyf_gpu_request(SET_INTERNAL, ...)

The calls are first only renamed, so that later passes still see which addresses they are given.
"""

import re
from collections.abc import Iterator
from functools import cache

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Address, Region, Value, walk
from ftn.ir.dialects import fir
from ftn.ir.types import I64
from ftn.support.paths import RUNTIME_DIR

PREFIX = "pyf_request_"
_ARGUMENTS = 4


@cache
def _kinds() -> dict[str, int]:
    text = (RUNTIME_DIR / "device" / "cuda" / "requests.c").read_text("utf-8")
    return {name.lower(): int(n) for name, n in re.findall(r"REQUEST_(\w+) = (\d+)", text)}


def _calls(region: Region) -> Iterator[fir.Call]:
    calls = (op for op in walk(region.ops) if isinstance(op, fir.Call))
    return (op for op in calls if (op.symbol or "").startswith("pyf_io_"))


def _statements(region: Region) -> set[Value]:
    return {op.arguments[0] for op in _calls(region) if "set_internal" in (op.symbol or "")}


def is_needed(region: Region) -> bool:
    return bool(_statements(region))


def rename(region: Region) -> None:
    statements = _statements(region)
    for op in _calls(region) if statements else ():
        name = (op.symbol or "").removeprefix("pyf_io_")
        if name in _kinds() and statements & {*op.results, *op.arguments[:1]}:
            op.callee = Address(PREFIX + name)


def emit(b: Builder, call: fir.Call) -> Value:
    name = (call.symbol or "").removeprefix(PREFIX)
    words = [b.convert(each, I64) for each in call.arguments[name != "begin" :]]
    words += [ZERO] * (_ARGUMENTS - len(words))
    return b.call("pyf_gpu_request", I64, as_value(_kinds()[name]), *words)
