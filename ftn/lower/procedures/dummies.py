"""Dummy arguments and results, whose storage the caller supplies."""

from dataclasses import replace
from typing import NamedTuple

from ftn.ir.builder import ONE, TRUE, ZERO, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    Dim,
    Entity,
    Mutable,
    Storage,
    byte_size,
    entity_of,
)
from ftn.lower.objects import descriptors, device_memory, lifetime, presets, structures
from ftn.lower.procedures import conventions
from ftn.lower.procedures.specifications import (
    declared_entity,
    declared_length,
    specification,
    with_declared_lengths,
    with_declared_shape,
)
from ftn.lower.values import arrays, characters
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category, Variable


class Incoming(NamedTuple):
    """The storage that the caller supplies for a dummy or a result."""

    address: Value
    length: Value | None = None
    is_descriptor: bool = False


def incoming_storage(ctx: Context, variable: Variable, incoming: Incoming) -> Storage:
    b, type = ctx.b, variable.type
    if variable.allocatable or variable.pointer:
        length = incoming.length
        if type.length is tree.Length.ASSUMED and length is None:
            size = b.offset(descriptors.or_empty(ctx, incoming.address), descriptors.ELEMENT_SIZE)
            length = b.div(b.load(I64, size), type.kind)
        return Mutable(variable, incoming.address, length=declared_length(ctx, variable, length))
    if variable.result and incoming.is_descriptor:
        return _varying_result(ctx, variable, incoming)
    if incoming.is_descriptor:
        entity = _described(ctx, variable, incoming)
    else:
        entity = declared_entity(ctx, variable, incoming.address, incoming.length)
    if "bounds" in ctx.options.checks and incoming.length and entity.length and variable.dummy:
        _check_length(ctx, variable, entity, incoming.length)
    assert ctx.procedure is not None
    by_value = conventions.Passing.VALUE, conventions.Passing.STRUCTURE
    if variable.value and conventions.passing(variable, ctx.procedure) not in by_value:
        return _private_copy(ctx, entity)
    return entity


def unused_dummy(ctx: Context, variable: Variable) -> Storage:
    """One that belongs to another ENTRY. Specification expressions may still read it."""
    address = descriptors.or_empty(ctx, NULL)
    if variable.allocatable or variable.pointer:
        return Mutable(variable, address)
    form = entity_of(ctx.b, variable.type, address)
    form.type_info = NULL if variable.type.polymorphic else None
    return lifetime.shaped(ctx, form, [ZERO] * variable.rank)


def _varying_result(ctx: Context, result: Variable, incoming: Incoming) -> Entity:
    b, entity = ctx.b, declared_entity(ctx, result, NULL)
    holder = Mutable(conventions.result_holder(result), incoming.address)
    size, declared = byte_size(b, entity), incoming.length or as_value(-1)

    def in_holder() -> Value:
        address = b.choose(
            b.compare("<=", size, conventions.OFFERED_BYTES),
            lambda: descriptors.data_address(ctx, holder),
            lambda: b.runtime("pyf_allocate", size, b.where()),
        )
        descriptors.associate(ctx, holder, replace(entity, address=address))
        return address

    def in_buffer() -> Value:
        assert ctx.procedure is not None
        buffer = entity_of(b, result.type, incoming.address, declared)
        message = f"the result of '{ctx.procedure.name}' is longer than its caller declares"
        is_short = b.compare("<", buffer.size, size)
        checks.fail_if(ctx, is_short, f"{message}; it needs an explicit interface")
        characters.assign(ctx, buffer, characters.literal(ctx, "", result.type))
        return buffer.address

    return replace(entity, address=b.choose(b.compare("<", declared, 0), in_holder, in_buffer))


def _check_length(ctx: Context, dummy: Variable, entity: Entity, given: Value) -> None:
    if dummy.array is None and dummy.type.category is Category.CHARACTER and entity.length:
        b = ctx.b
        is_short = b.and_(b.compare("<", given, entity.length), b.not_null(entity.address))
        checks.fail_if(ctx, is_short, f"the argument for '{dummy.name}' is too short")


