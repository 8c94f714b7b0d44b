"""Instances of parameterized derived types.

    type :: vector(k, n)          type(vector(8, 3))   a plain type: n = 3, and real(8) :: x(3)
      integer, kind :: k          type(vector(8, *))   the open one: n, and real(8) :: x(n)
      integer, len :: n
      real(k) :: x(n)
    end type

Each is made by analyzing the definition in a scope where the parameters have their values.
"""

from dataclasses import replace
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.derived import definitions, templates
from ftn.semantics.declarations.part import Part
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.operands import analyze_scalar, require_constant
from ftn.semantics.tree import Category, DerivedType, Expr, Length, Type, Variable
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

MAX_INSTANCES = 1000  # of one type: a definition can ask for ever more kinds of itself

_Values = dict[str, Expr | Length]


def instantiate(origin: DerivedType, spec: syntax.TypeSpec, indirect: bool, ctx: Context) -> Type:
    """The type, whose components may be still to add. An `indirect` one is always open."""
    kinds, lengths = _with_defaults(origin, _given(origin, spec, ctx), spec.loc, ctx)
    derived = _instance(origin, kinds, {}, spec.loc, ctx)
    constants = {name: each for name, each in lengths.items() if isinstance(each, tree.Constant)}
    if constants and len(constants) == len(lengths) and not indirect:
        return Type(Category.DERIVED, derived=_instance(origin, kinds, constants, spec.loc, ctx))
    polymorphic = spec.name == "class"
    return Type(Category.DERIVED, 0, None, derived, polymorphic, lengths=tuple(lengths.values()))


def _given(origin: DerivedType, spec: syntax.TypeSpec, ctx: Context) -> _Values:
    names, given, has_keyword = templates.parameter_names(origin), _Values(), False
    for position, node in enumerate(spec.parameters or ()):
        if isinstance(node, syntax.Keyword):
            name, node, has_keyword = node.name, node.value, True
        elif has_keyword:
            raise CompileError(node.loc, "a type parameter after one with a keyword needs one too")
        elif position < len(names):
            name = names[position]
        else:
            count = f"{len(names)} parameter{'' if len(names) == 1 else 's'}"
            raise CompileError(node.loc, f"the type '{origin.name}' has only {count}")
        if name not in names:
            message = f"the type '{origin.name}' has no parameter '{name}'"
            raise CompileError(node.loc, message + did_you_mean(name, names))
        if name in given:
            raise CompileError(node.loc, f"the type parameter '{name}' is given twice")
        if isinstance(node, syntax.Star | syntax.Triplet):
            given[name] = Length.ASSUMED if isinstance(node, syntax.Star) else Length.DEFERRED
        else:
            given[name] = analyze_scalar(node, ctx, Category.INTEGER, "a type parameter")
    return given


def _scope(origin: DerivedType, parameters: list[Variable]) -> tree.Scope:
    assert origin.template is not None
    names = templates.environment(origin.template) | {each.name: each for each in parameters}
    no_rules: dict[str, Type | None] = dict.fromkeys("abcdefghijklmnopqrstuvwxyz$_")
    return tree.Scope(tree.ScopeKind.INTERFACE, origin.name, names=names, implicit=no_rules)


def _named_constants(values: dict[str, Expr]) -> list[Variable]:
    return [
        Variable(name, value.loc, value.type, parameter=True, init=value)
        for name, value in values.items()
    ]


def _with_defaults(
    origin: DerivedType, given: _Values, loc: Location, ctx: Context
) -> tuple[dict[str, Expr], _Values]:
    """All the kinds and all the lengths, inherited ones first."""
    if origin.template is None:
        return {}, {}
    kinds, lengths = _with_defaults(origin.parent, given, loc, ctx) if origin.parent else ({}, {})
    for item, entity in templates.own_parameters(origin.template.definition):
        name, value = entity.name, given.get(entity.name)
        with ctx.subprogram(_scope(origin, _named_constants(kinds))):
            assert item.type is not None
            type = analyze_type_spec(item.type, ctx)
            if value is None and entity.init is not None:
                value = analyze_scalar(entity.init, ctx, Category.INTEGER, "a type parameter")
                value = require_constant(value)
        if value is None:
            raise CompileError(loc, f"the type '{origin.name}' needs a value for '{name}'")
        if item.attributes[0].name == "len":
            lengths[name] = value if isinstance(value, Length) else convert(value, type, ctx)
        elif isinstance(value, Length):
            raise CompileError(loc, f"the kind parameter '{name}' cannot be '{value.value}'")
        else:
            kinds[name] = convert(require_constant(value), type, ctx)
    return kinds, lengths


