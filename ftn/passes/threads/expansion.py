"""`expand-threads`: parallel operations on the host become functions and calls of the runtime.

    !$omp parallel do              record = (a, n)
    do i = 1, n            =>      call GOMP_parallel(body, record, ...)
      a(i) = 0
    end do                         subroutine body(record)
                                     do i = first of this thread, last of this thread
                                       a(i) = 0

Teams and tasks are outlined, loops are divided by their schedules, and constructs such as MASTER
stay in place behind a guard. Private copies must already be explicit, as `inline-recipes` leaves
them: whatever a region still takes from outside is captured by value.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any

from ftn.ir.builder import as_value
from ftn.ir.core import Op, Region, Value, find
from ftn.ir.dialects import omp, par
from ftn.ir.dialects.func import Module
from ftn.ir.sweep import Sweep
from ftn.ir.types import I32
from ftn.passes.threads import atomics, calls, schedules, turns
from ftn.passes.threads.outlining import outline_with_record
from ftn.passes.threads.runtimes import RUNTIMES, Runtime
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# The values of omp_proc_bind_t, and of the enumerations in threads.h.
_BINDINGS = {None: 0, "primary": 2, "master": 2, "close": 3, "spread": 4}
_CANCELLATIONS = {"parallel": 0, "do": 1, "sections": 1, "taskgroup": 2}
_FINAL_TASK = 2
_CACHE_LINE = 64


def expand_threads(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    runtime, thread_locals = RUNTIMES[options.openmp_runtime], calls.thread_local_symbols(module)
    rules: dict[type[Op], Callable[..., None]] = {
        kind: partial(rule, runtime=runtime) for kind, rule in _RULES.items()
    }
    rules[par.Fork] = partial(_fork, runtime=runtime, thread_locals=thread_locals)
    Sweep(module, rules).run()


def _fork(op: par.Fork, sweep: Sweep, runtime: Runtime, thread_locals: set[str]) -> None:
    b, count, limit = sweep.b, op.count, op.thread_limit
    if op.level == "team":
        has_threads = any(find(par.Fork, op.body.ops))
        function, record, _ = outline_with_record(op, sweep, "teams")
        b.runtime("pyf_fork_teams", runtime.table, record, function, count, limit, has_threads)
        return
    is_closed = calls.is_closed(op.body)
    _choose_barriers(op, sweep, runtime, is_closed)
    may_take_turns = is_closed and turns.never_waits(op.body, thread_locals)
    function, record, _ = outline_with_record(op, sweep, "parallel")
    if may_take_turns:
        turns.number_by_turns(op.body)
    with ExitStack() as stack:
        if op.optional:
            members = schedules.member(b, "thread", count=True)
            alone, together = b.if_else(b.and_(*(b.compare("==", n, 1) for n in (count, members))))
            with b.inside(alone):
                b.call(function, None, record)
            stack.enter_context(b.inside(together))
        threads = b.runtime("pyf_prepare_fork", runtime.table, record, function, count, limit)
        if may_take_turns:
            has_run = b.runtime("pyf_run_in_turns", runtime.table, record, threads)
            stack.enter_context(b.if_(b.not_(has_run)))
        runtime.fork(b, record, threads, _BINDINGS[op.proc_bind])
        b.runtime("pyf_gather_flags", record)
        if not is_closed:
            b.runtime("pyf_await_target_tasks", 1)


def _choose_barriers(fork: par.Fork, sweep: Sweep, runtime: Runtime, is_closed: bool) -> None:
    """In a team with no tasks or cancellation, the runtime need not count the barriers passed, and
    its own light barrier may stand in for the OpenMP library's."""
    b = sweep.b
    barriers = list(find(par.Barrier, fork.body.ops))
    light = []
    if barriers and runtime.has_slow_barrier and is_closed:
        light = [b.alloca(_CACHE_LINE, _CACHE_LINE)]
        b.fill(light[0], 0, _CACHE_LINE)
    for op in barriers:
        op.operands, op.uncounted = list(light), is_closed


def _is_in_final_task(sweep: Sweep) -> Value:
    state = sweep.global_("pyf_task_kind", size=4, linkage="external", thread_local=True)
    return sweep.b.compare("==", sweep.b.load(I32, state), _FINAL_TASK)


def _task(op: omp.Task, sweep: Sweep, runtime: Runtime) -> None:
    """Inside a final task, a new one is just a call."""
    b = sweep.b
    # A task that is discarded could not fulfil its event, or free the copies made for it.
    must_run = op.detach or any(map(calls.frees, op.body.ops))
    function, record, size = outline_with_record(op, sweep, "task")
    arguments: list[Value | int] = [record, function, size, *op.operands, op.target]
    spawn = partial(b.runtime, "pyf_task", runtime.table, *arguments, must_run)
    if op.detach:
        spawn()
        return
    included, scheduled = b.if_else(_is_in_final_task(sweep))
    with b.inside(included):
        b.call(function, None, record)
        with b.if_(b.not_(_is_in_final_task(sweep))):
            b.runtime("pyf_end_distinct_task")
    with b.inside(scheduled):
        spawn()


