"""OpenMP and OpenACC directives. `ftn.parser.directives.tables` says what each may hold."""

from dataclasses import field

from ftn.parser.tree.base import Expr, Node, Stmt
from ftn.parser.tree.expressions import Name, TypeSpec
from ftn.support.records import record


@record
class CommonName(Expr):
    """`/name/` in a list."""

    name: str


@record
class Iterator(Expr):
    """`type :: variable = start:stop:step` in an `iterator` modifier."""

    type: TypeSpec | None
    variable: Name
    start: Expr
    stop: Expr
    step: Expr | None


@record
class Modifier(Node):
    """`name` or `name(arguments)` on the far side of a clause's colon.

    The name is a keyword (`tofrom`, `nonmonotonic`, `mapper`, `iterator`, `target update`), or a
    reduction identifier (`+`, `.and.`, `max`, `.mine.`), which comes last. What the source gives
    as a bare expression gets the name that OpenMP 5.2 has for it: `linear(x: 2)` has `step(2)`,
    `aligned(x: 8)` `alignment(8)`, `allocate(a: x)` `allocator(a)`, `num_teams(1: 4)`
    `lower_bound(1)` and `wait(devnum: 0: queues: 1)` `devnum(0)`; `linear(val(x))` has `val`.
    """

    name: str
    arguments: list[Expr] = field(default_factory=list)


@record
class Trait(Node):
    """`set={name(score(score): properties)}` in a context selector, one node for each trait."""

    set: str
    name: str
    score: Expr | None
    properties: list[Expr]


@record
class Clause(Node):
    """`name(modifiers: arguments)`. Old spellings have the current name (`pcopy` is `copy`).

    Keywords among the arguments are Names: `default(none)`, `schedule(static, 4)`. The parts of
    `gang(num: 4, static: *)` and `vector(length: 8)` are Keywords, also where the source leaves
    the word out. `initializer` has a `statement`; `match` and `when` have `traits`; `when` and
    `otherwise` may have a `directive`, which has no body.
    """

    name: str
    modifiers: list[Modifier] = field(default_factory=list)
    arguments: list[Expr] = field(default_factory=list)
    statement: Stmt | None = None
    traits: list[Trait] = field(default_factory=list)
    directive: "Directive | None" = None
    applied: "list[Directive]" = field(default_factory=list)  # of `apply`


@record
class Directive(Stmt):
    """`language` is omp or acc. `leaves` is the name, split: ("target", "teams", "distribute"),
    ("parallel", "loop"), ("target enter data",), ("declare reduction",).

    `argument` is what stands in parentheses after the name, as a Clause named like the leaf:
    `critical(name)`, `flush(list)`, `wait(1)`, `routine(name)`, `cache(readonly: a)`.
      declare reduction(id: types: combiner)  modifier id, `types`, statement
      declare mapper(id: type :: v)           modifier id if given, `types`, argument v
      declare variant(base: variant)          modifier base if given, argument variant
    Words such as the `read` of atomic and the `parallel` of cancel are clauses.

    `body` is None for a directive that stands alone. Otherwise it is the block, the one loop (Do,
    DoConcurrent, or a tile or unroll Directive), or the statements of an atomic. Clauses of the
    end directive are among `clauses`. The body of `sections` holds only `section` Directives.
    A `scan` stands alone among the statements of its loop. A metadirective has the body that its
    variants need. The executable `allocate` has its ALLOCATE statement, or the next `allocate`.
    """

    language: str
    leaves: tuple[str, ...]
    argument: Clause | None
    clauses: list[Clause]
    body: list[Stmt] | None = None
    types: list[TypeSpec] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(self.leaves)
