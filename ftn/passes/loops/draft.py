"""A copy of a loop nest that transformations work on. It replaces the nest only if all succeed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce

from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Const, Op, Region, Value, clone, constant_of, find, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Function
from ftn.ir.types import I64, Type
from ftn.passes.analysis.affine import may_be_huge, unknowns
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.widening import widen_indices
from ftn.passes.scalar.cse import simplify
from ftn.passes.scalar.licm import hoist_invariants, take_invariants
from ftn.support.linear import Linear


class IllegalError(Exception):
    """A transformation would change what the program does. The message says why."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise IllegalError(reason)


def forbid(dependence: object) -> None:
    """Refuse, naming the dependence, unless it is None."""
    require(dependence is None, str(dependence))


class Draft:
    """Its loops have i64 indices, so arithmetic on their bounds does not overflow."""

    def __init__(self, loops: list[fir.DoLoop], function: Function, b: Builder) -> None:
        self.function, self.b = function, b
        self.loops = clone(loops, {})  # the copies, as first made
        self.loop = self.loops[0]
        self.region = Region(ops=[*self.loops])
        self.summary = ""  # what was done, in the words of --explain
        self.stack_bytes = 0  # that transformations have added
        self._nests: dict[fir.DoLoop, Nest] = {}
        for holder in walk(self.region.ops):
            for region in holder.regions:  # a debugger cannot follow variables through a new nest
                region.ops = [op for op in region.ops if not isinstance(op, fir.Declare)]
        self.tidy()
        self._originals, self._first_bounds = loops, self._variable_bounds()

    def _variable_bounds(self) -> set[Value]:
        bounds = (bound for loop in find(fir.DoLoop, self.region.ops) for bound in loop.operands)
        return {bound for bound in bounds if constant_of(bound) is None}

    def finish(self) -> Region:
        """The code that replaces the loops.

        New bounds could overflow for a loop that does not run, such as `do i = huge(i), 0`, so they
        go under a test that it does.
        """
        self.tidy()
        is_exposed = any(map(self.may_start_far_past_its_end, self._originals))
        if not is_exposed or self._variable_bounds() <= self._first_bounds:
            return self.region
        b, guarded = self.b, Region()
        with b.inside(guarded):
            b.loc = self.loop.loc
            with b.if_(reduce(b.or_, [has_iterations(b, loop) for loop in self._originals])):
                b.ops += self.region.ops
        return guarded

    def may_start_far_past_its_end(self, loop: fir.DoLoop) -> bool:
        """Whether the difference of its bounds may overflow, which takes 64-bit ones."""
        sign, arguments = -1 if (constant_of(loop.step) or 1) < 0 else 1, self.function.body.args
        return may_be_huge(loop.start, sign, arguments) or may_be_huge(loop.stop, -sign, arguments)

    def tidy(self) -> None:
        """Bring it back to the form that the analyses expect. Its loops stay the same objects."""
        widen_indices(self.region, self.b)
        hoist_invariants(self.region, self.function)
        simplify(self.region, self.b, by_subscripts=True)
        self._nests.clear()

    def fold(self, loop: fir.DoLoop) -> None:
        """Simplify one loop's body, leaving the values outside it as they are."""
        simplify(loop.body, self.b, by_subscripts=True)
        self._nests.clear()

    def nest(self, loop: fir.DoLoop) -> Nest:
        if loop not in self._nests:
            self._nests[loop] = Nest(loop)
            require(self._nests[loop].is_understood, "it has calls, jumps or block copies")
        return self._nests[loop]

    def holder(self, op: Op) -> Region:
        """The region that an operation stands in."""
        regions = (region for each in walk(self.region.ops) for region in each.regions)
        found = next((region for region in (self.region, *regions) if op in region.ops), None)
        if found is None:
            raise IllegalError("it turned out to do nothing")
        return found

    @contextmanager
    def replacing(self, op: Op) -> Iterator[Builder]:
        """Take an operation out, and build in its place. Every change goes through here."""
        holder, b = self.holder(op), self.b
        position, replacement = holder.ops.index(op), Region()
        with b.inside(replacement):
            b.loc = op.loc
            yield b
        holder.ops[position : position + 1] = replacement.ops
        self._nests.clear()

    def enter(self, loop: fir.DoLoop) -> None:
        """Hoist the invariant loads that might fault, under a test that the loop runs."""
        with self.replacing(loop) as b:
            invariants = take_invariants(loop, self.function, has_iteration=True)
            with b.if_(has_iterations(b, loop) if invariants else TRUE):
                b.ops += [*invariants, loop]
        self.tidy()


def has_iterations(b: Builder, loop: fir.DoLoop) -> Value:
    step = constant_of(loop.step)
    if step is None:
        return b.compare(">", b.trip_count(*loop.operands), 0)
    return b.compare("<=" if step > 0 else ">=", loop.start, loop.stop)


def frozen(b: Builder, value: Value) -> Value:
    """For what steers a loop now, but may be undefined where the source would not have used it."""
    return value if isinstance(value, Const) else b.value(arith.Freeze, value.type, value)


def unit_step(loop: fir.DoLoop) -> int:
    step = constant_of(loop.step) or 0
    require(step in (1, -1), "its step is not 1 or -1")
    return step


def evaluate(b: Builder, form: Linear) -> Value:
    """Append code that computes the form as an i64. See `exclude_overflow` for wide unknowns."""
    total: Value | None = None
    for unknown in sorted(unknowns(form), key=lambda each: form.terms[each] < 0):
        coefficient = form.terms[unknown]
        term = b.mul(b.convert(unknown, I64), abs(coefficient))
        total = (b.add if coefficient > 0 else b.sub)(0 if total is None else total, term)
    return as_value(form.constant) if total is None else b.add(total, form.constant)


def at_index(b: Builder, nest: Nest, values: list[Value], index: Value) -> list[Value]:
    """Append what computes values of the body for one iteration. Loads see memory as it is here."""
    copies = {nest.index: index}
    b.ops += clone(slice_of(values, nest.around), copies)
    return [copies.get(value, value) for value in values]


def at_first_index(b: Builder, nest: Nest, values: list[Value]) -> list[Value]:
    return at_index(b, nest, values, nest.loop.start)


def zero_of(b: Builder, type: Type) -> Value:
    if not type.members:
        return as_value(0, type)
    return b.value(fir.Aggregate, type, *(zero_of(b, member) for member in type.members))


def copy_of(b: Builder, loop: fir.DoLoop, start: Value, stop: Value) -> fir.DoLoop:
    """Append a copy of a loop that runs between other bounds."""
    (copy,) = clone([loop], {})
    copy.start, copy.stop = start, stop
    return b.append(copy)
