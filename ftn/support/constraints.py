"""Decides whether linear constraints have a solution in the integers.

Subscripts and loop bounds nearly always have coefficients of 1, and for those, substitution and
Fourier-Motzkin elimination are exact and take microseconds. The rest goes to isl, which takes a
tenth of a second to import.
"""

from collections.abc import Hashable, Iterable
from math import gcd

import islpy

from ftn.support.linear import Linear

_MOST_INEQUALITIES = 64  # elimination can square their number at each step
_ISL_OPERATIONS = 20_000  # a budget in operations, not in time, keeps builds repeatable


def may_hold(zero: Iterable[Linear], nonnegative: Iterable[Linear]) -> bool:
    """False only if no integers make each of `zero` 0 and each of `nonnegative` at least 0."""
    equalities, inequalities = list(zero), list(nonnegative)
    answer = _eliminate(list(equalities), list(inequalities))
    return _ask_isl(equalities, inequalities) if answer is None else answer


def _divided(form: Linear) -> Linear:
    """By the common factor of its coefficients. The constant is rounded down."""
    factor = gcd(*form.terms.values())
    if factor <= 1:
        return form
    return Linear(form.constant // factor, {x: n // factor for x, n in form.terms.items()})


def _eliminate(equalities: list[Linear], inequalities: list[Linear]) -> bool | None:
    """None if a solution in the reals exists, and that does not show one in the integers."""
    is_exact = True
    while equalities:
        form = equalities.pop()
        factor = gcd(*form.terms.values())
        if form.constant % factor if factor else form.constant:
            return False
        form = _divided(form)
        unknown = next((x for x, n in form.terms.items() if n in (1, -1)), None)
        if unknown is not None:
            solution = form.without(unknown) * -form.terms[unknown]
            equalities = [each.substituted(unknown, solution) for each in equalities]
            inequalities = [each.substituted(unknown, solution) for each in inequalities]
        elif form.terms:
            inequalities += [form, -form]
            is_exact = False
    while len(inequalities) <= _MOST_INEQUALITIES:
        if any(form.constant < 0 and not form.terms for form in inequalities):
            return False
        inequalities = list(dict.fromkeys(_divided(form) for form in inequalities if form.terms))
        if not inequalities:
            return is_exact or None
        unknown = _cheapest_unknown(inequalities)
        lower = [(n, form) for form in inequalities if (n := form.coefficient(unknown)) > 0]
        upper = [(-n, form) for form in inequalities if (n := form.coefficient(unknown)) < 0]
        is_exact &= all(n == 1 or m == 1 for n, _ in lower for m, _ in upper)
        inequalities = [form for form in inequalities if unknown not in form.terms]
        inequalities += [(low * m).plus(high, n) for n, low in lower for m, high in upper]
    return None


def _cheapest_unknown(inequalities: list[Linear]) -> Hashable:
    """The one whose elimination makes the fewest new inequalities."""
    bounds: dict[Hashable, list[int]] = {}
    for form in inequalities:
        for unknown, coefficient in form.terms.items():
            bounds.setdefault(unknown, [0, 0])[coefficient > 0] += 1
    return min(bounds, key=lambda unknown: bounds[unknown][0] * bounds[unknown][1])


def _ask_isl(equalities: list[Linear], inequalities: list[Linear]) -> bool:
    names: dict[Hashable, str] = {}

    def spelt(form: Linear) -> str:
        terms = (f"{n}*{names.setdefault(x, f'x{len(names)}')}" for x, n in form.terms.items())
        return " + ".join([*terms, str(form.constant)])

    constraints = [f"{spelt(form)} = 0" for form in equalities]
    constraints += [f"{spelt(form)} >= 0" for form in inequalities]
    text = f"{{ [{', '.join(names.values())}] : {' and '.join(constraints)} }}"
    context = islpy.Context()
    context.set_max_operations(_ISL_OPERATIONS)
    try:
        return not islpy.BasicSet.read_from_str(context, text).is_empty()
    except islpy.Error:  # the budget ran out
        return True
