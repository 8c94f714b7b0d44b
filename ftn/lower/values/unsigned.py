"""The operators on UNSIGNED, which wrap around."""

from ftn.ir.builder import Builder
from ftn.ir.core import Value
from ftn.ir.dialects import arith
from ftn.ir.types import Type
from ftn.lower.values import arithmetic

_WRAPPING = {"+": arith.AddI, "-": arith.SubI, "*": arith.MulI}


def operate(b: Builder, operator: str, x: Value, y: Value) -> Value:
    if operator in _WRAPPING:
        return b.binary(_WRAPPING[operator], x, y, wraps=True)
    if operator == "/":
        return b.binary(arith.DivUI, x, y)
    if operator == "**":
        return arithmetic.square_and_multiply(b, x, y)
    top = -1 << x.type.bits - 1
    return b.compare(operator, b.xor(x, top), b.xor(y, top))


def extreme(b: Builder, name: str, x: Value, y: Value) -> Value:
    """`max` or `min`."""
    return b.select(operate(b, ">" if name == "max" else "<", x, y), x, y)


def convert(b: Builder, value: Value, type: Type, is_source: bool) -> Value:
    """From an unsigned number if `is_source`, and otherwise to one."""
    if type.is_complex:
        return arithmetic.convert(b, convert(b, value, type.members[0], is_source), type)
    value = b.members(value)[0] if value.type.is_complex else value
    return b.convert(value, type, unsigned=is_source or value.type.is_float)
