"""Estimates whether a loop waits for its own results. Times are in cycles, on no one processor."""

from collections.abc import Iterator

from ftn.ir.core import Op, walk
from ftn.passes.loops.analysis.nest import Access, Nest

# How long until the result is there, and how long the operation occupies the processor.
_TIMES = {
    "arith.addf": (3, 0.25),
    "arith.subf": (3, 0.25),
    "arith.mulf": (3, 0.25),
    "arith.divf": (13, 4.5),
    "fir.call": (15, 15),
}
_ACCESS_TIME = 0.5


def _carriers(nest: Nest) -> Iterator[list[Access]]:
    """The accesses to each place where an iteration may read what an earlier one stored."""
    for group in map(nest.touching, nest.written):
        first = group[0]
        is_set_first = first.is_store and all(a.address is first.address for a in group)
        if not is_set_first and not nest.is_sliced(group, nest.index):
            yield group


def _chain_time(loop: Op, group: list[Access]) -> int:
    """From a load of the place to a store to it."""
    ready = {access.op.result: 0 for access in group if not access.is_store}
    for op in walk(loop.body.ops):
        waits = [ready[operand] for operand in op.operands if operand in ready]
        if waits and "reassoc" not in op.attrs.get("fastmath", ""):
            ready |= dict.fromkeys(op.results, max(waits) + _TIMES.get(op.name, (0, 0))[0])
    return max(ready.get(access.op.operands[0], 0) for access in group if access.is_store)


def waiting_factor(loop: Op) -> float:
    """The time of its longest chain of real arithmetic, over the time that all its work needs."""
    nest = Nest(loop)
    work = _ACCESS_TIME * sum(nest.varies(access.address) for access in nest.accesses)
    varying = (op for op in walk(loop.body.ops) if any(map(nest.varies, op.results)))
    work += sum(_TIMES.get(op.name, (0, 0))[1] for op in varying)
    return max((_chain_time(loop, group) for group in _carriers(nest)), default=0) / max(work, 1)
