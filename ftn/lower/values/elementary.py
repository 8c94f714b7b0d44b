"""Mathematical functions spelt out in arithmetic, which is quicker than the C library.

Only `remainder` is exact. The rest are within the error that -O3 allows of vector maths.
"""

import math
from functools import reduce

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Const, Value
from ftn.ir.types import F32, F64
from ftn.lower.values import arithmetic
from ftn.semantics.fold import round_real
from ftn.support.options import Options

_DIGITS = {F32: 24, F64: 53}
_LARGEST_EXPONENT = 4


def is_allowed(options: Options) -> bool:
    """Of the inexact ones. On the way to an ordinary result they may overflow, and so trap."""
    return options.opt_level >= 3 and not options.fpe_traps


def power(b: Builder, base: Value, exponent: Value) -> Value:
    """A small real exponent in quarters takes products and square roots."""
    if not (isinstance(exponent, Const) and exponent.type in _DIGITS and base.type in _DIGITS):
        return arithmetic.power(b, base, exponent)
    size = abs(float(exponent.value))
    if not 0 < size <= _LARGEST_EXPONENT or size * 4 % 1:
        return arithmetic.power(b, base, exponent)
    whole, quarters = divmod(int(size * 4), 4)
    factors = [arithmetic.power(b, base, as_value(whole))] if whole else []
    if quarters:
        root = b.llvm("sqrt", base)
        factors += [root] if quarters & 2 else []
        factors += [b.llvm("sqrt", root)] if quarters & 1 else []
    result = reduce(b.mul, factors)
    return b.div(1, result) if exponent.value < 0 else result


def modulus(b: Builder, z: Value) -> Value:
    """Of a complex(8), scaled so that the squares neither overflow nor vanish."""
    x, y = (b.llvm("fabs", part) for part in b.members(z))
    larger = b.select(b.compare(">", x, y), x, y)
    is_huge = b.compare(">", larger, Const(F64, 2.0**500))
    is_tiny = b.compare("<", larger, Const(F64, 2.0**-500))

    def factor(exponent: int) -> Value:
        otherwise = b.select(is_tiny, Const(F64, 2.0**exponent), 1)
        return b.select(is_huge, Const(F64, 2.0**-exponent), otherwise)

    scale = factor(600)
    x, y = b.mul(x, scale), b.mul(y, scale)
    return b.mul(b.llvm("sqrt", b.add(b.mul(x, x), b.mul(y, y))), factor(-600))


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

    name = "csqrt" + arithmetic.LIBM_SUFFIXES[x.type]
    return b.choose(is_ordinary, ordinary, lambda: b.call(name, z.type, z))


def exponential(b: Builder, z: Value) -> Value:
    """Of a complex number. A last factor of e is held back where it might overflow too soon."""
    x, y = b.members(z)
    is_large = b.compare(">", x, 88 if x.type is F32 else 709)
    size = b.llvm("exp", b.sub(x, b.select(is_large, Const(x.type, 1.0), 0)))
    rest = b.select(is_large, Const(x.type, round_real(math.e, x.type.size)), 1)
    real, imaginary = (b.mul(b.mul(size, b.llvm(name, y)), rest) for name in ("cos", "sin"))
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
        lambda: b.call("fmod" + arithmetic.LIBM_SUFFIXES[a.type], a.type, a, p, pure=True),
    )
