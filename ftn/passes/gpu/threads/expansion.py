"""The parallel operations and the calls of one function, as a GPU thread runs them."""

from collections.abc import Callable
from typing import Any

from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import NULL, Address, Op, Region, Value, constant_of
from ftn.ir.dialects import arith, device, fir, gpu, omp, par
from ftn.ir.sweep import Sweep, keep
from ftn.ir.types import COMPLEX, F32, F64, PTR, Type
from ftn.passes.gpu import hardware, library, requests
from ftn.passes.gpu.planning.levels import is_active_fork
from ftn.passes.gpu.program import TEAM_COPY, Program
from ftn.passes.gpu.threads import atomics, loops, reductions, simt
from ftn.passes.gpu.threads.boxes import Boxes
from ftn.passes.gpu.threads.groups import ONE32, ZERO32, Group, Kind
from ftn.passes.gpu.threads.place import QUERIES, Place, publish


class Expansion(Sweep):
    def __init__(self, program: Program, place: Place, block: Group, own: set[str]) -> None:
        super().__init__(program.device, _RULES)  # type: ignore[arg-type]
        self.b = program.b
        self.program = program
        self.place = place
        self.block = block
        self.own_variables = own  # the team's, in shared memory
        self.numbered: dict[Op, Boxes] = {}  # the loops whose iterations the host numbers
        self.is_in_task = False

    def emit_at(self, place: Place, region: Region) -> None:
        outer, self.place = self.place, place
        self.emit(region.ops)
        self.place = outer

    @property
    def spare(self) -> Group:
        assert self.place.spare is not None
        return self.place.spare


def _inline(op: Op, sweep: Expansion) -> None:
    sweep.emit(op.body.ops)


def _nothing(op: Op, sweep: Expansion) -> None:
    sweep.replace(op.results, [FALSE] * len(op.results))


def _at_most(b: Builder, limit: Value, wanted: Value) -> Value:
    return b.select(b.compare(">", wanted, 0), b.min(wanted, limit), limit)


def _fork(op: par.Fork, sweep: Expansion) -> None:
    b, place = sweep.b, sweep.place
    if op.level == "team":
        sweep.emit_at(place._replace(limit=_at_most(b, place.limit, op.thread_limit)), op.body)
    elif place.spare is None or not is_active_fork(op):
        sweep.emit_at(place.nested(b), op.body)
    elif op.workers:
        _fork_workers(op, sweep)
    elif op.openacc or place.spare.kind is not Kind.ANY:
        sweep.emit_at(_forked(b, place, place.spare), op.body)
    else:
        _fork_some(op, sweep)


def _forked(b: Builder, place: Place, group: Group) -> Place:
    return place.nested(b)._replace(
        thread=group.rank, members=group.size, group=group, is_active=b.compare(">", group.size, 1)
    )


def _fork_some(op: par.Fork, sweep: Expansion) -> None:
    """The region may want fewer threads than the block has. A barrier waits for them all, so the
    idle ones attend each barrier until the members end the region with a vote."""
    b, place = sweep.b, sweep.place
    group = Group(sweep.spare.rank, _at_most(b, place.limit, op.count))
    working, idle = b.if_else(b.compare("<", group.rank, group.size))
    with b.inside(working):
        sweep.emit_at(_forked(b, place, group), op.body)
        hardware.barrier(b, TRUE)
    with b.inside(idle):
        hardware.await_vote(b)


def _fork_workers(op: par.Fork, sweep: Expansion) -> None:
    """Each member is a warp, whose lanes are kept for the vector loops inside."""
    b, group = sweep.b, sweep.spare
    lanes = b.min(b.and_(group.size, b.neg(group.size)), hardware.WARP)
    shift = b.llvm("ctpop", b.sub(lanes, 1), pure=True)
    place = _forked(b, sweep.place, group)._replace(
        thread=b.binary(arith.ShRUI, group.rank, shift),
        members=b.binary(arith.ShRUI, group.size, shift),
        spacing=lanes,
        spare=Group(b.and_(group.rank, b.sub(lanes, 1)), lanes, Kind.POWER_OF_TWO),
    )
    own, sweep.own_variables = sweep.own_variables, set()
    sweep.emit_at(place, op.body)
    sweep.own_variables = own


