"""Strategies for innermost loops that LLVM's loop vectorizer leaves alone, or does badly."""

from collections.abc import Iterator

from ftn.ir.dialects import arith, fir
from ftn.ir.types import COMPLEX, F32, F64
from ftn.passes.analysis import cost
from ftn.passes.analysis.dependence import carried
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations import numbers, reductions, selection
from ftn.passes.loops.transformations.if_conversion import (
    conditional_elements,
    convert_stores,
    may_store_unchanged,
)
from ftn.passes.loops.transformations.skipping import only_work, skip_if_idle
from ftn.passes.loops.transformations.tiling import strip_mine
from ftn.passes.loops.transformations.unrolling import Jam, unroll_and_jam
from ftn.passes.loops.transformations.versioning import version

_LARGEST_PACKED = 200  # operations; a longer body is limited by its arithmetic
_LARGEST_WITH_A_COPY = 80
_PACKED_BYTES = 32
_MASKED_FROM = 32  # bytes in a vector
_SEARCHED = 64  # iterations in a strip
_ORDERINGS = ("lt", "le", "gt", "ge")
_PACKED_TYPES = {COMPLEX[F32], COMPLEX[F64]}


def reduce_extremes(site: Site, loop: fir.DoLoop) -> Draft | None:
    if not any(reductions.extremes(loop.body.ops)) or not is_plain(site.nest(loop)):
        return None
    draft = site.draft(loop)
    reductions.reduce_extremes(draft, draft.loop)
    draft.summary = "its running extreme is a reduction"
    return draft


def assume_numbers(site: Site, loop: fir.DoLoop) -> Draft | None:
    """In a short body, the tests for NaNs make the longest chain."""
    body = loop.body.ops
    if len(body) > _LARGEST_WITH_A_COPY or not any(map(numbers.tests_for_nan, body)):
        return None
    nest = site.nest(loop)
    if not is_plain(nest, (1, -1)) or not any(e.steps for e in numbers.running_extremes(nest)):
        return None
    draft = site.draft(loop)
    numbers.assume_numbers(draft, draft.loop)
    draft.summary = "its running extreme is tested for a NaN only once"
    return draft


def _follows_an_extreme(nest: Nest) -> bool:
    """Whether its work is under a comparison with a scalar that the work sets, as in MAXLOC."""
    condition = only_work(nest)
    test = condition.condition.op if condition else None
    while isinstance(test, arith.XorI):
        test = test.left.op
    if not isinstance(test, arith.CmpF | arith.CmpI) or test.predicate[1:] not in _ORDERINGS:
        return False
    compared = (value.op for value in test.operands)
    running = [op.address for op in compared if isinstance(op, fir.Load)]
    stores = (store.op for store in nest.stores if not nest.inputs(store.op.address))
    return any(op.address in running and op.operands[0] in test.operands for op in stores)


def search_in_strips(site: Site, loop: fir.DoLoop) -> Draft | None:
    """A new extreme is soon rare, so most strips can be passed over in vectors."""
    nest = site.nest(loop)
    if not is_plain(nest, (1, -1)) or not _follows_an_extreme(nest):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    version(
        draft, loop, lambda b: b.compare(">=", b.extent(*loop.operands), 2 * _SEARCHED)
    ).fallback = True
    strip_mine(draft, loop, _SEARCHED)
    skip_if_idle(draft, loop)
    loop.fallback = True
    draft.summary = "strips with no new extreme are passed over in vectors"
    return draft


def _gains_from_a_register(site: Site, nest: Nest, accesses: list[Access]) -> bool:
    """A load cannot take its value from a masked store, and only AVX-512 masks stores quickly."""
    first = next(access for access in accesses if access.is_store and access.is_conditional)
    later = (
        a for a in accesses if a.position > first.position and a.statement is not first.statement
    )
    return any(later) or (site.machine.vector_bytes < 64 and may_store_unchanged(nest, accesses))


def _meets_itself(nest: Nest) -> bool:
    """Whether iterations may share an element that is stored to. It is then not vectorized."""
    moving = (pair for pair in carried(nest) if nest.inputs(pair.source.op.address))
    return any(a.reference.array == b.reference.array for a, b in moving)


def avoid_masked_stores(site: Site, loop: fir.DoLoop) -> Draft | None:
    def wanted(nest: Nest) -> Iterator[list[Access]]:
        return (
            each for each in conditional_elements(nest) if _gains_from_a_register(site, nest, each)
        )

    nest = site.nest(loop)
    if loop.scalar or not any(wanted(nest)) or not is_plain(nest, (1, -1)):
        return None
    if _meets_itself(nest):
        return None
    draft = site.draft(loop)
    while (accesses := next(wanted(draft.nest(draft.loop)), None)) is not None:
        convert_stores(draft, draft.loop, accesses)
    draft.summary = "its conditional stores go through registers"
    return draft


def _chooses_subscripts(nest: Nest) -> bool:
    """Whether an element is loaded by an integer that comes from a condition."""
    stores = (store for store in nest.stores if store.is_conditional)
    chosen = {store.op.address for store in stores if not nest.inputs(store.op.address)}
    addresses = [access.op.address for access in nest.accesses if not access.is_store]
    return any(
        op.address in chosen if isinstance(op, fir.Load) else isinstance(op, fir.If | arith.Select)
        for op in slice_of(addresses, nest.around)
        if nest.varies(op.results[0])
    )


def avoid_gathers(site: Site, loop: fir.DoLoop) -> Draft | None:
    """For upwind schemes. Without masked loads, a choice of address is the quicker."""
    nest = site.nest(loop)
    if loop.scalar or site.machine.vector_bytes < _MASKED_FROM or not _chooses_subscripts(nest):
        return None
    if not is_plain(nest) or _meets_itself(nest):
        return None
    draft = site.draft(loop)
    selection.select_integers(draft, draft.loop)
    if not selection.choices(draft.nest(draft.loop)):
        return None
    selection.choose_elements(draft, draft.loop)
    draft.summary = "it chooses between elements, not subscripts"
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
