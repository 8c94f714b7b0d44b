"""OpenMP's constructs, as lowering leaves them."""

from typing import Literal

from ftn.ir.core import Op, Operand, Operands, Region
from ftn.ir.dialects import par
from ftn.ir.types import I1, I32, I64, PTR


class Private(par.PrivateRecipe):
    name = "omp.private"
    kind: Literal["private", "firstprivate"] = "firstprivate"

    def region_fault(self, role: str, region: Region) -> str | None:
        if role == "copy" and self.kind == "private":
            return "only a firstprivate recipe copies" if region.ops else None
        return super().region_fault(role, region)


class Forking(par.Privatizing):
    count = Operand(0, I32)  # as on `par.fork`
    thread_limit = Operand(1, I32)
    proc_bind: par.ProcBind | None = None


class Worksharing(par.Privatizing):
    nowait: bool = False  # otherwise it ends in a barrier


class Block(Op):
    region_count = 1


class DeclareReduction(par.ReductionRecipe):
    name = "omp.declare_reduction"


class Yield(par.Yield):
    name = "omp.yield"


class AtomicRead(par.AtomicRead):
    name = "omp.atomic.read"


class AtomicWrite(par.AtomicWrite):
    name = "omp.atomic.write"


class AtomicUpdate(par.AtomicUpdate):
    name = "omp.atomic.update"


class Parallel(Forking):
    name = "omp.parallel"


class Teams(Forking):
    name = "omp.teams"


class LoopNest(par.Nest):
    name = "omp.loop_nest"


class WsLoop(Worksharing):
    """Holds an `omp.loop_nest`."""

    name = "omp.wsloop"


class Sections(Worksharing):
    """Holds an `omp.loop_nest`."""

    name = "omp.sections"


class Single(Worksharing):
    name = "omp.single"


class Scope(Worksharing):
    name = "omp.scope"


class Workshare(Block):
    """One thread runs the region, and the whole team its array operations. It ends in a barrier."""

    name = "omp.workshare"
    forks: bool = False  # there is no team yet: each array operation gets a new one
    nowait: bool = False


class Spread(par.Privatizing):
    """Inside `omp.workshare`, what the whole team runs."""

    name = "omp.spread"


class Simd(par.Privatizing):
    """Holds an `omp.loop_nest`."""

    name = "omp.simd"


class Distribute(par.Privatizing):
    """Holds an `omp.loop_nest`."""

    name = "omp.distribute"


class Taskloop(par.Privatizing):
    """Holds the loop that makes its tasks."""

    name = "omp.taskloop"


class Master(Block):
    name = "omp.master"


class Section(Block):
    name = "omp.section"


class Ordered(Block):
    name = "omp.ordered"


class Taskgroup(Block):
    name = "omp.taskgroup"


class Critical(Block):
    name = "omp.critical"
    lock: str = ""  # the construct's name


class Masked(Block):
    name = "omp.masked"
    thread = Operand(0, I32)


class Barrier(Op):
    """As `par.barrier`."""

    name = "omp.barrier"
    result_count = None


class Flush(Op):
    name = "omp.flush"
    memory_order: par.MemoryOrder = "seq_cst"


class Taskwait(Op):
    name = "omp.taskwait"


class Taskyield(Op):
    name = "omp.taskyield"


class Task(par.Privatizing):
    name = "omp.task"
    may_defer = Operand(0)
    is_final = Operand(1)
    priority = Operand(2, I32)
    dependences = Operand(3, PTR)
    dependence_count = Operand(4, I64)
    event = Operand(5, PTR)  # or null
    detach: bool = False  # the region's first argument is the i64 event
    target: bool = False  # it may end with its work still on a device's queue


class Cancel(Op):
    """Cancels the innermost construct of a kind, and gives whether that has been cancelled."""

    name = "omp.cancel"
    result_count = 1
    condition = Operand(0, I1)
    kind: Literal["parallel", "do", "sections", "taskgroup"]


class Share(Op):
    """Every thread of the team offers an address, and all get the same one of them."""

    name = "omp.share"
    result_count = 1
    address = Operand(0, PTR)


class Call(Op):
    """What only the runtime can do for the whole team. The runtime's table is passed first."""

    name = "omp.call"
    result_count = None
    arguments = Operands()
    entry: str


class Variant(Op):
    """One of two callees. Only calls use its result."""

    name = "omp.variant"
    result_count = 1
    condition = Operand(0, I1)
    if_true = Operand(1, PTR)
    if_false = Operand(2, PTR)


class Target(par.Privatizing):
    """The body of a `device.launch`."""

    name = "omp.target"


class TargetData(Block):
    """Marks the extent of a data region. The device operations inside do the work."""

    name = "omp.target_data"
