"""Constructs that divide work among threads, teams or vector lanes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Region, Value
from ftn.ir.dialects import omp, par
from ftn.ir.types import I1, I32, I64
from ftn.lower.context import Context
from ftn.lower.directives import between_threads, loops, synchronization, task_reductions
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.directives.environment import argument, remembering, thread_count
from ftn.lower.directives.worksharing import array_statements, scans
from ftn.lower.objects import structures
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.analysis import dependence, effects
from ftn.semantics.directives import references
from ftn.semantics.directives.loops import inner_loops, is_rectangular
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    LoopNest,
    Reason,
    Sharing,
    may_reallocate,
)
from ftn.semantics.tree import INTEGER4
from ftn.support.diagnostics import CompileError

# A chunk size that gives one thread all the iterations.
_EVERYTHING = 1 << 48
# Without a schedule, a collapsed innermost loop of at most this many iterations is not divided.
_SHORT_LOOP = 16
# Rows of different lengths are dealt out to the threads in this many turns.
_TURNS = 64


@contextmanager
def _ending_in_barrier(ctx: Context, node: Directive) -> Iterator[bool]:
    """Gives the operation's `nowait`. A barrier that can cancel is an operation of its own."""
    is_cancellable = node.clause("cancellable") is not None
    is_needed = not node.clause("nowait") and ctx.around.needs_no_barrier is not node
    is_apart = is_cancellable or ctx.around.cancel_parallel is not None
    goes_on = argument(ctx, node, "nowait", I1)
    yield is_apart or not is_needed
    if node.expression("nowait"):
        with ctx.if_(ctx.b.not_(goes_on)):
            synchronization.barrier(ctx, is_cancellable)
    elif is_apart and not node.clause("nowait"):
        synchronization.barrier(ctx, is_cancellable)


@contextmanager
def _with_shared_originals(ctx: Context, node: Directive) -> Iterator[None]:
    """For reductions into private variables. Each thread makes one more copy, and the team reduces
    into one of those. All then take its value, which joins their originals as the copies end."""
    entries = [entry for entry in node.sharing.values() if entry.has_private_original]
    if not entries:
        yield
        return
    for entry in entries:
        variable = entry.variable
        owns_data = may_reallocate(entry.operator) or structures.needs(
            variable.type.derived, "release"
        )
        if owns_data or variable.optional:
            message = f"'{variable.name}' is private, and such a reduction of it is not supported"
            raise CompileError(entry.loc, message)
    with (
        DataSharingProcessor(ctx, entries).privatize(par.Scope),
        between_threads.in_common(ctx, [entry.variable for entry in entries]),
        remembering(ctx, needs_no_barrier=None),
    ):
        yield


def _schedule(ctx: Context, node: Directive, space: loops.Space) -> tuple[Value, dict[str, Any]]:
    """The threads' chunk size, and the attributes of the loop nest."""
    clause, ordered = node.clause("schedule"), node.clause("ordered")
    kind = clause.keyword if clause and clause.keyword != "auto" else None
    chunk = argument(ctx, node, "schedule", I64)
    if scans.scanned(node):
        kind, chunk = "static", as_value(_EVERYTHING)
    elif ordered and kind is None:
        kind, chunk = "static", ONE
    elif kind is None and not node.clause("distribute") and _has_uneven_rows(node):
        b = ctx.b
        turns = b.mul(thread_count(ctx), _TURNS)
        kind, chunk = "static", b.max(b.div(loops.iteration_count(b, space.bounds), turns), 1)
    is_conditional = any(entry.modifier == "conditional" for entry in node.sharing.values())
    is_leaving = is_conditional or any(entry.last or entry.step for entry in node.sharing.values())
    return chunk, {
        "schedule": kind,
        "monotonic": bool(ordered or is_leaving or (clause and "monotonic" in clause.modifiers)),
        "ordered": ordered is not None and not ordered.expressions,
        "doacross": ordered is not None and bool(ordered.expressions),
    }


