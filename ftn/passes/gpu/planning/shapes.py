"""The shape of a kernel: what a gang is, and which loops get its threads."""

from dataclasses import dataclass, field
from enum import Enum, auto

from ftn.ir.builder import TRUE
from ftn.ir.core import Op, Region, Value, clone_region, find, walk
from ftn.ir.dialects import device, fir, hlfir, par
from ftn.ir.effects import Jump, is_local, root_of
from ftn.passes.gpu import copies
from ftn.passes.gpu.planning import cleanup, costs, gangs, lanes, nests, spmd, storage
from ftn.passes.gpu.planning.levels import (
    always_run,
    is_active_fork,
    is_fork,
    loops_at,
    outside_forks,
    outside_gang_loops,
)
from ftn.passes.gpu.program import Program
from ftn.passes.gpu.threads import gathering, reductions


class Mode(Enum):
    """What a gang is. The last two run in SPMD mode."""

    SERIAL = auto()  # a block of one thread
    FLAT = auto()  # a thread
    PACKED = auto()  # a part of a warp, a warp or a block, as the launch decides
    BLOCK = auto()  # a block


@dataclass(slots=True)
class Shape:
    body: Region
    teams: gangs.Teams | None  # the construct, if it can have many blocks
    is_free: bool  # the program cannot tell how many gangs there are, or who runs what
    is_openmp: bool
    names: dict[Value, str]  # of loop indices
    mode: Mode = Mode.SERIAL
    condition: Value = TRUE  # the host's test of whether it suits the sizes at hand
    notes: list[str] = field(default_factory=list)  # for --explain
    threads: int = 0  # of a block, if the code counts on that
    gathered: list[gathering.Array] = field(default_factory=list)

    @property
    def gang_loops(self) -> list[par.Loop]:
        return loops_at(self.body.ops, "team")

    @property
    def only_loop(self) -> par.Loop | None:
        """The gang loop, if there is one, and its iterations may be dealt out in any way."""
        loops = self.gang_loops
        is_alone = self.is_free and len(loops) == 1 and gangs.has_free_order(loops[0])
        return loops[0] if is_alone else None

    @property
    def is_convergent(self) -> bool:
        """Whether gangs of one iteration each come to every shuffle and barrier together, and
        those with no iteration end at once."""
        loop = self.gang_loops[0]
        if list(outside_gang_loops(self.body))[-1] is not loop:
            return False
        collective = par.Fork | par.Reduce | par.Barrier
        wanted = {op for op in walk(loop.body.ops) if isinstance(op, collective)}
        has_branch = any(isinstance(op, Jump) for op in outside_forks(loop.body))
        return not has_branch and wanted <= set(always_run(loop.body, is_fork))


def _index_names(body: Region) -> dict[Value, str]:
    names: dict[Value, str] = {}
    for store in find(fir.Store, body.ops):
        variable = store.address.op
        if store.value.op is None and isinstance(variable, hlfir.Declare) and variable.variable:
            names.setdefault(store.value, variable.variable)
    return names


def _note_sequential_calls(body: Region, program: Program) -> None:
    """OpenACC's `routine` says so even of a procedure in another file."""
    for loop in loops_at(body.ops, "team"):
        for call in () if loop.calls_parallel else find(fir.Call, loop.body.ops):
            if program.may_fork(call):
                call.sequential = True


def _best_mode(shape: Shape, program: Program) -> Mode:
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
        or (shape.is_openmp and gangs.calls_may_ask_place(body, program))
    )
    return Mode.BLOCK if needs_block else Mode.PACKED


def _reduce_by_blocks(body: Region) -> None:
    """The gangs of a block combine their results before one of them goes to memory."""
    for op in always_run(body, lambda op: isinstance(op, gangs.Teams)):
        found: list[Op] = list(walk([op])) if isinstance(op, par.Scope) and op.combines else [op]
        for each in found:
            is_shared = isinstance(each, par.Reduce) and not is_local(root_of(each.address))
            if is_shared and isinstance(each, par.Reduce) and "team" in each.levels:
                each.whole_block = True


def plan(launch: device.Launch, program: Program, mode: Mode | None = None) -> Shape:
    """A copy of the launch's body, prepared for the given mode, or else for the best."""
    body, is_openmp = clone_region(launch.body), launch.initial_thread
    names, teams = _index_names(body), gangs.spreadable_teams(body, is_openmp)
    copies.expand(program.b, body)
    cleanup.remove_dead_stores(body)
    if not is_openmp:
        _note_sequential_calls(body, program)
    is_free = teams is not None and gangs.are_free(body, teams, program)
    shape = Shape(body, teams, is_free, is_openmp, names)
    if loop := shape.only_loop:
        nests.collapse(body, loop)
        lanes.spread_array_statements(program.b, loop)
        nests.collapse(body, loop)
        nests.reorder(loop)
    reductions.split_array_reductions(body)
    if is_free:
        lanes.prefer_inner_loops(body, program.may_fork)
    lanes.add_forks(body)
    cleanup.count_from_zero(program.b, body)
    shape.mode = mode or _best_mode(shape, program)
    if shape.mode is Mode.FLAT or (shape.mode is Mode.PACKED and len(shape.gang_loops) == 1):
        _reduce_by_blocks(body)
    return shape
