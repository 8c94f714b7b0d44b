"""Loop versioning: a test before the loop chooses between two copies of it.

    do i = 1, n                     if (inc == 1) then
      x(i * inc) = 0       =>         do i = 1, n;  x(i) = 0;  end do
    end do                          else
                                      do i = 1, n;  x(i * inc) = 0;  end do

It is always legal, provided that the test can be made before the loop.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Region, Value, clone, free_values, substitute, walk
from ftn.ir.dialects import fir
from ftn.passes.analysis.affine import HUGE, may_be_huge, unknowns
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft, frozen, require
from ftn.support.linear import Linear


def version(draft: Draft, loop: fir.DoLoop, test: Callable[[Builder], Value]) -> fir.DoLoop:
    """The loop itself runs if the test holds. Gives the copy that runs otherwise."""
    (other,) = clone([loop], {})
    with draft.replacing(loop) as b:
        if_true, if_false = b.if_else(frozen(b, test(b)))
        if_true.ops.append(loop)
        if_false.ops.append(other)
    return other


def exclude_overflow(draft: Draft, loop: fir.DoLoop, forms: Iterable[Linear]) -> None:
    """The loop itself runs only where new bounds can be computed from the forms as i64."""
    limits: dict[Value, int] = {}
    for form in forms:
        require(abs(form.constant) < HUGE, "a limit is too large")
        for each in unknowns(form):
            if any(may_be_huge(each, sign, draft.function.body.args) for sign in (1, -1)):
                limit = HUGE // sum(map(abs, form.terms.values()))
                limits[each] = min(limit, limits.get(each, limit))

    def are_small(b: Builder) -> Value:
        below = [b.compare("<", value, limit) for value, limit in limits.items()]
        above = [b.compare(">", value, -limit) for value, limit in limits.items()]
        return reduce(b.and_, below + above)

    if limits:
        version(draft, loop, are_small).fallback = True


def all_equal(b: Builder, expected: Mapping[Value, int]) -> Value:
    return reduce(b.and_, (b.compare("==", value, number) for value, number in expected.items()))


def as_constants(expected: Mapping[Value, int]) -> dict[Value, Value]:
    return {value: as_value(number, value.type) for value, number in expected.items()}


def specialize(draft: Draft, loop: fir.DoLoop, expected: Mapping[Value, int]) -> fir.DoLoop:
    """The loop itself gets constants for these values. Gives the copy for other values."""
    require(all(map(Nest(loop).is_outside, expected)), "a value changes in the loop")
    other = version(draft, loop, lambda b: all_equal(b, expected))
    hoisted = {op for op in walk(draft.region.ops) if op.is_pure and op.result not in expected}
    copies = as_constants(expected)
    with draft.replacing(loop) as b:
        for op in slice_of(free_values(Region(ops=[loop])), hoisted):
            if not copies.keys().isdisjoint(op.operands):
                b.ops += clone([op], copies)
        substitute([loop], copies)
        b.append(loop)
    return other
