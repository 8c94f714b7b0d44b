"""Decides how a launch is spread over the GPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Address, Op, Region, Value, clone_region, constant_of, walk
from ftn.ir.effects import is_local, place_written, root_of
from ftn.passes.gpu.planning import levels, nests
from ftn.passes.gpu.planning.forecast import Forecast
from ftn.passes.gpu.planning.levels import has_level, is_fork
from ftn.passes.gpu.threads import reductions
from ftn.passes.gpu.threads.place import ONE32, ZERO32

# What a team may have of its own and still be as cheap as a thread, in bytes.
_SMALL_STORAGE = 256
_ATOMIC = ("fir.atomic_rmw", "fir.cmpxchg", "par.reduce")


@dataclass(slots=True)
class Grid:
    """The values are the host's. Zero leaves a choice to the runtime, or says it is not known."""

    body: Region
    forecast: Forecast
    teams: list[Value] = field(default_factory=lambda: [ONE32] * 3)
    threads: Value = ZERO32
    iterations: Value = ZERO  # of the loop over teams
    inner_iterations: Value = ZERO  # of the longest loop over threads
    flags: set[str] = field(default_factory=set)  # those of a pyf_kernel


def _is_teams(op: Op) -> bool:
    return op.name == "device.teams" or is_fork(op, "team")


def _always_run(region: Region, through: Callable[[Op], bool]) -> Iterator[Op]:
    if all(op.name != "cf.label" for op in region.ops):
        for op in region.ops:
            yield op
            if op.name == "par.scope" or through(op):
                yield from _always_run(op.body, through)


def _spreadable_teams(body: Region, is_openmp: bool) -> Op | None:
    """The teams construct, if every block can run all the code around it for itself."""
    found = [op for op in walk(body.ops) if _is_teams(op)]
    if len(found) != 1 or found[0] not in _always_run(body, lambda op: False):
        return None
    inside = set(walk(found))
    outside = [op for op in walk(body.ops) if op not in inside and op.name != "par.scope"]
    slots = {result for op in outside for result in op.results if is_local(result)}
    if any(op.name in _ATOMIC and root_of(op.operands[0]) in slots for op in inside):
        return None
    places = filter(None, map(place_written, outside))
    return found[0] if is_openmp or all(place.root in slots for place in places) else None


def is_confined(launch: Op) -> bool:
    """Whether it has loops for many gangs, but as one kernel would run on a single block."""
    body, is_openmp = launch.body, bool(launch.attrs.get("initial_thread"))
    return not is_openmp and bool(_loops(body.ops, "team")) and not _spreadable_teams(body, False)


def _loops(ops: list[Op], level: str) -> list[Op]:
    return [op for op in walk(ops) if op.name == "par.loop" and has_level(op, level)]


def _asks_its_place(op: Op) -> bool:
    callee = op.operands[0] if op.name == "fir.call" else None
    return isinstance(callee, Address) and callee.symbol.startswith("omp_get_")


def _is_large(op: Op) -> bool:
    if op.name == "fir.allocmem":
        size = constant_of(op.operands[0])
        return size is None or size > _SMALL_STORAGE
    return op.name == "fir.alloca" and op.attrs.get("size", 0) > _SMALL_STORAGE


def _can_be_flat(body: Region, teams: Op, may_fork: Callable[[Op], bool]) -> bool:
    """Whether each thread may be a team, and would lose nothing by it."""
    ops, leading = list(walk(body.ops)), list(levels.outside_forks(body))
    over_teams, count = _loops(body.ops, "team"), constant_of(teams.operands[0])
    if teams.name == "par.fork":
        sized = (op for op in ops if op.name == "par.fork")
        if any(constant_of(size) != 0 for op in sized for size in op.operands):
            return False
    elif teams.attrs.get("exact") or count == 1 or (count != 0 and len(over_teams) > 1):
        return False
    if not over_teams or any(map(_asks_its_place, ops)) or any(map(may_fork, leading)):
        return False
    if any(map(is_fork, ops)) and any(map(_is_large, leading)):
        return False
    return all(has_level(loop, "team") for loop in _loops(body.ops, "thread"))


