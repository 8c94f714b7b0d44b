"""Estimates whether a loop waits for its own results. Times are in cycles, on no one processor."""

from ftn.ir.core import Op, Value, walk
from ftn.ir.effects import STORES
from ftn.passes.loops.analysis.nest import Nest

# How long until the result is there, and how long the operation occupies the processor.
_TIMES = {
    "arith.addf": (3, 0.25),
    "arith.subf": (3, 0.25),
    "arith.mulf": (3, 0.25),
    "arith.divf": (13, 4.5),
    "fir.call": (15, 15),
}
_ACCESS_TIME = 0.5


def _carried_loads(nest: Nest) -> set[Op]:
    """Those that may read what an earlier iteration stored."""
    groups = (group for group in map(nest.touching, nest.written))
    carried = (group for group in groups if not nest.is_sliced(group, nest.index))
    return {access.op for group in carried for access in group if not access.is_store}


def waiting_factor(loop: Op) -> float:
    """The time of its longest chain of real arithmetic, over the time that all its work needs."""
    nest = Nest(loop)
    carried = _carried_loads(nest)
    ready: dict[Value, int] = {}
    longest = 0
    work = _ACCESS_TIME * sum(nest.varies(access.address) for access in nest.accesses)
    for op in walk(loop.body.ops):
        latency, occupancy = _TIMES.get(op.name, (0, 0))
        work += occupancy if any(map(nest.varies, op.results)) else 0
        waits = [ready[operand] for operand in op.operands if operand in ready]
        if op.name in STORES:
            longest = max(longest, ready.get(op.operands[0], 0))
        elif (waits or op in carried) and "reassoc" not in op.attrs.get("fastmath", ""):
            ready.update(dict.fromkeys(op.results, max(waits, default=0) + latency))
    return longest / max(work, 1)
