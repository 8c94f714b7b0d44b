"""`jam-loops`: does several iterations of an outer loop in one sweep of the loops inside it.

Where the inner loop updates the same array every time round the outer one, as in a matrix product,
each element is then loaded and stored once for several updates. Where it is a sum that must keep
its order, or another recurrence, several chains advance at once. Each keeps its order.
"""

from functools import reduce
from typing import NamedTuple

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Op, Value, clone, constant_of, walk
from ftn.ir.effects import ANYWHERE
from ftn.ir.types import I64, PTR, Type
from ftn.passes.loops.analysis.invariants import is_long_loop
from ftn.passes.loops.analysis.nest import CHANGING, Access, Nest, is_straight
from ftn.passes.loops.analysis.runs import runs_of, scalars_to_expand
from ftn.passes.loops.jamming.latency import waiting_factor
from ftn.passes.loops.jamming.scratch import is_filled_first, scratch_arrays
from ftn.passes.loops.lanes import Lane, side_by_side, values_at
from ftn.passes.loops.rewriting import keep, rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_BODY = 60  # operations; a longer one is limited by its arithmetic
_LARGEST_RECURRENCE = 150
_SHORTEST_RAGGED = 40  # the processor overlaps shorter loops by itself
_WORTH_OVERLAPPING = 1.4  # as a waiting factor

Lanes = list[dict[Value, Value]]


class _Plan(NamedTuple):
    lanes: int
    scalars: dict[Value, Type]  # each lane has its own
    arrays: dict[Value, list[Access]]  # and of these
    # Each lane takes a stretch of the iterations, not one in every few: neighbouring columns
    # share pages, and reading both at once defeats the prefetcher.
    is_spread: bool = False


def _is_ragged(nest: Nest, inner: Op) -> bool:
    return any(map(nest.varies, inner.operands))


def _plan_for_reuse(nest: Nest, inner: Op) -> _Plan | None:
    others = [op for op in nest.loop.body.ops if op is not inner] + inner.body.ops
    if len(others) > _LARGEST_BODY or any(op.regions for op in others) or _is_ragged(nest, inner):
        return None
    loads = (a for a in nest.accesses if not a.is_store and nest.is_written(a.place))
    is_reused = any(not nest.varies(load.address) for load in loads)
    return _Plan(4, {}, {}) if is_reused and nest.is_independent(inner.body.args[0]) else None


def _is_always_set(nest: Nest, group: list[Access]) -> bool:
    return nest.is_only_set(group) and group[-1].always and not group[-1].loops


def _plan_for_overlap(nest: Nest, inner_loops: list[Op]) -> _Plan | None:
    if max(map(waiting_factor, inner_loops)) < _WORTH_OVERLAPPING:
        return None
    is_ragged = any(_is_ragged(nest, inner) for inner in inner_loops)
    arrays = {} if is_ragged else scratch_arrays(nest)
    scalars = scalars_to_expand(nest, arrays)
    bounds = (bound for inner in inner_loops for bound in inner.operands)
    if scalars is None or any(CHANGING in nest.inputs(bound) for bound in bounds):
        return None
    groups = list(map(nest.touching, nest.written))
    # The last lane must be the one to leave a scalar's final value.
    if any(group[0].address in scalars and group[0].loops for group in groups):
        return None
    is_free = all(
        group[0].address in scalars
        or group[0].base in arrays
        or nest.is_sliced(group, nest.index)
        or _is_always_set(nest, group)
        for group in groups
    )
    if is_ragged and not is_free:
        return None
    is_small = sum(len(inner.body.ops) for inner in inner_loops) <= _LARGEST_BODY
    return _Plan(4 if is_small and not is_ragged else 2, scalars, arrays, is_spread=is_free)


def _plan(loop: Op) -> _Plan | None:
    inner_loops = [op for op in loop.body.ops if is_long_loop(op)]
    if not inner_loops or constant_of(loop.operands[2]) != 1 or not is_long_loop(loop):
        return None
    if any(constant_of(inner.operands[2]) not in (1, -1) for inner in inner_loops):
        return None
    ops = [each for op in loop.body.ops for each in (op.body.ops if is_long_loop(op) else [op])]
    if not is_straight(ops) or sum(1 for _ in walk(ops)) > _LARGEST_RECURRENCE:
        return None
    nest = Nest(loop)
    if ANYWHERE in nest.written:
        return None
    plan = _plan_for_reuse(nest, inner_loops[0]) if len(inner_loops) == 1 else None
    return plan or _plan_for_overlap(nest, inner_loops)


