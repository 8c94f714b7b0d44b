"""`licm`: loop-invariant code motion, for subscripts, addresses and descriptors.

    do i = 1, n                        k = j + 1;  p = address of the data of u
      u(i, j + 1) = 0       =>         do i = 1, n
    end do                               p(i, k) = 0

The bounds and strides of a nest are then at hand before it, where a transformation needs them. An
operation may move if its operands are invariant, it cannot fault, and the loop does not write what
it reads.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.passes.analysis.invariance import Invariants
from ftn.passes.analysis.nest import is_understood
from ftn.passes.scalar.cse import simplify
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def take_invariants(loop: fir.DoLoop, function: Function, has_iteration: bool) -> list[Op]:
    """Remove the invariant operations from the loop, for the caller to put before it."""
    invariants = Invariants(loop, function, has_iteration).ops
    for holder in walk([loop]) if invariants else ():
        for region in holder.regions:
            region.ops = [op for op in region.ops if op not in invariants]
    return list(invariants)


class _Hoisting:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.has_changed = False

    def visit(self, region: Region) -> bool:
        """Inner loops come first. Says whether the loop analyses understand the whole region."""
        ops, region.ops, understood = region.ops, [], True
        for op in ops:
            if not op.is_pure:
                is_clear = all([self.visit(nested) for nested in op.regions]) and is_understood(op)  # noqa: C419
                understood &= is_clear
                if is_clear and isinstance(op, fir.DoLoop):
                    invariants = take_invariants(op, self.function, has_iteration=False)
                    self.has_changed |= bool(invariants)
                    region.ops += invariants
            region.ops.append(op)
        return understood


def hoist_invariants(region: Region, function: Function) -> bool:
    """Says whether anything moved."""
    hoisting = _Hoisting(function)
    hoisting.visit(region)
    return hoisting.has_changed


def move_invariant_code(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        if hoist_invariants(function.body, function):
            simplify(function.body, b)
