"""Typed directives. A compound one is split into a node for each leaf, one inside another."""

from __future__ import annotations

from dataclasses import field, fields
from enum import Enum

from ftn.semantics.tree import (
    Construct,
    DoConcurrent,
    Expr,
    LoopRange,
    Node,
    Stmt,
    Symbol,
    Type,
    Variable,
)
from ftn.support.records import record

MEMORY_ORDERS = ("seq_cst", "acq_rel", "acquire", "release", "relaxed")
# The constructs whose bodies other threads run.
WITH_NEW_THREADS = ("parallel", "teams", "target")


class Attribute(Enum):
    SHARED = "shared"
    PRIVATE = "private"
    FIRSTPRIVATE = "firstprivate"
    LINEAR = "linear"
    REDUCTION = "reduction"
    IN_REDUCTION = "in_reduction"
    TASK_REDUCTION = "task_reduction"
    THREADPRIVATE = "threadprivate"
    MAPPED = "mapped"


class Reason(Enum):
    EXPLICIT = "explicit"
    PREDETERMINED = "predetermined"
    IMPLICIT = "implicit"
    RACE = "race"  # private, though the rules leave it shared


@record
class DeclaredReduction(Symbol):
    """What `declare reduction` says for one type. No scope owns its four variables."""

    type: Type
    omp_out: Variable
    omp_in: Variable
    omp_priv: Variable
    omp_orig: Variable
    combiner: list[Stmt] = field(default_factory=list)
    initializer: list[Stmt] = field(default_factory=list)


@record
class Induction(Symbol):
    """Its statements take `omp_var` from its first value to that in iteration `omp_idx`."""

    omp_var: Variable
    omp_step: Variable
    omp_idx: Variable
    body: list[Stmt] = field(default_factory=list)


def may_reallocate(operator: str | DeclaredReduction | None) -> bool:
    """Whether a reduction is given the allocatables themselves, and not only their data."""
    return isinstance(operator, DeclaredReduction) and operator.omp_out.allocatable


@record
class Sharing(Node):
    """One variable's attribute on one construct. `loc` is its list item, or its first use."""

    variable: Variable
    attribute: Attribute
    reason: Reason
    why: str = ""  # the reason, in words for the user
    last: bool = False  # lastprivate, on top of PRIVATE or FIRSTPRIVATE
    modifier: str | None = None  # conditional, inscan or task
    operator: str | DeclaredReduction | None = None  # a str names a row of the operator table
    section: Expr | None = None  # the element or section that a reduction names
    step: Expr | None = None  # of a linear variable
    induction: Induction | None = None  # of one that does not just grow by an integer step
    # Of a reduction: each thread has an original of its own. None until that is settled.
    has_private_original: bool | None = None
    allocator: Expr | None = None
    alignment: int = 0  # from an allocate clause

    @property
    def has_copy(self) -> bool:
        return self.attribute not in (Attribute.SHARED, Attribute.THREADPRIVATE, Attribute.MAPPED)

    @property
    def uses_original(self) -> bool:
        """Whether an enclosing construct should count this as a reference."""
        return self.attribute is not Attribute.PRIVATE or self.last


@record
class Clause(Node):
    """Any clause but the data-sharing ones. A common block in a list gives its members."""

    name: str
    expressions: list[Expr] = field(default_factory=list)
    keyword: str | None = None
    modifiers: dict[str, list[Expr]] = field(default_factory=dict)
    iterators: list[LoopRange] = field(default_factory=list)


@record
class LoopNest(Stmt):
    """The loops that a directive spreads, outermost first: rectangular and perfectly nested.

    Associated loops that are not so stay in `body`; `indices` has their variables too.
    """

    ranges: list[LoopRange]
    body: list[Stmt]
    construct: Construct  # of the innermost of `ranges`
    indices: list[Variable]
    is_concurrent: bool = False  # it was written as a DO CONCURRENT
    shared: list[Variable] = field(default_factory=list)  # then, by its SHARED locality
    # Under a transformation, these give lastprivate indices the values of the original loops.
    endings: list[Stmt] = field(default_factory=list)


@record
class Locality:
    """How to run a DO CONCURRENT in parallel, beyond the locality that it states."""

    spread: list[Variable]  # the indices whose iterations may run at once; the rest stay in order
    copies: dict[Variable, Sharing] = field(default_factory=dict)
    obstacle: str | None = None  # why some index is not spread
    # It must run in order unless, when it starts, the two arrays of each pair do not overlap,
    apart: list[tuple[Expr, Expr]] = field(default_factory=list)
    # and if it has just one iteration, which would leave a copied variable defined.
    needs_several_iterations: bool = False


@record
class ScheduledConcurrent(DoConcurrent):
    """One that -fdo-concurrent applies to."""

    locality: Locality = field(kw_only=True)
    is_nested: bool = False  # in another, which is a GPU's kernel

    @staticmethod
    def of(loop: DoConcurrent, locality: Locality) -> ScheduledConcurrent:
        parts = {each.name: getattr(loop, each.name) for each in fields(loop)}
        return ScheduledConcurrent(**parts, locality=locality)


@record
class Directive(Stmt):
    """One leaf. That of a loop construct has a LoopNest as its whole body.

    A trailing `simd` leaf is the clause `simd` on the leaf before it, and `distribute parallel do`
    is a `parallel` around a `do` with the clause `distribute`.
    """

    language: str
    name: str
    clauses: list[Clause] = field(default_factory=list)
    sharing: dict[Variable, Sharing] = field(default_factory=dict)
    body: list[Stmt] = field(default_factory=list)

    def clause(self, name: str) -> Clause | None:
        return next((clause for clause in self.clauses if clause.name == name), None)

    def expression(self, name: str) -> Expr | None:
        clause = self.clause(name)
        return clause.expressions[0] if clause and clause.expressions else None

    def keyword(self, name: str) -> str | None:
        clause = self.clause(name)
        return clause.keyword if clause else None

    def inner_leaves(self) -> list[Directive]:
        """Those that were written as part of the same directive, outermost first."""
        inner = self.body[0] if self.body else None
        if isinstance(inner, Directive) and inner.loc == self.loc:
            return [inner, *inner.inner_leaves()]
        return []

    @property
    def nest(self) -> LoopNest:
        assert isinstance(self.body[0], LoopNest)
        return self.body[0]


@record
class Atomic(Stmt):
    """Every form: if `condition` holds, or there is none, `target` becomes `value`.

    In those two, the nodes in `reads` stand for the target's old value. A read has no `value`.
    `captured` is an assignment whose own `reads` stand for the old value, or with `captures_new`
    for the new one; with `captures_on_failure` it happens only if the condition fails.
    """

    language: str
    target: Expr
    order: str  # relaxed, acquire, release, acq_rel or seq_cst
    value: Expr | None = None
    condition: Expr | None = None
    reads: list[Expr] = field(default_factory=list)
    captured: Stmt | None = None
    captures_new: bool = False
    captures_on_failure: bool = False
    outcome: Expr | None = None  # a logical variable that is given the condition


@record
class Choice(Expr):
    """One of two procedures, for a call whose variant only run time can pick."""

    condition: Expr
    if_true: Expr
    if_false: Expr
