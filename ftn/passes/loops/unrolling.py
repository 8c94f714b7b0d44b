"""`unroll-short-loops`: leaves no short loop in a long one, so that the long one can be vectorized.

LLVM is asked to unroll them. Those that only copy or fill are written out here, since it would
first make `v = x(:, i)` a block copy.
"""

from collections.abc import Callable

from ftn.ir.core import Op, Region, Value, clone, constant_of, substitute, walk
from ftn.ir.effects import PURE, STORES
from ftn.ir.folding import constant
from ftn.passes.loops.analysis.invariants import constant_trip_count, innermost_loops, is_long_loop
from ftn.passes.loops.analysis.shapes import unrolled_size
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_COPY = 24  # operations
_LARGEST_UNROLLED = 800


def _iterations(loop: Op, finals: dict[Value, Value]) -> list[Op]:
    start, _, step = (constant_of(bound) or 0 for bound in loop.operands)
    (index,), trips = loop.body.args, constant_trip_count(loop) or 0
    finals.update(dict.fromkeys(loop.results, constant(index.type, start + trips * step)))
    values = (constant(index.type, start + trip * step) for trip in range(trips))
    return [op for value in values for op in clone(loop.body.ops, {index: value})]


def write_out(region: Region, is_wanted: Callable[[Op], bool]) -> None:
    """Replace short loops by their iterations, inner ones first."""
    ops: list[Op] = []
    finals: dict[Value, Value] = {}
    for op in region.ops:
        for nested in op.regions:
            write_out(nested, is_wanted)
        is_short = op.name == "fir.do_loop" and not is_long_loop(op)
        ops += _iterations(op, finals) if is_short and is_wanted(op) else [op]
    region.ops = ops
    if finals:
        substitute(ops, finals)


def _only_moves(loop: Op) -> bool:
    body = loop.body.ops
    return len(body) <= _LARGEST_COPY and all(
        op.name == "fir.load"
        or op.name in STORES
        or (op.name in PURE and not op.result.type.is_float)
        for op in body
    )


def unroll_short_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for loop in innermost_loops(module):
        short = [op for op in walk(loop.body.ops) if op.name == "fir.do_loop"]
        if (
            short
            and "fallback" not in loop.attrs
            and unrolled_size(loop.body.ops) <= _LARGEST_UNROLLED
        ):
            for op in short:
                op.attrs["unrolled"] = True
            write_out(loop.body, _only_moves)
