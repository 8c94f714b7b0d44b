"""Typed statements: few of them, because semantics spells the rest in terms of these.

Computed and assigned GOTO and a call with alternate returns are a SelectCase of Gotos, arithmetic
IF is an If in an Associate, NULLIFY is a PointerAssign, and ASSIGN is an Assign of the label's
number. I/O statements and directives add nodes of their own.
"""

from __future__ import annotations

from dataclasses import field

from ftn.semantics.tree.expressions import Expr, LoopRange, Node
from ftn.semantics.tree.symbols import Procedure, Scope, Variable
from ftn.semantics.tree.types import Type
from ftn.support.records import record


@record
class Stmt(Node):
    pass


@record
class Construct:
    """The identity of a construct, by which EXIT and CYCLE name it."""

    name: str | None = None
    exited: bool = False
    cycled: bool = False


@record
class Compound(Stmt):
    construct: Construct = field(default_factory=Construct, kw_only=True)


@record
class Assign(Stmt):
    """Intrinsic assignment. Unless the target is polymorphic, the value has its type and kind."""

    target: Expr
    value: Expr
    is_batch: bool = field(default=False, kw_only=True)  # as for Do


@record
class PointerAssign(Stmt):
    target: Expr
    value: Expr
    lower: list[Expr] | None = None
    upper: list[Expr] | None = None  # present when the bounds are remapped


@record
class CallStmt(Stmt):
    call: Expr  # a Call or an IntrinsicCall
    # A defined assignment: its second argument behaves as if in parentheses.
    is_assignment: bool = False


@record
class Branch(Node):
    condition: Expr | None  # None for ELSE, or an ELSEWHERE with no mask
    body: list[Stmt]


@record
class If(Compound):
    branches: list[Branch]


@record
class Where(Compound):
    branches: list[Branch]


@record
class Do(Compound):
    range: LoopRange
    body: list[Stmt]
    # It has coindexed objects, and nothing by which another image could see how far it has come.
    is_batch: bool = field(default=False, kw_only=True)
    advice: dict[str, int] | None = field(default=None, kw_only=True)  # as in the syntax tree


@record
class DoWhile(Compound):
    condition: Expr | None
    body: list[Stmt]


@record
class Forall(Compound):
    """Its indices are variables of their own, which no scope owns."""

    ranges: list[LoopRange]
    mask: Expr | None
    body: list[Stmt]


@record
class DoConcurrent(Compound):
    """Its indices are variables of their own. The locality lists name the outside variables."""

    ranges: list[LoopRange]
    mask: Expr | None
    body: list[Stmt]
    local: list[Variable] = field(default_factory=list)
    local_init: list[Variable] = field(default_factory=list)
    shared: list[Variable] = field(default_factory=list)
    reductions: list[tuple[str, Variable]] = field(default_factory=list)


@record
class Case(Node):
    """Inclusive ranges of int, bool or str values, None at an open end. CASE DEFAULT has none."""

    ranges: list[tuple[int | str | None, int | str | None]]
    body: list[Stmt]


@record
class SelectCase(Compound):
    selector: Expr
    cases: list[Case]


@record
class Guard(Node):
    """A block of SELECT TYPE or SELECT RANK, with an associate name of its own.

    That variable's type or array specification is the one to match: CLASS IS gives a polymorphic
    one, RANK(*) an assumed-size one. Under SELECT RANK it keeps ALLOCATABLE and POINTER.
    """

    variable: Variable
    body: list[Stmt]
    default: bool = False


@record
class SelectType(Compound):
    selector: Expr
    guards: list[Guard]


@record
class SelectRank(Compound):
    selector: Expr
    guards: list[Guard]


@record
class Associate(Compound):
    variables: list[Variable]
    body: list[Stmt]


@record
class Block(Compound):
    scope: Scope
    body: list[Stmt]


@record
class Exit(Stmt):
    construct: Construct


@record
class Cycle(Stmt):
    construct: Construct


@record
class Label(Stmt):
    """Stands before a statement that some branch names. Other labels leave no trace."""

    number: int


@record
class Goto(Stmt):
    number: int


@record
class Entry(Stmt):
    procedure: Procedure


@record
class Return(Stmt):
    alternate: Expr | None = None


@record
class Stop(Stmt):
    code: Expr | None = None
    error: bool = False
    quiet: Expr | None = None


@record
class Pause(Stmt):
    message: Expr | None = None  # of type character


@record
class Allocation(Node):
    object: Expr  # without subscripts
    bounds: list[tuple[Expr | None, Expr]] | None
    cobounds: list[tuple[Expr | None, Expr | None]] | None = None  # the last has no upper one


@record
class Allocate(Stmt):
    allocations: list[Allocation]
    type: Type | None = None
    source: Expr | None = None
    mold: Expr | None = None
    stat: Expr | None = None
    errmsg: Expr | None = None


@record
class Deallocate(Stmt):
    objects: list[Expr]
    stat: Expr | None = None
    errmsg: Expr | None = None
