"""What a strategy is given: the function that a loop is in, and the machine that it is for."""

from functools import cached_property

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value, constant_of, find, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Function
from ftn.passes.analysis import cost
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft
from ftn.support.options import Options
from ftn.targets.machine import Machine, machine_for

_LARGEST_BODY = 600  # operations; LLVM's time for the copies of a larger one is not repaid


class Site:
    def __init__(self, function: Function, options: Options, b: Builder) -> None:
        self.function, self.options, self.b = function, options, b
        self.following: fir.DoLoop | None = None  # for a strategy that is offered pairs
        self.nests: dict[fir.DoLoop, Nest] = {}

    @property
    def machine(self) -> Machine:
        return machine_for(self.options.cpu)

    @cached_property
    def compared_with_one(self) -> set[Value]:
        """The addresses of the variables that the function compares with 1."""
        tests = (
            op for op in find(arith.CmpI, self.function.body.ops) if constant_of(op.right) == 1
        )
        sources = (op.left.op for op in tests if op.predicate in ("eq", "ne"))
        return {op.address for op in sources if isinstance(op, fir.Load)}

    def nest(self, loop: fir.DoLoop) -> Nest:
        if loop not in self.nests:
            self.nests[loop] = Nest(loop)
        return self.nests[loop]

    def draft(self, *loops: fir.DoLoop) -> Draft:
        return Draft(list(loops), self.function, self.b)


def inner_loops(op: Op) -> list[fir.DoLoop]:
    return cost.long_loops(walk(each for region in op.regions for each in region.ops))


def is_worth_setting_up(loop: fir.DoLoop) -> bool:
    """Whether it may run long enough, and often enough, to repay more code around it."""
    trips = cost.trip_count(loop)
    is_rare = loop.fallback or loop.is_remainder or loop.index.type.bits > 64
    return not is_rare and (trips is None or trips >= cost.FEWEST_TRIPS)


def is_plain(nest: Nest, steps: tuple[int, ...] = (1,)) -> bool:
    """Whether it has one of these steps, is understood, and is of a size worth transforming."""
    loop = nest.loop
    has_step = nest.forms[loop.step].constant in steps and not nest.forms[loop.step].terms
    is_sound = has_step and nest.is_understood and is_worth_setting_up(loop)
    return is_sound and 0 < cost.size(loop.body.ops) <= _LARGEST_BODY
