"""Unroll-and-jam: several iterations of a loop share one sweep of the loops inside it.

    do k = 1, n                          do k = 1, n - 1, 2
      do i = 1, m                          do i = 1, m
        y(i) = y(i) + a(i, k)     =>         y(i) = y(i) + a(i, k)
      end do                                 y(i) = y(i) + a(i, k + 1)
    end do                                 end do
                                         end do             ! then the loop as written does the rest

The iterations that run together are called lanes. It is legal if no dependence leads from a lane to
something that a later lane now does earlier: an earlier iteration of an inner loop, or a statement
before an inner loop. With no inner loop, this is plain unrolling.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Op, Region, Value, clone, constant_of, substitute
from ftn.ir.dialects import fir
from ftn.ir.effects import offsets_to
from ftn.ir.types import I64, PTR
from ftn.passes.analysis.cost import is_long_loop, trip_count
from ftn.passes.analysis.dependence import (
    EARLIER,
    LATER,
    SAME,
    Dependence,
    Distance,
    carried_in,
    may_meet,
)
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.analysis.privatization import PrivateArray, private_arrays
from ftn.passes.loops.draft import Draft, copy_of, evaluate, forbid, require, unit_step

Lanes = list[dict[Value, Value]]  # each lane's copies of values


def unroll_fully(region: Region) -> None:
    """Replace each short loop by its iterations, which is always legal."""
    ops: list[Op] = []
    for op in region.ops:
        for nested in op.regions:
            unroll_fully(nested)
        ops += iterations(op) if isinstance(op, fir.DoLoop) and not is_long_loop(op) else [op]
    region.ops = ops


def iterations(loop: fir.DoLoop) -> list[Op]:
    """A copy of the body for each iteration of a loop with constant bounds."""
    start, _, step = (constant_of(bound) or 0 for bound in loop.operands)
    indices = (
        as_value(start + trip * step, loop.index.type) for trip in range(trip_count(loop) or 0)
    )
    return [op for index in indices for op in clone(loop.body.ops, {loop.index: index})]


class Jam(NamedTuple):
    lanes: int
    # Each lane takes a stretch of the iterations, not one in every few.
    is_spread: bool = False
    # The lanes take turns at each operation, as in a vector, and not only at each inner loop.
    is_interleaved: bool = False
    # The jammed loop runs only if these hold, and may count on them.
    assumptions: Sequence[Value] = ()


def _steps(region: Region, jam: Jam) -> list[list[Op]]:
    """What one lane does before the next has its turn. A long loop is a step by itself."""
    runs = groupby(region.ops, lambda op: op if jam.is_interleaved or is_long_loop(op) else None)
    return [list(ops) for _, ops in runs]


def _is_overtaken(nest: Nest, source: Access, sink: Access, jam: Jam, apart: Distance) -> bool:
    """Whether the sink, in a later lane, may come to run before the source."""
    distances, region = [apart], nest.loop.body
    for one, other in zip(
        (*source.around[1:], source.op), (*sink.around[1:], sink.op), strict=False
    ):
        if one is not other or not is_long_loop(one):
            order = {op: number for number, step in enumerate(_steps(region, jam)) for op in step}
            return order[other] < order[one] and may_meet(nest, source, sink, *distances)
        if may_meet(nest, source, sink, *distances, EARLIER):
            return True
        distances, region = [*distances, SAME], one.body
    return False


def blockers(nest: Nest, jam: Jam, arrays: Sequence[PrivateArray] = ()) -> Iterator[Dependence]:
    """The dependences that jamming would break, if each lane had its own copy of the arrays."""
    apart = LATER if jam.is_spread else Distance(1, jam.lanes - 1)
    for group in nest.groups:
        if all(group is not array.accesses for array in arrays):
            for pair in carried_in(nest, group, apart):
                if jam.is_spread or _is_overtaken(nest, *pair, jam, apart):
                    yield pair


def _jam_loop(b: Builder, nest: Nest, inner: fir.DoLoop, lanes: Lanes, jam: Jam) -> fir.DoLoop:
    """Where the lanes' bounds differ, each runs alone before and after the range that all share."""
    bounds = [[lane.get(bound, bound) for bound in inner.operands] for lane in lanes]
    (start, stop, step), starts, stops = bounds[0], *([each[n] for each in bounds] for n in (0, 1))
    later, earlier = (b.max, b.min) if (constant_of(step) or 1) > 0 else (b.min, b.max)

    def alone(lane: dict[Value, Value], first: Value, last: Value) -> None:
        (copy,) = clone([inner], dict(lane))
        copy.start, copy.stop, copy.is_remainder, copy.fallback = first, last, True, True
        b.append(copy)

    if nest.varies(inner.start):
        start = reduce(later, starts)
        for lane, own_start, own_stop in zip(lanes, starts, stops, strict=True):
            alone(lane, own_start, earlier(own_stop, b.sub(start, step)))
    stop = reduce(earlier, stops) if nest.varies(inner.stop) else stop
    body = Region([I64])
    shared = b.append(fir.DoLoop(inner.loc, [start, stop, step], (), [body], **inner.attrs))
    shared.independent = False
    with b.inside(body) as (index,):
        _jam_region(b, nest, inner.body, [lane | {inner.index: index} for lane in lanes], jam)
    for lane, own_stop in zip(lanes, stops, strict=True) if nest.varies(inner.stop) else ():
        alone(lane, later(start, b.add(stop, step)), own_stop)
    return shared


