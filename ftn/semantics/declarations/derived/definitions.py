"""Derived type definitions: components and their layout."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import link_names
from ftn.semantics.declarations.derived import bindings, structures, templates
from ftn.semantics.declarations.objects import attributes, checks, coarrays, entities
from ftn.semantics.declarations.part import Declared, Part, redeclared
from ftn.semantics.declarations.type_specs import find_derived_type
from ftn.semantics.tree import Category, DerivedType, Type, Variable
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.per_compilation import cache_per_compilation

MAX_COMPONENTS = 1 << 18
_COMPONENT_ATTRIBUTES = frozenset(
    [
        "allocatable",
        "pointer",
        "contiguous",
        "public",
        "private",
        "external",
        "pass",
        "nopass",
        *("device", "managed", "unified", "pinned", "texture"),
    ]
)


def gather_derived_type(stmt: syntax.DerivedType, part: Part) -> None:
    name, loc = stmt.name.name, stmt.name.loc
    words = {a.name for a in attributes.take_access(stmt.attributes, name, loc, part)}
    link_name = link_names.of_type(part.scope, name, loc, part.ctx)
    derived = DerivedType(name, loc, link_name, scope=part.scope)
    derived.abstract, derived.bind_c = "abstract" in words, "bind" in words
    derived.sequence = "sequence" in bindings.bare_attributes(stmt.components)
    generic = part.scope.names.get(name)
    if stmt.is_structure:
        structures.declare(derived, part)
    elif isinstance(generic, tree.Generic) and generic.derived is None:
        generic.derived = derived
    else:
        part.add(derived)

    def define() -> None:
        with unfinished(derived, part.ctx):
            derived.erroneous = not part.attempt(partial(_define, derived, stmt, part))

    derived.pending = define
    part.types.append(derived)
    if stmt.parameters or "extends" in words:
        part.when_named.append(partial(_find_template, derived, stmt, part))


def _find_template(derived: DerivedType, stmt: syntax.DerivedType, part: Part) -> None:
    """A pointer component needs the parameters of a type that is defined further down."""
    extended = [each.word for each in stmt.attributes if each.name == "extends"]
    parent = part.ctx.peek(extended[0] or "", stmt.loc) if extended else None
    parent = parent.derived if isinstance(parent, tree.Generic) else parent
    if stmt.parameters or (isinstance(parent, DerivedType) and parent.template):
        derived.parent = parent if isinstance(parent, DerivedType) else None
        if not part.attempt(partial(templates.declare, derived, stmt, part)):
            derived.erroneous, derived.pending = True, None


@contextmanager
def unfinished(derived: DerivedType, ctx: Context) -> Iterator[None]:
    """While a type gets its components. What they only point to is defined afterwards."""
    ctx.unfinished_types.add(derived)
    yield
    ctx.unfinished_types.remove(derived)
    while ctx.waiting_types and not ctx.unfinished_types:
        with suppress(AlreadyReportedError):
            ctx.complete(ctx.waiting_types.pop())


def _define(derived: DerivedType, stmt: syntax.DerivedType, part: Part) -> None:
    for attribute in stmt.attributes:
        if attribute.name == "extends":
            _extend(derived, attribute, part)
    if derived.abstract and (derived.sequence or derived.bind_c):
        raise CompileError(derived.loc, "a SEQUENCE or BIND(C) type cannot be ABSTRACT")
    if stmt.is_structure:
        add_components(derived, list(structures.fields(stmt.components)), part)
        structures.lay_out(derived, stmt.components)
    elif derived.template is None:
        add_components(derived, stmt.components, part)
        lay_out(derived)
    bindings.define_bindings(derived, stmt.bindings, part)
    if derived.template is not None:
        templates.finish(derived, part)


def add_components(derived: DerivedType, items: list[syntax.Stmt], part: Part) -> None:
    taken = {component.name: component for component in bindings.all_components(derived)}
    private = "private" in bindings.bare_attributes(items)
    sound = True
    for item in items:
        if not isinstance(item, syntax.Declaration | syntax.ProcedureDeclaration):
            raise CompileError(item.loc, "this statement cannot stand among a type's components")
        for entity in item.entities:
            add = partial(_add_component, derived, item, entity, private, taken, part)
            sound &= part.attempt(add)
    if not sound:
        raise AlreadyReportedError
    if _component_count(derived) > MAX_COMPONENTS:
        message = (
            f"'{derived.name}' has more than {MAX_COMPONENTS} components, nested ones included"
        )
        raise CompileError(derived.loc, message)


@cache_per_compilation
def _component_count(derived: DerivedType) -> int:
    nested = (c.type.derived for c in derived.components if not (c.pointer or c.allocatable))
    return len(derived.components) + sum(map(_component_count, filter(None, nested)))


def _extend(derived: DerivedType, attribute: syntax.Attribute, part: Part) -> None:
    assert attribute.word is not None
    parent = find_derived_type(attribute.word, attribute.loc, part.ctx)
    if parent in part.ctx.unfinished_types:
        raise CompileError(attribute.loc, f"the type '{derived.name}' cannot extend itself")
    part.ctx.complete(parent)
    for type in (parent, derived):
        if not tree.is_extensible(type):
            what = "an enumeration" if type.enumeration else "SEQUENCE or BIND(C)"
            message = f"'{type.name}' is {what}, so it takes no part in extension"
            raise CompileError(attribute.loc, message)
    derived.parent = parent
    parent_type = Type(Category.DERIVED, derived=parent)
    derived.components.append(Variable(attribute.word, attribute.loc, parent_type))
    derived.components[0].scope = part.scope


def _add_component(
    derived: DerivedType,
    stmt: syntax.Declaration | syntax.ProcedureDeclaration,
    entity: syntax.Entity,
    private: bool,
    taken: dict[str, Variable],
    part: Part,
) -> None:
    declared = Declared(entity.name, entity.loc)
    if isinstance(stmt, syntax.Declaration):
        attributes.describe(declared, stmt.type, stmt.attributes, entity)
    else:
        attributes.describe_procedure(declared, stmt, stmt.attributes, entity)
    given = declared.attributes
    for word in sorted(given.keys() - _COMPONENT_ATTRIBUTES):
        raise CompileError(given[word].loc, f"a component cannot have {word.upper()}")
    attributes.check_conflicts(declared)
    is_filler = entity.name == "%fill"
    if is_filler and not derived.is_structure:
        raise CompileError(entity.loc, "%FILL belongs in a STRUCTURE")
    earlier = None if is_filler else taken.get(entity.name)
    if earlier is not None and not (earlier.private and earlier.scope is not part.scope):
        raise redeclared(entity.name, entity.loc, earlier.loc)

    component = Variable(entity.name, entity.loc, tree.VOID, scope=part.scope)
    component.private = "private" in given or (private and "public" not in given)
    if "private" in given or "public" in given:
        part.ctx.diagnostics.nonstandard(component.loc, "an accessibility for one component", 2003)
    entities.fill(component, declared, part.ctx, component=True)
    if entity.data is not None:
        structures.initialize(component, entity.data, part.ctx)
    checks.check_component(component, derived.length_parameters)
    indirect = component.pointer or component.allocatable
    if component.type.derived in part.ctx.unfinished_types and not indirect:
        message = f"'{entity.name}' must be a pointer or allocatable, or the type would hold itself"
        raise CompileError(entity.loc, message)
    if derived.bind_c and indirect:
        message = f"'{entity.name}' cannot be a pointer or allocatable in a BIND(C) type"
        raise CompileError(entity.loc, message)
    if interface := component.type.interface:
        component.passed_object = bindings.passed_object(derived, interface, given, entity, part)
    if component.coshape:
        coarrays.check_component(component, derived)
    derived.components.append(component)
    taken[entity.name] = component


def lay_out(derived: DerivedType) -> None:
    """As C lays out a structure, but for what the length parameters give a size."""
    end = 0
    for component in tree.in_storage_order(derived):
        alignment = tree.storage_alignment(component)
        component.offset = align(end, alignment)
        size = tree.storage_size(component)
        if end < 0:
            component.offset = -1
        if end < 0 or size is None:
            component.marks["varies_in"] = derived
        end = -1 if end < 0 or size is None else component.offset + size
        derived.alignment = max(derived.alignment, alignment)
    derived.size = align(max(end, 0), derived.alignment)


def align(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
