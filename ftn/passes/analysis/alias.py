"""Alias analysis within an array: when two accesses reach the same bytes.

`Place`, in `ftn.ir.effects`, tells different variables apart. For two accesses to one array, this
gives the equations between their subscripts that must hold for them to meet. Like other Fortran
compilers, it assumes that no subscript but the last goes past its dimension's bounds.
"""

from typing import NamedTuple

from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import fir, hlfir
from ftn.passes.analysis.affine import Forms, ratio, unknowns
from ftn.support.linear import Linear


class Reference(NamedTuple):
    """An address as `base + origin + sum(stride * subscript) + offset`."""

    base: Value
    origin: int
    # By stride in bytes, the first dimension's first. Subscripts count from zero. None stands for
    # one that is unknown, or that may run on into the next dimension.
    subscripts: dict[Linear, Linear | None]
    offset: int  # of a component in its element
    size: int

    @property
    def array(self) -> tuple[Value, int]:
        """Tells apart the arrays of one block of storage, such as COMMON."""
        return self.base, self.origin

    @property
    def cell(self) -> int | None:
        """The distance from the base, if that is a constant."""
        total = self.origin + self.offset
        for stride, subscript in self.subscripts.items():
            if subscript is None or subscript.terms or (stride.terms and subscript.constant):
                return None
            total += stride.constant * subscript.constant
        return total

    @property
    def layout(self) -> list[Value]:
        """What decides where the array's elements are."""
        return [self.base, *(each for stride in self.subscripts for each in unknowns(stride))]

    @property
    def element_size(self) -> int | None:
        """The least stride, if any is constant."""
        return min((abs(each.constant) for each in self.subscripts if not each.terms), default=None)


def _steps(address: Value) -> tuple[Value, list[hlfir.Designate | int]]:
    """The base, then what leads from it to the address: subscripts, and numbers of bytes."""
    steps: list[hlfir.Designate | int] = []
    while isinstance(op := address.op, fir.Addressing):
        if isinstance(op, hlfir.Designate):
            steps += [op.offset, op]
        elif isinstance(op, fir.CoordinateOf):
            if (distance := constant_of(op.distance)) is None:
                break
            steps.append(distance * op.scale)
        address = op.base
    return address, steps[::-1]


def _dimension_of(stride: Linear, candidates: list[Linear]) -> tuple[Linear, int] | None:
    """The dimension that a section with this stride runs along, and the section's step."""
    for dimension in reversed(candidates):
        if step := ratio(stride, dimension):
            return dimension, step
    return None


def reference(access: fir.Access, forms: Forms) -> Reference:
    """The subscripts of a section count as those of the array that it is part of."""
    base, steps = _steps(access.address)
    origin = offset = 0
    # Where the access ends within the last element that was subscripted, and that element's size.
    end, room = access.type.size, 0
    subscripts: dict[Linear, Linear | None] = {}
    started: list[Linear] = []  # the dimensions that a section runs along
    is_sequence = False
    for op in steps:
        if isinstance(op, int):
            origin, offset = (origin, offset + op) if subscripts else (origin + op, offset)
            end += op
            continue
        own = op.subscripts
        dimensions = [(forms[subscript.stride], 1) for subscript in own]
        if started:
            dimensions = [d for stride, _ in dimensions if (d := _dimension_of(stride, started))]
            is_along = len(own) == len(started) == len(dict(dimensions))
            # What seems to skip columns may instead be a view with longer ones.
            may_run_on = is_sequence or any(step > 1 for _, step in dimensions[1:])
            if not is_along or (may_run_on and len(started) > 1):
                subscripts.update(dict.fromkeys(started))
                continue
        for (value, lower, _), (stride, step) in zip(own, dimensions, strict=True):
            if (before := subscripts.get(stride, Linear())) is not None:
                subscripts[stride] = before.plus(forms[value] - forms[lower], step)
        sizes = (abs(stride.constant) for stride, _ in dimensions if not stride.terms)
        end, room = access.type.size, min(sizes, default=0)
        if op.starts:
            started = [stride for n, (stride, _) in enumerate(dimensions) if op.starts >> n & 1]
            is_sequence = op.is_sequence
    found = Reference(forms.leaders[base], origin, subscripts, offset, access.type.size)
    if found.size > (found.element_size or found.size) or end > (room or end):  # past its element
        subscripts.update(dict.fromkeys(subscripts))
    return found


def _are_disjoint(start: int, size: int, other_start: int, other_size: int) -> bool:
    return start + size <= other_start or other_start + other_size <= start


def equations(a: Reference, b: Reference) -> list[tuple[Linear, Linear]] | None:
    """The pairs of subscripts that are equal if the two meet; None if they never do.

    The bases and the strides must have the same values at both accesses.
    """
    if a.base is not b.base:
        return []
    if (one := a.cell) is not None and (other := b.cell) is not None:
        return None if _are_disjoint(one, a.size, other, b.size) else []
    if a.origin != b.origin or a.subscripts.keys() != b.subscripts.keys():
        return []
    pairs = [(x, y) for stride, x in a.subscripts.items() if x and (y := b.subscripts[stride])]
    if a.offset != b.offset and len(pairs) == len(a.subscripts):
        fits = all(0 <= each.offset <= (a.element_size or 0) - each.size for each in (a, b))
        if fits and _are_disjoint(a.offset, a.size, b.offset, b.size):
            return None
    return pairs


def are_apart(a: Reference, b: Reference) -> bool:
    """Whether they never meet, given that each value is the same at both."""
    pairs = equations(a, b)
    return pairs is None or any(x.minus_constant(y) for x, y in pairs)


def identity(found: Reference) -> tuple[object, ...] | None:
    """A key that two accesses share only if they reach exactly the same bytes."""
    if (cell := found.cell) is not None:
        return found.base, cell, found.size
    if None in found.subscripts.values():
        return None
    return found.base, found.origin, *found.subscripts.items(), found.offset, found.size
