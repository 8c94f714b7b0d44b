"""What OpenMP, OpenACC and DO CONCURRENT share: recipes, atomics and neutral operations."""

from collections.abc import Sequence
from typing import ClassVar, Literal, NotRequired, TypedDict

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Op, Operand, Operands, Region
from ftn.ir.dialects.func import Symbol
from ftn.ir.types import I32, I64, PTR, Type

Level = Literal["team", "thread", "lane"]
MemoryOrder = Literal["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
ProcBind = Literal["primary", "master", "close", "spread"]
Operator = Literal[
    "add", "mul", "max", "min", "umax", "umin", "iand", "ior", "xor", "eqv", "neqv", "land", "lor"
]

# As the count of a fork: one thread for each of this process's cores, as an MPI job shares them.
SHARE_OF_CORES = -1


class Recipe(Symbol):
    """How to make, fill, combine and end the copies of an object.

    `type` is that of an object's handle: its address, or a tuple of that and whatever else about it
    is not constant. `init` makes a copy like its argument, `copy` takes the original and the copy,
    and `combiner` adds its second argument to its first. A `destroy` region is optional.
    """

    region_count = None
    type: Type

    @property
    def roles(self) -> dict[str, Region]:
        regions = [*self.regions, Region(), Region(), Region()]
        return dict(zip(self.region_names, regions, strict=False))

    def region_fault(self, role: str, region: Region) -> str | None:
        if not region.ops:
            return None if role == "destroy" else f"the {role} region is empty"
        count = 2 if role in ("combiner", "copy") else 1
        if [arg.type for arg in region.args] != [self.type] * count:
            arguments = "two arguments" if count == 2 else "one argument"
            return f"the {role} region must have {arguments} of type {self.type}"
        last, terminator = region.ops[-1], f"{self.name[:3]}.yield"
        expected = [self.type] if role in ("init", "combiner") else []
        if last.name != terminator or [value.type for value in last.operands] != expected:
            what = f"a value of type {self.type}" if expected else "nothing"
            return f"the {role} region must end in {terminator} of {what}"
        return None

    def fault(self) -> str | None:
        if len(self.regions) > len(self.region_names):
            return f"the only regions are {', '.join(self.region_names)}"
        return next(filter(None, (self.region_fault(*each) for each in self.roles.items())), None)


class PrivateRecipe(Recipe):
    region_names: ClassVar[Sequence[str]] = ("init", "copy", "destroy")


class ReductionRecipe(Recipe):
    """That of a scalar number or logical works on values, not handles, and has their type."""

    region_names = ("init", "combiner", "destroy")
    reduction_operator: Operator | None = None


class Yield(Op):
    name = "par.yield"
    values = Operands()


class Atomic(Op):
    address = Operand(-1, PTR)
    memory_order: MemoryOrder = "relaxed"


class AtomicRead(Atomic):
    result_count = 1


class AtomicWrite(Atomic):
    value = Operand(0)


class AtomicUpdate(Atomic):
    """The region maps the old value to the new, with no side effects. The results are both."""

    result_count = 2
    region_count = 1
    alias: AliasClass | None = None


class Private(TypedDict):
    recipe: Address
    name: str  # of the variable
    alias: NotRequired[AliasClass]  # of the copy's data
    original_alias: NotRequired[AliasClass]
    element: NotRequired[Type]  # the type of a number or logical that is a scalar
    allocator: NotRequired[int]  # the position of the operand that is an OpenMP allocator
    align: NotRequired[int]


class Privatizing(Op):
    """A region that runs once in each thread, with copies of some variables.

    The last operands are the originals, and the region's last arguments are the copies. The pass
    `inline-recipes` makes the copies at the region's start, and combines and ends them at its end.
    """

    region_count = 1
    inputs = Operands()
    privates: Sequence[Private] = ()
    levels: Sequence[Level] = ()  # those whose members reduce into one original
    snapshot: bool = False  # scalar originals are read before the operation
    deferred: bool = False  # all the copies are made before the operation


class Scope(Privatizing):
    """Runs its region once, where it stands."""

    name = "par.scope"
    members: Sequence[Level] = ()  # in `device.teams`, each member of these levels runs it
    combines: bool = False  # it holds the reductions that replaced a `par.exclusive`


class Fork(Op):
    """Runs its region on each member of a new group, and waits for them."""

    name = "par.fork"
    region_count = 1
    count = Operand(0, I32)  # 0 leaves the choice open
    thread_limit = Operand(1, I32)  # for each team
    level: Level
    proc_bind: ProcBind | None = None
    optional: bool = False  # nothing in the region can tell a group of one from no group
    openacc: bool = False  # it stands for a worker or vector loop
    workers: bool = False  # on a GPU, each member is a warp, whose lanes the forks inside get


class Nest(Op):
    """A loop nest whose iterations are divided among the members of `levels`, with no barrier.

    The result is whether the last iteration ran here.
    """

    result_count = 1
    region_count = 1
    ranges = Operands(0, -2)  # start, stop and step for each index, outermost first
    team_chunk = Operand(-2, I64)  # 0 for none
    thread_chunk = Operand(-1, I64)

    levels: Sequence[Level] = ()  # none makes it sequential
    schedule: Literal["static", "dynamic", "guided", "runtime"] | None = None  # for threads
    monotonic: bool = False
    ordered: bool = False
    doacross: bool = False  # iterations wait for earlier ones
    independent: bool = False  # as on `fir.do_loop`
    safelen: int | None = None  # under -fcheck=races, how many iterations may run side by side
    any_order: bool = False  # though it has no levels, a GPU may spread its iterations
    # There are no levels, and the chunks are the first iteration to run and the one to stop before.
    part: bool = False

    def fault(self) -> str | None:
        if len(self.ranges) != 3 * len(self.body.args):
            return "expected a start, a stop and a step for each index, then two chunk sizes"
        return None


class Loop(Nest):
    name = "par.loop"
    dimension: int = 1  # of the grid of teams that it is divided over
    calls_parallel: bool = False  # it calls a gang, worker or vector routine
    cached: Sequence[AliasClass] = ()  # the arrays that `cache` directives in it name


class Reduce(Op):
    """Combines a value into memory that the members of `levels` share.

    The region maps two values to one.
    """

    name = "par.reduce"
    region_count = 1
    address = Operand(0, PTR)
    value = Operand(1)
    levels: Sequence[Level] = ()
    operator: Operator | None = None
    alias: AliasClass | None = None
    whole_block: bool = False  # on a GPU, every thread of the block reaches it


class Exclusive(Op):
    """The members of `levels` run the region one at a time."""

    name = "par.exclusive"
    region_count = 1
    levels: Sequence[Level] = ()
    atomic: bool = False  # it stands for an atomic operation that no instruction does
    whole_block: bool = False  # as on `par.reduce`


class Barrier(Op):
    """Among the threads of a team. With a result, it tells whether their region was cancelled."""

    name = "par.barrier"
    result_count = None
    light = Operands()  # the state of a barrier that needs no call to the OpenMP library
    uncounted: bool = False


class Inquiry(Op):
    result_count = 1
    level: Level


class Id(Inquiry):
    """The i32 number of this member at `level`, from zero."""

    name = "par.id"


class Count(Inquiry):
    """How many members there are at `level`, as an i32."""

    name = "par.count"