def _described(ctx: Context, variable: Variable, incoming: Incoming) -> Entity:
    descriptor = incoming.address
    if variable.optional:
        descriptor = descriptors.or_empty(ctx, descriptor)
    type, length = variable.type, declared_length(ctx, variable, incoming.length)
    is_from_c = ctx.procedure is not None and ctx.procedure.bind_c
    if is_from_c and variable.array is not None and tree.is_contiguous_variable(variable):
        given = descriptors.unbox(ctx, descriptor, type, None)  # a caller in C does not pack it
        descriptor = arrays.contiguous(ctx, given, variable.intent != "in").descriptor or descriptor
    if not tree.is_described(variable):
        element = descriptors.unbox(ctx, descriptor, type, 0, length=length)
        if type.is_open:
            element = with_declared_lengths(ctx, variable, element)
        return with_declared_shape(ctx, variable, element)
    assert variable.array is not None
    rank = None if variable.array.form is ArrayForm.ASSUMED_RANK else variable.rank
    entity = descriptors.unbox(ctx, descriptor, type, rank, variable.contiguous, length=length)
    if type.is_open:
        entity = with_declared_lengths(ctx, variable, entity)
    if rank is None and is_from_c:
        entity.descriptor = descriptors.embox(ctx, entity)
        descriptors.set_lower_bounds(ctx, entity.descriptor, 1)  # C counts from zero
    entity.dims = [
        Dim(specification(ctx, lower) if lower else ONE, dim.extent, dim.stride)
        for lower, dim in zip(variable.array.lower, entity.dims, strict=True)
    ]
    if variable.optional and not entity.contiguous and rank:
        # When absent, it must not keep a loop from its contiguous version.
        first, *rest = entity.dims
        stride = ctx.b.select(ctx.b.is_null(entity.address), entity.size, first.stride)
        entity.dims = [first._replace(stride=stride), *rest]
    return entity


def _private_copy(ctx: Context, original: Entity) -> Entity:
    """Of a VALUE argument, which may be absent."""
    b, lowers = ctx.b, [dim.lower for dim in original.dims]
    copy = lifetime.temporary(ctx, original, original.extents, lowers)
    is_present = b.not_null(original.address)
    with ctx.if_(is_present):
        lifetime.construct(ctx, copy, original)

    def release() -> None:
        with ctx.if_(is_present):
            lifetime.destroy(ctx, copy, finalize=False)

    if lifetime.needs_destroying(copy.type):
        ctx.defer(release)
    return replace(copy, address=b.select(is_present, copy.address, NULL))


def on_entry(ctx: Context, variable: Variable) -> None:
    """A result starts afresh, and so does an INTENT(OUT) dummy once its old value has ended."""
    storage, type = ctx.bindings[variable], variable.type
    if variable.result:
        if isinstance(storage, Entity):
            lifetime.initialize(ctx, storage)
            presets.apply(ctx, variable, storage)
        return
    if variable.intent != "out" or variable.pointer:
        return
    assert ctx.procedure is not None
    if tree.is_kernel(ctx.procedure):  # each thread would undo what others have stored
        return
    is_remote = variable.residence == "device" and not device_memory.in_device_code(ctx)
    if is_remote and isinstance(storage, Entity):
        if not tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
            with ctx.if_(ctx.b.not_null(storage.address)):
                device_memory.initialize(ctx, storage)
        return
    has_work = lifetime.needs_destroying(type) or structures.needs(type.derived, "initialize")
    if variable.allocatable or (has_work and not tree.has_form(variable, ArrayForm.ASSUMED_SIZE)):
        ctx.b.loc = variable.loc
        with ctx.if_(ctx.b.not_null(storage.address) if variable.optional else TRUE):
            lifetime.destroy(ctx, storage)
            if isinstance(storage, Entity):
                lifetime.initialize(ctx, storage)
