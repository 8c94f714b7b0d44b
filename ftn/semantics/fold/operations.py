"""Folding one operator or designator whose operands are already folded."""

from collections.abc import Callable

from ftn.semantics import tree
from ftn.semantics.fold import designators
from ftn.semantics.fold.constants import as_constant, elementwise
from ftn.semantics.fold.functions import NotConstantError, UndefinedError
from ftn.semantics.fold.operators import fold_binary, fold_unary
from ftn.support.diagnostics import CompileError, Diagnostics


def fold_operation(
    expr: tree.Expr, required: bool = False, diagnostics: Diagnostics | None = None
) -> tree.Expr:
    """The node's value, or else the node. Calls and constructors need `evaluate.fold`."""
    return attempt(expr, lambda: _value(expr, diagnostics), required, diagnostics)


def attempt(
    expr: tree.Expr,
    value: Callable[[], tree.Expr | None],
    required: bool,
    diagnostics: Diagnostics | None,
) -> tree.Expr:
    """Replace `expr` by its value. If that is undefined, as 1/0 is, report it and keep `expr`."""
    try:
        return value() or expr
    except NotConstantError as error:
        if required:
            raise CompileError(expr.loc, f"{error} in a constant expression") from None
        is_division = isinstance(expr, tree.Binary) and expr.operator == "/"
        if diagnostics is not None and (is_division or isinstance(error, UndefinedError)):
            diagnostics.warning("div-by-zero" if is_division else "overflow", expr.loc, str(error))
        return expr


def _value(node: tree.Expr, diagnostics: Diagnostics | None) -> tree.Expr | None:
    match node:
        case tree.Binary():
            left = as_constant(node.left)
            right = left and as_constant(node.right)
            return left and right and fold_binary(node, left, right, diagnostics)
        case tree.Unary():
            operand = as_constant(node.operand)
            return operand and fold_unary(node, operand, diagnostics)
        case tree.VariableRef():
            return designators.fold_variable(node)
        case tree.ComponentRef():
            base = as_constant(node.base)
            return base and designators.fold_component(node, base)
        case tree.Substring():
            base = as_constant(node.base)
            return base and designators.fold_substring(node, base)
        case tree.ComplexPart(imaginary=part):
            base = as_constant(node.base)
            return base and elementwise(lambda z: z[part], [base], node.loc, node.type)
    return None
