"""Linear forms with integer coefficients, such as `2*i + n - 1`.

The unknowns are anything hashable, so the typed tree and the IR share this arithmetic.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping


class Linear:
    """`constant` plus a multiple of each unknown. It is never changed, and no multiple is zero."""

    __slots__ = ("constant", "terms")

    def __init__(self, constant: int = 0, terms: Mapping[Hashable, int] | None = None) -> None:
        self.constant = constant
        self.terms: Mapping[Hashable, int] = terms or {}

    @staticmethod
    def of(unknown: Hashable) -> Linear:
        return Linear(0, {unknown: 1})

    def plus(self, other: Linear, factor: int = 1) -> Linear:
        """`self + factor * other`."""
        constant = self.constant + factor * other.constant
        if not other.terms:
            return Linear(constant, self.terms)
        terms = dict(self.terms)
        for unknown, coefficient in other.terms.items():
            if total := terms.get(unknown, 0) + factor * coefficient:
                terms[unknown] = total
            else:
                terms.pop(unknown, None)
        return Linear(constant, terms)

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.constant + other, self.terms)
        return self.plus(other)

    def __sub__(self, other: Linear | int) -> Linear:
        return self + -other if isinstance(other, int) else self.plus(other, -1)

    def __mul__(self, factor: int) -> Linear:
        return Linear().plus(self, factor)

    def __neg__(self) -> Linear:
        return self * -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.minus_constant(other) == 0

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.terms.items())))

    def __repr__(self) -> str:
        terms = [f"{coefficient}*{unknown}" for unknown, coefficient in self.terms.items()]
        return " + ".join([*terms, str(self.constant)])

    def coefficient(self, unknown: Hashable) -> int:
        return self.terms.get(unknown, 0)

    def minus_constant(self, other: Linear) -> int | None:
        """`self - other`, if that is a constant."""
        return self.constant - other.constant if self.terms == other.terms else None

    def without(self, unknown: Hashable) -> Linear:
        return self.plus(Linear.of(unknown), -self.coefficient(unknown))

    def substituted(self, unknown: Hashable, form: Linear) -> Linear:
        coefficient = self.coefficient(unknown)
        return self.without(unknown).plus(form, coefficient) if coefficient else self
