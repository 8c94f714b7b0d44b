"""Elementary and special functions."""

import math
from collections.abc import Callable
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold import bessel
from ftn.semantics.fold.functions import NotConstantError, host_or_precise, precise
from ftn.semantics.fold.reals import is_negative, round_real, with_sign
from ftn.semantics.intrinsics.building import converted, intrinsic
from ftn.semantics.intrinsics.rows import Row, elemental
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.tree import Real

# Beyond this, erfc is zero and erfc_scaled is 1 / (x sqrt(pi)) in every kind. mpmath overflows.
_FAR_TAIL = 1e30

_OF_REAL = "x: real -> like x"
_OF_EITHER = "x: real complex -> like x"
_OF_POINT = "y: real, x: like y -> like y"


def _common(name: str, lower: str) -> Row:
    return elemental(name, _OF_EITHER, host_or_precise(name), f"{lower} {name}")


def _special(name: str, formula: Callable[..., Any], c_name: str = "") -> Row:
    return elemental(name, _OF_REAL, precise(formula), f"libm {c_name or 'pyf_' + name}")


def _erfc(kind: int, x: Real) -> Any:
    return 0.0 if x > _FAR_TAIL else host_or_precise("erfc")(kind, x)


def _erfc_scaled(m: Any, x: Any) -> Any:
    return 1 / (x * m.sqrt(m.pi)) if x > _FAR_TAIL else m.exp(m.fmul(x, x, exact=True)) * m.erfc(x)


def _half_turns(m: Any, degrees: Any) -> Any:
    """Whole turns are taken off first, which is exact, while the division is not."""
    return m.sign(degrees) * m.fmod(abs(degrees), 360) / 180


def _angle(scale: Callable[[Any], Any]) -> Callable[[int, Real, Real], Real]:
    """The two-argument arctangent in some unit, which heeds the signs of zeros."""

    def fold_angle(kind: int, y: Real, x: Real) -> Real:
        if not x and not y:
            raise NotConstantError("both arguments are zero")
        size = precise(lambda m, y, x: m.atan2(y, x) * scale(m))(kind, abs(y), x)
        return with_sign(size, is_negative(y))

    return fold_angle


def _atan2(kind: int, y: Real, x: Real) -> Real:
    return math.atan2(y, x) if kind <= 8 else _angle(lambda m: 1)(kind, y, x)


def _with_two_arguments(name: str) -> Callable[[tree.IntrinsicCall, Context], tree.Expr | None]:
    def refine(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
        return intrinsic(name, ctx, *call.arguments.values()) if "y" in call.arguments else None

    return refine


def _fold_bessel(letter: str, kind: int, order: int, x: Real) -> Real:
    formula = bessel.bessel_j if letter == "j" else bessel.bessel_y
    return round_real(precise(formula)(kind, order, x), kind)


def _bessel(letter: str, order: int) -> Row:
    def fold_bessel(kind: int, x: Real) -> Real:
        return _fold_bessel(letter, kind, order, x)

    return elemental(f"bessel_{letter}{order}", _OF_REAL, fold_bessel, f"libm {letter}{order}")


def _bessel_n(letter: str) -> Row:
    def fold_bessel(integer_kind: int, n: int, x: Real) -> Real:
        return _fold_bessel(letter, 16, n, x)

    signature = "n: integer, x: real -> like x; "
    signature += "n1: integer scalar, n2: integer scalar, x: real scalar -> like x"
    name = f"bessel_{letter}n"
    return elemental(name, signature, fold_bessel, f"libm {letter}n", refine=_bessel_orders)


def _bessel_orders(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    """The form with a range of orders is the elemental one on `[(n, n = n1, n2)]`."""
    for keyword, argument in call.arguments.items():
        if keyword != "x" and (tree.constant_int(argument) or 0) < 0:
            raise argument_error(call.name, keyword, argument, "cannot be negative")
    if "n1" not in call.arguments:
        return None
    loc, type = call.loc, tree.INTEGER4
    index = tree.Variable("n", loc, type)
    first, last = (converted(call.arguments[keyword], type) for keyword in ("n1", "n2"))
    loop = tree.LoopRange(loc, index, first, last, None)
    items: list[tree.Expr | tree.ImpliedDo] = [
        tree.ImpliedDo(loc, loop, [tree.reference(index, loc)])
    ]
    orders = ctx.dispatch.fold(tree.ArrayConstructor(loc, type, (None,), items))
    return intrinsic(call.name, ctx, orders, call.arguments["x"])


def _arctangent(name: str, signature: str, folder: Callable[..., Any], lower: str) -> Row:
    refine = _with_two_arguments(name.replace("atan", "atan2"))
    return elemental(name, f"{signature}; {_OF_POINT}", folder, lower, refine=refine)


ROWS = [
    *(_common(name, "llvm") for name in ("sqrt", "exp", "log", "log10", "sin", "cos")),
    *(_common(name, "libm") for name in ("tan", "asin", "acos", "sinh", "cosh", "tanh")),
    *(_common(name, "libm") for name in ("asinh", "acosh", "atanh")),
    _arctangent("atan", _OF_EITHER, host_or_precise("atan"), "libm atan"),
    elemental("atan2", _OF_POINT, _atan2, "libm atan2"),
    elemental("hypot", "x: real, y: like x -> like x", host_or_precise("hypot"), "libm hypot"),
    elemental("erf", _OF_REAL, host_or_precise("erf"), "libm erf"),
    elemental("erfc", _OF_REAL, _erfc, "libm erfc"),
    _special("erfc_scaled", _erfc_scaled),
    _special("gamma", lambda m, x: m.gamma(x), "tgamma"),
    _special("log_gamma", lambda m, x: m.re(m.loggamma(x)), "pyf_log_gamma"),
    *(_bessel(letter, order) for letter in "jy" for order in (0, 1)),
    *(_bessel_n(letter) for letter in "jy"),
    _special("cotan", lambda m, x: m.cot(x)),
    _special("sind", lambda m, x: m.sinpi(_half_turns(m, x))),
    _special("cosd", lambda m, x: m.cospi(_half_turns(m, x))),
    _special("tand", lambda m, x: m.sinpi(_half_turns(m, x)) / m.cospi(_half_turns(m, x))),
    _special("cotand", lambda m, x: m.cospi(_half_turns(m, x)) / m.sinpi(_half_turns(m, x))),
    _special("asind", lambda m, x: m.degrees(m.asin(x))),
    _special("acosd", lambda m, x: m.degrees(m.acos(x))),
    _arctangent("atand", _OF_REAL, precise(lambda m, x: m.degrees(m.atan(x))), "libm pyf_atand"),
    elemental("atan2d", _OF_POINT, _angle(lambda m: 180 / m.pi), "libm pyf_atan2d"),
    _special("sinpi", lambda m, x: m.sinpi(x)),
    _special("cospi", lambda m, x: m.cospi(x)),
    _special("tanpi", lambda m, x: m.sinpi(x) / m.cospi(x)),
    _special("asinpi", lambda m, x: m.asin(x) / m.pi),
    _special("acospi", lambda m, x: m.acos(x) / m.pi),
    _arctangent("atanpi", _OF_REAL, precise(lambda m, x: m.atan(x) / m.pi), "libm pyf_atanpi"),
    elemental("atan2pi", _OF_POINT, _angle(lambda m: 1 / m.pi), "libm pyf_atan2pi"),
]
