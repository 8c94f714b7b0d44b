"""A strategy for neighbouring loops that sweep the same arrays: one sweep does for both.

Innermost loops then pass values in registers. Outer loops pass whole columns through the cache, and
the second may run a few iterations behind the first, as a stencil needs.
"""

from ftn.ir.core import constant_of
from ftn.ir.dialects import fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.dependence import carried
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft, IllegalError
from ftn.passes.loops.site import Site, inner_loops, is_worth_setting_up
from ftn.passes.loops.transformations.distribution import fuse
from ftn.passes.loops.transformations.skewing import skew
from ftn.passes.loops.transformations.splitting import peel
from ftn.support.linear import Linear

_LARGEST_FUSED = 200  # operations
_LARGEST_LAG = 2  # iterations
_MOST_STREAMS = 10  # arrays in one innermost loop; the prefetcher follows only so many


def _streams(nest: Nest) -> set[object]:
    """The arrays that it moves through."""
    moving = (access for access in nest.accesses if nest.index in nest.inputs(access.op.address))
    return {access.op.alias or access.reference.base for access in moving}


def _is_regular(nest: Nest) -> bool:
    """Whether it is a plain sweep, which no other strategy would do more for."""
    hot = cost.hottest_accesses(nest)
    strides = {cost.stride_of(nest, a, cost.long_loops(a.loops)[-1].index) for a in hot}
    return cost.Stride.OTHER not in strides and not any(cost.is_slow(op) for op in nest.around)


def _attempt(site: Site, pair: list[fir.DoLoop], lag: int, gaps: list[int]) -> Draft:
    draft = site.draft(*pair)
    first, second = draft.loops
    if lag:
        skew(draft, second, Linear(lag))
    for loop, at_start, count in ((first, True, gaps[0] + lag), (second, False, gaps[1] + lag)):
        if count:
            peel(draft, loop, count, at_start).is_remainder = True
    draft.tidy()
    fuse(draft, first, second)
    draft.summary = f"fused with the loop at line {second.loc.line}"
    return draft


def fuse_with_next(site: Site, loop: fir.DoLoop) -> Draft | None:
    following = site.following
    if following is None or cost.size([loop, following]) > _LARGEST_FUSED:
        return None
    pair = [loop, following]
    if not all(is_worth_setting_up(each) and constant_of(each.step) == 1 for each in pair):
        return None
    one, other = map(site.nest, pair)
    ends = zip(following.operands[:2], loop.operands[:2], strict=True)
    gaps = [gap for a, b in ends if (gap := one.forms[a].minus_constant(one.forms[b])) is not None]
    if len(gaps) != 2 or max(map(abs, gaps)) > _LARGEST_LAG:
        return None
    if not (one.is_understood and other.is_understood and _streams(one) & _streams(other)):
        return None
    is_outer = [bool(inner_loops(each)) for each in pair]
    innermost = (site.nest(each) for outer in pair for each in inner_loops(outer) or [outer])
    if len(set(is_outer)) > 1 or not all(map(_is_regular, (one, other))):
        return None
    if any(cost.recurrence_time(nest) for nest in innermost):
        return None
    if not any(is_outer):
        if any(gaps) or len(_streams(one) | _streams(other)) > _MOST_STREAMS:
            return None
        draft = _attempt(site, pair, 0, gaps)
        return None if any(carried(draft.nest(draft.loop))) else draft
    lags = range(max(0, *(-gap for gap in gaps)), _LARGEST_LAG + 1)
    for lag in lags:
        try:
            return _attempt(site, pair, lag, gaps)
        except IllegalError:
            if lag == lags[-1]:
                raise
    return None
