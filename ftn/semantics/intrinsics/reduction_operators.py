"""The reduction operators of SUM and MAXVAL, OpenMP, OpenACC and DO CONCURRENT."""

import math
from typing import Any, NamedTuple

from ftn.semantics import tree
from ftn.semantics.fold.constants import convert
from ftn.semantics.fold.reals import MODELS, round_real
from ftn.semantics.tree import Category
from ftn.support.source import NOWHERE


class ReductionOperator(NamedTuple):
    name: str  # as the IR spells it
    spellings: tuple[str, ...]  # as clauses do
    categories: tuple[Category, ...]
    identity: int | str  # a number, or the "least" or "greatest" of the type
    combiner: str  # a `tree.Binary` operator, or the name of an elemental intrinsic
    intrinsic: str | None  # the transformational intrinsic that applies it to an array


_INTEGER = (Category.INTEGER, Category.UNSIGNED)
_ORDERED = (*_INTEGER, Category.REAL)
_NUMERIC = (*_ORDERED, Category.COMPLEX)
_LOGICAL = (Category.LOGICAL,)

OPERATORS = {
    row.name: row
    for row in (
        ReductionOperator("add", ("+", "-"), _NUMERIC, 0, "+", "sum"),
        ReductionOperator("mul", ("*",), _NUMERIC, 1, "*", "product"),
        ReductionOperator("max", ("max",), _ORDERED, "least", "max", "maxval"),
        ReductionOperator("min", ("min",), _ORDERED, "greatest", "min", "minval"),
        ReductionOperator("iand", ("iand",), _INTEGER, -1, "iand", "iall"),
        ReductionOperator("ior", ("ior",), _INTEGER, 0, "ior", "iany"),
        ReductionOperator("xor", ("ieor",), _INTEGER, 0, "ieor", "iparity"),
        ReductionOperator("eqv", (".eqv.", "eqv"), _LOGICAL, 1, "eqv", None),
        ReductionOperator("neqv", (".neqv.", "neqv", ".xor."), _LOGICAL, 0, "neqv", "parity"),
        ReductionOperator("land", (".and.", "and"), _LOGICAL, 1, "and", "all"),
        ReductionOperator("lor", (".or.", "or"), _LOGICAL, 0, "or", "any"),
    )
}

BY_SPELLING = {spelling: row for row in OPERATORS.values() for spelling in row.spellings}
BY_INTRINSIC = {row.intrinsic: row for row in OPERATORS.values() if row.intrinsic}


def identity_value(operator: str, type: tree.Type) -> Any:
    """The scalar that leaves any other unchanged: for a real `max`, minus infinity."""
    identity = OPERATORS[operator].identity
    if isinstance(identity, int):
        return convert(tree.integer_constant(identity, NOWHERE), type).value
    if type.category is Category.REAL:
        return -math.inf if identity == "least" else math.inf
    if type.category is Category.UNSIGNED:
        return 0 if identity == "least" else (1 << 8 * type.kind) - 1
    limit = 1 << 8 * type.kind - 1
    return -limit if identity == "least" else limit - 1


def empty_value(operator: str, type: tree.Type) -> Any:
    """What the intrinsic gives for no elements: the identity, but never an infinity."""
    identity = identity_value(operator, type)
    if identity in (math.inf, -math.inf):
        huge = round_real(MODELS[type.kind].huge, type.kind)
        return huge if identity > 0 else -huge
    return identity
