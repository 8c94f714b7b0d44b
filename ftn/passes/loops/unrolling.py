"""`unroll-copies`: writes out a short loop that only copies or fills, inside a long one.

LLVM would make `v = x(:, i)` a block copy, and could then not vectorize the loop around it.
"""

from collections.abc import Callable

from ftn.ir.builder import constant
from ftn.ir.core import Op, Region, Value, clone, constant_of, substitute, walk
from ftn.ir.effects import PURE, STORES
from ftn.passes.loops.invariants import constant_trip_count, is_long_loop
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_COPY = 24  # operations


def _iterations(loop: Op, finals: dict[Value, Value]) -> list[Op]:
    start, _, step = (constant_of(bound) or 0 for bound in loop.operands)
    (index,), trips = loop.body.args, constant_trip_count(loop) or 0
    finals.update(dict.fromkeys(loop.results, constant(index.type, start + trips * step)))
    values = (constant(index.type, start + trip * step) for trip in range(trips))
    return [op for value in values for op in clone(loop.body.ops, {index: value})]


def unroll_short_loops(region: Region, is_wanted: Callable[[Op], bool]) -> None:
    """Inner ones first."""
    ops: list[Op] = []
    finals: dict[Value, Value] = {}
    for op in region.ops:
        for nested in op.regions:
            unroll_short_loops(nested, is_wanted)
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


def unroll_copies(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for loop in filter(is_long_loop, walk(module.body.ops)):
        if not any(map(is_long_loop, walk(loop.body.ops))):
            unroll_short_loops(loop.body, _only_moves)
