"""From the syntax of a clause to its typed form, by one table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import CLAUSES, Shape
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.directives.nodes import Clause
from ftn.semantics.expressions.loop_control import loop_range
from ftn.semantics.expressions.operands import (
    analyze_designator,
    analyze_scalar,
    analyze_value,
    constant_integer,
)
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import CompileError

_AnyClause = TypeVar("_AnyClause", Clause, syntax.Clause)


def integer(node: syntax.Expr, ctx: Context) -> Expr:
    return analyze_scalar(node, ctx, Category.INTEGER, "this argument")


def logical(node: syntax.Expr, ctx: Context) -> Expr:
    return analyze_scalar(node, ctx, Category.LOGICAL, "this argument")


def text(node: syntax.Expr, ctx: Context) -> Expr:
    return analyze_scalar(node, ctx, Category.CHARACTER, "this argument")


def _at_least(least: int, expr: Expr) -> Expr:
    value = tree.constant_int(expr)
    if value is not None and value < least:
        rule = "must be positive" if least else "cannot be negative"
        raise CompileError(expr.loc, f"this argument {rule}, but is {value}")
    return expr


def positive(node: syntax.Expr, ctx: Context) -> Expr:
    return _at_least(1, integer(node, ctx))


def _non_negative(node: syntax.Expr, ctx: Context) -> Expr:
    return _at_least(0, integer(node, ctx))


def _constant(node: syntax.Expr, ctx: Context) -> Expr:
    return tree.integer_constant(constant_integer(node, ctx, "this argument"), node.loc)


def positive_constant(node: syntax.Expr, ctx: Context) -> int:
    return tree.constant_int(_at_least(1, _constant(node, ctx))) or 1


def _count(node: syntax.Expr, ctx: Context) -> Expr:
    return tree.integer_constant(positive_constant(node, ctx), node.loc)


def _power_of_two(node: syntax.Expr, ctx: Context) -> Expr:
    value = positive_constant(node, ctx)
    if value & (value - 1):
        raise CompileError(node.loc, f"an alignment must be a power of two, not {value}")
    return tree.integer_constant(value, node.loc)


def _hint(node: syntax.Expr, ctx: Context) -> Expr:
    hint = _constant(node, ctx)
    bits = tree.constant_int(hint) or 0
    if bits < 0 or bits & 3 == 3 or bits & 12 == 12:
        raise CompileError(node.loc, f"{bits} is not a valid synchronization hint")
    return hint


def designator(node: syntax.Expr, ctx: Context) -> Expr:
    is_named = isinstance(node, syntax.Name | syntax.Apply | syntax.Component)
    expr = analyze_designator(node, ctx) if is_named else analyze_value(node, ctx)
    if not tree.is_variable(expr):
        what = f"'{node.name}'" if isinstance(node, syntax.Name) else "this"
        raise CompileError(node.loc, f"{what} is not a variable")
    return expr


def handle(node: syntax.Expr, ctx: Context) -> Expr:
    """An event or a depend object."""
    expr = designator(node, ctx)
    if expr.shape or expr.type.category is not Category.INTEGER or expr.type.kind < 8:
        raise CompileError(node.loc, "this must be a scalar of the handle's kind from omp_lib")
    return expr


def _locator(node: syntax.Expr, ctx: Context) -> Expr:
    if isinstance(node, syntax.Name) and node.name == "omp_all_memory":
        return tree.Null(node.loc, tree.VOID, ())
    return designator(node, ctx)


# How to analyze the arguments of a clause or a modifier, by its name.
_ARGUMENTS: dict[str, Callable[[syntax.Expr, Context], Expr]] = {
    name: analyze
    for listed, analyze in (
        ("if final holds novariants nocontext nowait graph_reset replayable", logical),
        ("num_threads num_teams lower_bound thread_limit grainsize num_tasks safesync", positive),
        ("schedule dist_schedule", positive),
        ("priority", _non_negative),
        ("filter device step allocator", integer),
        ("collapse ordered safelen simdlen partial alignment", _count),
        ("align", _power_of_two),
        ("hint", _hint),
        ("message", text),
        ("detach destroy depobj init use interop", handle),
        ("depend", _locator),
    )
    for name in listed.split()
}


def common_block(node: syntax.CommonName, ctx: Context) -> tree.CommonBlock:
    for scope in names.hosts(ctx.scope):
        if node.name in scope.commons:
            return scope.commons[node.name]
    raise CompileError(node.loc, f"no common block here is named '{node.name}'")


def members(item: syntax.Expr, ctx: Context) -> list[Expr]:
    """What a list item stands for: itself, or a common block's members."""
    if not isinstance(item, syntax.CommonName):
        return [designator(item, ctx)]
    return [tree.reference(v, item.loc) for v in common_block(item, ctx).members if not v.parameter]


