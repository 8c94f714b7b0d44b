"""Giving each variable of a scope its storage."""

from collections.abc import Mapping
from dataclasses import replace

from ftn.ir.aliasing import TARGETS, AliasClass, Origin
from ftn.ir.builder import as_value
from ftn.ir.core import NULL, Value
from ftn.ir.dialects import hlfir
from ftn.ir.types import I64, PTR
from ftn.lower import debug_info
from ftn.lower.checking import undefined
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Mutable,
    Storage,
    byte_size,
)
from ftn.lower.objects import (
    addresses,
    descriptors,
    device_memory,
    lifetime,
    presets,
    statics,
    structures,
)
from ftn.lower.procedures import abandoning, hosts, kernels
from ftn.lower.procedures.dummies import Incoming, incoming_storage, on_entry, unused_dummy
from ftn.lower.procedures.specifications import (
    declare_lengths,
    declared_entity,
    declared_length,
)
from ftn.semantics import tree
from ftn.semantics.tree import ScopeKind, Variable
from ftn.support.per_compilation import cache_per_compilation


@cache_per_compilation
def _holds_targets(block: tree.CommonBlock) -> bool:
    return any(member.pointer or member.target for member in block.members)


def _data_alias(ctx: Context, variable: Variable) -> AliasClass | None:
    block = variable.storage
    if variable.volatile or variable.asynchronous or variable.cray_pointer is not None:
        return None
    if variable.residence == "shared" and tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE):
        return None
    if block is not None and variable.equivalenced and _holds_targets(block):
        return None
    if variable.pointer or variable.target:
        return TARGETS
    if block is None and variable.link_name:
        return AliasClass(Origin.GLOBAL, (variable.link_name,))
    if block is None:
        is_definable = not variable.dummy or variable.allocatable or variable.intent is not None
        return AliasClass(Origin.VARIABLE, (variable.name,), may_be_constant=not is_definable)
    if block.is_common and ctx.common_views.setdefault(block.name, block) is not block:
        return None
    member = "" if variable.equivalenced or variable.result else variable.name
    return AliasClass(Origin.COMMON, (f"/{block.name}/{member}",))


def _with_facts(ctx: Context, variable: Variable, storage: Storage) -> Storage:
    """Add what Fortran's rules say about which other names may reach the same memory."""
    alias = _data_alias(ctx, variable)
    if isinstance(storage, Entity):
        storage.alias, storage.volatile = alias, variable.volatile
    elif alias is not None:
        storage.data_alias = alias
        storage.alias = alias.descriptor
    return storage


def nonlocal_storage(ctx: Context, variable: Variable) -> Storage:
    """The storage of a variable that has no binding yet.

    A host's variable is then bound, since finding it takes loads. The rest are cheap to find again.
    """
    if variable.parameter:
        return statics.named_constant(ctx, variable)
    if variable.cray_pointer is not None:
        pointer = ctx.scalar(tree.reference(variable.cray_pointer, variable.loc))
        return declared_entity(ctx, variable, addresses.from_number(ctx, pointer, variable.name))
    scope = variable.scope
    if statics.is_static(ctx, variable) or (scope and scope.kind is ScopeKind.PROGRAM):
        return _with_facts(ctx, variable, _static_storage(ctx, variable))
    storage = ctx.bindings[variable] = _with_facts(ctx, variable, hosts.capture(ctx, variable))
    return storage