def _by_main_thread(op: Op, sweep: Expansion) -> None:
    with sweep.b.if_(sweep.b.compare("==", sweep.spare.rank, 0)):
        sweep.emit_at(sweep.place.alone(), op.body)


def _is_main_thread(op: Op, sweep: Expansion) -> None:
    sweep.replace(op.results, [sweep.b.compare("==", sweep.spare.rank, 0)])


def _broadcast(op: Op, sweep: Expansion) -> None:
    sweep.replace(op.results, sweep.spare.broadcast(sweep.b, op.operands))


def _loop(op: par.Loop, sweep: Expansion) -> None:
    if op in sweep.numbered:
        sweep.numbered[op].expand(sweep, sweep.place.team(sweep.b), sweep.place.teams(sweep.b))
    else:
        loops.expand(op, sweep, sweep.place)


def _barrier(op: Op, sweep: Expansion) -> None:
    sweep.place.group.sync(sweep.b)
    _nothing(op, sweep)


def _member(op: par.Inquiry, sweep: Expansion) -> None:
    b, place = sweep.b, sweep.place
    number, count = ZERO32, ONE32
    if op.level == "team":
        number, count = place.team(b), place.teams(b)
    elif op.level == "thread":
        number, count = place.thread, place.members
    sweep.replace(op.results, [count if isinstance(op, par.Count) else number])


def _share(op: omp.Share, sweep: Expansion) -> None:
    b, place = sweep.b, sweep.place
    shared = b.slot(op.address)
    if not place.is_alone:
        with b.if_(b.compare(">", place.members, 1)):
            b.store(place.group.broadcast(b, [op.address])[0], shared)
        place.group.sync(b)
    sweep.replace(op.results, [b.load(PTR, shared)])


def _team_call(op: omp.Call, sweep: Expansion) -> None:
    """A GPU cancels nothing, and one thread runs a doacross loop."""
    sweep.replace(op.results, [NULL] * len(op.results))


def _by_one_thread(op: Op, sweep: Expansion) -> None:
    b = sweep.b
    with b.if_(b.compare("==", sweep.place.thread, op.thread if isinstance(op, omp.Masked) else 0)):
        sweep.emit(op.body.ops)


def _spread(op: Op, sweep: Expansion) -> None:
    sweep.emit_at(sweep.place.alone(), op.body)


def _exclusive(op: Op, sweep: Expansion) -> None:
    if isinstance(op, omp.Critical):
        name = f"critical.{op.lock}"
    else:
        name = "atomic" if isinstance(op, par.Exclusive) and op.atomic else "reduction"
    with atomics.locked(sweep.b, name):
        sweep.emit(op.body.ops)


def _reduce(op: par.Reduce, sweep: Expansion) -> None:
    place = Place() if sweep.is_in_task else sweep.place
    reductions.reduce(op, sweep, place, sweep.block, sweep.own_variables)


def _task(op: omp.Task, sweep: Expansion) -> None:
    """Each runs at once, which satisfies any dependence."""
    if op.detach:
        keep(op, sweep)
        return
    outer, sweep.is_in_task = sweep.is_in_task, True
    sweep.emit(op.body.ops)
    sweep.is_in_task = outer


