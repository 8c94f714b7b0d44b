"""Collapsed loops that are not rectangular, or not perfectly nested.

A row is one iteration of the outer loops that are both. The other loops stay in its body, and a
team shares them by running that body several times, each with their bounds narrowed.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, replace

from ftn.ir.builder import ONE, ZERO
from ftn.ir.core import Value
from ftn.ir.ranges import part
from ftn.ir.types import I64
from ftn.lower import loops
from ftn.lower.context import Context
from ftn.lower.entities import Lowered
from ftn.semantics import tree
from ftn.semantics.directives.nodes import LoopNest


@dataclass(slots=True)
class Narrowing:
    """The loops in a row that get indices in the loop nest. With `parts` there is one, whose index
    is the number of a part of its range; without, each index is the loop's own."""

    loops: list[tree.Do]
    parts: Value | None = None

    def __post_init__(self) -> None:
        for loop in self.loops:  # values will stand for these nodes, so nothing may share them
            range = loop.range
            loop.range = replace(range, start=copy(range.start), stop=copy(range.stop))

    def ranges(self, ctx: Context) -> list[Value]:
        if self.parts is not None:
            return [ZERO, ctx.b.sub(self.parts, 1), ONE]
        return [value for loop in self.loops for value in loops.bounds_of(ctx, loop.range)]

    def bounds(self, ctx: Context, indices: Sequence[Value]) -> dict[tree.Expr, Lowered]:
        b, found = ctx.b, dict[tree.Expr, Lowered]()
        for loop, index in zip(self.loops, indices, strict=True):
            first = last = index
            if self.parts is not None:
                start, stop, step = loops.bounds_of(ctx, loop.range)
                trips = b.trip_count(start, stop, step)
                low, high = (b.div(b.mul(trips, n), self.parts) for n in (index, b.add(index, 1)))
                first, last = part(b, low, high, start, step)
            found |= {loop.range.start: first, loop.range.stop: last}
        return found


def last_busy_row(ctx: Context, nest: LoopNest, inner: Sequence[tree.Do]) -> Value:
    """The number of the last row in which the innermost body runs, from zero; or else -1."""
    b, ranges = ctx.b, [*nest.ranges, *(loop.range for loop in inner)]
    row, last = (b.slot(b.convert(-1, I64)) for _ in range(2))
    with loops.private_indices(ctx, ranges), ExitStack() as stack:
        for depth, each in enumerate(ranges[:-1], 1):
            stack.enter_context(loops.counted(ctx, each))
            if depth == len(nest.ranges):
                b.store(b.add(b.load(I64, row), 1), row)
        with b.if_(b.compare(">", b.trip_count(*loops.bounds_of(ctx, ranges[-1])), 0)):
            b.store(b.load(I64, row), last)
    return b.load(I64, last)
