"""`check-races`: tells the runtime of each access, and of all that orders accesses.

    !$omp parallel do              team = pyf_race_fork()
    do i = 1, n                    !$omp parallel
      a(k(i)) = 0          =>        pyf_race_begin_member(team)
    end do                           !$omp do
                                       pyf_race_iteration();  a(k(i)) = 0;  pyf_race_accesses(...)

It runs once OpenMP, OpenACC and DO CONCURRENT have become the same operations, and while those
still say what the source allows rather than how this machine will run it.
`runtime/checks/races/agents.h` describes the method.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import NULL, Address, Op, Region, Value, walk
from ftn.ir.dialects import device, fir, func, omp, par, race
from ftn.ir.effects import JumpOrLabel, is_pure_call
from ftn.ir.runtime import constants
from ftn.passes.races.accesses import Reporter
from ftn.passes.races.exposure import Exposure, Spawning, loop_kind
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_OURS = ("llvm.", "pyf_", "omp_", "acc_")
_FROM_C = ("free", "strlen", "memcmp", "cpow", "powf128")
# By the runtime's function that gives new storage, the argument that is its size.
_ALLOCATORS = {
    **dict.fromkeys(("pyf_allocate", "pyf_try_allocate", "pyf_allocate_private"), 0),
    **dict.fromkeys(("pyf_allocate_managed", "pyf_try_allocate_managed"), 0),
    "pyf_tape_reserve": 1,
}
_ASKING_WHERE = (
    *("omp_get_thread_num", "omp_get_ancestor_thread_num", "omp_get_team_num"),
    *("omp_get_place_num", "reduction_target"),
)


def check_races(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    b, functions = Builder(module), func.functions_of(module)
    defined = {function.sym_name for function in functions}
    for function in functions:
        if not function.constructor:
            _Function(b, function, defined).instrument()
    listed = [Address(each.sym_name) for each in functions if each.source_name is not None]
    body = Region()
    b.symbol(func.Function, "races.register", body, linkage="internal", constructor=True)
    with b.inside(body):
        b.runtime("pyf_race_register", b.constant_data(listed, 8 * len(listed) + 8, 8), len(listed))
        b.op(func.Return)


class _Function:
    def __init__(self, b: Builder, function: func.Function, defined: set[str]) -> None:
        self.b, self.function, self.defined = b, function, defined
        _name_reductions(function.body)
        self.exposure = Exposure(function.body)
        self.reporter = Reporter(b, function.body, self.exposure)
        self.concurrent: Value = NULL  # the runtime's number for the loop at hand
        self.is_openacc = False

    def instrument(self) -> None:
        with self.rewriting(self.function.body):
            if self.function.source_name is not None:
                self.b.runtime("pyf_race_enter")

    @contextmanager
    def rewriting(self, region: Region, *last: str | Value) -> Iterator[None]:
        """The caller emits what goes first in the region. `last` is a call for its end."""
        ops, region.ops = region.ops, []
        with self.b.inside(region):
            yield
            self.emit(ops)
            if last:
                self.call(*last)

    def call(self, name: str | Value, *args: str | Value | int) -> Value:
        return self.b.runtime(f"pyf_race_{name}", *(a for a in args if not isinstance(a, str)))

    def emit(self, ops: list[Op]) -> None:
        b, reporter = self.b, self.reporter
        for op in ops:
            if isinstance(op, race.Access):
                reporter.add(op)
            elif _is_straight(op):
                reporter.note(op)
                b.append(op)
                if isinstance(op, fir.Allocation):
                    self.own(op)
            else:
                reporter.flush()
                b.loc = op.loc
                self.control(op)
        reporter.flush()

    def own(self, op: fir.Allocation) -> None:
        if op.result in self.exposure.shared or op.result in self.exposure.escaping:
            assert isinstance(op, fir.Alloca | fir.AllocMem)
            self.call("own", op.result, op.size)

    def keep(self, op: Op) -> None:
        for region in op.regions:
            with self.rewriting(region):
                pass
        self.b.append(op)

    def around_body(self, op: Op, first: str, last: str, *args: Value) -> None:
        with self.rewriting(op.body, last, *args):
            self.call(first, *args)
        self.b.append(op)

    def control(self, op: Op) -> None:
        b = self.b
        match op:
            case fir.Call():
                self.procedure_call(op)
            case func.Return() if self.function.source_name is not None:
                self.call("leave")
                b.append(op)
            case omp.Task():
                operands = op.may_defer, op.is_final, op.dependences, op.dependence_count
                self.around_body(op, "begin_task", "end_task", self.call("spawn", *operands))
            case _ if isinstance(op, Spawning):
                self.team(op)
            case par.Loop() | race.Concurrent() if loop_kind(op):
                self.loop(op)
            case race.Iteration():
                self.call("iteration", self.concurrent)
            case device.Orphan():
                was_openacc, self.is_openacc = self.is_openacc, True
                self.keep(op)
                self.is_openacc = was_openacc
            case par.Barrier() | omp.Workshare():
                self.call("arrive")
                for region in op.regions:
                    with self.rewriting(region, "arrive"):
                        pass
                b.append(op)
                self.call("depart")
            case omp.Single():
                op.operands = [self.call("single")]
                self.keep(op.become(omp.Masked))
            case omp.Critical():
                self.around_body(op, "lock", "unlock", self.critical_lock(op.lock))
            case par.Exclusive() if not op.atomic:
                self.around_body(op, "lock", "unlock", NULL)
            case omp.Ordered():
                self.around_body(op, "acquire", "release")
            case omp.Taskgroup():
                self.call("begin_taskgroup")
                self.keep(op)
                self.call("end_taskgroup")
            case omp.Taskwait():
                b.append(op)
                self.call("taskwait")
            case fir.Fence() | fir.Access() | fir.AtomicRmw() | fir.CmpXchg():
                self.atomic(op, op.ordering)
            case _:
                self.keep(op)

    def critical_lock(self, name: str) -> Address:
        symbol = f"races.critical.{name}"
        if symbol not in self.defined:
            self.defined.add(symbol)
            self.b.symbol(fir.Global, symbol, size=1, align=1, linkage="common")
        return Address(symbol)

    def atomic(self, op: Op, ordering: str | None) -> None:
        is_load, is_store = isinstance(op, fir.Load), isinstance(op, fir.Store)
        if ordering in ("release", "acq_rel", "seq_cst", None) and not is_load:
            self.call("release")
        self.b.append(op)
        if ordering in ("acquire", "acq_rel", "seq_cst", None) and not is_store:
            self.call("acquire")

    def team(self, op: Op) -> None:
        b, kind = self.b, "alone" if isinstance(op, device.Launch) else "threads"
        if isinstance(op, par.Fork) and op.level == "team":
            kind = "league"
            op.count = b.select(b.compare("==", op.count, 0), self.call("teams"), op.count)
        was_openacc, self.is_openacc = self.is_openacc, isinstance(op, device.Teams)
        team = self.call("fork")
        with self.rewriting(op.body, "end_member"):
            self.call("begin_member", team, constants("races.h")[f"team_{kind}"])
        b.append(op)
        self.call("join", team)
        self.is_openacc = was_openacc

    def loop(self, op: Op) -> None:
        b, kind = self.b, loop_kind(op)
        chunk: Value | int = 1
        if isinstance(op, par.Loop) and self.is_openacc:
            kind = "independent" if op.levels else None
        elif isinstance(op, par.Loop) and op.safelen and not op.levels:
            chunk = op.safelen
        elif isinstance(op, par.Loop):
            chunk = b.max(op.thread_chunk if "thread" in op.levels else op.team_chunk, 1)
        if kind is None:
            self.keep(op)
            return
        number = self.call("begin_loop", constants("races.h")[f"loop_{kind}"], chunk, b.where())
        if isinstance(op, race.Concurrent):
            outer, self.concurrent = self.concurrent, number
            self.emit(op.body.ops)
            self.concurrent = outer
        else:
            with self.rewriting(op.body):
                self.call("iteration", number)
            b.append(op)
        self.call("end_loop", number)

    def procedure_call(self, op: fir.Call) -> None:
        b, symbol = self.b, op.symbol or ""
        name = symbol.removeprefix("pyf_").rstrip("_").replace("nest_lock", "lock")
        is_foreign = not (symbol.startswith(_OURS + _FROM_C) or symbol in self.defined)
        if is_foreign:
            lacks_check = self.call("call", op.callee)
        elif name == "omp_unset_lock":
            self.call("unlock", op.arguments[0])
        elif name == "doacross_post":
            self.call("release")
        b.append(op)
        if is_foreign:
            with b.if_(lacks_check):
                self.call("return")
        elif symbol in _ALLOCATORS:
            self.call("own", op.result, op.arguments[_ALLOCATORS[symbol]])
        elif name in ("omp_set_lock", "omp_test_lock"):
            with b.if_(b.compare("/=", op.result if op.results else 1, 0)):
                self.call("lock", op.arguments[0])
        elif name == "doacross_wait":
            self.call("acquire")
        elif name in _ASKING_WHERE:
            self.call("know_thread")


def _is_straight(op: Op) -> bool:
    """Whether an access may be reported after it rather than before."""
    if isinstance(op, fir.Access):
        return op.is_plain
    if isinstance(op, fir.Call) and op.symbol == "pyf_race_know_thread":
        return True
    return (
        op.is_pure
        or isinstance(op, fir.Allocation | fir.BlockWrite | fir.Declare)
        or is_pure_call(op)
    ) and not isinstance(op, JumpOrLabel)


def _name_reductions(body: Region) -> None:
    """Combining a reduction is an atomic update of its variable."""
    for region in [body, *(region for op in walk(body.ops) for region in op.regions)]:
        for position, op in reversed(list(enumerate(region.ops))):
            if isinstance(op, par.Reduce) and op.alias is not None and op.alias.is_users:
                name, size = op.alias.path[0].split("_MOD_")[-1], as_value(op.value.type.size)
                attrs = {"variable": name.rpartition("/")[2], "writes": True, "atomic": True}
                region.ops.insert(position, race.Access(op.loc, [op.address, size], **attrs))
