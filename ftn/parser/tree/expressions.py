"""Expressions and type specifications."""

from ftn.parser.tree.base import Expr, Node
from ftn.support.records import record


@record
class Name(Expr):
    """A name. In lists that allow generic specifications it may also be `operator(+)`,
    `operator(.x.)`, `assignment(=)` or `read(formatted)`, with operators spelt as in Binary."""

    name: str


@record
class IntegerLiteral(Expr):
    """Never negative. A `kind` is an IntegerLiteral or a Name, in all literals."""

    value: int
    kind: Expr | None = None


@record
class UnsignedLiteral(Expr):
    """`42u`."""

    value: int
    kind: Expr | None = None


@record
class RealLiteral(Expr):
    """`text` is in lower case, with its exponent letter (e, d or q) and without the kind."""

    text: str
    kind: Expr | None = None


@record
class ComplexLiteral(Expr):
    """`(real, imaginary)`; semantics checks that the parts are constants."""

    real: Expr
    imaginary: Expr


@record
class LogicalLiteral(Expr):
    """`.true.` or `.false.`."""

    value: bool
    kind: Expr | None = None


@record
class StringLiteral(Expr):
    """`value` has lost its quotes and escapes."""

    value: str
    kind: Expr | None = None


@record
class HollerithLiteral(Expr):
    """`5Hhello`."""

    value: str


@record
class BozLiteral(Expr):
    """`z'ff'` or `'ff'x`."""

    value: int


@record
class Unary(Expr):
    """`op` is `+`, `-`, `.not.` or a defined `.name.`."""

    op: str
    operand: Expr


@record
class Binary(Expr):
    """`op` is one of `+ - * / ** // == /= < <= > >= .and. .or. .eqv. .neqv. .xor.` or a defined
    `.name.`; `.eq.` and its like come as symbols. `loc` is the operator."""

    op: str
    left: Expr
    right: Expr


@record
class Paren(Expr):
    """`(operand)`."""

    operand: Expr


@record
class Apply(Expr):
    """`base(args)`: element, section, substring, call or structure constructor; `loc` is the
    base's. Besides expressions, `args` may hold Triplet, Keyword, AlternateReturn and PassBy."""

    base: Expr
    args: list[Expr]


@record
class Component(Expr):
    """`base%name`; `loc` is the name."""

    base: Expr
    name: str


@record
class Triplet(Expr):
    """`lower:upper:stride`; a bare `:` has three Nones."""

    lower: Expr | None
    upper: Expr | None
    stride: Expr | None = None


@record
class Multiple(Expr):
    """`@value` among subscripts: a vector, or a Triplet of vectors, for several dimensions."""

    value: Expr


@record
class Conditional(Expr):
    """`(c1 ? v1 : c2 ? v2 : v3)`, with one more value than conditions."""

    conditions: list[Expr]
    values: list[Expr]


@record
class Nil(Expr):
    """`.nil.`, the absent argument among the values of a Conditional."""


@record
class Keyword(Expr):
    """`name=value` in a list of arguments."""

    name: str
    value: Expr


@record
class AlternateReturn(Expr):
    """`*10` in a list of arguments."""

    target: int


@record
class PassBy(Expr):
    """`%val(x)`, `%ref(x)` or `%loc(x)`; `how` is val, ref or loc. Only %loc is a value."""

    how: str
    value: Expr


@record
class Star(Expr):
    """`*` as a bound, length, unit, format or clause argument."""


@record
class TypeSpec(Node):
    """`name` is integer, unsigned, real, complex, logical, character, doubleprecision,
    doublecomplex, type or class. For the last two `derived` is the type's name, or None for `(*)`.

    `real*8`, `complex*16` and `byte` come with the kind they mean (8, 8, integer 1), and
    `type(integer)` as integer. `length` may be Star or, for `:`, an empty Triplet.
    """

    name: str
    kind: Expr | None = None
    length: Expr | None = None
    derived: str | None = None
    parameters: list[Expr] | None = None  # of a derived type: values, Keyword, Star and Triplet
    like: Expr | None = None  # the `x` of `typeof(x)` or `classof(x)`


@record
class ImpliedDo(Expr):
    """`(items, variable = start, stop, step)` in constructors, DATA and I/O lists."""

    items: list[Expr]
    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None = None
    type: TypeSpec | None = None


@record
class ArrayConstructor(Expr):
    """`[type :: items]`."""

    type: TypeSpec | None
    items: list[Expr]
