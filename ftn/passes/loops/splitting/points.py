"""`skip-points`: runs a loop on either side of the one iteration that differs from the others.

That is where `j == i` in a sum over the other particles, or where an update reaches the pivot that
it reads. On each side the test is known and the pivot is loaded once, so the loop is vectorized.
"""

from typing import NamedTuple

from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import Op, Value, clone, substitute
from ftn.ir.types import I64
from ftn.passes.loops.analysis.invariants import Invariants
from ftn.passes.loops.analysis.nest import Nest, offset_from
from ftn.passes.loops.analysis.shapes import is_plain_innermost
from ftn.passes.loops.splitting.parts import split_in_three, split_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_EQUALITIES = {"eq": FALSE, "ne": TRUE}  # away from the point


class _Point(NamedTuple):
    """Where the index plus the offset equals the value."""

    value: Value
    offset: int


def _tests(nest: Nest) -> dict[Op, _Point]:
    return {
        op: _Point(fixed, offset)
        for op in nest.loop.body.ops
        if op.name == "arith.cmpi" and op.attrs["predicate"] in _EQUALITIES
        for moving, fixed in (op.operands, op.operands[::-1])
        if (offset := offset_from(moving, nest.index)) is not None and not nest.inputs(fixed)
    }


def _pivots(nest: Nest) -> dict[Op, _Point]:
    """Loads of a fixed element, of which a single iteration may store to it."""
    pivots = {}
    for load in nest.accesses:
        if load.is_store or not load.always or nest.inputs(load.address):
            continue
        stores = [access for access in nest.touching(load.place) if access.is_store]
        subscripts = dict(nest.dimensions(load))
        for dimension, offset in nest.shared_slices(stores, nest.index) if stores else ():
            value = subscripts.get(dimension)
            if value is not None and not nest.is_beyond(value, nest.index, offset):
                pivots[load.op] = _Point(value, offset)
    return pivots


def _skip(function: Op, loop: Op, b: Builder) -> bool:
    if not is_plain_innermost(loop):
        return False
    nest = Nest(loop)
    if not _tests(nest) and not _pivots(nest):
        return False
    (side,) = clone([loop], {})
    invariants = Invariants(side, function).take_from(side)
    nest = Nest(side)
    tests, pivots = _tests(nest), _pivots(nest)
    points = {*tests.values(), *pivots.values()}
    own = set(side.body.ops)
    needed = (*(point.value for point in points), *(load.operands[0] for load in pivots))
    if len({(*nest.anchored(value), offset) for value, offset in points}) != 1:
        return False
    if any(value.op in own for value in needed):
        return False
    substitute(side.body.ops, {op.result: _EQUALITIES[op.attrs["predicate"]] for op in tests})
    side.body.ops = [op for op in side.body.ops if op not in pivots]

    def find_point(start: Value, stop: Value) -> tuple[Value, Value]:
        b.ops += invariants
        value, offset = next(iter((tests | pivots).values()))
        at = b.max(b.min(b.convert(value, I64), b.add(stop, offset + 1)), b.add(start, offset - 1))
        at = b.sub(at, offset)
        return b.max(at, start), b.min(at, stop)

    split_in_three(b, loop, find_point, middle=[loop], sides=[*pivots, side])
    return True


def skip_points(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    split_loops(module, options, _skip)
