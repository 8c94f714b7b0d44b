"""What low-level operations do to memory, and which accesses may touch the same."""

from collections.abc import Iterable
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Op, Value, walk
from ftn.ir.dialects import arith, cf, fir, func
from ftn.ir.maths import is_pure_function

# After these, control does not go on to the next operation.
Jump = cf.Branch | func.Return
JumpOrLabel = Jump | cf.Mark

# These write nothing themselves.
_INERT = (
    *(arith.Pure, fir.If, fir.Loop, fir.Result, fir.Allocation, fir.FreeMem, fir.Declare),
    *(cf.Mark, cf.Branch, func.Return),
)


def root_of(address: Value) -> Value:
    """What an address is an offset from."""
    while isinstance(address.op, fir.Addressing):
        address = address.op.base
    return address


def offsets_to(addresses: Iterable[Value]) -> list[Op]:
    """The operations that lead from their roots to the addresses, in an order that can run."""
    found: dict[Op, None] = {}
    for address in addresses:
        steps: list[Op] = []
        while isinstance(address.op, fir.Addressing):
            steps.append(address.op)
            address = address.op.base
        found |= dict.fromkeys(reversed(steps))
    return list(found)


def is_local(root: Value) -> bool:
    return isinstance(root.op, fir.Allocation)


def may_be_own_storage(root: Value) -> bool:
    """As against what a symbol, an argument or a loaded address leads to."""
    return root.op is not None and not isinstance(root.op, fir.Load)


def is_pure_call(op: Op) -> bool:
    if not isinstance(op, fir.Call):
        return False
    if op.pure:
        return True
    symbol = op.symbol
    is_known = symbol is not None and is_pure_function(symbol) and not op.constrained
    return is_known and all(value.type.is_float or value.type.is_integer for value in op.arguments)


class Place(NamedTuple):
    """Where an access may be: by its alias class, and by the object that it is in, if known."""

    alias: AliasClass | None
    root: Value | str | None  # an allocation, a symbol or a function's argument

    def may_overlap(self, other: "Place") -> bool:
        if self.alias != other.alias and self.alias is not None and other.alias is not None:
            return False
        if self.root is None or other.root is None or self.root == other.root:
            return True
        are_symbols = isinstance(self.root, str) and isinstance(other.root, str)
        roots = self.root, other.root
        return not (are_symbols or any(isinstance(r, Value) and is_local(r) for r in roots))


ANYWHERE = Place(None, None)


def place_of(address: Value, alias: AliasClass | None = None) -> Place:
    root = root_of(address)
    if isinstance(root, Address):
        return Place(alias, root.symbol)
    return Place(alias, root if root.op is None or is_local(root) else None)


def place_written(op: Op) -> Place | None:
    """What synchronizes counts as writing anywhere."""
    if op.is_pure:
        return None
    if isinstance(op, fir.Access):
        if not op.is_plain:
            return ANYWHERE
        return None if op.results else place_of(op.address, op.alias)
    if isinstance(op, _INERT):
        return None
    if isinstance(op, fir.BlockWrite):
        return place_of(op.destination)
    if isinstance(op, fir.Call) and (op.noreturn or is_pure_call(op)):
        return None
    return ANYWHERE


def places_written(ops: Iterable[Op]) -> set[Place]:
    return {place for place in map(place_written, walk(ops)) if place is not None}
