"""Loop interchange: two tightly nested loops change places.

    do j = 1, n                         do k = 1, n - 1
      do k = 1, j - 1          =>         do j = k + 1, n
        c(j, k) = c(j, k) + b(j)            c(j, k) = c(j, k) + b(j)

It is legal if no dependence leads to a later iteration of the outer loop and an earlier one of the
inner loop. The inner bounds may move with the outer index, by one for one.
"""

from functools import reduce

from ftn.ir.builder import Builder
from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import fir
from ftn.passes.analysis.dependence import EARLIER, LATER, carried, may_meet
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft, IllegalError, evaluate, forbid, require, unit_step
from ftn.passes.loops.transformations.versioning import exclude_overflow
from ftn.support.linear import Linear


def tightly_nested(nest: Nest) -> fir.DoLoop:
    """The one loop in the body, where all that comes before it could as well be computed in it."""
    *before, inner = nest.loop.body.ops
    if not isinstance(inner, fir.DoLoop) or not all(map(nest.is_repeatable, before)):
        raise IllegalError("the loops are not tightly nested")
    return inner


def _bounds(b: Builder, loop: fir.DoLoop, constraints: list[Linear]) -> list[Value]:
    """The start and the stop that keep the constraints on the loop's index at least 0."""
    limits: dict[int, list[Value]] = {1: [], -1: []}
    for form in dict.fromkeys(constraints):
        if slope := form.coefficient(loop.index):
            limits[slope].append(evaluate(b, form.without(loop.index) * -slope))
    return [reduce(b.max, limits[1]), reduce(b.min, limits[-1])][:: constant_of(loop.step)]


def _constraints(nest: Nest, inner: fir.DoLoop) -> tuple[list[Linear], list[Linear]]:
    """Those on the inner index alone, by Fourier-Motzkin elimination, and those on the outer."""
    unit_step(nest.loop), unit_step(inner)
    both = [*nest.forms.constraints(nest.loop), *nest.forms.constraints(inner)]
    slopes = [form.coefficient(nest.index) for form in both]
    is_affine = all(nest.is_affine(form, nest.index, inner.index) for form in both)
    require(is_affine and max(map(abs, slopes)) == 1, "the inner bounds are not simple enough")
    free, lower, upper = (
        [f for f, s in zip(both, slopes, strict=True) if s == n] for n in (0, 1, -1)
    )
    return [*free, *(low + high for low in lower for high in upper)], [*lower, *upper]


def interchange(draft: Draft, outer: fir.DoLoop) -> fir.DoLoop:
    """Gives the loop that was inside, and is now around the other."""
    nest = draft.nest(outer)
    inner = tightly_nested(nest)
    inside = (each for each in carried(nest) if all(a.statement is inner for a in each))
    forbid(next((each for each in inside if may_meet(nest, *each, LATER, EARLIER)), None))
    is_rectangular = all(map(nest.is_outside, inner.operands))
    on_inner, on_outer = ([], []) if is_rectangular else _constraints(nest, inner)
    exclude_overflow(draft, outer, on_inner + on_outer)
    with draft.replacing(outer) as b:
        outer.body.ops[-1:], inner.body.ops = inner.body.ops, []
        if not is_rectangular:
            inner.start, inner.stop = _bounds(b, inner, on_inner)
        inner.independent = False  # it may now carry what the other loop did
        with b.inside(b.append(inner).body):
            if not is_rectangular:
                outer.start, outer.stop = _bounds(b, outer, on_outer)
            b.append(outer)
    return inner
