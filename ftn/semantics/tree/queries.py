"""Questions about constants, types and symbols that need no context."""

from collections.abc import Iterator
from dataclasses import replace

from ftn.semantics.tree.expressions import (
    Constant,
    Expr,
    Shape,
)
from ftn.semantics.tree.symbols import DerivedType, Generic, Procedure, ScopeKind, Symbol, Variable
from ftn.semantics.tree.types import INTEGER8, ArrayForm, Category, Type
from ftn.support.per_compilation import cache_per_compilation
from ftn.support.source import NOWHERE, Location


def integer_constant(value: int, loc: Location = NOWHERE, type: Type = INTEGER8) -> Constant:
    return Constant(loc, type, (), value)


def constant_int(expr: object) -> int | None:
    """The value of a scalar integer constant; None for anything else."""
    if isinstance(expr, Constant) and isinstance(expr.value, int):
        return expr.value
    return None


def constant_length(type: Type) -> int | None:
    length = constant_int(type.length)
    return None if length is None else max(length, 0)


def with_length(type: Type, length: int | None) -> Type:
    return Type(type.category, type.kind, None if length is None else integer_constant(length))


def opened(type: Type) -> Type:
    """Constant length parameters as those of the open type, as pointers and allocatables have."""
    if type.derived is None or type.derived.opened is None:
        return type
    lengths = tuple(each.init for each in type.derived.length_parameters if each.init)
    return replace(type, derived=type.derived.opened, lengths=lengths)


def has_run_time_length(type: Type) -> bool:
    return type.category is Category.CHARACTER and constant_length(type) is None


