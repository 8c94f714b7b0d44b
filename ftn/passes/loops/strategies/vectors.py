"""Strategies for innermost loops that LLVM's loop vectorizer leaves alone, or does badly."""

from ftn.ir.dialects import arith, fir
from ftn.ir.types import COMPLEX, F32, F64
from ftn.passes.analysis import cost
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations import reductions
from ftn.passes.loops.transformations.unrolling import Jam, unroll_and_jam

_LARGEST_PACKED = 200  # operations; a longer body is limited by its arithmetic
_PACKED_BYTES = 32
_PACKED_TYPES = {COMPLEX[F32], COMPLEX[F64]}


def reduce_extremes(site: Site, loop: fir.DoLoop) -> Draft | None:
    if not any(reductions.extremes(loop.body.ops)) or not is_plain(site.nest(loop)):
        return None
    draft = site.draft(loop)
    reductions.reduce_extremes(draft, draft.loop)
    draft.summary = "its running extreme is a reduction"
    return draft


def pack_complex(site: Site, loop: fir.DoLoop) -> Draft | None:
    """Adjacent complex elements are computed side by side, as they lie in memory.

    The loop vectorizer would sort real and imaginary parts into vectors of their own and back,
    which costs more than most complex arithmetic does.
    """
    body = loop.body.ops
    if len(body) > _LARGEST_PACKED or not any(isinstance(op, fir.Aggregate) for op in body):
        return None
    if any(op.regions or isinstance(op, fir.Call | arith.DivF | arith.Select) for op in body):
        return None
    nest = site.nest(loop)
    moving = [access for access in nest.accesses if nest.varies(access.op.address)]
    types = {access.op.type for access in moving if access.is_store}
    if not is_plain(nest) or len(types) != 1 or not types <= _PACKED_TYPES:
        return None
    if not all(cost.is_adjacent(nest, access) for access in moving) or any(cost.recurrences(nest)):
        return None
    draft, lanes = site.draft(loop), _PACKED_BYTES // types.pop().size
    packed, rest = unroll_and_jam(draft, draft.loop, Jam(lanes, is_interleaved=True))
    packed.fallback, packed.lanes, rest.fallback = True, lanes, True
    draft.summary = f"{lanes} complex elements are computed side by side"
    return draft
