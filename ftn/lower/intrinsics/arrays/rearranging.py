"""Intrinsics that only move elements. Most are rules for an element, and so make no copy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I1, I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Scalar,
    byte_size,
    element_at,
    entity_of,
    load,
    product,
)
from ftn.lower.intrinsics.arguments import (
    check_shape,
    dimension,
    inserted,
    mask_of,
    optional_entity,
    pick,
    removed,
    replaced,
    values,
    vector_elements,
)
from ftn.lower.intrinsics.registry import inline
from ftn.lower.intrinsics.scalars import numeric
from ftn.lower.objects import lifetime
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree
from ftn.semantics.tree import Category

Element = Callable[[Sequence[Value]], Scalar]


def _unordered(ctx: Context, expr: tree.Expr) -> ArrayValue:
    """An array whose elements may be asked for in any order."""
    lowered = ctx.lower(expr)
    if arrays.is_ordered(lowered):
        lowered = arrays.in_memory(ctx, lowered, expr.type)
    return arrays.as_array(ctx, lowered)


def _one_of(
    ctx: Context,
    condition: Value,
    first: Callable[[], Scalar],
    second: Callable[[], Scalar],
    form: Entity,
) -> Scalar:
    """Only the chosen element is read. Those that are not numbers must outlast the choice."""

    def evaluate(element: Callable[[], Scalar]) -> Value:
        with ctx.temporaries():
            scalar = arrays.fetch(ctx, element())
        return scalar if isinstance(scalar, Value) else scalar.address

    chosen = ctx.b.choose(condition, lambda: evaluate(first), lambda: evaluate(second))
    return chosen if form.type.is_trivial else replace(form, address=chosen, alias=None)


@inline("transpose")
def _transpose(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    matrix = _unordered(ctx, call.arguments["matrix"])
    return ArrayValue(
        call.type, matrix.extents[::-1], lambda i: matrix.element(i[::-1]), matrix.length
    )


@inline("spread")
def _spread(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, source, dim = ctx.b, ctx.entity(call.arguments["source"]), dimension(ctx, call)
    extents = inserted(b, source.extents, dim, b.max(ctx.index(call.arguments["ncopies"]), 0))
    element = arrays.broadcast(ctx, source)
    return ArrayValue(call.type, extents, lambda i: element(removed(b, i, dim)), source.length)


def _is_below(ctx: Context, index: Value, bound: Value) -> Value:
    """A comparison that changes once in a loop, which `split-shifts` takes out of it."""
    return ctx.b.value("arith.cmpi", I1, index, bound, predicate="slt", splits=True)


def _per_lane(
    ctx: Context,
    call: tree.IntrinsicCall,
    array: ArrayValue,
    dim: Value,
    prepare: Callable[[Value], list[Value]],
) -> Callable[[Sequence[Value]], list[Value]]:
    """What `prepare` makes of an element's shift: once for all, if there is only one."""
    shift = call.arguments["shift"]
    if not shift.shape:
        prepared = prepare(ctx.index(shift))
        return lambda indices: prepared
    b, entity = ctx.b, ctx.entity(shift)
    check_shape(ctx, call, "shift", entity, removed(b, array.extents, dim))
    shifts = values(ctx, entity)
    return lambda indices: prepare(b.convert(shifts(removed(b, indices, dim)), I64))


