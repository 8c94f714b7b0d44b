"""Intrinsic assignment of objects of any type, for statements and for directives alike."""

from dataclasses import replace

from ftn.ir.builder import FALSE, Operand
from ftn.ir.core import Value
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    Scalar,
    Storage,
    lower_bounds,
)
from ftn.lower.objects import descriptors, lifetime, parameterized, structures, type_info
from ftn.lower.values import arrays
from ftn.semantics import tree


def assign(
    ctx: Context, target: Storage | ArrayValue, value: Lowered | Mutable, finalize: bool = True
) -> None:
    """Intrinsic assignment, of a value that does not overlap an array target.

    Between two allocatables the allocation status is copied too, and between two pointers only
    the association.
    """
    if isinstance(value, Mutable) and isinstance(target, Mutable):
        _assign_mutable(ctx, target, value)
        return
    if isinstance(value, Mutable):
        value = descriptors.read(ctx, value)
    if isinstance(target, Mutable):
        _assign_allocatable(ctx, target, value)
        return
    if finalize and isinstance(target, Entity) and target.dims and _has_array_finalizer(target):
        lifetime.destroy(ctx, target)
        lifetime.construct(ctx, target, value)
        return
    if isinstance(target, Entity):
        target, value = lifetime.in_one_loop(ctx, target, value)
    source, locate = arrays.broadcast(ctx, value), arrays.broadcast(ctx, target, keep_address=True)
    ordered = arrays.is_ordered(value) or lifetime.needs_destroying(target.type)
    ordered |= structures.needs(target.type.derived, "assign")
    sides = [side for side in (target, value) if arrays.is_array(side)]
    with ctx.for_each(arrays.common_extents(ctx, sides), ordered) as indices:
        scalar, element = source(indices), locate(indices)
        assert isinstance(element, Entity)
        _assign_element(ctx, element, scalar, finalize)


def move(ctx: Context, target: Entity, spent: Entity) -> None:
    """Assign a scalar structure by taking over the allocations of a temporary."""
    lifetime.destroy(ctx, target)
    lifetime.copy_bits(ctx, target, spent)
    lifetime.initialize(ctx, spent)


def _has_array_finalizer(target: Entity) -> bool:
    derived = target.type.derived
    return structures.needs(derived, "destroy") and not structures.needs(derived, "assign")


def _assign_element(ctx: Context, target: Entity, source: Scalar, finalize: bool) -> None:
    function = structures.helper(ctx, target.type.derived, "assign")
    if function is None and not lifetime.needs_destroying(target.type):
        lifetime.copy_bits(ctx, target, source)
        return
    # The source may be the target, or part of it: copy it whole before the target ends.
    copy = lifetime.temporary(ctx, target)
    lifetime.construct(ctx, copy, source)
    if function is None or target.type.polymorphic:
        lifetime.destroy(ctx, target, finalize)
        lifetime.copy_bits(ctx, target, copy)
        return
    assert target.type.derived is not None
    if finalize and structures.is_finalizable(target.type.derived):
        lifetime.destroy(ctx, target)
    ctx.b.call(function, None, target.address, lifetime.own(ctx, copy).address)


def _assign_mutable(ctx: Context, target: Mutable, source: Mutable) -> None:
    current = descriptors.read(ctx, source)
    if target.variable.pointer:
        descriptors.associate(ctx, target, current)
        return
    present, absent = ctx.b.if_else(ctx.b.not_null(current.address))
    with ctx.inside(present):
        _assign_allocatable(ctx, target, current)
    with ctx.inside(absent):
        lifetime.destroy(ctx, target)


def fit(ctx: Context, target: Mutable, value: Lowered) -> tuple[Entity, Value]:
    """Reallocate, if it cannot hold the value. Gives its elements' form, and whether it is new."""
    b, variable = ctx.b, target.variable
    current = descriptors.read(ctx, target)
    form = lifetime.element_form(ctx, target, arrays.form_of(ctx, value, variable.type))
    is_array = isinstance(value, ArrayValue) or (isinstance(value, Entity) and bool(value.dims))
    extents, lowers = current.extents, [dim.lower for dim in current.dims]
    differences: list[Operand] = []
    if is_array:
        assert not isinstance(value, Value)
        pairs = zip(extents, value.extents, strict=True)
        differences += [b.compare("/=", old, new) for old, new in pairs]
        extents = value.extents
        lowers = lower_bounds(b, value)
    if current.lengths is not None:
        pairs = zip(current.lengths, parameterized.lengths_of(ctx, form), strict=False)
        differences += [b.compare("/=", old, new) for old, new in pairs]
    if variable.type.polymorphic or variable.type.length is tree.Length.DEFERRED:
        differences.append(b.compare("/=", current.size, form.size))
    if current.type_info is not None:
        differences.append(b.compare("/=", current.type_info, type_info.of_entity(ctx, form)))
    differs: Value = FALSE
    for difference in differences:
        differs = b.or_(differs, difference)
    is_new = b.or_(b.is_null(current.address), differs)
    with ctx.if_(is_new):
        if variable.rank and not is_array:
            message = f"'{variable.name}' is not allocated, and a scalar cannot give it a shape"
            checks.fail_if(ctx, b.is_null(current.address), message)
        if not lifetime.refuse_if_fixed(ctx, target):
            lifetime.destroy(ctx, target)
            fresh = lifetime.shaped(ctx, form, extents, lowers)
            fresh = lifetime.allocate(ctx, target, fresh)
            # The host cannot write to the device, and a polymorphic value is constructed whole.
            if not (variable.type.polymorphic or variable.residence == "device"):
                lifetime.initialize(ctx, fresh)
    return form, is_new


def _assign_allocatable(ctx: Context, target: Mutable, value: Lowered) -> None:
    b, variable = ctx.b, target.variable
    form, is_new = fit(ctx, target, value)
    entity = descriptors.read(ctx, target)
    if not lifetime.needs_destroying(variable.type):
        assign(ctx, entity, value)
    elif structures.needs(variable.type.derived, "assign") and not variable.type.polymorphic:
        assign(ctx, entity, value, finalize=False)
    else:
        with ctx.if_(b.not_(is_new)):
            lifetime.destroy(ctx, entity)
        lifetime.construct(
            ctx,
            replace(
                entity, type=form.type, size=form.size, length=form.length, lengths=form.lengths
            ),
            value,
        )
