"""Reals are written and read as exact arithmetic says, in every kind and rounding mode."""

import math
import random
import re
import sys
from fractions import Fraction

import pytest

sys.set_int_max_str_digits(0)

CASES = 600
MODES = ["rn", "rc", "ru", "rd", "rz"]
# Bits of precision and of exponent. Only real(10) stores its leading bit.
FORMATS = {4: (24, 8), 8: (53, 11), 10: (64, 15), 16: (113, 15)}


def rounded(magnitude, mode, negative):
    if mode == "rn":
        return round(magnitude)
    if mode == "rc":
        return math.floor(magnitude + Fraction(1, 2))
    return math.ceil(magnitude) if mode == ("rd" if negative else "ru") else math.floor(magnitude)


def floor_log(magnitude, base):
    bits = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    power = math.floor(bits / math.log2(base)) + 1
    while Fraction(base) ** power > magnitude:
        power -= 1
    return power


def bias_of(kind):
    return 2 ** (FORMATS[kind][1] - 1) - 1


def encode(magnitude, negative, kind, mode):
    precision, exponent_bits = FORMATS[kind]
    exponent = max(floor_log(magnitude, 2), 1 - bias_of(kind))
    significand = rounded(magnitude / Fraction(2) ** (exponent - precision + 1), mode, negative)
    bits = ((exponent + bias_of(kind) - 1) << (precision - 1)) + significand
    biased, fraction = divmod(bits, 2 ** (precision - 1))
    if kind == 10:
        return negative << 79 | biased << 64 | (biased > 0) << 63 | fraction
    return negative << (precision - 1 + exponent_bits) | bits


def random_real(rng, kind):
    """Short significands make ties; the extremes of the range include subnormal values."""
    precision, bias = FORMATS[kind][0], bias_of(kind)
    significand = rng.getrandbits(rng.choice([3, 10, precision])) | 1
    lowest, highest = 2 - bias - precision, bias - precision
    exponent = rng.choice(
        [rng.randint(-12, 4), rng.randint(-100, 20), rng.randint(lowest, highest), lowest]
    )
    return significand * Fraction(2) ** exponent


def expected_digits(descriptor, digits, magnitude):
    """The place value of the last digit that the descriptor shows."""
    power = floor_log(magnitude, 10)
    last = {
        "f": -digits,
        "e": power + 1 - digits,
        "g": power + 1 - digits,
        "es": power - digits,
        "en": power - power % 3 - digits,
    }
    return Fraction(10) ** last[descriptor]


@pytest.mark.parametrize("kind", FORMATS)
def test_output_is_correctly_rounded(converse, kind):
    rng = random.Random(kind)
    requests, wanted = [], []
    for _ in range(CASES):
        magnitude, negative, mode = random_real(rng, kind), rng.random() < 0.5, rng.choice(MODES)
        descriptor = rng.choice(["f", "e", "g", "es", "en"])
        digits = rng.choice([rng.randint(1, 6), rng.randint(1, 40), 400])
        unit = expected_digits(descriptor, digits, magnitude)
        bits = encode(magnitude, negative, kind, "rn")
        requests.append(("write", kind, f"({mode},{descriptor}0.{digits})", f"{bits:x}"))
        wanted.append((-1) ** negative * rounded(magnitude / unit, mode, negative) * unit)
    for request, answer, value in zip(requests, converse(requests), wanted, strict=True):
        assert Fraction(re.sub(r"\.(?!\d)", "", answer)) == value, request


def random_decimal(rng, kind):
    if rng.random() < 0.5:
        digits = rng.randint(1, 10 ** rng.randint(1, 21))
        return digits, rng.randint(-40, 15)
    # Halfway between two reals, exactly or within a hair.
    value = random_real(rng, kind)
    exponent = max(floor_log(value, 2), 1 - bias_of(kind))
    halfway = value + Fraction(2) ** (exponent - FORMATS[kind][0])
    places = halfway.denominator.bit_length() + 1
    return int(halfway * 10**places) + rng.randint(-1, 1), -places


@pytest.mark.parametrize("kind", FORMATS)
def test_input_is_correctly_rounded(converse, kind):
    rng = random.Random(kind)
    requests, wanted = [], []
    for _ in range(CASES):
        (digits, exponent), mode = random_decimal(rng, kind), rng.choice(MODES)
        negative = rng.random() < 0.5
        text = f"{'-' * negative}{digits}e{exponent}"
        requests.append(("read", kind, f"({mode},f{len(text)}.0)", text))
        wanted.append(encode(digits * Fraction(10) ** exponent, negative, kind, mode))
    for request, answer, bits in zip(requests, converse(requests), wanted, strict=True):
        assert int(answer, 16) == bits, request
