"""Dependence analysis: whether two accesses of a nest can reach the same memory, and in which
iterations.

    do i = 2, n
      do j = 1, m
        a(j, i) = a(j + 1, i - 1)

Here the load depends on the store, at a distance of 1 in `i` and -1 in `j`. A question names the
distances of interest, outermost loop first: `may_meet(nest, store, load, LATER, EARLIER)`. The
answer is "yes" unless there is proof.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import fir
from ftn.passes.analysis.affine import unknowns
from ftn.passes.analysis.alias import equations, identity
from ftn.passes.analysis.nest import Access, Nest
from ftn.support.constraints import may_hold
from ftn.support.linear import Linear

_MOST_PAIRS = 4000  # of one array; with more, they are all taken to meet


class Distance(NamedTuple):
    """By how many iterations of one loop the second access follows the first. None is no limit."""

    least: int | None
    most: int | None

    def includes(self, count: int) -> bool:
        return (self.least is None or self.least <= count) and (
            self.most is None or count <= self.most
        )


SAME, LATER, EARLIER = Distance(0, 0), Distance(1, None), Distance(None, -1)
ANY = Distance(None, None)


class Dependence(NamedTuple):
    source: Access
    sink: Access

    def __str__(self) -> str:
        alias = self.source.op.alias or self.sink.op.alias
        name = f"'{'%'.join(alias.path)}'" if alias and alias.is_users else "memory"
        first, second = (
            f"{'written' if a.is_store else 'read'} at line {a.op.loc.line}" for a in self
        )
        return f"{name} is {first}, and may be {second} after that"


def common_loops(a: Access, b: Access) -> list[fir.DoLoop]:
    return [one for one, other in zip(a.loops, b.loops, strict=False) if one is other]


class _Question:
    """Whether `a` in some iteration and `b` in another meet. Unknowns at `b` are named apart."""

    def __init__(self, nest: Nest, a: Access, b: Access, distances: Iterable[Distance]) -> None:
        self.nest, self.a, self.b = nest, a, b
        self.distances = dict(zip(common_loops(a, b), distances, strict=False))
        self.equal_indices: set[Value] = set()
        for loop, distance in self.distances.items():
            if distance != SAME:
                break
            self.equal_indices.add(loop.index)

    def is_shared(self, value: Value) -> bool:
        """Whether it has the same value at both accesses."""
        return self.nest.inputs(value) <= self.equal_indices or self.is_made_once(value)

    def is_made_once(self, value: Value) -> bool:
        """Whether both accesses follow the same run of the operation that gives it."""
        around = self.nest.around.get(value.op) if value.op else None
        loops = (op for op in around or () if isinstance(op, fir.DoLoop))
        return around is not None and all(loop.index in self.equal_indices for loop in loops)

    def at_b(self, form: Linear) -> Linear:
        terms: dict[Hashable, int] = {
            unknown if self.is_shared(unknown) else (unknown, "b"): form.terms[unknown]
            for unknown in unknowns(form)
        }
        return Linear(form.constant, terms)

    def has_separate_storage(self) -> bool:
        """Whether they are in different iterations of a loop that makes their storage anew."""
        root = self.a.place.root
        if root is not self.b.place.root or not isinstance(root, Value) or root.op is None:
            return False
        around = self.nest.around.get(root.op, ())
        return any(not d.includes(0) for loop, d in self.distances.items() if loop in around)

    def answer(self) -> bool:
        a, b = self.a.reference, self.b.reference
        if self.has_separate_storage():
            return False
        if not all(map(self.is_shared, a.layout)):
            return True
        pairs = equations(a, b)
        if pairs is None:
            return False
        quick = [self.quick_answer(*pair) for pair in pairs]
        if False in quick or None not in quick:
            return False not in quick
        return self.solve([x - self.at_b(y) for x, y in pairs])

    def quick_answer(self, x: Linear, y: Linear) -> bool | None:
        """For subscripts that differ by a constant and hold one index at most, as most do."""
        difference = x.minus_constant(y)
        moving = [unknown for unknown in unknowns(x) if not self.is_shared(unknown)]
        if difference is None or len(moving) > 1:
            return None
        if not moving:
            return difference == 0
        loop = self.nest.loops.get(moving[0])
        step = constant_of(loop.step) if loop else None
        if loop not in self.distances or step not in (1, -1) or loop is None:
            return None
        count, remainder = divmod(difference, x.terms[loop.index] * step)
        return not remainder and self.distances[loop].includes(count)

    def solve(self, zero: list[Linear]) -> bool:
        nonnegative: list[Linear] = []
        forms = self.nest.forms
        for side, access in enumerate((self.a, self.b)):
            for loop in access.loops:
                facts = forms.constraints(loop)
                nonnegative += map(self.at_b, facts) if side else facts
                if abs(step := constant_of(loop.step) or 1) > 1:
                    covered = Linear.of(loop.index) - forms[loop.start]
                    iteration = Linear.of((loop, side))
                    zero.append((self.at_b(covered) if side else covered).plus(iteration, -step))
        unordered: list[Linear] = []
        for loop, (least, most) in self.distances.items():
            index, known = Linear.of(loop.index), constant_of(loop.step)
            ahead = (self.at_b(index) - index) * (-1 if (known or 1) < 0 else 1)
            if least == most == 0:
                zero.append(ahead)
            elif known is None:
                unordered += [ahead] * (not Distance(least, most).includes(0))
            else:
                # With a longer step, inner loops of different outer iterations may be out of phase.
                scale = abs(known) if loop is self.nest.loop or abs(known) == 1 else None
                if least is not None and (scale or least > 0):
                    nonnegative.append(ahead - (least * scale if scale else 1))
                if most is not None and (scale or most < 0):
                    nonnegative.append(-ahead + (most * scale if scale else -1))
        if not unordered:
            return may_hold(zero, nonnegative)
        return any(may_hold(zero, [*nonnegative, unordered[0] * sign - 1]) for sign in (1, -1))


def may_meet(nest: Nest, a: Access, b: Access, *distances: Distance) -> bool:
    """The distances are for the loops around both, outermost first. Those left out are ANY."""
    return a.place.may_overlap(b.place) and _Question(nest, a, b, distances).answer()


def _stays_in_its_iteration(nest: Nest, group: list[Access]) -> bool:
    """A test in linear time for the usual case: all have the same subscript in one dimension."""
    first = group[0].reference
    if all(a.place.root is group[0].place.root for a in group) and nest.is_own_storage(group[0]):
        return True
    if any(map(nest.inputs, first.layout)):
        return False
    if not all(each.reference.array == first.array for each in group):
        return False
    if not all(each.reference.subscripts.keys() == first.subscripts.keys() for each in group):
        return False
    return any(
        subscript is not None
        and [each for each in unknowns(subscript) if nest.inputs(each)] == [nest.index]
        and all(each.reference.subscripts[stride] == subscript for each in group)
        for stride, subscript in first.subscripts.items()
    )


def conflicts(group: list[Access]) -> Iterator[Dependence]:
    """Every ordered pair of which at least one is a store."""
    return (Dependence(a, b) for a in group for b in group if a.is_store or b.is_store)


def carried(nest: Nest, within: Distance = LATER) -> Iterator[Dependence]:
    """The dependences that may lead from one iteration of the nest's loop to a later one."""
    for group in nest.groups:
        yield from carried_in(nest, group, within)


