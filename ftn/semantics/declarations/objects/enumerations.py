"""ENUM and ENUMERATION TYPE: named constants that count on from one another."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import link_names
from ftn.semantics.declarations.objects import attributes
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions import enumerations
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.operands import analyze_expression, constant_integer
from ftn.semantics.tree import Category, Variable
from ftn.support.diagnostics import CompileError


def gather_enum(stmt: syntax.Enum, part: Part) -> None:
    derived = _declare_type(stmt, stmt.name, part) if stmt.name else None
    is_ordinal = derived is not None and derived.enumeration == "ordinal"

    def build_all() -> None:
        for entity in stmt.enumerators:
            part.scope.pending.pop(entity.name, None)
        value = 0 if is_ordinal else -1
        for entity in stmt.enumerators:
            value += 1
            with part.ctx.inside(part.scope), part.ctx.diagnostics.recovering():
                if entity.init is not None:
                    value = _stated_value(entity.init, part.ctx)
                if not -(2**31) <= value < 2**31:
                    raise CompileError(entity.loc, f"{value} does not fit an enumerator")
            init: tree.Expr = tree.integer_constant(value, entity.loc, tree.INTEGER4)
            if derived is not None and is_ordinal:
                init = enumerations.from_number(tree.Type(Category.DERIVED, derived=derived), init)
            constant = Variable(entity.name, entity.loc, init.type, parameter=True, init=init)
            part.attempt(partial(part.add, constant))

    for entity in stmt.enumerators:
        part.scope.pending[entity.name] = build_all


def _stated_value(node: syntax.Expr, ctx: Context) -> int:
    if isinstance(node, syntax.BozLiteral):
        return tree.constant_int(convert(analyze_expression(node, ctx), tree.INTEGER4, ctx)) or 0
    return constant_integer(node, ctx, "an enumerator")


def _declare_type(stmt: syntax.Enum, name: syntax.Name, part: Part) -> tree.DerivedType:
    part.ctx.diagnostics.nonstandard(stmt.loc, "a named enumeration", since=2023)
    link_name = link_names.of_type(part.scope, name.name, name.loc, part.ctx)
    derived = tree.DerivedType(name.name, name.loc, link_name, size=4, alignment=4)
    derived.components = [Variable("_number", name.loc, tree.INTEGER4, scope=part.scope)]
    derived.bind_c, derived.enumerators = stmt.attributes is None, len(stmt.enumerators)
    derived.enumeration = "interoperable" if derived.bind_c else "ordinal"
    if not stmt.enumerators:
        raise CompileError(stmt.loc, f"'{name.name}' needs at least one enumerator")
    attributes.take_access(stmt.attributes or [], name.name, name.loc, part)
    for access in stmt.attributes or ():  # it is the default for the enumerators too
        for entity in stmt.enumerators:
            step = partial(_default_access, entity.name, access.name == "public", part)
            part.when_named.append(step)
    generic = part.scope.names.get(name.name)
    if isinstance(generic, tree.Generic) and generic.derived is None:
        generic.derived, derived.scope = derived, part.scope
    else:
        part.add(derived)
    return derived


def _default_access(name: str, is_public: bool, part: Part) -> None:
    part.scope.access.setdefault(name, is_public)
