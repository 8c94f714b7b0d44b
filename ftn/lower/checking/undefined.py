"""`-fcheck=undefined`: marking storage that has no value yet, for `watching` to find."""

from ftn.ir.core import Address, Value
from ftn.ir.dialects import fir
from ftn.lower.context import Context, ModuleContext
from ftn.lower.entities import Entity, byte_size, element_at, entity_of
from ftn.lower.objects import presets, statics, structures
from ftn.semantics import tree
from ftn.semantics.tree import Category, Variable
from ftn.support.per_compilation import cache_per_compilation


def _is_marked(type: tree.Type) -> bool:
    if type.derived is None:
        is_text = type.category is Category.CHARACTER and type.kind == 1
        return is_text or (type.is_trivial and type.kind >= 4)
    return not (type.polymorphic or type.is_open) and bool(_marked_components(type.derived))


def _starts_undefined(variable: Variable) -> bool:
    is_set = variable.init is not None or variable.data or variable.type_parameter
    is_apart = variable.allocatable or variable.pointer or variable.equivalenced
    is_set_elsewhere = variable.volatile or variable.coshape is not None
    return not (is_set or is_apart or is_set_elsewhere) and _is_marked(variable.type)


@cache_per_compilation
def _marked_components(derived: tree.DerivedType) -> list[Variable]:
    return [each for each in derived.components if _starts_undefined(each)]


def mark(ctx: Context, entity: Entity) -> None:
    """All of it that default initialization has not set."""
    b, derived = ctx.b, entity.type.derived
    if not _is_marked(entity.type) or entity.descriptor is not None:
        return
    if derived is None and entity.contiguous:
        b.runtime("pyf_undefine", entity.address, byte_size(b, entity))
        return
    with ctx.for_each(entity.extents, ordered=True) as indices:
        address = element_at(b, entity, indices).address
        if derived is None:
            b.runtime("pyf_undefine", address, entity.size)
        else:
            b.call(_marker(ctx, derived), None, address)


def _marker(ctx: Context, derived: tree.DerivedType) -> Address:
    name = f"{derived.link_name}.undefine"
    if ctx.module.first_use(name):
        with ctx.new_function(name, 1, linkage="linkonce") as (inner, (address,)):
            structure = entity_of(ctx.b, structures.type_of(derived), address)
            for each in _marked_components(derived):
                part = structures.component(inner, structure, each)
                assert isinstance(part, Entity)
                mark(inner, part)
    return Address(name)


def mark_variable(ctx: Context, variable: Variable, entity: Entity) -> None:
    is_preset = presets.element(ctx.options, variable) or presets.components(ctx.options, variable)
    if _starts_undefined(variable) and not is_preset:
        mark(ctx, entity)


def mark_on_entry(ctx: Context, variable: Variable) -> None:
    """A result or an INTENT(OUT) dummy, but not of explicit shape: that may overstate its size."""
    storage = ctx.bindings[variable]
    is_sized = tree.is_described(variable) or not (variable.array or variable.type.length)
    is_shared = ctx.procedure is None or variable.storage is not None or variable.no_arg_check
    is_fresh = variable.result or (variable.intent == "out" and is_sized)
    if is_fresh and isinstance(storage, Entity) and not is_shared:
        with ctx.if_(ctx.b.not_null(storage.address)):
            mark_variable(ctx, variable, storage)


def mark_statics(module: ModuleContext) -> None:
    """When the program starts, since marks in an object file would take as much room as data."""
    b, ctx = module.b, Context(module)
    variables = [v for v in module.static_variables if not (v.threadprivate or v.marks)]
    blocks = {
        v.storage.link_name: v
        for v in variables
        if v.storage is not None and v.storage.is_common and v.storage.link_name
    }
    flags = {name: _flag(ctx, name, member) for name, member in blocks.items()}
    with ctx.new_function("statics.undefine", 0, linkage="internal", constructor=True) as (ctx, _):
        for variable in variables:
            b.loc = variable.loc
            if variable.storage is None:
                address = statics.address_of(ctx, variable)
                mark_variable(ctx, variable, structures.static_entity(ctx, variable, address))
        for name, member in blocks.items():
            if not module.statics[name].is_defined and _holds_only_numbers(member):
                size = module.statics[name].op.size
                b.runtime("pyf_undefine_common", statics.start_of(ctx, member), size, flags[name])


def _holds_only_numbers(member: Variable) -> bool:
    assert member.storage is not None
    members = member.storage.members
    return all(each.type.derived is None and not (each.pointer or each.marks) for each in members)


def _flag(ctx: Context, name: str, member: Variable) -> Value:
    """A byte that tells every file whether one of them gives a common block initial values."""
    has_values = ctx.module.statics[name].is_defined or not _holds_only_numbers(member)
    attrs = {"linkage": "weak", "init": [b"\1"]} if has_values else {"linkage": "common"}
    ctx.b.symbol(fir.Global, f"{name}.has_values", size=1, align=1, **attrs)
    return Address(f"{name}.has_values")
