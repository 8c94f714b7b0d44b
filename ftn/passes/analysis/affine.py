"""Integers as linear forms, and the ranges that loops give their indices.

The unknowns of a form are loop indices, and leaders of whatever else is not linear. The forms rely
on signed overflow being undefined, so they do not look into an operation that `wraps`.
"""

from collections.abc import Container, Iterable, Iterator
from typing import cast

from ftn.ir.core import Const, Op, Value, constant_of
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import root_of
from ftn.passes.analysis.value_numbering import Leaders
from ftn.support.constraints import may_hold
from ftn.support.linear import Linear

_MOST_BOUNDS = 8  # that one MIN or MAX is taken apart into
HUGE = 1 << 60  # a few integers below this can be added as i64 without overflow


def unknowns(form: Linear) -> Iterable[Value]:
    return cast(Iterable[Value], form.terms)


def keeps_value(op: fir.Convert) -> bool:
    """Whether it converts between integers and loses nothing."""
    source, result = op.value.type, op.result.type
    is_widening = 1 < source.bits < result.bits and not op.unsigned
    return source.is_integer and result.is_integer and (is_widening or op.exact)


def _is_small_constant(value: Value) -> bool:
    number = constant_of(value)
    return number is not None and abs(number) < HUGE


def may_be_huge(value: Value, sign: int, arguments: Container[Value]) -> bool:
    """Whether it may be near the end of i64 that has this sign, as HUGE for "no limit" is.

    That takes a wide integer of the program's. What the compiler keeps for itself, such as extents,
    is taken to be smaller, and so are the indices of loops that run.
    """
    pending, seen = [(value, sign)], set()
    while pending:
        value, sign = pending.pop()
        if (value, sign) in seen or not value.type.is_integer or value.type.bits < 64:
            continue
        seen.add((value, sign))
        op = value.op
        if op is None:
            if value in arguments or (constant_of(value) or 0) * sign >= HUGE:
                return True
        elif isinstance(op, fir.Load):
            is_captured = op.alias is None and root_of(op.address) in arguments
            if is_captured or (op.alias and not op.alias.is_descriptor):
                return True
        elif not isinstance(op, arith.Pure):
            return True
        elif isinstance(op, arith.MinSI if sign > 0 else arith.MaxSI):
            if not any(map(_is_small_constant, op.operands)):
                pending += ((each, sign) for each in op.operands)
        elif isinstance(op, arith.SubI):
            pending += (op.left, sign), (op.right, -sign)
        else:
            signs = (sign,) if isinstance(op, arith.AddI | arith.MinSI | arith.MaxSI) else (1, -1)
            pending += ((each, side) for each in op.operands for side in signs)
    return False


def ratio(form: Linear, unit: Linear) -> int | None:
    """The integer by which `unit` must be multiplied to give `form`."""
    unknown = next(iter(unit.terms), None)
    part = unit.constant if unknown is None else unit.terms[unknown]
    whole = form.constant if unknown is None else form.coefficient(unknown)
    return whole // part if part and unit * (whole // part) == form else None


class Forms(dict[Value, Linear]):
    """The form of each integer value, worked out when it is first asked for."""

    __slots__ = ("leaders",)

    def __init__(self, leaders: Leaders) -> None:
        self.leaders = leaders

    def __missing__(self, value: Value) -> Linear:
        self[value] = form = self._linear(value) or Linear.of(self.leaders[value])
        return form

    def _linear(self, value: Value) -> Linear | None:
        op = value.op
        if isinstance(value, Const):
            return Linear(value.value) if isinstance(value.value, int) else None
        if isinstance(op, arith.Freeze):
            return self[op.value]
        if isinstance(op, fir.Convert):
            return self[op.value] if keeps_value(op) else None
        if not isinstance(op, (arith.AddI, arith.SubI, arith.MulI)) or op.wraps:
            return None
        left, right = self[op.left], self[op.right]
        if not isinstance(op, arith.MulI):
            return left.plus(right, 1 if isinstance(op, arith.AddI) else -1)
        if left.terms and right.terms:
            return None
        return left * right.constant if left.terms else right * left.constant

    def constraints(self, loop: fir.DoLoop) -> list[Linear]:
        """Forms that are at least 0 for exactly the indices between the loop's bounds.

        There are none if the direction of the loop is unknown.
        """
        step = constant_of(loop.step)
        if not step:
            return []
        low, high = (loop.start, loop.stop) if step > 0 else (loop.stop, loop.start)
        index = Linear.of(loop.index)
        return [*self.conjuncts(index - self[low]), *self.conjuncts(self[high] - index)]

    def conjuncts(self, form: Linear) -> list[Linear]:
        """Forms that are all at least 0 just when this one is.

        `min(n, m) - i` gives `n - i` and `m - i`.
        """
        found: list[Linear] = []
        pending = [form]
        while pending:
            form = pending.pop()
            split = next(self._least_of_two(form), None)
            if split is None or len(found) + len(pending) >= _MOST_BOUNDS:
                found.append(form)
            else:
                pending += (form.substituted(split.result, self[each]) for each in split.operands)
        return found

    @staticmethod
    def _least_of_two(form: Linear) -> Iterator[Op]:
        for unknown in unknowns(form):
            kind = arith.MinSI if form.terms[unknown] > 0 else arith.MaxSI
            if isinstance(unknown.op, kind):
                yield unknown.op

    def most_trips(self, loop: fir.DoLoop) -> int | None:
        """A constant that the loop's number of iterations never exceeds."""
        step = constant_of(loop.step)
        if not step:
            return None
        span = (self[loop.stop] - self[loop.start]) * (1 if step > 0 else -1)
        limits = [form.constant for form in self.conjuncts(span) if not form.terms]
        return max(min(limits) // abs(step) + 1, 0) if limits else None


def implies(facts: list[Linear], form: Linear) -> bool:
    """Whether `form` is at least 0 wherever all the facts are."""
    return not may_hold([], [*facts, -form - 1])