def _has_uneven_rows(node: Directive) -> bool:
    return not is_rectangular(node.nest, inner_loops(node.nest))


def _without_short_loops(nest: LoopNest, node: Directive) -> LoopNest:
    """Leave short inner loops out of a collapsed nest, so that they can still be unrolled."""
    if any(node.clause(name) for name in ("schedule", "dist_schedule", "ordered")) or any(
        entry.step or entry.modifier for entry in node.sharing.values()
    ):
        return nest
    if len(nest.ranges) < len(nest.indices):
        return nest
    while len(nest.ranges) > 1 and _is_short(nest.ranges[-1]) and not _is_short(nest.ranges[0]):
        inner = tree.Do(nest.loc, nest.ranges[-1], nest.body, construct=nest.construct)
        nest = replace(nest, ranges=nest.ranges[:-1], body=[inner], construct=tree.Construct())
    return nest


def _is_short(range: tree.LoopRange) -> bool:
    start, stop = tree.constant_int(range.start), tree.constant_int(range.stop)
    return start is not None and stop is not None and abs(stop - start) < _SHORT_LOOP


@contextmanager
def _divided(
    ctx: Context,
    kind: type[omp.Worksharing],
    node: Directive,
    levels: list[str],
    is_read: bool = False,
) -> Iterator[DataSharingProcessor]:
    """The region of a construct that a team shares. `is_read`: its bounds use what it sets."""
    entries = [e for e in task_reductions.with_accumulators(node) if e.modifier != "inscan"]
    processor = DataSharingProcessor(ctx, entries)
    with (
        _with_shared_originals(ctx, node),
        _ending_in_barrier(ctx, node) as nowait,
        processor.privatize(kind, levels=levels, nowait=nowait),
    ):
        if processor.finish_overwrites_source or is_read:
            ctx.b.op(omp.Barrier)
        with task_reductions.accumulating(ctx, processor):
            yield processor


def _do(node: Directive, ctx: Context) -> None:
    levels = ["team", "thread"] if node.clause("distribute") else ["thread"]
    nest = _without_short_loops(scans.in_one_pass(node), node)
    space = loops.divided_space_of(ctx, node, nest, by_threads=levels == ["thread"])
    chunk, attrs = _schedule(ctx, node, space)
    chunks = argument(ctx, node, "dist_schedule", I64), chunk
    bounds = [bound for r in nest.ranges for bound in (r.start, r.stop, r.step) if bound]
    used = references.free_variables(bounds)
    is_read = any(v in used and (e.last or e.operator) for v, e in node.sharing.items())
    with (
        synchronization.doacross(ctx, node),
        _divided(ctx, omp.WsLoop, node, levels, is_read) as processor,
        synchronization.cancellable(ctx, node, "do"),
    ):
        attrs["independent"] = loops.is_vectorizable(node)
        if scans.can_be_divided(node) and not ctx.around.in_gpu_kernel:
            scans.in_two_passes(ctx, node, space, processor, levels=levels)
        else:
            loops.lower_nest(ctx, space, processor, chunks, levels=levels, **attrs)


def _without_threads(node: Directive, ctx: Context) -> None:
    is_distributed = not references.is_sequential(node)
    nest = scans.in_one_pass(node)
    if is_distributed or any(entry.step for entry in node.sharing.values()):
        space = loops.divided_space_of(ctx, node, nest, by_threads=False)
    else:
        space = loops.space_of(ctx, node, nest)
    chunks = argument(ctx, node, "dist_schedule", I64), ZERO
    argument(ctx, node, "if", I1)
    processor = DataSharingProcessor(
        ctx, [e for e in node.sharing.values() if e.modifier != "inscan"]
    )
    attrs: dict[str, Any] = {"levels": ["team"]} if is_distributed else {}
    with processor.privatize(omp.Distribute if is_distributed else omp.Simd, **attrs):
        independent = loops.is_vectorizable(node)
        if "races" in ctx.options.checks and node.name == "simd":
            is_free = not any(
                node.clause(name) for name in ("in order", "ordered", "if simd", "if")
            )
            safelen = tree.constant_int(node.expression("safelen")) or _EVERYTHING
            attrs["safelen"] = safelen if is_free else None
        attrs["any_order"] = ctx.around.in_gpu_kernel and _has_no_dependences(node)
        loops.lower_nest(ctx, space, processor, chunks, independent=independent, **attrs)


