"""Finds what a loop computes the same way in every iteration."""

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value, constant_of, walk
from ftn.ir.effects import BRANCHES, PURE, is_plain, place_of, places_written

# LLVM unrolls a loop this short, so the loop around it counts as innermost.
UNROLLED_TRIPS = 8


def is_readable(address: Value, size: int, function: Op) -> bool:
    """Whether a load cannot fault, whatever condition it stands under."""
    while address.op is not None and address.op.name == "fir.coordinate_of":
        offset = constant_of(address.op.operands[1])
        if offset is None or offset < 0:
            return False
        address, size = address.op.operands[0], size + offset
    if address.op is not None:
        return address.op.name == "fir.alloca" and size <= address.op.attrs.get("size", 0)
    if isinstance(address, Address):
        return True
    sizes: dict[int, int] = function.attrs.get("dereferenceable", {})
    return any(function.body.args[index] is address and size <= n for index, n in sizes.items())


def _may_leave(op: Op) -> bool:
    return any(o.name in BRANCHES or "noreturn" in o.attrs for o in walk([op]))


class Invariants:
    """`ops` could run once before the loop, provided that it has an iteration."""

    def __init__(self, loop: Op, function: Op) -> None:
        self.ops: dict[Op, None] = {}
        self.varying: set[Value] = set(loop.body.args)
        self._function = function
        self._written = places_written(loop.body.ops)
        self._scan(loop.body, always_runs=True)

    def _is_invariant(self, op: Op, always_runs: bool) -> bool:
        if not self.varying.isdisjoint(op.operands):
            return False
        if op.name != "fir.load" or not is_plain(op):
            return op.name in PURE
        address = op.operands[0]
        place = place_of(address, op.attrs.get("alias"))
        if any(place.may_overlap(written) for written in self._written):
            return False
        return always_runs or is_readable(address, op.result.type.size, self._function)

    def _scan(self, region: Region, always_runs: bool) -> None:
        for op in region.ops:
            if self._is_invariant(op, always_runs):
                self.ops[op] = None
                continue
            self.varying.update(op.results)
            for nested in op.regions:
                self.varying.update(nested.args)
                self._scan(nested, always_runs=False)
            if always_runs and (op.regions or not op.results) and _may_leave(op):
                always_runs = False

    def take_from(self, loop: Op) -> list[Op]:
        """Remove them from the loop, for the caller to put before it."""
        for holder in walk([loop]):
            for region in holder.regions:
                region.ops = [op for op in region.ops if op not in self.ops]
        return list(self.ops)


def has_iterations(builder: Builder, loop: Op) -> Value:
    start, stop, step = loop.operands
    known_step = constant_of(step)
    if known_step is None:
        return builder.compare(">", builder.trip_count(start, stop, step), 0)
    return builder.compare("<=" if known_step > 0 else ">=", start, stop)


def constant_trip_count(loop: Op) -> int | None:
    start, stop, step = map(constant_of, loop.operands)
    if start is None or stop is None or not step:
        return None
    return max((stop - start + step) // step, 0)


def is_long_loop(op: Op) -> bool:
    if op.name != "fir.do_loop":
        return False
    trips = constant_trip_count(op)
    return trips is None or trips > UNROLLED_TRIPS


def innermost_loops(holder: Op) -> list[Op]:
    """The long loops that hold no other."""
    found: list[Op] = []
    for op in (op for region in holder.regions for op in region.ops if op.regions):
        found += innermost_loops(op) or [op] * is_long_loop(op)
    return found
