"""What a program can tell about its gangs, which limits the shapes that its kernels may have."""

from ftn.ir.core import Op, Region, constant_of, find, walk
from ftn.ir.dialects import arith, device, fir, hlfir, par
from ftn.ir.effects import is_local, place_of, place_written, root_of
from ftn.ir.types import Type
from ftn.passes.gpu.planning import storage
from ftn.passes.gpu.planning.levels import always_run, is_fork, loops_at, outside_gang_loops
from ftn.passes.gpu.program import Program, callee_of

Teams = device.Teams | par.Fork

# What a gang may have of its own and still be as cheap as a thread, in bytes.
_SMALL_STORAGE = 256
_PREPARATION = arith.Pure | fir.Alloca | fir.Access | fir.If | device.Teams
_CONSTRUCTS = par.Scope | par.Fork | par.Loop | par.Reduce | par.Yield | par.Barrier


def spreadable_teams(body: Region, is_openmp: bool) -> Teams | None:
    """The teams construct, if every block can run all the code around it for itself."""
    found = [op for op in walk(body.ops) if isinstance(op, device.Teams) or is_fork(op, "team")]
    if len(found) != 1 or found[0] not in always_run(body):
        return None
    inside = set(walk(found))
    outside = [op for op in walk(body.ops) if op not in inside and not isinstance(op, par.Scope)]
    slots = {result for op in outside for result in op.results if is_local(result)}
    updates = (op for op in inside if isinstance(op, fir.AtomicRmw | fir.CmpXchg | par.Reduce))
    if any(root_of(op.address) in slots for op in updates):
        return None
    places = filter(None, map(place_written, outside))
    is_harmless = all(place.root in slots for place in places) and not _is_stale(outside, inside)
    return found[0] if is_openmp or is_harmless else None


def _part(type: Type) -> Type:
    """A complex number may be accessed whole or by its parts."""
    return type.members[0] if type.members else type


def _is_stale(outside: list[Op], inside: set[Op]) -> bool:
    """Whether a late block could load what an early one has stored, as in `a = a/a(1)`."""
    stored = {
        (_part(op.value.type), place_of(op.address, op.alias))
        for op in inside
        if isinstance(op, fir.Store | fir.AtomicRmw) and op.alias is not None
    }
    return any(
        _part(op.type) is type and place.may_overlap(place_of(op.address, op.alias))
        for op in outside
        if isinstance(op, fir.Load) and op.alias is not None
        for type, place in stored
    )


def is_confined(launch: device.Launch) -> bool:
    """Whether it has loops for many gangs, but as one kernel would run on a single block."""
    has_gangs = not launch.initial_thread and bool(loops_at(launch.body.ops, "team"))
    return has_gangs and spreadable_teams(launch.body, is_openmp=False) is None


def has_free_order(loop: par.Loop) -> bool:
    """Whether no clause says who runs which iteration."""
    is_chunked = any(constant_of(chunk) not in (0, 1) for chunk in loop.operands[-2:])
    return not (is_chunked or loop.ordered or loop.doacross or loop.part) and loop.dimension == 1


def is_bare(body: Region) -> bool:
    """Whether the gangs do nothing outside their loops but make and combine private scalars."""
    return all(
        isinstance(op, _PREPARATION | _CONSTRUCTS) and not isinstance(op, hlfir.Assign)
        for op in outside_gang_loops(body)
    )


def calls_may_ask_place(body: Region, program: Program) -> bool:
    return any(map(program.may_ask_place, filter(program.is_users, walk(body.ops))))


def _are_counts_hints(body: Region, teams: Teams, program: Program) -> bool:
    """Whether the stated numbers of gangs and threads, if any, make no difference."""
    loop, *others = loops_at(body.ops, "team")
    if isinstance(teams, device.Teams):
        count = constant_of(teams.teams_x)
        return not teams.exact and count != 1 and (count == 0 or not others)
    counts = {op: constant_of(op.count) for op in find(par.Fork, body.ops)}
    if set(counts.values()) == {0}:
        return True
    if others or 1 in counts.values() or any(counts[op] != 0 for op in find(par.Fork, [loop])):
        return False
    return is_bare(body) and has_free_order(loop) and not calls_may_ask_place(body, program)


def are_free(body: Region, teams: Teams, program: Program) -> bool:
    """Whether there may be any number of gangs, of any size, down to a single thread."""
    loops, outside = loops_at(body.ops, "team"), list(outside_gang_loops(body))
    if not loops or any(callee_of(op).startswith("omp_get_") for op in walk(body.ops)):
        return False
    if any(map(program.uses_team_copy, find(fir.Call, body.ops))):
        return False
    is_repeated = any(op.levels and op not in loops for op in outside if isinstance(op, par.Loop))
    if is_repeated or not _are_counts_hints(body, teams, program):
        return False
    # Each thread would have to make its own copy of an array that is the gang's.
    constructs = [op for op in outside if is_fork(op) or (isinstance(op, par.Scope) and op.members)]
    of_gang = set(outside).difference(*(op.body.ops for op in constructs))
    is_combined = any(len(loop.levels) > 1 for loop in loops)
    return not (is_combined and any(storage.is_large(op, _SMALL_STORAGE) for op in of_gang))
