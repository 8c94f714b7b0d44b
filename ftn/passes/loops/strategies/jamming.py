"""A strategy that does several iterations of an outer loop in one sweep of those inside it.

Where they load or update the same elements, as in a matrix product, each element is then fetched
once for all of them. Where the inner loop waits for a sum or another recurrence, several such
chains advance at once.
"""

from contextlib import suppress

from ftn.ir.builder import FALSE, Builder, as_value
from ftn.ir.core import Op, Value, constant_of
from ftn.ir.dialects import fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.affine import unknowns
from ftn.passes.analysis.cost import Stride
from ftn.passes.analysis.dependence import EARLIER, LATER, SAME, Distance, carried, may_meet
from ftn.passes.analysis.nest import CHANGING, Access, Nest
from ftn.passes.analysis.privatization import private_arrays
from ftn.passes.loops.draft import Draft, IllegalError, at_index, has_iterations
from ftn.passes.loops.site import Site, inner_loops, is_worth_setting_up
from ftn.passes.loops.strategies.locality import tile
from ftn.passes.loops.transformations.expansion import privatize
from ftn.passes.loops.transformations.skewing import skew
from ftn.passes.loops.transformations.unrolling import Jam, blockers, unroll_and_jam
from ftn.passes.loops.transformations.versioning import exclude_overflow
from ftn.support.linear import Linear

_SMALL_BODY = 60  # operations; a longer one is limited by its arithmetic
_LARGEST_NEST = 150
_SHORTEST_RAGGED = 40  # iterations; the processor overlaps shorter loops by itself
_WORTH_OVERLAPPING = 1.4  # times as long spent waiting as working
_PANEL = 64  # columns of the matrix that is swept, which then stay in the second cache
_LARGEST_LAG = 2  # iterations by which a dependence may reach back in the inner loop


def _steady_tests(nest: Nest) -> list[fir.If]:
    """The conditions around inner loops that come out the same in every iteration."""
    tests = (op for op in nest.loop.body.ops if isinstance(op, fir.If))
    return [op for op in tests if not nest.inputs(op.condition) and cost.long_loops(op.body.ops)]


def _usual_path(nest: Nest) -> list[Op]:
    """The body, supposing that those conditions hold."""
    tests = _steady_tests(nest)
    return [each for op in nest.loop.body.ops for each in (op.body.ops if op in tests else [op])]


def _reused(nest: Nest, inner: fir.DoLoop) -> tuple[list[Access], list[Access]]:
    """The accesses that move with an inner loop: those that lanes would share, and the others."""
    inside = (access for access in nest.accesses if inner in access.loops)
    moving = [a for a in inside if cost.stride_of(nest, a, inner.index) is not Stride.NONE]
    shared = [access for access in moving if not _differs_by_lane(nest, access)]
    return shared, [access for access in moving if access not in shared]


def _differs_by_lane(nest: Nest, access: Access) -> bool:
    is_data_dependent = CHANGING in nest.inputs(access.op.address)
    return is_data_dependent or cost.stride_of(nest, access, nest.index) is not Stride.NONE


def _stays_vectorizable(nest: Nest, inner: fir.DoLoop, lanes: int) -> bool:
    """Whether the lanes meet only in the same iteration of the inner loop."""
    pairs = (pair for pair in carried(nest) if all(inner in each.loops for each in pair))
    depth = sum(isinstance(op, fir.DoLoop) for op in nest.around[inner][1:])
    outer = Distance(1, lanes - 1), *[SAME] * depth
    return not any(may_meet(nest, *pair, *outer, d) for pair in pairs for d in (LATER, EARLIER))


def _held_for_a_lane(nest: Nest, inner: fir.DoLoop) -> int:
    """How many reals of its own each lane keeps in registers throughout the inner loop."""
    moving = (op for op in inner.body.ops if op.results and inner.index in nest.inputs(op.result))
    reals = {value for op in moving for value in op.operands if value.type.is_float}
    return sum(nest.inputs(value) - {CHANGING} == {nest.index} for value in reals)


def _lanes_for_reuse(site: Site, nest: Nest, children: list[fir.DoLoop]) -> int:
    if len(children) == 1 and not inner_loops(children[0]):
        (inner,) = children
        shared, own = _reused(nest, inner)
        is_updated = any(access.is_store for access in shared)
        is_worth = is_updated or len(shared) > len(own) > 0
        is_plain = not any(op.regions for op in inner.body.ops) and _is_regular(nest, inner)
        is_small = len(inner.body.ops) <= _SMALL_BODY
        if not (is_worth and is_plain and is_small and _stays_vectorizable(nest, inner, 4)):
            return 0
        held = _held_for_a_lane(nest, inner)
        return next((n for n in (4, 2) if n * (held + 1) < site.machine.vector_registers), 0)
    for middle in children:  # a product of matrices: one of them is swept whole in each iteration
        inner_ones = cost.long_loops(middle.body.ops)
        if len(inner_ones) != 1 or inner_loops(inner := inner_ones[0]):
            continue
        shared, own = _reused(nest, inner)
        is_swept = own and any(cost.stride_of(nest, each, middle.index) for each in shared)
        is_regular = not any(map(nest.varies, (*middle.operands, *inner.operands)))
        is_plain = (
            not any(op.regions for op in inner.body.ops) and len(inner.body.ops) <= _SMALL_BODY // 3
        )
        if is_swept and is_regular and is_plain:
            lanes = site.machine.vector_registers // 8
            return lanes * _stays_vectorizable(nest, inner, lanes)
    return 0


