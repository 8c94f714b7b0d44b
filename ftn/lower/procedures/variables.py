"""Giving each variable of a scope its storage."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ftn.ir.builder import ONE, TRUE, ZERO, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64, PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    POINTERS,
    TARGETS,
    Dim,
    Entity,
    Mutable,
    Storage,
    byte_size,
    contiguous_dims,
    entity_of,
)
from ftn.lower.objects import descriptors, lifetime, statics, structures
from ftn.lower.procedures import conventions, hosts, presets
from ftn.lower.values import arrays, characters
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category, ScopeKind, Variable


class Incoming(NamedTuple):
    """The storage that the caller supplies for a dummy or a result."""

    address: Value
    length: Value | None = None
    is_descriptor: bool = False


def _data_alias(ctx: Context, variable: Variable) -> str | None:
    block = variable.storage
    if variable.volatile or variable.asynchronous or variable.cray_pointer is not None:
        return None
    members = block.members if block is not None and variable.equivalenced else [variable]
    if any(member.pointer or member.target for member in members):
        return TARGETS
    if block is None:
        return variable.link_name or variable.name
    if block.is_common and ctx.common_views.setdefault(block.name, block) is not block:
        return None
    return f"/{block.name}/" + ("" if variable.equivalenced or variable.result else variable.name)


def _with_facts(ctx: Context, variable: Variable, storage: Storage) -> Storage:
    """Add what Fortran's rules say about which other names may reach the same memory."""
    alias = _data_alias(ctx, variable)
    if isinstance(storage, Entity):
        storage.alias, storage.volatile = alias, variable.volatile
    elif alias is not None:
        storage.data_alias = alias
        storage.alias = POINTERS if alias == TARGETS else f"{alias}:descriptor"
    return storage


def nonlocal_storage(ctx: Context, variable: Variable) -> Storage:
    """For a variable that has no binding. Only a host's gets one: the rest cost little to redo."""
    if variable.parameter:
        return statics.named_constant(ctx, variable)
    if variable.cray_pointer is not None:
        pointer = ctx.scalar(tree.reference(variable.cray_pointer, variable.loc))
        return declared_entity(ctx, variable, ctx.b.convert(pointer, PTR))
    scope = variable.scope
    if statics.is_static(ctx, variable) or (scope and scope.kind is ScopeKind.PROGRAM):
        return _with_facts(ctx, variable, _static_storage(ctx, variable))
    storage = ctx.bindings[variable] = _with_facts(ctx, variable, hosts.capture(ctx, variable))
    return storage


def _static_storage(ctx: Context, variable: Variable) -> Storage:
    address = statics.address_of(ctx, variable)
    if variable.allocatable or variable.pointer:
        return Mutable(variable, address, length=structures.fixed_length(variable))
    return structures.static_entity(ctx, variable, address)


def _specification(ctx: Context, expr: tree.Expr) -> Value:
    return ctx.b.convert(ctx.evaluate(expr), I64)


def _declared_length(ctx: Context, variable: Variable, given: Value | None) -> Value | None:
    length = variable.type.length
    if isinstance(length, tree.Expr):
        return ctx.b.max(_specification(ctx, length), 0)
    return None if length is tree.Length.DEFERRED else given


def _with_declared_shape(ctx: Context, variable: Variable, element: Entity) -> Entity:
    if variable.array is None:
        return element
    b, lowers, extents = ctx.b, [], []
    for lower, upper in zip(variable.array.lower, variable.array.upper, strict=True):
        lowers.append(_specification(ctx, lower) if lower else ONE)
        if upper is None:
            extents.append(as_value(-1))
        else:
            extents.append(b.max(b.sub(_specification(ctx, upper), b.sub(lowers[-1], 1)), 0))
    return element.at(element.address, contiguous_dims(b, element.size, extents, lowers))


def declared_entity(
    ctx: Context, variable: Variable, address: Value, length: Value | None = None
) -> Entity:
    """With its specification expressions evaluated now. `length` is for one that is assumed."""
    if variable.type.category is Category.PROCEDURE:
        return Entity(variable.type, address, ZERO, length=length)
    element = entity_of(ctx.b, variable.type, address, _declared_length(ctx, variable, length))
    with ctx.binding({variable: element}):  # its bounds may ask for its own length
        return _with_declared_shape(ctx, variable, element)


def instantiate(
    ctx: Context, scope: tree.Scope, incoming: Mapping[Variable, Incoming] | None = None
) -> None:
    """Bind the variables, and have them cleaned up when the innermost temporaries end."""
    incoming = incoming or {}
    shared: dict[tree.CommonBlock, Value] = {}
    # Specification expressions may read any plain scalar dummy, wherever it is declared.
    ordered = sorted(scope.variables, key=lambda v: not _is_plain_scalar_dummy(v))
    for variable in ordered:
        if variable.parameter or variable.cray_pointer is not None:
            continue
        ctx.b.loc = variable.loc
        if variable in incoming:
            storage = _incoming_storage(ctx, variable, incoming[variable])
        elif statics.is_static(ctx, variable):
            statics.define(ctx, variable)
            if variable.threadprivate or variable.storage is not None:
                continue
            storage = _static_storage(ctx, variable)
            if isinstance(storage, Mutable):
                storage.length = _declared_length(ctx, variable, None)
        elif variable.dummy:
            storage = _unused_dummy(ctx, variable)
        elif variable.storage is not None:
            block = variable.storage
            if block not in shared:
                shared[block] = lifetime.scratch(ctx, as_value(block.size))
            address = ctx.b.offset(shared[block], variable.offset)
            storage = structures.static_entity(ctx, variable, address)
            lifetime.initialize(ctx, storage)
        else:
            storage = _local_storage(ctx, variable)
        _declare(ctx, variable, storage)
    for variable in scope.variables:
        if variable in incoming:
            _on_entry(ctx, variable)
    if ctx.options.debug_info:
        from ftn.lower.debug_info import describe_scope

        describe_scope(ctx, scope)
    for directive in scope.directives:
        ctx.lower_statement(directive)


