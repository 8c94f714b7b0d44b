"""Which operations can raise an IEEE flag."""

from enum import Enum, auto
from functools import cache

from ftn.ir.core import Op
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import is_pure_call
from ftn.ir.types import F32, F64, Type

_EXTREMES = frozenset(("maxnum", "minnum", "maximum", "minimum", "maximumnum", "minimumnum"))
# These only move bits.
_QUIET = frozenset(("fabs", "copysign", "is", "arithmetic"))
_DIGITS = {F32: 24, F64: 53}


class Kind(Enum):
    # Given a quiet NaN, it raises nothing and gives a quiet NaN.
    ARITHMETIC = auto()
    # The same, if every operand is one.
    FUNCTION = auto()
    # A comparison, MIN, MAX, or a conversion to or from an integer. Given zeros, it raises nothing.
    INSPECTION = auto()


def intrinsic_name(op: Op) -> str | None:
    """For a call of `llvm.sqrt.f64`, it is `sqrt`."""
    symbol = op.symbol if isinstance(op, fir.Call) else None
    return symbol.split(".")[1] if symbol and symbol.startswith("llvm.") else None


def _conversion_kind(source: Type, result: Type) -> Kind | None:
    if source.is_float:
        return None if source is result else Kind.ARITHMETIC if result.is_float else Kind.INSPECTION
    is_rounded = result.is_float and source.bits > _DIGITS.get(result, 64)
    return Kind.INSPECTION if is_rounded else None


@cache
def _may_raise(kind: type) -> bool:
    return issubclass(kind, arith.RealBinary | arith.CmpF | fir.Convert | fir.Call)


def kind_of(op: Op) -> Kind | None:
    """None if the operation raises no flag, or is a call that nothing would move."""
    if not _may_raise(op.__class__):  # type: ignore[arg-type]
        return None
    if isinstance(op, arith.RealBinary):
        return Kind.ARITHMETIC
    if isinstance(op, arith.CmpF):
        return Kind.INSPECTION
    if isinstance(op, fir.Convert):
        return _conversion_kind(op.value.type, op.result.type)
    if is_pure_call(op) and op.results and op.result.type.is_float:
        intrinsic = intrinsic_name(op)
        if intrinsic not in _QUIET:
            return Kind.INSPECTION if intrinsic in _EXTREMES else Kind.FUNCTION
    return None
