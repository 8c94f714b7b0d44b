"""Where a masked statement applies, and what the statements of a construct store to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ftn.ir.builder import TRUE
from ftn.ir.core import Value
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    element_at,
    entity_of,
    load,
    product,
)
from ftn.lower.objects import lifetime
from ftn.lower.objects.tapes import Tape
from ftn.lower.statements import assignment
from ftn.semantics import tree
from ftn.semantics.analysis import overlap
from ftn.support.records import value_record

_BYTE = tree.Type(tree.Category.INTEGER, 1)


@value_record
class Space:
    """The FORALL iterations, and within each the WHERE elements, that a statement applies to."""

    iterate: Callable[[], AbstractContextManager[object]] = nullcontext
    forall: tree.Forall | None = None  # the outermost
    mask: tuple[Tape, int] | None = None  # a tape, and what it says of the elements that count

    @contextmanager
    def each_iteration(self) -> Iterator[None]:
        if self.mask is not None:
            self.mask[0].rewind()
        with self.iterate():
            yield

    def guard(self, ctx: Context, extents: Sequence[Value]) -> Callable[[Sequence[Value]], Value]:
        """Once in each iteration: the test of whether an element counts."""
        if self.mask is None:
            return lambda indices: TRUE
        tape, wanted = self.mask
        states = bytes_at(ctx, tape.read(product(ctx.b, extents)), extents)
        return lambda at: ctx.b.compare("==", load(ctx.b, element_at(ctx.b, states, at)), wanted)


def bytes_at(ctx: Context, address: Value, extents: Sequence[Value]) -> Entity:
    return lifetime.shaped(ctx, entity_of(ctx.b, _BYTE, address), extents)


def sides_of(statement: tree.Stmt) -> tuple[tree.Expr, tree.Expr]:
    if isinstance(statement, tree.Assign | tree.PointerAssign):
        return statement.target, statement.value
    assert isinstance(statement, tree.CallStmt) and isinstance(statement.call, tree.Call)
    target, value = statement.call.arguments
    assert target is not None and value is not None
    return target, value


def assignments_in(construct: tree.Stmt) -> list[tree.Stmt]:
    kinds = tree.Assign | tree.PointerAssign | tree.CallStmt
    return [node for node in tree.walk(construct) if isinstance(node, kinds)]


def is_changed_by(construct: tree.Stmt, expr: tree.Expr) -> bool:
    targets = [sides_of(statement)[0] for statement in assignments_in(construct)]
    return bool(tree.calls_in(expr)) or any(
        overlap.may_overlap(tree.reference(base, target.loc) if base else target, read)
        for target, base in zip(targets, map(tree.base_variable, targets), strict=True)
        for read in assignment.designators_in(expr)
    )
