"""Describes variables for the debugger, as plain data that code generation turns into DWARF."""

from collections.abc import Iterable, Mapping, Sequence

from ftn.ir.builder import ONE
from ftn.ir.core import NULL, Value, constant_of
from ftn.ir.debug_types import AllocationState, DebugType, Member, Structure
from ftn.ir.dialects import fir
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Storage
from ftn.lower.objects import descriptors, structures
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category, ScopeKind, Variable

_ENCODINGS = {
    Category.UNSIGNED: "unsigned",
    Category.INTEGER: "signed",
    Category.LOGICAL: "boolean",
    Category.REAL: "float",
    Category.COMPLEX: "complex_float",
}
_ADDRESS: DebugType = {
    "form": "number",
    "name": "address",
    "encoding": "unsigned",
    "size": tree.POINTER_SIZE,
}


def _element(ctx: Context, type: tree.Type) -> DebugType:
    size = tree.type_size(type) or 0
    if type.category in _ENCODINGS:
        name = f"{type.category.name.lower()}(kind={type.kind})"
        return {"form": "number", "name": name, "encoding": _ENCODINGS[type.category], "size": size}
    if type.category is Category.CHARACTER:
        return {"form": "text", "size": size or type.kind}
    if type.derived is None:
        return _ADDRESS
    derived, module = type.derived, ctx.b.module
    if derived.link_name not in module.structures:
        structure = Structure(name=derived.name, size=derived.size, members=[])
        module.structures = {**module.structures, derived.link_name: structure}
        structure["members"] = [
            _member(ctx, each, each.offset)
            for each in derived.components
            if each.offset >= 0 and tree.storage_size(each) is not None
        ]
    return {"form": "structure", "key": derived.link_name}


def _member(ctx: Context, variable: Variable, offset: int) -> Member:
    return Member(name=variable.name, offset=offset, type=_stored(ctx, variable))


def _described(
    ctx: Context, type: tree.Type, rank: int, state: AllocationState = "allocated"
) -> DebugType:
    """What a descriptor describes."""
    if rank:
        at = [descriptors.dimension_offset(position) for position in range(rank)]
        element = _element(ctx, type)
        return {"form": "described array", "of": element, "dimensions_at": at, "state": state}
    if type.category is Category.CHARACTER:
        return {"form": "described text", "size_at": descriptors.ELEMENT_SIZE}
    return {"form": "pointer", "of": _element(ctx, type)}


def _stored(ctx: Context, variable: Variable) -> DebugType:
    """An allocatable, a pointer, or anything of constant size."""
    if variable.type.category is Category.PROCEDURE:
        return _ADDRESS
    if variable.allocatable or variable.pointer:
        state: AllocationState = "associated" if variable.pointer else "allocated"
        return _described(ctx, variable.type, variable.rank, state)
    element = _element(ctx, variable.type)
    if not variable.rank:
        return element
    dims = structures.static_entity(ctx, variable, NULL).dims
    bounds = [[constant_of(dim.lower), constant_of(dim.extent)] for dim in dims]
    return {
        "form": "array",
        "of": element,
        "bounds": bounds,
        "size": tree.storage_size(variable) or 0,
    }


def _has_fixed_layout(variable: Variable, entity: Entity) -> bool:
    numbers = [entity.size, *(number for dim in entity.dims for number in dim)]
    is_constant = all(constant_of(number) is not None for number in numbers)
    return is_constant and tree.storage_size(variable) is not None


def _place(ctx: Context, variable: Variable) -> tuple[Value, DebugType]:
    """Where the debugger should look. What varies at run time gets a descriptor for its sake."""
    storage = ctx.storage(variable)
    if not isinstance(storage, Entity) or _has_fixed_layout(variable, storage):
        return storage.address, _stored(ctx, variable)
    if not storage.dims and variable.type.category is not Category.CHARACTER:
        return storage.address, _element(ctx, variable.type)
    if tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
        last = storage.dims[-1]
        storage = storage.at(storage.address, [*storage.dims[:-1], last._replace(extent=ONE)])
    descriptor = descriptors.embox(ctx, storage, polymorphic=False)
    return descriptor, _described(ctx, variable.type, variable.rank)


def _is_data(variable: Variable) -> bool:
    return not (
        variable.parameter
        or variable.cray_pointer is not None
        or variable.type.category is Category.PROCEDURE
        or tree.has_form(variable, ArrayForm.ASSUMED_RANK)
    )


def _describe(ctx: Context, variables: Iterable[Variable], dummies: Sequence[Variable]) -> None:
    for variable in filter(_is_data, variables):
        address, type = _place(ctx, variable)
        argument = dummies.index(variable) + 1 if variable in dummies else None
        ctx.b.op(fir.Declare, [address], variable=variable.name, type=type, argument=argument)


def describe_scope(ctx: Context, scope: tree.Scope) -> None:
    """Describe a scope's variables, which must have storage, and those that it uses of its host."""
    procedure = scope.procedure
    if procedure is None or procedure.body is None or procedure.inner is not scope:
        _describe(ctx, scope.variables, ())
        return
    host = procedure.host.inner if procedure.host else None
    mentioned = tree.variables_in(procedure.body)
    inherited = [v for v in dict.fromkeys(mentioned) if host is not None and v.scope is host]
    count = len(ctx.b.ops)
    _describe(ctx, [*scope.variables, *inherited], procedure.dummies)
    if len(ctx.b.ops) > count and isinstance(last := ctx.b.ops[-1], fir.Declare):
        last.on_entry = True


def describe_rebound(ctx: Context, former: Mapping[Variable, Storage | None]) -> None:
    """Variables that have just been given other storage: private copies, associate names."""
    if ctx.options.opt_level:
        return  # it could change how they reach the threads
    own = ctx.procedure.inner if ctx.procedure else None
    for variable, old in former.items():
        scope = variable.scope
        is_being_declared = (
            old is None and scope and (scope is own or scope.kind is ScopeKind.BLOCK)
        )
        if not is_being_declared and (
            old is None or old.address is not ctx.storage(variable).address
        ):
            _describe(ctx, [variable], ())


def describe_static(ctx: Context, variable: Variable, holder: fir.Global) -> None:
    """A variable of a module, in the global that holds it."""
    if _is_data(variable):
        offset = variable.offset if variable.storage else 0
        holder.debug = [*holder.debug, _member(ctx, variable, offset)]
