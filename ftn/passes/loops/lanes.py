"""Writes adjacent iterations of a loop side by side, for LLVM to pack into vectors."""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value, clone, constant_of
from ftn.ir.types import I64
from ftn.passes.loops.nest import Access, Nest, offset_from


def is_adjacent(nest: Nest, access: Access) -> bool:
    """Whether each iteration reaches the element after that of the one before."""
    moving = [s for s in access.subscripts if any(map(nest.inputs, s))]
    if len(moving) != 1 or nest.inputs(access.base) or nest.inputs(moving[0].lower):
        return False
    is_steady = offset_from(moving[0].value, nest.index) is not None
    return is_steady and constant_of(moving[0].stride) == access.type.size


def side_by_side(b: Builder, loop: Op, first: Value, lanes: int) -> dict[Op, list[Op]]:
    """Gives the copies of each operation. The iterations must not depend on each other.

    Subscripts are rebuilt on `first`, an i64, so that LLVM sees that the lanes are adjacent.
    """
    (index,) = loop.body.args
    values = [{index: b.convert(b.add(first, lane), index.type)} for lane in range(lanes)]
    copies: dict[Op, list[Op]] = {}
    for op in loop.body.ops:
        distance = offset_from(op.results[0], index) if op.results else None
        if distance is not None and op.result.type is I64:
            for lane, known in enumerate(values):
                known[op.result] = b.add(first, lane + distance)
        else:
            copies[op] = [copy for known in values for copy in clone([op], known)]
            b.ops += copies[op]
    return copies
