"""Strategies that make a nest walk along memory."""

from itertools import groupby

from ftn.ir.core import Op, Value, constant_of
from ftn.ir.dialects import fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.cost import Stride
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, inner_loops, is_worth_setting_up
from ftn.passes.loops.transformations.distribution import distribute, shared_values
from ftn.passes.loops.transformations.expansion import privatize
from ftn.passes.loops.transformations.interchange import interchange
from ftn.passes.loops.transformations.tiling import strip_mine
from ftn.passes.loops.transformations.unrolling import Jam, unroll_and_jam
from ftn.passes.loops.transformations.versioning import version

_LARGEST_NEST = 1500  # operations
_STRIP = 512  # iterations; an expanded real scalar then fills a page
_CACHED_EXTENT = 64  # a matrix with an extent this short stays in the cache anyway
# Operations in the body, then the rows and columns of a block. A longer body is limited by its
# arithmetic.
_BLOCKS = [(20, 4, 8), (80, 1, 4)]


def _strides(nest: Nest, accesses: list[Access], index: Value) -> list[Stride]:
    return [cost.stride_of(nest, access, index) for access in accesses]


def _gains_inside(site: Site, nest: Nest) -> bool:
    """Whether the nest's loop would make a better innermost one than any that it holds."""
    hot = cost.hottest_accesses(nest)
    if any(isinstance(op, fir.If) and inner_loops(op) for access in hot for op in access.around):
        return False
    paths = [cost.long_loops(access.loops)[1:] for access in hot]
    if not all(paths):
        return False
    now = sum(cost.stride_of(nest, a, path[-1].index) for a, path in zip(hot, paths, strict=True))
    then = _strides(nest, hot, nest.index)
    rivals = set.intersection(*map(set, paths), set(paths[0][:-1])) if paths else ()
    if any(
        Stride.UNIT in (other := _strides(nest, hot, loop.index)) and sum(other) < sum(then)
        for loop in rivals
    ):
        return False
    if Stride.UNIT in then and 2 * sum(then) < now:
        return True
    # Iterations that each wait for the last can instead run side by side, for many values outside.
    innermost = dict.fromkeys(path[-1] for path in paths)
    is_waiting = (cost.recurrence_time(site.nest(loop)) for loop in innermost)
    return Stride.UNIT in then and Stride.OTHER not in then and any(is_waiting)


def statements_around_loops(nest: Nest) -> list[list[Op]]:
    """Each long loop of the body as a group, and what lies between two of them as another."""
    ops = (
        op
        for op in nest.loop.body.ops
        if not (cost.is_cheap(nest, op) or isinstance(op, fir.Alloca))
    )
    return [list(run) for _, run in groupby(ops, lambda op: op if cost.is_long_loop(op) else None)]


def sink(draft: Draft, loop: fir.DoLoop) -> None:
    """Distribute a loop around those inside it, and interchange it with each, all the way in."""
    groups = statements_around_loops(draft.nest(loop))
    if not any(cost.is_long_loop(group[0]) for group in groups):
        return
    if shared_values(loop, groups) and draft.nest(loop).forms.most_trips(loop) is None:
        strip_mine(draft, loop, _STRIP)
    for part, group in zip(distribute(draft, loop, groups), groups, strict=True):
        if cost.is_long_loop(group[0]):
            interchange(draft, part)
            sink(draft, part)


def tile(draft: Draft, outer: fir.DoLoop, inner: fir.DoLoop, length: int) -> None:
    """The outer loop goes through one strip of the inner loop's iterations at a time."""
    strips = strip_mine(draft, inner, length)
    groups = statements_around_loops(draft.nest(outer))
    for part, group in zip(distribute(draft, outer, groups), groups, strict=True):
        if group == [strips]:
            interchange(draft, part)


def move_inward(site: Site, loop: fir.DoLoop) -> Draft | None:
    """The loop whose index walks along memory becomes the innermost."""
    if constant_of(loop.step) not in (1, -1) or not is_worth_setting_up(loop):
        return None
    nest = site.nest(loop)
    if not nest.is_understood or len(nest.around) > _LARGEST_NEST or not _gains_inside(site, nest):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    draft.enter(loop)
    version(draft, loop, lambda b: b.compare(">=", b.extent(*loop.operands), cost.FEWEST_TRIPS))
    privatize(draft, loop)
    sink(draft, loop)
    draft.summary = "moved inside the loops that it held"
    return draft


def block_transpose(site: Site, loop: fir.DoLoop) -> Draft | None:
    """A nest that crosses a matrix computes blocks, so that each cache line is fetched once."""
    inner = inner_loops(loop)
    if len(inner) != 1 or inner[0] is not loop.body.ops[-1] or not is_worth_setting_up(loop):
        return None
    extents = (cost.trip_count(each) or _CACHED_EXTENT + 1 for each in (loop, *inner))
    nest, size = site.nest(loop), cost.size(loop.body.ops)
    block = next((block for largest, *block in _BLOCKS if size <= largest), None)
    if block is None or min(extents) <= _CACHED_EXTENT or not nest.is_understood:
        return None
    if any(map(nest.varies, inner[0].operands)):
        return None
    hot = cost.hottest_accesses(nest)
    if any(access.op.type.members for access in hot):
        return None  # complex elements fill a line too soon to gain
    strides = set(
        zip(_strides(nest, hot, inner[0].index), _strides(nest, hot, loop.index), strict=True)
    )
    if not {(Stride.UNIT, Stride.OTHER), (Stride.OTHER, Stride.UNIT)} <= strides:
        return None
    (rows, columns), draft = block, site.draft(loop)
    jammed, rest = unroll_and_jam(draft, draft.loop, Jam(columns))
    rest.is_remainder = True
    if rows > 1:
        _, rest = unroll_and_jam(draft, inner_loops(jammed)[0], Jam(rows))
        rest.fallback = True
    draft.summary = f"computed in blocks of {rows} by {columns}"
    return draft
