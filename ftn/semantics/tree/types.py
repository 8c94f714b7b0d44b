"""Fortran types and array specifications."""

from __future__ import annotations

from enum import Enum, IntEnum
from typing import TYPE_CHECKING

from ftn.support.records import record, value_record
from ftn.targets import real_kinds

if TYPE_CHECKING:
    from ftn.semantics.tree.expressions import Expr
    from ftn.semantics.tree.symbols import DerivedType, Procedure


class Category(IntEnum):
    """The first seven values are the run-time type codes."""

    UNSIGNED = 0
    INTEGER = 1
    LOGICAL = 2
    REAL = 3
    COMPLEX = 4
    CHARACTER = 5
    DERIVED = 6
    ANY = 7  # class(*) when polymorphic, otherwise type(*)
    PROCEDURE = 8
    BOZ = 9  # a literal that its context has yet to give a type
    VOID = 10  # what a subroutine call gives


def kinds_of(category: Category) -> tuple[int, ...]:
    """Empty for a category that has none."""
    if category in (Category.REAL, Category.COMPLEX):
        return real_kinds()
    if category <= Category.LOGICAL:
        return 1, 2, 4, 8, 16
    return (1, 4) if category is Category.CHARACTER else ()


class Length(Enum):
    """A character length that no specification expression gives."""

    ASSUMED = "*"
    DEFERRED = ":"


@value_record
class Type:
    category: Category
    kind: int = 0
    # Of an expression, only a Constant length means anything; None is "known at run time".
    length: Expr | Length | None = None
    derived: DerivedType | None = None
    polymorphic: bool = False
    interface: Procedure | None = None  # never None for Category.PROCEDURE
    # One for each length parameter of an open type. As with `length`, they mean something only
    # where the type is written: in a declaration, an ALLOCATE or a constructor.
    lengths: tuple[Expr | Length, ...] = ()

    @property
    def is_open(self) -> bool:
        """Whether length parameters that only run time knows decide its layout."""
        return self.derived is not None and self.derived.is_open

    @property
    def is_trivial(self) -> bool:
        """A number or a logical: what fits in a register."""
        return self.category <= Category.COMPLEX

    @property
    def is_intrinsic(self) -> bool:
        return self.category <= Category.CHARACTER

    def __str__(self) -> str:
        if self.category in (Category.DERIVED, Category.ANY):
            keyword = "class" if self.polymorphic else "type"
            return f"{keyword}({self.derived.spelling if self.derived else '*'})"
        name = self.category.name.lower()
        plain = not self.kind or (self.category is Category.CHARACTER and self.kind == 1)
        return name if plain else f"{name}({self.kind})"


INTEGER4 = Type(Category.INTEGER, 4)
INTEGER8 = Type(Category.INTEGER, 8)
LOGICAL4 = Type(Category.LOGICAL, 4)
VOID = Type(Category.VOID)


class ArrayForm(Enum):
    EXPLICIT = "explicit-shape"
    ASSUMED_SIZE = "assumed-size"
    ASSUMED_SHAPE = "assumed-shape"  # associate names too
    DEFERRED = "deferred-shape"
    ASSUMED_RANK = "assumed-rank"


@record
class ArraySpec:
    """One lower and one upper bound to a dimension; an assumed-rank array has no dimensions.

    A bound is None only where run time supplies it: a default lower bound is the constant 1.
    """

    form: ArrayForm
    lower: list[Expr | None]
    upper: list[Expr | None]


def common_type(a: Type, b: Type) -> Type:
    """That of a product, or of a conjunction."""
    if b.category is Category.INTEGER and a.category is not Category.INTEGER:
        return a
    if a.category is b.category:
        return a if a.kind >= b.kind else b
    if a.category is Category.INTEGER:
        return b
    return Type(Category.COMPLEX, max(a.kind, b.kind))
