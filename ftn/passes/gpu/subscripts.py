"""Subscripts as sums of values."""

from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import arith, fir
from ftn.passes.analysis.affine import Forms, keeps_value, unknowns
from ftn.passes.analysis.value_numbering import Leaders
from ftn.support.linear import Linear


def linear_form(index: Value) -> Linear:
    return Forms(Leaders())[index]


def terms(form: Linear) -> list[tuple[Value, int]]:
    return [(value, form.coefficient(value)) for value in unknowns(form)]


def plus_constant(index: Value) -> Linear:
    """As one value plus a constant, which leaves the rest of the sum in the subscript's type."""
    op = index.op
    if isinstance(op, fir.Convert) and keeps_value(op):
        return plus_constant(op.value)
    if isinstance(op, arith.AddI | arith.SubI) and not op.wraps:
        distance = constant_of(op.right)
        if distance is not None:
            return plus_constant(op.left) + (distance if isinstance(op, arith.AddI) else -distance)
    return Linear.of(index) if (number := constant_of(index)) is None else Linear(number)
