"""Constructs that start threads or teams, and those that only have a data environment."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from ftn.ir.builder import as_value
from ftn.ir.core import Label, Value
from ftn.ir.dialects import omp, par
from ftn.ir.types import I1, I32, PTR
from ftn.lower.context import Context, Target
from ftn.lower.directives import loops, task_reductions, tasks
from ftn.lower.directives.data_sharing import DataSharingProcessor, copy_between_threads
from ftn.lower.directives.environment import argument, remembering
from ftn.lower.entities import Storage
from ftn.lower.objects import structures
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive


def _opaque(ctx: Context, storage: Storage) -> Storage:
    """The same storage, through an address that cannot be recomputed.

    An outlined region would otherwise take a thread-local symbol to mean each thread's own copy.
    """
    return replace(storage, address=ctx.b.load(PTR, ctx.b.slot(storage.address)), alias=None)


def _associated_with_threadprivate(ctx: Context, node: Directive) -> dict[tree.Variable, Storage]:
    """The shared associate names that stand for the encountering thread's copy of something."""
    found = {}
    for name, entry in node.sharing.items():
        base: tree.Variable | None = name
        while base is not None and base.selector is not None:
            base = tree.base_variable(base.selector)
        if base is not None and base is not name and base.threadprivate and not entry.has_copy:
            found[name] = _opaque(ctx, ctx.storage(name))
    return found


def _is_only_workshare(node: Directive) -> bool:
    inner = node.body[0] if len(node.body) == 1 else None
    return (
        isinstance(inner, Directive)
        and inner.name == "workshare"
        and all(clause.name == "default" for clause in node.clauses)
        and all(entry.attribute is Attribute.SHARED for entry in node.sharing.values())
        and not any(isinstance(each, Directive | Atomic) for each in tree.walk(inner.body))
    )


def lower_parallel(node: Directive, ctx: Context) -> None:
    b = ctx.b
    if _is_only_workshare(node):
        with remembering(ctx, workshare_forks=True):
            ctx.lower_block(node.body)
        return
    count = b.select(argument(ctx, node, "if", I1, 1), argument(ctx, node, "num_threads", I32), 1)
    _pass_thread_counts(ctx, node)
    copied = [item for c in node.clauses if c.name == "copyin" for item in c.expressions]
    sources = [_opaque(ctx, designators.lower_storage(ctx, item)) for item in copied]
    processor = DataSharingProcessor(ctx, task_reductions.with_accumulators(node))
    associates = _associated_with_threadprivate(ctx, node)
    attrs = {"proc_bind": node.keyword("proc_bind"), "levels": ["thread"], "snapshot": True}
    with processor.privatize(omp.Parallel, [count, b.convert(0, I32)], **attrs):
        _require_thread_count(ctx, node, count)
        for item, source in zip(copied, sources, strict=True):
            copy_between_threads(ctx, designators.lower_storage(ctx, item), source)
        if copied or processor.finish_overwrites_source:
            b.op(omp.Barrier)
        with (
            ctx.binding(associates),
            task_reductions.accumulating(ctx, processor),
            _cancellable(ctx, node),
            remembering(ctx, needs_no_barrier=_served_by_join(node)),
        ):
            ctx.lower_block(node.body)


def _pass_thread_counts(ctx: Context, node: Directive) -> None:
    """The rest of the list in `num_threads` is for nested regions, which a GPU does not spread."""
    b, clause = ctx.b, node.clause("num_threads")
    if clause is None or len(clause.expressions) < 2 or ctx.around.in_gpu_kernel:
        return
    counts = b.alloca(4 * len(clause.expressions))
    for position, each in enumerate(clause.expressions[1:]):
        b.store(b.convert(ctx.evaluate(each), I32), b.offset(counts, 4 * position))
    saved = b.runtime("pyf_begin_thread_counts", counts, len(clause.expressions) - 1)
    ctx.defer(lambda: b.runtime("pyf_end_thread_counts", saved))


def _require_thread_count(ctx: Context, node: Directive, count: Value) -> None:
    b, clause = ctx.b, node.clause("num_threads")
    if clause is not None and "strict" in clause.modifiers:
        number, members = (b.value(kind, I32, level="thread") for kind in (par.Id, par.Count))
        with ctx.if_(b.and_(b.compare("==", number, 0), b.compare("/=", members, count))):
            lower_error(node, ctx, b"the team lacks threads that 'num_threads(strict:)' asks for")


