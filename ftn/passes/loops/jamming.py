"""`jam-loops`: does several iterations of an outer loop in one sweep of the loop inside it.

Where the inner loop updates the same array every time round the outer one, as in a matrix product,
each element is then loaded and stored once for several updates, still in their order.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value, clone, constant_of
from ftn.ir.effects import ANYWHERE
from ftn.ir.types import I64
from ftn.passes.loops.invariants import is_long_loop
from ftn.passes.loops.nest import Nest, is_straight
from ftn.passes.loops.rewriting import keep, rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_FACTOR = 4
_LARGEST_BODY = 60  # operations; a longer one is limited by its arithmetic


def _can_jam(nest: Nest, inner: Op) -> bool:
    if ANYWHERE in nest.written or any(map(nest.varies, inner.operands)):
        return False
    loads = (a for a in nest.accesses if not a.is_store and nest.is_written(a.place))
    is_reused = any(not nest.varies(load.address) for load in loads)
    return is_reused and nest.is_independent(inner.body.args[0])


def _jammed_body(builder: Builder, loop: Op, inner: Op, first: Value) -> None:
    position = loop.body.ops.index(inner)
    versions: list[dict[Value, Value]] = []
    for distance in range(_FACTOR):
        versions.append({loop.body.args[0]: builder.add(first, distance)})
        builder.ops += clone(loop.body.ops[:position], versions[-1])
    last = versions[-1]
    (sweep,) = clone([inner], last)
    sweep.body.ops[:0] = [
        op
        for version in versions[:-1]
        for op in clone(inner.body.ops, version | {inner.body.args[0]: sweep.body.args[0]})
    ]
    builder.ops += [sweep, *clone(loop.body.ops[position + 1 :], last)]


def _jam(loop: Op, builder: Builder) -> bool:
    inner_loops = [op for op in loop.body.ops if is_long_loop(op)]
    if len(inner_loops) != 1 or constant_of(loop.operands[2]) != 1 or not is_long_loop(loop):
        return False
    (inner,) = inner_loops
    others = [op for op in loop.body.ops if op is not inner] + inner.body.ops
    if len(others) > _LARGEST_BODY or any(op.regions for op in others) or not is_straight(others):
        return False
    if constant_of(inner.operands[2]) != 1 or not _can_jam(Nest(loop), inner):
        return False
    start, stop, step = loop.operands
    blocks = builder.div(builder.trip_count(start, stop, step), _FACTOR)
    rest = builder.add(builder.convert(start, I64), builder.mul(blocks, _FACTOR))
    loop.operands[0] = builder.convert(rest, start.type)
    with builder.loop(0, builder.sub(blocks, 1)) as block:
        first = builder.add(start, builder.convert(builder.mul(block, _FACTOR), start.type))
        _jammed_body(builder, loop, inner, first)
    keep(builder, loop)
    return True


def jam_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _jam)
