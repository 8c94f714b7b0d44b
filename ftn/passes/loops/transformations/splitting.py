"""Index-set splitting: a loop's range is cut where its iterations start to behave differently.

    do i = 1, n                          b(1) = a(1) + a(1)
      b(i) = a(max(i - 1, 1)) + a(i)  => do i = 2, n
    end do                                 b(i) = a(i - 1) + a(i)

It is always legal, as the iterations keep their order. The gain comes from what each part's bounds
then decide, which `settle` folds. The indices at which the range is cut are called seams.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import Op, Value, clone, constant_of, free_values, substitute
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I64
from ftn.passes.analysis.affine import implies
from ftn.passes.analysis.dependence import may_meet, meeting_index
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.loops.draft import (
    Draft,
    IllegalError,
    copy_of,
    evaluate,
    frozen,
    has_iterations,
    require,
    unit_step,
)
from ftn.passes.loops.transformations.versioning import exclude_overflow
from ftn.support.linear import Linear

# For which signs of `left - right` each predicate holds.
SIGNS = {"slt": {-1}, "sle": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "sge": {0, 1}, "sgt": {1}}


def _check_upward(loop: fir.DoLoop) -> None:
    require(constant_of(loop.step) == 1, "its step is not 1")


def peel(draft: Draft, loop: fir.DoLoop, count: int, at_start: bool) -> fir.DoLoop:
    """The first or the last few iterations run apart, in the copy that this gives."""
    step, start, stop = unit_step(loop), loop.start, loop.stop
    with draft.replacing(loop) as b:
        earlier, later = (b.min, b.max) if step > 0 else (b.max, b.min)
        if at_start:
            part = copy_of(b, loop, start, earlier(stop, b.add(start, (count - 1) * step)))
            loop.start = b.add(start, count * step)
            b.append(loop)
        else:
            loop.stop = b.sub(stop, count * step)
            b.append(loop)
            part = copy_of(b, loop, later(start, b.sub(stop, (count - 1) * step)), stop)
    return part


def restrict(draft: Draft, loop: fir.DoLoop, facts: Sequence[Linear]) -> list[fir.DoLoop]:
    """The loop itself runs only where the facts are at least 0, which must be one stretch.

    Gives the copies that run before and after it.
    """
    _check_upward(loop)
    nest, sides = draft.nest(loop), []
    limits: dict[int, list[Linear]] = {1: [], -1: []}
    for fact in dict.fromkeys(facts):
        slope = fact.coefficient(loop.index)
        require(slope in limits and nest.is_affine(fact, loop.index), "a limit is not simple")
        limits[slope].append(fact.without(loop.index) * -slope)
    exclude_overflow(draft, loop, facts)
    with draft.replacing(loop) as b:
        lows, highs = ([frozen(b, evaluate(b, form)) for form in limits[n]] for n in (1, -1))
        start, stop = loop.start, loop.stop
        if lows:
            sides.append(copy_of(b, loop, start, b.min(stop, b.sub(reduce(b.max, lows), 1))))
        loop.start, loop.stop = reduce(b.max, lows, start), reduce(b.min, highs, stop)
        b.append(loop)
        if highs:
            sides.append(copy_of(b, loop, b.max(loop.start, b.add(reduce(b.min, highs), 1)), stop))
    return sides


def _signs(facts: list[Linear], difference: Linear) -> set[int]:
    """The signs that the difference may have where the facts hold."""
    signs = {-1, 0, 1}
    for sign in (1, -1):
        if implies(facts, difference * sign):
            signs -= {-sign, 0} if implies(facts, difference * sign - 1) else {-sign}
    return signs


def _settled(nest: Nest, op: Op, facts: list[Linear]) -> Value | None:
    """What a comparison, a MIN or a MAX always gives where the facts hold."""
    is_test = isinstance(op, arith.CmpI) and op.predicate in SIGNS and op.left.type.is_integer
    if not (is_test or isinstance(op, arith.MinSI | arith.MaxSI)):
        return None
    left, right = op.operands
    difference = nest.forms[left] - nest.forms[right]
    if not nest.is_affine(difference, nest.index):
        return None
    signs = _signs(facts, difference)
    if isinstance(op, arith.CmpI):
        holding = SIGNS[op.predicate]
        return TRUE if signs <= holding else FALSE if signs.isdisjoint(holding) else None
    if signs >= {-1, 1}:
        return None
    return left if (1 in signs) == isinstance(op, arith.MaxSI) else right


def settle(draft: Draft, loop: fir.DoLoop, multiples: Iterable[Value] = ()) -> None:
    """Fold what the loop's bounds decide.

    `mod(x, p)` becomes `x - m` if that is within 0 and p, for an m among the multiples of p.
    """
    nest, forms = draft.nest(loop), draft.nest(loop).forms
    facts = forms.constraints(loop)
    replaced: dict[Value, Value] = {}
    hoisted = (value.op for value in free_values(loop.body) if isinstance(value.op, arith.CmpI))
    with draft.replacing(loop) as b:
        for op in (*hoisted, *nest.around):
            if isinstance(op, arith.RemSI):
                _unwrap(b, nest, op, facts, multiples)
            elif (value := _settled(nest, op, facts)) is not None:
                replaced[op.result] = replaced.get(value, value)
                forms[op.result] = forms[value]
        substitute(loop.body.ops, replaced)
        b.append(loop)


def _unwrap(
    b: Builder, nest: Nest, op: arith.RemSI, facts: list[Linear], multiples: Iterable[Value]
) -> None:
    forms = nest.forms
    dividend, period = forms[op.left], forms[op.right]
    for multiple in multiples:
        product, rest = multiple.op, dividend - forms[multiple]
        if not isinstance(product, arith.MulI) or forms[product.right] != period:
            continue
        if all(implies(facts, form) for form in (dividend, rest, period - rest - 1)):
            narrow = b.value(fir.Convert, op.result.type, multiple, exact=True)
            op.become(arith.SubI).right = narrow if op.result.type is not I64 else multiple
            forms[op.result] = rest
            return


def seams_of(nest: Nest, test: arith.CmpI) -> list[Linear] | None:
    """The indices at which a comparison may give something else than for the index before."""
    if test.predicate not in SIGNS or not test.left.type.is_integer:
        return None
    difference = nest.forms[test.left] - nest.forms[test.right]
    slope = difference.coefficient(nest.index)
    if slope not in (1, -1) or not nest.is_affine(difference, nest.index):
        return None
    equal_at, holding = difference.without(nest.index) * -slope, SIGNS[test.predicate]
    changes = (-slope in holding) != (0 in holding), (0 in holding) != (slope in holding)
    return [equal_at + offset for offset, is_changed in enumerate(changes) if is_changed]


def pivot_seams(nest: Nest, load: Access) -> list[Linear] | None:
    """For a load of a fixed element, the indices after those that may store to it."""
    if load.is_store or load.around[1:] or not nest.is_outside(load.op.address):
        return None
    seams = []
    for store in nest.stores:
        if may_meet(nest, store, load):
            index = meeting_index(nest, store, load)
            if index is None or store.position < load.position:
                return None
            seams.append(index + 1)
    return seams


def segment(draft: Draft, loop: fir.DoLoop, steady: Sequence[arith.CmpI | Access]) -> None:
    """Run the loop in segments, in each of which these tests and loads give the same throughout.

    They move out of the loop, which is not copied.
    """
    _check_upward(loop)
    nest, seams = draft.nest(loop), []
    for each in steady:
        found = pivot_seams(nest, each) if isinstance(each, Access) else seams_of(nest, each)
        if found is None:
            raise IllegalError("a value changes at no known index")
        seams += found
    exclude_overflow(draft, loop, seams)
    with draft.replacing(loop) as b:
        ends = [frozen(b, evaluate(b, seam)) for seam in dict.fromkeys(seams)]
        reached, beyond = b.slot(loop.start), b.add(loop.stop, 1)
        replaced: dict[Value, Value] = {}
        with b.loop(0, len(ends), rolled=True):
            first, end = b.load(I64, reached), beyond
            for seam in ends:
                end = b.select(b.compare(">", seam, first), b.min(seam, end), end)
            b.store(end, reached)
            loop.start, loop.stop = first, b.sub(end, 1)
            with b.if_(has_iterations(b, loop)):
                for each in steady:
                    if isinstance(each, Access):
                        b.ops += clone([each.op], replaced)
                        continue
                    difference = nest.forms[each.left] - nest.forms[each.right]
                    at_first = evaluate(b, difference.substituted(loop.index, Linear.of(first)))
                    test = arith.CmpI(
                        each.loc, [at_first, evaluate(b, Linear())], [each.result.type]
                    )
                    test.predicate = each.predicate
                    replaced[each.result] = b.append(test).result
                substitute(loop.body.ops, replaced)
                b.append(loop)


def hoist_guard(draft: Draft, loop: fir.DoLoop) -> None:
    """If all that the loop does is under one test that cannot change, put the loop under that."""
    draft.tidy()
    *before, guard = loop.body.ops or [loop]
    if not isinstance(guard, fir.If) or guard.regions[1].ops or loop.results:
        return
    inside = {loop.index, *(result for op in before for result in op.results)}
    if guard.condition not in inside and all(op.is_pure for op in before):
        with draft.replacing(loop) as b, b.if_(frozen(b, guard.condition)):
            loop.body.ops = [*before, *guard.body.ops]
            b.append(loop)