def _instance(
    origin: DerivedType,
    kinds: dict[str, Expr],
    lengths: dict[str, tree.Constant],
    loc: Location,
    ctx: Context,
) -> DerivedType:
    """Without `lengths`, the open one. The values may include those of an extension."""
    if origin.template is None:
        return origin
    names = templates.parameter_names(origin)
    arguments = {name: value for name, value in (kinds | lengths).items() if name in names}
    key = tuple(tree.constant_int(value) or 0 for value in arguments.values())
    instances = tree.instances_of(origin)
    if key in instances:
        return instances[key]
    if len(instances) >= MAX_INSTANCES and not lengths:
        raise CompileError(loc, f"'{origin.name}' is used with more than {MAX_INSTANCES} kinds")
    suffix = "".join(f"_{number}" for number in key).replace("-", "M")
    derived = DerivedType(origin.name, origin.loc, f"{origin.link_name}_OF{suffix}")
    derived.scope, derived.origin, derived.arguments = origin.scope, origin, arguments
    derived.abstract, derived.sequence = origin.abstract, origin.sequence
    if arguments.keys() & lengths.keys():
        derived.opened = _instance(origin, kinds, {}, loc, ctx)
    if origin.parent is not None:
        derived.parent = _instance(origin.parent, kinds, lengths, loc, ctx)
    _add_parameters(derived, origin.template.definition, ctx)
    templates.share_procedures(derived)
    derived.pending = partial(_define, derived, loc, ctx)
    instances[key] = derived
    if ctx.unfinished_types:
        ctx.waiting_types.append(derived)
    return derived


def _add_parameters(derived: DerivedType, stmt: syntax.DerivedType, ctx: Context) -> None:
    """The components that hold the parent and the lengths, which a pointer to the type needs."""
    assert derived.origin is not None
    if (parent := derived.parent) is not None:
        derived.length_parameters += parent.length_parameters
        inherited = [tree.reference(each, each.loc) for each in parent.length_parameters]
        type = Type(Category.DERIVED, derived=parent)
        type = replace(type, lengths=tuple(inherited)) if parent.is_open else type
        (word,) = (each.word for each in stmt.attributes if each.name == "extends")
        derived.components.append(Variable(word or "", stmt.loc, type, scope=derived.scope))
    with ctx.subprogram(_scope(derived.origin, _named_constants(derived.arguments))):
        for item, entity in templates.own_parameters(stmt):
            if item.type is not None and item.attributes[0].name == "len":
                holder = Variable(entity.name, entity.loc, analyze_type_spec(item.type, ctx))
                holder.scope, holder.type_parameter = derived.scope, True
                holder.init = derived.arguments.get(entity.name)
                derived.components.append(holder)
                derived.length_parameters.append(holder)


def _define(derived: DerivedType, used: Location, ctx: Context) -> None:
    origin = derived.origin
    assert origin is not None and origin.template is not None
    scope = _scope(origin, [*derived.length_parameters, *_named_constants(derived.arguments)])
    part, statements = Part(ctx, scope), origin.template.definition.components

    def define() -> None:
        for needed in filter(None, (derived.parent, derived.opened)):
            ctx.complete(needed)
        items = [item for item in statements if not templates.is_parameter_statement(item)]
        definitions.add_components(derived, items, part)
        definitions.lay_out(derived)

    reported = len(ctx.diagnostics.items)
    with definitions.unfinished(derived, ctx), ctx.subprogram(scope):
        derived.erroneous = not part.attempt(define)
    for component in derived.components:
        component.scope = origin.scope
    part.run(part.when_complete)
    if derived.arguments:
        note, items = (used, f"'{derived.spelling}' is used here"), ctx.diagnostics.items
        is_imported = origin.template.definition.loc == statements[0].loc if statements else False
        items[reported:] = [  # all that a module file holds lies at the USE statement
            replace(each, loc=used) if is_imported else replace(each, notes=[*each.notes, note])
            for each in items[reported:]
        ]
