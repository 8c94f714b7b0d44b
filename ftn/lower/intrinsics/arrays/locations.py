"""MAXLOC, MINLOC and FINDLOC. A location is a list of subscripts from 1, all zero for none."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import FALSE, ZERO, as_value
from ftn.ir.core import NULL, Label, Value, constant_of
from ftn.ir.types import I64
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Scalar,
    entity_of,
    load,
    value_type,
)
from ftn.lower.intrinsics.arguments import dimension, mask_of, optional_scalar, pick
from ftn.lower.intrinsics.arrays.reductions import running_extreme
from ftn.lower.intrinsics.arrays.scanning import (
    Accumulator,
    Source,
    State,
    blocks,
    for_each_lane,
    scan,
    scan_along,
    source_of,
    window,
)
from ftn.lower.intrinsics.reduction_operators import identity
from ftn.lower.values import arithmetic, arrays, characters
from ftn.semantics import tree
from ftn.semantics.tree import Category

Search = Callable[[Source], list[Value]]

_BLOCK, _SEARCHED_BLOCK = 512, 128


def _locate(call: tree.IntrinsicCall, ctx: Context, array: Lowered, search: Search) -> Lowered:
    b, type = ctx.b, value_type(call.type)
    source = source_of(ctx, array, mask_of(ctx, call, array))
    if "dim" in call.arguments:
        dim, form = dimension(ctx, call), entity_of(b, call.type)
        return for_each_lane(ctx, source, dim, form, lambda line: b.convert(search(line)[0], type))
    location = [b.convert(subscript, type) for subscript in search(source)]
    return ArrayValue(call.type, [as_value(len(location))], lambda i: pick(b, location, i[0]))


def _moved_if(ctx: Context, condition: Value, old: State, indices: Sequence[Value]) -> State:
    b = ctx.b
    return [b.select(condition, b.add(i, 1), was) for i, was in zip(indices, old, strict=True)]


def _first(
    ctx: Context, source: Source, is_sought: Callable[[Scalar], Value], back: Value
) -> State:
    """The location of the first element that is sought, or with `back` of the last."""
    b = ctx.b

    def step(state: State, element: Scalar, indices: Sequence[Value]) -> State:
        return _moved_if(ctx, is_sought(element), state, indices)

    def is_done(state: State) -> Value:
        return b.and_(b.not_(back), b.compare("/=", state[0], 0))

    return scan(ctx, source, Accumulator([ZERO] * len(source.array.extents), step, is_done))


def lower_findloc(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b = ctx.b
    sought = arrays.broadcast(ctx, ctx.lower(call.arguments["value"]))([])
    back = optional_scalar(ctx, call.arguments.get("back"), FALSE)

    def is_sought(element: Scalar) -> Value:
        if isinstance(element, Entity) and isinstance(sought, Entity):
            return characters.compare(ctx, "==", element, sought)
        return arithmetic.compare(b, "==", load(b, element), load(b, sought))

    def search(source: Source) -> State:
        return _first(ctx, source, is_sought, back)

    def narrowed(source: Source) -> State:
        """Test whole blocks, which vectorizes, and search only the first block with a match."""
        zeros = [ZERO] * len(source.array.extents)
        slots, done = [b.slot(zero) for zero in zeros], Label()
        has_it = Accumulator([FALSE], lambda state, x, _: [b.or_(state[0], is_sought(x))])
        with blocks(ctx, source, _SEARCHED_BLOCK) as (starts, sizes):
            block = window(ctx, source, starts, sizes)
            with ctx.if_(scan(ctx, block, has_it)[0]):
                for subscript, start, slot in zip(search(block), starts, slots, strict=True):
                    b.store(b.add(subscript, start), slot)
                b.branch(done)
        b.label(done)
        return [b.load(I64, slot) for slot in slots]

    array = call.arguments["array"]
    is_long = (array.shape[0] or _SEARCHED_BLOCK) >= _SEARCHED_BLOCK
    is_cheap = array.type.is_trivial and not tree.calls_in(call)
    is_narrowed = is_long and is_cheap and ctx.options.opt_level >= 2 and constant_of(back) == 0
    return _locate(call, ctx, ctx.lower(array), narrowed if is_narrowed else search)


def lower_extreme_location(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, operator, array = ctx.b, call.name[:3], call.arguments["array"]
    back = optional_scalar(ctx, call.arguments.get("back"), FALSE)
    relation, is_text = ">" if operator == "max" else "<", array.type.category is Category.CHARACTER

    def beats(compare: Callable[[str], Value]) -> Value:
        return b.choose(back, lambda: compare(relation + "="), lambda: compare(relation))

    def step(state: State, element: Scalar, indices: Sequence[Value]) -> State:
        best, *location = state
        is_first = b.compare("==", location[0], 0)
        if isinstance(element, Entity):
            x, holder = element.address, element.at(b.select(is_first, element.address, best))
            wins = beats(lambda r: characters.compare(ctx, r, element, holder))
        else:
            x, wins = element, beats(lambda r: b.compare(r, element, best))
            if x.type.is_float:  # any number beats a NaN
                wins = b.or_(wins, b.and_(b.compare("/=", best, best), b.compare("==", x, x)))
        wins = b.or_(wins, is_first)
        return [b.select(wins, x, best), *_moved_if(ctx, wins, location, indices)]

    def accumulator(rank: int) -> Accumulator:
        start = NULL if is_text else identity(operator, array.type, b)
        return Accumulator([start, *[ZERO] * rank], step)

    def plain(source: Source) -> State:
        return scan(ctx, source, accumulator(len(source.array.extents)))[1:]

    def narrowed(source: Source) -> State:
        if (constant_of(source.array.extents[0]) or _BLOCK) < _BLOCK // 16:
            return plain(source)
        best, starts, extents = _best_block(ctx, operator, source)
        block = window(ctx, source, starts, extents)
        first = _first(ctx, block, lambda x: b.compare("==", load(b, x), best), FALSE)
        slots = [b.slot(subscript) for subscript in first]
        with ctx.if_(b.compare("==", first[0], 0)):  # the array is empty, or all NaNs
            for subscript, slot in zip(plain(block), slots, strict=True):
                b.store(subscript, slot)
        return [b.add(b.load(I64, slot), start) for slot, start in zip(slots, starts, strict=True)]

    if is_text or ctx.options.opt_level < 2 or tree.calls_in(call) or constant_of(back) != 0:
        return _locate(call, ctx, ctx.entity(array) if is_text else ctx.lower(array), plain)
    lowered, dim = ctx.lower(array), tree.constant_int(call.arguments.get("dim")) or 1
    if dim == 1:
        return _locate(call, ctx, lowered, narrowed)
    source, type = source_of(ctx, lowered, mask_of(ctx, call, lowered)), value_type(call.type)
    return scan_along(
        ctx, source, as_value(dim - 1), accumulator(1), lambda s: b.convert(s[1], type), call.type
    )


def _best_block(ctx: Context, operator: str, source: Source) -> tuple[Value, State, State]:
    """The extreme value, with the starts and extents of the first block that holds it.

    If none does, they describe the whole array. Finding the value vectorizes and finding its place
    does not, so this leaves only one block for the slow search.
    """
    b, extents = ctx.b, source.array.extents
    worst = identity(operator, source.array.type, b)
    accumulator = Accumulator(
        [worst],
        lambda state, x, _: [running_extreme(b, operator, state[0], load(b, x))],
        neutral=worst,
    )
    best, slots = b.slot(worst), [b.slot(value) for value in [ZERO] * len(extents) + extents]
    with blocks(ctx, source, _BLOCK) as (starts, sizes):
        (value,) = scan(ctx, window(ctx, source, starts, sizes), accumulator)
        relation = ">" if operator == "max" else "<"
        with b.if_(b.compare(relation, value, b.load(value.type, best))):
            for part, slot in zip([value, *starts, *sizes], [best, *slots], strict=True):
                b.store(part, slot)
    block = [b.load(I64, slot) for slot in slots]
    return b.load(worst.type, best), block[: len(extents)], block[len(extents) :]
