"""The ways into expression analysis, from the most permissive to the strictest."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import evaluate, tree
from ftn.semantics.compatibility import describe, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import boz_as_integer
from ftn.semantics.tree import ArrayForm, Category, Expr
from ftn.support.diagnostics import CompileError


def analyze_designator(node: syntax.Expr, ctx: Context) -> Expr:
    """Any expression, but a named constant or a part of one is not yet replaced by its value."""
    return ctx.dispatch.expression(node, ctx)


def fold_designator(expr: Expr) -> Expr:
    """The value of a part of a constant, if all its subscripts are constant."""
    if not isinstance(expr, tree.Designator):
        return expr
    variable = tree.base_variable(expr)
    is_constant = variable is None or variable.parameter
    return _folded(expr) if is_constant else expr


def _folded(expr: Expr) -> Expr:
    if isinstance(expr, tree.VariableRef):
        return evaluate.fold(expr)
    if not isinstance(expr, tree.ComponentRef | tree.Substring | tree.ComplexPart):
        return expr
    base = _folded(expr.base)
    if not isinstance(base, tree.Constant):
        return expr
    value = evaluate.fold(replace(expr, base=base))
    return value if isinstance(value, tree.Constant | tree.Null) else expr


def analyze_expression(node: syntax.Expr, ctx: Context) -> Expr:
    """Anything that could be an actual argument: a procedure or an assumed-size array too."""
    return fold_designator(ctx.dispatch.expression(node, ctx))


def analyze_value(node: syntax.Expr, ctx: Context) -> Expr:
    """An expression that has a value."""
    expr = ctx.dispatch.expression(node, ctx)
    if isinstance(expr, tree.VariableRef):
        variable = expr.variable
        if variable.parameter:
            return evaluate.fold(expr)
        has_shape = expr.subscripts is not None or variable.array is None
        if has_shape and expr.type.category <= Category.DERIVED:
            return expr
    elif expr.__class__ is tree.Binary:
        return expr
    expr = require_value(fold_designator(expr))
    if expr.type.category is Category.BOZ:
        return boz_as_integer(expr, ctx)
    return expr


def require_value(expr: Expr) -> Expr:
    if isinstance(expr, tree.Null):
        raise CompileError(expr.loc, "NULL() has no value; use '=>' to disassociate a pointer")
    if expr.type.category is Category.PROCEDURE:
        message = f"{name_of(expr)} is a procedure, not a value; a call needs parentheses"
        raise CompileError(expr.loc, message)
    if isinstance(expr, tree.VariableRef) and expr.subscripts is None:
        array = expr.variable.array
        if array is not None and array.form is ArrayForm.ASSUMED_SIZE:
            message = f"the size of {name_of(expr)} is unknown; give its last upper bound"
            raise CompileError(expr.loc, message)
        if array is not None and array.form is ArrayForm.ASSUMED_RANK:
            message = f"{name_of(expr)} has assumed rank; it needs SELECT RANK to be used here"
            raise CompileError(expr.loc, message)
    if tree.is_assumed_type(expr.type):
        raise CompileError(expr.loc, f"{name_of(expr)} has assumed type; it can only be passed on")
    return expr


def analyze_scalar(node: syntax.Expr, ctx: Context, category: Category, what: str) -> Expr:
    """A scalar of one category of type. `what` names it in the error."""
    return require_scalar(analyze_value(node, ctx), category, what)


def require_scalar(expr: Expr, category: Category, what: str) -> Expr:
    if expr.shape or expr.type.category is not category:
        message = f"{what} must be a scalar {category.name.lower()}, not {describe(expr)}"
        raise CompileError(expr.loc, message)
    return expr


def constant_expression(node: syntax.Expr, ctx: Context) -> tree.Constant:
    outer, ctx.wants_constant = ctx.wants_constant, True
    try:
        return require_constant(analyze_expression(node, ctx))
    finally:
        ctx.wants_constant = outer


def require_constant(expr: Expr) -> tree.Constant:
    if not isinstance(expr, tree.Constant):
        expr = evaluate.fold(expr, required=True)
    if isinstance(expr, tree.Constant):
        return expr
    for node in tree.walk(expr):
        if isinstance(node, tree.Call):
            culprit = f"'{node.procedure.name}' is not an intrinsic function"
        elif isinstance(node, tree.VariableRef) and not node.variable.parameter:
            culprit = f"'{node.variable.name}' is a variable"
        else:
            continue
        raise CompileError(node.loc, f"a constant is needed here, but {culprit}")
    raise CompileError(expr.loc, "a constant is needed here")


def constant_integer(node: syntax.Expr, ctx: Context, what: str = "this") -> int:
    value: int = require_constant(analyze_scalar(node, ctx, Category.INTEGER, what)).value
    return value
