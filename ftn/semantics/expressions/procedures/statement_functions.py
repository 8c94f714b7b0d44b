"""Statement functions, which are expanded where they are referenced."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe, is_same_type
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.loop_control import type_of_name
from ftn.semantics.expressions.operands import analyze_value
from ftn.semantics.tree import Category, Expr, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.records import record
from ftn.support.source import Location

MAX_EXPANSIONS = 4096


@record
class StatementFunction(tree.Symbol):
    type: tree.Type
    dummies: list[tuple[str, tree.Type]]
    value: syntax.Expr
    is_expanding: bool = False


def define(node: syntax.Assignment, ctx: Context) -> bool:
    """Declare the statement function that an assignment defines; False if it defines none."""
    target = node.target
    if not isinstance(target, syntax.Apply) or not isinstance(target.base, syntax.Name):
        return False
    dummies = [argument for argument in target.args if isinstance(argument, syntax.Name)]
    if len(dummies) != len(target.args):
        return False
    name, loc = target.base.name, target.loc
    symbol = ctx.lookup(name, loc)
    if symbol is not None and not (
        isinstance(symbol, Variable) and ctx.may_be_procedure(symbol) and not symbol.dummy
    ):
        return False
    seen = {name}
    for dummy in dummies:
        if dummy.name in seen:
            raise CompileError(dummy.loc, f"'{dummy.name}' stands twice in this statement function")
        seen.add(dummy.name)
    type = symbol.type if symbol is not None else ctx.implicit_type(name, loc)
    typed_dummies = [(dummy.name, type_of_name(dummy, ctx)) for dummy in dummies]
    function = StatementFunction(name, loc, type, typed_dummies, node.value)
    if symbol is not None and symbol.scope is ctx.scope:
        ctx.retract(symbol, function)
    else:
        ctx.declare(function)
    _, value = _instantiate(function, loc, ctx)
    if sum(isinstance(node, tree.Let) for node in tree.walk(value)) > MAX_EXPANSIONS:
        function.erroneous = True
        message = f"'{name}' leads to more than {MAX_EXPANSIONS} references to statement functions"
        raise CompileError(loc, message)
    return True


def expand(
    function: StatementFunction, args: list[syntax.Expr], loc: Location, ctx: Context
) -> Expr:
    if len(args) != len(function.dummies):
        message = f"'{function.name}' takes {len(function.dummies)} arguments, not {len(args)}"
        raise CompileError(loc, message)
    values = []
    for argument, (name, type) in zip(args, function.dummies, strict=True):
        value = analyze_value(argument, ctx)
        if value.shape or not is_same_type(type, value.type):
            message = f"argument '{name}' of '{function.name}' is {type}, not {describe(value)}"
            if value.shape:
                raise CompileError(value.loc, message)
            ctx.diagnostics.warning("argument-mismatch", value.loc, message)
        values.append(convert(value, type, ctx))
    variables, result = _instantiate(function, loc, ctx)
    return tree.Let(loc, function.type, (), variables, values, result)


def _instantiate(
    function: StatementFunction, loc: Location, ctx: Context
) -> tuple[list[Variable], Expr]:
    """The function's value in terms of new variables that stand for its dummies."""
    if function.is_expanding:
        raise CompileError(loc, f"statement function '{function.name}' refers to itself")
    variables = [Variable(name, loc, type) for name, type in function.dummies]
    function.is_expanding = True
    try:
        with ctx.inside(tree.Scope(tree.ScopeKind.CONSTRUCT, "", function.scope)):
            for variable in variables:
                ctx.declare(variable)
            value = convert(analyze_value(function.value, ctx), function.type, ctx)
    finally:
        function.is_expanding = False
    if value.shape:
        raise CompileError(value.loc, "the value of a statement function must be a scalar")
    if function.type.category is Category.CHARACTER:
        padded = Variable(function.name, loc, function.type)
        value = tree.Let(loc, function.type, (), [padded], [value], tree.reference(padded, loc))
    return variables, value
