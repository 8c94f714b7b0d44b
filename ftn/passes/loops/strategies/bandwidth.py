"""Strategies for loops whose speed is set by memory."""

from ftn.ir.dialects import fir
from ftn.ir.effects import is_local, root_of
from ftn.ir.types import F32, F64
from ftn.passes.analysis import cost
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.streaming import stream

_LARGEST_STREAMED = 40  # operations; a longer body is limited by its arithmetic
_BEYOND_CACHE = 1.5  # times the last level


def _filling_store(nest: Nest) -> Access | None:
    """The one store, if it fills a one-dimensional array that the loop never reads."""
    stores = [store for store in nest.stores if nest.inputs(store.op.address)]
    loads = (access.op for access in nest.accesses if not access.is_store)
    if len(stores) != 1 or not nest.unchanged_loads.issuperset(loads):
        return None
    (store,) = stores
    value, reference = store.op.operands[0], store.reference
    if value.type not in (F32, F64) or not nest.inputs(value):
        return None  # a plain fill is left to the C library
    is_whole = len(reference.subscripts) == 1 and not is_local(root_of(reference.base))
    return store if is_whole and cost.is_adjacent(nest, store) else None


def stream_stores(site: Site, loop: fir.DoLoop) -> Draft | None:
    """For arrays too large for any cache, this saves a quarter of the traffic of `a = b + s*c`."""
    body = loop.body.ops
    if len(body) > _LARGEST_STREAMED or any(op.regions or isinstance(op, fir.Call) for op in body):
        return None
    nest = site.nest(loop)
    store = _filling_store(nest) if is_plain(nest) else None
    if store is None:
        return None
    arrays = {access.reference.base for access in nest.accesses if nest.inputs(access.op.address)}
    fewest = int(_BEYOND_CACHE * site.machine.level3_bytes) // (len(arrays) * store.op.type.size)
    if (nest.forms.most_trips(loop) or fewest) < fewest:
        return None
    draft = site.draft(loop)
    loop, store = draft.loop, _filling_store(draft.nest(draft.loop))
    if store is None:
        return None
    with draft.replacing(loop) as b:
        is_large = b.compare(">=", b.extent(*loop.operands), fewest)
        b.append(loop)
    (store,) = (each for each in draft.nest(loop).stores if each.op is store.op)
    stream(draft, loop, store, site.machine.line_bytes, is_large)
    draft.summary = f"from {fewest} iterations, it stores past the caches"
    return draft