def _taskwait(op: Op, sweep: Sweep, runtime: Runtime) -> None:
    with sweep.b.if_(sweep.b.not_(_is_in_final_task(sweep))):
        sweep.b.runtime("pyf_taskwait", runtime.table)


def _barrier(op: par.Barrier, sweep: Sweep, runtime: Runtime) -> None:
    b = sweep.b
    if op.results:
        sweep.replace(op.results, [b.runtime("pyf_cancellable_barrier", runtime.table)])
    elif op.light:
        with b.if_(b.not_(b.runtime("pyf_pass_light_barrier", *op.light))):
            runtime.barrier(b)
    else:
        runtime.barrier(b)
        if not op.uncounted:
            b.runtime("pyf_count_barrier")


Guard = Callable[[Any, Sweep, Runtime], AbstractContextManager[None]]
Expansion = Callable[[Op, Sweep, Runtime], None]


def _guarded(guard: Guard) -> Expansion:
    """For the constructs whose bodies stay where they are."""

    def expand(op: Op, sweep: Sweep, runtime: Runtime) -> None:
        with guard(op, sweep, runtime):
            sweep.emit(op.body.ops)

    return expand


def _between(start: str, end: str) -> Expansion:
    def expand(op: Op, sweep: Sweep, runtime: Runtime) -> None:
        sweep.b.runtime(start, runtime.table)
        sweep.emit(op.body.ops)
        sweep.b.runtime(end, runtime.table)

    return expand


def _exclusive(op: par.Exclusive, sweep: Sweep, runtime: Runtime) -> None:
    sweep.b.runtime("pyf_lock_updates", op.atomic)
    sweep.emit(op.body.ops)
    sweep.b.runtime("pyf_unlock_updates", op.atomic)


def _reduce(op: par.Reduce, sweep: Sweep, runtime: Runtime) -> None:
    update = Region()  # which may take a lock
    with sweep.b.inside(update):
        atomics.reduce(op, sweep)
    sweep.emit(update.ops)


def _workshare(op: omp.Workshare, sweep: Sweep, runtime: Runtime) -> None:
    b = sweep.b
    job = b.runtime("pyf_workshare_start", runtime.table, b.alloca(8))
    for each in find(omp.Spread, op.body.ops):
        each.operands = [job]
    with b.if_(b.not_null(job)):
        sweep.emit(op.body.ops)
        b.runtime("pyf_workshare_end", runtime.table, job)


def _spread(op: omp.Spread, sweep: Sweep, runtime: Runtime) -> None:
    function, record, _ = outline_with_record(op, sweep, "workshare")
    sweep.b.runtime("pyf_workshare_run", runtime.table, *op.inputs, record, function)


def _call(op: Op, sweep: Sweep, runtime: Runtime, entry: str) -> None:
    result = sweep.b.runtime(entry, runtime.table, *op.operands)
    sweep.replace(op.results, [result] * len(op.results))


def _cancel(op: omp.Cancel, sweep: Sweep, runtime: Runtime) -> None:
    op.operands.append(as_value(_CANCELLATIONS[op.kind], I32))
    _call(op, sweep, runtime, "pyf_cancel")


def _member(op: par.Inquiry, sweep: Sweep, runtime: Runtime) -> None:
    sweep.replace(op.results, [schedules.member(sweep.b, op.level, isinstance(op, par.Count))])


_RULES: dict[type[Op], Callable[..., None]] = {
    par.Loop: schedules.expand_loop,
    par.Scope: lambda op, sweep, runtime: sweep.emit(op.body.ops),
    par.Barrier: _barrier,
    par.Reduce: _reduce,
    par.Exclusive: _exclusive,
    par.Id: _member,
    par.Count: _member,
    omp.Master: _guarded(lambda op, sweep, runtime: runtime.masked(sweep.b, as_value(0, I32))),
    omp.Masked: _guarded(lambda op, sweep, runtime: runtime.masked(sweep.b, op.thread)),
    omp.Single: _guarded(lambda op, sweep, runtime: runtime.single(sweep.b)),
    omp.Critical: _guarded(lambda op, sweep, runtime: runtime.critical(sweep, op.lock)),
    omp.Ordered: _between("pyf_ordered_start", "pyf_ordered_end"),
    omp.Taskgroup: _between("pyf_taskgroup_start", "pyf_taskgroup_end"),
    omp.Task: _task,
    omp.Taskwait: _taskwait,
    omp.Taskyield: partial(_call, entry="pyf_taskyield"),
    omp.Share: partial(_call, entry="pyf_share"),
    omp.Call: lambda op, sweep, runtime: _call(op, sweep, runtime, op.entry),
    omp.Cancel: _cancel,
    omp.Workshare: _workshare,
    omp.Spread: _spread,
}
