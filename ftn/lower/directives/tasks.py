"""Tasks, their dependences, and loops of them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace

from ftn.ir.builder import FALSE, ONE, ZERO, as_value
from ftn.ir.core import NULL, Region, Value
from ftn.ir.dialects import fir, omp, par
from ftn.ir.ranges import index_at
from ftn.ir.types import I1, I32, I64, PTR
from ftn.lower import loops as counted_loops
from ftn.lower.context import Context
from ftn.lower.directives import loops, synchronization, task_reductions
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.directives.environment import argument, remembering, thread_count
from ftn.lower.entities import entity_of, store
from ftn.lower.objects import lifetime
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Clause, Directive, Sharing

# A pyf_dependence is an address and one of these. `mutexinoutset` is taken for a write.
_DEPENDENCE_SIZE = 16
_READS, _WRITES, _ALL_MEMORY, _IN_SET, _DESTROYED = 1, 2, 3, 4, 0
# The runtime looks for this symbol; see tasks.c.
_USES_ALL_MEMORY = "pyf_uses_all_memory"
# Without a grainsize or a number of tasks, a taskloop makes this many for each thread.
_TASKS_PER_THREAD = 4
_NOT_IMPEX = 0


def _dependence_kind(words: Collection[str | None]) -> int:
    return _READS if "in" in words else _IN_SET if "inoutset" in words else _WRITES


def _write_dependence(ctx: Context, to: Value, clause: Clause, item: tree.Expr) -> None:
    b = ctx.b
    if "depobj" in clause.modifiers:
        b.copy(to, ctx.entity(item).address, _DEPENDENCE_SIZE)
        return
    is_everything = isinstance(item, tree.Null)
    address: Value = NULL
    if is_everything:
        if ctx.module.first_use(_USES_ALL_MEMORY):
            b.symbol(fir.Global, _USES_ALL_MEMORY, size=1, align=1, linkage="common")
    else:
        # A whole allocatable stands for its data, so that it matches its first element.
        address = ctx.entity(item).address
        if tree.is_mutable(item):
            holder = designators.lower_storage(ctx, item).address
            address = b.select(b.is_null(address), holder, address)
    b.store(address, to)
    b.store(_ALL_MEMORY if is_everything else _dependence_kind(clause.modifiers), b.offset(to, 8))


def _dependences(ctx: Context, node: Directive) -> tuple[Value, Value]:
    """The address and the length of the array that describes the DEPEND clauses."""
    b = ctx.b
    clauses = [clause for clause in node.clauses if clause.name == "depend"]
    if not clauses:
        return NULL, ZERO
    bounds = [loops.range_bounds(ctx, clause.iterators) for clause in clauses]
    count: Value = ZERO
    for clause, values in zip(clauses, bounds, strict=True):
        count = b.add(count, b.mul(loops.iteration_count(b, values), len(clause.expressions)))
    first = lifetime.scratch(ctx, b.mul(count, _DEPENDENCE_SIZE))
    cursor = b.slot(first)
    for clause, values in zip(clauses, bounds, strict=True):
        with counted_loops.private_indices(ctx, clause.iterators), ExitStack() as stack:
            for range, triple in zip(clause.iterators, loops.triples(values), strict=True):
                stack.enter_context(counted_loops.counted(ctx, range, triple))
            for item in clause.expressions:
                place = b.load(PTR, cursor)
                _write_dependence(ctx, place, clause, item)
                b.store(b.offset(place, _DEPENDENCE_SIZE), cursor)
    return first, count


def _iteration_dependences(
    ctx: Context, node: Directive, space: loops.Space, first: Value, stop: Value
) -> tuple[Value, Value] | None:
    """Likewise for one task of a taskloop, from the `task_iteration` of each of its iterations."""
    b, nest = ctx.b, space.nest
    stated = [e for e in nest.body if isinstance(e, Directive) and e.name == "task iteration"]
    if not stated:
        return None
    most = sum(len(c.expressions) for each in stated for c in each.clauses if c.name == "depend")
    array = lifetime.scratch(ctx, b.mul(b.sub(stop, first), most * _DEPENDENCE_SIZE))
    count = b.slot(ZERO)
    with (
        counted_loops.private_indices(ctx, nest.ranges),
        b.loop(first, b.sub(stop, 1)) as number,
        ctx.temporaries(),
        ExitStack() as stack,
    ):
        ranges = zip(nest.ranges, loops.triples(space.bounds), strict=True)
        for range, (start, last, step) in reversed(list(ranges)):
            trips = b.trip_count(start, last, step)
            index = index_at(b, b.rem(number, trips), start, step)
            stack.enter_context(counted_loops.holding(ctx, range.variable, index))
            number = b.div(number, trips)
        for each in stated:
            with ctx.if_(argument(ctx, each, "if", I1, 1)):
                for clause in (clause for clause in each.clauses if clause.name == "depend"):
                    for item in clause.expressions:
                        place = b.offset(array, b.mul(b.load(I64, count), _DEPENDENCE_SIZE))
                        _write_dependence(ctx, place, clause, item)
                        b.store(b.add(b.load(I64, count), 1), count)
    return array, b.load(I64, count)


def lower_depobj(node: Directive, ctx: Context) -> None:
    b, handle = ctx.b, node.expression("object")
    assert handle is not None
    address = ctx.entity(handle).address
    if clause := node.clause("depend"):
        _write_dependence(ctx, address, clause, clause.expressions[0])
    else:
        kind = _DESTROYED if node.clause("destroy") else _dependence_kind([node.keyword("update")])
        b.store(kind, b.offset(address, 8))


def _is_transparent(node: Directive) -> bool:
    is_opaque = tree.constant_int(node.expression("transparent")) == _NOT_IMPEX
    return node.clause("transparent") is not None and not is_opaque


@contextmanager
def _with_children(ctx: Context, node: Directive) -> Iterator[None]:
    yield
    if _is_transparent(node):
        ctx.b.op(omp.Taskwait)


def _settings(ctx: Context, node: Directive) -> list[Value]:
    """Whether it may be deferred, whether it is final, and its priority."""
    may_defer, is_final = argument(ctx, node, "if", I1, 1), argument(ctx, node, "final", I1)
    if _is_transparent(node):
        # The earlier siblings end before it starts, and it ends, with its children, before the
        # next is made. That keeps every order that its children's dependences could ask for.
        ctx.b.op(omp.Taskwait)
        may_defer = FALSE
    return [may_defer, is_final, argument(ctx, node, "priority", I32)]


@contextmanager
def _task(
    ctx: Context,
    node: Directive,
    entries: Iterable[Sharing],
    settings: list[Value],
    is_target: bool = False,
    dependences: tuple[Value, Value] | None = None,
) -> Iterator[DataSharingProcessor]:
    b, event = ctx.b, node.expression("detach")
    dependences = dependences or _dependences(ctx, node)
    operands = [*settings, *dependences, ctx.entity(event).address if event else NULL]
    own = tree.base_variable(event) if event else None
    processor = DataSharingProcessor(ctx, [e for e in entries if e.variable is not own])
    attrs = {"levels": ["thread"], "snapshot": True, "deferred": True, "detach": bool(event)}
    attrs["target"] = is_target
    with processor.privatize(omp.Task, operands, [I64] * bool(event), **attrs) as op:
        handles = {}
        if own is not None:
            handles[own] = lifetime.temporary(ctx, entity_of(b, own.type))
            store(b, op.body.args[0], handles[own])
        with (
            ctx.binding(handles),
            remembering(ctx, cancel_parallel=None),
            task_reductions.accumulating(ctx, processor),
            synchronization.cancellable(ctx, node, "taskgroup"),
        ):
            yield processor


def lower_task(node: Directive, ctx: Context) -> None:
    """`affinity`, `untied` and `mergeable` are hints, which OpenMP allows us to ignore."""
    with _task(ctx, node, node.sharing.values(), _settings(ctx, node)), _with_children(ctx, node):
        ctx.lower_block(node.body)


def _deferred_if_nowait(ctx: Context, node: Directive) -> list[Value]:
    may_defer = argument(ctx, node, "nowait", I1, node.clause("nowait") is not None)
    return [may_defer, FALSE, argument(ctx, node, "priority", I32)]


@contextmanager
def target_task(ctx: Context, node: Directive, is_queued: bool) -> Iterator[None]:
    """The task around a device construct, where its clauses give that any effect."""
    kinds = (Attribute.FIRSTPRIVATE, Attribute.IN_REDUCTION)
    entries = [entry for entry in node.sharing.values() if entry.attribute in kinds]
    has_clauses = node.clause("nowait") or node.clause("depend") or any(e.operator for e in entries)
    if has_clauses or is_queued:
        with _task(ctx, node, entries, _deferred_if_nowait(ctx, node), is_queued):
            yield
    else:
        yield


def wait_for_dependences(ctx: Context, node: Directive) -> None:
    with _task(ctx, node, [], [FALSE, FALSE, as_value(0, I32)]):
        pass


def lower_taskwait(node: Directive, ctx: Context) -> None:
    if node.clause("depend"):
        with _task(ctx, node, [], _deferred_if_nowait(ctx, node)):
            pass
    else:
        ctx.b.op(omp.Taskwait)


@contextmanager
def _group(ctx: Context, entries: Iterable[Sharing]) -> Iterator[None]:
    processor, body = DataSharingProcessor(ctx, entries), Region()
    with ExitStack() as stack:
        if processor.entries:
            stack.enter_context(processor.privatize(par.Scope))
            stack.enter_context(task_reductions.accumulating(ctx, processor))
        ctx.b.op(omp.Taskgroup, (), (), [body])
        with ctx.inside(body):
            yield


def lower_taskgroup(node: Directive, ctx: Context) -> None:
    with _group(ctx, node.sharing.values()):
        ctx.lower_block(node.body)


def lower_taskgraph(node: Directive, ctx: Context) -> None:
    """Nothing is recorded, so the region runs each time, as OpenMP allows."""
    with nullcontext() if node.clause("nogroup") else _group(ctx, []):
        ctx.lower_block(node.body)


def _division(ctx: Context, node: Directive, total: Value) -> tuple[Value, Value, Value]:
    """The number of tasks, the iterations of each, and how many tasks get one extra iteration."""
    b, grainsize = ctx.b, node.clause("grainsize")
    if grainsize is not None:
        size = b.max(argument(ctx, node, "grainsize", I64), 1)
        if "strict" in grainsize.modifiers:
            return b.div(b.add(total, b.sub(size, 1)), size), size, ZERO
        wanted = b.div(total, size)
    elif node.clause("num_tasks"):
        wanted = argument(ctx, node, "num_tasks", I64)
    else:
        wanted = b.mul(thread_count(ctx), _TASKS_PER_THREAD)
    divisor = b.max(b.min(wanted, total), ONE)
    return b.min(divisor, total), b.div(total, divisor), b.rem(total, divisor)


def lower_taskloop(node: Directive, ctx: Context) -> None:
    b, settings = ctx.b, _settings(ctx, node)
    space = loops.divided_space_of(ctx, node, node.nest, by_threads=True)
    total = loops.iteration_count(b, space.bounds)
    count, size, longer = _division(ctx, node, total)
    reduced = [entry for entry in node.sharing.values() if entry.attribute is Attribute.REDUCTION]
    entries = [
        replace(entry, attribute=Attribute.IN_REDUCTION) if entry in reduced else entry
        for entry in node.sharing.values()
    ]
    body = Region()
    b.op(omp.Taskloop, (), (), [body])
    with ctx.inside(body), ExitStack() as stack:
        if not node.clause("nogroup"):
            accumulators = [replace(e, attribute=Attribute.TASK_REDUCTION) for e in reduced]
            stack.enter_context(_group(ctx, accumulators))
        with b.loop(ZERO, b.sub(count, 1)) as number, ctx.temporaries():
            first, stop = (
                b.min(b.add(b.mul(n, size), b.min(n, longer)), total)
                for n in (number, b.add(number, 1))
            )
            listed = _iteration_dependences(ctx, node, space, first, stop)
            with (
                _task(ctx, node, entries, settings, dependences=listed) as processor,
                _with_children(ctx, node),
            ):
                independent = loops.is_vectorizable(node)
                span = first, stop
                loops.lower_nest(ctx, space, processor, span, part=True, independent=independent)
