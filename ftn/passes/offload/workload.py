"""Whether a kernel is worth waking the other cores for."""

from ftn.ir.builder import ONE, ZERO, Builder
from ftn.ir.core import Op, Region, Value, clone, walk
from ftn.ir.dialects import cf, fir, hlfir, par
from ftn.ir.effects import is_pure_call
from ftn.ir.types import I64
from ftn.passes.analysis.cost import time_of

# The estimate is computed at run time, in integers, so it counts fractions of a cycle.
_UNITS_PER_CYCLE = 4
_WORTHWHILE = 10_000 * _UNITS_PER_CYCLE  # about what a fork and a join cost


class _UnknownError(Exception):
    """The work depends on what only the kernel finds out."""


def is_small(b: Builder, body: Region) -> Value | None:
    """A test, emitted before the region, of whether it has little work; None if that is unknown."""
    inside: set[Value] = set()
    for op in walk(body.ops):
        if isinstance(op, cf.Mark | fir.BlockWrite) or (
            isinstance(op, fir.Call) and not is_pure_call(op)
        ):
            return None
        inside.update(op.results, *(region.args for region in op.regions))
    estimate = Region()
    try:
        with b.inside(estimate):
            answer = b.compare("<", _work(b, body, inside), _WORTHWHILE)
    except _UnknownError:
        return None
    b.ops += estimate.ops
    return answer


def _outside(b: Builder, value: Value, inside: set[Value]) -> Value:
    if value not in inside:
        return value
    if value.op is None or not value.op.is_pure:
        raise _UnknownError
    values = {operand: _outside(b, operand, inside) for operand in value.op.operands}
    b.ops += clone([value.op], values)
    return values[value]


def _repetitions(b: Builder, op: Op, inside: set[Value]) -> list[Value]:
    if isinstance(op, hlfir.Elemental):
        return [_outside(b, extent, inside) for extent in op.extents]
    depth = len(op.body.args) if isinstance(op, par.Loop | fir.DoLoop) else 0
    bounds = [_outside(b, value, inside) for value in op.operands[: 3 * depth]]
    return [b.trip_count(*bounds[3 * level : 3 * level + 3]) for level in range(depth)]


def _work(b: Builder, region: Region, inside: set[Value]) -> Value:
    """It saturates at what is worthwhile, so that nothing overflows."""
    cycles = sum(time_of(op).occupancy for op in region.ops)
    total = b.convert(round(cycles * _UNITS_PER_CYCLE), I64)
    for op in region.ops:
        if op.regions:
            work: Value = ZERO
            for nested in op.regions:
                work = b.add(work, _work(b, nested, inside))
            for count in _repetitions(b, op, inside):
                work = b.min(b.mul(b.max(work, ONE), b.min(count, _WORTHWHILE)), _WORTHWHILE)
            total = b.add(total, work)
    return total
