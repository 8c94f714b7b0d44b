"""launch-on-cores: kernels for the `cpu` and `sim` devices.

Each kernel is outlined. A gang becomes a thread of the host, which runs its workers and vector
lanes in turn.

    !$acc parallel loop gang            !$omp parallel do schedule(static) if(m*n is large)
    do j = 1, n                         do j = 1, n
      !$acc loop vector          =>       do i = 1, m
      do i = 1, m

Using as many gangs as there are cores is legal unless the program can tell how many there are. Then
the gangs are `exact`, and each thread runs several of them, one after another.
"""

from collections.abc import Iterator

from ftn.ir import ranges
from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Op, Region, Value, constant_of, find, free_values, walk
from ftn.ir.dialects import cf, device, fir, hlfir, par
from ftn.ir.dialects.func import Module
from ftn.ir.effects import is_local, root_of
from ftn.ir.sweep import Rules, Sweep
from ftn.ir.types import I1, I32
from ftn.passes.offload import workload
from ftn.passes.threads.outlining import outline_with_record
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_Leveled = par.Loop | par.Reduce | par.Exclusive | par.Scope
_DIMENSIONS = 3
_UNOBSERVED = ("llvm.", "pyf_fail", "pyf_allocate")


def launch_on_cores(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    rules: Rules = {device.Launch: _launch, device.Teams: _teams, device.Orphan: _orphan}
    Sweep(module, rules).run()


def _is_self_contained(op: device.Launch) -> bool:
    """Whether it can run later: it needs neither its caller's stack, nor the present table as it is
    now, and what it does is seen only in device memory."""
    names = (call.symbol or "" for call in find(fir.Call, op.body.ops) if not call.pure)
    finds_global = any(call.symbol == "pyf_device_global" for call in find(fir.Call, op.body.ops))
    uses_stack = any(is_local(root_of(value)) for value in free_values(op.body))
    return all(name.startswith(_UNOBSERVED) for name in names) and not (finds_global or uses_stack)


def _launch(op: device.Launch, sweep: Sweep) -> None:
    b = sweep.b
    may_wait = _is_self_contained(op)
    kernel, record, size = outline_with_record(op, sweep, "kernel")
    settings = size * may_wait, op.thread_limit, op.initial_thread
    b.runtime("pyf_launch_on_cores", op.device, op.queue, kernel, record, *settings, b.where())


def _orphan(op: device.Orphan, sweep: Sweep) -> None:
    _as_numbered_gang(sweep.b, op.body)
    sweep.b.ops += op.body.ops


def _set_levels(op: _Leveled, uses_threads: bool) -> None:
    if uses_threads:
        op.levels = ["thread"]
    elif op.levels:
        del op.levels


def _teams(op: device.Teams, sweep: Sweep) -> None:
    b, gangs, body = sweep.b, op.operands[:_DIMENSIONS], op.body
    if all(constant_of(count) in (0, 1) for count in gangs[1:]) and constant_of(gangs[0]) == 1:
        for inner in walk(body.ops):
            if isinstance(inner, _Leveled):
                _set_levels(inner, False)
        b.ops += body.ops
    elif op.exact:
        _run_each_gang(b, gangs, body)
    else:
        _separate_loops(body)
        _as_threads(body)
        threads: Value = as_value(par.SHARE_OF_CORES, I32)
        if constant_of(gangs[0]) != 0:
            threads = b.runtime("pyf_threads_for_gangs", gangs[0])
        if (is_small := workload.is_small(b, body)) is not None:
            threads = b.select(is_small, as_value(1, I32), threads)
        limit, may_skip = as_value(0, I32), is_small is not None
        b.op(par.Fork, [threads, limit], (), [body], level="thread", optional=may_skip)


def _separate_loops(
    region: Region, follows_work: bool = False, precedes_work: bool = False
) -> None:
    """OpenACC has no barrier around gang loops, but programs that were only ever run as one gang
    need one, and here it is cheap. It goes only where every gang is sure to come."""
    if any(isinstance(op, cf.Br | cf.CondBr | cf.Switch) for op in _outside_gang_loops(region)):
        return
    ops, region.ops = region.ops, []
    work = [op for op in ops if op.regions or isinstance(op, hlfir.Assign | fir.Call | fir.Copy)]
    work = [op for op in work if not isinstance(op, par.Reduce | par.Exclusive)]
    for op in ops:
        has_gang_loop = any(map(_is_gang_loop, walk([op])))
        is_second = has_gang_loop and (follows_work or op is not work[0])
        is_followed = has_gang_loop and (precedes_work or op is not work[-1])
        if has_gang_loop and isinstance(op, par.Scope) and "team" in op.members:
            barriers = [par.Barrier(op.loc, []) for _ in range(2)]
            has_one = bool(region.ops) and isinstance(region.ops[-1], par.Barrier)
            region.ops += barriers[:1] * (is_second and not has_one) + [op]
            region.ops += barriers[1:] * is_followed
            continue
        if has_gang_loop and isinstance(op, par.Scope | fir.DoLoop):
            _separate_loops(op.body, is_second, is_followed or isinstance(op, fir.DoLoop))
        region.ops.append(op)


def _is_gang_loop(op: Op) -> bool:
    return isinstance(op, par.Loop) and "team" in op.levels


def _outside_gang_loops(region: Region) -> Iterator[Op]:
    for op in region.ops:
        yield op
        for nested in () if _is_gang_loop(op) else op.regions:
            yield from _outside_gang_loops(nested)


def _as_threads(body: Region) -> None:
    for op in walk(body.ops):
        if isinstance(op, _Leveled):
            _set_levels(
                op, "team" in op.levels and not (isinstance(op, par.Loop) and op.dimension > 1)
            )
    for loop in find(par.Loop, body.ops):
        if loop.levels:
            loop.schedule = "static"
            loop.team_chunk, loop.thread_chunk = ZERO, loop.team_chunk


def _run_each_gang(b: Builder, counts: list[Value], body: Region) -> None:
    """Each thread runs whole gangs one after another, since there may be more of those."""
    first = counts[0]
    if constant_of(first) == 0:
        first = b.runtime("pyf_threads_for_gangs", 0)
    counts = [b.max(count, 1) for count in (first, *counts[1:])]
    total = b.mul(b.mul(counts[0], counts[1]), counts[2])
    team = Region()
    threads = b.runtime("pyf_threads_for_gangs", total)
    b.op(par.Fork, [threads, as_value(0, I32)], (), [team], level="thread")
    _as_numbered_gang(b, body)
    with b.inside(team):
        one_gang, first, step = Region([I32]), as_value(0, I32), as_value(1, I32)
        bounds = first, b.sub(total, 1), step, ZERO, ZERO
        b.op(par.Loop, bounds, [I1], [one_gang], levels=["thread"])
        with b.inside(one_gang) as (gang,):
            b.runtime("pyf_become_gang", gang, *counts)
            b.ops += body.ops
        b.runtime("pyf_become_gang", 0, 1, 1, 1)


def _as_numbered_gang(b: Builder, region: Region) -> None:
    """Narrow each gang loop to the share of the gang that the thread is running."""
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            for nested in op.regions:
                _as_numbered_gang(b, nested)
            if isinstance(op, par.Loop):
                if "team" in op.levels:
                    _narrow(b, op)
                _set_levels(op, False)
            elif isinstance(op, _Leveled):
                _set_levels(op, "team" in op.levels)
            b.ops.append(op)


def _narrow(b: Builder, loop: par.Loop) -> None:
    start, stop, step = loop.ranges[:3]
    trips, dimension = b.trip_count(start, stop, step), loop.dimension
    first, end = (b.runtime("pyf_gang_boundary", trips, dimension, side) for side in (0, 1))
    loop.operands[:2] = ranges.part(b, first, end, start, step)
    loop.team_chunk = ZERO
