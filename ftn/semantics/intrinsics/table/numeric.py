"""Conversions, rounding, remainders, extremes, and taking reals apart."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold.functions import NotConstantError, host_or_precise
from ftn.semantics.fold.operations import fold_operation
from ftn.semantics.fold.operators import truncating_divide
from ftn.semantics.fold.reals import (
    MODELS,
    arithmetic,
    exponent_of,
    is_finite,
    is_negative,
    power_of_two,
    round_real,
    with_sign,
)
from ftn.semantics.intrinsics import unsigned
from ftn.semantics.intrinsics.building import as_enumeration, binary, converted, only_component
from ftn.semantics.intrinsics.rows import elemental
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.tree import Category, Real


def exact(value: int | Real) -> Fraction:
    if not is_finite(value):
        raise NotConstantError("the argument is not finite")
    return Fraction(value)


def _conversion(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    operand = next(iter(call.arguments.values()))
    type = call.type
    operand = only_component(operand) if operand.type.derived else operand
    if call.name == "real" and operand.type.category is Category.COMPLEX:
        type = type if "kind" in call.arguments else tree.Type(Category.REAL, operand.type.kind)
    result = converted(operand, type)
    if tree.is_variable(result):
        return tree.Unary(call.loc, type, result.shape, "()", result)
    if isinstance(result, tree.Unary) and result is not operand:
        result.is_written = True
    return result


def _cmplx(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    arguments = call.arguments
    if call.name == "complex":
        kinds = [a.type.kind for a in arguments.values() if a.type.category is Category.REAL]
        call.type = tree.Type(Category.COMPLEX, max(kinds, default=call.type.kind))
    elif call.name == "cmplx" and "kind" not in arguments:
        parts = [a.type for a in arguments.values() if a.type.category is not Category.INTEGER]
        if any(part.is_trivial and part.kind > call.type.kind for part in parts):
            message = f"without a KIND argument, this CMPLX rounds to {call.type}"
            ctx.diagnostics.warning("conversion", call.loc, message)
    if "y" not in arguments:
        return _conversion(call, ctx)
    if arguments["x"].type.category is Category.COMPLEX:
        raise argument_error(call.name, "y", arguments["y"], "cannot go with a complex 'x'")
    part = tree.Type(Category.REAL, call.type.kind)
    call.name, call.arguments = "cmplx", {key: converted(arguments[key], part) for key in "xy"}
    return None


def _dprod(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    x, y = (converted(argument, call.type) for argument in call.arguments.values())
    return binary("*", x, y, call.type)


def _extreme_length(call: tree.IntrinsicCall, ctx: Context) -> None:
    if call.type.category is Category.CHARACTER:
        lengths = [tree.constant_length(argument.type) for argument in call.arguments.values()]
        known = [length for length in lengths if length is not None]
        length = tree.integer_constant(max(known)) if known == lengths else None
        call.type = tree.Type(Category.CHARACTER, call.type.kind, length)


def _sign_of_zero(call: tree.IntrinsicCall, ctx: Context) -> None:
    """Under -fno-sign-zero, adding zero makes a constant zero positive before it is folded."""
    b = call.arguments["b"]
    if not ctx.options.signed_zeros and isinstance(b, tree.Constant):
        call.arguments["b"] = binary("+", b, converted(tree.integer_constant(0), b.type), b.type)


def _merge_choice(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    """A constant mask makes a constant of one constant source: `merge(8, kind(x), .true.)`."""
    mask = call.arguments["mask"]
    if isinstance(mask, tree.Constant) and not mask.shape:
        chosen = fold_operation(call.arguments["tsource" if mask.value else "fsource"])
        if isinstance(chosen, tree.Constant) and chosen.shape == call.shape:
            return chosen
    return None


def _abs(kind: int, a: Any) -> Any:
    return host_or_precise("hypot")(kind, *a) if isinstance(a, tuple) else abs(a)


def nearest_integer(a: Real) -> int:
    """Halves round away from zero."""
    return math.trunc(exact(a) + Fraction(-1 if a < 0 else 1, 2))


def whole_number(rounding: Callable[[Any], int]) -> Callable[[int, Real], Real]:
    return lambda kind, a: with_sign(round_real(rounding(exact(a)), kind), is_negative(a))


def _mod(kind: int, a: Any, p: Any) -> Any:
    if isinstance(a, int):
        return a - truncating_divide(a, p) * p
    return with_sign(round_real(_modulo(kind, abs(a), abs(p)), kind), is_negative(a))


def _modulo(kind: int, a: Any, p: Any) -> Any:
    if not p:
        raise NotConstantError("division by zero")
    return a % p if isinstance(a, int) else exact(a) % exact(p) or with_sign(0.0, p < 0)


def _dim(kind: int, x: Any, y: Any) -> Any:
    if x <= y:
        return 0
    return x - y if isinstance(x, int) else arithmetic("-", x, y, kind)


def extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def fold_extreme(kind: int, *values: Any) -> Any:
        if isinstance(values[0], str):
            length = max(map(len, values))
            return choose(text.ljust(length) for text in values)
        return choose([value for value in values if value == value] or values)

    return fold_extreme


def nearest(kind: int, x: Real, s: Real) -> Real:
    model, downward = MODELS[kind], is_negative(s)
    value = -exact(x) if downward else exact(x)
    exponent = exponent_of(value) if value else model.min_exponent
    exponent -= value == -power_of_two(exponent - 1)
    result = round_real(value + model.spacing(exponent), kind) or -0.0
    return -result if downward else result


def scale(kind: int, x: Real, i: int) -> Real:
    limit = 4 * MODELS[kind].max_exponent
    return x and exact(x) * power_of_two(max(-limit, min(i, limit)))


def _fraction(kind: int, x: Real) -> Real:
    return scale(kind, x, -exponent_of(x))


def _spacing(kind: int, x: Real) -> Real:
    model = MODELS[kind]
    return max(model.spacing(exponent_of(exact(x))), model.tiny) if x else model.tiny


def _out_of_range(kind: int, x: Any, mold: tree.Type, rounds: bool | None) -> bool:
    if mold.category is Category.REAL:
        return is_finite(x) and abs(x) > MODELS[mold.kind].huge
    if not is_finite(x):
        return True
    limit = 1 << 8 * mold.kind - 1
    return not -limit <= (nearest_integer(x) if rounds else int(x)) < limit


def enumerator_count(call: tree.IntrinsicCall) -> int:
    (keyword, value), *_ = call.arguments.items()
    if value.type.derived is None or value.type.derived.enumeration != "ordinal":
        raise argument_error(call.name, keyword, value, "must be of an enumeration type")
    return value.type.derived.enumerators


def _neighbour(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    """NEXT and PREVIOUS, which fold only where there is such an enumerator."""
    count, step = enumerator_count(call), 1 if call.name == "next" else -1
    number = tree.constant_int(only_component(call.arguments["a"]))
    if number is None or "stat" in call.arguments or not 1 <= number + step <= count:
        return None
    neighbour = tree.integer_constant(number + step, call.loc, tree.INTEGER4)
    return ctx.dispatch.fold(as_enumeration(call.type, neighbour))


_NEIGHBOUR = "a: enumeration, stat?: integer scalar out -> like a"
_EXTREME = "a1: integer unsigned real character, a2: like a1, a*: like a1 -> like a1"
_REMAINDER = "a: integer unsigned real, p: like a -> like a"
_PARTS = "x: numeric unsigned boz, y?: integer unsigned real boz"
_TO_WHOLE = "a: real, kind?: kind -> like a"
_TO_INTEGER = "a: real, kind?: kind -> integer"
_OF_REAL = "x: real -> like x"


def _check_direction(call: tree.IntrinsicCall) -> None:
    direction = call.arguments["s"]
    if isinstance(direction, tree.Constant) and direction.value == 0:
        raise argument_error(call.name, "s", direction, "cannot be zero")


ROWS = [
    elemental(
        "int", "a: numeric unsigned boz enumeration, kind?: kind -> integer", refine=_conversion
    ),
    elemental("uint", "a: numeric unsigned boz, kind?: kind -> unsigned", refine=_conversion),
    elemental("real", "a: numeric unsigned boz, kind?: kind -> real", refine=_conversion),
    elemental("int2", "a: numeric boz -> integer2", refine=_conversion),
    elemental("int8", "a: numeric boz -> integer8", refine=_conversion),
    elemental("dble", "a: numeric unsigned boz -> double", refine=_conversion),
    elemental("logical", "l: logical, kind?: kind -> logical", refine=_conversion),
    elemental("cmplx", f"{_PARTS}, kind?: kind -> complex", lambda k, *z: z, refine=_cmplx),
    elemental("dcmplx", f"{_PARTS} -> doublecomplex", refine=_cmplx),
    elemental("complex", "x: integer real, y: integer real -> complex", refine=_cmplx),
    elemental("dprod", "x: real, y: real -> double", refine=_dprod),
    elemental("aimag", "z: complex -> part of z", lambda k, z: z[1]),
    elemental("conjg", "z: complex -> like z", lambda k, z: (z[0], -z[1])),
    elemental("abs", "a: numeric -> part of a", _abs),
    elemental("aint", _TO_WHOLE, whole_number(math.trunc), "llvm trunc"),
    elemental("anint", _TO_WHOLE, whole_number(nearest_integer), "llvm round"),
    elemental("nint", _TO_INTEGER, lambda k, a: nearest_integer(a)),
    elemental("ceiling", _TO_INTEGER, lambda k, a: math.ceil(exact(a))),
    elemental("floor", _TO_INTEGER, lambda k, a: math.floor(exact(a))),
    elemental("mod", _REMAINDER, _mod),
    elemental("modulo", _REMAINDER, _modulo),
    elemental("dim", "x: integer real, y: like x -> like x", _dim),
    elemental(
        "sign",
        "a: integer, b: integer -> like a; a: real, b: real -> like a",
        lambda k, a, b: with_sign(a, is_negative(b)),
        refine=_sign_of_zero,
    ),
    elemental("max", _EXTREME, extreme(max), refine=_extreme_length),
    elemental("min", _EXTREME, extreme(min), refine=_extreme_length),
    elemental(
        "merge",
        "tsource: any, fsource: like tsource, mask: logical -> like tsource",
        lambda k, t, f, mask: t if mask else f,
        refine=_merge_choice,
    ),
    elemental("next", _NEIGHBOUR, refine=_neighbour),
    elemental("previous", _NEIGHBOUR, refine=_neighbour),
    elemental("isnan", "x: real -> logical", lambda k, x: x != x),
    elemental(
        "out_of_range",
        "x: integer unsigned real, mold: integer unsigned real mold, round?: logical scalar "
        "-> logical",
        _out_of_range,
        refine=unsigned.out_of_range,
    ),
    elemental(
        "exponent",
        "x: real -> integer",
        lambda k, x: exponent_of(exact(x)) if x else 0,
        "libm pyf_exponent",
    ),
    elemental("fraction", _OF_REAL, _fraction, "libm pyf_fraction"),
    elemental("spacing", _OF_REAL, _spacing, "libm pyf_spacing"),
    elemental(
        "rrspacing",
        _OF_REAL,
        lambda k, x: scale(k, abs(x), MODELS[k].digits - exponent_of(x)),
        "libm pyf_rrspacing",
    ),
    elemental("nearest", "x: real, s: real -> like x", nearest, check=_check_direction),
    elemental("scale", "x: real, i: integer -> like x", scale, "libm scalbn"),
    elemental(
        "set_exponent",
        "x: real, i: integer -> like x",
        lambda k, x, i: scale(k, x, i - exponent_of(x)),
        "libm pyf_set_exponent",
    ),
]
