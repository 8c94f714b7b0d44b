"""launch-on-cores: kernels for the `cpu` and `sim` devices.

A team of OpenACC is a thread of the host, which runs the team's threads and lanes in turn.
"""

from collections.abc import Iterator

from ftn.ir import ranges
from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.dialects import par
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32
from ftn.passes.offload import workload
from ftn.passes.threads.outlining import outline_with_record
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LEVELED = ("par.loop", "par.reduce", "par.exclusive", "par.scope")
_DIMENSIONS = 3


def launch_on_cores(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    Sweep(
        module, {"device.launch": _launch, "device.teams": _teams, "device.orphan": _orphan}
    ).run()


def _launch(op: Op, sweep: Sweep) -> None:
    b, device, limit = sweep.b, op.operands[0], op.operands[2]
    kernel, record, _ = outline_with_record(op, sweep, "kernel")
    is_initial = bool(op.attrs.get("initial_thread"))
    b.runtime("pyf_launch_on_cores", device, kernel, record, limit, is_initial, b.where())


def _orphan(op: Op, sweep: Sweep) -> None:
    _as_numbered_gang(sweep.b, op.body)
    sweep.b.ops += op.body.ops


def _set_levels(op: Op, uses_threads: bool) -> None:
    op.attrs.pop("levels", None)
    if uses_threads:
        op.attrs["levels"] = ["thread"]


def _is_over_teams(op: Op) -> bool:
    return "team" in op.attrs.get("levels", ())


def _teams(op: Op, sweep: Sweep) -> None:
    b, gangs, body = sweep.b, op.operands[:_DIMENSIONS], op.body
    if all(constant_of(count) in (0, 1) for count in gangs[1:]) and constant_of(gangs[0]) == 1:
        for inner in walk(body.ops):
            if inner.name in _LEVELED:
                _set_levels(inner, False)
        b.ops += body.ops
    elif op.attrs.get("exact"):
        _run_each_gang(b, gangs, body)
    else:
        _separate_loops(body)
        _as_threads(body)
        is_open = constant_of(gangs[0]) == 0
        threads = gangs[0] if is_open else b.runtime("pyf_threads_for_gangs", gangs[0])
        if (is_small := workload.is_small(b, body)) is not None:
            threads = b.select(is_small, as_value(1, I32), threads)
        limit, may_skip = as_value(0, I32), is_small is not None
        b.op("par.fork", [threads, limit], (), [body], level="thread", optional=may_skip)


def _separate_loops(
    region: Region, follows_work: bool = False, precedes_work: bool = False
) -> None:
    """OpenACC has no barrier around gang loops, but programs that were only ever run as one gang
    need one, and here it is cheap. It goes only where every gang is sure to come."""
    if any(op.name in ("cf.br", "cf.cond_br", "cf.switch") for op in _outside_gang_loops(region)):
        return
    ops, region.ops = region.ops, []
    work = [op for op in ops if op.regions or op.name in ("hlfir.assign", "fir.call", "fir.copy")]
    work = [op for op in work if op.name not in ("par.reduce", "par.exclusive")]
    for op in ops:
        has_gang_loop = any(map(_is_gang_loop, walk([op])))
        is_second = has_gang_loop and (follows_work or op is not work[0])
        is_followed = has_gang_loop and (precedes_work or op is not work[-1])
        if has_gang_loop and "team" in op.attrs.get("members", ()):
            barriers = [par.Barrier(op.loc, []) for _ in range(2)]
            has_one = bool(region.ops) and region.ops[-1].name == "par.barrier"
            region.ops += barriers[:1] * (is_second and not has_one) + [op]
            region.ops += barriers[1:] * is_followed
            continue
        if has_gang_loop and op.name in ("par.scope", "fir.do_loop"):
            _separate_loops(op.body, is_second, is_followed or op.name == "fir.do_loop")
        region.ops.append(op)


def _is_gang_loop(op: Op) -> bool:
    return op.name == "par.loop" and _is_over_teams(op)


def _outside_gang_loops(region: Region) -> Iterator[Op]:
    for op in region.ops:
        yield op
        for nested in () if _is_gang_loop(op) else op.regions:
            yield from _outside_gang_loops(nested)


def _as_threads(body: Region) -> None:
    for op in walk(body.ops):
        if op.name in _LEVELED:
            _set_levels(op, _is_over_teams(op) and "dimension" not in op.attrs)
        if op.name == "par.loop" and "levels" in op.attrs:
            op.attrs["schedule"] = "static"
            op.operands[-2:] = ZERO, op.operands[-2]


def _run_each_gang(b: Builder, counts: list[Value], body: Region) -> None:
    """Each thread runs whole gangs one after another, since there may be more of those."""
    first = counts[0]
    if constant_of(first) == 0:
        first = b.runtime("pyf_threads_for_gangs", 0)
    counts = [b.max(count, 1) for count in (first, *counts[1:])]
    total = b.mul(b.mul(counts[0], counts[1]), counts[2])
    team = Region()
    threads = b.runtime("pyf_threads_for_gangs", total)
    b.op("par.fork", [threads, as_value(0, I32)], (), [team], level="thread")
    _as_numbered_gang(b, body)
    with b.inside(team):
        one_gang, first, step = Region([I32]), as_value(0, I32), as_value(1, I32)
        bounds = first, b.sub(total, 1), step, ZERO, ZERO
        b.op("par.loop", bounds, [I1], [one_gang], levels=["thread"])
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
            if _is_gang_loop(op):
                _narrow(b, op)
            if op.name in _LEVELED:
                _set_levels(op, op.name != "par.loop" and _is_over_teams(op))
            b.ops.append(op)


def _narrow(b: Builder, loop: Op) -> None:
    start, stop, step = loop.operands[:3]
    trips, dimension = b.trip_count(start, stop, step), loop.attrs.get("dimension", 1)
    first, end = (b.runtime("pyf_gang_boundary", trips, dimension, side) for side in (0, 1))
    loop.operands[:2] = ranges.part(b, first, end, start, step)
    loop.operands[-2] = ZERO
