"""Array expressions. They compose as rules for an element, so a whole statement is one loop."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I64, PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Dim,
    Entity,
    Lowered,
    Scalar,
    element_at,
    entity_of,
    load,
    product,
    store,
)
from ftn.lower.objects import descriptors, lifetime, parameterized
from ftn.semantics import tree
from ftn.semantics.tree import Category
from ftn.support.records import record


@record
class OrderedArrayValue(ArrayValue):
    """One whose elements have side effects, and so must be evaluated in order."""


def is_array(value: object) -> bool:
    return isinstance(value, ArrayValue) or (isinstance(value, Entity) and bool(value.dims))


def is_ordered(value: Lowered) -> bool:
    return isinstance(value, OrderedArrayValue)


def as_array(ctx: Context, value: Lowered) -> ArrayValue:
    if isinstance(value, ArrayValue):
        return value
    assert isinstance(value, Entity)
    return ArrayValue(
        value.type, value.extents, lambda indices: element_at(ctx.b, value, indices), value.length
    )


def fetch(ctx: Context, scalar: Scalar) -> Scalar:
    """Load a number or a logical; leave anything else where it is."""
    if isinstance(scalar, Entity) and scalar.type.is_trivial:
        return load(ctx.b, scalar)
    return scalar


def broadcast(
    ctx: Context, value: Lowered, keep_address: bool = False
) -> Callable[[Sequence[Value]], Scalar]:
    """The rule for an element. A scalar is every element, and is read now, before any loop."""
    if is_array(value):
        return as_array(ctx, value).element
    assert not isinstance(value, ArrayValue)
    scalar = value if keep_address else fetch(ctx, value)
    return lambda indices: scalar


def elementwise(
    ctx: Context,
    type: tree.Type,
    operands: Sequence[Lowered],
    operation: Callable[..., Scalar],
    length: Value | None = None,
) -> Lowered:
    """Apply a scalar operation: at once to scalars, and lazily if any operand is an array.

    It is given numbers and logicals as values, characters and structures as entities.
    """
    shaped = [operand for operand in operands if is_array(operand)]
    if not shaped:
        return operation(*[fetch(ctx, operand) for operand in operands])  # type: ignore[arg-type]
    checks.check_conformance(ctx, shaped, "the operands")
    operands = [fetch(ctx, x) if isinstance(x, Entity) and not x.dims else x for x in operands]
    rules = [broadcast(ctx, operand) for operand in operands]

    def element(indices: Sequence[Value]) -> Scalar:
        return operation(*[fetch(ctx, rule(indices)) for rule in rules])

    kind = OrderedArrayValue if any(map(is_ordered, shaped)) else ArrayValue
    result = kind(type, common_extents(ctx, shaped), element, length)
    if all(map(can_flatten, shaped)):
        result.flat = lambda: as_array(
            ctx, elementwise(ctx, type, [flattened(ctx, each) for each in operands], operation)
        )
    return result


def can_flatten(array: Lowered) -> bool:
    """Whether one loop can go through all the dimensions of an array of numbers or logicals."""
    if isinstance(array, Value) or len(array.extents) < 2 or not array.type.is_trivial:
        return False
    return array.contiguous if isinstance(array, Entity) else array.flat is not None


def flattened(ctx: Context, value: Lowered) -> Lowered:
    """As a vector, of an array that `can_flatten`. A scalar stays as it is."""
    if isinstance(value, ArrayValue):
        assert value.flat is not None
        return value.flat()
    if isinstance(value, Value) or not value.dims:
        return value
    return value.at(value.address, [Dim(ONE, product(ctx.b, value.extents), value.size)])


def common_extents(ctx: Context, arrays: Sequence[Lowered]) -> list[Value]:
    """Of conforming arrays: a constant extent wherever one of them has it."""
    shapes = [as_array(ctx, array).extents for array in arrays]
    return [min(column, key=lambda e: e.__class__ is Value) for column in zip(*shapes, strict=True)]


def length_of(ctx: Context, value: Lowered) -> Value:
    """Of a character scalar or array."""
    assert not isinstance(value, Value)
    if value.length is not None:
        return value.length
    assert isinstance(value, ArrayValue)
    known = tree.constant_length(value.type)
    if known is not None:
        return as_value(known)

    def length_of_first() -> Value:
        with ctx.temporaries():
            return length_of(ctx, value.element([ZERO] * len(value.extents)))

    is_empty = ctx.b.compare("==", product(ctx.b, value.extents), 0)
    return ctx.b.choose(is_empty, lambda: ZERO, length_of_first)


def form_of(ctx: Context, value: Lowered, type: tree.Type) -> Entity:
    """A scalar with the type, length and size of the value's elements. `type` is a bare value's."""
    if isinstance(value, Entity):
        return value.at(value.address)
    if isinstance(value, Value):
        return entity_of(ctx.b, type)
    if value.type.is_open and not value.type.polymorphic:
        b, type = ctx.b, value.type
        assert type.derived is not None
        slots = [b.slot(ZERO) for _ in type.derived.length_parameters]
        with ctx.if_(b.compare("/=", product(b, value.extents), 0)):
            first = form_of(ctx, value.element([ZERO] * len(value.extents)), type)
            for slot, length in zip(slots, parameterized.lengths_of(ctx, first), strict=True):
                b.store(length, slot)
        return parameterized.element(ctx, type, [b.load(I64, slot) for slot in slots])
    if value.type.polymorphic:
        return form_of(ctx, value.element([ZERO] * len(value.extents)), type)
    is_text = value.type.category is Category.CHARACTER
    return entity_of(ctx.b, value.type, length=length_of(ctx, value) if is_text else None)


def copy_of(ctx: Context, value: Lowered, type: tree.Type) -> Entity:
    """A deep, contiguous copy that lasts as long as the statement's other temporaries."""
    extents = [] if isinstance(value, Value) else value.extents
    if extents:
        ctx.module.diagnostics.warning(
            "array-temporaries", ctx.b.loc, "this makes a temporary array"
        )
    copy = lifetime.temporary(ctx, form_of(ctx, value, type), extents)
    if isinstance(value, Value):
        store(ctx.b, value, copy)
        return copy
    lifetime.construct(ctx, copy, value)
    return lifetime.own(ctx, copy)


