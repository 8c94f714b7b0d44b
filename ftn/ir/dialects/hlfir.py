"""Variables, array elements and array operations, which `convert-hlfir-to-fir` removes."""

from typing import NamedTuple

from ftn.ir.core import Operands, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I64


class Declare(fir.Addressing):
    """Gives an address the name of a variable."""

    name = "hlfir.declare"
    variable: str | None = None
    optional: bool = False  # the address may be null


class Assign(fir.Store):
    """The store of an assignment that the user wrote."""

    name = "hlfir.assign"


class Subscript(NamedTuple):
    value: Value
    lower: Value
    stride: Value  # in bytes


class Designate(fir.Addressing):
    """The address of an array's element, plus `offset` bytes."""

    name = "hlfir.designate"
    triples = Operands(1, type=I64)  # the fields of each Subscript in turn
    offset: int = 0
    # A bit for each subscript that only says where a section, or a sequence of elements, begins.
    starts: int = 0
    is_sequence: bool = False  # what begins here may run on from one dimension into the next

    @property
    def subscripts(self) -> list[Subscript]:
        operands = self.operands
        return [Subscript(*operands[n : n + 3]) for n in range(1, len(operands), 3)]

    def fault(self) -> str | None:
        return "needs an address, then triples of i64" if len(self.triples) % 3 else None


class Elemental(fir.Loop):
    """Runs its body once for every index of a shape, in any order.

    The region's arguments are indices from zero, the first of which should vary fastest.
    """

    name = "hlfir.elemental"
    extents = Operands(type=I64)  # never negative

    def fault(self) -> str | None:
        fits = [index.type for index in self.body.args] == [I64] * len(self.operands)
        return None if fits else "needs an i64 extent and an i64 index for each dimension"
