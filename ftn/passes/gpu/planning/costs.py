"""How many threads a gang can keep busy. The host works it out at each launch, from the loops'
trip counts, and the runtime adds threads if there are too few gangs to fill the GPU."""

from typing import NamedTuple

from ftn.ir.builder import FALSE, ONE, ZERO, Builder, as_value
from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import fir, par
from ftn.passes.analysis.cost import gpu_time_of
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning import strides
from ftn.passes.gpu.planning.host_values import HostValues, constant_trips
from ftn.passes.gpu.planning.lanes import SHORT
from ftn.passes.gpu.planning.levels import (
    has_workers,
    is_active_fork,
    is_gang_loop,
    loops_at,
    outside_forks,
)

# Assumed trip counts, where only the kernel knows them: of a sparse matrix's row, and of any other.
_GATHERED, _UNKNOWN = 16, 128
_MOST = 1 << 30  # of any estimate, so that products cannot overflow
_FEW_GANGS, _MUCH_WORK = 256, 1 << 14  # the work of a gang that is worth another launch
_MANY_GANGS = 8192  # enough to keep memory busy with a thread each


class Demand(NamedTuple):
    gangs: Value  # iterations of the longest gang loop; 0 if unknown
    inner: Value  # iterations of the longest loop over a gang's threads; 0 if unknown
    lanes: Value  # the most threads that a gang uses well


def vector_regions(body: Region) -> list[tuple[Op, Op]]:
    """Each fork within a gang loop, after that loop."""
    gang_loops = filter(is_gang_loop, outside_forks(body))
    return [(x, op) for x in gang_loops for op in outside_forks(x.body) if is_active_fork(op)]


def is_strided(gangs: Op, fork: Op) -> bool:
    loops = loops_at([fork], "thread")
    return bool(loops) and all(strides.suits_lanes_better(gangs, loop) for loop in loops[-1:])


class _Estimates:
    def __init__(self, b: Builder, known: HostValues) -> None:
        self._b = b
        self._known = known

    def trips(self, loop: Op, gangs: Op) -> Value:
        if (constant := constant_trips(loop)) is not None:
            return as_value(min(constant, _MOST))
        if (count := self._known.iterations(loop)) is not None:
            return self._b.max(self._b.min(count, _MOST), 0)
        return as_value(_GATHERED if strides.is_gathered(loop, gangs) else _UNKNOWN)

    def work(self, region: Region, gangs: Op, in_parallel: bool, is_inside: bool = False) -> Value:
        """Of one run of the region: the work in forks, or the rest."""
        b, own, total = self._b, 0, as_value(0)
        for op in region.ops:
            own += gpu_time_of(op)
            is_fork = is_active_fork(op)
            has_part = any(map(is_active_fork, walk([op]))) if in_parallel else not is_fork
            for nested in op.regions if has_part or is_inside else ():
                work = self.work(nested, gangs, in_parallel, is_inside or is_fork)
                if isinstance(op, fir.Loop | par.Loop):
                    work = b.min(b.mul(b.max(work, 1), self.trips(op, gangs)), _MOST)
                total = b.add(total, work)
        return b.add(total, own if is_inside == in_parallel else 0)

    def lanes(self, gangs: Op, forks: list[Op]) -> Value:
        """A lane should have two iterations, and the lanes should not idle for longer, while the
        main thread does the sequential work, than they would lose by not coalescing."""
        b, widest = self._b, as_value(1)
        for fork in (each for each in forks if not is_strided(gangs, each)):
            loops = loops_at([fork], "thread")
            trips = b.div(b.add(self.trips(loops[0], gangs), 1), 2) if loops else as_value(_UNKNOWN)
            widest = b.max(widest, b.mul(trips, 2 * WARP) if has_workers(fork) else trips)
        parallel, sequential = (self.work(gangs.body, gangs, each) for each in (True, False))
        return b.max(b.min(widest, b.div(b.mul(parallel, 4), b.max(sequential, 1))), 1)


def _most_iterations(b: Builder, known: HostValues, loops: list[par.Loop]) -> Value:
    most: Value = ZERO
    for loop in loops:
        count = known.iterations(loop)
        if count is None:
            return ZERO
        most = b.max(most, b.max(count, 1))
    return most


def demand(b: Builder, known: HostValues, body: Region) -> Demand:
    regions, lanes = vector_regions(body), as_value(0)
    for loop in dict.fromkeys(loop for loop, _ in regions):
        forks = [fork for gangs, fork in regions if gangs is loop]
        lanes = b.max(lanes, _Estimates(b, known).lanes(loop, forks))
    inner = _most_iterations(b, known, loops_at(body.ops, "thread"))
    if any(map(has_workers, walk(body.ops))):
        inner = b.mul(b.min(inner, _MOST), WARP)
    return Demand(_most_iterations(b, known, loops_at(body.ops, "team")), inner, lanes)


def has_few_large_gangs(b: Builder, body: Region) -> Value:
    """Whether even a block for each gang would leave much of the GPU idle, for long."""
    known, (gangs,) = HostValues(b, body), loops_at(body.ops, "team")
    count = known.iterations(gangs)
    if count is None:
        return FALSE
    work = _Estimates(b, known).work(gangs.body, gangs, in_parallel=True)
    return b.select(b.compare("<", count, _FEW_GANGS), b.compare(">=", work, _MUCH_WORK), FALSE)


def is_flat_better(b: Builder, body: Region) -> Value:
    """Whether a thread for each gang beats a block for each."""
    gangs, inner, lanes = demand(b, HostValues(b, body), body)
    are_many = b.or_(b.compare("==", gangs, 0), b.compare(">=", gangs, _MANY_GANGS))
    is_short = b.and_(b.compare(">=", inner, ONE), b.compare("<=", inner, SHORT))
    return b.select(b.compare("<=", lanes, SHORT // 2), b.or_(is_short, are_many), FALSE)
