"""What the host tells the runtime about a launch, from which that chooses the grid."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import device, fir, par
from ftn.ir.types import I32
from ftn.passes.gpu.planning import costs, storage, strides
from ftn.passes.gpu.planning.host_values import HostValues
from ftn.passes.gpu.planning.levels import (
    has_level,
    has_workers,
    is_fork,
    outside_forks,
    outside_gang_loops,
)
from ftn.passes.gpu.planning.shapes import Mode, Shape
from ftn.passes.gpu.threads.boxes import Boxes
from ftn.passes.gpu.threads.groups import ONE32, ZERO32

# So many loads of descriptors and scalars are worth sharing among a few iterations.
_MANY_INVARIANTS = 6
_COSTLY = fir.Loop | par.Reduce | par.Exclusive | fir.BlockWrite


@dataclass(slots=True)
class Grid:
    """As in the parameters of pyf_gpu_launch. The values are the host's."""

    flags: set[str]  # those of a pyf_kernel
    teams: list[Value] = field(default_factory=lambda: [ONE32] * 3)
    threads: Value = ZERO32
    iterations: Value = ZERO
    inner_iterations: Value = ZERO
    lanes: Value = ZERO
    boxes: Boxes | None = None
    is_convergent: bool = False  # as for a Group


def _flags(shape: Shape) -> set[str]:
    ops, mode = list(walk(shape.body.ops)), shape.mode
    sequential = set(outside_forks(shape.body)) if mode is Mode.BLOCK else set()
    has_large_privates = any(storage.is_large(op) for op in ops if op not in sequential)
    is_exact = mode is Mode.SERIAL or (mode is Mode.BLOCK and shape.is_openmp and not shape.threads)
    loops, is_divided = shape.gang_loops, any(map(has_workers, ops))
    wanted = {
        mode.name.lower(): mode is not Mode.SERIAL,
        "whole_warps": not (is_exact or has_large_privates),
        "locks": any(isinstance(op, par.Exclusive) and has_level(op, "team") for op in ops),
        "combined": bool(loops) and all(has_level(x, "thread") for x in loops) and not is_divided,
    }
    return {flag for flag, holds in wanted.items() if holds}


def _iterations_each(shape: Shape, loop: Op) -> str | None:
    """A gang takes many iterations if it has costs of its own to spread over them."""
    if any(isinstance(op, _COSTLY) for op in outside_gang_loops(shape.body)):
        return None
    if shape.gathered or any(map(storage.is_large, walk(shape.body.ops))):
        return None
    varying, invariants = set(loop.body.args), 0
    for op in walk(loop.body.ops):
        varying.update(*(region.args for region in op.regions))
        is_load = isinstance(op, fir.Load) and op.invariant
        if (op.is_pure or is_load) and varying.isdisjoint(op.operands):
            invariants += is_load
        else:
            varying.update(op.results)
    return "few_each" if invariants >= _MANY_INVARIANTS else "one_each"


def _threads(b: Builder, known: HostValues, body: Region, limit: Value) -> Value:
    """A limit is the most that a team gets. Otherwise it gets the most that anything asks for."""
    teams_limit = asked = ZERO32
    for op in walk(body.ops):
        if isinstance(op, device.Teams):
            workers, lanes = (known.value(size) or ZERO32 for size in (op.threads, op.lanes))
            width = b.select(
                b.compare(">", lanes, 0), lanes, b.mul(b.min(b.max(workers, 0), 1), 32)
            )
            asked = b.max(asked, b.mul(b.max(workers, 1), width, wraps=True))
        elif isinstance(op, par.Fork) and op.level == "team":
            teams_limit = known.value(op.thread_limit) or ZERO32
        elif is_fork(op):
            size = known.value(op.count) or ZERO32
            asked = b.max(asked, b.select(b.compare(">", size, 1), size, 0))
    own = b.select(b.compare(">", teams_limit, 0), teams_limit, asked)
    least = b.select(b.compare(">", own, 0), b.min(own, limit), limit)
    return b.select(b.compare(">", limit, 0), least, own)


@contextmanager
def sized(host: Builder, shape: Shape, thread_limit: Value) -> Iterator[Grid]:
    """The caller emits the launch inside this, since a very long nest takes several."""
    known, teams, loop = HostValues(host, shape.body), shape.teams, shape.only_loop
    grid = Grid(_flags(shape), threads=_threads(host, known, shape.body, thread_limit))
    grid.iterations, grid.inner_iterations, grid.lanes = costs.demand(host, known, shape.body)
    if teams is not None and shape.is_free:
        grid.teams[0] = ZERO32
    elif teams is not None:
        counts = teams.operands[:3] if isinstance(teams, device.Teams) else teams.operands[:1]
        grid.teams[: len(counts)] = [known.value(count) or ONE32 for count in counts]
    is_divided = loop is not None and shape.mode is not Mode.FLAT and has_level(loop, "thread")
    if loop is None or is_divided or known.trip_counts(loop) is None:
        yield grid
        return
    each = None if grid.flags & {"locks", "block"} else _iterations_each(shape, loop)
    if shape.threads:
        each, grid.threads = "one_each", host.convert(shape.threads, I32)
    grid.flags |= {each} if each else set()
    grid.is_convergent = each == "one_each" and shape.is_convergent
    has_reuse = shape.mode is Mode.FLAT and strides.has_reuse_across_rows(loop)
    grid.boxes = Boxes(loop, each, has_reuse)
    with grid.boxes.each_box(known) as grid.iterations:
        yield grid
