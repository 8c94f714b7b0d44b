"""The identity and the combiner of each reduction operator, named as the IR names it."""

from collections.abc import Callable
from typing import Any

from ftn.ir.builder import Builder
from ftn.ir.core import Const, Value
from ftn.lower.entities import value_type
from ftn.lower.intrinsics.scalars.numeric import extreme
from ftn.lower.values import arithmetic
from ftn.semantics import tree
from ftn.semantics.intrinsics.reduction_operators import OPERATORS, identity_value

# Lets LLVM keep a partial result in each vector lane.
ANY_ORDER = "reassoc nsz contract"

_BITWISE: dict[str, Callable[[Builder, Value, Value], Value]] = {
    **dict.fromkeys(("iand", "and"), Builder.and_),
    **dict.fromkeys(("ior", "or"), Builder.or_),
    **dict.fromkeys(("ieor", "neqv"), Builder.xor),
    "eqv": lambda b, x, y: b.not_(b.xor(x, y)),
}


def scalar_constant(value: Any, type: tree.Type, b: Builder) -> Value:
    """A folded number or logical."""
    ir_type = value_type(type)
    if ir_type.is_complex:
        return b.complex(*(Const(ir_type.members[0], part) for part in value))
    return Const(ir_type, value if ir_type.is_float else int(value))


def identity(operator: str, type: tree.Type, b: Builder) -> Value:
    return scalar_constant(identity_value(operator, type), type, b)


def combine(
    operator: str, type: tree.Type, x: Value, y: Value, b: Builder, reassociate: bool = False
) -> Value:
    """Of two scalars; logicals are i1 values."""
    combiner = OPERATORS[operator].combiner
    if combiner in _BITWISE:
        return _BITWISE[combiner](b, x, y)
    if combiner in ("max", "min"):
        return extreme(b, combiner, x, y)
    if type.category is tree.Category.INTEGER:
        return (b.add if combiner == "+" else b.mul)(x, y, wraps=True)
    fastmath = ANY_ORDER if reassociate else None
    return (arithmetic.add if combiner == "+" else arithmetic.multiply)(b, x, y, fastmath)
