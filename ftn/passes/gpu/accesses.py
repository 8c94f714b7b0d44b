"""What a kernel's memory accesses may touch."""

from ftn.ir.core import Op, Region, free_values, walk
from ftn.ir.dialects import fir, par, simt
from ftn.ir.effects import Place, place_of, place_written, root_of

Atomic = fir.AtomicRmw | fir.CmpXchg


def _place_written(op: Op) -> Place | None:
    if isinstance(op, par.Reduce) or (isinstance(op, fir.AtomicRmw) and op.ordering == "monotonic"):
        return place_of(op.address, op.alias)
    if isinstance(op, simt.Barrier | simt.Exchange | simt.Shared | simt.DynamicShared):
        return None
    return None if op.name.startswith(("par.", "device.", "gpu.")) else place_written(op)


def places_written(ops: list[Op]) -> set[Place]:
    """By code that may hold parallel operations."""
    return {place for place in map(_place_written, walk(ops)) if place is not None}


def is_unchanged(load: fir.Load, written: set[Place]) -> bool:
    place = place_of(load.address, load.alias)
    return load.is_plain and not any(map(place.may_overlap, written))


def mark_read_only(kernel: Region) -> None:
    """Loads of what the kernel never writes may go through the read-only cache, in any order."""
    own = {op.result for op in walk(kernel.ops) if isinstance(op, fir.Allocation)}
    written = {place for place in places_written(kernel.ops) if place.root not in own}
    given = set(free_values(kernel))
    for op in walk(kernel.ops):
        if isinstance(op, fir.Load) and root_of(op.address) in given and is_unchanged(op, written):
            op.invariant = True
            given.add(op.result)  # the address of a component's data
