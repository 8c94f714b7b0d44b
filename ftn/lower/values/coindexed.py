"""Coindexed objects.

The designator is first evaluated to addresses, which touches no data. The runtime then opens a view
of those: the image's own memory if this process can reach it, or else a buffer that one transfer
fills and one empties. The rest of lowering sees an ordinary entity, so on one node an array
statement is still one loop of plain loads and stores.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ftn.ir.core import NULL, Address, Value
from ftn.ir.types import I32, PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    byte_size,
    element_at,
    entity_of,
)
from ftn.lower.objects import coarrays, descriptors, lifetime, structures
from ftn.lower.values import arrays, designators
from ftn.semantics import tree

# The flags of `pyf_open_view`.
_READS, _WRITES, _FOREIGN, _COPIES = 1, 2, 4, 8
_FLAGS = {"read": _READS, "write": _WRITES, "update": _READS | _WRITES}


class Located(NamedTuple):
    """Data that must not be loaded or stored where it seems to be."""

    data: Entity | ArrayValue
    image: Value  # in the initial team, from zero
    # Its address is that image's own. Otherwise it is that of this image's corresponding object.
    is_foreign: bool = False


def locate(ctx: Context, expr: tree.Expr) -> Located:
    if isinstance(expr, tree.Coindexed):
        data = ctx.lower(expr.base)
        assert not isinstance(data, Value)
        return Located(data, _image(ctx, expr))
    assert isinstance(expr, tree.ComponentRef | tree.Substring | tree.ComplexPart)
    base = locate(ctx, expr.base)
    if isinstance(expr, tree.ComponentRef) and (
        expr.component.allocatable or expr.component.pointer
    ):
        return Located(_behind_descriptor(ctx, base, expr), base.image, True)
    stand_in = tree.Null(expr.loc, expr.base.type, expr.base.shape)
    with ctx.evaluated({stand_in: base.data}):
        data = ctx.lower(replace(expr, base=stand_in))
    assert not isinstance(data, Value)
    return base._replace(data=data)


def _image(ctx: Context, node: tree.Coindexed) -> Value:
    b = ctx.b
    coarrays.refuse_in_kernel(ctx, "a coindexed object")
    cosubscripts = [ctx.index(each) for each in node.cosubscripts]
    index = coarrays.image_index(ctx, coarrays.codimensions(ctx, node.base), cosubscripts)
    options = [coarrays.argument(ctx, each) for each in (node.team, node.team_number, node.stat)]
    return b.runtime("pyf_select_image", b.where(), index, *options)


def _behind_descriptor(ctx: Context, base: Located, node: tree.ComponentRef) -> Entity | ArrayValue:
    b, variable, selector = ctx.b, node.component, tree.coindexing(node)
    assert isinstance(base.data, Entity) and selector is not None
    there, size = structures.component(ctx, base.data, variable), tree.storage_size(variable) or 0
    assert isinstance(there, Mutable)
    here = replace(there, address=b.alloca(size), alias=None)
    b.runtime("pyf_get_bytes", here.address, base.image, there.address, base.is_foreign, size)
    entity = descriptors.read(ctx, here)
    if entity.type_info is not None:
        entity.type_info = b.runtime("pyf_own_type", base.image, entity.type_info)
    if selector.access != "none":
        state = "associated" if variable.pointer else "allocated"
        checks.fail_if(
            ctx, b.is_null(entity.address), f"'{variable.name}' is not {state} on that image"
        )
    data = (
        designators.subscripted(ctx, entity, node.subscripts, node) if node.subscripts else entity
    )
    assert not isinstance(data, Value)
    return data


def lower_object(expr: tree.Expr, ctx: Context) -> Lowered:
    b, selector = ctx.b, tree.coindexing(expr)
    assert selector is not None
    located = locate(ctx, expr)
    data = located.data
    if selector.access == "none":
        return data
    if selector.notify is not None:
        event = ctx.entity(selector.notify).address
        ctx.defer(
            lambda: b.runtime("pyf_event_post", b.where(), located.image, event, False, NULL, NULL)
        )
    flags = _FLAGS[selector.access]
    if any(structures.needs(expr.type.derived, job) for job in ("assign", "destroy")):
        flags |= _READS
    if isinstance(data, Entity):
        return _view(ctx, located, data, flags)

    def element(indices: Sequence[Value]) -> Entity:
        return _view(ctx, located, arrays.in_memory(ctx, data.element(indices), data.type), flags)

    return arrays.OrderedArrayValue(data.type, data.extents, element, data.length)


def _view(ctx: Context, located: Located, entity: Entity, flags: int) -> Entity:
    """It lasts as long as the innermost temporaries."""
    b = ctx.b
    if entity.type.derived is not None:
        entity = descriptors.as_type(ctx, entity, entity.type)
    has_allocations = structures.needs(entity.type.derived, "release")
    if has_allocations:
        flags = _READS | _COPIES
    descriptor = descriptors.embox(ctx, entity, False)
    view = b.runtime(
        "pyf_open_view", descriptor, located.image, flags | _FOREIGN * located.is_foreign
    )

    def close() -> None:
        with b.if_(b.not_null(view)):
            b.runtime("pyf_close_view", view)

    ctx.defer(close)
    # A buffer is contiguous, so it has the strides of a contiguous original.
    dims = list(entity.dims)
    for position, dim in enumerate([] if entity.contiguous else dims):
        if position or dim.stride is not entity.size:
            stride = descriptors.read_dim(ctx, descriptor, position).stride
            dims[position] = dim._replace(stride=stride)
    result = replace(entity, address=b.load(PTR, descriptor), dims=dims, value=None)
    if has_allocations:
        result.alias = None
        fetch_allocations(ctx, result, located.image)
        lifetime.own(ctx, result)
    return result


def begin_batch(ctx: Context) -> None:
    """It lasts as long as the innermost temporaries."""
    ctx.b.runtime("pyf_begin_batch")
    ctx.defer(lambda: ctx.b.runtime("pyf_end_batch"))


def _fetcher(ctx: Context, derived: tree.DerivedType) -> Address:
    """The type's `pyf_fetcher`."""
    b, name = ctx.b, f"{derived.link_name}.fetch"
    if ctx.module.first_use(name):
        with ctx.new_function(name, 2, linkage="linkonce") as (inner, (address, source)):
            structure = entity_of(b, structures.type_of(derived), address)
            for variable in derived.components:
                if not variable.pointer:
                    storage = structures.component(inner, structure, variable)
                    _fetch_component(inner, storage, b.load(I32, source))
    return Address(name)


