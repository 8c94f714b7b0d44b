"""Executable statements and constructs.

A label on a statement that ends a construct shows as a labelled Continue: the last statement of
the body for END DO, END BLOCK, END ASSOCIATE and a unit's END, and the statement after the
construct for END IF and END SELECT. The statement that ends a labelled DO is the last of the
innermost loop's body. The parser has checked that construct names on END, ELSE and CASE match.
"""

from dataclasses import field

from ftn.parser.tree.base import Expr, Node, Stmt
from ftn.parser.tree.expressions import Name, TypeSpec
from ftn.support.nodes import node


@node
class Assignment(Stmt):
    """`target = value`; see Unit for statement functions."""

    target: Expr
    value: Expr


@node
class PointerAssignment(Stmt):
    """`target => value`; bounds come as an Apply of Triplets."""

    target: Expr
    value: Expr


@node
class Call(Stmt):
    """`callee` is a Name or a Component; `args` are as in Apply."""

    callee: Expr
    args: list[Expr]


@node
class Continue(Stmt):
    """Does nothing."""


@node
class Goto(Stmt):
    """`go to 10`."""

    target: int


@node
class ComputedGoto(Stmt):
    """`go to (10, 20) selector`."""

    targets: list[int]
    selector: Expr


@node
class AssignedGoto(Stmt):
    """`go to variable (10, 20)`; the list may be empty."""

    variable: Name
    targets: list[int]


@node
class AssignLabel(Stmt):
    """`assign 10 to variable`."""

    target: int
    variable: Name


@node
class ArithmeticIf(Stmt):
    """`if (value) negative, zero, positive`."""

    value: Expr
    targets: list[int]


@node
class Cycle(Stmt):
    """`cycle name`."""

    name: Name | None


@node
class Exit(Stmt):
    """`exit name`."""

    name: Name | None


@node
class Return(Stmt):
    """`return alternate`."""

    alternate: Expr | None


@node
class Stop(Stmt):
    """`keyword` is stop, errorstop or pause."""

    keyword: str
    code: Expr | None
    quiet: Expr | None = None


@node
class Specifier(Node):
    """`name=value`, or a value by position. It may be Star; a label is an IntegerLiteral."""

    name: str | None
    value: Expr


@node
class Allocate(Stmt):
    """An object with bounds is an Apply of expressions and Triplets."""

    type: TypeSpec | None
    objects: list[Expr]
    options: list[Specifier]


@node
class Deallocate(Stmt):
    """`deallocate (objects, options)`."""

    objects: list[Expr]
    options: list[Specifier]


@node
class Nullify(Stmt):
    """`nullify (objects)`."""

    objects: list[Expr]


@node
class InputOutput(Stmt):
    """`keyword` is read, write, open, close, inquire, backspace, endfile, rewind, flush or wait.

    `print f` comes as `write (*, f)`, `read f` as `read (*, f)` and `rewind u` as `rewind (u)`.
    """

    keyword: str
    specifiers: list[Specifier]
    items: list[Expr]


@node
class Format(Stmt):
    """`text` is as written, from the opening parenthesis to the closing one."""

    text: str


@node
class Construct(Stmt):
    """A statement with a body and, perhaps, a construct name."""

    name: str | None = field(default=None, kw_only=True)


@node
class Branch(Node):
    """One arm of an If or a Where; ELSE has no condition."""

    condition: Expr | None
    body: list[Stmt]


@node
class If(Construct):
    """An IF construct, with its arms side by side, or an IF statement."""

    branches: list[Branch]


@node
class Where(Construct):
    """A WHERE construct or statement."""

    branches: list[Branch]


@node
class Do(Construct):
    """A counted loop."""

    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None
    body: list[Stmt]


@node
class DoWhile(Construct):
    """With no condition, an endless `do`."""

    condition: Expr | None
    body: list[Stmt]


@node
class IndexRange(Node):
    """`variable = start:stop:step`."""

    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None


@node
class ConcurrentHeader(Node):
    """`(type :: ranges, mask)`."""

    type: TypeSpec | None
    ranges: list[IndexRange]
    mask: Expr | None


@node
class Locality(Node):
    """`kind` is local, local_init, shared, reduce (with `operator`) or default, for none."""

    kind: str
    names: list[Name]
    operator: str | None = None


@node
class DoConcurrent(Construct):
    """`do concurrent header locality`."""

    header: ConcurrentHeader
    locality: list[Locality]
    body: list[Stmt]


@node
class Forall(Construct):
    """A FORALL construct or statement."""

    header: ConcurrentHeader
    body: list[Stmt]


@node
class Case(Node):
    """`values` holds expressions and Triplets, or is None for the default."""

    values: list[Expr] | None
    body: list[Stmt]


@node
class SelectCase(Construct):
    """`select case (selector)`."""

    selector: Expr
    cases: list[Case]


@node
class TypeGuard(Node):
    """`type is` when `exact`, otherwise `class is`; `class default` has no type."""

    exact: bool
    type: TypeSpec | None
    body: list[Stmt]


@node
class SelectType(Construct):
    """`select type (associate => selector)`."""

    associate: Name | None
    selector: Expr
    cases: list[TypeGuard]


@node
class RankCase(Node):
    """`rank` may be Star, or None for the default."""

    rank: Expr | None
    body: list[Stmt]


@node
class SelectRank(Construct):
    """`select rank (associate => selector)`."""

    associate: Name | None
    selector: Expr
    cases: list[RankCase]


@node
class Associate(Construct):
    """`associate (name => selector, ...)`."""

    associations: list[tuple[Name, Expr]]
    body: list[Stmt]


@node
class Block(Construct):
    """A BLOCK construct; its lists are like a Unit's."""

    specification: list[Stmt]
    body: list[Stmt]