@inline("cshift")
def _cshift(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, array, dim = ctx.b, _unordered(ctx, call.arguments["array"]), dimension(ctx, call)
    extent = pick(b, array.extents, dim)

    def prepare(shift: Value) -> list[Value]:
        period = b.max(extent, 1)
        forward = numeric.floored(b, b.rem(shift, period), period)
        return [b.sub(extent, forward), forward, b.sub(forward, extent)]

    shift_of = _per_lane(ctx, call, array, dim, prepare)

    def element(indices: Sequence[Value]) -> Scalar:
        index, (seam, before, after) = pick(b, indices, dim), shift_of(indices)
        moved = b.add(index, b.select(_is_below(ctx, index, seam), before, after))
        return array.element(replaced(b, indices, dim, moved))

    return ArrayValue(call.type, array.extents, element, array.length)


@inline("eoshift")
def _eoshift(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, given, dim = ctx.b, call.arguments["array"], dimension(ctx, call)
    array = (
        _unordered(ctx, given) if call.type.is_trivial else arrays.as_array(ctx, ctx.entity(given))
    )
    extent, form = pick(b, array.extents, dim), arrays.form_of(ctx, array, call.type)
    boundary = _boundary(ctx, call.arguments.get("boundary"), form)

    def prepare(shift: Value) -> list[Value]:
        shift = b.max(b.min(shift, extent), b.neg(extent))
        return [shift, b.neg(shift), b.sub(extent, shift)]

    shift_of = _per_lane(ctx, call, array, dim, prepare)

    def element(indices: Sequence[Value]) -> Scalar:
        index, (shift, start, stop) = pick(b, indices, dim), shift_of(indices)
        is_inside = b.and_(b.not_(_is_below(ctx, index, start)), _is_below(ctx, index, stop))
        return _one_of(
            ctx,
            is_inside,
            lambda: array.element(replaced(b, indices, dim, b.add(index, shift))),
            lambda: boundary(removed(b, indices, dim)),
            form,
        )

    return ArrayValue(call.type, array.extents, element, array.length)


def _boundary(ctx: Context, given: tree.Expr | None, form: Entity) -> Element:
    if given is not None and (not form.type.is_intrinsic or not designators.may_be_absent(given)):
        return arrays.broadcast(ctx, ctx.entity(given))
    default = lifetime.temporary(ctx, form)
    if form.type.category is Category.CHARACTER:
        characters.assign(ctx, default, characters.literal(ctx, "", form.type))
    else:
        ctx.b.fill(default.address, 0, default.size)
    if given is None:
        return arrays.broadcast(ctx, default)
    b, entity = ctx.b, optional_entity(ctx, given)
    is_present = b.not_null(entity.address)
    return lambda i: _one_of(
        ctx, is_present, lambda: element_at(b, entity, i), lambda: default, form
    )


def _flat(ctx: Context, entity: Entity) -> Entity:
    """The elements in array element order, as a vector. An absent array has none."""
    b, packed = ctx.b, arrays.contiguous(ctx, entity)
    count = b.select(b.is_null(entity.address), 0, product(b, packed.extents))
    return replace(lifetime.shaped(ctx, packed, [count]), alias=packed.alias)


@inline("reshape")
def _reshape(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, arguments = ctx.b, call.arguments
    source = _flat(ctx, ctx.entity(arguments["source"]))
    given = vector_elements(ctx, ctx.lower(arguments["shape"]), call.rank)
    extents = [
        b.max(e, 0) if n is None else as_value(n) for e, n in zip(given, call.shape, strict=True)
    ]
    steps = _steps(ctx, extents, arguments.get("order"))
    pad = _flat(ctx, optional_entity(ctx, arguments["pad"])) if "pad" in arguments else None
    (available,), form = source.extents, source.at(source.address)
    if pad is None and "bounds" in ctx.options.checks:
        is_short = b.compare("<", available, product(b, extents))
        checks.fail_if(ctx, is_short, "the source of 'reshape' has too few elements")

    def element(indices: Sequence[Value]) -> Scalar:
        offset = reduce(b.add, map(b.mul, indices, steps))
        if pad is None:
            return element_at(b, source, [offset])
        return _one_of(
            ctx,
            b.compare("<", offset, available),
            lambda: element_at(b, source, [offset]),
            lambda: element_at(b, pad, [b.rem(b.sub(offset, available), pad.extents[0])]),
            form,
        )

    return ArrayValue(call.type, extents, element, source.length)


def _permutation(ctx: Context, order: tree.Expr, rank: int) -> list[Value]:
    """ORDER, counted from zero."""
    b, entity = ctx.b, optional_entity(ctx, order)

    def dim_at(position: Value) -> Value:
        def given() -> Value:
            return b.sub(b.convert(load(b, element_at(b, entity, [position])), I64), 1)

        return b.choose(b.not_null(entity.address), given, lambda: position)

    if isinstance(order, tree.Constant):
        return [as_value(dim - 1) for dim in order.value]
    dims = [dim_at(as_value(position)) for position in range(rank)]
    for wanted in range(rank):
        is_missing = reduce(b.and_, [b.compare("/=", dim, wanted) for dim in dims])
        message = f"argument 'order' of 'reshape' must be a permutation of 1 to {rank}"
        checks.fail_if(ctx, is_missing, message)
    return dims


def _steps(ctx: Context, extents: list[Value], order: tree.Expr | None) -> list[Value]:
    """How far each subscript of the result moves along the source."""
    b, rank = ctx.b, len(extents)
    dims = _permutation(ctx, order, rank) if order else [as_value(dim) for dim in range(rank)]
    steps: list[Value] = [ONE] * rank
    step: Value = ONE
    for dim in dims:
        steps = replaced(b, steps, dim, step)
        step = b.mul(step, pick(b, extents, dim))
    return steps


@inline("pack")
def _pack(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, arguments = ctx.b, call.arguments
    array = _unordered(ctx, arguments["array"])
    mask = mask_of(ctx, call, array)
    vector = optional_entity(ctx, arguments["vector"]) if "vector" in arguments else None
    least = b.select(b.is_null(vector.address), 0, vector.extents[0]) if vector else ZERO
    form = arrays.form_of(ctx, array, call.type)
    result = lifetime.temporary(ctx, form, [b.max(product(b, array.extents), least)])
    filled = b.slot(ZERO)
    with ctx.for_each(array.extents, ordered=True) as indices, ctx.if_(mask(indices)):
        position = b.load(I64, filled)
        lifetime.construct(ctx, element_at(b, result, [position]), array.element(indices))
        b.store(b.add(position, 1), filled)
    count = b.load(I64, filled)
    if vector is not None:
        with b.loop(count, b.sub(least, 1)) as position, ctx.temporaries():
            lifetime.construct(ctx, *(element_at(b, each, [position]) for each in (result, vector)))
    dims = [result.dims[0]._replace(extent=b.max(count, least))]
    return lifetime.own(ctx, replace(result, dims=dims))


@inline("unpack")
def _unpack(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, arguments = ctx.b, call.arguments
    vector, mask = _unordered(ctx, arguments["vector"]), _unordered(ctx, arguments["mask"])
    given = ctx.lower(arguments["field"])
    check_shape(ctx, call, "field", given, mask.extents)
    field = arrays.broadcast(ctx, given)
    result = lifetime.temporary(ctx, arrays.form_of(ctx, vector, call.type), mask.extents)
    taken = b.slot(ZERO)
    with ctx.for_each(mask.extents, ordered=True) as indices:
        target = element_at(b, result, indices)
        chosen, other = b.if_else(load(b, mask.element(indices)))
        with ctx.inside(chosen):
            position = b.load(I64, taken)
            if "bounds" in ctx.options.checks:
                is_spent = b.compare(">=", position, vector.extents[0])
                checks.fail_if(ctx, is_spent, "the vector of 'unpack' has too few elements")
            lifetime.construct(ctx, target, vector.element([position]))
            b.store(b.add(position, 1), taken)
        with ctx.inside(other):
            lifetime.construct(ctx, target, field(indices))
    return lifetime.own(ctx, result)


@inline("transfer")
def _transfer(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, arguments, type = ctx.b, call.arguments, call.type
    source = arrays.contiguous(ctx, ctx.entity(arguments["source"]))
    available, form = byte_size(b, source), entity_of(b, type)
    if type.polymorphic or tree.type_size(type) is None:
        form = arrays.form_of(ctx, ctx.lower(arguments["mold"]), type)
    extents = []
    if "size" in arguments:
        extents = [b.max(ctx.index(arguments["size"]), 0)]
    elif call.shape:
        unit = b.max(form.size, 1)
        extents = [b.div(b.add(available, b.sub(unit, 1)), unit)]
    result = lifetime.temporary(ctx, form, extents)
    size = byte_size(b, result)
    copied = b.min(available, size)
    b.copy(result.address, source.address, copied)
    if constant_of(rest := b.sub(size, copied)) != 0:
        b.fill(b.offset(result.address, copied), 0, rest)
    return result
