"""How LLVM spells types, constants and symbols."""

import math
import os
import re
import struct
from fractions import Fraction

from ftn.ir.core import Const
from ftn.ir.text import escape_bytes
from ftn.ir.types import F32, F32X2, F64, F80, F128, PTR, Type

_PLAIN_SYMBOL = re.compile(r"[A-Za-z_.$][\w.$]*", re.ASCII)


class _TypeNames(dict[Type, str]):
    def __missing__(self, type: Type) -> str:
        members = ", ".join(self[member] for member in type.members)
        self[type] = f"{{{members}}}" if members else type.name
        return self[type]


TYPES = _TypeNames(
    {F32: "float", F64: "double", F80: "x86_fp80", F128: "fp128", F32X2: "<2 x float>"}
)


def quoted(data: bytes | str) -> str:
    data = os.fsencode(data)
    return f'"{escape_bytes(data)}"'


def symbol(name: str) -> str:
    return "@" + (name if _PLAIN_SYMBOL.fullmatch(name) else quoted(name))


def _wide_fields(number: float | Fraction, precision: int) -> tuple[int, int]:
    """The sign with the 15-bit exponent, and the significand with its leading bit."""
    leading = 1 << (precision - 1)
    if isinstance(number, float):
        sign = 0x8000 if math.copysign(1, number) < 0 else 0
        if not math.isfinite(number):
            payload = struct.unpack("<Q", struct.pack("<d", number))[0] & ((1 << 52) - 1)
            return sign | 0x7FFF, leading | payload << (precision - 53)
    else:
        sign = 0x8000 if number < 0 else 0
    size = abs(Fraction(number))
    if not size:
        return sign, 0
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), -16382)
    significand = round(size * Fraction(2) ** (precision - 1 - exponent))
    if significand == 2 * leading:
        significand, exponent = leading, exponent + 1
    return sign | (exponent + 16383 if significand >= leading else 0), significand


def constant(value: Const) -> str:
    type, number = value.type, value.value
    if type.is_integer:
        return str(int(number))
    if type is PTR:
        return f"inttoptr (i64 {number} to ptr)" if number else "null"
    if type is F80:
        head, significand = _wide_fields(number, 64)
        return f"0xK{head:04X}{significand:016X}"
    if type is F128:
        head, significand = _wide_fields(number, 113)
        high, low = divmod(head << 112 | significand % (1 << 112), 1 << 64)
        return f"0xL{low:016X}{high:016X}"
    number = float(number)
    if type is F32 and not math.isnan(number):
        number = struct.unpack("f", struct.pack("f", number))[0]
    return "0x" + struct.pack(">d", number).hex()