def _is_plain_scalar_dummy(variable: Variable) -> bool:
    return variable.dummy and tree.is_trivial_scalar(variable)


def _declare(ctx: Context, variable: Variable, storage: Storage) -> None:
    address = ctx.b.value(
        "hlfir.declare", PTR, storage.address, name=variable.name, optional=variable.optional
    )
    ctx.bindings[variable] = _with_facts(ctx, variable, replace(storage, address=address))


def _local_storage(ctx: Context, variable: Variable) -> Storage:
    b = ctx.b
    storage: Storage
    if variable.allocatable or variable.pointer:
        storage = descriptors.new_mutable(ctx, variable, _declared_length(ctx, variable, None))
    else:
        storage = declared_entity(ctx, variable, NULL)
        align = 16 if storage.dims else tree.type_alignment(variable.type)
        requested = variable.marks.get("alignment", 0)
        size = byte_size(b, storage)
        if requested > align:
            padded = b.offset(lifetime.scratch(ctx, b.add(size, requested)), requested)
            excess = b.and_(b.convert(padded, I64), requested - 1)
            storage.address = b.offset(padded, b.neg(excess))
        else:
            storage.address = lifetime.scratch(ctx, size, align)
        lifetime.initialize(ctx, storage)
        presets.apply(ctx, variable, storage)
    if variable.allocatable or (not variable.pointer and lifetime.needs_destroying(variable.type)):
        ctx.defer(lambda: lifetime.destroy(ctx, storage))
    return storage


def _unused_dummy(ctx: Context, variable: Variable) -> Storage:
    """One that belongs to another ENTRY. Specification expressions may still read it."""
    address = descriptors.or_empty(ctx, NULL)
    if variable.allocatable or variable.pointer:
        return Mutable(variable, address)
    form = entity_of(ctx.b, variable.type, address)
    form.type_info = NULL if variable.type.polymorphic else None
    return lifetime.shaped(ctx, form, [ZERO] * variable.rank)


def _incoming_storage(ctx: Context, variable: Variable, incoming: Incoming) -> Storage:
    b, type = ctx.b, variable.type
    if variable.allocatable or variable.pointer:
        length = incoming.length
        if type.length is tree.Length.ASSUMED and length is None:
            size = b.offset(descriptors.or_empty(ctx, incoming.address), descriptors.ELEMENT_SIZE)
            length = b.div(b.load(I64, size), type.kind)
        return Mutable(variable, incoming.address, length=_declared_length(ctx, variable, length))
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
    type, length = variable.type, _declared_length(ctx, variable, incoming.length)
    is_from_c = ctx.procedure is not None and ctx.procedure.bind_c
    if is_from_c and variable.array is not None and tree.is_contiguous_variable(variable):
        given = descriptors.unbox(ctx, descriptor, type, None)  # a caller in C does not pack it
        descriptor = arrays.contiguous(ctx, given, variable.intent != "in").descriptor or descriptor
    if not conventions.is_described(variable):
        element = descriptors.unbox(ctx, descriptor, type, 0, length=length)
        return _with_declared_shape(ctx, variable, element)
    assert variable.array is not None
    rank = None if variable.array.form is ArrayForm.ASSUMED_RANK else variable.rank
    entity = descriptors.unbox(ctx, descriptor, type, rank, variable.contiguous, length=length)
    if rank is None and is_from_c:
        entity.descriptor = descriptors.embox(ctx, entity)
        descriptors.set_lower_bounds(ctx, entity.descriptor, 1)  # C counts from zero
    entity.dims = [
        Dim(_specification(ctx, lower) if lower else ONE, dim.extent, dim.stride)
        for lower, dim in zip(variable.array.lower, entity.dims, strict=True)
    ]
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


def _on_entry(ctx: Context, variable: Variable) -> None:
    """A result starts afresh, and so does an INTENT(OUT) dummy once its old value has ended."""
    storage, type = ctx.bindings[variable], variable.type
    if variable.result:
        if isinstance(storage, Entity):
            lifetime.initialize(ctx, storage)
            presets.apply(ctx, variable, storage)
        return
    if variable.intent != "out" or variable.pointer:
        return
    has_work = lifetime.needs_destroying(type) or structures.needs(type.derived, "initialize")
    if variable.allocatable or (has_work and not tree.has_form(variable, ArrayForm.ASSUMED_SIZE)):
        ctx.b.loc = variable.loc
        with ctx.if_(ctx.b.not_null(storage.address) if variable.optional else TRUE):
            lifetime.destroy(ctx, storage)
            if isinstance(storage, Entity):
                lifetime.initialize(ctx, storage)
