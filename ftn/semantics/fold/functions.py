"""Transcendental functions: the host's for kinds 4 and 8, and mpmath's for the wider ones."""

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mpmath

from ftn.semantics.fold.reals import (
    MODELS,
    Complex,
    is_finite,
    is_negative,
    power_of_two,
    round_real,
    with_sign,
)
from ftn.semantics.tree import Real

Number = int | Real | Complex
Folder = Callable[..., Any]  # of a kind and numbers

_GUARD_BITS = 64
BEYOND_ANY_EXPONENT = 20_000


class NotConstantError(Exception):
    """The operation has no value to fold to. The message says why."""


class UndefinedError(NotConstantError):
    """Mathematics gives it no value either."""


def host_or_precise(name: str) -> Folder:
    """The folder of the function that `math` and `cmath` and mpmath call `name`."""

    def evaluate(kind: int, *arguments: Number) -> Any:
        if kind > 8:
            return precise(name)(kind, *arguments)
        try:
            if isinstance(arguments[0], tuple):
                result = getattr(cmath, name)(complex(*map(float, arguments[0])))
                return result.real, result.imag
            return float(getattr(math, name)(*arguments))
        except (ValueError, OverflowError):
            raise UndefinedError(f"the argument of '{name}' is out of range") from None

    return evaluate


def precise(formula: str | Callable[..., Any]) -> Folder:
    """The folder of an mpmath function, or of a formula that takes mpmath and the arguments."""

    def evaluate(kind: int, *arguments: Number) -> Real | Complex:
        first = arguments[0]
        # mpmath has no signed zero: below a branch cut, use the value above it, conjugated.
        if isinstance(first, tuple) and len(arguments) == 1 and first[1] == 0:
            real, imaginary = _evaluate(mpmath, formula, kind, ((first[0], _nudge(first)),))
            negligible = abs(imaginary) <= abs(_nudge(first)) * 2**_GUARD_BITS
            return real, with_sign(0.0, imaginary < 0) if negligible else imaginary
        result = _evaluate(mpmath, formula, kind, arguments)
        if any(isinstance(argument, tuple) for argument in arguments):
            return result
        if result[1]:
            raise NotConstantError("the argument is out of range")
        return result[0]

    return evaluate


def _nudge(value: Complex) -> Fraction:
    """An imaginary part too small to show in any kind, on the side of the zero it replaces."""
    size = power_of_two(-8 * BEYOND_ANY_EXPONENT)
    return -size if is_negative(value[1]) else size


def _evaluate(
    mpmath: Any, formula: str | Callable[..., Any], kind: int, arguments: tuple[Number, ...]
) -> Complex:
    def to_mpmath(value: Number) -> Any:
        if isinstance(value, int):
            return value
        if isinstance(value, tuple):
            return mpmath.mpc(*map(to_mpmath, value))
        if not is_finite(value):
            raise NotConstantError("the argument is not finite")
        numerator, denominator = value.as_integer_ratio()
        return mpmath.ldexp(numerator, 1 - denominator.bit_length())

    with mpmath.workprec(MODELS[kind].digits + _GUARD_BITS):
        values = [to_mpmath(argument) for argument in arguments]
        try:
            if isinstance(formula, str):
                result = mpmath.mpc(getattr(mpmath, formula)(*values))
            else:
                result = mpmath.mpc(formula(mpmath, *values))
        except (ValueError, ArithmeticError):
            raise NotConstantError("the argument is out of range") from None
        if not mpmath.isfinite(result):
            raise NotConstantError("the argument is out of range")
        return _from_mpmath(result.real, kind), _from_mpmath(result.imag, kind)


def _from_mpmath(value: Any, kind: int) -> Real:
    negative, mantissa, exponent, _ = value._mpf_
    exponent = max(-BEYOND_ANY_EXPONENT, min(int(exponent), BEYOND_ANY_EXPONENT))
    return with_sign(round_real(int(mantissa) * power_of_two(exponent), kind), bool(negative))


def power(base: Real | Complex, exponent: Number, kind: int) -> Real | Complex:
    """`base ** exponent`, for an exponent that is an integer or of the base's type."""
    if isinstance(base, tuple):
        if not any(base) and isinstance(exponent, tuple) and exponent[0] > 0:
            return 0.0, 0.0
        if kind <= 8 and isinstance(exponent, int) and 0 <= exponent <= 4:
            product = math.prod([complex(*map(float, base))] * exponent, start=1 + 0j)
            return product.real, product.imag
    is_native = kind <= 8 and not isinstance(base, tuple)
    folder = host_or_precise("pow") if is_native else precise("power")
    result: Real | Complex = folder(kind, base, exponent)
    return result