def _prepared(launch: Op, merges: bool) -> tuple[Region, Op | None]:
    body = clone_region(launch.body)
    teams = _spreadable_teams(body, bool(launch.attrs.get("initial_thread")))
    over_teams = _loops(body.ops, "team")
    if merges and teams is not None and teams.name == "device.teams" and len(over_teams) == 1:
        nests.merge(body, over_teams[0])
    levels.add_forks(body)
    reductions.split_array_reductions(body)
    return body, teams


def plan(host: Builder, launch: Op, may_fork: Callable[[Op], bool]) -> Grid:
    """`may_fork` tells the calls whose callees might set the team's threads to work."""
    body, teams = _prepared(launch, merges=True)
    is_flat = teams is not None and _can_be_flat(body, teams, may_fork)
    if not is_flat:
        body, teams = _prepared(launch, merges=False)
    grid = Grid(body, Forecast(host, body), threads=launch.operands[2])
    if is_flat:
        _make_flat(grid)
    elif any(is_fork(op) or may_fork(op) for op in levels.outside_forks(body)):
        grid.flags.add("leader")
    if any(op.name == "par.exclusive" and has_level(op, "team") for op in walk(body.ops)):
        grid.flags.add("locks")
    if teams is not None:
        _size_teams(host, grid, teams)
    _size_threads(host, grid)
    return grid


def _make_flat(grid: Grid) -> None:
    grid.flags |= {"flat", "combined"}
    for op in _always_run(grid.body, lambda op: op.name in ("par.fork", "device.teams")):
        for each in walk([op]) if op.attrs.get("combines") else [op]:
            if each.name == "par.reduce" and has_level(each, "team"):
                each.attrs["whole_block"] = True
    loop, *others = _loops(grid.body.ops, "team")
    is_reduced = any(op.name in ("par.reduce", "par.exclusive") for op in walk(grid.body.ops))
    style = "tiled" if len(loop.body.args) > 1 else None if is_reduced else "one_each"
    if style and not others:
        loop.attrs[style] = True
        grid.flags.add(style)


def _size_teams(b: Builder, grid: Grid, teams: Op) -> None:
    counts = teams.operands[:3] if teams.name == "device.teams" else teams.operands[:1]
    grid.teams[: len(counts)] = [grid.forecast.value(count) or ONE32 for count in counts]
    over_teams = _loops(teams.body.ops, "team")
    if all(has_level(loop, "thread") for loop in over_teams):
        grid.flags.add("combined")
    grid.iterations = _most_iterations(b, grid, over_teams)


def _most_iterations(b: Builder, grid: Grid, loops: list[Op]) -> Value:
    most: Value = ZERO
    for loop in loops:
        count = grid.forecast.iterations(loop)
        if count is None:
            return ZERO
        most = b.max(most, b.max(count, 1))
    return most


def _size_threads(b: Builder, grid: Grid) -> None:
    """A limit is the most that a team gets. Otherwise it gets the most that anything asks for."""
    limit = asked = ZERO32
    for op in walk(grid.body.ops):
        sizes = [grid.forecast.value(size) or ZERO32 for size in op.operands if _is_sized(op)]
        if op.name == "device.teams":
            workers, lanes = sizes[3:]
            width = b.select(b.compare(">", lanes, 0), lanes, b.min(b.max(workers, 0), 1))
            asked = b.max(asked, b.mul(b.max(workers, 1), width, wraps=True))
        elif is_fork(op, "team"):
            limit = sizes[1]
        elif is_fork(op):
            asked = b.max(asked, b.select(b.compare(">", sizes[0], 1), sizes[0], 0))
    own = b.select(b.compare(">", limit, 0), limit, asked)
    is_limited = b.compare(">", grid.threads, 0)
    least = b.select(b.compare(">", own, 0), b.min(own, grid.threads), grid.threads)
    grid.threads = b.select(is_limited, least, own)
    grid.inner_iterations = _most_iterations(b, grid, _loops(grid.body.ops, "thread"))


def _is_sized(op: Op) -> bool:
    return op.name in ("device.teams", "par.fork")
