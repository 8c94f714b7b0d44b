"""Elemental functions of numbers."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce

from ftn.ir.builder import FALSE, ONE, Builder, as_value
from ftn.ir.core import NULL, Const, Value
from ftn.ir.maths import C_SUFFIXES
from ftn.ir.types import COMPLEX, F32, F64, F80, F128, I1, I32, Type
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, Scalar, entity_of, store, value_type
from ftn.lower.intrinsics import library
from ftn.lower.intrinsics.arguments import if_optional_dummy, optional, optional_entity
from ftn.lower.intrinsics.elemental import apply, apply_to
from ftn.lower.intrinsics.scalars import strings
from ftn.lower.values import arrays, characters, elementary, unsigned
from ftn.lower.values.arithmetic import scalar_constant
from ftn.semantics import tree
from ftn.semantics.fold import round_real
from ftn.semantics.fold.reals import MODELS, power_of_two
from ftn.semantics.intrinsics.reduction_operators import identity_value
from ftn.semantics.tree import Category

KINDS = {F32: 4, F64: 8, F80: 10, F128: 16}
_NANS = 0b11


def real_constant(type: Type, value: int | float | Fraction) -> Const:
    return Const(type, round_real(value, KINDS[type]))


def absolute(b: Builder, a: Value) -> Value:
    if a.type.is_integer:
        return b.max(a, b.sub(0, a, wraps=True))
    if a.type.is_float:
        return b.llvm("fabs", a)
    parts = b.members(a)
    if parts[0].type is not F32:
        return library.libm(b, "hypot", *parts)
    x, y = (b.convert(part, F64) for part in parts)  # whose squares cannot overflow
    return b.convert(elementary.hypotenuse(b, x, y), F32)


def lower_abs(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    is_double_complex = value_type(call.arguments["a"].type) is COMPLEX[F64]
    is_spelt_out = is_double_complex and elementary.is_allowed(ctx.options)
    return apply(call, ctx, partial(elementary.modulus if is_spelt_out else absolute, ctx.b))


def aimag(b: Builder, z: Value) -> Value:
    return b.members(z)[1]


def conjg(b: Builder, z: Value) -> Value:
    real, imaginary = b.members(z)
    return b.complex(real, b.neg(imaginary))


def lower_cmplx(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    x, y = call.arguments.values()
    parts = [ctx.lower(x), if_optional_dummy(ctx, y, Const(value_type(x.type), 0.0))]
    return apply_to(call, ctx, parts, ctx.b.complex)


def is_in_classes(b: Builder, x: Value, classes: int) -> Value:
    """By the bits of `llvm.is.fpclass`. Unlike a comparison, it is quiet for a signaling NaN."""
    return b.call(f"llvm.is.fpclass.{x.type}", I1, x, Const(I32, classes))


def is_nan(b: Builder, x: Value) -> Value:
    return is_in_classes(b, x, _NANS)


def lower_nint(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, type = ctx.b, value_type(call.type)

    def by_adding(a: Value) -> Value:
        """Add just under a half, for the caller to truncate: 0.49999999 + 0.5 would round to 1."""
        digits = MODELS[KINDS[a.type]].digits
        almost_half = real_constant(a.type, Fraction(1, 2) - power_of_two(-digits - 1))
        return b.add(a, b.llvm("copysign", almost_half, a))

    def exactly(a: Value) -> Value:
        """Nothing is rounded on the way, so the rounding mode makes no difference."""
        whole = b.convert(a, type)
        fraction = b.sub(a, b.convert(whole, a.type))
        return b.add(whole, b.convert(b.add(fraction, fraction), type), wraps=True)

    return apply(call, ctx, by_adding if ctx.options.may_speculate_reals else exactly)


def lower_floor_or_ceiling(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, type = ctx.b, value_type(call.type)

    def rounded(a: Value) -> Value:
        truncated = b.convert(a, type)
        back = b.convert(truncated, a.type)
        if call.name == "floor":
            return b.sub(truncated, b.convert(b.compare(">", back, a), type))
        return b.add(truncated, b.convert(b.compare("<", back, a), type))

    return apply(call, ctx, rounded)


def lower_mod_or_modulo(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, options = ctx.b, ctx.options

    def remainder(a: Value, p: Value) -> Value:
        if a.type.is_integer:
            return b.rem(a, p)
        if a.type in (F32, F64) and options.opt_level >= 2:
            is_quiet = not options.may_speculate_reals
            return (elementary.quiet_remainder if is_quiet else elementary.remainder)(b, a, p)
        return b.call("fmod" + C_SUFFIXES[a.type], a.type, a, p, pure=True)

    if call.name == "mod":
        return apply(call, ctx, remainder)
    return apply(call, ctx, lambda a, p: floored(b, remainder(a, p), p))


def floored(b: Builder, remainder: Value, p: Value) -> Value:
    """MODULO, given MOD."""
    is_integer = p.type.is_integer
    is_zero = b.compare("==", remainder, 0)
    differs = b.xor(b.compare("<", remainder, 0), b.compare("<", p, 0))
    result = b.select(differs, b.add(remainder, p, wraps=is_integer), remainder)
    zero = remainder if is_integer else b.llvm("copysign", remainder, p)
    return b.select(is_zero, zero, result)


def dim(b: Builder, x: Value, y: Value) -> Value:
    return b.select(b.compare("<=", x, y), 0, b.sub(x, y, wraps=x.type.is_integer))


def sign(b: Builder, a: Value, sign: Value) -> Value:
    if a.type.is_float:
        return b.llvm("copysign", a, b.convert(sign, a.type))
    magnitude = absolute(b, a)
    return b.select(b.compare("<", sign, 0), b.sub(0, magnitude, wraps=True), magnitude)


def lower_sign(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b = ctx.b
    if ctx.options.signed_zeros or call.type.category is not Category.REAL:
        return apply(call, ctx, partial(sign, b))
    return apply(
        call, ctx, lambda a, s: b.select(b.compare("==", s, 0), absolute(b, a), sign(b, a, s))
    )


def nearest(b: Builder, x: Value, s: Value) -> Value:
    return library.libm(b, "nextafter", x, sign(b, Const(x.type, math.inf), s))


def extreme(b: Builder, name: str, x: Value, y: Value) -> Value:
    """`max` or `min`. A NaN loses to a number."""
    if x.type.is_integer:
        return b.max(x, y) if name == "max" else b.min(x, y)
    if x.type in (F32, F64):
        return b.llvm(f"{name}num", x, y, fastmath="nsz")
    keeps = b.or_(b.compare(">" if name == "max" else "<", x, y), is_nan(b, y))
    return b.select(keeps, x, y)


def lower_max_or_min(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    if call.type.category is Category.CHARACTER:
        return strings.extreme_string(call, ctx)
    is_real = call.type.category is Category.REAL
    loser = math.nan if is_real else identity_value(call.name, call.type)
    absent = scalar_constant(loser, call.type, ctx.b)
    first, second, *others = call.arguments.values()
    operands = [ctx.lower(first), ctx.lower(second)]
    operands += [if_optional_dummy(ctx, a, absent) for a in others]
    is_unsigned = call.type.category is Category.UNSIGNED
    choose = partial(unsigned.extreme if is_unsigned else extreme, ctx.b, call.name)
    return apply_to(call, ctx, operands, lambda *values: reduce(choose, values))


def either(b: Builder, condition: Value, first: Scalar, second: Scalar) -> Scalar:
    """One of two values, or of two characters or structures of the same size."""
    if isinstance(first, Value) and isinstance(second, Value):
        return b.select(condition, first, second)
    assert isinstance(first, Entity) and isinstance(second, Entity)
    chosen = first.at(b.select(condition, first.address, second.address))
    chosen.alias = None
    return chosen


def lower_merge(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, (first, second, mask) = ctx.b, call.arguments.values()
    if call.type.is_trivial and not call.shape and not tree.has_impure_call(call):
        # Old codes count on the other source not being evaluated: it may be absent, or divide by 0.
        return b.choose(ctx.scalar(mask), lambda: ctx.evaluate(first), lambda: ctx.evaluate(second))
    operands = [ctx.lower(argument) for argument in (mask, first, second)]
    is_text = call.type.category is Category.CHARACTER
    if is_text and "bounds" in ctx.options.checks:
        one, other = (arrays.length_of(ctx, source) for source in operands[1:])
        checks.check_lengths(ctx, one, other, "the sources of 'merge'")
    if is_text and all(tree.constant_length(source.type) == 1 for source in (first, second)):

        def letter(condition: Value, *letters: Entity) -> Entity:
            codes = [characters.code_at(ctx, each) for each in letters]
            return characters.from_code(ctx, b.select(condition, *codes), call.type)

        return arrays.elementwise(ctx, call.type, operands, letter, ONE)
    if "undefined" in ctx.options.checks and call.type.is_trivial:
        # What is not chosen need have no value, so the sources are only copied.
        operands[1:] = [
            replace(x, watch=None) if isinstance(x, Entity) else x for x in operands[1:]
        ]
    length = arrays.length_of(ctx, operands[1]) if is_text else None
    result = arrays.elementwise(ctx, call.type, operands, partial(either, b), length)
    return result if call.shape or call.type.is_trivial else arrays.copy_of(ctx, result, call.type)


def lower_out_of_range(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, mold = ctx.b, call.arguments["mold"].type

    def beyond(x: Value, limit: int | Fraction) -> Value:
        """Whether x has reached an exact, nonzero limit."""
        relation, sign = (">=", 1) if limit > 0 else ("<=", -1)
        size = Fraction(sign * limit)
        if x.type.is_integer:
            whole = sign * math.ceil(size)
            return b.compare(relation, x, whole) if size < 1 << x.type.bits - 1 else FALSE
        bound = real_constant(x.type, limit)
        return b.compare(relation if sign * bound.value >= size else relation[0], x, bound)

    def test(x: Value, rounds: Value) -> Value:
        if mold.category is Category.REAL:
            limit = MODELS[mold.kind].huge + 1
            is_large = b.or_(beyond(x, limit), beyond(x, -limit))
            if x.type.is_integer:
                return is_large
            return b.and_(is_large, b.compare("<", absolute(b, x), Const(x.type, math.inf)))
        top = 1 << 8 * mold.kind - 1
        if x.type.is_float:
            x = b.select(rounds, library.llvm(b, "round", x), x)
        is_outside = b.or_(beyond(x, top), beyond(x, -top - 1))
        return is_outside if x.type.is_integer else b.or_(is_outside, is_nan(b, x))

    rounds = optional(ctx, call.arguments.get("round"), Const(I1, 0))
    return apply_to(call, ctx, [ctx.lower(call.arguments["x"]), rounds], test)


def is_iostat_end(b: Builder, i: Value) -> Value:
    return b.compare("==", i, -1)


def is_iostat_eor(b: Builder, i: Value) -> Value:
    return b.compare("==", i, -2)


def lower_next_or_previous(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, derived, stat = ctx.b, call.type.derived, call.arguments.get("stat")
    assert derived is not None
    step, end = (1, derived.enumerators) if call.name == "next" else (-1, 1)
    value = ctx.lower(call.arguments["a"])
    status = optional_entity(ctx, stat) if stat else None

    def report(code: int) -> None:
        if status is not None:
            with b.if_(b.not_null(status.address)):
                store(b, as_value(code, value_type(status.type)), status)

    def neighbour(enumerator: Entity) -> Entity:
        number = b.load(I32, enumerator.address, enumerator.alias)
        is_at_end = b.compare("==", number, end)
        with b.if_(is_at_end):
            message = f"there is no {call.name} enumerator of '{derived.name}'"
            checks.fail_if(ctx, b.is_null(status.address if status else NULL), message)
            report(1)
        return entity_of(b, call.type, b.slot(b.select(is_at_end, number, b.add(number, step))))

    report(0)
    result = arrays.elementwise(ctx, call.type, [value], neighbour)
    return arrays.in_memory(ctx, result, call.type)
