"""Chooses the loops that get a gang's threads, and puts each in a par.fork, as OpenMP has them.

OpenACC's levels say which loops may run in parallel; which of them do is a matter of speed alone.
A short loop runs in order, since it would leave most lanes idle. A worker loop around vector loops
gives each iteration a warp, or a single thread if its own accesses coalesce better than theirs.

    !$acc loop worker                    par.fork {workers}        each member is a warp
    do j = 1, n                            do j = (this warp's share)
      !$acc loop vector          =>          par.fork              each member is a lane
      do i = 1, m                              do i = (this lane's share)
        !$acc loop vector                        do k = 1, 3       in order
        do k = 1, 3
"""

from collections.abc import Iterator

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, find, free_values, walk
from ftn.ir.dialects import device, fir, hlfir, par
from ftn.ir.effects import is_local, root_of
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning import spmd, strides
from ftn.passes.gpu.planning.host_values import constant_trips
from ftn.passes.gpu.planning.levels import Leveled, has_level, is_active_fork, is_fork, loops_at
from ftn.passes.gpu.threads.groups import ONE32, ZERO32
from ftn.passes.threads.neutral import as_loop

SHORT = 8  # iterations
_IN_BLOCK = {"thread", "lane"}


def _wants_threads(op: Op) -> bool:
    levels = (
        op.members if isinstance(op, par.Scope) else op.levels if isinstance(op, par.Loop) else ()
    )
    return not _IN_BLOCK.isdisjoint(levels) or is_active_fork(op)


def loop_of(construct: Op) -> par.Loop | None:
    """The one loop of a scope or a fork, or the loop itself."""
    if isinstance(construct, par.Loop):
        return construct
    loops = [op for op in construct.body.ops if isinstance(op, par.Loop)]
    return loops[0] if len(loops) == 1 else None


def _constructs(region: Region) -> Iterator[Op]:
    """The outermost ones that want threads."""
    for op in region.ops:
        if _wants_threads(op):
            yield op
        else:
            for nested in op.regions:
                yield from _constructs(nested)


def _inside(construct: Op) -> list[Op]:
    loop = loop_of(construct)
    return list(_constructs(loop.body)) if loop else []


def _around_loop(construct: Op) -> Iterator[Op]:
    """The construct and its own operations, but not those of its loop's body."""
    yield construct
    for region in () if isinstance(construct, par.Loop) else construct.regions:
        for op in region.ops:
            yield from _around_loop(op)


def _set_levels(op: Op, keeps_threads: bool) -> None:
    """Of OpenACC's three levels, at most the team and its threads remain."""
    if isinstance(op, par.Scope):
        op.members = ()
    if isinstance(op, Leveled) and not (isinstance(op, par.Exclusive) and op.atomic):
        levels: list[par.Level] = ["team"] if "team" in op.levels else []
        has_threads = keeps_threads and not _IN_BLOCK.isdisjoint(op.levels)
        op.levels = [*levels, "thread"] if has_threads else levels


def without_threads(construct: Op) -> None:
    for op in _around_loop(construct):
        _set_levels(op, keeps_threads=False)
    if is_fork(construct):
        construct.become(par.Scope).operands = []


def _is_shorter(construct: Op, limit: int) -> bool:
    loop = loop_of(construct)
    trips = constant_trips(loop) if loop else None
    return trips is not None and trips <= limit


def _is_gangs(construct: Op) -> bool:
    loop = loop_of(construct)
    return loop is not None and has_level(loop, "team")


def _drop_short(region: Region, has_others: bool) -> None:
    """`has_others` says that something around the region can use the threads instead."""
    for construct in _constructs(region):
        if loop := loop_of(construct):
            _drop_short(loop.body, has_others or not _is_gangs(construct))
        can_go = has_others or bool(_inside(construct))
        if can_go and not _is_gangs(construct) and _is_shorter(construct, SHORT):
            without_threads(construct)


def spread_array_statements(b: Builder, gangs: Op) -> None:
    """One that runs along memory, while the gang loop strides across it, becomes a vector loop."""
    chosen = [op for op in find(hlfir.Elemental, gangs.body.ops) if _is_worth_lanes(op, gangs)]

    def visit(region: Region) -> None:
        ops, region.ops = region.ops, []
        with b.inside(region):
            for op in ops:
                if op in chosen:
                    loop = Region((), [as_loop(b, op, levels=["lane"])])
                    op = par.Scope(op.loc, [], (), [loop], members=["lane"])
                elif not _wants_threads(op) and isinstance(op, par.Scope | fir.If | fir.DoLoop):
                    for nested in op.regions:
                        visit(nested)
                b.ops.append(op)

    visit(gangs.body)


def _is_worth_lanes(elemental: Op, gangs: Op) -> bool:
    trips, ops = constant_trips(elemental), list(walk(elemental.body.ops))
    given = {root_of(value) for value in free_values(elemental.body)}
    scalars = {op.address for op in ops if isinstance(op, fir.Load)}
    if (trips is not None and trips <= SHORT) or any(map(is_local, given - scalars)):
        return False
    if not elemental.body.args or any(isinstance(op, fir.Call) and not op.results for op in ops):
        return False
    own = strides.waste(elemental.body, elemental.body.args[0])
    return own < strides.waste(gangs.body, gangs.body.args[-1], elemental.body)


def prefer_inner_loops(body: Region, may_fork: spmd.MayFork) -> None:
    """Where the program cannot tell gangs from threads, a gang loop that has both leaves its
    threads to the parallel loops inside it."""
    _drop_short(body, has_others=True)
    for construct in _constructs(body):
        loop = loop_of(construct)
        if loop is not None and has_level(loop, "team"):
            calls = loop.calls_parallel and any(map(may_fork, walk(loop.body.ops)))
            if calls or _inside(construct):
                without_threads(construct)
    for loop in loops_at(body.ops, "team"):
        _fork_all(loop.body)


def add_forks(region: Region) -> None:
    for op in list(walk(region.ops)):
        if isinstance(op, device.Teams | device.Orphan):
            _drop_short(op.body, has_others=False)
            _fork_all(op.body)


def _fork_all(region: Region, depth: int = 0) -> None:
    """A gang's threads are divided at most twice, and `depth` says how often they have been."""
    for position, op in enumerate(region.ops):
        if is_fork(op):
            continue
        if _wants_threads(op) and depth < 2:
            region.ops[position] = _forked(op, depth)
            continue
        _set_levels(op, keeps_threads=False)
        for nested in op.regions:
            _fork_all(nested, depth)


def _forked(construct: Op, depth: int) -> Op:
    alone = Region((), [construct])
    fork = par.Fork(construct.loc, [ZERO32] * 2, (), [alone], level="thread", openacc=True)
    loop, inner = loop_of(construct), _inside(construct)
    for op in _around_loop(construct):
        _set_levels(op, keeps_threads=True)
    if loop is None or not inner:
        return fork
    loops = [each for each in map(loop_of, inner) if each is not None]
    if depth or all(strides.suits_lanes_better(loop, each) for each in loops):
        _fork_all(loop.body, depth=2)
        return fork
    _fork_all(loop.body, depth=1)
    if not spmd.shared_storage(fork.body, lambda op: False):
        fork.workers = True
    elif not all(_is_shorter(each, WARP - 1) for each in loops):
        # The lanes share an array of the worker's, and there is only a gang's memory to put it in.
        without_threads(fork)
    else:
        for op in filter(is_fork, walk(loop.body.ops)):
            op.count = ONE32
    return fork
