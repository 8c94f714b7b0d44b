"""Objects of open types, whose layout their length parameters decide.

An object holds its lengths as components, so its address is all that a callee needs. An entity
carries them as values where they are known, as it does bounds, and then constants fold. The
descriptor of a pointer or an allocatable ends with them, for when it has no element to ask.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import NULL, Address, Value
from ftn.ir.types import I64
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Lowered,
    byte_size,
    contiguous_dims,
    entity_of,
    memory_type,
    product,
)
from ftn.semantics import tree
from ftn.semantics.tree import DerivedType, Variable


def evaluate(
    ctx: Context, expr: tree.Expr, derived: DerivedType, lengths: Sequence[Value]
) -> Value:
    """A bound or a length of a component."""
    by_name = {p.name: value for p, value in zip(derived.length_parameters, lengths, strict=False)}
    known: dict[tree.Expr, Lowered] = {
        node: ctx.b.convert(by_name[node.variable.name], memory_type(node.type))
        for node in tree.walk(expr)
        if isinstance(node, tree.VariableRef) and node.variable.type_parameter
    }
    with ctx.evaluated(known):
        return ctx.b.convert(ctx.evaluate(expr), I64)


def element(
    ctx: Context, type: tree.Type, lengths: Sequence[Value], address: Value = NULL
) -> Entity:
    """A scalar of an open type."""
    derived, b = type.derived, ctx.b
    assert derived is not None
    lengths = lengths[: len(derived.length_parameters)]
    *_, (last, offset) = _offsets(ctx, derived, lengths)
    end = b.add(offset, _size(ctx, last, derived, lengths))
    return Entity(type, address, _aligned(ctx, end, derived.alignment), lengths=lengths)


def written(ctx: Context, type: tree.Type, assumed: Sequence[Value] = ()) -> list[Value]:
    """The lengths that a type specification gives; `assumed` has those for '*' and ':'."""
    return [
        ctx.b.convert(ctx.evaluate(length), I64) if isinstance(length, tree.Expr) else assumed[n]
        for n, length in enumerate(type.lengths)
    ]


def component_form(
    ctx: Context, component: Variable, derived: DerivedType, lengths: Sequence[Value]
) -> Entity:
    """Of one that is neither a pointer nor allocatable."""
    b, type = ctx.b, component.type

    def value(expr: object) -> Value:
        assert isinstance(expr, tree.Expr)
        return evaluate(ctx, expr, derived, lengths)

    if type.is_open:
        form = element(ctx, type, list(map(value, type.lengths)))
    else:
        form = entity_of(b, type, length=b.max(value(type.length), 0) if type.length else None)
    if component.array is not None:
        lowers, uppers = (
            list(map(value, s)) for s in (component.array.lower, component.array.upper)
        )
        pairs = zip(lowers, uppers, strict=True)
        extents = [b.max(b.sub(upper, b.sub(lower, 1)), 0) for lower, upper in pairs]
        form.dims = contiguous_dims(b, form.size, extents, lowers)
    return form


def _size(
    ctx: Context, component: Variable, derived: DerivedType, lengths: Sequence[Value]
) -> Value:
    size = tree.storage_size(component)
    if size is not None:
        return as_value(size)
    return byte_size(ctx.b, component_form(ctx, component, derived, lengths))


def _aligned(ctx: Context, offset: Value, alignment: int) -> Value:
    return ctx.b.and_(ctx.b.add(offset, alignment - 1), -alignment) if alignment > 1 else offset


def _offsets(
    ctx: Context, derived: DerivedType, lengths: Sequence[Value]
) -> Iterator[tuple[Variable, Value]]:
    """Each needs only the lengths that come before it."""
    order, offset = tree.in_storage_order(derived), as_value(0)
    for position, component in enumerate(order):
        if component.offset >= 0:
            offset = as_value(component.offset)
        else:
            end = ctx.b.add(offset, _size(ctx, order[position - 1], derived, lengths))
            offset = _aligned(ctx, end, tree.storage_alignment(component))
        yield component, offset


def offset_of(
    ctx: Context, component: Variable, derived: DerivedType, lengths: Sequence[Value]
) -> Value:
    if component.offset >= 0:
        return as_value(component.offset)
    return next(at for each, at in _offsets(ctx, derived, lengths) if each.name == component.name)


def locator(ctx: Context, derived: DerivedType, component: Variable) -> Address:
    """A function that finds a component's `pyf_component_place` in an object."""
    name = f"{derived.link_name}.locate.{component.name}"
    if ctx.module.first_use(name):
        with ctx.new_function(name, 2, linkage="internal") as (inner, (object, place)):
            b, type = inner.b, tree.Type(tree.Category.DERIVED, derived=derived)
            lengths = lengths_of(inner, Entity(type, object, ZERO))
            b.store(offset_of(inner, component, derived, lengths), place)
            if not (component.allocatable or component.pointer):
                form = component_form(inner, component, derived, lengths)
                b.store(product(b, form.extents), b.offset(place, 8))
                b.store(form.size, b.offset(place, 16))
    return Address(name)


