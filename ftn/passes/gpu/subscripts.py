"""Subscripts as sums of values."""

from ftn.ir.core import Value, constant_of
from ftn.support.linear import Linear

_SIGNS = {"arith.addi": 1, "arith.subi": -1}
_LARGEST_FACTOR = 1 << 16


def linear_form(index: Value, constants_only: bool = False) -> Linear:
    """The subscript as a sum of values. With `constants_only`, as one value plus a constant."""
    op, number = index.op, constant_of(index)
    if number is not None:
        return Linear(number)
    if op is None or op.name not in ("fir.convert", "arith.muli", *_SIGNS) or op.attrs:
        return Linear.of(index)
    first, last = op.operands[0], op.operands[-1]
    if op.name == "fir.convert":
        is_widened = first.type.is_integer and 1 < first.type.bits < index.type.bits
        return linear_form(first, constants_only) if is_widened else Linear.of(index)
    if constants_only and (op.name not in _SIGNS or constant_of(last) is None):
        return Linear.of(index)
    x, y = linear_form(first, constants_only), linear_form(last, constants_only)
    if op.name in _SIGNS:
        return x.plus(y, _SIGNS[op.name])
    factor, other = (y, x) if x.terms else (x, y)
    is_small = not factor.terms and abs(factor.constant) <= _LARGEST_FACTOR
    return other * factor.constant if is_small else Linear.of(index)


def terms(form: Linear) -> list[tuple[Value, int]]:
    return [(value, factor) for value, factor in form.terms.items() if isinstance(value, Value)]
