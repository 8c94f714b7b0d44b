"""Typed expressions. Every conversion is explicit, and whatever is constant has been folded."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Literal

from ftn.semantics.tree.symbols import Procedure, Variable
from ftn.semantics.tree.types import Type
from ftn.support.records import record
from ftn.support.source import Location

# Kinds 4 and 8, and zeros, infinities and NaNs of any kind, are floats; the rest are Fractions.
# Either way the value has been rounded to its kind.
Real = float | Fraction

# The extents, None where only run time knows. Empty for a scalar and for an assumed-rank variable.
Shape = tuple[int | None, ...]


@record
class Node:
    loc: Location


@record
class Expr(Node):
    type: Type
    shape: Shape

    @property
    def rank(self) -> int:
        return len(self.shape)


@record
class Constant(Expr):
    """A scalar is an int, a bool, a Real, a pair of Reals, a str, or a StructureConstructor whose
    values are constant. An array is a flat list of those, in array element order."""

    value: Any
    hollerith: bool = False


@record
class Null(Expr):
    """NULL(). Its type is VOID unless MOLD or the context gave it one."""


@record
class Triplet(Node):
    lower: Expr | None
    upper: Expr | None
    stride: Expr | None


Subscript = Expr | Triplet  # an Expr of rank 1 is a vector subscript


@record
class VariableRef(Expr):
    """A named constant stays one only under subscripts that are not constant, or as a whole array
    whose bounds are asked for."""

    variable: Variable
    subscripts: list[Subscript] | None = None


@record
class ComponentRef(Expr):
    """An inherited component is reached through its parent components."""

    base: Expr
    component: Variable
    subscripts: list[Subscript] | None = None


@record
class Substring(Expr):
    base: Expr
    lower: Expr | None
    upper: Expr | None


@record
class ComplexPart(Expr):
    base: Expr
    imaginary: bool


@record
class Coindexed(Expr):
    """`base[cosubscripts]`. It and its parts are on the image that these select.

    `access` is what the statement does to their data: `write` sets all of it without reading any,
    `update` may read or set any of it, and `none` only asks for its properties.
    """

    base: VariableRef | ComponentRef
    cosubscripts: list[Expr]
    team: Expr | None = None
    team_number: Expr | None = None
    stat: Expr | None = None
    notify: Expr | None = None
    access: Literal["read", "write", "update", "none"] = "read"


@record
class ProcedureRef(Expr):
    """A procedure as an actual argument or a pointer's target."""

    procedure: Procedure


@record
class Unary(Expr):
    """`convert` goes between numeric types, logicals and integers, or character kinds, and from
    an array of integers to an enumeration."""

    operator: Literal["-", "not", "()", "convert"]
    operand: Expr
    is_written: bool = False  # a conversion that the source asks for by name


@record
class Binary(Expr):
    """One of + - * / ** // == /= < <= > >= and or eqv neqv.

    The operands agree in type and kind, except that an integer exponent stays as it is.
    """

    operator: str
    left: Expr
    right: Expr


@record
class ByValue(Expr):
    """%VAL(operand), as an actual argument."""

    operand: Expr


@record
class Dispatch(Node):
    """The procedure in a slot of the bindings of an object's dynamic type."""

    object: Expr
    slot: int


@record
class Call(Expr):
    """A reference to a procedure; defined operations and assignments are such calls too.

    Arguments are in the order of the dummies, the passed object among them, None where absent. An
    elemental call has its arguments' shape. A subroutine's type is VOID, or integer(4) when it has
    alternate returns: the number of the one taken, or 0.
    """

    procedure: Procedure  # when `callee` is set, only the interface
    arguments: list[Expr | None]
    callee: Expr | Dispatch | None = None  # a dummy procedure or pointer, or a binding


@record
class IntrinsicCall(Expr):
    name: str  # the generic name
    arguments: dict[str, Expr]  # by keyword, those present
    elemental: bool = False


@record
class LoopRange(Node):
    """The bounds have the variable's type."""

    variable: Variable
    start: Expr
    stop: Expr
    step: Expr | None


@record
class ImpliedDo(Node):
    range: LoopRange
    items: list[Expr | ImpliedDo]


@record
class ArrayConstructor(Expr):
    """Items have its type and kind. Each implied DO has a variable of its own, which no scope owns.

    A length that is not None, constant or not, is the one to pad or cut the items to.
    """

    items: list[Expr | ImpliedDo]
    is_length_assumed: bool = False  # some items gave it, and the others are taken to agree


@record
class StructureConstructor(Expr):
    """One value for each of the type's `components`, converted, with defaults filled in.

    None leaves a component undefined, or unallocated.
    """

    values: list[Expr | None]


@record
class Let(Expr):
    """A statement function, expanded: assign to variables that no scope owns, then evaluate."""

    variables: list[Variable]
    values: list[Expr]
    result: Expr


@record
class Conditional(Expr):
    """The value of the first condition that holds, or else the last. Only that is evaluated."""

    conditions: list[Expr]
    values: list[Expr | None]  # None is an absent argument
    is_argument: bool = False  # then it stands for the chosen variable, and not for a copy


@record
class ElementOf(Expr):
    """One element, counted from zero, of an integer vector that gives subscripts or bounds.

    The nodes for its elements share the vector, which is evaluated once for all of them.
    """

    vector: Expr
    position: int
