"""Constructs that order, exclude, wait or cancel."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ftn.ir.builder import FALSE, TRUE
from ftn.ir.core import Label, Op, Region, Value
from ftn.ir.dialects import omp
from ftn.ir.ranges import index_at
from ftn.ir.types import I1, I32, I64, PTR
from ftn.lower.context import Context, Target
from ftn.lower.directives import loops
from ftn.lower.directives.environment import argument, remembering
from ftn.semantics import tree
from ftn.semantics.directives.nodes import MEMORY_ORDERS, Directive


def lower_region(
    ctx: Context, kind: type[Op], node: Directive, /, *operands: Value, **attrs: Any
) -> None:
    body = Region()
    ctx.b.op(kind, operands, (), [body], **attrs)
    with ctx.inside(body):
        ctx.lower_block(node.body)


def lower_plain_region(node: Directive, ctx: Context) -> None:
    lower_region(ctx, omp.Master if node.name == "master" else omp.Section, node)


def lower_masked(node: Directive, ctx: Context) -> None:
    lower_region(ctx, omp.Masked, node, argument(ctx, node, "filter", I32))


def lower_critical(node: Directive, ctx: Context) -> None:
    lower_region(ctx, omp.Critical, node, lock=node.keyword("name") or None)


def lower_flush(node: Directive, ctx: Context) -> None:
    order = next((name for name in MEMORY_ORDERS if node.clause(name)), "seq_cst")
    ctx.b.op(omp.Flush, memory_order=order)


def lower_taskyield(node: Directive, ctx: Context) -> None:
    ctx.b.op(omp.Taskyield)


def barrier(ctx: Context, ends_cancellable: bool = False) -> None:
    """One that notices when its parallel region has been cancelled."""
    target = ctx.around.cancel_parallel
    op = ctx.b.op(omp.Barrier, (), [I1] if target or ends_cancellable else [])
    if target is not None:
        with ctx.b.if_(op.result):
            ctx.jump(target)


def lower_barrier(node: Directive, ctx: Context) -> None:
    barrier(ctx)


@contextmanager
def cancellable(ctx: Context, node: Directive, kind: str) -> Iterator[None]:
    """Cancellation goes to the end of this."""
    target = Target(Label(), len(ctx.cleanups))
    with remembering(ctx, **{f"cancel_{kind}": target}):
        yield
    if node.clause("cancellable"):
        ctx.b.label(target.label)


def lower_cancel(node: Directive, ctx: Context) -> None:
    kind = node.keyword("kind")
    request = argument(ctx, node, "if", I1, 1) if node.name == "cancel" else FALSE
    with ctx.b.if_(ctx.b.value(omp.Cancel, I1, request, kind=kind)):
        ctx.jump(getattr(ctx.around, f"cancel_{kind}"))


@contextmanager
def doacross(ctx: Context, node: Directive) -> Iterator[None]:
    """Around a loop: with `ordered(n)`, the team gets a flag for each iteration of the n loops."""
    clause = node.clause("ordered")
    if clause is None or not clause.iterators:
        yield
        return
    b, bounds = ctx.b, loops.range_bounds(ctx, clause.iterators)
    flags = b.value(omp.Call, PTR, loops.iteration_count(b, bounds), entry="pyf_doacross_start")
    with remembering(ctx, doacross=(flags, clause.iterators, bounds)):
        yield
    b.runtime("pyf_doacross_end", flags)


def lower_ordered(node: Directive, ctx: Context) -> None:
    if node.clause("doacross"):
        _wait_or_post(node, ctx)
    elif node.clause("simd") and not node.clause("threads"):
        ctx.lower_block(node.body)
    else:
        lower_region(ctx, omp.Ordered, node)


def _wait_or_post(node: Directive, ctx: Context) -> None:
    b = ctx.b
    assert ctx.around.doacross is not None
    flags, ranges, bounds = ctx.around.doacross
    indices = [ctx.scalar(tree.reference(range.variable, node.loc)) for range in ranges]
    current = loops.logical_iteration(b, bounds, indices)
    for clause in node.clauses:
        if clause.keyword == "source":
            b.runtime("pyf_doacross_post", flags, current)
            continue
        wanted, exists = b.sub(current, 1), b.compare(">", current, 0)
        if clause.expressions:
            values = [ctx.index(expr) for expr in clause.expressions]
            wanted = loops.logical_iteration(b, bounds, values)
            exists = b.and_(_is_iteration(ctx, bounds, values), b.compare("<", wanted, current))
        with b.if_(exists):
            b.runtime("pyf_doacross_wait", flags, wanted)


def _is_iteration(ctx: Context, bounds: list[Value], values: list[Value]) -> Value:
    b = ctx.b
    result: Value = TRUE
    numbers = loops.iteration_numbers(b, bounds, values)
    for value, number, triple in zip(values, numbers, loops.triples(bounds), strict=True):
        start, _, step = (b.convert(bound, I64) for bound in triple)
        result = b.and_(result, b.compare("==", index_at(b, number, start, step), value))
        result = b.and_(result, b.compare(">=", number, 0))
        result = b.and_(result, b.compare("<", number, b.trip_count(*triple)))
    return result
