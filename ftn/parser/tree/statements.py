"""Executable statements and constructs.

A label on a statement that ends a construct shows as a labelled Continue: the last statement of
the body for END DO, END BLOCK, END ASSOCIATE and a unit's END, and the statement after the
construct for END IF and END SELECT. The statement that ends a labelled DO is the last of the
innermost loop's body. The parser has checked that construct names on END, ELSE and CASE match.
"""

from dataclasses import field

from ftn.parser.tree.base import Expr, Node, Stmt
from ftn.parser.tree.expressions import Name, TypeSpec
from ftn.support.records import record


@record
class Assignment(Stmt):
    """`target = value`; see Unit for statement functions."""

    target: Expr
    value: Expr


@record
class PointerAssignment(Stmt):
    """`target => value`; bounds come as an Apply of Triplets."""

    target: Expr
    value: Expr


@record
class Call(Stmt):
    """`callee` is a Name or a Component; `args` are as in Apply."""

    callee: Expr
    args: list[Expr]


@record
class Launch(Call):
    """`call kernel<<<chevrons>>>(args)`."""

    chevrons: list[Expr]


@record
class Continue(Stmt):
    """Does nothing."""


@record
class Goto(Stmt):
    """`go to 10`."""

    target: int


@record
class ComputedGoto(Stmt):
    """`go to (10, 20) selector`."""

    targets: list[int]
    selector: Expr


@record
class AssignedGoto(Stmt):
    """`go to variable (10, 20)`; the list may be empty."""

    variable: Name
    targets: list[int]


@record
class AssignLabel(Stmt):
    """`assign 10 to variable`."""

    target: int
    variable: Name


@record
class ArithmeticIf(Stmt):
    """`if (value) negative, zero, positive`."""

    value: Expr
    targets: list[int]


@record
class Cycle(Stmt):
    """`cycle name`."""

    name: Name | None


@record
class Exit(Stmt):
    """`exit name`."""

    name: Name | None


@record
class Return(Stmt):
    """`return alternate`."""

    alternate: Expr | None


@record
class Stop(Stmt):
    """`keyword` is stop, errorstop or pause."""

    keyword: str
    code: Expr | None
    quiet: Expr | None = None


@record
class Specifier(Node):
    """`name=value`, or a value by position. It may be Star; a label is an IntegerLiteral."""

    name: str | None
    value: Expr


@record
class Allocate(Stmt):
    """An object with bounds is an Apply of expressions and Triplets."""

    type: TypeSpec | None
    objects: list[Expr]
    options: list[Specifier]


@record
class Deallocate(Stmt):
    """`deallocate (objects, options)`."""

    objects: list[Expr]
    options: list[Specifier]


@record
class Nullify(Stmt):
    """`nullify (objects)`."""

    objects: list[Expr]


@record
class InputOutput(Stmt):
    """`keyword` is read, write, open, close, inquire, backspace, endfile, rewind, flush or wait.

    `print f` comes as `write (*, f)`, `read f` as `read (*, f)` and `rewind u` as `rewind (u)`.
    """

    keyword: str
    specifiers: list[Specifier]
    items: list[Expr]


@record
class Format(Stmt):
    """`text` is as written, from the opening parenthesis to the closing one."""

    text: str


@record
class Construct(Stmt):
    """A statement with a body and, perhaps, a construct name."""

    name: str | None = field(default=None, kw_only=True)


@record
class Branch(Node):
    """One arm of an If or a Where; ELSE has no condition."""

    condition: Expr | None
    body: list[Stmt]


@record
class If(Construct):
    """An IF construct, with its arms side by side, or an IF statement."""

    branches: list[Branch]


@record
class Where(Construct):
    """A WHERE construct or statement."""

    branches: list[Branch]


@record
class Do(Construct):
    """A counted loop."""

    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None
    body: list[Stmt]
    # Of ivdep, vector, novector, nounroll and unroll. The last has a count, which 0 leaves open.
    advice: dict[str, int] | None = None


@record
class DoWhile(Construct):
    """With no condition, an endless `do`."""

    condition: Expr | None
    body: list[Stmt]


@record
class IndexRange(Node):
    """`variable = start:stop:step`."""

    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None


@record
class ConcurrentHeader(Node):
    """`(type :: ranges, mask)`."""

    type: TypeSpec | None
    ranges: list[IndexRange]
    mask: Expr | None


@record
class Locality(Node):
    """`kind` is local, local_init, shared, reduce (with `operator`) or default, for none."""

    kind: str
    names: list[Name]
    operator: str | None = None


@record
class DoConcurrent(Construct):
    """`do concurrent header locality`."""

    header: ConcurrentHeader
    locality: list[Locality]
    body: list[Stmt]


@record
class Forall(Construct):
    """A FORALL construct or statement."""

    header: ConcurrentHeader
    body: list[Stmt]


@record
class Case(Node):
    """`values` holds expressions and Triplets, or is None for the default."""

    values: list[Expr] | None
    body: list[Stmt]


@record
class SelectCase(Construct):
    """`select case (selector)`."""

    selector: Expr
    cases: list[Case]


@record
class TypeGuard(Node):
    """`type is` when `exact`, otherwise `class is`; `class default` has no type."""

    exact: bool
    type: TypeSpec | None
    body: list[Stmt]


@record
class SelectType(Construct):
    """`select type (associate => selector)`."""

    associate: Name | None
    selector: Expr
    cases: list[TypeGuard]


@record
class RankCase(Node):
    """`rank` may be Star, or None for the default."""

    rank: Expr | None
    body: list[Stmt]


@record
class SelectRank(Construct):
    """`select rank (associate => selector)`."""

    associate: Name | None
    selector: Expr
    cases: list[RankCase]


@record
class Associate(Construct):
    """`associate (name => selector, ...)`."""

    associations: list[tuple[Name, Expr]]
    body: list[Stmt]


@record
class Block(Construct):
    """A BLOCK construct; its lists are like a Unit's."""

    specification: list[Stmt]
    body: list[Stmt]
