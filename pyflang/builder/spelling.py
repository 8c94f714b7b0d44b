"""Declarations as Fortran would write them, for `help()` and for messages."""

from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category, Variable

_ATTRIBUTES = ("parameter", "allocatable", "pointer", "target", "value", "optional", "protected")


def expression(expr: tree.Expr, is_operand: bool = False) -> str:
    match expr:
        case tree.Constant() if isinstance(expr.value, int):
            return str(expr.value)
        case tree.VariableRef(subscripts=None) | tree.ComponentRef(subscripts=None):
            return tree.spelling(expr)
        case tree.Unary():
            return "-" * (expr.operator == "-") + expression(expr.operand, is_operand)
        case tree.Binary():
            text = f"{expression(expr.left, True)}{expr.operator}{expression(expr.right, True)}"
            return f"({text})" if is_operand else text
        case tree.IntrinsicCall():
            return f"{expr.name}({', '.join(map(expression, expr.arguments.values()))})"
    return "..."


def type_of(type: tree.Type) -> str:
    if type.category is Category.PROCEDURE:
        name = type.interface.name if type.interface and type.interface.explicit else ""
        return f"procedure({name})"
    if type.category is not Category.CHARACTER or type.length is None:
        return str(type)
    length = type.length.value if isinstance(type.length, tree.Length) else expression(type.length)
    return f"character({length}{', kind=4' * (type.kind == 4)})"


def _bounds(array: tree.ArraySpec) -> str:
    if array.form is ArrayForm.ASSUMED_RANK:
        return "(..)"
    dims = []
    for lower, upper in zip(array.lower, array.upper, strict=True):
        start = "" if lower is None or tree.constant_int(lower) == 1 else f"{expression(lower)}:"
        if upper is not None or array.form is ArrayForm.ASSUMED_SIZE:
            dims.append(start + (expression(upper) if upper else "*"))
        else:
            dims.append(start or ":")
    return f"({', '.join(dims)})"


def declaration(variable: Variable) -> str:
    parts = [type_of(variable.type), *(name for name in _ATTRIBUTES if getattr(variable, name))]
    parts += [f"intent({variable.intent})"] if variable.intent else []
    return (
        f"{', '.join(parts)} :: {variable.name}{_bounds(variable.array) if variable.array else ''}"
    )
