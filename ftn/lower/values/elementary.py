"""Mathematical functions spelt out in arithmetic, which is quicker than the C library.

The remainders are exact. The rest are within the error that -O3 allows of vector maths, and give
what C's functions do for zeros, infinities and NaNs.
"""

import math
from functools import reduce

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Const, Value
from ftn.ir.dialects import arith, fir
from ftn.ir.maths import C_SUFFIXES
from ftn.ir.types import F32, F64, INTEGERS
from ftn.lower.values import arithmetic
from ftn.support.options import Options

_DIGITS = {F32: 24, F64: 53}
_LARGEST_EXPONENT = 4


def is_allowed(options: Options) -> bool:
    """Whether the inexact expansions may be used. They can raise flags for ordinary results."""
    return options.opt_level >= 3 and options.may_speculate_reals


def is_infinite(b: Builder, x: Value) -> Value:
    return b.compare("==", b.llvm("fabs", x), Const(x.type, math.inf))


def power(b: Builder, base: Value, exponent: Value, ignores_special_values: bool) -> Value:
    """A small real exponent in quarters takes products and square roots."""
    if not (isinstance(exponent, Const) and exponent.type in _DIGITS and base.type in _DIGITS):
        return arithmetic.power(b, base, exponent)
    size = abs(float(exponent.value))
    if not 0 < size <= _LARGEST_EXPONENT or size * 4 % 1:
        return arithmetic.power(b, base, exponent)
    whole, quarters = divmod(int(size * 4), 4)
    if quarters and not ignores_special_values:
        # The roots of these are -0 and a NaN, but their powers are those of +0 and +infinity.
        is_lowest = b.compare("==", base, Const(base.type, -math.inf))
        base = b.select(is_lowest, Const(base.type, math.inf), b.add(base, 0))
    factors = [arithmetic.power(b, base, as_value(whole))] if whole else []
    if quarters:
        root = b.llvm("sqrt", base)
        factors += [root] if quarters & 2 else []
        factors += [b.llvm("sqrt", root)] if quarters & 1 else []
    result = reduce(b.mul, factors)
    return b.div(1, result) if exponent.value < 0 else result


def modulus(b: Builder, z: Value) -> Value:
    """Of a complex(8). Parts whose squares would overflow or vanish are scaled first."""
    x, y = b.members(z)
    squares = b.add(b.mul(x, x), b.mul(y, y))
    is_large = b.compare(">", squares, Const(F64, 2.0**-900))

    def scaled() -> Value:
        up, down = Const(F64, 2.0**600), Const(F64, 2.0**-600)
        scale = b.select(is_large, down, up)
        return b.complex(
            _squares(b, b.mul(x, scale), b.mul(y, scale)), b.select(is_large, up, down)
        )

    is_ordinary = b.and_(is_large, b.compare("<", squares, Const(F64, 2.0**900)))
    chosen = b.choose(is_ordinary, lambda: b.complex(squares, Const(F64, 1.0)), scaled)
    total, factor = b.members(chosen)
    return b.mul(b.llvm("sqrt", total), factor)


def _squares(b: Builder, x: Value, y: Value) -> Value:
    """Their sum. An infinite side prevails over a NaN."""
    total = b.add(b.mul(x, x), b.mul(y, y))
    return b.select(b.or_(is_infinite(b, x), is_infinite(b, y)), Const(x.type, math.inf), total)


def hypotenuse(b: Builder, x: Value, y: Value) -> Value:
    """Of numbers whose squares are in range."""
    return b.llvm("sqrt", _squares(b, x, y))