def register_fetcher(ctx: Context, derived: tree.DerivedType, record: Address) -> None:
    """So that a polymorphic component of this dynamic type can be broadcast."""
    if structures.needs(derived, "release") and not tree.has_coarray_component(derived):
        name = f"{derived.link_name}.fetch.register"
        with ctx.new_function(name, 0, linkage="internal", constructor=True) as (inner, _):
            ctx.b.runtime("pyf_register_fetcher", record, _fetcher(inner, derived))


def fetch_allocations(ctx: Context, copy: Entity, image: Value) -> None:
    """Turn a bitwise copy of another image's object into a deep one."""
    b, derived = ctx.b, copy.type.derived
    if derived is not None and structures.needs(derived, "release"):
        fetcher, slot = _fetcher(ctx, derived), b.slot(image)
        with ctx.for_each(copy.extents, ordered=True) as indices:
            b.call(fetcher, None, element_at(b, copy, indices).address, slot)


def _fetch_component(ctx: Context, storage: Entity | Mutable, image: Value) -> None:
    b, there = ctx.b, descriptors.read(ctx, storage)
    if isinstance(storage, Entity):
        fetch_allocations(ctx, there, image)
        return
    with ctx.if_(b.not_null(there.address)):
        if there.type_info is not None:
            there.type_info = b.runtime("pyf_own_type", image, there.type_info)
        here = lifetime.allocate_like(ctx, storage, there)
        b.runtime("pyf_get_bytes", here.address, image, there.address, True, byte_size(b, here))
        if there.type_info is None:
            fetch_allocations(ctx, here, image)
        else:
            b.runtime("pyf_fetch_allocations", b.where(), descriptors.embox(ctx, here), image)
