"""The intrinsic operators on constants."""

import operator as python
from collections.abc import Callable
from typing import Any

from ftn.semantics import tree
from ftn.semantics.fold.constants import convert_or_refuse, elementwise, fit, wrap
from ftn.semantics.fold.functions import NotConstantError, power
from ftn.semantics.fold.reals import arithmetic, complex_arithmetic
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics

Operation = Callable[[Any, Any], Any]

_COMPARISONS: dict[str, Operation] = {
    "==": python.eq,
    "/=": python.ne,
    "<": python.lt,
    "<=": python.le,
    ">": python.gt,
    ">=": python.ge,
}


def truncating_divide(a: int, b: int) -> int:
    if not b:
        raise NotConstantError("division by zero")
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


def _integer_power(base: int, exponent: int) -> int:
    if abs(base) == 1:
        return base if exponent % 2 else 1
    if exponent < 0:
        return truncating_divide(1, base)
    if exponent > 128 and base:
        # Too large for any kind: keep the low bits, and one above them to show the overflow.
        return pow(base, exponent, 1 << 128) | 1 << 128
    return int(base**exponent)


_EXACT: dict[str, Operation] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "/": truncating_divide,
    "**": _integer_power,
    "//": python.add,
    "and": python.and_,
    "or": python.or_,
    "eqv": python.eq,
    "neqv": python.ne,
}


def operation(operator: str, type: tree.Type) -> Operation:
    """The function of two scalars of `type`. Integer results are exact, and may not fit it."""
    category, kind = type.category, type.kind
    if compare := _COMPARISONS.get(operator):
        if category is Category.CHARACTER:
            return lambda a, b: compare(a.ljust(len(b)), b.ljust(len(a)))
        if category is Category.COMPLEX:
            return lambda a, b: compare(a[0] == b[0] and a[1] == b[1], True)
        return compare
    if category is Category.UNSIGNED:
        return lambda a, b: fit(_EXACT[operator](a, b), type)
    if category not in (Category.REAL, Category.COMPLEX):
        return _EXACT[operator]
    if operator == "**":
        return lambda a, b: fit(power(a, b, kind), type)
    if category is Category.REAL:
        return lambda a, b: arithmetic(operator, a, b, kind)
    return lambda a, b: complex_arithmetic(operator, a, b, kind)


def fold_binary(
    node: tree.Binary, left: tree.Constant, right: tree.Constant, diagnostics: Diagnostics | None
) -> tree.Constant:
    exact = elementwise(operation(node.operator, left.type), [left, right], node.loc, node.type)
    return _wrapped(exact, diagnostics) if node.type.category is Category.INTEGER else exact


def _wrapped(exact: tree.Constant, diagnostics: Diagnostics | None) -> tree.Constant:
    kind = exact.type.kind
    value = [wrap(v, kind) for v in exact.value] if exact.shape else wrap(exact.value, kind)
    if diagnostics is not None and value != exact.value:
        diagnostics.warning("overflow", exact.loc, f"the result overflows {exact.type}")
    exact.value = value
    return exact


def fold_unary(
    node: tree.Unary, operand: tree.Constant, diagnostics: Diagnostics | None
) -> tree.Constant:
    type = node.type
    if node.operator == "()":
        return tree.Constant(node.loc, operand.type, operand.shape, operand.value)
    if node.operator == "not":
        return elementwise(python.not_, [operand], node.loc, type)
    if node.operator == "-":
        if type.category is Category.COMPLEX:
            return elementwise(lambda z: (-z[0], -z[1]), [operand], node.loc, type)
        return elementwise(lambda x: fit(-x, type), [operand], node.loc, type)
    if type.category is Category.INTEGER and operand.type.category is Category.INTEGER:
        return _wrapped(tree.Constant(node.loc, type, operand.shape, operand.value), diagnostics)
    return convert_or_refuse(operand, type)