def square_root(b: Builder, z: Value) -> Value:
    """Of a complex number. The library has those whose squares are out of range."""
    x, y = b.members(z)
    squares = b.add(b.mul(x, x), b.mul(y, y))
    limit = 2.0 ** (90 if x.type is F32 else 900)
    is_ordinary = b.and_(
        b.compare(">", squares, Const(x.type, 1 / limit)),
        b.compare("<", squares, Const(x.type, limit)),
    )

    def ordinary() -> Value:
        mean = b.mul(b.add(b.llvm("sqrt", squares), b.llvm("fabs", x)), Const(x.type, 0.5))
        larger = b.llvm("sqrt", mean)
        smaller = b.div(b.llvm("fabs", y), b.add(larger, larger))
        is_left = b.compare("<", x, 0)
        imaginary = b.llvm("copysign", b.select(is_left, larger, smaller), y)
        return b.complex(b.select(is_left, smaller, larger), imaginary)

    name = "csqrt" + C_SUFFIXES[x.type]
    return b.choose(is_ordinary, ordinary, lambda: b.call(name, z.type, z))


def exponential(b: Builder, z: Value) -> Value:
    """Of a complex number. Where the size alone might overflow, it comes in two equal factors."""
    x, y = b.members(z)
    is_large = b.compare(">", x, 88 if x.type is F32 else 709)
    size = b.llvm("exp", b.mul(x, b.select(is_large, Const(x.type, 0.5), 1)))
    rest = b.select(is_large, size, 1)
    real, imaginary = (b.mul(b.mul(size, b.llvm(name, y)), rest) for name in ("cos", "sin"))
    # With no angle, an infinite x still decides the size: (0, 0), or (infinity, NaN).
    has_no_angle = b.not_(b.compare("<", b.llvm("fabs", y), Const(y.type, math.inf)))
    real = b.select(b.and_(has_no_angle, is_infinite(b, x)), size, real)
    vanishes = b.and_(has_no_angle, b.compare("==", x, Const(x.type, -math.inf)))
    imaginary = b.select(vanishes, b.llvm("copysign", size, y), imaginary)
    return b.complex(real, b.select(b.compare("==", y, 0), y, imaginary))


def remainder(b: Builder, a: Value, p: Value) -> Value:
    """MOD of reals. While the quotient is a whole number of the type, nothing is rounded."""
    size, period = b.llvm("fabs", a), b.llvm("fabs", p)
    quotient = b.llvm("trunc", b.div(size, period))
    rest = b.llvm("fma", b.neg(quotient), period, size)
    is_exact = b.and_(
        b.compare("<", quotient, 1 << _DIGITS[a.type] - 1),
        b.and_(b.compare(">=", rest, 0), b.compare("<", rest, period)),
    )
    return b.choose(
        is_exact,
        lambda: b.llvm("copysign", rest, a),
        lambda: b.call("fmod" + C_SUFFIXES[a.type], a.type, a, p, pure=True),
    )


def quiet_remainder(b: Builder, a: Value, p: Value) -> Value:
    """MOD of reals by dividing their significands as integers, which raises no flag."""
    type, stored = a.type, _DIGITS[a.type] - 1
    word, wide = INTEGERS[type.bits], INTEGERS[2 * type.bits]
    size, period = (b.bitcast(b.llvm("fabs", x), word) for x in (a, p))
    high, low = (b.binary(arith.ShRUI, bits, stored) for bits in (size, period))
    shift, infinite = b.sub(high, low), (1 << type.bits - 1 - stored) - 1

    def significand(bits: Value) -> Value:
        return b.convert(b.or_(b.and_(bits, (1 << stored) - 1), 1 << stored), wide)

    def divided() -> Value:
        dividend = b.binary(arith.ShLI, significand(size), b.convert(shift, wide))
        rest = b.convert(b.binary(arith.RemUI, dividend, significand(period)), word)
        unit = b.bitcast(b.binary(arith.ShLI, b.sub(low, stored), stored), type)
        return b.llvm("copysign", b.mul(b.convert(rest, type), unit), a)

    is_finite = b.compare("<", b.max(high, low), infinite)
    is_in_range = b.and_(b.compare(">", low, stored), b.compare("<", shift, wide.bits - stored))
    result = b.choose(
        b.and_(is_finite, is_in_range),
        lambda: b.choose(b.compare("<", size, period), lambda: a, divided),
        lambda: b.call("fmod" + C_SUFFIXES[type], type, a, p, pure=True),
    )
    if isinstance(result.op, fir.If):
        result.op.host_shortcut = True
    return result