def _sweep_together(b: Builder, inner: Op, lanes: Lanes) -> None:
    *others, last = lanes
    (sweep,) = clone([inner], last)
    index = {inner.body.args[0]: sweep.body.args[0]}
    sweep.body.ops[:0] = [op for lane in others for op in clone(inner.body.ops, lane | index)]
    b.ops.append(sweep)
    for lane in others:
        lane.update(zip(inner.results, sweep.results, strict=True))


def _sweep_ragged(b: Builder, inner: Op, lanes: Lanes) -> None:
    """Together for as long as the shortest lasts; then each finishes alone."""
    rests = [clone([inner], lane)[0] for lane in lanes]
    common = reduce(b.min, (b.trip_count(*rest.operands) for rest in rests))

    def after(rest: Op, trips: Value) -> Value:
        start, _, step = (b.convert(bound, I64) for bound in rest.operands)
        return b.add(start, b.mul(trips, step))

    with b.loop(0, b.sub(common, 1), scalar=True) as trip:
        pairs = zip(rests, lanes, strict=True)
        side_by_side(b, inner, [Lane(after(rest, trip), 0, lane) for rest, lane in pairs])
    for rest in rests:
        rest.operands[0] = b.convert(after(rest, common), rest.operands[0].type)
        rest.attrs["fallback"] = True
        keep(b, rest)


def _blocks(b: Builder, nest: Nest, plan: _Plan) -> Value:
    """None if a scratch array carries values over, or the middle iteration is ragged and short."""
    loop = nest.loop
    trips = b.trip_count(*loop.operands)
    blocks = b.div(trips, plan.lanes)
    ragged = [op for op in loop.body.ops if is_long_loop(op) and _is_ragged(nest, op)]

    def if_suitable() -> Value:
        tests = [is_filled_first(b, loop, accesses) for accesses in plan.arrays.values()]
        if ragged:
            middle = b.add(loop.operands[0], b.convert(b.div(trips, 2), nest.index.type))
            length = b.trip_count(*values_at(b, loop, ragged[0].operands, middle))
            tests.append(b.compare(">=", length, _SHORTEST_RAGGED))
        return b.select(reduce(b.and_, tests), blocks, 0)

    if not ragged and not plan.arrays:
        return blocks
    return b.choose(b.compare(">", blocks, 0), if_suitable, lambda: blocks)


def _storage_like(b: Builder, original: Op | None) -> Value:
    assert original is not None
    size = original.operands[0] if original.operands else as_value(original.attrs["size"])
    return b.value("fir.allocmem", PTR, size)


def _jammed_body(b: Builder, nest: Nest, lanes: Lanes) -> None:
    for run, inner in runs_of(nest.loop.body):
        for lane in lanes:
            b.ops += clone(run, lane)
        if inner is not None:
            (_sweep_ragged if _is_ragged(nest, inner) else _sweep_together)(b, inner, lanes)


def _run_blocks(b: Builder, nest: Nest, plan: _Plan, blocks: Value) -> None:
    """The last lane uses the variables themselves."""
    start = nest.loop.operands[0]
    lanes: Lanes = []
    for _ in range(1, plan.lanes):
        lanes.append({address: b.alloca(type.size) for address, type in plan.scalars.items()})
        lanes[-1] |= {base: _storage_like(b, base.op) for base in plan.arrays}
    buffers = [lane[base] for lane in lanes for base in plan.arrays]
    lanes.append({})
    with b.loop(0, b.sub(blocks, 1)) as block:
        skipped = block if plan.is_spread else b.mul(block, plan.lanes)
        index = b.convert(b.add(b.convert(start, I64), skipped), start.type)
        distance = b.convert(blocks if plan.is_spread else 1, start.type)
        for number, lane in enumerate(lanes):
            lane[nest.index] = index = b.add(index, distance) if number else index
        _jammed_body(b, nest, lanes)
    for buffer in buffers:
        b.op("fir.freemem", [buffer])


def _jam(loop: Op, b: Builder) -> bool:
    plan = _plan(loop)
    if plan is None:
        return False
    start, nest = loop.operands[0], Nest(loop)
    blocks = _blocks(b, nest, plan)
    with b.if_(b.compare(">", blocks, 0)):
        _run_blocks(b, nest, plan, blocks)
    rest = b.add(b.convert(start, I64), b.mul(blocks, plan.lanes))
    loop.operands[0] = b.convert(rest, start.type)
    keep(b, loop)
    return True


def jam_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _jam)
