"""Arithmetic on integers and reals. The predicates and the fast-math flags are LLVM's."""

from typing import Literal

from ftn.ir.core import Op, Operand, Operands
from ftn.ir.types import I1, PTR, Type

IntegerPredicate = Literal["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
RealPredicate = Literal[
    "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"
]


class Pure(Op):
    """Its one result depends on its operands alone."""

    result_count = 1
    is_pure = True


class Rounding(Op):
    """Something that may compute with reals."""

    fastmath: str | None = None  # in place of the flags that the options give
    unfused: bool = False  # it takes no part in a fused multiply-add


class Binary(Pure):
    left = Operand(-2)
    right = Operand(-1)

    def takes(self, type: Type) -> bool:
        return type.is_float if isinstance(self, Rounding) else type.is_integer

    def gives(self) -> Type:
        return self.left.type

    def fault(self) -> str | None:
        left, right = self.left.type, self.right.type
        if left is not right:
            return f"operands of types {left} and {right}"
        if not self.takes(left):
            return f"does not take {left}"
        found = self.result.type
        return None if found is self.gives() else f"gives {self.gives()}, not {found}"


class IntegerBinary(Binary):
    wraps: bool = False  # otherwise signed overflow is undefined


class Division(Binary):
    """It fails for a divisor of zero, so it may be removed but not speculated."""

    is_pure = False


class RealBinary(Binary, Rounding):
    pass


class AddI(IntegerBinary):
    name = "arith.addi"


class SubI(IntegerBinary):
    name = "arith.subi"


class MulI(IntegerBinary):
    name = "arith.muli"


class AndI(IntegerBinary):
    name = "arith.andi"


class OrI(IntegerBinary):
    name = "arith.ori"


class XorI(IntegerBinary):
    name = "arith.xori"


class MaxSI(IntegerBinary):
    name = "arith.maxsi"


class MinSI(IntegerBinary):
    name = "arith.minsi"


class ShLI(IntegerBinary):
    name = "arith.shli"


class ShRSI(IntegerBinary):
    name = "arith.shrsi"


class ShRUI(IntegerBinary):
    name = "arith.shrui"


class DivSI(Division):
    name = "arith.divsi"


class RemSI(Division):
    name = "arith.remsi"


class DivUI(Division):
    name = "arith.divui"


class RemUI(Division):
    name = "arith.remui"


class AddF(RealBinary):
    name = "arith.addf"


class SubF(RealBinary):
    name = "arith.subf"


class MulF(RealBinary):
    name = "arith.mulf"


class DivF(RealBinary):
    name = "arith.divf"


class RemF(RealBinary):
    name = "arith.remf"


class CmpI(Binary):
    name = "arith.cmpi"
    predicate: IntegerPredicate
    splits: bool = False  # it tests an index against the seam of a CSHIFT or EOSHIFT

    def takes(self, type: Type) -> bool:
        return type.is_integer or type is PTR

    def gives(self) -> Type:
        return I1


class CmpF(Binary, Rounding):
    name = "arith.cmpf"
    predicate: RealPredicate
    signaling: bool = False  # once constrained, it raises invalid for a quiet NaN too

    def gives(self) -> Type:
        return I1


class Select(Binary, Rounding):
    """Gives `left` if the condition holds, and otherwise `right`."""

    name = "arith.select"
    condition = Operand(0, I1)

    def takes(self, type: Type) -> bool:
        return True


class NegF(Pure, Rounding):
    name = "arith.negf"
    value = Operand(0)
    pinned: bool = False  # the sign must not move into or out of a product

    def fault(self) -> str | None:
        return None if self.value.type.is_float else f"does not take {self.value.type}"


class Bitcast(Pure):
    name = "arith.bitcast"
    value = Operand(0)


class Freeze(Pure):
    """Its operand, or if that is undefined, some one value."""

    name = "arith.freeze"
    value = Operand(0)


class Constrained(Op):
    """Real arithmetic that may read the rounding mode and write the IEEE flags."""

    name = "arith.constrained"
    result_count = 1
    values = Operands()
    operation: str  # the name of the ordinary one, or of an LLVM intrinsic such as `sqrt`
    predicate: RealPredicate | None = None
    signaling: bool = False
    unsigned: bool = False


class Guard(Op):
    """Gives its operand, and is never speculated."""

    name = "arith.guard"
    result_count = 1
    value = Operand(0)
    idle: Literal["nan", "zero"]  # what it gives in the lanes of a vector that should not run
    scope: int  # guards are merged only within one
