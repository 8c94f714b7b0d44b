"""Which innermost loops are plain enough to be taken apart."""

from ftn.ir.core import Op, constant_of
from ftn.ir.effects import ANYWHERE, places_written
from ftn.passes.loops.analysis.invariants import constant_trip_count, is_long_loop
from ftn.passes.loops.analysis.nest import is_straight

FEWEST_TRIPS = 12  # for which setting up several loops pays
_LARGEST_BODY = 600  # operations, once its short loops are unrolled


def unrolled_size(ops: list[Op]) -> int:
    """Of code that has no long loop."""
    size = 0
    for op in ops:
        times = constant_trip_count(op) if op.name == "fir.do_loop" else 1
        size += 1 + (times or 0) * sum(unrolled_size(region.ops) for region in op.regions)
    return size


def is_plain_innermost(loop: Op, steps: tuple[int, ...] = (1,)) -> bool:
    """It is long, runs to its end, and writes memory only by plain stores."""
    body, (start, _, step) = loop.body.ops, loop.operands
    if constant_of(step) not in steps or start.type.bits not in (32, 64) or not is_long_loop(loop):
        return False
    if "fallback" in loop.attrs or (constant_trip_count(loop) or FEWEST_TRIPS) < FEWEST_TRIPS:
        return False
    is_small = is_straight(body) and 0 < unrolled_size(body) <= _LARGEST_BODY
    return is_small and ANYWHERE not in places_written(body)
