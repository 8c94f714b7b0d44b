"""The loops of every reduction and search: over a whole array, or along one dimension."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Label, Value, constant_of
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Scalar,
    element_at,
    entity_of,
    load,
    store,
)
from ftn.lower.intrinsics.arguments import Rule, inserted, pick, removed
from ftn.lower.objects import lifetime
from ftn.lower.values import arrays
from ftn.semantics import tree

State = list[Value]


class Accumulator(NamedTuple):
    """`step` takes the state, an element, and that element's indices in the dimensions scanned."""

    start: State
    step: Callable[[State, Scalar, Sequence[Value]], State]
    is_done: Callable[[State], Value] | None = None  # whether no later element can matter
    # An element that changes nothing. Putting it in place of those masked out needs no branch.
    neutral: Value | None = None
    notes_any: bool = False  # the state ends in a flag, not given to `step`, for "had an element"


class Source(NamedTuple):
    array: ArrayValue
    mask: Rule
    is_stored: bool  # so that reading an element is safe and cheap, whatever the mask says


def source_of(ctx: Context, array: Lowered, mask: Rule) -> Source:
    return Source(arrays.as_array(ctx, array), mask, isinstance(array, Entity) and not array.watch)


def window(ctx: Context, source: Source, starts: Sequence[Value], extents: list[Value]) -> Source:
    """A rectangular part."""

    def shifted(indices: Sequence[Value]) -> list[Value]:
        return [ctx.b.add(index, start) for index, start in zip(indices, starts, strict=True)]

    return _viewed(source, extents, shifted)


def lane(ctx: Context, source: Source, dim: Value, others: Sequence[Value]) -> Source:
    """The line along a dimension at given indices of the others."""
    extent = pick(ctx.b, source.array.extents, dim)
    return _viewed(source, [extent], lambda indices: inserted(ctx.b, others, dim, indices[0]))


def _viewed(
    source: Source, extents: list[Value], locate: Callable[[Sequence[Value]], list[Value]]
) -> Source:
    whole = source.array
    part = ArrayValue(whole.type, extents, lambda i: whole.element(locate(i)), whole.length)
    return Source(part, lambda indices: source.mask(locate(indices)), source.is_stored)


def _advance(
    ctx: Context,
    source: Source,
    accumulator: Accumulator,
    places: Sequence[Value],
    indices: Sequence[Value],
    scanned: Sequence[Value],
) -> None:
    b = ctx.b

    def element() -> Scalar:
        return arrays.fetch(ctx, source.array.element(indices))

    def number() -> Value:
        with ctx.temporaries():
            return load(b, element())

    def update(value: Scalar) -> None:
        state = _load(ctx, accumulator, places)
        flags = [b.or_(state.pop(), is_selected)] if accumulator.notes_any else []
        for part, place in zip(
            accumulator.step(state, value, scanned) + flags, places, strict=True
        ):
            b.store(part, place)

    is_selected, neutral = source.mask(indices), accumulator.neutral
    if constant_of(is_selected) == 1:
        update(element())
    elif neutral is None:
        with ctx.if_(is_selected):
            update(element())
    elif source.is_stored:
        update(b.select(is_selected, number(), neutral))
    else:
        update(b.choose(is_selected, number, lambda: neutral))


def _load(ctx: Context, accumulator: Accumulator, places: Sequence[Value]) -> State:
    return [ctx.b.load(v.type, place) for v, place in zip(accumulator.start, places, strict=True)]


def scan(ctx: Context, source: Source, accumulator: Accumulator) -> State:
    """The state after every selected element, taken in array element order."""
    b, done = ctx.b, Label()
    slots = [b.slot(value) for value in accumulator.start]
    with ctx.for_each(source.array.extents, ordered=True) as indices:
        with ctx.temporaries():
            _advance(ctx, source, accumulator, slots, indices, indices)
        if accumulator.is_done is not None:
            b.branch_if(accumulator.is_done(_load(ctx, accumulator, slots)), done)
    if accumulator.is_done is not None:
        b.label(done)
    return _load(ctx, accumulator, slots)


@contextmanager
def blocks(ctx: Context, source: Source, length: int) -> Iterator[tuple[list[Value], list[Value]]]:
    """A loop over runs of the first dimension, given the starts and extents of each."""
    b, (first, *rest) = ctx.b, source.array.extents
    last = b.sub(first, 1)
    with ctx.for_each(rest, ordered=True) as others, b.loop(0, last, length) as start:
        yield [start, *others], [b.min(b.sub(first, start), length), *[ONE] * len(rest)]


def for_each_lane(
    ctx: Context, source: Source, dim: Value, form: Entity, reduce: Callable[[Source], Scalar]
) -> Lowered:
    """The array of what `reduce` makes of each line along a dimension."""
    extents = removed(ctx.b, source.array.extents, dim)
    if not extents:
        return reduce(source)
    result = lifetime.temporary(ctx, form, extents)
    with ctx.for_each(extents, ordered=True) as indices:
        value = reduce(lane(ctx, source, dim, indices))
        lifetime.construct(ctx, element_at(ctx.b, result, indices), value)
    return lifetime.own(ctx, result)


def scan_along(
    ctx: Context,
    source: Source,
    dim: Value,
    accumulator: Accumulator,
    finish: Callable[[State], Value],
    type: tree.Type,
) -> Lowered:
    b, position, form = ctx.b, constant_of(dim), entity_of(ctx.b, type)
    length = constant_of(pick(b, source.array.extents, dim))
    if not position or accumulator.is_done or (length is not None and length <= 4):
        return for_each_lane(ctx, source, dim, form, lambda s: finish(scan(ctx, s, accumulator)))
    # Lanes that are far apart in memory advance together, so that the array is read in order.
    extents = removed(b, source.array.extents, dim)
    states = [
        lifetime.temporary(ctx, Entity(type, ZERO, as_value(value.type.size)), extents)
        for value in accumulator.start
    ]

    def places(indices: Sequence[Value]) -> list[Value]:
        return [element_at(b, state, indices).address for state in states]

    with ctx.for_each(extents) as indices:
        for value, place in zip(accumulator.start, places(indices), strict=True):
            b.store(value, place)
    with ctx.for_each(source.array.extents, ordered=True) as indices:
        here = places(removed(b, indices, dim))
        _advance(ctx, source, accumulator, here, indices, [indices[position]])
    result = lifetime.temporary(ctx, form, extents)
    with ctx.for_each(extents) as indices:
        store(b, finish(_load(ctx, accumulator, places(indices))), element_at(b, result, indices))
    return result
