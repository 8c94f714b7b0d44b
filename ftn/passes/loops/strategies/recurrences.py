"""A strategy for loops that run as fast as one chain of operations: shorten that chain."""

from collections import Counter

from ftn.ir.core import Op, Value, walk
from ftn.ir.dialects import arith, fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.scalar_replacement import (
    accumulators,
    forwarded,
    replace_scalars,
)
from ftn.passes.loops.transformations.unrolling import unroll_fully


def _feeds_itself(nest: Nest) -> bool:
    """Whether a value that passes through an array is computed from one that did."""
    flows = list(forwarded(nest))
    waiting = {load.op.result for _, load in flows}
    for op in nest.around if flows else ():
        if not waiting.isdisjoint(op.operands):
            waiting.update(op.results)
    return any(store.op.operands[0] in waiting for store, _ in flows) or any(accumulators(nest))


def _compare_carried_last(ops: list[Op], waiting: set[Value]) -> None:
    """`min(min(carried, a), b)` becomes `min(min(a, b), carried)`, which for integers is equal."""
    uses = Counter(operand for op in walk(ops) for operand in op.operands)
    for outer in list(ops):
        if waiting.isdisjoint(outer.operands):
            continue
        waiting.update(outer.results)
        if not isinstance(outer, arith.MinSI | arith.MaxSI):
            continue
        other, so_far = sorted(outer.operands, key=waiting.__contains__)
        inner = so_far.op
        if (
            inner not in ops
            or type(inner) is not type(outer)
            or uses[so_far] > 1
            or other in waiting
        ):
            continue
        assert inner is not None
        ready, carried = sorted(inner.operands, key=waiting.__contains__)
        if ready not in waiting:
            inner.operands, outer.operands = [ready, other], [so_far, carried]
            waiting.remove(so_far)
            ops.remove(inner)
            ops.insert(ops.index(outer), inner)


def _keep_chains_apart(draft: Draft, handing: list[fir.Store]) -> None:
    """LLVM would pack the quotients of two chains into a vector, and add shuffles to both."""
    for store in handing:
        if store.type.is_float:
            with draft.replacing(store) as b:
                store.value = b.llvm("arithmetic.fence", store.value, pure=True)
                b.append(store)


def keep_in_registers(site: Site, loop: fir.DoLoop) -> Draft | None:
    """LLVM sends such values through memory unless it knows the array's strides."""
    nest = site.nest(loop)
    arrays = (loads for loads, _ in cost.recurrences(nest) if loads[0].reference.subscripts)
    if not is_plain(nest, (1, -1)) or not any(arrays):
        return None
    has_short_loops = len(nest.loops) > 1
    if not has_short_loops and not _feeds_itself(nest):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    if has_short_loops:
        unroll_fully(loop.body)
        draft.tidy()
        if not _feeds_itself(draft.nest(loop)):
            return None
    handing = replace_scalars(draft, loop)
    slots = {store.address for store in handing}
    carried = {
        op.result for op in loop.body.ops if isinstance(op, fir.Load) and op.address in slots
    }
    _compare_carried_last(loop.body.ops, carried)
    if len(handing) > 1 and any(isinstance(op, arith.DivF) for op in loop.body.ops):
        _keep_chains_apart(draft, handing)
    draft.summary = "its recurrences are kept in registers"
    return draft
