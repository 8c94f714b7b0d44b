"""The order in which a reduction's copy is updated is ours to choose, so its loop can vectorize."""

from collections.abc import Sequence

from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.effects import STORES, root_of

_ANY_ORDER = {"reassoc", "nsz"}
_ARITHMETIC = ("arith.addf", "arith.subf", "arith.mulf")
_CONVEYING = ("fir.aggregate", "fir.extract_value", "arith.select", "fir.convert")
_EXTREMES = ("llvm.maxnum", "llvm.minnum")


def _is_extreme(op: Op) -> bool:
    return op.name == "fir.call" and getattr(op.operands[0], "symbol", "").startswith(_EXTREMES)


def permit(body: Region, copies: Sequence[Value]) -> None:
    """Mark the arithmetic that leads from a load of one of `copies` towards a store to it."""
    roots = {root_of(copy) for copy in copies}
    running: set[Value] = set()
    for op in walk(body.ops):
        if op.name == "fir.load" and root_of(op.operands[0]) in roots:
            running.add(op.result)
        elif running.isdisjoint(op.operands):
            continue
        elif op.name in _ARITHMETIC or op.name in _CONVEYING or _is_extreme(op):
            running.add(op.result)
        elif op.name in STORES and root_of(op.operands[1]) in roots:
            _mark(op.operands[0], running)


def _mark(stored: Value, running: set[Value]) -> None:
    pending = [stored]
    while pending:
        value = pending.pop()
        if value in running and value.op is not None:
            running.remove(value)
            pending += value.op.operands
            if value.op.name in _ARITHMETIC or _is_extreme(value.op):
                flags = _ANY_ORDER.union(value.op.attrs.get("fastmath", "").split())
                value.op.attrs["fastmath"] = " ".join(sorted(flags))
