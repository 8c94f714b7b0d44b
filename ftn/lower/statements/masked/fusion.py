"""A WHERE construct as one loop, where no store can change what another statement reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from ftn.ir.builder import TRUE
from ftn.ir.core import Value
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Scalar,
    load,
)
from ftn.lower.objects import assigning
from ftn.lower.statements import assignment
from ftn.lower.statements.masked.spaces import (
    assignments_in,
    is_changed_by,
    sides_of,
)
from ftn.lower.values import arrays
from ftn.semantics import tree
from ftn.semantics.analysis import temporaries

_MOST_FUSED = 48  # each statement is compared with every other

Rule = Callable[[Sequence[Value]], Scalar]
Step = Callable[[Sequence[Value]], None]


def _read_across_elements(expr: tree.Expr) -> Iterator[tree.Expr]:
    """The parts of an array expression that are not read one element at a time."""
    operands: Sequence[tree.Expr | None] | None = None
    if isinstance(expr, tree.Unary):
        operands = [expr.operand]
    elif isinstance(expr, tree.Binary):
        operands = [expr.left, expr.right]
    elif isinstance(expr, tree.IntrinsicCall) and expr.elemental:
        operands = list(expr.arguments.values())
    elif isinstance(expr, tree.Call) and expr.procedure.elemental:
        operands = expr.arguments
    elif expr.shape and tree.base_variable(expr) is not None:
        yield from list(assignment.designators_in(expr))[1:]
        return
    if operands is None or not expr.shape:
        yield expr
        return
    for operand in operands:
        if operand is not None:
            yield from _read_across_elements(operand)


def can_fuse(node: tree.Where) -> bool:
    statements = assignments_in(node)
    if len(statements) > _MOST_FUSED or not all(type(s) is tree.Assign for s in statements):
        return False
    pairs = [sides_of(statement) for statement in statements]
    masks = [n.condition for n in tree.walk(node) if isinstance(n, tree.Branch) and n.condition]
    exprs = masks + [side for pair in pairs for side in pair]
    if any(temporaries.needs_temporary(target, exprs) for target, _ in pairs):
        return False
    if any(assignment.needs_copy(*pair) for pair in pairs):
        return False
    # These are evaluated before the loop, which is too early for any but the first statement.
    later = masks[1:] + [side for pair in pairs[1:] for side in pair]
    hoisted = (part for expr in later for part in _read_across_elements(expr))
    return not any(is_changed_by(node, part) for part in hoisted)


def _rule(ctx: Context, value: tree.Expr, construct: tree.Where) -> Rule:
    is_plain = not any(isinstance(node, tree.IntrinsicCall) for node in tree.walk(value))
    if is_plain and not value.shape and not is_changed_by(construct, value):
        return lambda indices: arrays.broadcast(ctx, ctx.lower(value))(())  # 1/n may be masked
    return arrays.broadcast(ctx, ctx.lower(value))


def fuse(ctx: Context, statement: tree.Stmt, construct: tree.Where) -> tuple[list[Value], Step]:
    """The shape of a statement in a WHERE construct, and what it does to one element."""
    if isinstance(statement, tree.Assign):
        source = _rule(ctx, statement.value, construct)
        target = arrays.as_array(ctx, ctx.lower(statement.target))

        def assign(indices: Sequence[Value]) -> None:
            scalar, element = source(indices), target.element(indices)
            assert isinstance(element, Entity)
            assigning.assign(ctx, element, scalar)

        return target.extents, assign
    assert isinstance(statement, tree.Where)
    branches = [
        (
            arrays.as_array(ctx, ctx.lower(branch.condition)) if branch.condition else None,
            [fuse(ctx, each, construct)[1] for each in tree.without_labels(branch.body)],
        )
        for branch in statement.branches
    ]

    def choose(indices: Sequence[Value]) -> None:
        with ExitStack() as nest:
            for mask, steps in branches:
                taken, rest = ctx.b.if_else(load(ctx.b, mask.element(indices)) if mask else TRUE)
                with ctx.inside(taken):
                    for step in steps:
                        step(indices)
                nest.enter_context(ctx.inside(rest))

    assert branches[0][0] is not None
    return branches[0][0].extents, choose
