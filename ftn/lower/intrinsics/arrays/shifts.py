"""CSHIFT and EOSHIFT, as rules for an element."""

from collections.abc import Callable, Sequence

from ftn.ir.core import Value
from ftn.ir.dialects import arith
from ftn.ir.types import I1, I64
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Scalar,
    element_at,
)
from ftn.lower.intrinsics.arguments import (
    check_shape,
    dimension,
    optional_entity,
    pick,
    removed,
    replaced,
    values,
)
from ftn.lower.intrinsics.arrays.rearranging import one_of, unordered
from ftn.lower.intrinsics.scalars import numeric
from ftn.lower.objects import lifetime
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree
from ftn.semantics.tree import Category

Element = Callable[[Sequence[Value]], Scalar]


def _is_below(ctx: Context, index: Value, bound: Value) -> Value:
    """A comparison that changes once in a loop, which `split-shifts` takes out of it."""
    return ctx.b.value(arith.CmpI, I1, index, bound, predicate="slt", splits=True)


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


def lower_cshift(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, array, dim = ctx.b, unordered(ctx, call.arguments["array"]), dimension(ctx, call)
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


def lower_eoshift(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, given, dim = ctx.b, call.arguments["array"], dimension(ctx, call)
    array = (
        unordered(ctx, given) if call.type.is_trivial else arrays.as_array(ctx, ctx.entity(given))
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
        return one_of(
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
    return lambda i: one_of(
        ctx, is_present, lambda: element_at(b, entity, i), lambda: default, form
    )
