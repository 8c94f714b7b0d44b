"""The order in which a reduction's copy is updated is ours to choose, so its loop can vectorize."""

from collections.abc import Sequence
from typing import TypeGuard

from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import root_of

_ANY_ORDER = {"reassoc", "nsz"}
_ARITHMETIC = (arith.AddF, arith.SubF, arith.MulF)
_CONVEYING = (fir.Aggregate, fir.ExtractValue, arith.Select, fir.Convert)
_EXTREMES = ("llvm.maxnum", "llvm.minnum")


def _combines(op: Op) -> TypeGuard[arith.Rounding]:
    is_extreme = isinstance(op, fir.Call) and (op.symbol or "").startswith(_EXTREMES)
    return is_extreme or isinstance(op, _ARITHMETIC)


def permit(body: Region, copies: Sequence[Value]) -> None:
    """Mark the arithmetic that leads from a load of one of `copies` towards a store to it."""
    roots = {root_of(copy) for copy in copies}
    running: set[Value] = set()
    for op in walk(body.ops):
        if isinstance(op, fir.Load) and root_of(op.address) in roots:
            running.add(op.result)
        elif running.isdisjoint(op.operands):
            continue
        elif isinstance(op, _CONVEYING) or _combines(op):
            running.add(op.result)
        elif isinstance(op, fir.Store) and root_of(op.address) in roots:
            _mark(op.value, running)


def _mark(stored: Value, running: set[Value]) -> None:
    pending = [stored]
    while pending:
        value = pending.pop()
        if value in running and value.op is not None:
            running.remove(value)
            pending += value.op.operands
            if _combines(value.op):
                flags = _ANY_ORDER.union((value.op.fastmath or "").split())
                value.op.fastmath = " ".join(sorted(flags))
