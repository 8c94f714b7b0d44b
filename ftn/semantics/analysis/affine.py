"""Subscripts as sums of multiples of unknowns, and what follows from comparing two of them."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from math import gcd

from ftn.semantics import tree
from ftn.support.records import value_record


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


@value_record
class Affine:
    """`constant` plus a multiple of each term: a Variable, or the `structure` of anything else."""

    constant: int
    terms: dict[Hashable, int]
    # The variables mentioned inside terms that are not plain variables.
    hidden: frozenset[tree.Variable] = frozenset()

    def plus(self, other: Affine, factor: int = 1) -> Affine:
        terms = dict(self.terms)
        for term, coefficient in other.terms.items():
            terms[term] = terms.get(term, 0) + factor * coefficient
        terms = {term: coefficient for term, coefficient in terms.items() if coefficient}
        return Affine(self.constant + factor * other.constant, terms, self.hidden | other.hidden)

    def coefficient(self, variable: tree.Variable) -> int:
        return self.terms.get(variable, 0)

    def is_linear_in(self, variables: Collection[tree.Variable]) -> bool:
        return self.hidden.isdisjoint(variables)

    def depends_on(self, variables: Collection[tree.Variable]) -> bool:
        return not self.is_linear_in(variables) or any(v in self.terms for v in variables)


ZERO = Affine(0, {})


def affine(expr: tree.Expr) -> Affine:
    """A scalar integer expression in affine form; what is not linear becomes a single term."""
    match expr:
        case tree.Constant(value=int()):
            return Affine(expr.value, {})
        case tree.VariableRef(subscripts=None):
            return Affine(0, {expr.variable: 1})
        case tree.Unary(operator="-"):
            return ZERO.plus(affine(expr.operand), -1)
        case tree.Unary() if _keeps_value(expr):
            return affine(expr.operand)
        case tree.Binary(operator="+" | "-"):
            return affine(expr.left).plus(affine(expr.right), 1 if expr.operator == "+" else -1)
        case tree.Binary(operator="*"):
            for factor, other in ((expr.left, expr.right), (expr.right, expr.left)):
                if (value := tree.constant_int(factor)) is not None:
                    return ZERO.plus(affine(other), value)
    hidden = frozenset(tree.variables_in(expr))
    return Affine(0, {structure(expr): 1}, hidden)


def _keeps_value(expr: tree.Unary) -> bool:
    operand = expr.operand.type
    return operand.category is tree.Category.INTEGER and operand.kind <= expr.type.kind


def difference(a: Affine | None, b: Affine | None) -> int | None:
    """`a - b`, if that is a constant."""
    if a is None or b is None or a.terms != b.terms:
        return None
    return a.constant - b.constant


@value_record
class Span:
    """The indices that one subscript selects. None is an unknown; a single index has stride 0."""

    first: Affine | None
    last: Affine | None
    stride: int | None

    def ends(self) -> tuple[Affine | None, Affine | None]:
        """Bounds on its least and greatest index."""
        if self.stride is None:
            return None, None
        return (self.first, self.last) if self.stride >= 0 else (self.last, self.first)


def span(subscript: tree.Subscript, varying: Collection[tree.Variable] = ()) -> Span:
    """What a subscript selects, whichever values the `varying` variables take."""

    def fixed(expr: tree.Expr | None) -> Affine | None:
        if expr is None or expr.shape:
            return None
        form = affine(expr)
        return None if form.depends_on(varying) else form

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


def iteration_distance(
    a: Affine, b: Affine, index: tree.Variable, varying: Collection[tree.Variable]
) -> int | None:
    """By how much `index` at `b` must exceed `index` at `a` for the two subscripts to be equal.

    None if that is not one known number. `varying` holds whatever differs between iterations.
    """
    coefficient, offset = a.coefficient(index), difference(a, b)
    if not coefficient or offset is None or offset % coefficient:
        return None
    if not a.is_linear_in([index]) or a.depends_on([v for v in varying if v is not index]):
        return None
    return offset // coefficient
