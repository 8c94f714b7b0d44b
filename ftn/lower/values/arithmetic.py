"""Operators and conversions on numbers and logicals."""

from collections.abc import Callable
from typing import Any

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Const, Label, Value, constant_of
from ftn.ir.dialects import arith
from ftn.ir.folding import constant
from ftn.ir.maths import C_SUFFIXES
from ftn.ir.types import F32, F64, F128, I1, I64, Type
from ftn.lower.entities import value_type
from ftn.semantics import tree

_SMALL_POWER_BITS = 4


def number(b: Builder, value: int, type: Type) -> Value:
    """A small integer as a constant of any numeric type."""
    if type.is_complex:
        return b.complex(as_value(value, type.members[0]), as_value(0, type.members[0]))
    return as_value(value, type)


def scalar_constant(value: Any, type: tree.Type, b: Builder) -> Value:
    """A folded number or logical."""
    ir_type = value_type(type)
    if ir_type.is_complex:
        return b.complex(*(Const(ir_type.members[0], part) for part in value))
    return Const(ir_type, value) if ir_type.is_float else constant(ir_type, int(value))


def convert(b: Builder, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    parts = b.members(value) if value.type.is_complex else [value]
    if type.is_complex:
        part_type = type.members[0]
        converted = [b.convert(part, part_type) for part in parts]
        return b.complex(*[*converted, as_value(0, part_type)][:2])
    return b.compare("/=", parts[0], 0) if type is I1 else b.convert(parts[0], type)


def negate(b: Builder, value: Value) -> Value:
    return b.complex(*map(b.neg, b.members(value))) if value.type.is_complex else b.neg(value)


def add(b: Builder, x: Value, y: Value, fastmath: str | None = None) -> Value:
    if not x.type.is_complex:
        return b.add(x, y, fastmath=fastmath)
    pairs = zip(b.members(x), b.members(y), strict=True)
    return b.complex(*(b.add(*pair, fastmath=fastmath) for pair in pairs))


def subtract(b: Builder, x: Value, y: Value) -> Value:
    if not x.type.is_complex:
        return b.sub(x, y)
    return b.complex(*map(b.sub, b.members(x), b.members(y)))


def _is_zero(value: Value) -> bool:
    return isinstance(value, Const) and value.value == 0


def multiply(b: Builder, x: Value, y: Value, fastmath: str | None = None) -> Value:
    if not x.type.is_complex:
        return b.mul(x, y, fastmath=fastmath)
    (p, q), (r, s) = b.members(x), b.members(y)
    if _is_zero(s):
        return b.complex(b.mul(p, r), b.mul(q, r))
    if _is_zero(q):
        return b.complex(b.mul(p, r), b.mul(p, s))
    return b.complex(b.sub(b.mul(p, r), b.mul(q, s)), b.add(b.mul(p, s), b.mul(q, r)))


def divide(b: Builder, x: Value, y: Value) -> Value:
    if not x.type.is_complex:
        return b.div(x, y)
    (p, q), (r, s) = b.members(x), b.members(y)
    if _is_zero(s):
        return b.complex(b.div(p, r), b.div(q, r))
    # Smith's method, which does not overflow on the way. Swapping the parts spares it a branch.
    swap = b.compare("<", b.llvm("fabs", r), b.llvm("fabs", s))
    large, small = b.select(swap, s, r), b.select(swap, r, s)
    first, second = b.select(swap, q, p), b.select(swap, p, q)
    ratio = b.div(small, large)
    scale = b.add(large, b.mul(small, ratio))
    real = b.add(first, b.mul(second, ratio))
    cross = b.mul(first, ratio)
    imaginary = b.select(swap, b.sub(cross, second), b.sub(second, cross))
    return b.complex(b.div(real, scale), b.div(imaginary, scale))


def divide_unscaled(b: Builder, x: Value, y: Value) -> Value:
    """Complex numbers by the textbook formula, whose squares may overflow or vanish."""
    if not x.type.is_complex or _is_zero(b.members(y)[1]):
        return divide(b, x, y)
    r, s = b.members(y)
    scale, product = b.add(b.mul(r, r), b.mul(s, s)), multiply(b, x, b.complex(r, b.neg(s)))
    return b.complex(*(b.div(part, scale) for part in b.members(product)))


def compare(b: Builder, relation: str, x: Value, y: Value, signaling: bool = False) -> Value:
    """With `signaling`, asking for the order of a NaN raises invalid, as the standard has it."""
    if not x.type.is_complex:
        result = b.compare(relation, x, y)
        if signaling and relation[0] in "<>" and isinstance(result.op, arith.CmpF):
            result.op.signaling = True
        return result
    real, imaginary = (
        b.compare(relation, *p) for p in zip(b.members(x), b.members(y), strict=True)
    )
    return b.and_(real, imaginary) if relation == "==" else b.or_(real, imaginary)


def power(b: Builder, base: Value, exponent: Value) -> Value:
    if exponent.type.is_integer:
        return _integer_power(b, base, exponent)
    if base.type.is_complex:
        return b.call("cpow" + C_SUFFIXES[base.type.members[0]], base.type, base, exponent)
    if isinstance(exponent, Const) and exponent.value == 2:
        return b.mul(base, base)
    if base.type is F128:
        return b.call("powf128", F128, base, exponent)
    return b.llvm("pow", base, exponent)


def _integer_power(b: Builder, base: Value, exponent: Value) -> Value:
    known = constant_of(exponent)
    one = number(b, 1, base.type)
    if known is not None and (known >= 0 or not base.type.is_integer):
        result = one if known == 0 else base
        for bit in f"{abs(known):b}"[1:]:
            result = multiply(b, result, result)
            result = multiply(b, result, base) if bit == "1" else result
        return divide(b, one, result) if known < 0 else result
    if isinstance(base, Const) and base.value == -1:
        return b.select(b.compare("==", b.and_(exponent, 1), 0), one, base)
    if base.type.is_integer and constant_of(base) == 2:
        highest = base.type.bits - 1
        is_inside = b.and_(b.compare(">=", exponent, 0), b.compare("<=", exponent, highest))
        return b.select(is_inside, b.binary(arith.ShLI, one, b.convert(exponent, base.type)), 0)
    if base.type in (F32, F64):
        is_small = b.compare("==", b.and_(exponent, -1 << _SMALL_POWER_BITS), 0)
        return b.choose(
            is_small, lambda: _small_power(b, base, exponent), lambda: _any_power(b, base, exponent)
        )
    return _any_power(b, base, exponent)


def _small_power(b: Builder, base: Value, exponent: Value) -> Value:
    """The products of `square_and_multiply` without its loop, so that they vectorize."""
    result = b.select(b.compare("/=", b.and_(exponent, 1), 0), base, 1)
    for bit in range(1, _SMALL_POWER_BITS):
        base = b.select(b.compare(">=", exponent, 1 << bit), base, 1)  # no needless overflow
        base = b.mul(base, base)
        result = b.mul(result, b.select(b.compare("/=", b.and_(exponent, 1 << bit), 0), base, 1))
    return result


def _any_power(b: Builder, base: Value, exponent: Value) -> Value:
    one, is_negative = number(b, 1, base.type), b.compare("<", exponent, 0)
    magnitude = b.select(is_negative, b.sub(0, exponent, wraps=True), exponent)
    if base.type.is_complex:
        base = b.choose(is_negative, lambda: divide(b, one, base), lambda: base)
        return square_and_multiply(b, base, magnitude)
    result = square_and_multiply(b, base, magnitude)
    if base.type.is_float:
        # Inverting last rounds 10d0**(-k) correctly; inverting first keeps subnormal results.
        def inverse() -> Value:
            last = b.div(one, result)
            return b.choose(
                b.compare("==", last, 0),
                lambda: square_and_multiply(b, b.div(one, base), magnitude),
                lambda: last,
            )

        return b.choose(is_negative, inverse, lambda: result)
    is_unit = b.or_(b.compare("==", base, 1), b.compare("==", base, -1))
    return b.select(b.and_(is_negative, b.not_(is_unit)), 0, result)


def square_and_multiply(b: Builder, base: Value, exponent: Value) -> Value:
    type = base.type

    def times(x: Value, y: Value) -> Value:
        return b.mul(x, y, wraps=True) if type.is_integer else multiply(b, x, y)

    exponent = b.convert(exponent, I64, unsigned=True) if exponent.type.bits < 64 else exponent
    result, square, remaining = b.slot(number(b, 1, type)), b.slot(base), b.slot(exponent)
    again, done = Label(), Label()
    b.label(again)
    bits, factor = b.load(exponent.type, remaining), b.load(type, square)
    with b.if_(b.compare("/=", b.and_(bits, 1), 0)):
        b.store(times(b.load(type, result), factor), result)
    bits = b.binary(arith.ShRUI, bits, 1)
    b.branch_if(b.compare("==", bits, 0), done)
    b.store(bits, remaining)
    b.store(times(factor, factor), square)
    b.branch(again)
    b.label(done)
    return b.load(type, result)


OPERATORS: dict[str, Callable[[Builder, Value, Value], Value]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "**": power,
    "and": Builder.and_,
    "or": Builder.or_,
    "neqv": Builder.xor,
    "eqv": lambda b, x, y: b.not_(b.xor(x, y)),
}