def _holders(derived: DerivedType) -> list[tuple[DerivedType, Variable]]:
    """Each length parameter, with the type that declares it."""
    return [
        (owner, component)
        for owner in reversed(list(tree.ancestry(derived)))
        for component in owner.components
        if component.type_parameter
    ]


def lengths_of(ctx: Context, entity: Entity) -> Sequence[Value]:
    """Of an object that has data, or one of whose type they are constant."""
    derived, b = entity.type.derived, ctx.b
    assert derived is not None
    if not derived.is_open:
        return [as_value(tree.constant_int(each.init) or 0) for each in derived.length_parameters]
    if entity.lengths is not None:
        return entity.lengths[: len(derived.length_parameters)]
    lengths: list[Value] = []
    for owner, holder in _holders(derived):
        address = b.offset(entity.address, offset_of(ctx, holder, owner, lengths))
        lengths.append(b.convert(b.load(memory_type(holder.type), address), I64))
    return lengths


def opened(ctx: Context, entity: Entity) -> Entity:
    """One whose lengths are constant, for code that was written for any lengths."""
    assert entity.type.derived is not None
    type = replace(entity.type, derived=entity.type.derived.identity)
    return replace(entity, type=type, lengths=lengths_of(ctx, entity))


def lengths_if(ctx: Context, exists: Value, entity: Entity) -> Sequence[Value]:
    """Zeros, where there is no object to read them from."""
    assert entity.type.derived is not None
    if entity.lengths is not None or not entity.type.is_open:
        return lengths_of(ctx, entity)
    slots = [ctx.b.slot(ZERO) for _ in entity.type.derived.length_parameters]
    with ctx.if_(exists):
        for slot, length in zip(slots, lengths_of(ctx, entity), strict=True):
            ctx.b.store(length, slot)
    return [ctx.b.load(I64, slot) for slot in slots]


def measured(ctx: Context, entity: Entity) -> Entity:
    """With its lengths as values, and the size that they give. It may be absent."""
    lengths = lengths_if(ctx, ctx.b.not_null(entity.address), entity)
    size = entity.size if entity.type.polymorphic else element(ctx, entity.type, lengths).size
    return replace(entity, size=size, lengths=lengths)


def stamp(ctx: Context, scalar: Entity) -> None:
    """Give raw storage its lengths."""
    assert scalar.type.derived is not None
    b, lengths = ctx.b, lengths_of(ctx, scalar)
    for (owner, holder), length in zip(_holders(scalar.type.derived), lengths, strict=True):
        address = b.offset(scalar.address, offset_of(ctx, holder, owner, lengths))
        b.store(b.convert(length, memory_type(holder.type)), address)
