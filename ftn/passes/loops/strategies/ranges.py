"""Strategies that take tests of the index, and subscripts that wrap, out of a loop."""

from collections.abc import Iterator

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value, constant_of
from ftn.ir.dialects import arith, fir, hlfir
from ftn.passes.analysis.affine import Forms, unknowns
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import CHANGING, Access, Nest
from ftn.passes.loops.draft import Draft, evaluate
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.induction import substitute_wrap_arounds, wrap_arounds
from ftn.passes.loops.transformations.splitting import (
    SIGNS,
    hoist_guard,
    pivot_seams,
    restrict,
    seams_of,
    segment,
    settle,
)
from ftn.passes.loops.transformations.unrolling import unroll_fully
from ftn.support.linear import Linear

_WIDEST_EDGE = 8  # iterations
_MOST_SEAMS = 4
_WRAPPING = arith.MinSI | arith.MaxSI | arith.RemSI


def _likely_constant(form: Linear) -> int | None:
    """The form's value if it is constant, supposing that loads of one variable are all equal."""
    likely = Linear(form.constant)
    for unknown in unknowns(form):
        source = unknown.op.address if isinstance(unknown.op, fir.Load) else unknown
        likely = likely.plus(Linear.of(source), form.terms[unknown])
    return None if likely.terms else likely.constant


def _candidates(nest: Nest) -> Iterator[Op]:
    """Tests of integers that the index bears on, and what wraps or clamps a subscript."""
    moving = [op for op in nest.around if isinstance(op, _WRAPPING | arith.CmpI)]
    moving = [op for op in moving if nest.inputs(op.result) - nest.loops.keys() == set()]
    subscripts = [
        v
        for op in nest.around
        if moving and isinstance(op, hlfir.Designate)
        for v in op.triples[::3]
    ]
    addressing = set(slice_of(subscripts, {op for op in nest.around if not op.regions}))
    for op in moving:
        is_test = isinstance(op, arith.CmpI) and op.predicate in SIGNS
        if nest.index in nest.inputs(op.result) and (is_test or op in addressing):
            yield op


class _Interior:
    """The facts that hold away from a loop's ends, where each candidate does one simple thing."""

    def __init__(self, nest: Nest, b: Builder) -> None:
        self.nest, self.b = nest, b
        self.forms = Forms(nest.leaders)  # of values as they will be there
        self.facts: list[Linear] = []
        self.multiples: list[Value] = []

    def slope(self, form: Linear) -> int:
        slope = form.coefficient(self.nest.index)
        return slope if slope in (1, -1) and self.nest.is_affine(form, self.nest.index) else 0

    def at(self, form: Linear, index: Value) -> Linear:
        return form.substituted(self.nest.index, self.forms[index])

    def consider(self, op: Op) -> None:
        left, right = (self.forms[operand] for operand in op.operands)
        if isinstance(op, arith.RemSI):
            self.consider_remainder(op, left, right)
        elif not self.slope(left - right):
            return
        elif isinstance(op, arith.CmpI):
            self.consider_test(left - right)
        else:
            moving, fixed = (left, right) if left.coefficient(self.nest.index) else (right, left)
            self.facts.append((moving - fixed) * (1 if isinstance(op, arith.MaxSI) else -1))
            self.forms[op.result] = moving

    def consider_test(self, difference: Linear) -> None:
        rising = difference * self.slope(difference)
        for end, sign in ((self.nest.loop.start, 1), (self.nest.loop.stop, -1)):
            gap = _likely_constant(self.at(rising, end))
            if gap is not None and abs(gap) <= _WIDEST_EDGE:
                self.facts.append(rising * sign - 1)
                return

    def consider_remainder(self, op: arith.RemSI, dividend: Linear, period: Linear) -> None:
        """The interior is the middle iteration's period, if that is most of the loop."""
        loop, b = self.nest.loop, self.b
        shortfall = _likely_constant(self.forms[loop.stop] - period)
        is_fixed = self.nest.is_affine(period) and self.slope(dividend)
        if not is_fixed or shortfall is None or shortfall > _WIDEST_EDGE:
            return
        middle = b.add(loop.start, b.div(b.sub(loop.stop, loop.start), 2))
        at_middle, length = evaluate(b, self.at(dividend, middle)), evaluate(b, period)
        passed = b.op(
            arith.MulI, [b.div(b.max(at_middle, 0), b.max(length, 1)), length], [length.type]
        )
        self.multiples.append(passed.result)
        self.forms[op.result] = rest = dividend - self.forms[passed.result]
        self.facts += [dividend - 1, rest - 1, period - rest - 1]