def carried_in(nest: Nest, group: list[Access], within: Distance = LATER) -> Iterator[Dependence]:
    if _stays_in_its_iteration(nest, group):
        return
    is_too_many = len(group) * sum(access.is_store for access in group) > _MOST_PAIRS
    for pair in conflicts(group):
        if is_too_many or may_meet(nest, *pair, within):
            yield pair


def exact_distance(nest: Nest, a: Access, b: Access) -> int | None:
    """The number of iterations after which `b` always reaches just what `a` did, if there is one.

    Both must stand directly in the nest's loop, and their addresses must change with its index.
    """
    one, other, step = a.reference, b.reference, constant_of(nest.loop.step)
    pairs = equations(one, other)
    is_alike = identity(one) and identity(other) and one[3:] == other[3:]
    if not (is_alike and pairs and step) or any(map(nest.inputs, one.layout)):
        return None
    counts = set()
    for x, y in pairs:
        difference, slope = x.minus_constant(y), x.coefficient(nest.index) * step
        if difference is None or any(map(nest.inputs, unknowns(x.without(nest.index)))):
            return None
        if difference % slope if slope else difference:
            return None
        counts |= {difference // slope} if slope else set()
    return counts.pop() if len(counts) == 1 else None


def meeting_index(nest: Nest, moving: Access, fixed: Access) -> Linear | None:
    """The only index of the nest's loop at which one access can meet another, in any iteration."""
    reference = moving.reference
    if any(map(nest.inputs, reference.layout)):
        return None
    for x, y in equations(reference, fixed.reference) or ():
        slope, rest = x.coefficient(nest.index), y - x.without(nest.index)
        if slope in (1, -1) and nest.is_affine(rest):
            return rest * slope
    return None
