"""Bounds, sizes and dynamic types."""

from collections.abc import Callable

from ftn.ir.builder import ONE, Builder, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Dim,
    Entity,
    Lowered,
    lower_bound,
    product,
    upper_bound,
    value_type,
)
from ftn.lower.intrinsics.arguments import dimension, optional_scalar, pick
from ftn.lower.objects import descriptors, type_info
from ftn.lower.values import arrays
from ftn.semantics import tree

_PROPERTIES: dict[str, Callable[[Builder, Dim], Value]] = {
    "lbound": lower_bound,
    "ubound": lambda b, dim: b.select(b.compare("==", dim.extent, 0), 0, upper_bound(b, dim)),
    "size": lambda b, dim: dim.extent,
    "shape": lambda b, dim: dim.extent,
}


def _subject(call: tree.IntrinsicCall) -> tree.Expr:
    return next(iter(call.arguments.values()))


def _descriptor(value: Lowered) -> Value | None:
    """Of an assumed-rank object."""
    return value.descriptor if isinstance(value, Entity) else None


def _rank(ctx: Context, value: Lowered) -> Value:
    if descriptor := _descriptor(value):
        return descriptors.read_rank(ctx, descriptor)
    return as_value(0 if isinstance(value, Value) else len(value.extents))


def _count(ctx: Context, value: Lowered) -> Value:
    b, descriptor = ctx.b, _descriptor(value)
    if descriptor is None:
        return ONE if isinstance(value, Value) else product(b, value.extents)
    count = b.slot(ONE)
    with b.loop(0, b.sub(_rank(ctx, value), 1)) as position:
        extent = descriptors.read_dim(ctx, descriptor, position).extent
        b.store(b.mul(b.load(I64, count), extent), count)
    return b.load(I64, count)


def _property(ctx: Context, call: tree.IntrinsicCall, value: Lowered) -> Callable[[Value], Value]:
    """What the intrinsic says of a dimension, counted from zero."""
    b, of_dim = ctx.b, _PROPERTIES[call.name]
    if descriptor := _descriptor(value):
        # C numbers from zero the dimensions of what is neither allocatable nor a pointer.
        keeps_bounds = tree.is_mutable(_subject(call))
        fixed = {} if keeps_bounds else {"lower": ONE}
        return lambda i: of_dim(b, descriptors.read_dim(ctx, descriptor, i)._replace(**fixed))
    assert not isinstance(value, Value)
    if isinstance(value, Entity) and tree.whole_on_any_image(_subject(call)):
        dims = value.dims
    else:
        dims = [Dim(ONE, extent, ONE) for extent in value.extents]

    def of_position(position: Value) -> Value:
        return of_dim(b, Dim(*(pick(b, field, position) for field in zip(*dims, strict=True))))

    return of_position


def lower_bounds(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, type, value = ctx.b, value_type(call.type), ctx.lower(_subject(call))
    of_position = _property(ctx, call, value)
    if "dim" in call.arguments:
        return b.convert(of_position(_checked_dimension(ctx, call, value)), type)
    result = ArrayValue(
        call.type, [_rank(ctx, value)], lambda i: b.convert(of_position(i[0]), type)
    )
    # A descriptor may change before the elements are asked for.
    return arrays.copy_of(ctx, result, call.type) if _descriptor(value) else result


def _checked_dimension(ctx: Context, call: tree.IntrinsicCall, array: Lowered) -> Value:
    b, position = ctx.b, dimension(ctx, call)
    if "bounds" in ctx.options.checks and _descriptor(array):
        is_outside = b.or_(
            b.compare("<", position, 0), b.compare(">=", position, _rank(ctx, array))
        )
        checks.fail_if(ctx, is_outside, f"argument 'dim' of '{call.name}' exceeds the rank")
    return position


def lower_size(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, value, dim = ctx.b, ctx.lower(_subject(call)), call.arguments.get("dim")
    position = b.sub(optional_scalar(ctx, dim, as_value(0)), 1)
    size = b.choose(
        b.compare("<", position, 0),
        lambda: _count(ctx, value),
        lambda: _property(ctx, call, value)(position),
    )
    return b.convert(size, value_type(call.type))


def lower_rank(call: tree.IntrinsicCall, ctx: Context) -> Value:
    return ctx.b.convert(_rank(ctx, ctx.lower(_subject(call))), value_type(call.type))


def lower_storage_size(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, subject = ctx.b, _subject(call)
    value = ctx.lower(subject)
    form = arrays.form_of(ctx, value, subject.type)
    size = form.size
    if subject.type.polymorphic:
        size = b.select(b.is_null(form.address), tree.type_size(subject.type) or 0, size)
    factor = 8 if call.name == "storage_size" else _count(ctx, value)
    return b.convert(b.mul(size, factor), value_type(call.type))


def lower_is_contiguous(call: tree.IntrinsicCall, ctx: Context) -> Value:
    subject = _subject(call)
    value = ctx.lower(subject)
    if isinstance(value, Entity):
        return descriptors.is_contiguous(ctx, value)
    return ctx.b.compare("==", int(tree.has_vector_subscript(subject)), 0)


def lower_type_comparison(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b = ctx.b
    first, second = (
        type_info.of_possibly_unallocated(ctx, arrays.form_of(ctx, ctx.lower(each), each.type))
        for each in call.arguments.values()
    )
    if call.name == "same_type_as":
        return b.and_(b.compare("==", first, second), b.not_null(first))
    return b.or_(b.is_null(second), b.runtime("pyf_extends", first, second))
