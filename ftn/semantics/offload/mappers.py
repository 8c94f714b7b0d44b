"""OpenMP's `map` clause, and the mappers that say what mapping a derived type means."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Map, Mapper
from ftn.semantics.offload.state import state_of
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

MAP_TYPES = {
    "tofrom": ["to", "from"],
    "to": ["to"],
    "from": ["from"],
    "alloc": [],
    "storage": [],  # the new name of `alloc` and `release`
    "release": [],
    "delete": ["delete"],
}
_STRUCTURED = ("tofrom", "to", "from", "alloc")
# The first is the default.
_ALLOWED = {
    "target enter data": ("to", "alloc", "tofrom"),
    "target exit data": ("from", "release", "delete", "tofrom"),
}


def _key(identifier: str, derived: tree.DerivedType) -> str:
    return f"!mapper {identifier} {derived.link_name}"


def _declared(identifier: str, derived: tree.DerivedType, loc: Location, ctx: Context) -> object:
    """One for assumed lengths serves constant ones too."""
    exact = ctx.lookup(_key(identifier, derived), loc)
    return exact or ctx.lookup(_key(identifier, derived.identity), loc)


def analyze_map(clause: syntax.Clause, directive: str, ctx: Context) -> list[Map]:
    """Also the `to` and `from` of `target update`, which move whatever part is present."""
    modifiers = {modifier.name: modifier for modifier in clause.modifiers}
    if clause.name == "map":
        flags = list(MAP_TYPES[_map_type(clause, directive)])
    else:
        flags = [clause.name, "implicit"]
    flags += [name for name in ("always", "present", "self") if name in modifiers]
    found = maps.items(clause, flags, ctx)
    for each in found:
        each.mapper = _mapper_of(each.object, modifiers.get("mapper"), ctx)
    return found


def _map_type(clause: syntax.Clause, directive: str) -> str:
    allowed = _ALLOWED.get(directive, _STRUCTURED)
    given = [modifier for modifier in clause.modifiers if modifier.name in MAP_TYPES]
    if len(given) > 1:
        raise CompileError(given[1].loc, "a map clause has only one map type")
    if given and given[0].name not in (*allowed, "storage"):
        choices = ", ".join(allowed)
        message = f"'{directive}' does not take the map type '{given[0].name}', only {choices}"
        raise CompileError(given[0].loc, message)
    return given[0].name if given else allowed[0]


def _mapper_of(item: tree.Expr, modifier: syntax.Modifier | None, ctx: Context) -> Mapper | None:
    name = modifier.arguments[0] if modifier and modifier.arguments else None
    if not isinstance(name, syntax.Name) or name.name == "default":
        return default_mapper(item.type, item.loc, ctx)
    mapper = item.type.derived and _declared(name.name, item.type.derived, name.loc, ctx)
    if not isinstance(mapper, Mapper):
        raise CompileError(name.loc, f"there is no mapper '{name.name}' for {item.type}")
    return mapper


def default_mapper(type: tree.Type, loc: Location, ctx: Context) -> Mapper | None:
    """None where mapping an object's own bytes is all there is to do."""
    derived = type.derived
    if derived is None:
        return None
    declared = _declared("default", derived, loc, ctx)
    if isinstance(declared, Mapper):
        return declared
    implied = state_of(ctx).implied_mappers
    if (ctx.scope, derived) not in implied:
        variable = tree.Variable(derived.name, loc, tree.Type(type.category, derived=derived))
        mapper = implied[ctx.scope, derived] = Mapper("default", loc, variable)
        _map_components(mapper, derived, ctx)
        if len(mapper.maps) == 1:
            implied[ctx.scope, derived] = None
    return implied[ctx.scope, derived]


def _map_components(mapper: Mapper, derived: tree.DerivedType, ctx: Context) -> None:
    """Allocatable components are mapped with their object, and pointer targets are not."""
    loc = mapper.loc
    whole = tree.reference(mapper.variable, loc)
    mapper.maps.append(Map(loc, whole, ["to", "from"]))
    for component in derived.components:
        inner = None if component.pointer else default_mapper(component.type, loc, ctx)
        if component.allocatable or inner is not None:
            shape = tree.declared_shape(component)
            part = tree.ComponentRef(loc, component.type, shape, whole, component)
            mapper.maps.append(Map(loc, part, ["to", "from"], inner))


def analyze_declare_mapper(directive: syntax.Directive, ctx: Context) -> None:
    argument = directive.argument
    assert argument is not None and isinstance(argument.arguments[0], syntax.Name)
    type = analyze_type_spec(directive.types[0], ctx)
    if type.derived is None or type.polymorphic:
        raise CompileError(directive.types[0].loc, "a mapper's type must be a derived type")
    identifier = argument.modifiers[0].name if argument.modifiers else "default"
    key = _key(identifier, type.derived)
    if key in ctx.scope.names:
        raise CompileError(directive.loc, f"{type} already has the mapper '{identifier}'")
    variable = tree.Variable(argument.arguments[0].name, argument.loc, type)
    mapper = Mapper(identifier, directive.loc, variable)
    with ctx.nested_scope():
        ctx.declare(variable)
        for clause in directive.clauses:
            mapper.maps += analyze_map(clause, directive.name, ctx)
    variable.scope = None
    if not any(maps.root_of(each.object) is variable for each in mapper.maps):
        raise CompileError(directive.loc, f"the mapper must map '{variable.name}' or a part of it")
    for each in mapper.maps:
        if tree.whole_object(each.object) is variable and each.mapper is not None:
            each.mapper = None if each.mapper.name == "default" else each.mapper
    ctx.scope.names[key] = mapper