def _call(op: fir.Call, sweep: Expansion) -> None:
    b, program, name = sweep.b, sweep.program, op.symbol or ""
    if query := QUERIES.get(name.removesuffix("_")):
        answer = query(b, sweep.place, *op.arguments)
        sweep.replace(op.results, [b.convert(answer, each.type) for each in op.results])
    elif name == TEAM_COPY:
        original, size = op.arguments
        assert isinstance(original, Address)
        with b.if_(sweep.place.is_packed):  # by a kernel in a file that could not see this
            b.call("pyf_gpu_refuse_team_copy", None)
        shared = f"{original.symbol}.team", constant_of(size) or 1, "shared"
        is_own = program.globals[original.symbol].linkage == "internal"
        sweep.replace(op.results, [hardware.variable(b, *shared, is_own)])
    elif name.startswith(requests.PREFIX):
        answer = requests.emit(b, op)
        sweep.replace(op.results, [b.convert(answer, each.type) for each in op.results])
    elif not program.is_users(op) or library.prototype(name):
        _call_library(op, sweep)
    elif sweep.place.spare is not None and program.may_fork(op):
        publish(b, sweep.place)
        op.callee = program.spmd_version(op)
        b.ops.append(op)
    else:
        if not op.placeless and program.may_ask_place(op):
            publish(b, sweep.place)
        b.ops.append(op)


def _converted(b: Builder, value: Value, type: Type) -> Value:
    if type.is_complex and type is not value.type:
        return b.complex(*(b.convert(part, type.members[0]) for part in b.members(value)))
    return b.convert(value, type)


def _call_library(op: fir.Call, sweep: Expansion) -> None:
    """Where the device has a function only in double precision, that serves for single too."""
    b, arguments = sweep.b, op.arguments
    name = library.device_name(op) if op.symbol else ""
    if not name or name.startswith("llvm."):
        b.ops.append(op)
        return
    wider: dict[Type, Type] = {}
    if not library.is_available(name) and library.is_available(name.removesuffix("f")):
        name, wider = name.removesuffix("f"), {F32: F64, COMPLEX[F32]: COMPLEX[F64]}
    types = [wider.get(value.type, value.type) for value in arguments]
    type = wider.get(op.result.type, op.result.type) if op.results else None
    if prototype := library.prototype(name):
        types, type = prototype.parameters, prototype.result
    passed = [_converted(b, *pair) for pair in zip(arguments, types, strict=True)]
    result = b.call(name, type, *passed, **op.attrs)
    sweep.replace(op.results, [_converted(b, result, each.type) for each in op.results])


def _if(op: fir.If, sweep: Expansion) -> None:
    if op.host_shortcut and op.results:
        sweep.replace(op.results, sweep.inline(op.regions[1]))
    elif op.host_shortcut:
        sweep.emit(op.regions[1].ops)
    else:
        keep(op, sweep)


def _remainder(op: Op, sweep: Expansion) -> None:
    """LLVM's own would round."""
    name = library.maths_name("fmodf" if op.result.type.bits == 32 else "fmod")
    sweep.replace(op.results, [sweep.b.call(name, op.result.type, *op.operands, pure=True)])


_RULES: dict[type[Op], Callable[[Any, Expansion], None]] = {
    **dict.fromkeys((par.Scope, device.Teams, device.Orphan), _inline),
    **dict.fromkeys((omp.Ordered, omp.Taskgroup), _inline),
    **dict.fromkeys((omp.Taskwait, omp.Taskyield, omp.Cancel, fir.Declare), _nothing),
    **dict.fromkeys((omp.Master, omp.Masked, omp.Single, omp.Workshare), _by_one_thread),
    **dict.fromkeys((par.Exclusive, omp.Critical), _exclusive),
    **dict.fromkeys((par.Id, par.Count), _member),
    **dict.fromkeys((fir.Load, fir.Store, fir.AtomicRmw, fir.CmpXchg), atomics.access),
    **simt.RULES,
    par.Fork: _fork,
    par.Loop: _loop,
    par.Barrier: _barrier,
    gpu.Main: _by_main_thread,
    gpu.IsMain: _is_main_thread,
    gpu.Broadcast: _broadcast,
    gpu.Sync: lambda op, sweep: sweep.spare.sync(sweep.b),
    par.Reduce: _reduce,
    omp.Share: _share,
    omp.Call: _team_call,
    omp.Spread: _spread,
    omp.Task: _task,
    fir.Call: _call,
    fir.If: _if,
    arith.RemF: _remainder,
}
