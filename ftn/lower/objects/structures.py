"""The functions generated for a derived type, which do to its components what `lifetime` does."""

from collections.abc import Callable
from dataclasses import replace

from ftn.ir.aliasing import POINTERS, TARGETS
from ftn.ir.builder import as_value
from ftn.ir.core import Address, Value
from ftn.ir.types import Type
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Mutable,
    Storage,
    contiguous_dims,
    element_at,
    entity_of,
    memory_type,
)
from ftn.lower.objects import assigning, descriptors, lifetime, parameterized, type_info
from ftn.semantics import tree
from ftn.semantics.tree import DerivedType, Variable
from ftn.support.per_compilation import cache_per_compilation

_FEW = 8


def type_of(derived: DerivedType) -> tree.Type:
    return tree.Type(tree.Category.DERIVED, derived=derived)


def static_entity(ctx: Context, variable: Variable, address: Value) -> Entity:
    """A variable or component whose bounds and length are constant."""
    entity = entity_of(ctx.b, variable.type, address)
    if variable.array is not None:
        lowers = [as_value(tree.constant_int(bound) or 0) for bound in variable.array.lower]
        extents = [as_value(extent or 0) for extent in tree.declared_shape(variable)]
        entity.dims = contiguous_dims(ctx.b, entity.size, extents, lowers)
    return entity


def fixed_length(variable: Variable) -> Value | None:
    length = tree.constant_length(variable.type)
    return None if length is None else as_value(length)


def component(ctx: Context, structure: Entity, variable: Variable) -> Storage:
    """Of a scalar."""
    storage, alias = _place(ctx, structure, variable), structure.alias
    if isinstance(storage, Entity):
        storage.alias, storage.volatile = alias, structure.volatile
        return storage
    mutable = storage
    if alias is not None and (variable.pointer or alias == TARGETS):
        mutable.alias, mutable.data_alias = POINTERS, TARGETS
    elif alias is not None:
        mutable.data_alias = alias.component(variable.name)
        mutable.alias = mutable.data_alias.descriptor
    return mutable


def _place(ctx: Context, structure: Entity, variable: Variable) -> Storage:
    derived = structure.type.derived
    is_mutable = variable.allocatable or variable.pointer
    varies = structure.type.is_open and tree.specification_expressions(variable)
    if derived is None or not (varies or variable.offset < 0):
        address = ctx.b.offset(structure.address, variable.offset)
        if is_mutable:
            return Mutable(variable, address, length=fixed_length(variable))
        return static_entity(ctx, variable, address)
    lengths = parameterized.lengths_of(ctx, structure)
    offset = parameterized.offset_of(ctx, variable, derived, lengths)
    address = ctx.b.offset(structure.address, offset)
    if not is_mutable:
        return replace(
            parameterized.component_form(ctx, variable, derived, lengths), address=address
        )
    length, *own = (
        parameterized.evaluate(ctx, each, derived, lengths) if isinstance(each, tree.Expr) else None
        for each in (variable.type.length, *variable.type.lengths)
    )
    return Mutable(variable, address, length=length and ctx.b.max(length, 0), lengths=own)


@cache_per_compilation
def few_numbers(derived: DerivedType) -> list[tuple[int, Type]] | None:
    """Each member's offset and type, if there are only a few integers and reals, with no gaps."""
    if derived.scope and derived.scope.name == "iso_c_binding":
        return None  # LLVM would lose track of an address that is copied as an integer
    if derived.is_open:
        return None
    numbers: list[tuple[int, Type]] = []
    for each in derived.components if derived.size <= 8 * _FEW else ():
        if each.allocatable or each.pointer:
            return None
        if each.type.derived is not None:
            inner = few_numbers(each.type.derived)
        elif (
            each.type.category in (tree.Category.INTEGER, tree.Category.REAL)
            and each.type.kind <= 8
        ):
            inner = [(0, memory_type(each.type))]
        else:
            return None
        if not inner:
            return None
        starts = range(0, tree.storage_size(each) or 0, tree.type_size(each.type) or 1)
        numbers += [(each.offset + start + at, type) for start in starts for at, type in inner]
    ends = [0, *(at + type.size for at, type in numbers)]
    is_packed = ends == [*(at for at, _ in numbers), derived.size]
    return numbers if is_packed and len(numbers) <= _FEW else None


