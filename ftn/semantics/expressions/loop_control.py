"""The variables and ranges of DO statements and implied DO loops."""

from collections.abc import Callable

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import analyze_designator, analyze_value
from ftn.semantics.tree import Category, Expr, Type, Variable
from ftn.support.diagnostics import CompileError

Item = Expr | tree.ImpliedDo
_ItemAnalyzer = Callable[[syntax.Expr, Context], Expr]
_Loop = syntax.ImpliedDo | syntax.Do | syntax.IndexRange


def type_of_name(node: syntax.Name, ctx: Context) -> Type:
    """The type that a name would have as a variable of the scope at hand."""
    symbol = ctx.lookup(node.name, node.loc)
    return symbol.type if isinstance(symbol, Variable) else ctx.implicit_type(node.name, node.loc)


def index_variable(node: syntax.Name, spec: syntax.TypeSpec | None, ctx: Context) -> Variable:
    """A new variable, for an index whose scope is one construct."""
    type = ctx.dispatch.type_spec(spec, ctx) if spec else type_of_name(node, ctx)
    if type.category is not Category.INTEGER:
        raise CompileError(node.loc, f"index '{node.name}' must be an integer, not {type}")
    return Variable(node.name, node.loc, type)


def loop_variable(node: syntax.Name, ctx: Context) -> Variable:
    """The existing variable that a DO statement or an implied DO of I/O counts with."""
    expr = analyze_designator(node, ctx)
    if expr.shape or expr.type.category not in (Category.INTEGER, Category.REAL):
        raise CompileError(node.loc, f"a DO variable must be an integer, not {describe(expr)}")
    require_definable(expr, ctx)
    assert isinstance(expr, tree.VariableRef)
    if expr.type.category is Category.REAL:
        ctx.diagnostics.extension(node.loc, "a real DO variable is a deleted feature")
    return expr.variable


def loop_range(variable: Variable, node: _Loop, ctx: Context) -> tree.LoopRange:
    def bound(node: syntax.Expr) -> Expr:
        value = analyze_value(node, ctx)
        if value.shape or value.type.category not in (Category.INTEGER, Category.REAL):
            raise CompileError(value.loc, f"a loop bound must be an integer, not {describe(value)}")
        if value.type.category is Category.REAL and variable.type.category is Category.INTEGER:
            ctx.diagnostics.extension(value.loc, "a real loop bound is cut to an integer")
        return convert(value, variable.type, ctx)

    start, stop = bound(node.start), bound(node.stop)
    step = bound(node.step) if node.step else None
    if isinstance(step, tree.Constant) and step.value == 0:
        raise CompileError(step.loc, "the step of a loop cannot be zero")
    return tree.LoopRange(node.variable.loc, variable, start, stop, step)


def analyze_implied_do(
    node: syntax.ImpliedDo, ctx: Context, analyze_item: _ItemAnalyzer, own_variable: bool = False
) -> tree.ImpliedDo:
    if own_variable:
        variable = index_variable(node.variable, node.type, ctx)
    else:
        variable = loop_variable(node.variable, ctx)
    range = loop_range(variable, node, ctx)
    with ctx.nested_scope():
        if own_variable:
            ctx.declare(variable)
        items = analyze_items(node.items, ctx, analyze_item, own_variable)
    for item in items:
        if isinstance(item, tree.ImpliedDo) and item.range.variable is variable:
            message = f"'{variable.name}' is already the variable of an enclosing loop"
            raise CompileError(item.range.loc, message)
    return tree.ImpliedDo(node.loc, range, items)


def analyze_items(
    nodes: list[syntax.Expr], ctx: Context, analyze: _ItemAnalyzer, own: bool
) -> list[Item]:
    return [
        analyze_implied_do(node, ctx, analyze, own)
        if isinstance(node, syntax.ImpliedDo)
        else analyze(node, ctx)
        for node in nodes
    ]