def _static_storage(ctx: Context, variable: Variable) -> Storage:
    locate = device_memory.static_address if tree.is_resident(variable) else statics.address_of
    address = locate(ctx, variable)
    if "groupprivate" in variable.marks:
        address = ctx.b.runtime("pyf_team_copy", address, tree.storage_size(variable) or 0)
    if variable.allocatable or variable.pointer:
        return Mutable(variable, address, length=structures.fixed_length(variable))
    return structures.static_entity(ctx, variable, address)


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
            storage = incoming_storage(ctx, variable, incoming[variable])
        elif statics.is_static(ctx, variable):
            statics.define(ctx, variable)
            if tree.is_resident(variable):
                device_memory.declare_static(ctx, variable)
                continue
            if variable.threadprivate or variable.storage or "groupprivate" in variable.marks:
                continue
            storage = _static_storage(ctx, variable)
            if isinstance(storage, Mutable):
                storage.length = declared_length(ctx, variable, None)
        elif variable.dummy:
            storage = unused_dummy(ctx, variable)
        elif variable.storage is not None:
            block = variable.storage
            if block not in shared:
                shared[block] = lifetime.scratch(ctx, as_value(block.size))
            address = ctx.b.offset(shared[block], variable.offset)
            storage = structures.static_entity(ctx, variable, address)
            lifetime.initialize(ctx, storage)
        else:
            storage = _local_storage(ctx, variable)
        if isinstance(storage, Mutable) and variable.type.is_open and not variable.save:
            declare_lengths(ctx, storage)
        _declare(ctx, variable, storage)
    for variable in scope.variables:
        if variable in incoming:
            on_entry(ctx, variable)
            if "undefined" in ctx.options.checks:
                undefined.mark_on_entry(ctx, variable)
            if ctx.procedure is not None and variable is ctx.procedure.result:
                abandoning.hold(ctx, variable, ctx.bindings[variable])
    if ctx.options.debug_info:
        debug_info.describe_scope(ctx, scope)
    for directive in scope.directives:
        ctx.lower_statement(directive)


def _is_plain_scalar_dummy(variable: Variable) -> bool:
    return variable.dummy and tree.is_trivial_scalar(variable)


def _declare(ctx: Context, variable: Variable, storage: Storage) -> None:
    address = ctx.b.value(
        hlfir.Declare, PTR, storage.address, variable=variable.name, optional=variable.optional
    )
    ctx.bindings[variable] = _with_facts(ctx, variable, replace(storage, address=address))


def _retiring(ctx: Context, size: Value) -> Value:
    """Storage that is not reused after its scope, so that a pointer to it is seen to dangle."""
    b, where = ctx.b, ctx.b.where()
    address = b.runtime("pyf_allocate", size, where)
    ctx.defer(lambda: b.runtime("pyf_retire", address, where, True))
    return address


def _local_storage(ctx: Context, variable: Variable) -> Storage:
    b = ctx.b
    storage: Storage
    if variable.allocatable or variable.pointer:
        storage = descriptors.new_mutable(ctx, variable, declared_length(ctx, variable, None))
    elif variable.residence == "shared":
        return kernels.shared_storage(ctx, variable)
    elif tree.is_resident(variable) and not device_memory.in_device_code(ctx):
        storage = declared_entity(ctx, variable, NULL)
        storage.address = device_memory.scratch(ctx, byte_size(b, storage), variable)
        device_memory.initialize(ctx, storage)
        if variable.residence != "managed":
            return storage
    else:
        storage = declared_entity(ctx, variable, NULL)
        align = 16 if storage.dims else tree.type_alignment(variable.type)
        requested = variable.marks.get("alignment", 0)
        size = byte_size(b, storage)
        if requested > align:
            padded = b.offset(lifetime.scratch(ctx, b.add(size, requested)), requested)
            excess = b.and_(b.convert(padded, I64), requested - 1)
            storage.address = b.offset(padded, b.neg(excess))
        elif variable.target and "dangling" in ctx.options.checks:
            storage.address = _retiring(ctx, size)
        else:
            storage.address = lifetime.scratch(ctx, size, align)
        lifetime.initialize(ctx, storage)
        presets.apply(ctx, variable, storage)
        if "undefined" in ctx.options.checks:
            undefined.mark_variable(ctx, variable, storage)
    if lifetime.owns_storage(variable):
        ctx.defer(lambda: lifetime.destroy(ctx, storage))
        abandoning.hold(ctx, variable, storage)
    return storage
