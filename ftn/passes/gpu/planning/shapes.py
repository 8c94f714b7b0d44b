"""Decides the shape of a launch's kernel: what a gang is, and which loops get its threads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, clone_region, constant_of, substitute, walk
from ftn.ir.effects import BRANCHES, DIVISIONS, PURE, STORES, is_local, place_written, root_of
from ftn.passes.gpu import copies
from ftn.passes.gpu.accesses import ATOMICS
from ftn.passes.gpu.planning import costs, lanes, nests, spmd, storage
from ftn.passes.gpu.planning.levels import (
    has_level,
    is_active_fork,
    is_fork,
    loops_at,
    outside_forks,
)
from ftn.passes.gpu.program import Program, callee_of
from ftn.passes.gpu.threads import reductions
from ftn.passes.scalar.dce import note_reads, remove_dead_code

# What a gang may have of its own and still be as cheap as a thread, in bytes.
_SMALL_STORAGE = 256
_PREPARATION = PURE | DIVISIONS | {"fir.alloca", "fir.load", "fir.store", "fir.declare", "fir.if"}
_PREPARATION |= {"par.scope", "par.fork", "par.loop", "par.reduce", "par.yield", "par.barrier"}
_COLLECTIVES = ("par.reduce", "par.barrier")


class Mode(Enum):
    """What a gang is. The last two run in SPMD mode."""

    SERIAL = auto()  # a block of one thread
    FLAT = auto()  # a thread
    PACKED = auto()  # a part of a warp, a warp or a block, as the launch decides
    BLOCK = auto()  # a block


@dataclass(slots=True)
class Shape:
    body: Region
    teams: Op | None  # the construct, if it can have many blocks
    is_free: bool  # the program cannot tell how many gangs there are, or who runs what
    is_openmp: bool
    names: dict[Value, str]  # of loop indices
    mode: Mode = Mode.SERIAL
    # For a shape that suits only some sizes: emits the host's test, and says it in words.
    condition: Callable[[Builder], Value] | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def gang_loops(self) -> list[Op]:
        return loops_at(self.body.ops, "team")

    @property
    def only_loop(self) -> Op | None:
        """The gang loop, if there is one, and its iterations may be dealt out in any way."""
        loops = self.gang_loops
        is_alone = self.is_free and len(loops) == 1 and nests.has_free_order(loops[0])
        return loops[0] if is_alone else None


def is_convergent(shape: Shape) -> bool:
    """Whether all the gangs of a warp come to each shuffle and barrier together."""
    certain = set(always_run(shape.gang_loops[0].body, is_fork))
    ops = list(walk(shape.gang_loops[0].body.ops))
    return all(op in certain for op in ops if is_fork(op) or op.name in _COLLECTIVES) and not any(
        op.name in BRANCHES for op in outside_forks(shape.gang_loops[0].body)
    )


def _is_teams(op: Op) -> bool:
    return op.name == "device.teams" or is_fork(op, "team")


def always_run(region: Region, through: Callable[[Op], bool]) -> Iterator[Op]:
    if all(op.name != "cf.label" for op in region.ops):
        for op in region.ops:
            yield op
            if op.name == "par.scope" or through(op):
                yield from always_run(op.body, through)


def outside_gang_loops(region: Region) -> Iterator[Op]:
    for op in region.ops:
        yield op
        for nested in () if op.name == "par.loop" and has_level(op, "team") else op.regions:
            yield from outside_gang_loops(nested)


def _spreadable_teams(body: Region, is_openmp: bool) -> Op | None:
    """The teams construct, if every block can run all the code around it for itself."""
    found = [op for op in walk(body.ops) if _is_teams(op)]
    if len(found) != 1 or found[0] not in always_run(body, lambda op: False):
        return None
    inside = set(walk(found))
    outside = [op for op in walk(body.ops) if op not in inside and op.name != "par.scope"]
    slots = {result for op in outside for result in op.results if is_local(result)}
    updates = (op for op in inside if op.name in (*ATOMICS, "par.reduce"))
    if any(root_of(op.operands[0]) in slots for op in updates):
        return None
    places = filter(None, map(place_written, outside))
    return found[0] if is_openmp or all(place.root in slots for place in places) else None


def is_confined(launch: Op) -> bool:
    """Whether it has loops for many gangs, but as one kernel would run on a single block."""
    body, is_openmp = launch.body, bool(launch.attrs.get("initial_thread"))
    return not is_openmp and bool(loops_at(body.ops, "team")) and not _spreadable_teams(body, False)


def _asks_its_place(body: Region, program: Program) -> bool:
    calls = filter(program.is_users, walk(body.ops))
    return any(map(program.may_ask_place, calls))


def _is_free(body: Region, teams: Op, program: Program) -> bool:
    ops, outside = list(walk(body.ops)), list(outside_gang_loops(body))
    over_teams, count = loops_at(body.ops, "team"), constant_of(teams.operands[0])
    if not over_teams or any(callee_of(op).startswith("omp_get_") for op in ops):
        return False
    if teams.name == "par.fork":
        sizes = [op.operands[0] for op in ops if op.name == "par.fork"]
        # With a stated number of teams or threads, each must have nothing to do but its share.
        if any(constant_of(size) != 0 for size in sizes):
            is_bare = all(op.name in _PREPARATION for op in outside) and len(over_teams) == 1
            if (
                not is_bare
                or not nests.has_free_order(over_teams[0])
                or 1 in map(constant_of, sizes)
            ):
                return False
            inner = (op for op in walk(over_teams[0].body.ops) if is_fork(op))
            if _asks_its_place(body, program) or any(
                constant_of(x.operands[0]) != 0 for x in inner
            ):
                return False
    elif teams.attrs.get("exact") or count == 1 or (count != 0 and len(over_teams) > 1):
        return False
    in_block = [op for op in outside if op.name == "par.loop" and op.attrs.get("levels")]
    if not all(has_level(loop, "team") for loop in in_block):
        return False
    # Each thread would make its own copy of an array that is the gang's.
    is_combined = any(len(loop.attrs["levels"]) > 1 for loop in over_teams)
    wrapped = {x for op in outside if op.attrs.get("members") or is_fork(op) for x in op.body.ops}
    of_gang = (op for op in outside if op not in wrapped)
    return not (is_combined and any(storage.is_large(op, _SMALL_STORAGE) for op in of_gang))


def _index_names(body: Region) -> dict[Value, str]:
    stores = (op.operands for op in walk(body.ops) if op.name in STORES)
    named = ((value, at.op) for value, at in stores if value.op is None and at.op is not None)
    return {
        value: op.attrs["variable"] for value, op in reversed(list(named)) if "variable" in op.attrs
    }


def _tidy(body: Region) -> None:
    """Removes the stores that nothing reads, such as an index's last value, which hide nests."""
    declared: dict[Value, Value] = {}
    for op in walk(body.ops):
        if op.name == "hlfir.declare":
            declared[op.result] = declared.get(op.operands[0], op.operands[0])
        for region in op.regions:
            region.ops = [each for each in region.ops if each.name != "fir.declare"]
    substitute(body.ops, declared)
    for _ in range(3):
        unread: set[Value] = set()
        for op in walk(body.ops):
            note_reads(op, unread)
        remove_dead_code(body, unread)