def is_finalizable(derived: DerivedType | None) -> bool:
    """As the standard means it: allocatable components do not count."""
    return derived is not None and (
        bool(derived.finalizers)
        or any(
            is_finalizable(c.type.derived)
            for c in derived.components
            if not (c.pointer or c.allocatable)
        )
    )


@cache_per_compilation
def needs(derived: DerivedType | None, job: str) -> bool:
    """Whether a job has anything to do for the type."""
    if derived is None:
        return False
    if job == "initialize":
        return any(
            c.allocatable
            or c.init is not None
            or (not c.pointer and (c.type.is_open or needs(c.type.derived, job)))
            for c in derived.components
        )
    if job == "destroy":
        return bool(derived.finalizers) or any(
            c.type.polymorphic or (c.type.derived is not None and bool(c.type.derived.finalizers))
            for c in tree.owned_components(derived)
        )
    if job == "assign":
        return any(c.coshape or defined_assignment(c) for c in tree.owned_components(derived))
    return any(c.allocatable for c in tree.owned_components(derived))


def helper(ctx: Context, derived: DerivedType | None, job: str) -> Address | None:
    """The function for a job, if it has anything to do.

    `initialize`, `duplicate` and `release` take an object, `destroy` a descriptor, and `imitate`
    and `assign` two objects: the last is intrinsic assignment where a component has a defined one.
    """
    if derived is None or not needs(derived, job):
        return None
    name = f"{derived.link_name}.{job}"
    if ctx.module.first_use(name):
        with ctx.new_function(
            name, 2 if job in ("assign", "imitate") else 1, linkage="linkonce"
        ) as (inner, args):
            if job == "destroy":
                _destroy(inner, derived, args[0])
            else:
                objects = [entity_of(ctx.b, type_of(derived), arg) for arg in args]
                for variable in derived.components:
                    _COMPONENT_JOBS[job](inner, variable, *objects)
    return Address(name)


def _initialize(ctx: Context, variable: Variable, structure: Entity) -> None:
    storage = component(ctx, structure, variable)
    if isinstance(storage, Entity) and variable.init is not None:
        lifetime.construct(ctx, storage, ctx.lower(variable.init))
    elif isinstance(storage, Entity):
        lifetime.initialize(ctx, storage)
    elif variable.init is None or isinstance(variable.init, tree.Null):
        descriptors.clear(ctx, storage)
    else:
        descriptors.associate(ctx, storage, ctx.entity(variable.init))


def _duplicate(ctx: Context, variable: Variable, structure: Entity) -> None:
    if variable.pointer:
        return
    storage = component(ctx, structure, variable)
    if isinstance(storage, Entity):
        lifetime.duplicate(ctx, storage)
    else:
        lifetime.copy_allocation(ctx, storage, descriptors.read(ctx, storage))


def _imitate(ctx: Context, variable: Variable, copy: Entity, original: Entity) -> None:
    lifetime.imitate(ctx, component(ctx, copy, variable), component(ctx, original, variable))


def _release(ctx: Context, variable: Variable, structure: Entity) -> None:
    if not variable.pointer:
        lifetime.destroy(ctx, component(ctx, structure, variable), finalize=False)


def defined_assignment(variable: Variable) -> tree.Binding | None:
    derived = variable.type.derived
    if derived is None:
        return None
    for name in derived.generics.get("assignment(=)", ()):
        procedure = derived.bindings[name].procedure
        types = [dummy.type for dummy in procedure.dummies]
        accepts = all(
            t.derived is derived or (t.polymorphic and tree.extends(derived, t.derived or derived))
            for t in types
        )
        ranks_fit = all(dummy.rank == variable.rank for dummy in procedure.dummies)
        if accepts and (procedure.elemental or ranks_fit):
            return derived.bindings[name]
    return None


