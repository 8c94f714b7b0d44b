"""Finds what a loop computes the same way in every iteration."""

from collections.abc import Container

from ftn.ir.core import Address, Op, Region, Value, constant_of, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function
from ftn.ir.effects import Jump, place_of, places_written


def is_readable(address: Value, size: int, function: Function) -> bool:
    """Whether a load cannot fault, whatever condition it stands under."""
    while isinstance(op := address.op, fir.CoordinateOf):
        distance = constant_of(op.distance)
        if distance is None or distance < 0:
            return False
        address, size = op.base, size + distance * op.scale
    if address.op is not None:
        return isinstance(address.op, fir.Alloca) and size <= address.op.size
    arguments, known = function.body.args, function.dereferenceable.items()
    return isinstance(address, Address) or any(
        arguments[n] is address and size <= most for n, most in known
    )


def is_real_arithmetic(op: Op) -> bool:
    return any(value.type.is_float or value.type.members for value in (*op.operands, *op.results))


def _may_leave(op: Op) -> bool:
    return any(
        isinstance(each, Jump) or (isinstance(each, fir.Call) and each.noreturn)
        for each in walk([op])
    )


class Invariants:
    """`ops` could run once before the loop.

    With `has_iteration`, that is where the loop is known to run, so loads that might fault qualify.
    Real arithmetic never does: it could raise a flag, and no analysis needs it moved.
    """

    def __init__(self, loop: fir.DoLoop, function: Function, has_iteration: bool) -> None:
        self.ops: dict[Op, None] = {}
        self.varying: set[Value] = {loop.index}
        self._function = function
        self._written = places_written(loop.body.ops)
        self._scan(loop.body, has_iteration)

    def _is_invariant(self, op: Op, always_runs: bool) -> bool:
        if not self.varying.isdisjoint(op.operands):
            return False
        if not isinstance(op, fir.Load):
            return op.is_pure and not is_real_arithmetic(op)
        place = place_of(op.address, op.alias)
        if not op.is_plain or any(map(place.may_overlap, self._written)):
            return False
        return always_runs or is_readable(op.address, op.type.size, self._function)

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


def slice_of(values: list[Value], candidates: Container[Op]) -> list[Op]:
    """The candidates that the values are computed by, in an order in which they can run."""
    found: dict[Op, None] = {}

    def visit(value: Value) -> None:
        op = value.op
        if op is not None and op not in found and op in candidates:
            for operand in op.operands:
                visit(operand)
            found[op] = None

    for value in values:
        visit(value)
    return list(found)
