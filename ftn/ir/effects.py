"""What low-level operations do to memory."""

from collections.abc import Iterable
from typing import NamedTuple

from ftn.ir.core import Address, Op, Value, walk
from ftn.ir.maths import is_pure_function
from ftn.ir.ops import DEFINITIONS

PURE = frozenset(name for name, definition in DEFINITIONS.items() if definition.pure)
DIVISIONS = frozenset(("arith.divsi", "arith.remsi", "arith.divui", "arith.remui"))
STORES = frozenset(("fir.store", "hlfir.assign"))
LOOPS = frozenset(("fir.do_loop", "hlfir.elemental"))
ALLOCATIONS = frozenset(("fir.alloca", "fir.allocmem"))
BRANCHES = frozenset(("cf.br", "cf.cond_br", "cf.switch", "cf.unreachable", "func.return"))
_ADDRESSING = frozenset(("fir.coordinate_of", "hlfir.designate", "hlfir.declare"))
_STRUCTURE = {"fir.if", "fir.do_loop", "hlfir.elemental", "fir.result", "cf.label", "fir.declare"}

# These write nothing themselves.
_INERT = PURE | DIVISIONS | ALLOCATIONS | BRANCHES | _STRUCTURE | {"fir.freemem"}


def root_of(address: Value) -> Value:
    """What an address is an offset from."""
    while address.op is not None and address.op.name in _ADDRESSING:
        address = address.op.operands[0]
    return address


def is_local(root: Value) -> bool:
    return root.op is not None and root.op.name in ALLOCATIONS


def may_be_own_storage(root: Value) -> bool:
    """As against what a symbol, an argument or a loaded address leads to."""
    return root.op is not None and root.op.name != "fir.load"


def is_plain(access: Op) -> bool:
    return "volatile" not in access.attrs and "ordering" not in access.attrs


def is_pure_call(op: Op) -> bool:
    callee = op.operands[0]
    if "pure" in op.attrs:
        return True
    takes_numbers = all(value.type.is_float or value.type.is_integer for value in op.operands[1:])
    return isinstance(callee, Address) and takes_numbers and is_pure_function(callee.symbol)


class Place(NamedTuple):
    """Where an access may be: by its alias key, and by the object that it is in, if known."""

    key: str | None
    root: Value | str | None  # an allocation, a symbol or a function's argument

    def may_overlap(self, other: "Place") -> bool:
        if self.key != other.key and self.key is not None and other.key is not None:
            return False
        if self.root is None or other.root is None or self.root == other.root:
            return True
        are_symbols = isinstance(self.root, str) and isinstance(other.root, str)
        roots = self.root, other.root
        return not (are_symbols or any(isinstance(r, Value) and is_local(r) for r in roots))


ANYWHERE = Place(None, None)


def place_of(address: Value, key: str | None = None) -> Place:
    root = root_of(address)
    if isinstance(root, Address):
        return Place(key, root.symbol)
    return Place(key, root if root.op is None or is_local(root) else None)


def place_written(op: Op) -> Place | None:
    """What synchronizes counts as writing anywhere."""
    name = op.name
    if name in _INERT:
        return None
    if name == "fir.load":
        return None if is_plain(op) else ANYWHERE
    if name in STORES:
        return place_of(op.operands[1], op.attrs.get("alias")) if is_plain(op) else ANYWHERE
    if name in ("fir.copy", "fir.fill"):
        return place_of(op.operands[0], op.attrs.get("alias"))
    if name == "fir.call" and ("noreturn" in op.attrs or is_pure_call(op)):
        return None
    return ANYWHERE


def places_written(ops: Iterable[Op]) -> set[Place]:
    return {place for place in map(place_written, walk(ops)) if place is not None}