def _assign(ctx: Context, variable: Variable, target: Entity, source: Entity) -> None:
    to, value = component(ctx, target, variable), component(ctx, source, variable)
    if variable.pointer:
        ctx.b.copy(to.address, value.address, tree.storage_size(variable) or 0, overlap=True)
    elif variable.coshape:  # it is allocated on all images or none, so it stays where it is
        left, right = descriptors.read(ctx, to), descriptors.read(ctx, value)
        differ = ctx.b.xor(ctx.b.is_null(left.address), ctx.b.is_null(right.address))
        checks.fail_if(ctx, differ, f"the coarray '{variable.name}' is allocated on one side only")
        with ctx.if_(ctx.b.not_null(left.address)):
            assign_as_component(ctx, variable, left, right)
    else:
        assign_as_component(ctx, variable, to, value)


def assign_as_component(ctx: Context, variable: Variable, to: Storage, value: Storage) -> None:
    """By the type's own assignment if it is bound to one, with the allocation status too."""
    binding = defined_assignment(variable)
    if binding is None and not needs(variable.type.derived, "assign"):
        assigning.assign(ctx, to, value, finalize=variable.allocatable)
        return
    right = descriptors.read(ctx, value)
    if isinstance(to, Mutable):
        lifetime.destroy(ctx, to)
    with ctx.if_(ctx.b.not_null(right.address)):
        left = to if isinstance(to, Entity) else lifetime.allocate_like(ctx, to, right)
        if isinstance(to, Mutable):
            lifetime.initialize(ctx, left)
        if binding is None:
            assigning.assign(ctx, left, right, finalize=False)
            return
        callee = type_info.binding(ctx, left, binding.slot)
        with ctx.for_each(left.extents if binding.procedure.elemental else (), True) as indices:
            pair = [element_at(ctx.b, side, indices) if indices else side for side in (left, right)]
            ctx.dispatch.call(ctx, binding.procedure, pair, callee)


_COMPONENT_JOBS: dict[str, Callable[..., None]] = {
    "initialize": _initialize,
    "duplicate": _duplicate,
    "imitate": _imitate,
    "release": _release,
    "assign": _assign,
}


def _destroy(ctx: Context, derived: DerivedType, descriptor: Value) -> None:
    """In the standard's order: the type's own final subroutine, its components, its parent."""
    b, type = ctx.b, type_of(derived)
    with ctx.temporaries():
        _call_finalizer(ctx, derived, descriptor)
    name = f"{derived.link_name}.destroy-components"
    with ctx.new_function(name, 1, linkage="linkonce") as (inner, args):
        for variable in tree.own_components(derived):
            if not variable.pointer:
                lifetime.destroy(inner, component(inner, entity_of(b, type, args[0]), variable))
    b.runtime("pyf_for_each", descriptor, Address(name))
    if derived.parent is not None:
        objects = descriptors.unbox(ctx, descriptor, type, None)
        lifetime.destroy(ctx, descriptors.as_type(ctx, objects, type_of(derived.parent)))


def _call_finalizer(ctx: Context, derived: DerivedType, descriptor: Value) -> None:

    b, type = ctx.b, type_of(derived)

    def is_for_any_rank(final: tree.Procedure) -> bool:
        return final.elemental or tree.has_form(final.dummies[0], tree.ArrayForm.ASSUMED_RANK)

    saved = b.ops
    for final in sorted(derived.finalizers, key=is_for_any_rank):
        if final.elemental:
            name = f"{derived.link_name}.finalize-element"
            with ctx.new_function(name, 1, linkage="linkonce") as (inner, args):
                ctx.dispatch.call(inner, final, [entity_of(b, type, args[0])])
            b.runtime("pyf_for_each", descriptor, Address(name))
            break
        if is_for_any_rank(final):
            ctx.dispatch.call(ctx, final, [descriptors.unbox(ctx, descriptor, type, None)])
            break
        rank = final.dummies[0].rank
        matches, other = b.if_else(b.compare("==", descriptors.read_rank(ctx, descriptor), rank))
        with ctx.inside(matches):
            ctx.dispatch.call(ctx, final, [descriptors.unbox(ctx, descriptor, type, rank)])
        b.ops = other.ops
    b.ops = saved
