"""The parallel operations and the calls of one function, as a GPU thread runs them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ftn.ir.builder import FALSE, Builder
from ftn.ir.core import Address, Op, Region, Value, constant_of
from ftn.ir.sweep import Sweep, keep
from ftn.ir.types import COMPLEX, F32, F64, Type
from ftn.passes.gpu import accesses, hardware, library
from ftn.passes.gpu.program import Program
from ftn.passes.gpu.threads import atomics, crews, loops, reductions
from ftn.passes.gpu.threads.crews import Crew
from ftn.passes.gpu.threads.place import ONE32, QUERIES, ZERO32, Place, publish


class Expansion(Sweep):
    def __init__(self, program: Program, place: Place, crew: Crew | None, own: set[str]) -> None:
        super().__init__(program.device, _RULES)  # type: ignore[arg-type]
        self.b = program.b
        self.program = program
        self.place = place
        self.crew = crew  # while this is the leader's code
        self.own_variables = own
        self.is_in_task = False

    @contextmanager
    def running_at(self, place: Place, crew: Crew | None = None) -> Iterator[None]:
        saved = self.place, self.crew
        self.place, self.crew = place, crew
        yield
        self.place, self.crew = saved


def _inline(op: Op, sweep: Expansion) -> None:
    sweep.emit(op.body.ops)


def _nothing(op: Op, sweep: Expansion) -> None:
    sweep.replace(op.results, [FALSE] * len(op.results))


def _at_most(b: Builder, limit: Value, wanted: Value) -> Value:
    return b.select(b.compare(">", wanted, 0), b.min(wanted, limit), limit)


def _fork(op: Op, sweep: Expansion) -> None:
    b, place, crew = sweep.b, sweep.place, sweep.crew
    if op.attrs["level"] == "team":
        with sweep.running_at(place._replace(limit=_at_most(b, place.limit, op.operands[1])), crew):
            sweep.emit(op.body.ops)
    elif crew is None or constant_of(op.operands[0]) == 1:
        with sweep.running_at(place.nested(b)):
            sweep.emit(op.body.ops)
    else:
        members, work = _at_most(b, place.limit, op.operands[0]), Region()
        with b.inside(work):
            thread, is_active = hardware.register(b, "tid"), b.compare(">", members, 1)
            inner = Place(thread, members, place.limit, b.add(place.level, 1), FALSE, is_active)
            with sweep.running_at(inner):
                sweep.emit(op.body.ops)
        crew.fork(b, work, members)


def _barrier(op: Op, sweep: Expansion) -> None:
    sweep.place.barrier(sweep.b)
    _nothing(op, sweep)


def _member(op: Op, sweep: Expansion) -> None:
    b, place = sweep.b, sweep.place
    number, count = ZERO32, ONE32
    if op.attrs["level"] == "team":
        number, count = place.team(b), place.teams(b)
    elif op.attrs["level"] == "thread":
        number, count = place.thread, place.members
    sweep.replace(op.results, [count if op.name == "par.count" else number])


def _by_one_thread(op: Op, sweep: Expansion) -> None:
    b = sweep.b
    with b.if_(b.compare("==", sweep.place.thread, op.operands[0] if op.operands else 0)):
        sweep.emit(op.body.ops)


def _spread(op: Op, sweep: Expansion) -> None:
    with sweep.running_at(sweep.place._replace(thread=ZERO32, members=ONE32)):
        sweep.emit(op.body.ops)


def _exclusive(op: Op, sweep: Expansion) -> None:
    if op.name == "omp.critical":
        name = f"critical.{op.attrs.get('lock', '')}"
    else:
        name = "atomic" if op.attrs.get("atomic") else "reduction"
    with atomics.locked(sweep.b, name):
        sweep.emit(op.body.ops)


def _reduce(op: Op, sweep: Expansion) -> None:
    place = Place() if sweep.is_in_task else sweep.place
    reductions.reduce(op, sweep, place, sweep.own_variables)


def _task(op: Op, sweep: Expansion) -> None:
    """Each runs at once, which satisfies any dependence."""
    if op.attrs.get("detach"):
        keep(op, sweep)
        return
    outer, sweep.is_in_task = sweep.is_in_task, True
    with sweep.running_at(sweep.place):
        sweep.emit(op.body.ops)
    sweep.is_in_task = outer


def _call(op: Op, sweep: Expansion) -> None:
    b, program, callee = sweep.b, sweep.program, op.operands[0]
    name = callee.symbol if isinstance(callee, Address) else ""
    if query := QUERIES.get(name.removesuffix("_")):
        answer = query(b, sweep.place, *op.operands[1:])
        sweep.replace(op.results, [b.convert(answer, each.type) for each in op.results])
    elif not program.is_users(op) or library.prototype(name):
        _call_library(op, sweep)
    elif sweep.crew is not None and program.may_fork(op):
        publish(b, sweep.place)
        sweep.crew.follow_into(b, name)
        op.operands[0] = program.leading_version(op)
        b.ops.append(op)
        crews.dismiss(b)
    else:
        if program.may_ask_place(op):
            publish(b, sweep.place)
        b.ops.append(op)


def _converted(b: Builder, value: Value, type: Type) -> Value:
    if type.is_complex and type is not value.type:
        return b.complex(*(b.convert(part, type.members[0]) for part in b.members(value)))
    return b.convert(value, type)


def _call_library(op: Op, sweep: Expansion) -> None:
    """Where the device has a function only in double precision, that serves for single too."""
    b, (callee, *arguments) = sweep.b, op.operands
    name = library.device_name(op) if isinstance(callee, Address) else ""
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


def _if(op: Op, sweep: Expansion) -> None:
    if op.attrs.get("host_shortcut") and op.results:
        sweep.replace(op.results, sweep.inline(op.regions[1]))
    elif op.attrs.get("host_shortcut"):
        sweep.emit(op.regions[1].ops)
    else:
        keep(op, sweep)


def _remainder(op: Op, sweep: Expansion) -> None:
    """LLVM's own would round."""
    name = "__nv_fmodf" if op.result.type.bits == 32 else "__nv_fmod"
    sweep.replace(op.results, [sweep.b.call(name, op.result.type, *op.operands, pure=True)])


_RULES: dict[str, Callable[[Op, Expansion], None]] = {
    **dict.fromkeys(("par.scope", "device.teams", "device.orphan"), _inline),
    **dict.fromkeys(("omp.ordered", "omp.taskgroup"), _inline),
    **dict.fromkeys(("omp.taskwait", "omp.taskyield", "omp.cancel", "fir.declare"), _nothing),
    **dict.fromkeys(("omp.master", "omp.masked", "omp.single", "omp.workshare"), _by_one_thread),
    **dict.fromkeys(("par.exclusive", "omp.critical"), _exclusive),
    **dict.fromkeys(("par.id", "par.count"), _member),
    **dict.fromkeys(("fir.load", "fir.store", "fir.atomic_rmw", "fir.cmpxchg"), atomics.access),
    "par.fork": _fork,
    "par.loop": lambda op, sweep: loops.expand(op, sweep, sweep.place),
    "par.barrier": _barrier,
    "par.reduce": _reduce,
    "omp.spread": _spread,
    "omp.task": _task,
    "fir.call": _call,
    "fir.if": _if,
    "hlfir.designate": accesses.designate,
    "arith.remf": _remainder,
}
