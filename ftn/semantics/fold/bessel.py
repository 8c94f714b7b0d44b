"""Bessel functions of integer order, as formulas for `precise`.

mpmath takes minutes over a large order or argument. Here a large argument goes through Hankel's
expansion, and a large order through the three-term recurrence (DLMF 10.17 and 10.6).
"""

from itertools import count
from typing import Any

from ftn.semantics.fold.functions import BEYOND_ANY_EXPONENT, NotConstantError

# From here on, the terms of Hankel's expansion get small enough for any kind before they grow.
_LARGE_ARGUMENT = 200
_MOST_STEPS = 200_000


def bessel_j(mp: Any, order: int, x: Any) -> Any:
    if x <= 0:
        return (-1) ** order * bessel_j(mp, order, -x) if x else int(order == 0)
    if _is_far_out(order, x):
        return _hankel(mp, order, x).real
    if x < _LARGE_ARGUMENT and order < _LARGE_ARGUMENT:
        return mp.besselj(order, x)
    here, above = _by_recurrence(mp, order, x)
    if order < x:
        return here.real
    # Past x, the recurrence loses J under the growing Y. Their Wronskian gives it back.
    return 2 / (mp.pi * x * (_ratio_of_j(mp, order, x) * here.imag - above.imag))


def bessel_y(mp: Any, order: int, x: Any) -> Any:
    if x <= 0:
        raise NotConstantError(
            "the argument of a Bessel function of the second kind is not positive"
        )
    return (
        _hankel(mp, order, x) if _is_far_out(order, x) else _by_recurrence(mp, order, x)[0]
    ).imag


def _is_far_out(order: int, x: Any) -> bool:
    return bool(x >= max(_LARGE_ARGUMENT, order * order / 16))


def _hankel(mp: Any, order: int, x: Any) -> Any:
    """J + iY."""
    if not _is_far_out(order, x):
        return mp.mpc(mp.besselj(order, x), mp.bessely(order, x))
    total = term = mp.mpc(1)
    for k in count(1):
        term *= mp.mpc(0, 4 * order * order - (2 * k - 1) ** 2) / (8 * k * x)
        total += term
        if abs(term) < mp.eps:
            break
    # The phase is kept in two factors, since subtracting from a huge x would round it away.
    phase = mp.expj(x) * mp.expjpi(mp.mpf(-2 * order - 1) / 4)
    return mp.sqrt(2 / (mp.pi * x)) * phase * total


def _by_recurrence(mp: Any, order: int, x: Any) -> tuple[Any, Any]:
    """J + iY of this order and the next; or of lower ones, once Y has overflowed in every kind."""
    if min(order, x) > _MOST_STEPS:
        raise NotConstantError(f"the order of this Bessel function is above {_MOST_STEPS}")
    here, above, factor = _hankel(mp, 0, x), _hankel(mp, 1, x), 2 / x
    for n in range(1, order + 1):
        if mp.mag(here.imag) > BEYOND_ANY_EXPONENT:
            break
        here, above = above, n * factor * above - here
    return here, above


def _ratio_of_j(mp: Any, order: int, x: Any) -> Any:
    """J(order + 1) / J(order), by the recurrence run downward from where J is negligible."""
    ratio = 0
    for n in range(order + mp.mp.prec + 40 * int(mp.cbrt(x)), order, -1):
        ratio = 1 / (2 * n / x - ratio)
    return ratio