def peel_edges(site: Site, loop: fir.DoLoop) -> Draft | None:
    """In the interior `min(i + 1, n)` is `i + 1` and `i == 1` is false, so it needs no masks."""
    nest = site.nest(loop)
    if not any(_candidates(nest)) or not is_plain(nest):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    unroll_fully(loop.body)
    draft.enter(loop)
    nest = draft.nest(loop)
    with draft.replacing(loop) as b:
        interior = _Interior(nest, b)
        for op in _candidates(nest):
            if not (isinstance(op, arith.CmpI) and op.splits):
                interior.consider(op)
        b.append(loop)
    if not interior.facts:
        return None
    for edge in restrict(draft, loop, interior.facts):
        edge.fallback = True
    settle(draft, loop, interior.multiples)
    draft.tidy()  # only when the tests have gone can the subscripts be widened
    draft.summary = "its edges run apart from its interior"
    return draft


def _has_wrap_around(nest: Nest) -> bool:
    moving = (a for a in nest.accesses if CHANGING in nest.inputs(a.op.address))
    subscripts = (form for a in moving for form in a.reference.subscripts.values() if form)
    loaded = {
        each for form in subscripts for each in unknowns(form) if CHANGING in nest.inputs(each)
    }
    return bool(loaded) and any(load.op.result in loaded for load, _ in wrap_arounds(nest))


def peel_wrap_arounds(site: Site, loop: fir.DoLoop) -> Draft | None:
    """After the first iteration, `b(last)` is `b(i - 1)`, which needs no gather."""
    nest = site.nest(loop)
    if not is_plain(nest, (1, -1)) or not _has_wrap_around(nest):
        return None
    draft = site.draft(loop)
    for _ in range(_WIDEST_EDGE):
        if _has_wrap_around(draft.nest(draft.loop)):
            substitute_wrap_arounds(draft, draft.loop)
    draft.summary = "its first iterations run apart, so that its subscripts follow its index"
    return draft


def _steady_in_segments(nest: Nest, is_thorough: bool) -> list[arith.CmpI | Access]:
    """The seams of CSHIFT and EOSHIFT, and with more effort tests such as `j /= i`, and pivots."""
    tests = (op for op in nest.around if isinstance(op, arith.CmpI))
    decisions = (
        op for op in nest.loop.body.ops if isinstance(op, fir.If | arith.Select | arith.AndI)
    )
    conditions = {value for op in decisions for value in op.operands}
    found: list[arith.CmpI | Access] = [
        op
        for op in tests
        if op.splits or (is_thorough and op.result in conditions)
        if seams_of(nest, op)
    ]
    loads = (a for group in nest.groups for a in group if not nest.inputs(a.op.address))
    return found + [load for load in loads if is_thorough and pivot_seams(nest, load)]


def run_in_segments(site: Site, loop: fir.DoLoop) -> Draft | None:
    """Between the seams, tests are known and pivots are loaded once, so the loop is vectorized."""
    nest = site.nest(loop)
    has_shifts = any(isinstance(op, arith.CmpI) and op.splits for op in nest.around)
    is_thorough = site.options.opt_level >= 3 and is_plain(nest)
    if constant_of(loop.step) != 1 or not nest.is_understood or not (has_shifts or is_thorough):
        return None
    steady = _steady_in_segments(nest, is_thorough)
    if not steady or (len(steady) > _MOST_SEAMS and not has_shifts):
        return None
    draft = site.draft(loop)
    segment(draft, draft.loop, _steady_in_segments(draft.nest(draft.loop), is_thorough))
    hoist_guard(draft, draft.loop)
    draft.summary = "split where a test of its index changes, or where it stores to a pivot"
    return draft
