"""`-fcheck=overflow`: integer operations that stop the program where their result does not fit."""

from collections.abc import Callable

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import NULL, Const, Value
from ftn.ir.types import I1, I64, Type, tuple_of
from ftn.lower.context import Context
from ftn.lower.entities import value_type
from ftn.semantics import tree

_INTRINSICS = {"+": "sadd", "-": "ssub", "*": "smul"}
_DEEPEST_QUOTE = 3


def is_checked(ctx: Context, node: tree.Expr) -> bool:
    is_integer = node.type.category is tree.Category.INTEGER
    if isinstance(node, tree.Unary) and node.operand.type.category is tree.Category.UNSIGNED:
        return False
    return is_integer and "overflow" in ctx.options.checks and not ctx.options.wrapping_integers


def _quoted(node: tree.Expr, depth: int = _DEEPEST_QUOTE) -> str:
    """Enough of an expression to find it in its line."""
    match node:
        case tree.Constant(value=int() | float()):
            return str(node.value)
        case tree.VariableRef() | tree.ComponentRef():
            return tree.spelling(node) + "(...)" * bool(node.subscripts)
        case tree.Call():
            return f"{node.procedure.name}(...)"
        case tree.IntrinsicCall() if depth:
            first, *others = [*node.arguments.values()] or [node]
            return f"{node.name}({_quoted(first, depth - 1)}{', ...' * bool(others)})"
        case tree.Unary() if depth:
            shape = {"-": "-{}", "()": "({})"}.get(node.operator, "{}")
            return shape.format(_quoted(node.operand, depth - 1))
        case tree.Binary() if depth:
            return f" {node.operator} ".join(_quoted(x, depth - 1) for x in (node.left, node.right))
    return "..."


def _fail_if(
    b: Builder, condition: Value, node: tree.Expr, operator: str = "", *operands: Value
) -> None:
    with b.if_(condition):
        is_shown = bool(operands) and all(value.type.bits <= 64 for value in operands)
        x, y = operands if is_shown else (0, 0)
        text, symbol = b.string(_quoted(node).encode()), b.string(operator.encode())
        kind = node.type.kind
        b.runtime("pyf_fail_overflow", b.where(), text, kind, x, symbol if is_shown else NULL, y)


def _least(type: Type) -> int:
    return -1 << type.bits - 1


def exact(b: Builder, node: tree.Expr, operator: str, x: Value, y: Value) -> Value:
    """A sum, a difference or a product."""
    name = f"llvm.{_INTRINSICS[operator]}.with.overflow.{x.type}"
    result, overflowed = b.members(b.call(name, tuple_of(x.type, I1), x, y, pure=True))
    _fail_if(b, overflowed, node, operator, x, y)
    return result


def binary(
    b: Builder, node: tree.Expr, operator: str, plain: Callable[..., object], x: Value, y: Value
) -> Value:
    """`plain` does the operation without the check."""
    if operator in _INTRINSICS:
        return exact(b, node, operator, x, y)
    if operator == "/":
        is_extreme = b.and_(b.compare("==", x, _least(x.type)), b.compare("==", y, -1))
        _fail_if(b, b.or_(b.compare("==", y, 0), is_extreme), node, operator, x, y)
    elif max(x.type.bits, y.type.bits) <= I64.bits:
        _fail_if(b, b.runtime("pyf_power_overflows", x, y, node.type.kind), node, operator, x, y)
    value = plain(x, y)
    assert isinstance(value, Value)
    return value


def negatable(b: Builder, node: tree.Expr, x: Value) -> Value:
    _fail_if(b, b.compare("==", x, _least(x.type)), node)
    return x


def fitting(b: Builder, node: tree.Expr, x: Value) -> Value:
    """A number that is about to become an integer of the node's kind."""
    least = _least(value_type(node.type))
    number = b.members(x)[0] if x.type.is_complex else x
    if number.type.is_float:  # a NaN fails both comparisons
        limit = Const(number.type, float(least))
        above = b.compare(">", b.sub(number, limit), as_value(-1, number.type))
        _fail_if(b, b.not_(b.and_(above, b.compare("<", number, b.neg(limit)))), node)
    elif isinstance(node, tree.Unary) and node.is_written:
        pass  # `int(i, kind)` is how programs keep the low bits
    elif number.type.bits > 8 * node.type.kind:
        is_outside = b.or_(b.compare("<", number, least), b.compare(">", number, ~least))
        _fail_if(b, is_outside, node)
    return x
