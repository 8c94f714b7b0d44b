"""Integer expressions as polynomials, which are linear forms over products of unknowns.

An unknown is a variable, a product of unknowns, or any other expression taken as a whole. So
`n*(j - 1) + 2*place(i)` is `1*(n*j) - 1*n + 2*place(i)`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from math import gcd
from typing import NamedTuple, TypeGuard

from ftn.semantics import tree
from ftn.support.linear import Linear
from ftn.support.records import record, value_record

_MOST_TERMS = 32  # a product of sums could otherwise grow exponentially


class _Opaque(NamedTuple):
    structure: Hashable
    variables: frozenset[tree.Variable]


class _Product(NamedTuple):
    powers: frozenset[tuple[Hashable, int]]


@record
class Form(tree.Expr):
    """A bound that an analysis has worked out. It is never lowered."""

    form: Linear


def structure(node: object) -> Hashable:
    """A key that two expressions share only if, evaluated together, they have the same value."""
    match node:
        case tree.VariableRef(subscripts=None):
            return node.variable
        case tree.VariableRef():
            return node.variable, structure(node.subscripts)
        case tree.Constant(value=int(value)):
            return value
        case tree.ComponentRef():
            return structure(node.base), node.component, structure(node.subscripts)
        case Form():
            return node.form
        case tree.Triplet():
            return ":", structure([node.lower, node.upper, node.stride])
        case tree.Unary():
            return node.operator, node.type.category, node.type.kind, structure(node.operand)
        case tree.Binary():
            return node.operator, structure(node.left), structure(node.right)
        case tree.IntrinsicCall() if node.elemental or node.name in ("size", "lbound", "ubound"):
            arguments = tuple((name, structure(value)) for name, value in node.arguments.items())
            return node.name, node.type.kind, arguments
        case list():
            return tuple(map(structure, node))
    return node


def affine(expr: tree.Expr, values: Mapping[tree.Variable, Linear] | None = None) -> Linear:
    """Of a scalar integer expression, with some variables replaced by their `values`."""
    match expr:
        case tree.Constant(value=int()):
            return Linear(expr.value)
        case Form():
            return expr.form
        case tree.VariableRef(subscripts=None):
            known = values.get(expr.variable) if values else None
            return Linear.of(expr.variable) if known is None else known
        case tree.Unary() if keeps_value(expr):
            return affine(expr.operand, values) * (-1 if expr.operator == "-" else 1)
        case tree.Binary(operator="+" | "-"):
            sign = 1 if expr.operator == "+" else -1
            return affine(expr.left, values).plus(affine(expr.right, values), sign)
        case tree.Binary(operator="*"):
            if found := product(affine(expr.left, values), affine(expr.right, values)):
                return found
    return Linear.of(_Opaque(structure(expr), frozenset(tree.variables_in(expr))))


def keeps_value(node: tree.Node) -> TypeGuard[tree.Unary]:
    """Whether it is a unary operation on an integer that changes no more than the sign."""
    if not isinstance(node, tree.Unary):
        return False
    operand = node.operand.type
    return operand.category is tree.Category.INTEGER and operand.kind <= node.type.kind


def _powers(unknown: Hashable) -> Counter[Hashable]:
    return Counter(dict(unknown.powers) if isinstance(unknown, _Product) else {unknown: 1})


def _monomial(powers: Counter[Hashable]) -> Linear:
    if powers.total() > 1:
        return Linear.of(_Product(frozenset(powers.items())))
    return Linear.of(next(iter(powers))) if powers else Linear(1)


def product(a: Linear, b: Linear) -> Linear | None:
    """None if it has too many terms."""
    if len(a.terms) * len(b.terms) > _MOST_TERMS:
        return None
    total = (a * b.constant).plus(b - b.constant, a.constant)
    for x, m in a.terms.items():
        for y, n in b.terms.items():
            total = total.plus(_monomial(_powers(x) + _powers(y)), m * n)
    return total


def _leaves(unknown: Hashable) -> Iterator[Hashable]:
    if isinstance(unknown, _Product):
        for factor, _ in unknown.powers:
            yield from _leaves(factor)
    elif isinstance(unknown, _Opaque):
        yield from unknown.variables
    else:
        yield unknown


def mentions(unknown: Hashable, variables: Collection[Hashable]) -> bool:
    return any(leaf in variables for leaf in _leaves(unknown))


def variables_of(form: Linear) -> set[Hashable]:
    return {leaf for unknown in form.terms for leaf in _leaves(unknown)}


def is_linear_in(form: Linear, variables: Collection[tree.Variable]) -> bool:
    return not any(x not in variables and mentions(x, variables) for x in form.terms)


def symbolic_strides(
    forms: Iterable[Linear], indices: Collection[Hashable]
) -> list[tuple[Hashable, Linear]]:
    """Each index whose coefficient is not a constant, with it, lowest degree first."""
    found: list[tuple[Hashable, Linear]] = []
    for form in forms:
        strides: dict[Hashable, Linear] = {}
        for unknown, coefficient in form.terms.items():
            powers = _powers(unknown)
            moving = [factor for factor in powers.elements() if mentions(factor, indices)]
            if len(moving) == 1:
                rest = _monomial(powers - Counter(moving))
                strides[moving[0]] = strides.get(moving[0], Linear()).plus(rest, coefficient)
        found += [(index, stride) for index, stride in strides.items() if stride.terms]
    return sorted(found, key=lambda pair: max(_powers(x).total() for x in pair[1].terms))


def difference(a: Linear | None, b: Linear | None) -> int | None:
    """`a - b`, if that is a constant."""
    return None if a is None or b is None else a.minus_constant(b)


@value_record
class Span:
    """The indices that one subscript selects. None is an unknown; a single index has stride 0."""

    first: Linear | None
    last: Linear | None
    stride: int | None

    def ends(self) -> tuple[Linear | None, Linear | None]:
        """Bounds on its least and greatest index."""
        if self.stride is None:
            return None, None
        return (self.first, self.last) if self.stride >= 0 else (self.last, self.first)


def span(subscript: tree.Subscript, varying: Collection[tree.Variable] = ()) -> Span:
    """What a subscript selects, whichever values the `varying` variables take."""

    def fixed(expr: tree.Expr | None) -> Linear | None:
        if expr is None or expr.shape:
            return None
        form = affine(expr)
        return None if any(mentions(x, varying) for x in form.terms) else form

    if isinstance(subscript, tree.Triplet):
        stride = 1 if subscript.stride is None else tree.constant_int(subscript.stride)
        return Span(fixed(subscript.lower), fixed(subscript.upper), stride)
    index = fixed(subscript)
    return Span(index, index, 0)


def are_disjoint(a: Span, b: Span) -> bool:
    (a_least, a_greatest), (b_least, b_greatest) = a.ends(), b.ends()
    if (difference(b_least, a_greatest) or 0) > 0 or (difference(a_least, b_greatest) or 0) > 0:
        return True
    offset = difference(a.first, b.first)
    if offset is None or a.stride is None or b.stride is None:
        return False
    period = gcd(a.stride, b.stride)
    return period != 0 and offset % period != 0
