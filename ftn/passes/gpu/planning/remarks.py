"""A kernel's shape in words, for --explain."""

from ftn.ir.core import Op, walk
from ftn.ir.dialects import fir, par
from ftn.passes.gpu.planning import costs, lanes, strides
from ftn.passes.gpu.planning.host_values import constant_trips
from ftn.passes.gpu.planning.levels import (
    has_level,
    has_workers,
    is_active_fork,
    loops_at,
    outside_forks,
)
from ftn.passes.gpu.planning.shapes import Mode, Shape

_GANGS = {
    Mode.SERIAL: "a block of one thread",
    Mode.FLAT: "a thread",
    Mode.PACKED: "as many threads as the trip counts suit",
    Mode.BLOCK: "a block",
}


def _indices(shape: Shape, loop: Op) -> str:
    names = [shape.names[index] for index in loop.body.args if index in shape.names]
    return ", ".join(names + ["array elements"] * (len(names) < len(loop.body.args)))


def _summary(shape: Shape) -> str:
    gangs = [_indices(shape, loop) for loop in shape.gang_loops if shape.teams is not None]
    inner = [] if shape.mode is Mode.FLAT else _thread_loops(shape)
    words = f"one gang, on {_GANGS[shape.mode]}"
    if gangs or (shape.teams is not None and shape.mode is Mode.BLOCK and not inner):
        words = f"each gang is {_GANGS[shape.mode]}"
    parts = [words, *(f"gangs over {indices}" for indices in gangs)]
    for loop, is_worker in inner:
        parts.append(f"{'warps' if is_worker else 'lanes'} over {_indices(shape, loop)}")
    return "; ".join(dict.fromkeys([*parts, *shape.notes]))


def _thread_loops(shape: Shape) -> list[tuple[par.Loop, bool]]:
    """Each loop that gets threads, and whether it is a worker loop around vector loops."""
    found, forks = [], [op for op in outside_forks(shape.body) if is_active_fork(op)]
    for fork in forks:
        for op in outside_forks(fork.body):
            if isinstance(op, par.Loop) and has_level(op, "thread"):
                found.append((op, has_workers(fork)))
            forks += [op] if is_active_fork(op) and has_workers(fork) else []
    return found


def _strided(shape: Shape, loop: Op) -> list[str]:
    """If most accesses do not coalesce, though they would along a loop inside."""
    index, body = loop.body.args[-1], loop.body
    found = list(strides.distances(body, index, body))
    bad = sum(access.weight for access, far in found if strides.is_strided(access, far))
    inner = (op for op in walk(body.ops) if isinstance(op, fir.Loop | par.Loop))
    for op in inner if 2 * bad > sum(access.weight for access, _ in found) else ():
        trips, own = constant_trips(op), strides.waste(body, index, op.body)
        better = [x for x in op.body.args if 2 * strides.waste(op.body, x) < own]
        if better and (trips is None or trips > lanes.SHORT):
            name = shape.names.get(index, "this loop")
            return [
                f"lanes run along {name}, so their accesses are strided; those of the loop at line "
                f"{op.loc.line} are contiguous, but it runs in order"
            ]
    return []


def _warnings(shape: Shape) -> list[str]:
    found, mode = [], shape.mode
    for outer in shape.gang_loops if mode is Mode.FLAT else ():
        found += _strided(shape, outer)
    for loop, is_worker in [] if mode is Mode.FLAT else _thread_loops(shape):
        trips = constant_trips(loop)
        if trips is not None and trips <= lanes.SHORT and not is_worker:
            found.append(f"lanes run along {_indices(shape, loop)}, which has {trips} iterations")
        found += [] if is_worker else _strided(shape, loop)
    for gangs, fork in costs.vector_regions(shape.body) if not shape.is_free else ():
        if costs.is_strided(gangs, fork):
            loop = loops_at([fork], "thread")[-1]
            found.append(f"lanes run along {_indices(shape, loop)}, so their accesses are strided")
    if shape.gang_loops and shape.teams is None:
        found.append("the code around its gang loops confines it to a single block")
    elif shape.gang_loops and mode is Mode.SERIAL:
        found.append("each block has one thread, since the gangs are counted and no loop has lanes")
    elif not shape.gang_loops and mode is Mode.BLOCK and shape.teams is None:
        found.append("it has no loop over gangs or teams, so it runs on a single block")
    return list(dict.fromkeys(found))


def describe(shape: Shape) -> dict[str, object]:
    """As attributes of the kernel."""
    return {"shape": _summary(shape), "warnings": _warnings(shape) or None}
