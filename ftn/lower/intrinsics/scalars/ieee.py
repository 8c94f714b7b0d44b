"""The elemental functions of ieee_arithmetic that are not one C function each."""

import math

from ftn.ir.builder import Builder
from ftn.ir.core import Const, Value
from ftn.ir.types import I32
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, entity_of
from ftn.lower.intrinsics.library import libm
from ftn.lower.intrinsics.scalars.numeric import is_in_classes, is_nan
from ftn.lower.values import arrays
from ftn.semantics import tree

_NORMALS, _SUBNORMALS, _ZEROS = 0b0100001000, 0b0010010000, 0b0001100000


def is_finite(b: Builder, x: Value) -> Value:
    return is_in_classes(b, x, _NORMALS | _SUBNORMALS | _ZEROS)


def signbit(b: Builder, x: Value) -> Value:
    return b.compare("<", b.llvm("copysign", Const(x.type, 1.0), x), 0)


def is_negative(b: Builder, x: Value) -> Value:
    return b.and_(signbit(b, x), b.not_(is_nan(b, x)))


def is_normal(b: Builder, x: Value) -> Value:
    return is_in_classes(b, x, _NORMALS | _ZEROS)


def unordered(b: Builder, x: Value, y: Value) -> Value:
    return b.or_(is_nan(b, x), is_nan(b, y))


def extreme(b: Builder, x: Value, y: Value, name: str) -> Value:
    """IEEE_MAX and its like: a NaN wins, and -0 is less than +0."""
    is_less = b.or_(b.compare("<", x, y), b.and_(b.compare("==", x, y), signbit(b, x)))
    if name.endswith("_mag"):
        sizes = b.llvm("fabs", x), b.llvm("fabs", y)
        is_less = b.select(b.compare("==", *sizes), is_less, b.compare("<", *sizes))
    chosen = b.select(is_less, y, x) if "max" in name else b.select(is_less, x, y)
    return b.choose(unordered(b, x, y), lambda: b.add(x, y), lambda: chosen)


def value(b: Builder, x: Value, number: Value) -> Value:
    return libm(b, "pyf_value_of_class", x, number)


def next_after(b: Builder, x: Value, y: Value) -> Value:
    if y.type.bits > x.type.bits:  # narrowing could make it equal to x
        wide = b.convert(x, y.type)
        beyond = b.select(
            b.compare(">", y, wide), *(Const(y.type, v) for v in (math.inf, -math.inf))
        )
        y = b.select(b.or_(b.compare("==", y, wide), is_nan(b, y)), y, beyond)
    return libm(b, "nextafter", x, y)


def rint(b: Builder, x: Value, mode: Value | None = None) -> Value:
    """Not C's `rint`, which LLVM would fold as if the current mode were to nearest."""
    return libm(b, "pyf_round_by_mode", x, mode or Const(I32, 0))


def lower_class(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b = ctx.b

    def classify(x: Value) -> Entity:
        return entity_of(b, call.type, b.slot(libm(b, "pyf_class_of", x, result=I32)))

    return arrays.elementwise(ctx, call.type, [ctx.lower(call.arguments["x"])], classify)