def _is_regular(nest: Nest, inner: fir.DoLoop) -> bool:
    """Whether the bounds differ little from lane to lane, as a triangle's do."""
    forms = (nest.forms[bound].without(nest.index) for bound in inner.operands)
    return not any(nest.varies(each) for form in forms for each in unknowns(form))


def _waits(site: Site, inner: fir.DoLoop) -> bool:
    nest = site.nest(inner)
    return cost.recurrence_time(nest) >= _WORTH_OVERLAPPING * cost.work_time(nest)


def _is_long_midway(b: Builder, nest: Nest, inner: fir.DoLoop) -> Value:
    loop = nest.loop

    def is_long() -> Value:
        middle = b.add(loop.start, b.div(b.sub(loop.stop, loop.start), 2))
        bounds = at_index(b, nest, inner.operands, middle)
        return b.compare(">=", b.extent(*bounds), _SHORTEST_RAGGED)

    return b.choose(has_iterations(b, loop), is_long, lambda: FALSE)


def _overlap_ragged(draft: Draft, ragged: list[fir.DoLoop]) -> Jam | None:
    """Rows of a sparse matrix: two lanes go through theirs together from the start."""
    loop, nest = draft.loop, draft.nest(draft.loop)
    bounds = [bound for inner in ragged for bound in inner.operands]
    if any(CHANGING in nest.inputs(bound) for bound in bounds) or any(carried(nest)):
        return None
    if any(inner not in loop.body.ops for inner in ragged):
        return None
    with draft.replacing(loop) as b:
        is_long = _is_long_midway(b, nest, ragged[0])
        b.append(loop)
    for inner in ragged:
        if draft.may_start_far_past_its_end(inner):
            with draft.replacing(inner) as b:
                before_start = b.sub(inner.start, inner.step)
                inner.stop = b.select(has_iterations(b, inner), inner.stop, before_start)
                b.append(inner)
        skew(draft, inner, -Linear.of(inner.start))
        inner.start, inner.scalar = as_value(0), True
    return Jam(2, is_spread=True, assumptions=[is_long])


def _overlap(draft: Draft, lanes: int) -> Jam | None:
    loop, nest = draft.loop, draft.nest(draft.loop)
    children = cost.long_loops(loop.body.ops)
    if ragged := [inner for inner in children if not _is_regular(nest, inner)]:
        return _overlap_ragged(draft, ragged)
    arrays, jam = list(private_arrays(nest)), Jam(lanes)
    is_rectangular = not any(nest.varies(bound) for inner in children for bound in inner.operands)
    # Neighbouring columns share pages, and reading several at once defeats the prefetcher.
    if is_rectangular and not any(blockers(nest, jam._replace(is_spread=True), arrays)):
        return jam._replace(is_spread=True)
    if len(children) == 1 and any(blockers(nest, jam, arrays)):
        (inner,) = children
        inside = [pair for pair in carried(nest) if all(inner in each.loops for each in pair)]
        for lag in range(1, _LARGEST_LAG + 1) if constant_of(inner.step) in (1, -1) else ():
            if not any(may_meet(nest, *pair, LATER, Distance(None, -lag - 1)) for pair in inside):
                direction = (constant_of(inner.step) or 1) * (constant_of(loop.step) or 1)
                bounds = (nest.forms[bound].without(loop.index) for bound in inner.operands)
                exclude_overflow(draft, loop, filter(nest.is_affine, bounds))
                skew(draft, inner, Linear.of(loop.index) * ((lag + 1) * direction))
                break
    return jam


def jam(site: Site, loop: fir.DoLoop) -> Draft | None:
    if constant_of(loop.step) not in (1, -1) or not is_worth_setting_up(loop):
        return None
    nest = site.nest(loop)
    if not nest.is_understood:
        return None
    path = _usual_path(nest)
    children = cost.long_loops(path)
    others = (op for op in path if op not in children)
    if not children or cost.size(path) > _LARGEST_NEST or any(map(inner_loops, others)):
        return None
    lanes = _lanes_for_reuse(site, nest, children)
    is_overlapping = not any(map(inner_loops, children)) and any(
        _waits(site, each) for each in children
    )
    if not lanes and not is_overlapping:
        return None
    draft = site.draft(loop)
    loop = draft.loop
    draft.enter(loop)
    privatize(draft, loop)
    tests = [op.condition for op in _steady_tests(draft.nest(loop))]
    if lanes or tests:
        plan: Jam | None = Jam(lanes or 2, assumptions=tests)
    else:
        is_small = sum(len(inner.body.ops) for inner in children) <= _SMALL_BODY
        plan = _overlap(draft, 4 if is_small else 2)
    if plan is None:
        return None
    jammed, _ = unroll_and_jam(draft, loop, plan)
    for middle in cost.long_loops(jammed.body.ops):
        if inner_loops(middle) and (cost.trip_count(middle) or 2 * _PANEL) >= 2 * _PANEL:
            with suppress(IllegalError):  # each step is legal by itself, so it may stop at any
                tile(draft, jammed, middle, _PANEL)
    draft.summary = f"{plan.lanes} iterations share each sweep of the loops inside it"
    return draft
