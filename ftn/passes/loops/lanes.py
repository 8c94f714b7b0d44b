"""Writes out single iterations of a loop, alone or side by side."""

from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value, clone, constant_of
from ftn.ir.types import I64
from ftn.passes.loops.analysis.nest import Access, Nest, offset_from


class Lane(NamedTuple):
    first: Value  # an i64
    distance: int  # from that to the index
    known: dict[Value, Value]  # what stands for values from outside the loop


def is_adjacent(nest: Nest, access: Access) -> bool:
    """Whether each iteration reaches the element after that of the one before."""
    moving = [s for s in access.subscripts if any(map(nest.inputs, s))]
    if len(moving) != 1 or nest.inputs(access.base) or nest.inputs(moving[0].lower):
        return False
    is_steady = offset_from(moving[0].value, nest.index) is not None
    return is_steady and constant_of(moving[0].stride) == access.type.size


def values_at(b: Builder, loop: Op, values: list[Value], index: Value) -> list[Value]:
    """As the iteration of that index would compute them, from memory that the loop leaves alone."""
    needed, ops = set(values), []
    for op in reversed(loop.body.ops):
        if not needed.isdisjoint(op.results):
            needed.update(op.operands)
            ops.append(op)
    copies = {loop.body.args[0]: index}
    for copy in clone(ops[::-1], copies):
        if copy.name == "fir.do_loop":
            copy.body.ops = []  # only its final index is wanted
        b.ops.append(copy)
    return [copies.get(value, value) for value in values]


def side_by_side(b: Builder, loop: Op, lanes: list[Lane]) -> dict[Op, list[Op]]:
    """Gives the copies of each operation. The iterations must not depend on each other.

    Subscripts are rebuilt as i64, so that LLVM sees how they relate.
    """
    (index,) = loop.body.args
    values = [
        lane.known | {index: b.convert(b.add(lane.first, lane.distance), index.type)}
        for lane in lanes
    ]
    copies: dict[Op, list[Op]] = {}
    for op in loop.body.ops:
        offset = offset_from(op.results[0], index) if op.results else None
        if offset is not None and op.result.type is I64:
            for lane, known in zip(lanes, values, strict=True):
                known[op.result] = b.add(lane.first, lane.distance + offset)
        else:
            copies[op] = [copy for known in values for copy in clone([op], known)]
            b.ops += copies[op]
    return copies


def adjacent_lanes(first: Value, count: int) -> list[Lane]:
    return [Lane(first, distance, {}) for distance in range(count)]
