"""Finds the storage that each iteration of a loop sets before it reads it.

No value flows between iterations through such storage, so each may have a copy of its own.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ftn.ir.core import Op, Region, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.effects import is_local
from ftn.passes.analysis.alias import identity
from ftn.passes.analysis.dependence import may_meet
from ftn.passes.analysis.nest import Access, Nest
from ftn.support.linear import Linear


def scalars(nest: Nest) -> list[list[Access]]:
    """The accesses to each scalar that the nest writes, which may be an element of an array.

    Its address is the same throughout the nest, and no other access touches it.
    """
    found: dict[object, list[Access]] = {}
    for group in nest.groups:
        cells: dict[object, list[Access]] = {}
        for access in group:
            cell = None if nest.inputs(access.op.address) else identity(access.reference)
            cells.setdefault((cell, access.op.type) if cell else access, []).append(access)
        for key, members in cells.items():
            store = next((access for access in members if access.is_store), None)
            if store is None or isinstance(key, Access) or key in found:
                continue
            others = (a for a in nest.accesses if a not in members)
            if not any(
                may_meet(nest, each, other) for other in others for each in _widest(members)
            ):
                found[key] = members
    return list(found.values())


def _widest(members: list[Access]) -> Iterator[Access]:
    """One access from each set of enclosing loops, as a loop's bounds hold only inside it."""
    return iter({tuple(access.loops): access for access in members}.values())


def _is_set_after(region: Region, ops: set[Op], is_set: bool) -> bool | None:
    """Whether a scalar is sure to have been stored to. None if it may be read before that."""
    for op in region.ops:
        if op in ops:
            if op.results and not is_set:
                return None
            is_set = True
        elif op.regions:
            outcomes = [_is_set_after(nested, ops, is_set) for nested in op.regions]
            if None in outcomes:
                return None
            is_set |= isinstance(op, fir.If) and all(outcomes)
    return is_set


class PrivateScalar(NamedTuple):
    accesses: list[Access]
    is_set_last: bool  # if any iteration stores to it, the last one does


def private_scalars(nest: Nest) -> Iterator[PrivateScalar]:
    """Those that outlast an iteration. What the loop's body allocates is private already."""
    for accesses in scalars(nest):
        if nest.is_own_storage(accesses[0]):
            continue
        is_set = _is_set_after(nest.loop.body, {access.op for access in accesses}, False)
        if is_set is not None:
            controls = (op for access in accesses if access.is_store for op in access.around[1:])
            is_uniform = not any(nest.varies(value) for op in controls for value in op.operands)
            yield PrivateScalar(accesses, is_set or is_uniform)


class PrivateArray(NamedTuple):
    """A local work array of one dimension. Every iteration stores to the same elements of it."""

    storage: Value
    accesses: list[Access]
    conditions: list[Linear]  # it is private if these are all at least 0


class _Span(NamedTuple):
    low: Linear
    high: Linear


def _span(nest: Nest, access: Access) -> _Span | None:
    """The elements that it sweeps, if they are adjacent and the same in every iteration."""
    (subscript,) = access.reference.subscripts.values()
    inner = access.loops[1:]
    if subscript is None or len(inner) > 1:
        return None
    ends = [subscript, subscript]
    for loop in inner:
        step, slope = constant_of(loop.step), subscript.coefficient(loop.index)
        if step not in (1, -1) or slope not in (1, -1):
            return None
        bounds = (loop.start, loop.stop)[:: step * slope]
        ends = [subscript.substituted(loop.index, nest.forms[bound]) for bound in bounds]
    return _Span(*ends) if all(map(nest.is_affine, ends)) else None


def _conditions_for_privacy(nest: Nest, accesses: list[Access]) -> list[Linear] | None:
    """What makes each access lie within a stretch that earlier statements have stored to."""
    conditions: list[Linear] = []
    filled: _Span | None = None
    for _, statement in groupby(accesses, key=lambda access: access.statement):
        before, stored = filled, set()
        for access in statement:
            span = _span(nest, access)
            if span is None:
                return None
            if access.is_store and not access.is_conditional:
                conditions.append(span.high - span.low)  # a loop that does not run stores nothing
                stored.add(identity(access.reference))
                if filled is not None:
                    is_lower = (span.low.minus_constant(filled.low) or 0) < 0
                    low, high = (span, filled) if is_lower else (filled, span)
                    conditions += [high.low - low.low, low.high + 1 - high.low]
                    is_within = (high.high.minus_constant(low.high) or 0) < 0
                    span = _Span(low.low, low.high if is_within else high.high)
                filled = span
            elif identity(access.reference) in stored:
                continue
            elif (
                before is not None
                and (recurrence := _trails(nest, access, accesses, before)) is not None
            ):
                conditions += recurrence
            elif before is not None:
                conditions += [span.low - before.low, before.high - span.high]
            else:
                return None
    return conditions


def _trails(nest: Nest, load: Access, accesses: list[Access], before: _Span) -> list[Linear] | None:
    """The conditions for a load of what its own loop stored one iteration earlier.

    Only the element that its first iteration reads must lie in the span stored `before` the loop.
    """
    loop, (subscript,) = load.loops[-1], load.reference.subscripts.values()
    if load.is_store or subscript is None or loop is nest.loop:
        return None
    next_one = subscript.substituted(
        loop.index, Linear.of(loop.index) + (constant_of(loop.step) or 0)
    )
    stores = (a for a in accesses if a.is_store and not a.is_conditional and a.loops[-1] is loop)
    if not any(next_one in store.reference.subscripts.values() for store in stores):
        return None
    first = subscript.substituted(loop.index, nest.forms[loop.start])
    return [first - before.low, before.high - first]


def private_arrays(nest: Nest) -> Iterator[PrivateArray]:
    for group in nest.groups:
        first = group[0].reference
        storage = first.base
        if not is_local(storage) or not nest.is_outside(storage) or len(first.subscripts) != 1:
            continue
        is_alike = all(
            (*each[:2], *each.subscripts, *each[3:]) == (*first[:2], *first.subscripts, *first[3:])
            for each in (access.reference for access in group)
        )
        conditions = _conditions_for_privacy(nest, group) if is_alike else None
        if conditions is not None and not any(c.constant < 0 and not c.terms for c in conditions):
            yield PrivateArray(storage, group, [each for each in conditions if each.terms])
