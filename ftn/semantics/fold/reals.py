"""The four real formats, and correctly rounded arithmetic in them."""

import decimal
import math
import struct
from fractions import Fraction
from typing import NamedTuple

from ftn.semantics.tree import Real

Complex = tuple[Real, Real]


class Model(NamedTuple):
    """A format in the terms of Fortran's model, whose fractions lie in [0.5, 1)."""

    digits: int
    min_exponent: int
    max_exponent: int
    precision: int
    range: int

    @property
    def huge(self) -> Fraction:
        return (1 - power_of_two(-self.digits)) * power_of_two(self.max_exponent)

    @property
    def tiny(self) -> Fraction:
        return power_of_two(self.min_exponent - 1)

    @property
    def epsilon(self) -> Fraction:
        return power_of_two(1 - self.digits)

    def spacing(self, exponent: int) -> Fraction:
        """The distance between neighbours that have this exponent, subnormal ones included."""
        return power_of_two(max(exponent, self.min_exponent) - self.digits)


MODELS = {
    4: Model(24, -125, 128, 6, 37),
    8: Model(53, -1021, 1024, 15, 307),
    10: Model(64, -16381, 16384, 18, 4931),
    16: Model(113, -16381, 16384, 33, 4931),
}

_SINGLE = struct.Struct("<f")
_BEYOND_ANY_DECIMAL_RANGE = 5000


def power_of_two(exponent: int) -> Fraction:
    return Fraction(1 << exponent) if exponent >= 0 else Fraction(1, 1 << -exponent)


def is_finite(value: Real) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def is_negative(value: Real) -> bool:
    """Whether the sign bit is set."""
    return math.copysign(1.0, value) < 0 if isinstance(value, float) else value < 0


def with_sign(value: Real, negative: bool) -> Real:
    return -value if is_negative(value) != negative else value


def exponent_of(value: Real) -> int:
    """The e for which 2**(e - 1) <= |value| < 2**e; 0 for zero."""
    if isinstance(value, float):
        return math.frexp(value)[1]
    estimate = value.numerator.bit_length() - value.denominator.bit_length()
    return estimate + (abs(value) >= power_of_two(estimate))


def round_real(value: int | Real, kind: int) -> Real:
    """The nearest number of the kind, ties to even."""
    if isinstance(value, float):
        if kind == 8 or not value or not math.isfinite(value):
            return value
        if kind != 4:
            return Fraction(value)
        try:
            return float(_SINGLE.unpack(_SINGLE.pack(value))[0])
        except OverflowError:
            return math.copysign(math.inf, value)
    model = MODELS[kind]
    if isinstance(value, int) and kind <= 8 and value.bit_length() <= model.digits:
        return float(value)
    if not value:
        return 0.0
    exact = Fraction(value)
    spacing = model.spacing(exponent_of(exact))
    rounded = round(exact / spacing) * spacing
    if not rounded:
        return with_sign(0.0, exact < 0)
    if exponent_of(rounded) > model.max_exponent:
        return with_sign(math.inf, exact < 0)
    return float(rounded) if kind <= 8 else rounded


def literal(text: str, kind: int) -> Real:
    """The value of a real literal such as `1.5d-3`, given without its kind suffix."""
    text = text.lower().replace("d", "e").replace("q", "e")
    nearest = float(text)
    if kind == 8:
        return nearest
    if kind == 4:
        # Rounding twice is harmless unless the first lands next to a midpoint of the second.
        below = round_real(math.nextafter(nearest, -math.inf), 4)
        if below == round_real(math.nextafter(nearest, math.inf), 4):
            return round_real(nearest, 4)
    digits, _, exponent = text.partition("e")
    if len(exponent.lstrip("+-0")) > 9:
        return nearest
    exact = decimal.Decimal(f"{digits}e{exponent or 0}")
    if not exact or abs(exact.adjusted()) > _BEYOND_ANY_DECIMAL_RANGE:
        return nearest
    return round_real(Fraction(exact), kind)


def _float_arithmetic(operator: str, a: float, b: float) -> float:
    if operator == "+":
        return a + b
    if operator == "-":
        return a - b
    if operator == "*":
        return a * b
    return a / b if b else a * math.copysign(math.inf, b)


def stand_in(value: Real) -> float:
    """A float of the same sign and class, for where the other operand is zero or not finite."""
    return value if isinstance(value, float) else -1.0 if value < 0 else 1.0


def arithmetic(operator: str, a: Real, b: Real, kind: int) -> Real:
    """One of + - * /."""
    if isinstance(a, float) and isinstance(b, float):
        return round_real(_float_arithmetic(operator, a, b), kind)
    if not (is_finite(a) and is_finite(b)) or (operator in "*/" and not (a and b)):
        return _float_arithmetic(operator, stand_in(a), stand_in(b))
    x, y = Fraction(a), Fraction(b)
    if operator in "+-":
        return round_real(x + y if operator == "+" else x - y, kind)
    return round_real(x * y if operator == "*" else x / y, kind)


def complex_arithmetic(operator: str, x: Complex, y: Complex, kind: int) -> Complex:
    """One of + - * /. Each part is rounded once."""
    if operator in "+-":
        return arithmetic(operator, x[0], y[0], kind), arithmetic(operator, x[1], y[1], kind)
    naive = _naive_product(x, y if operator == "*" else (y[0], -y[1]), kind)
    if not all(map(is_finite, (*x, *y))) or (operator == "/" and not any(y)):
        if operator == "*":
            return naive
        norm = _naive_product(y, (y[0], -y[1]), kind)[0]
        top = naive if norm else x
        return arithmetic("/", top[0], norm, kind), arithmetic("/", top[1], norm, kind)
    a, b, c, d = (Fraction(part) for part in (*x, *y))
    if operator == "/":
        square = c * c + d * d
        c, d = c / square, -d / square
    real, imaginary = a * c - b * d, a * d + b * c
    return (
        round_real(real, kind) if real or naive[0] else naive[0],
        round_real(imaginary, kind) if imaginary or naive[1] else naive[1],
    )


def _naive_product(x: Complex, y: Complex, kind: int) -> Complex:
    """The schoolbook product, which knows the signs of zeros and what infinities give."""
    ac, ad, bc, bd = (arithmetic("*", p, q, kind) for p in x for q in y)
    return arithmetic("-", ac, bd, kind), arithmetic("+", ad, bc, kind)
