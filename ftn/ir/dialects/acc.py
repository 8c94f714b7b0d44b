"""OpenACC's constructs, as lowering leaves them."""

from collections.abc import Sequence

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Op
from ftn.ir.dialects import par


class ReductionRecipe(par.ReductionRecipe):
    name = "acc.reduction.recipe"

    def fault(self) -> str | None:
        return super().fault() if self.reduction_operator else "needs a reduction_operator"


class PrivateRecipe(par.PrivateRecipe):
    name = "acc.private.recipe"
    region_names = ("init", "destroy")


class FirstprivateRecipe(par.PrivateRecipe):
    name = "acc.firstprivate.recipe"


class Yield(par.Yield):
    name = "acc.yield"


class AtomicRead(par.AtomicRead):
    name = "acc.atomic.read"


class AtomicWrite(par.AtomicWrite):
    name = "acc.atomic.write"


class AtomicUpdate(par.AtomicUpdate):
    name = "acc.atomic.update"


class Compute(par.Privatizing):
    """The body of a `device.launch`. Its first operands are those of `device.teams`."""

    calls_gang_routine: bool = False
    has_state: bool = False  # each gang has variables that outlast an iteration


class Parallel(Compute):
    name = "acc.parallel"


class Serial(Compute):
    name = "acc.serial"


class Kernels(Compute):
    """A `kernels` construct is one of these for each of its kernels."""

    name = "acc.kernels"


class Loop(par.Privatizing):
    """Its first operands are a start, a stop and a step for each collapsed loop, outermost first,
    then the i64 chunk size for gangs, or 0. The region's first arguments are the indices.

    After `acc-loop-expand` there are neither ranges nor indices, and the region is a nest of
    `fir.do_loop`, unless the loop is `unstructured`.
    """

    name = "acc.loop"
    collapse: int = 1
    # The levels that semantics chose. With none of them, the loop is sequential.
    gang: bool = False
    worker: bool = False
    vector: bool = False
    dimension: int = 1  # of the gangs
    independent: bool = False  # as on `fir.do_loop`
    shares_result: bool = False  # its reductions are into variables that the gangs share
    calls_parallel: bool = False  # it calls a gang, worker or vector routine
    cached: Sequence[AliasClass] = ()  # the arrays that `cache` directives in it name
    unstructured: bool = False

    def fault(self) -> str | None:
        indices = len(self.body.args) - len(self.privates)
        if len(self.operands) != 3 * indices + 1 + len(self.privates):
            return "expected a start, a stop and a step for each index, then a chunk size"
        if indices not in (0, self.collapse):
            return "expected an index for each collapsed loop"
        return None


class Extent(Op):
    """Marks the extent of a region. The device operations inside do the work."""

    region_count = 1


class Data(Extent):
    name = "acc.data"


class HostData(Extent):
    name = "acc.host_data"
