"""PACK, UNPACK, COUNT_PREFIX and TRANSFER, whose results are temporaries."""

from dataclasses import replace

from ftn.ir.builder import FALSE, ZERO
from ftn.ir.core import constant_of
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    byte_size,
    element_at,
    entity_of,
    load,
    product,
    store,
    value_type,
)
from ftn.lower.intrinsics.arguments import (
    check_shape,
    mask_of,
    optional_entity,
)
from ftn.lower.intrinsics.arrays.rearranging import unordered
from ftn.lower.objects import lifetime
from ftn.lower.values import arrays
from ftn.semantics import tree


def lower_pack(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, arguments = ctx.b, call.arguments
    array = unordered(ctx, arguments["array"])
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


def lower_unpack(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, arguments = ctx.b, call.arguments
    vector, mask = unordered(ctx, arguments["vector"]), unordered(ctx, arguments["mask"])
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


def lower_count_prefix(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, mask = ctx.b, unordered(ctx, call.arguments["mask"])
    exclusive = call.arguments.get("exclusive")
    is_exclusive = ctx.evaluate(exclusive) if exclusive else FALSE
    result = lifetime.temporary(ctx, entity_of(b, call.type), mask.extents)
    counted = b.slot(ZERO)
    with ctx.for_each(mask.extents, ordered=True) as indices:
        before = b.load(I64, counted)
        after = b.select(load(b, mask.element(indices)), b.add(before, 1), before)
        b.store(after, counted)
        count = b.convert(b.select(is_exclusive, before, after), value_type(call.type))
        store(b, count, element_at(b, result, indices))
    return result


def lower_transfer(call: tree.IntrinsicCall, ctx: Context) -> Entity:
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
