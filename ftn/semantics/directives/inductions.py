"""Induction operators: `+` and `*`, and those of `declare induction`."""

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.directives.nodes import Induction
from ftn.semantics.directives.reductions import special_statement
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.operands import analyze_value
from ftn.semantics.tree import Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_NUMBERS = (tree.Category.INTEGER, tree.Category.REAL, tree.Category.COMPLEX)
_COLLECTORS = {"+": "*", "*": "**"}


def _key(identifier: str, type: Type, step: Type) -> str:
    """One that no Fortran name can have, so that USE always passes it on."""
    return f"!induction {identifier} {type.derived.link_name if type.derived else type} {step}"


def _is_built_in(identifier: str, *types: Type) -> bool:
    return identifier in _COLLECTORS and all(each.category in _NUMBERS for each in types)


def _induction(
    key: str, type: Type, step: Type, collector: syntax.Expr, inductor: syntax.Stmt, ctx: Context
) -> Induction:
    loc = inductor.loc
    typed = {"omp_var": type, "omp_step": step, "omp_idx": tree.INTEGER8}
    value, amount, index = (Variable(name, loc, each) for name, each in typed.items())
    collected = syntax.Assignment(loc, syntax.Name(loc, "omp_step"), collector)
    body = special_statement(collected, [amount, index], ctx)
    body += special_statement(inductor, [value, amount], ctx)
    return Induction(key, loc, value, amount, index, body)


def _built_in(identifier: str, type: Type, step: Type, loc: Location, ctx: Context) -> Induction:
    value, amount, index = (syntax.Name(loc, f"omp_{name}") for name in ("var", "step", "idx"))
    collector = syntax.Binary(loc, _COLLECTORS[identifier], amount, index)
    inductor = syntax.Assignment(loc, value, syntax.Binary(loc, identifier, value, amount))
    return _induction(identifier, type, step, collector, inductor, ctx)


def find(clause: syntax.Clause, item: tree.Expr, ctx: Context) -> tuple[Induction, tree.Expr]:
    """The operator and the step."""
    written = next((each.arguments for each in clause.modifiers if each.name == "step"), None)
    if not written:
        raise CompileError(clause.loc, "'induction' needs a 'step(...)'")
    identifier, step = clause.modifiers[-1].name, analyze_value(written[0], ctx)
    if step.shape or not step.type.is_trivial:
        raise CompileError(step.loc, "the step must be a scalar number or logical")
    if isinstance(found := ctx.lookup(_key(identifier, item.type, step.type)), Induction):
        return found, step
    if not _is_built_in(identifier, item.type, step.type):
        message = f"no induction '{identifier}' is defined for {item.type} and steps of {step.type}"
        raise CompileError(item.loc, message)
    step = convert(step, item.type, ctx)  # so that many steps are not added up in a narrow type
    return _built_in(identifier, item.type, item.type, clause.loc, ctx), step


def declare(node: syntax.Directive, ctx: Context) -> None:
    assert node.argument is not None
    identifier, given = node.argument.modifiers[0].name, {c.name: c for c in node.clauses}
    if len(given) != 2 or node.argument.statement:
        raise CompileError(node.loc, "'declare induction' needs an 'inductor' and a 'collector'")
    collector, inductor = given["collector"].arguments[0], given["inductor"].statement
    assert inductor is not None
    types = [analyze_type_spec(spec, ctx) for spec in node.types]
    for type, step in zip(types[::2], types[1::2], strict=True):
        key = _key(identifier, type, step)
        if _is_built_in(identifier, type, step) or names.declared_in(ctx.scope, key):
            raise CompileError(node.loc, f"induction '{identifier}' is already defined for {type}")
        ctx.declare(_induction(key, type, step, collector, inductor, ctx))
