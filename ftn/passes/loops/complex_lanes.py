"""`pack-complex`: computes on adjacent complex elements as they lie in memory.

LLVM's loop vectorizer would sort real and imaginary parts into vectors of their own and back,
which costs more than most complex arithmetic does.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, constant_of
from ftn.ir.effects import ANYWHERE
from ftn.ir.types import COMPLEX, F32, F64, I64
from ftn.passes.loops.analysis.invariants import is_long_loop
from ftn.passes.loops.analysis.nest import Nest, is_straight
from ftn.passes.loops.lanes import adjacent_lanes, is_adjacent, side_by_side
from ftn.passes.loops.rewriting import keep, rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_VECTOR_BYTES = 32
_LARGEST_BODY = 200  # operations; a longer one is limited by its arithmetic
_PACKED_TYPES = COMPLEX[F32], COMPLEX[F64]
_OBSTACLES = ("fir.call", "arith.divf", "arith.select")


def _lanes(loop: Op) -> int:
    """How many iterations fill a vector; 0 if the loop is not to be packed."""
    body = loop.body.ops
    if not any(op.name == "fir.aggregate" for op in body) or len(body) > _LARGEST_BODY:
        return 0
    if any(op.regions or op.name in _OBSTACLES for op in body) or not is_straight(body):
        return 0
    nest = Nest(loop)
    moving = [access for access in nest.accesses if nest.varies(access.address)]
    types = {access.type for access in moving if access.is_store}
    if len(types) != 1 or not types <= set(_PACKED_TYPES) or ANYWHERE in nest.written:
        return 0
    if not all(is_adjacent(nest, access) for access in moving):
        return 0
    return _VECTOR_BYTES // types.pop().size if nest.is_independent(nest.index) else 0


def _pack(loop: Op, b: Builder) -> bool:
    start, stop, step = loop.operands
    is_wanted = constant_of(step) == 1 and "fallback" not in loop.attrs and is_long_loop(loop)
    lanes = _lanes(loop) if is_wanted else 0
    if not lanes:
        return False
    vectors, first = b.div(b.trip_count(start, stop, step), lanes), b.convert(start, I64)
    with b.loop(0, b.sub(vectors, 1), fallback=True, lanes=lanes) as vector:
        side_by_side(b, loop, adjacent_lanes(b.add(first, b.mul(vector, lanes)), lanes))
    loop.operands[0] = b.convert(b.add(first, b.mul(vectors, lanes)), start.type)
    loop.attrs["fallback"] = True
    keep(b, loop)
    return True


def pack_complex(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _pack)