def _jam_region(b: Builder, nest: Nest, region: Region, lanes: Lanes, jam: Jam) -> None:
    for step in _steps(region, jam):
        if isinstance(step[0], fir.DoLoop) and is_long_loop(step[0]):
            _jam_loop(b, nest, step[0], lanes, jam)
        else:
            for lane in lanes:
                b.ops += clone(step, lane)


def _check_bounds(nest: Nest) -> None:
    for inner in nest.loops.values():
        if inner is not nest.loop and any(map(nest.varies, inner.operands)):
            unit_step(inner)


def _storage_like(b: Builder, original: Value) -> Value:
    op = original.op
    assert isinstance(op, fir.Alloca | fir.AllocMem)
    return b.value(
        fir.AllocMem, PTR, op.size if isinstance(op, fir.AllocMem) else as_value(op.size)
    )


def unroll_and_jam(draft: Draft, loop: fir.DoLoop, jam: Jam) -> tuple[fir.DoLoop, fir.DoLoop]:
    """Gives the jammed loop, and the one that does the iterations left over."""
    step = unit_step(loop)
    require(all(map(draft.nest(loop).is_outside, jam.assumptions)), "a test changes in the loop")
    with draft.replacing(loop) as b:
        b.append(loop)
        rest = copy_of(b, loop, loop.start, loop.stop)
    if jam.assumptions:
        substitute(loop.body.ops, dict.fromkeys(jam.assumptions, TRUE))
        draft.fold(loop)
    nest = draft.nest(loop)
    _check_bounds(nest)
    blocker = next(blockers(nest, jam), None)
    arrays = list(private_arrays(nest)) if blocker else []
    forbid(next(blockers(nest, jam, arrays), None) if arrays else blocker)
    with draft.replacing(loop) as b:
        tests = [b.compare(">=", evaluate(b, each), 0) for a in arrays for each in a.conditions]
        holds = reduce(b.and_, [*jam.assumptions, *tests], TRUE)
        count = b.trip_count if draft.may_start_far_past_its_end(loop) else b.extent
        blocks = b.select(holds, b.div(count(*loop.operands), jam.lanes), 0)
        rest.start = b.add(loop.start, b.mul(blocks, jam.lanes * step))
        # The last lane uses the arrays themselves, and so leaves their final values.
        lanes: Lanes = [
            {array.storage: _storage_like(b, array.storage) for array in arrays}
            for _ in range(1, jam.lanes)
        ]
        buffers = [buffer for lane in lanes for buffer in lane.values()]
        hoisted = offsets_to(access.op.address for array in arrays for access in array.accesses)
        for lane in lanes:
            b.ops += clone([op for op in hoisted if op not in nest.around], lane)
        lanes.append({})
        stride, apart = (
            (step, b.mul(blocks, step)) if jam.is_spread else (jam.lanes * step, as_value(step))
        )
        stop = b.add(loop.start, b.mul(b.sub(blocks, 1), stride))
        jammed = b.append(
            fir.DoLoop(loop.loc, [loop.start, stop, as_value(stride)], (), [Region([I64])])
        )
        with b.inside(jammed.body) as (index,):
            for number, lane in enumerate(lanes):
                lane[loop.index] = b.add(index, b.mul(apart, number)) if number else index
            _jam_region(b, nest, loop.body, lanes, jam)
        for buffer in buffers:
            b.op(fir.FreeMem, [buffer])
    return jammed, rest
