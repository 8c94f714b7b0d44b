"""The loops and masks of WHERE and FORALL."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from ftn.ir.builder import as_value
from ftn.ir.core import Value
from ftn.ir.types import I8
from ftn.lower import loops
from ftn.lower.context import Context
from ftn.lower.entities import (
    element_at,
    entity_of,
    load,
    memory_type,
    product,
)
from ftn.lower.objects import lifetime
from ftn.lower.objects.tapes import Tape
from ftn.lower.statements.masked.fusion import can_fuse, fuse
from ftn.lower.statements.masked.spaces import (
    Space,
    assignments_in,
    bytes_at,
    is_changed_by,
    sides_of,
)
from ftn.lower.statements.masked.stores import lower_assignment
from ftn.lower.values import arrays
from ftn.semantics import tree
from ftn.semantics.analysis import effects

# What the tape of a WHERE branch says of an element.
_OUTSIDE, _TAKEN, _PENDING = 0, 1, 2


def _lower_body(ctx: Context, body: Sequence[tree.Stmt], space: Space) -> None:
    for statement in body:
        ctx.b.loc = statement.loc
        with ctx.temporaries():
            if isinstance(statement, tree.Where):
                _lower_where(ctx, statement, space)
            elif isinstance(statement, tree.Forall):
                _lower_forall(ctx, statement, space)
            elif not isinstance(statement, tree.Label):
                assign = partial(lower_assignment, ctx, statement, space)
                ctx.dispatch.masked_assignment(statement, ctx, space, assign)


def lower_forall(node: tree.Forall, ctx: Context) -> None:
    _lower_forall(ctx, node, Space())


def _lower_forall(ctx: Context, node: tree.Forall, outer: Space) -> None:
    b, outermost = ctx.b, outer.forall or node
    tapes: list[Tape] = []

    def settled(expr: tree.Expr, space: Space) -> Callable[[], Value]:
        """How to get, in each iteration of `space`, the value that a scalar has now."""
        if space.forall is None:
            value = ctx.evaluate(expr)
            return lambda: value
        if not is_changed_by(outermost, expr):
            return lambda: ctx.evaluate(expr)
        tape, size = Tape(ctx), as_value(memory_type(expr.type).size)
        with space.each_iteration():
            lifetime.construct(ctx, entity_of(b, expr.type, tape.append(size)), ctx.evaluate(expr))
        tapes.append(tape)
        return lambda: load(b, entity_of(b, expr.type, tape.read(size)))

    def step_of(range: tree.LoopRange) -> tree.Expr:
        return range.step or tree.integer_constant(1, range.loc, range.start.type)

    bounds = [[settled(e, outer) for e in (r.start, r.stop, step_of(r))] for r in node.ranges]

    @contextmanager
    def iterate(mask: Callable[[], Value] | None = None) -> Iterator[None]:
        for tape in tapes:
            tape.rewind()
        with outer.each_iteration(), ExitStack() as nest:
            values = [(start(), stop(), step()) for start, stop, step in bounds]
            nest.enter_context(loops.private_indices(ctx, node.ranges))
            for position in _outermost_first(node):
                nest.enter_context(loops.counted(ctx, node.ranges[position], values[position]))
            if mask is not None:
                nest.enter_context(ctx.if_(mask()))
            yield

    mask = settled(node.mask, Space(iterate, outermost)) if node.mask else None
    _lower_body(ctx, node.body, Space(lambda: iterate(mask), outermost))


def _outermost_first(node: tree.Forall) -> list[int]:
    """The index that the first target has furthest left goes innermost, for locality."""
    statements = assignments_in(node)
    used = tree.variables_in(sides_of(statements[0])[0]) if statements else []
    used += [range.variable for range in node.ranges]
    positions = range(len(node.ranges))
    return sorted(positions, key=lambda position: -used.index(node.ranges[position].variable))


def lower_where(node: tree.Where, ctx: Context) -> None:
    if not can_fuse(node):
        _lower_where(ctx, node, Space())
        return
    extents, step = fuse(ctx, node, node)
    with ctx.for_each(extents, effects.are_ordered(node)) as indices:
        step(indices)


def _lower_where(ctx: Context, node: tree.Where, space: Space) -> None:
    b = ctx.b
    for branch in node.branches:
        if branch.condition is None:
            _lower_body(ctx, branch.body, space)
            return
        tape = Tape(ctx)
        with space.each_iteration(), ctx.temporaries():
            mask = arrays.as_array(ctx, ctx.lower(branch.condition))
            counts = space.guard(ctx, mask.extents)
            states = bytes_at(ctx, tape.append(product(b, mask.extents)), mask.extents)
            with ctx.for_each(mask.extents, ordered=True) as indices:
                place = element_at(b, states, indices).address
                b.store(as_value(_OUTSIDE, I8), place)
                with ctx.if_(counts(indices)):
                    is_taken = load(b, mask.element(indices))
                    b.store(b.select(is_taken, as_value(_TAKEN, I8), _PENDING), place)
        _lower_body(ctx, branch.body, replace(space, mask=(tape, _TAKEN)))
        space = replace(space, mask=(tape, _PENDING))