def _count_from_zero(b: Builder, body: Region) -> None:
    """In `do k = j - 1, j + 1`, this shows that subscripts with `k` are `j` plus a little."""
    for op in walk(body.ops):
        is_loop = op.name == "fir.do_loop" or (op.name == "par.loop" and len(op.body.args) == 1)
        if not is_loop or op.attrs.get("levels") or constant_of(op.operands[0]) is not None:
            continue
        trips, (start, _, step), (index,) = lanes.constant_trips(op), op.operands[:3], op.body.args
        if trips and not (op.name == "fir.do_loop" and op.results) and "part" not in op.attrs:
            op.operands[:3] = (b.convert(bound, index.type) for bound in (0, trips - 1, 1))
            op.body.args = Region([index.type]).args
            with b.inside(prologue := Region()):
                value = b.add(start, b.mul(op.body.args[0], step))
            substitute(op.body.ops, {index: value})
            op.body.ops[:0] = prologue.ops


def _prepared(launch: Op, program: Program) -> Shape:
    body, is_openmp = clone_region(launch.body), bool(launch.attrs.get("initial_thread"))
    names = _index_names(body)
    teams = _spreadable_teams(body, is_openmp)
    copies.expand(program.b, body)
    _tidy(body)
    for gangs in () if is_openmp else loops_at(body.ops, "team"):
        for op in () if gangs.attrs.get("calls_parallel") else walk(gangs.body.ops):
            if program.may_fork(op):
                op.attrs["sequential"] = True
    is_free = teams is not None and _is_free(body, teams, program)
    shape = Shape(body, teams, is_free, is_openmp, names)
    if loop := shape.only_loop:
        nests.merge(body, loop)
        lanes.spread_array_statements(program.b, loop)
        nests.merge(body, loop)
        nests.reorder(loop)
    reductions.split_array_reductions(body)
    if is_free:
        lanes.prefer_inner_loops(body, program.may_fork)
    lanes.add_forks(body)
    _count_from_zero(program.b, body)
    return shape


def _mode(shape: Shape, program: Program) -> Mode:
    body, sequential = shape.body, list(outside_forks(shape.body))
    if any(map(program.may_fork, sequential)):
        return Mode.BLOCK
    if not shape.is_free:
        return Mode.BLOCK if any(map(is_active_fork, sequential)) else Mode.SERIAL
    if not costs.vector_regions(body):
        return Mode.FLAT
    needs_block = (
        spmd.shared_storage(body, program.may_fork)
        or any(map(storage.is_large, walk(body.ops)))
        or (shape.is_openmp and _asks_its_place(body, program))
    )
    return Mode.BLOCK if needs_block else Mode.PACKED


def _in_mode(shape: Shape, mode: Mode) -> Shape:
    """Where a block holds many gangs, they combine their results before they go to memory."""
    shape.mode = mode
    wrappers = ("device.teams", "par.fork")
    for op in always_run(shape.body, lambda op: op.name in wrappers):
        for each in walk([op]) if op.attrs.get("combines") else [op]:
            if each.name == "par.reduce" and has_level(each, "team"):
                is_packed = mode is Mode.FLAT or (
                    mode is Mode.PACKED and len(shape.gang_loops) == 1
                )
                if is_packed and not is_local(root_of(each.operands[0])):
                    each.attrs["whole_block"] = True
    return shape


def choose(launch: Op, program: Program) -> list[Shape]:
    """The first whose condition holds at the launch is to be used. The last has none."""
    shape = _prepared(launch, program)
    shapes = [_in_mode(shape, _mode(shape, program))]
    calls = any(map(program.may_fork, outside_forks(shape.body)))
    if shape.mode is Mode.BLOCK and shape.is_free and not calls:
        # A block for each gang is wasted on short or strided loops.
        flat, is_better = _prepared(launch, program), costs.is_flat_better(shape.body)
        if is_better is not False:
            flat.condition = partial(costs.test_for_flat, body=clone_region(shape.body))
            shapes = [_in_mode(flat, Mode.FLAT), *([] if is_better else shapes)]
    return shapes