def in_memory(ctx: Context, value: Lowered, type: tree.Type) -> Entity:
    return value if isinstance(value, Entity) else copy_of(ctx, value, type)


def contiguous(
    ctx: Context, array: Entity, write: bool = False, unless: Value | None = None
) -> Entity:
    """The array itself if it turns out to be contiguous or absent, or else a shallow copy.

    With `write`, the elements are copied back when the temporaries end. Where `unless` is true, an
    array of known rank is not copied either.
    """
    if array.contiguous or (array.dims and constant_of(array.dims[-1].extent) == -1):
        return array
    message = "this copies an array to a temporary, if it is not contiguous"
    ctx.module.diagnostics.warning("array-temporaries", ctx.b.loc, message)
    if array.descriptor is not None:
        return _pack_any_rank(ctx, array, write)
    b = ctx.b
    is_copied = b.and_(b.not_(descriptors.is_contiguous(ctx, array)), b.not_null(array.address))
    if unless is not None:
        is_copied = b.and_(is_copied, b.not_(unless))
    packed = lifetime.shaped(ctx, array, array.extents, [dim.lower for dim in array.dims])
    size = product(b, [array.size, *array.extents])
    buffer = replace(packed, address=lifetime.scratch(ctx, b.select(is_copied, size, 0)))

    def transfer(to: Entity, source: Entity) -> None:
        with b.if_(is_copied), ctx.for_each(array.extents) as indices:
            lifetime.copy_bits(ctx, element_at(b, to, indices), element_at(b, source, indices))

    transfer(buffer, array)
    if write:
        ctx.defer(lambda: transfer(array, buffer))
    address = b.select(is_copied, buffer.address, array.address)
    if unless is None:
        return replace(packed, address=address)
    pairs = zip(packed.dims, array.dims, strict=True)
    dims = [old._replace(stride=b.select(is_copied, new.stride, old.stride)) for new, old in pairs]
    return replace(array, address=address, dims=dims, alias=None)


def _pack_any_rank(ctx: Context, entity: Entity, is_written: bool) -> Entity:
    b, original = ctx.b, descriptors.embox(ctx, entity)
    packed = b.alloca(tree.descriptor_size(tree.MAX_RANK, True))
    b.runtime("pyf_pack_descriptor", packed, original, entity.type.polymorphic)
    ctx.defer(lambda: b.runtime("pyf_unpack_descriptor", packed, original, is_written))
    return replace(entity, address=b.load(PTR, packed), descriptor=packed, contiguous=True)
