"""The procedures of ieee_exceptions and ieee_arithmetic.

A flag, a class or a rounding mode is a structure of one integer, and is lowered as that integer.
"""

from collections.abc import Callable
from functools import partial

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold.reals import MODELS, is_finite, is_negative, with_sign
from ftn.semantics.intrinsics.building import (
    binary,
    converted,
    intrinsic,
    only_component,
)
from ftn.semantics.intrinsics.rows import (
    Row,
    elemental,
    inquiry,
    subroutine,
    transformational,
)
from ftn.semantics.intrinsics.table.inquiries import (
    REAL_KIND_REQUEST,
    selected_real_kind,
)
from ftn.semantics.intrinsics.table.numeric import scale
from ftn.semantics.tree import Real

_RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge")

_control = partial(subroutine, lower="runtime", pure=True)


def _as_integers(call: tree.IntrinsicCall, ctx: Context) -> None:
    for keyword, argument in call.arguments.items():
        if argument.type.derived is not None:
            call.arguments[keyword] = only_component(argument)


def _supported(name: str, signature: str = "x?: real mold") -> Row:
    return inquiry(f"ieee_support_{name}", f"{signature} -> logical", lambda *_: True)


def _supports_rounding(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    """The processor has the modes numbered 1 to 4, and not ieee_away."""
    mode = only_component(call.arguments["round_value"])
    one = tree.integer_constant(1, call.loc, mode.type)
    return intrinsic("blt", ctx, binary("-", mode, one, mode.type), tree.integer_constant(4))


def _comparison(prefix: str, suffix: str) -> Row:
    signature = "a: real, b: like a -> logical"
    return elemental(f"ieee_{prefix}_{suffix}", signature, lower=f"libm pyf_{prefix}_{suffix}")


def _predicate(name: str, fold: Callable[[int, Real], bool]) -> Row:
    return elemental(name, "x: real -> logical", fold)


def _is_normal(kind: int, x: Real) -> bool:
    return not x or (is_finite(x) and max(x, -x) >= MODELS[kind].tiny)


def _pair(name: str, lower: str) -> Row:
    return elemental(name, "x: real, y: like x -> like x", lower=f"libm {lower}")


def _ieee_real(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    return intrinsic("real", ctx, *call.arguments.values())


def _ieee_int(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    whole = intrinsic("ieee_rint", ctx, call.arguments["a"], call.arguments["round"])
    return converted(whole, call.type)


_FLAGS = "flag: ieee_flag_type shaped"
_OF_REAL = "x: real -> like x"

EXCEPTIONS = [
    _control("ieee_get_flag", f"{_FLAGS}, flag_value: logical shaped out", refine=_as_integers),
    _control("ieee_set_flag", f"{_FLAGS}, flag_value: logical shaped", refine=_as_integers),
    _control(
        "ieee_get_halting_mode", f"{_FLAGS}, halting: logical shaped out", refine=_as_integers
    ),
    _control("ieee_set_halting_mode", f"{_FLAGS}, halting: logical shaped", refine=_as_integers),
    _control("ieee_get_status", "status_value: ieee_status_type out"),
    _control("ieee_set_status", "status_value: ieee_status_type"),
    _control("ieee_get_modes", "modes: ieee_modes_type out"),
    _control("ieee_set_modes", "modes: ieee_modes_type"),
    _supported("flag", "flag: ieee_flag_type, x?: real mold"),
    _supported("halting", "flag: ieee_flag_type"),
]

ARITHMETIC = [
    _predicate("ieee_is_nan", lambda k, x: x != x),
    _predicate("ieee_is_finite", lambda k, x: is_finite(x)),
    _predicate("ieee_is_negative", lambda k, x: x == x and is_negative(x)),
    _predicate("ieee_is_normal", _is_normal),
    _predicate("ieee_signbit", lambda k, x: is_negative(x)),
    elemental("ieee_unordered", "x: real, y: real -> logical", lambda k, x, y: x != x or y != y),
    elemental("ieee_class", "x: real -> ieee_class_type"),
    elemental("ieee_value", "x: real, class: ieee_class_type -> like x", refine=_as_integers),
    elemental(
        "ieee_copy_sign", "x: real, y: real -> like x", lambda k, x, y: with_sign(x, is_negative(y))
    ),
    elemental("ieee_logb", _OF_REAL, lower="libm logb"),
    elemental("ieee_scalb", "x: real, i: integer -> like x", scale, "libm scalbn"),
    elemental("ieee_next_after", "x: real, y: real -> like x"),
    elemental("ieee_next_up", _OF_REAL, lower="libm nextup"),
    elemental("ieee_next_down", _OF_REAL, lower="libm nextdown"),
    elemental(
        "ieee_rint", "x: real, round?: ieee_round_type scalar -> like x", refine=_as_integers
    ),
    elemental(
        "ieee_int", "a: real, round: ieee_round_type, kind?: kind -> integer", refine=_ieee_int
    ),
    elemental("ieee_real", "a: integer real, kind?: kind -> real", refine=_ieee_real),
    elemental("ieee_fma", "a: real, b: like a, c: like a -> like a", lower="llvm fma"),
    _pair("ieee_rem", "remainder"),
    *(
        elemental(f"ieee_{name}", "x: real, y: like x -> like x")
        for name in ("max", "min", "max_mag", "min_mag")
    ),
    _pair("ieee_max_num", "fmax"),
    _pair("ieee_min_num", "fmin"),
    _pair("ieee_max_num_mag", "fmaxmag"),
    _pair("ieee_min_num_mag", "fminmag"),
    *(_comparison(prefix, suffix) for prefix in ("quiet", "signaling") for suffix in _RELATIONS),
    transformational("ieee_selected_real_kind", REAL_KIND_REQUEST, selected_real_kind, "runtime"),
    _control("ieee_get_rounding_mode", "round_value: ieee_round_type out, radix?: integer"),
    _control("ieee_set_rounding_mode", "round_value: ieee_round_type, radix?: integer"),
    _control("ieee_get_underflow_mode", "gradual: logical out"),
    _control("ieee_set_underflow_mode", "gradual: logical"),
    *map(_supported, ("datatype", "denormal", "subnormal", "divide", "inf", "io", "nan", "sqrt")),
    _supported("standard"),
    inquiry(
        "ieee_support_underflow_control",
        "x?: real mold -> logical",
        lambda call, x: x is not None and x.type.kind <= 8,
    ),
    inquiry(
        "ieee_support_rounding",
        "round_value: ieee_round_type scalar, x?: real mold -> logical",
        refine=_supports_rounding,
    ),
]
