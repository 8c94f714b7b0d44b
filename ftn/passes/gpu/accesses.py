"""What a kernel's memory accesses may touch."""

from ftn.ir.core import Op, Region, free_values, walk
from ftn.ir.effects import ALLOCATIONS, Place, is_plain, place_of, place_written, root_of

ATOMICS = ("fir.atomic_rmw", "fir.cmpxchg")


def _place_written(op: Op) -> Place | None:
    is_relaxed = op.name in ATOMICS and op.attrs.get("ordering", "monotonic") == "monotonic"
    if op.name == "par.reduce" or is_relaxed:
        return place_of(op.operands[0], op.attrs.get("alias"))
    return None if op.name.startswith(("par.", "device.", "gpu.")) else place_written(op)


def places_written(ops: list[Op]) -> set[Place]:
    """By code that may hold parallel operations."""
    return {place for place in map(_place_written, walk(ops)) if place is not None}


def is_unchanged(load: Op, written: set[Place]) -> bool:
    place = place_of(load.operands[0], load.attrs.get("alias"))
    return is_plain(load) and not any(map(place.may_overlap, written))


def mark_read_only(kernel: Region) -> None:
    """Loads of what the kernel never writes may go through the read-only cache, in any order."""
    own = {op.result for op in walk(kernel.ops) if op.name in ALLOCATIONS}
    written = {place for place in places_written(kernel.ops) if place.root not in own}
    given = set(free_values(kernel))
    for op in walk(kernel.ops):
        if op.name == "fir.load" and root_of(op.operands[0]) in given and is_unchanged(op, written):
            op.attrs["invariant"] = True
