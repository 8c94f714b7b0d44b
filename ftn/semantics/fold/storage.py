"""Constants as the bytes that hold them in memory."""

import math
import struct
from fractions import Fraction
from typing import Any

from ftn.semantics import tree
from ftn.semantics.fold.functions import NotConstantError
from ftn.semantics.fold.reals import (
    MODELS,
    exponent_of,
    is_negative,
    round_real,
    with_sign,
)
from ftn.semantics.tree import Category
from ftn.support.source import NOWHERE, Location

_ENCODINGS = {1: "latin-1", 4: "utf-32-le"}
_FLOAT_FORMATS = {4: "f", 8: "d"}
# The x87 format stores the leading bit of its significand; binary128 does not.
_STORED_DIGITS = {10: 64, 16: 112}
_WIDE_EXPONENT_MASK = 0x7FFF
_WIDE_BIAS = 16382


def to_bytes(constant: tree.Constant) -> bytes:
    """The storage of a scalar or array. Undefined components and null addresses are zeros."""
    type = constant.type
    values = constant.value if constant.shape else [constant.value]
    if type.category is Category.CHARACTER:
        return "".join(values).encode(_ENCODINGS[type.kind], "surrogatepass")
    if type.category is Category.DERIVED:
        return b"".join(map(_structure_bytes, values))
    if type.category is Category.COMPLEX:
        values = [part for pair in values for part in pair]
    elif type.category is not Category.REAL:
        size = type.kind or 16
        mask = (1 << 8 * size) - 1
        return b"".join([(value & mask).to_bytes(size, "little") for value in values])
    if type.kind in _FLOAT_FORMATS:
        return struct.pack(f"<{len(values)}{_FLOAT_FORMATS[type.kind]}", *values)
    return b"".join(_wide_bits(value, type.kind).to_bytes(16, "little") for value in values)


def _structure_bytes(structure: tree.StructureConstructor) -> bytes:
    derived = structure.type.derived
    assert derived is not None
    data = bytearray(derived.size)
    for component, value in zip(derived.components, structure.values, strict=True):
        if isinstance(value, tree.Constant):
            part = to_bytes(value)
            if not value.shape:
                part *= tree.element_count(tree.declared_shape(component)) or 0
            data[component.offset : component.offset + len(part)] = part
        elif value is not None and not isinstance(value, tree.Null):
            raise NotConstantError("an address is not known before the program runs")
    return bytes(data)


def _wide_bits(value: tree.Real, kind: int) -> int:
    model, stored = MODELS[kind], _STORED_DIGITS[kind]
    leading_bit = 1 << model.digits - 1
    if isinstance(value, float) and not math.isfinite(value):
        field = _WIDE_EXPONENT_MASK
        significand = leading_bit | (leading_bit >> 1 if math.isnan(value) else 0)
    else:
        exponent = exponent_of(value)
        significand = int(abs(Fraction(value)) / model.spacing(exponent))
        field = exponent + _WIDE_BIAS if significand & leading_bit else 0
    return (is_negative(value) << 15 | field) << stored | significand & (1 << stored) - 1


def _wide_value(bits: int, kind: int) -> tree.Real:
    model, stored = MODELS[kind], _STORED_DIGITS[kind]
    leading_bit = 1 << model.digits - 1
    field, fraction = bits >> stored & _WIDE_EXPONENT_MASK, bits & leading_bit - 1
    magnitude: tree.Real
    if field == _WIDE_EXPONENT_MASK:
        magnitude = math.nan if fraction else math.inf
    else:
        significand = fraction | (leading_bit if field else 0)
        magnitude = round_real(significand * model.spacing(field - _WIDE_BIAS), kind)
    return with_sign(magnitude, bool(bits >> stored + 15 & 1))


def from_bytes(
    data: bytes, type: tree.Type, shape: tree.Shape = (), loc: Location = NOWHERE
) -> tree.Constant:
    """The constant that `data` holds, padded with zeros or cut to its size."""
    size, count = tree.type_size(type), tree.element_count(shape)
    if size is None or count is None:
        raise NotConstantError("the size of the result is not constant")
    data = data.ljust(size * count, b"\0")
    values = [_scalar(data[i * size : (i + 1) * size], type, loc) for i in range(count)]
    return tree.Constant(loc, type, shape, values if shape else values[0])


def _scalar(data: bytes, type: tree.Type, loc: Location) -> Any:
    match type.category:
        case Category.INTEGER | Category.UNSIGNED:
            return int.from_bytes(data, "little", signed=type.category is Category.INTEGER)
        case Category.LOGICAL:
            return any(data)
        case Category.REAL:
            return _real(data, type.kind)
        case Category.COMPLEX:
            half = len(data) // 2
            return _real(data[:half], type.kind), _real(data[half:], type.kind)
        case Category.CHARACTER:
            try:
                return data.decode(_ENCODINGS[type.kind], "surrogatepass")
            except UnicodeDecodeError:
                raise NotConstantError("a character code is beyond Unicode") from None
    assert type.derived is not None
    values = [_component(data, component, loc) for component in type.derived.components]
    return tree.StructureConstructor(loc, type, (), values)


def _component(data: bytes, component: tree.Variable, loc: Location) -> tree.Expr | None:
    if component.pointer or component.allocatable:
        raise NotConstantError("an address is not known before the program runs")
    shape = tree.declared_shape(component)
    return from_bytes(data[component.offset :], component.type, shape, loc)


def _real(data: bytes, kind: int) -> tree.Real:
    if kind in _FLOAT_FORMATS:
        return float(struct.unpack("<" + _FLOAT_FORMATS[kind], data)[0])
    return _wide_value(int.from_bytes(data, "little"), kind)