def trip_count(first: Expr | None, last: Expr | None, step: Expr | None) -> int | None:
    """Of a loop or a triplet, if that is constant. No step is a step of 1."""
    start, stop = constant_int(first), constant_int(last)
    stride = 1 if step is None else constant_int(step)
    if start is None or stop is None or not stride:
        return None
    return max((stop - start + stride) // stride, 0)


def declared_shape(variable: Variable) -> Shape:
    if variable.array is None:
        return ()
    bounds = zip(
        map(constant_int, variable.array.lower),
        map(constant_int, variable.array.upper),
        strict=True,
    )
    return tuple(None if lo is None or hi is None else max(hi - lo + 1, 0) for lo, hi in bounds)


def element_count(shape: Shape) -> int | None:
    count = 1
    for extent in shape:
        if extent is None:
            return None
        count *= extent
    return count


def is_trivial_scalar(variable: Variable) -> bool:
    return variable.array is None and variable.type.is_trivial


def is_plain_scalar(variable: Variable) -> bool:
    """A number or a logical that is neither allocatable nor a pointer."""
    return is_trivial_scalar(variable) and not (variable.allocatable or variable.pointer)


def is_dummy_procedure(variable: Variable) -> bool:
    """One that is no pointer, and so has no storage."""
    return variable.type.category is Category.PROCEDURE and not variable.pointer


def has_form(variable: Variable | None, form: ArrayForm) -> bool:
    return variable is not None and variable.array is not None and variable.array.form is form


def is_described(dummy: Variable) -> bool:
    """Whether its shape comes with the argument."""
    return has_form(dummy, ArrayForm.ASSUMED_SHAPE) or has_form(dummy, ArrayForm.ASSUMED_RANK)


def is_global(variable: Variable) -> bool:
    """Whether it belongs to a module or a common block, where any procedure may reach it."""
    if variable.storage is not None and variable.storage.is_common:
        return True
    scope = variable.scope
    return scope is not None and scope.kind in (ScopeKind.MODULE, ScopeKind.SUBMODULE)


def is_static(variable: Variable) -> bool:
    """Whether it lasts for the whole run, by the standard's rules."""
    in_main = variable.scope is not None and variable.scope.kind is ScopeKind.PROGRAM
    return variable.save or in_main or is_global(variable)


def is_construct_entity(variable: Variable) -> bool:
    """An associate name, or an index of FORALL, DO CONCURRENT or an array constructor."""
    return variable.scope is None or variable.scope.kind is ScopeKind.CONSTRUCT


def is_local_to(variable: Variable, procedure: Procedure) -> bool:
    """Whether the procedure declares it, or one of its BLOCKs does."""
    scope = variable.scope
    while scope is not None and scope.kind is ScopeKind.BLOCK:
        scope = scope.parent
    return scope is procedure.inner


def ancestry(derived: DerivedType | None) -> Iterator[DerivedType]:
    """The type, its parent, and so on."""
    while derived is not None:
        yield derived
        derived = derived.parent


@cache_per_compilation
def instances_of(origin: DerivedType) -> dict[tuple[int, ...], DerivedType]:
    """Those of a parameterized type that have been made or read so far, by their arguments."""
    return {}


def binding_key(derived: DerivedType, slot: int) -> str:
    """The same for a binding and for all that override it."""
    owners = (t for t in ancestry(derived) if any(b.slot == slot for b in t.bindings.values()))
    return f"{[derived, *owners][-1].identity.link_name}%{slot}"


def pointer_key(procedure: Procedure, count: int) -> str:
    """For all that a procedure pointer or a dummy procedure with so many arguments may be."""
    return f"*{'function' if procedure.result else 'subroutine'} {count}"


def pointer_keys(target: Procedure) -> list[str]:
    """Those of the pointers that may point to it. An implicit interface may have 23 arguments."""
    counts = [len(target.dummies)] if target.explicit else range(24)
    return [pointer_key(target, count) for count in counts]


def own_components(derived: DerivedType) -> list[Variable]:
    """All but the parent component."""
    return derived.components[1:] if derived.parent else derived.components


def data_components(derived: DerivedType) -> list[Variable]:
    """Less those that hold length parameters: what a constructor or an I/O list goes through."""
    return [each for each in derived.components if not each.type_parameter]


def owned_components(derived: DerivedType) -> Iterator[Variable]:
    """The components that are part of its value, at any depth, each once."""
    seen, pending = {derived}, [derived]
    while pending:
        for variable in pending.pop().components:
            if not variable.pointer:
                yield variable
                if variable.type.derived is not None and variable.type.derived not in seen:
                    seen.add(variable.type.derived)
                    pending.append(variable.type.derived)


def is_managed_by_default(variable: Variable) -> bool:
    """Whether -gpu=managed applies: not to a string, nor to what may point to other data."""
    type = variable.type
    if not (variable.allocatable or variable.pointer) or variable.residence or type.polymorphic:
        return False
    if variable.coshape:  # it is in memory that the images share
        return False
    if type.derived is None:
        return type.category is not Category.CHARACTER or variable.array is not None
    parts = [type.derived, *(each.type.derived for each in owned_components(type.derived))]
    components = (each for part in parts if part for each in part.components)
    return not any(each.pointer or each.allocatable for each in components)


def has_coarray_component(derived: DerivedType | None) -> bool:
    return derived is not None and any(each.coshape for each in owned_components(derived))


def extends(derived: DerivedType | None, ancestor: DerivedType) -> bool:
    """Whether `derived` is `ancestor` or an extension of it."""
    return any(each.identity is ancestor.identity for each in ancestry(derived))


def interface_of(procedure: Procedure | Variable) -> Procedure:
    interface = procedure if isinstance(procedure, Procedure) else procedure.type.interface
    assert interface is not None
    return interface


def namesake(symbol: Symbol | None, *names: str) -> Symbol | None:
    """Of a generic, the specific that has one of these names, if any; otherwise the symbol."""
    if isinstance(symbol, Generic):
        return next((each for each in symbol.specifics if each.name in names), symbol)
    return symbol


def specification_expressions(variable: Variable) -> list[Expr]:
    """Those of its bounds and length that only run time can evaluate."""
    found: list[object] = [variable.type.length, *variable.type.lengths]
    if variable.array is not None:
        found += [*variable.array.lower, *variable.array.upper]
    return [e for e in found if isinstance(e, Expr) and not isinstance(e, Constant)]


def is_resident(variable: Variable) -> bool:
    """Whether CUDA Fortran's device code and its host code both know where the data is."""
    return variable.residence in ("device", "constant", "managed")


def is_kernel(procedure: Procedure) -> bool:
    """Whether it is a subroutine that CUDA Fortran launches with chevrons."""
    return procedure.execution in ("global", "grid_global")


def has_default_initialization(derived: DerivedType | None) -> bool:
    if derived is None:
        return False
    return any(
        each.init is not None
        or (
            not (each.pointer or each.allocatable) and has_default_initialization(each.type.derived)
        )
        for each in derived.components
    )


def is_assumed_type(type: Type) -> bool:
    return type.category is Category.ANY and not type.polymorphic


def holds_lock_or_event(derived: DerivedType | None) -> bool:
    """Whether it is such a type, or has a component of one."""
    if derived is None:
        return False
    types = [derived, *(each.type.derived for each in owned_components(derived))]
    return any(
        each.name in ("lock_type", "event_type", "notify_type")
        and each.scope is not None
        and each.scope.name == "iso_fortran_env"
        for each in types
        if each is not None
    )


def is_extensible(derived: DerivedType) -> bool:
    return not (derived.sequence or derived.bind_c or derived.enumeration)


def is_enumeration(type: Type) -> bool:
    """An enumeration type, or the type that an ENUM names."""
    return type.derived is not None and type.derived.enumeration is not None


def has_union(derived: DerivedType) -> bool:
    return derived.is_structure and any(each.equivalenced for each in derived.components)
