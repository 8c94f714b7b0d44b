"""Conditional expressions and conditional arguments: `(n > 0 ? a : b)`."""

from collections.abc import Callable
from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe, is_same_type
from ftn.semantics.context import Context
from ftn.semantics.expressions.operands import analyze_expression, analyze_scalar, analyze_value
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import CompileError

Actual = tuple[str | None, Expr]


def analyze_conditional(node: syntax.Conditional, ctx: Context, is_argument: bool = False) -> Expr:
    ctx.diagnostics.nonstandard(node.loc, "a conditional expression", since=2023)
    conditions = [analyze_scalar(c, ctx, Category.LOGICAL, "a condition") for c in node.conditions]
    values = []
    is_decided, items = False, ctx.diagnostics.items
    for condition, each in zip([*conditions, None], node.values, strict=True):
        holds = condition.value if isinstance(condition, tree.Constant) else None
        reported = len(items)
        values.append(_consequent(each, is_argument, ctx))
        if is_decided or holds is False:  # what can never be evaluated deserves no warning
            items[reported:] = [item for item in items[reported:] if item.severity == "error"]
        is_decided |= holds is True
    _check_alike([value for value in values if value is not None], node)
    choices = []
    otherwise = values[-1]
    for condition, value in zip(conditions, values, strict=False):
        if not isinstance(condition, tree.Constant):
            choices.append((condition, value))
        elif condition.value:
            otherwise = value
            break
    if not choices and otherwise is None:
        return tree.Null(node.loc, tree.VOID, ())
    if not choices and otherwise is not None:
        if is_argument or isinstance(otherwise, tree.Constant):
            return otherwise
        return tree.Unary(node.loc, otherwise.type, otherwise.shape, "()", otherwise)
    type, shape = _common([value for value in values if value is not None])
    kept = [*(value for _, value in choices), otherwise]
    return tree.Conditional(node.loc, type, shape, [c for c, _ in choices], kept, is_argument)


def _consequent(node: syntax.Expr, is_argument: bool, ctx: Context) -> Expr | None:
    if not is_argument:
        return analyze_value(node, ctx)
    if isinstance(node, syntax.Nil):
        return None
    value = analyze_expression(node, ctx)
    if value.type.category > Category.ANY:
        raise CompileError(value.loc, f"a conditional argument cannot be {describe(value)}")
    return value


def _check_alike(values: list[Expr], node: syntax.Conditional) -> None:
    if not values:
        raise CompileError(node.loc, "not every choice can be .NIL.")
    first = values[0]
    for value in values[1:]:
        same_rank = value.rank == first.rank
        same_rank &= tree.is_assumed_rank(value) == tree.is_assumed_rank(first)
        if not (same_rank and is_same_type(value.type, first.type)):
            message = f"this choice is {describe(value)}, but the first is {describe(first)}"
            raise CompileError(value.loc, message)


def _common(values: list[Expr]) -> tuple[tree.Type, tree.Shape]:
    """What is known whichever is chosen."""
    type = values[0].type
    if type.category is Category.CHARACTER:
        lengths = {tree.constant_length(value.type) for value in values}
        type = tree.with_length(type, lengths.pop() if len(lengths) == 1 else None)
    elif type.is_open or any(value.type.derived is not type.derived for value in values):
        type = replace(tree.opened(type), lengths=())
    if any(value.type.polymorphic for value in values):
        type = replace(tree.opened(type), polymorphic=True, lengths=())
    columns = zip(*(value.shape for value in values), strict=True)
    return type, tuple(column[0] if len(set(column)) == 1 else None for column in columns)


def distribute(actuals: list[Actual], call: Callable[[list[Actual]], Expr]) -> Expr | None:
    """`f((c ? a : b))` as `(c ? f(a) : f(b))`, for an intrinsic, whose meaning depends on which
    arguments it has and on what they name. None if no argument is conditional."""
    for position, (keyword, choice) in enumerate(actuals):
        if isinstance(choice, tree.Conditional) and choice.is_argument:
            absent = tree.Null(choice.loc, tree.VOID, ())
            results = [
                call([*actuals[:position], (keyword, value or absent), *actuals[position + 1 :]])
                for value in choice.values
            ]
            if len({each.rank for each in results}) > 1:
                raise CompileError(choice.loc, "this choice cannot decide the rank of a result")
            type, shape = _common(results)
            return tree.Conditional(choice.loc, type, shape, choice.conditions, [*results])
    return None