def _served_by_join(node: Directive) -> tree.Stmt | None:
    """The statement whose closing barrier can be left to the end of the parallel region.

    That is the last one, unless tasks that outlive it could use the threads' private variables.
    """
    last = node.body[-1] if node.body else None
    may_make_tasks = any(
        isinstance(each, tree.Call) or (isinstance(each, Directive) and each is not last)
        for each in tree.walk([last])
    )
    is_combined = last is not None and last.loc == node.loc
    return last if is_combined or not may_make_tasks else None


@contextmanager
def _cancellable(ctx: Context, node: Directive) -> Iterator[None]:
    leave = Target(Label(), len(ctx.cleanups)) if node.clause("cancellable") else None
    with remembering(ctx, cancel_parallel=leave):
        yield
    if leave is not None:
        ctx.b.label(leave.label)
        ctx.b.op(omp.Call, entry="pyf_leave_cancellable")


def _needs_one_team(node: Directive) -> bool:
    """Teams have no barrier. So the last could replace the allocations of a lastprivate structure
    while another still models its private copy on them, or the start of an induction."""
    inner = (each for each in tree.walk(node.body) if isinstance(each, Directive))
    spread = (each for each in inner if each.name == "distribute" or each.clause("distribute"))
    return any(
        entry.induction or (entry.last and structures.needs(entry.variable.type.derived, "release"))
        for each in spread
        for entry in each.sharing.values()
    )


def lower_teams(node: Directive, ctx: Context) -> None:
    b, clause = ctx.b, node.clause("num_teams")
    for bound in clause.modifiers.get("lower_bound", []) if clause else ():
        ctx.evaluate(bound)
    count = b.select(argument(ctx, node, "if", I1, 1), argument(ctx, node, "num_teams", I32), 1)
    if _needs_one_team(node):
        count = as_value(1, I32)
    operands = [count, argument(ctx, node, "thread_limit", I32)]
    processor = DataSharingProcessor(ctx, node.sharing.values())
    with processor.privatize(omp.Teams, operands, levels=["team"], snapshot=True):
        # Finding a team's copy takes a call, which is kept out of the loops.
        own = [each for each in tree.variables_in(node.body) if "groupprivate" in each.marks]
        with ctx.binding({variable: ctx.storage(variable) for variable in dict.fromkeys(own)}):
            ctx.lower_block(node.body)


def lower_private_scope(node: Directive, ctx: Context) -> None:
    """A construct that only privatizes. For UNROLL, how far to unroll is left to the optimizer."""
    with DataSharingProcessor(ctx, node.sharing.values()).privatize(par.Scope):
        if node.name == "locality":
            loops.lower_iteration(ctx, node.nest, [])
            return
        with ExitStack() as stack:
            for clause in (each for each in node.clauses if each.name == "invariants"):
                for each in clause.expressions:
                    stack.enter_context(ctx.evaluated({each: ctx.evaluate(each)}))
            ctx.lower_block(node.body)


def lower_metadirective(node: Directive, ctx: Context) -> None:
    """One of several copies of a body, each of which needs labels of its own."""
    ctx.lower_block(node.body)
    for each in tree.walk(node.body):
        if isinstance(each, tree.Label):
            del ctx.labels[each.number]


def lower_dispatch(node: Directive, ctx: Context) -> None:
    b = ctx.b
    if node.clause("depend"):
        tasks.wait_for_dependences(ctx, node)
    if node.clause("device"):
        saved = b.runtime("omp_get_default_device")
        b.runtime("omp_set_default_device", argument(ctx, node, "device", I32))
        ctx.defer(lambda: b.runtime("omp_set_default_device", saved))
    ctx.lower_block(node.body)


def lower_error(node: Directive, ctx: Context, otherwise: bytes = b"") -> None:
    b, message = ctx.b, node.expression("message")
    with ctx.temporaries():
        text = ctx.entity(message) if message else None
        given = (text.address, text.size) if text else (b.string(otherwise), len(otherwise))
        b.runtime("pyf_error_directive", b.where(), *given, node.keyword("severity") != "warning")
