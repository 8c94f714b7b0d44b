"""Integer operations on constants."""

import operator
from collections.abc import Callable, Mapping, Sequence

from ftn.ir.core import Const, Op, Value, constant_of
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1, Type

FOLDS: dict[type[Op], Callable[[int, int], int]] = {
    arith.AddI: operator.add,
    arith.SubI: operator.sub,
    arith.MulI: operator.mul,
    arith.AndI: operator.and_,
    arith.OrI: operator.or_,
    arith.XorI: operator.xor,
    arith.MaxSI: max,
    arith.MinSI: min,
}
FOLDABLE = frozenset((*FOLDS, fir.Convert))
_DEEPEST = 8  # operations; subscripts and bounds have few


def constant(type: Type, value: int) -> Const:
    """An integer wraps to fit its type."""
    if type.is_float:
        return Const(type, float(value))
    half = 1 << (type.bits - 1)
    return Const(type, value & 1 if type is I1 else (value + half) % (2 * half) - half)


def fold(op: Op, operands: Sequence[Value]) -> Const | None:
    """The result of a FOLDABLE operation, if it had these operands and they are constants."""
    first, last, type = constant_of(operands[0]), constant_of(operands[-1]), op.results[0].type
    if first is None or last is None or not (type.is_integer and operands[0].type.is_integer):
        return None
    if not isinstance(op, fir.Convert):
        return constant(type, FOLDS[op.__class__](first, last))
    return constant(type, first % (1 << operands[0].type.bits) if op.unsigned else first)


def evaluated(value: Value, known: Mapping[Value, Const], depth: int = _DEEPEST) -> Value:
    """A constant if the value follows from constants and `known` values; otherwise itself."""
    op = value.op
    if op is None or op.__class__ not in FOLDABLE or not depth:
        return known.get(value, value)
    return fold(op, [evaluated(operand, known, depth - 1) for operand in op.operands]) or value