def objects(clause: syntax.Clause, ctx: Context) -> list[Expr]:
    return [each for item in clause.arguments for each in members(item, ctx)]


def whole_variable(item: Expr, clause: str) -> tree.Variable:
    if not isinstance(item, tree.VariableRef) or item.subscripts is not None:
        raise CompileError(item.loc, f"'{clause}' takes whole variables, not parts of them")
    return item.variable


def modifier_names(clause: syntax.Clause) -> list[str]:
    return [modifier.name for modifier in clause.modifiers]


def modifiers(clause: syntax.Clause, ctx: Context) -> dict[str, list[Expr]]:
    """Those that name something other than a value, like `mapper`, come without arguments."""
    return {
        each.name: [_ARGUMENTS[each.name](argument, ctx) for argument in each.arguments]
        if each.name in _ARGUMENTS
        else []
        for each in clause.modifiers
    }


@contextmanager
def _iterators(clause: syntax.Clause, ctx: Context) -> Iterator[list[tree.LoopRange]]:
    ranges: list[tree.LoopRange] = []
    arguments = (each for modifier in clause.modifiers for each in modifier.arguments)
    for node in arguments:
        if isinstance(node, syntax.Iterator):
            type = analyze_type_spec(node.type, ctx) if node.type else ctx.default_integer
            if type.category is not Category.INTEGER:
                raise CompileError(node.loc, f"an iterator must be an integer, not {type}")
            index = tree.Variable(node.variable.name, node.loc, type)
            bounds = syntax.IndexRange(node.loc, node.variable, node.start, node.stop, node.step)
            ranges.append(loop_range(index, bounds, ctx))
    with ctx.nested_scope():
        for range in ranges:
            ctx.declare(range.variable)
        yield ranges


def typed(clause: syntax.Clause, ctx: Context, language: str = "omp") -> Clause:
    shape = CLAUSES[language][clause.name].shape
    result = Clause(clause.loc, clause.name, modifiers=modifiers(clause, ctx))
    arguments = clause.arguments
    if shape is Shape.DIRECTIVE_NAMES:
        result.modifiers = {each.name: [] for each in arguments if isinstance(each, syntax.Name)}
        return result
    if shape is Shape.KEYWORD and arguments:
        assert isinstance(arguments[0], syntax.Name)
        result.keyword, arguments = arguments[0].name, arguments[1:]
    with _iterators(clause, ctx) as result.iterators:
        if shape is Shape.VARIABLES:
            result.expressions = objects(clause, ctx)
        else:
            analyze = _ARGUMENTS.get(clause.name, integer)
            result.expressions = [analyze(argument, ctx) for argument in arguments]
    return result


def typed_all(clauses: list[syntax.Clause], ctx: Context) -> list[Clause]:
    """Those of them that have no error."""
    found: list[Clause] = []
    for clause in clauses:
        with ctx.diagnostics.recovering():
            found.append(typed(clause, ctx))
    return found


def at_most_one(clauses: list[_AnyClause], *listed: str) -> _AnyClause | None:
    found = [clause for clause in clauses if clause.name in listed]
    if len(found) > 1:
        raise CompileError(found[1].loc, f"'{found[1].name}' cannot go with '{found[0].name}'")
    return found[0] if found else None


def forbid(directive: syntax.Directive, name: str) -> None:
    for clause in directive.clauses:
        if clause.name == name:
            raise CompileError(
                clause.loc, f"the clause '{name}' is not allowed on '{directive.name}'"
            )


def require_distinct(written: list[syntax.Clause], *listed: str) -> None:
    """A name may be in only one of these clauses, once."""
    seen = set()
    for clause in written:
        for item in clause.arguments if clause.name in listed else ():
            if isinstance(item, syntax.Name):
                if item.name in seen:
                    raise CompileError(item.loc, f"'{item.name}' is listed twice")
                seen.add(item.name)
