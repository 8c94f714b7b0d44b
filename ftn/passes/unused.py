"""Removes what nothing uses."""

from collections.abc import Container

from ftn.ir.core import Op, Region, Value
from ftn.ir.effects import DIVISIONS, PURE, STORES, is_plain, is_pure_call

_REMOVABLE = PURE | DIVISIONS | {"fir.alloca", "fir.load"}


def _is_unused(op: Op, used: set[Value], unread: Container[Value]) -> bool:
    if op.name in STORES:
        return op.operands[1] in unread and is_plain(op)
    is_function = op.name == "fir.call" and bool(op.results) and is_pure_call(op)
    is_removable = (op.name in _REMOVABLE or is_function) and "debug" not in op.attrs
    return is_removable and op.results[0] not in used and is_plain(op)


def _drop_results(condition: Op, used: set[Value]) -> None:
    wanted = [number for number, result in enumerate(condition.results) if result in used]
    condition.results = [condition.results[number] for number in wanted]
    for region in condition.regions:
        given = region.ops.pop()
        if wanted:
            given.operands = [given.operands[number] for number in wanted]
            region.ops.append(given)


def _sweep(region: Region, used: set[Value], unread: Container[Value]) -> None:
    kept = []
    for op in reversed(region.ops):
        if _is_unused(op, used, unread):
            continue
        if op.name == "fir.if" and not used.issuperset(op.results):
            _drop_results(op, used)
        for nested in op.regions:
            _sweep(nested, used, unread)
        if op.name != "fir.if" or any(nested.ops for nested in op.regions):
            used.update(op.operands)
            kept.append(op)
    kept.reverse()
    region.ops = kept


def remove_unused(region: Region, unread: Container[Value] = ()) -> None:
    """Values, empty conditions, and the stores to slots that are `unread`."""
    _sweep(region, set(), unread)


def note_reads(op: Op, unread: set[Value]) -> None:
    """Called on operations in order, this leaves the slots that are only stored to."""
    if op.name == "fir.alloca":
        unread.add(op.results[0])
    else:
        unread.difference_update(op.operands[:1] if op.name in STORES else op.operands)