def _has_no_dependences(node: Directive) -> bool:
    """Whether the iterations are independent.

    `loop` promises that. `simd` allows lexically forward dependences, so there it must be proved.
    """
    if node.name != "simd" or not loops.is_vectorizable(node):
        return node.name == "loop"
    found = effects.of(node.nest.body, node.sharing.values())
    return not (
        dependence.control_obstacle(node.nest) or dependence.data_obstacle(node.nest, found)
    )


def lower_loop(node: Directive, ctx: Context) -> None:
    is_for_teams = node.keyword("bind") == "teams" and not node.clause("distribute")
    by_threads = not (node.name == "distribute" or is_for_teams or references.is_sequential(node))
    with scans.keeping_originals(ctx, node, by_threads):
        (_do if by_threads else _without_threads)(node, ctx)


def lower_sections(node: Directive, ctx: Context) -> None:
    """A loop over the sections' numbers."""
    loc, number = node.loc, tree.Variable("section", node.loc, INTEGER4)
    sections = [each for each in node.body if isinstance(each, Directive)]
    cases = [tree.Case(each.loc, [(n, n)], [each]) for n, each in enumerate(sections, 1)]
    first, last = (tree.integer_constant(n, loc, INTEGER4) for n in (1, len(cases)))
    choice = tree.SelectCase(loc, tree.reference(number, loc), cases)
    range = tree.LoopRange(loc, number, first, last, None)
    space = loops.space_of(ctx, node, LoopNest(loc, [range], [choice], tree.Construct(), [number]))
    index = Sharing(loc, number, Attribute.PRIVATE, Reason.PREDETERMINED)
    node.sharing[number] = index
    with (
        _divided(ctx, omp.Sections, node, ["thread"]) as processor,
        synchronization.cancellable(ctx, node, "sections"),
    ):
        attrs: dict[str, Any] = {"levels": ["thread"], "schedule": "dynamic", "monotonic": True}
        loops.lower_nest(ctx, space, processor, (ZERO, ONE), **attrs)


def lower_scope(node: Directive, ctx: Context) -> None:
    with _divided(ctx, omp.Scope, node, ["thread"]):
        ctx.lower_block(node.body)


def lower_single(node: Directive, ctx: Context) -> None:
    items = [item for c in node.clauses if c.name == "copyprivate" for item in c.expressions]
    if not items:
        with _divided(ctx, omp.Single, node, ["thread"]):
            ctx.lower_block(node.body)
        return
    with ctx.temporaries():
        storages = [designators.lower_storage(ctx, item) for item in items]
        with (
            between_threads.copying_private(ctx, storages) as send,
            DataSharingProcessor(ctx, node.sharing.values()).privatize(omp.Single),
        ):
            ctx.lower_block(node.body)
            send()
        synchronization.barrier(ctx)


def lower_workdistribute(node: Directive, ctx: Context) -> None:
    """Where each statement cannot be a kernel of its own, the first team's threads do it all."""
    with ctx.if_(ctx.b.compare("==", ctx.b.value(par.Id, I32, level="team"), 0)):
        ctx.lower_block(node.body)


def lower_workshare(node: Directive, ctx: Context) -> None:
    body, forks = Region(), ctx.around.workshare_forks
    ctx.b.op(omp.Workshare, (), (), [body], forks=forks)
    with ctx.inside(body), remembering(ctx, in_construct=True):
        array_statements.lower(ctx, node.body)
