"""Strategies that leave an innermost loop as it is, and advise LLVM on it."""

from ftn.ir.core import Op, Region
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import Jump, is_local
from ftn.passes.analysis import cost
from ftn.passes.analysis.dependence import carried_in
from ftn.passes.analysis.invariance import is_real_arithmetic, slice_of
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.unrolling import iterations

_LARGEST_COPY = 24  # operations
_LARGEST_UNROLLED = 800
_LARGEST_UNSWITCHED = 100
_CHEAP_TERM = 2  # cycles, which the quickest processors take for an addition


def _only_moves(loop: fir.DoLoop) -> bool:
    body = loop.body.ops
    moves = (
        isinstance(op, fir.Access) or (op.is_pure and not is_real_arithmetic(op)) for op in body
    )
    return len(body) <= _LARGEST_COPY and all(moves)


def _unroll(region: Region) -> None:
    ops: list[Op] = []
    for op in region.ops:
        for nested in op.regions:
            _unroll(nested)
        if isinstance(op, fir.DoLoop):
            op.unrolled = True
        ops += iterations(op) if isinstance(op, fir.DoLoop) and _only_moves(op) else [op]
    region.ops = ops


def unroll_short_loops(site: Site, loop: fir.DoLoop) -> None:
    """With none left in it, the long loop can be vectorized.

    Those that only copy or fill are written out here: LLVM would first make them block copies.
    """
    if len(site.nest(loop).loops) > 1 and cost.size(loop.body.ops) <= _LARGEST_UNROLLED:
        _unroll(loop.body)
        del site.nests[loop]


def prove_independence(site: Site, loop: fir.DoLoop) -> None:
    """Mark the accesses that meet only within an iteration.

    LLVM would compare whole ranges of addresses at run time, and a row and a column share those.
    It trusts the marks only if what is left unmarked has become registers.
    """
    nest = site.nest(loop)
    arrays = [group for group in nest.groups if not nest.is_own_storage(group[0])]
    is_needed = any(len({access.op.address for access in group}) > 1 for group in arrays)
    if loop.scalar or loop.independent or not is_needed or not is_plain(nest, (1, -1)):
        return
    doubtful = (g for g in nest.groups if g not in arrays or any(carried_in(nest, g)))
    unproven = {access for group in doubtful for access in group}
    proven = [access for access in nest.accesses if access not in unproven]
    if any(access.is_store for access in proven):
        loop.proven = True
        for access in proven:
            access.op.proven = True


def _tune_ordered_sums(nest: Nest) -> None:
    """Such a sum runs as fast as one addition follows another.

    Fusing the addition with the product before it would lengthen that chain. Nor does it pay to
    gather the terms into vectors, or to compute cheap ones there, only to take them apart again.
    """
    additions = [addition for _, chain in cost.ordered_sums(nest) for addition in chain]
    for addition in additions:
        addition.unfused = True
    addresses = [access.op.address for access in nest.accesses if not access.is_store]
    feeding = slice_of(addresses if additions else [], nest.around)
    gathers = any(isinstance(op, fir.Load) and nest.varies(op.address) for op in feeding)
    is_cheap = cost.work_time(nest) <= _CHEAP_TERM * len(additions)
    if is_cheap or (
        gathers and not any(isinstance(op, fir.Call | arith.DivF) for op in nest.around)
    ):
        nest.loop.scalar = True
    elif additions:
        nest.loop.one_vector = True


def _accumulates(nest: Nest) -> bool:
    read = set()
    for access in nest.accesses:
        address = access.op.address
        if not access.is_store:
            read.add(address)
        elif address in read and nest.index not in nest.inputs(address):
            return True
    return False


def _is_worth_unswitching(nest: Nest) -> bool:
    """Whether it is small, and makes several tests, such as PRESENT, that never change."""
    tests = (op for op in nest.around if isinstance(op, fir.If) and not nest.inputs(op.condition))
    return len(nest.around) <= _LARGEST_UNSWITCHED and len(list(tests)) >= 2


def tune(site: Site, loop: fir.DoLoop) -> None:
    """Correct LLVM's choices of interleaving, unrolling, fusing and unswitching."""
    nest, options = site.nest(loop), site.options
    stores = [store for store in nest.stores if not is_local(store.op.address)]
    if not loop.lane_bits and cost.is_mostly_gathered(nest):
        loop.scalar = True
    if not _accumulates(nest):
        # Several vectors at a time are no faster, and leave more of a short row to the remainder.
        # Masked stores, though, are slow enough on some processors for that to pay.
        if not loop.scalar and not any(store.is_conditional for store in stores):
            loop.one_vector = True
    elif not options.fast_math and not any(op.regions for op in loop.body.ops):
        _tune_ordered_sums(nest)
    if stores and any(isinstance(op, Jump) for op in nest.around):
        # As in insertion sort. Unrolled, the loop would need a register for each of its exits.
        loop.rolled = True
    if options.opt_level >= 3 and _is_worth_unswitching(nest):
        site.function.unswitch_more = True
