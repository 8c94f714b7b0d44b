"""The definition of a parameterized derived type, which `instances` gives values."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.declarations.part import Part, redeclared
from ftn.semantics.tree import DerivedType
from ftn.support.diagnostics import AlreadyReportedError, CompileError


def is_parameter_statement(item: syntax.Stmt) -> bool:
    attributes = item.attributes if isinstance(item, syntax.Declaration) else []
    return any(attribute.name in ("kind", "len") for attribute in attributes)


def own_parameters(stmt: syntax.DerivedType) -> Iterator[tuple[syntax.Declaration, syntax.Entity]]:
    """In the order of their declarations, in which one's default may name another."""
    for item in stmt.components:
        if isinstance(item, syntax.Declaration) and is_parameter_statement(item):
            yield from ((item, entity) for entity in item.entities)


def parameter_names(origin: DerivedType) -> list[str]:
    """In the order in which a type specification gives their values."""
    templates = [each.template for each in tree.ancestry(origin) if each.template]
    return [name.name for each in reversed(templates) for name in each.definition.parameters or ()]


def declare(origin: DerivedType, stmt: syntax.DerivedType, part: Part) -> None:
    part.ctx.diagnostics.nonstandard(stmt.loc, "a parameterized derived type", since=2003)
    if origin.bind_c:
        raise CompileError(origin.loc, "a BIND(C) type cannot have parameters")
    _check_parameters(origin, stmt)
    origin.template = tree.Template(stmt, {})
    own = parameter_names(origin)
    for node in syntax.walk(stmt.components):
        name = node.derived if isinstance(node, syntax.TypeSpec) else None
        name = node.name if isinstance(node, syntax.Name) else name
        if name and name not in own:
            origin.template.environment[name] = tree.Symbol(
                name, node.loc, pending=partial(_look_up, origin, name, part)
            )


def _look_up(origin: DerivedType, name: str, part: Part) -> None:
    assert origin.template is not None
    environment = origin.template.environment
    loc = environment.pop(name).loc
    with part.ctx.inside(part.scope):
        if symbol := part.ctx.peek(name, loc):
            environment[name] = symbol


def environment(template: tree.Template) -> dict[str, tree.Symbol]:
    """Names are looked up only now, since that builds constants, which may need other types."""
    for symbol in list(template.environment.values()):
        if type(symbol) is tree.Symbol and symbol.pending is not None:
            look_up, symbol.pending = symbol.pending, None
            look_up()
    return template.environment


def _check_parameters(origin: DerivedType, stmt: syntax.DerivedType) -> None:
    inherited = parameter_names(origin.parent) if origin.parent else []
    listed: dict[str, syntax.Name] = {}
    for name in stmt.parameters or ():
        if name.name in inherited or listed.setdefault(name.name, name) is not name:
            raise CompileError(name.loc, f"'{origin.name}' already has a parameter '{name.name}'")
    declared: dict[str, syntax.Entity] = {}
    for item, entity in own_parameters(stmt):
        subject = f"the type parameter '{entity.name}'"
        if entity.name not in listed:
            raise CompileError(entity.loc, f"{subject} must be listed after the name of the type")
        if declared.setdefault(entity.name, entity) is not entity:
            raise redeclared(entity.name, entity.loc, declared[entity.name].loc)
        if item.type is None or item.type.name != "integer" or entity.shape or entity.points:
            raise CompileError(entity.loc, f"{subject} must be a scalar integer")
        if len(item.attributes) > 1:
            raise CompileError(entity.loc, f"{subject} takes KIND or LEN, and no other attribute")
    for missing in sorted(listed.keys() - declared.keys()):
        message = f"the type parameter '{missing}' needs a declaration with KIND or LEN"
        raise CompileError(listed[missing].loc, message)
    for other in stmt.components:
        entities = [] if is_parameter_statement(other) else getattr(other, "entities", [])
        for entity in entities:
            if entity.name in (*listed, *inherited):
                message = f"'{entity.name}' is both a parameter and a component of '{origin.name}'"
                raise CompileError(entity.loc, message)


def finish(origin: DerivedType, part: Part) -> None:
    """Once its bindings are known. Instances may have been made before that."""
    assert origin.template is not None
    environment(origin.template)
    instances = tree.instances_of(origin)

    def share() -> None:
        for instance in instances.values():
            share_procedures(instance)

    share()
    part.when_complete.append(share)
    declarations = [item for each in tree.ancestry(origin) for item in _declarations(each)]
    if all(item.attributes[0].name == "len" for item in declarations):
        part.when_built.append(partial(_check_components, origin, part))


def _declarations(derived: DerivedType) -> list[syntax.Declaration]:
    template = derived.template
    return [item for item, _ in own_parameters(template.definition)] if template else []


def _check_components(origin: DerivedType, part: Part) -> None:
    """A type that has no kind parameters has one open instance, whether it is used or not."""
    assumed: list[syntax.Expr] = [syntax.Star(origin.loc) for _ in parameter_names(origin)]
    spec = syntax.TypeSpec(origin.loc, "type", derived=origin.name, parameters=assumed)
    instance = part.ctx.dispatch.instance(origin, spec, True, part.ctx).derived
    assert instance is not None
    with suppress(AlreadyReportedError):
        part.ctx.complete(instance)


def share_procedures(instance: DerivedType) -> None:
    """An instance has its template's bindings, and the finalizers for its kinds."""
    origin = instance.origin
    assert origin is not None
    instance.bindings, instance.generics = origin.bindings, origin.generics
    instance.private_generics = origin.private_generics
    instance.finalizers = [
        final
        for final in origin.finalizers
        if [dummy.type.derived for dummy in final.dummies] == [instance.identity]
    ]
