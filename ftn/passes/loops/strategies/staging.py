"""A strategy for a loop that cannot be vectorized as a whole: it runs in stages, a strip at a time.

1. The conditions are evaluated for the strip, and the iterations that meet them are listed.
2. Divisions, roots and library functions are computed for those iterations, in vectors.
3. The rest runs in its order: the scattered stores and the recurrences.
"""

from ftn.ir.core import Op, Region, walk
from ftn.ir.dialects import fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.affine import unknowns
from ftn.passes.analysis.dependence import carried
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import CHANGING, Access, Nest
from ftn.passes.loops.draft import Draft, IllegalError
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.compaction import (
    MASK_BITS,
    compact,
    final_condition,
    unnest_condition,
)
from ftn.passes.loops.transformations.distribution import distribute
from ftn.passes.loops.transformations.expansion import privatize
from ftn.passes.loops.transformations.tiling import strip_mine
from ftn.passes.loops.transformations.unrolling import unroll_fully
from ftn.passes.loops.transformations.versioning import version

_WORTH_VECTORS = 2 * cost.DIVISION.occupancy
_WORTH_SELECTING = 24  # cycles of work under the condition, counting each operation as one


def _is_scattered(nest: Nest, store: Access) -> bool:
    """Whether its address comes from data."""
    forms = filter(None, store.reference.subscripts.values())
    parts = [store.reference.base, *(each for form in forms for each in unknowns(form))]
    sources = slice_of([part for part in parts if nest.varies(part)], nest.around)
    return any(not op.is_pure and nest.varies(op.results[0]) for op in sources)


def _resists_vectors(nest: Nest) -> bool:
    """Whether it scatters its stores, or an iteration may use the elements of an earlier one."""
    moving = [store for store in nest.stores if nest.varies(store.op.address)]
    if any(_is_scattered(nest, store) for store in moving):
        return True
    pairs = (pair for pair in carried(nest) if pair.source in moving or pair.sink in moving)
    return any(a.reference.array == b.reference.array for a, b in pairs)


def _adds_in_order(nest: Nest, work: Region) -> bool:
    """Whether the work adds to a sum that keeps its order, which LLVM cannot do under a mask."""
    inside = set(walk(work.ops))
    return any(store.op in inside for store, _ in cost.ordered_sums(nest))


def _is_worth_selecting(nest: Nest, work: Region) -> bool:
    """Whether the work is long, or appends to a list or a sum, which few iterations tend to do."""
    ops = list(walk(work.ops))
    appends = any(isinstance(op, fir.Store) and CHANGING in nest.inputs(op.address) for op in ops)
    is_long = sum(1 + cost.vector_saving(op) for op in ops) >= _WORTH_SELECTING
    return appends or is_long or _adds_in_order(nest, work)


def _conditions(nest: Nest) -> tuple[list[fir.If], Region]:
    """The nested IFs at the end of the body that are worth evaluating first, and their work."""
    conditions: list[fir.If] = []
    work = nest.loop.body
    while (found := final_condition(work)) and _is_worth_selecting(nest, found[1]):
        conditions.append(found[0])
        work = found[1]
    # If the tests make calls under conditions, vectors would make those in every iteration.
    selecting = set(walk(op for op in nest.loop.body.ops if op.regions)) - set(walk(work.ops))
    if any(cost.vector_saving(op) > cost.DIVISION.occupancy for op in selecting):
        return [], nest.loop.body
    return conditions, work


def _vector_work(nest: Nest, listing: list[Op]) -> tuple[list[Op], list[Op]]:
    """The slow operations that need nothing that the loop stores, with the arithmetic on their way.

    Before them come the operations that fetch their operands.
    """
    body = nest.loop.body.ops
    is_early: dict[Op, bool] = {}
    for op in body:
        inputs = (is_early.get(value.op, True) for value in op.operands if value.op)
        is_early[op] = op in listing or (nest.is_repeatable(op) and all(inputs))
    slow = [
        op.result
        for op in body
        if is_early[op] and cost.vector_saving(op) and nest.varies(op.result)
    ]
    needed = set(slice_of(slow, is_early))
    ops = [op for op in body if op in needed and op not in listing and nest.varies(op.result)]
    fetching: list[Op] = [op for op in ops if isinstance(op, fir.Load)]
    return fetching, [op for op in ops if not cost.is_cheap(nest, op)]


def _pinned(nest: Nest, ops: list[Op]) -> list[Op]:
    return [op for op in ops if not (cost.is_cheap(nest, op) or isinstance(op, fir.Alloca))]


def _distribute_slow_work(draft: Draft, loop: fir.DoLoop, listing: list[Op]) -> bool:
    """`listing` finds the iteration's index, if the loop has been compacted."""
    nest = draft.nest(loop)
    fetching, slow = _vector_work(nest, listing)
    if sum(map(cost.vector_saving, slow)) < (_WORTH_VECTORS if not listing else 1):
        loop.scalar = True
        return False
    # Fetched one by one into adjacent elements, the operands need no gathers.
    first = [op for op in loop.body.ops if op in listing or (listing and op in fetching)]
    rest = _pinned(nest, [op for op in loop.body.ops if op not in first and op not in slow])
    *before, vectors, after = distribute(
        draft, loop, [group for group in (first, slow, rest) if group]
    )
    vectors.lane_bits = min(max(op.result.type.bits for op in slow), 64)
    for each in (*before, after):
        each.scalar = True
    return True


def _staged(site: Site, original: fir.DoLoop, is_selective: bool) -> Draft | None:
    draft = site.draft(original)
    loop = draft.loop
    other = version(
        draft, loop, lambda b: b.compare(">=", b.extent(*loop.operands), cost.FEWEST_TRIPS)
    )
    other.fallback = True
    unroll_fully(loop.body)
    draft.tidy()
    privatize(draft, loop)
    conditions, _ = _conditions(draft.nest(loop)) if is_selective else ([], None)
    strip_mine(draft, loop, MASK_BITS)
    if not conditions:
        draft.summary = "distributed, so that its divisions and functions are vectorized"
        return draft if _distribute_slow_work(draft, loop, []) else None
    for depth in reversed(range(1, len(conditions))):
        unnest_condition(draft, loop, conditions[depth - 1])
    nest = draft.nest(loop)
    *before, last = loop.body.ops
    groups = [group for group in (_pinned(nest, before), [last]) if group]
    chosen, listing = compact(draft, distribute(draft, loop, groups)[-1])
    _distribute_slow_work(draft, chosen, listing)
    draft.summary = "the iterations that meet its conditions are listed first"
    return draft


def stage(site: Site, loop: fir.DoLoop) -> Draft | None:
    body = loop.body.ops
    if not (final_condition(loop.body) or any(map(cost.vector_saving, body))):
        return None
    nest = site.nest(loop)
    if not is_plain(nest):
        return None
    conditions, work = _conditions(nest)
    is_selective = any(nest.varies(each.condition) for each in conditions)
    resists = _resists_vectors(nest)
    if is_selective and (resists or _adds_in_order(nest, work)):
        try:
            return _staged(site, loop, is_selective=True)
        except IllegalError:
            if not resists:
                raise
    is_slow = sum(map(cost.vector_saving, body)) >= _WORTH_VECTORS
    return _staged(site, loop, is_selective=False) if resists and is_slow else None
