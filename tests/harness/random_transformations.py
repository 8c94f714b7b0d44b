"""Strategies that apply loop transformations at random, paying or not.

Whatever a transformation does not refuse must leave a program's results as they were.
"""

import random

from ftn.ir.builder import as_value
from ftn.ir.core import Region, find, free_values
from ftn.ir.dialects import arith, fir
from ftn.passes.analysis import cost
from ftn.passes.loops.draft import IllegalError
from ftn.passes.loops.planner import Offered, Strategy
from ftn.passes.loops.strategies.locality import sink
from ftn.passes.loops.transformations import (
    compaction,
    distribution,
    if_conversion,
    induction,
    splitting,
    unrolling,
)
from ftn.passes.loops.transformations.expansion import privatize
from ftn.passes.loops.transformations.interchange import interchange
from ftn.passes.loops.transformations.scalar_replacement import replace_scalars
from ftn.passes.loops.transformations.skewing import skew
from ftn.passes.loops.transformations.skipping import skip_if_idle
from ftn.passes.loops.transformations.tiling import strip_mine
from ftn.support.linear import Linear

_LARGEST = 400  # operations


def _statements(r, nest):
    """Operations that must be in a group, and some that need not."""
    ops = (op for op in nest.loop.body.ops if not isinstance(op, fir.Alloca))
    return [op for op in ops if not nest.is_repeatable(op) or r.random() < 0.1]


def _shuffled(r, ops):
    """Any order in which each value is computed before it is used."""
    waiting, order = list(ops), []
    inputs = {op: {value.op for value in free_values(Region(ops=[op]))} for op in ops}
    while waiting:
        ready = [op for op in waiting if inputs[op].isdisjoint(waiting)]
        order.append(ready[0] if r.random() < 0.6 else r.choice(ready))
        waiting.remove(order[-1])
    return order


def _distribute(r, draft, loop):
    strip_mine(draft, loop, r.choice([3, 16]))
    nest = draft.nest(loop)
    pinned = _statements(r, nest)
    order = [op for op in _shuffled(r, loop.body.ops) if op in pinned]
    cut = r.randrange(len(order) + 1)
    groups = [[op for op in pinned if op in part] for part in (order[:cut], order[cut:])]
    distribution.distribute(draft, loop, groups)


def _reorder(r, draft, loop):
    distribution.reorder(draft, loop, _shuffled(r, loop.body.ops))


def _fuse(r, draft, loop):
    inner = cost.long_loops(loop.body.ops)
    if len(inner) < 2:
        raise IllegalError("it holds no two loops")
    distribution.fuse(draft, *inner[:2])


def _interchange(r, draft, loop):
    interchange(draft, loop)


def _sink(r, draft, loop):
    sink(draft, loop)


def _skew(r, draft, loop):
    for inner in cost.long_loops(loop.body.ops):
        skew(draft, inner, Linear.of(loop.index) * r.choice([1, 1, 2, -1]) + r.randrange(2))


def _tile(r, draft, loop):
    for inner in cost.long_loops(loop.body.ops):
        strip_mine(draft, inner, r.choice([2, 5]))
    draft.tidy()
    interchange(draft, loop)


def _jam(r, draft, loop):
    jam = unrolling.Jam(r.choice([2, 3]), r.random() < 0.3, r.random() < 0.3)
    unrolling.unroll_and_jam(draft, loop, jam)


def _restrict(r, draft, loop):
    nest = draft.nest(loop)
    index, start, stop = (nest.forms[value] for value in (loop.index, loop.start, loop.stop))
    facts = [index - start - r.randrange(4), stop - index - r.randrange(4), index - 5, -index + 9]
    splitting.restrict(draft, loop, r.sample(facts, 2))
    splitting.settle(draft, loop)


def _segment(r, draft, loop):
    nest = draft.nest(loop)
    tests = [op for op in find(arith.CmpI, loop.body.ops) if splitting.seams_of(nest, op)]
    pivots = [access for access in nest.accesses if splitting.pivot_seams(nest, access)]
    if not tests and not pivots:
        raise IllegalError("it has no seams")
    splitting.segment(draft, loop, tests + pivots)


def _compact(r, draft, loop):
    strip_mine(draft, loop, r.choice([7, 64]))
    *before, last = loop.body.ops
    found = compaction.final_condition(loop.body)
    if found and compaction.final_condition(found[1]):
        compaction.unnest_condition(draft, loop, last)
        *before, last = loop.body.ops
    pinned = [op for op in _statements(r, draft.nest(loop)) if op in before]
    compaction.compact(draft, distribution.distribute(draft, loop, [pinned, [last]])[1])


def _convert_stores(r, draft, loop):
    accesses = next(if_conversion.conditional_elements(draft.nest(loop)), None)
    if accesses is None:
        raise IllegalError("it has no conditional store")
    if_conversion.convert_stores(draft, loop, accesses)


def _skip(r, draft, loop):
    strip_mine(draft, loop, 4)
    skip_if_idle(draft, loop)


def _substitute(r, draft, loop):
    if not any(induction.wrap_arounds(draft.nest(loop))):
        raise IllegalError("it has no wrap-around scalar")
    induction.substitute_wrap_arounds(draft, loop)


def _replace_scalars(r, draft, loop):
    replace_scalars(draft, loop)


def _unroll_short_loops(r, draft, loop):
    unrolling.unroll_fully(loop.body)


def _reverse_bounds(r, draft, loop):
    """Not a transformation: a wrong one, to show that the comparison would notice."""
    loop.start, loop.stop, loop.step = loop.stop, loop.start, as_value(-1)


OUTER = [_fuse, _interchange, _sink, _skew, _tile, _jam, _jam, _distribute, _reorder, _restrict]
INNERMOST = [
    *(_distribute, _reorder, _jam, _restrict, _segment, _compact, _replace_scalars),
    *(_unroll_short_loops, _convert_stores, _skip, _substitute),
]
WRONG = [_reverse_bounds]


def strategies(seed, innermost=INNERMOST):
    r = random.Random(seed)

    def strategy(offered, choices):
        def plan(site, loop):
            if cost.size([loop]) > _LARGEST or r.random() < 0.2:
                return None
            for transformation in r.sample(choices, min(4, len(choices))):
                draft = site.draft(loop)
                try:
                    draft.nest(draft.loop)
                    if r.random() < 0.7:
                        draft.enter(draft.loop)
                        privatize(draft, draft.loop)
                    if not draft.loop.body.ops:
                        return None
                    transformation(r, draft, draft.loop)
                except IllegalError:
                    continue
                draft.summary = transformation.__name__
                return draft
            return None

        return Strategy("random", "transformed", offered, 2, plan)

    outer, inner = strategy(Offered.OUTER, OUTER), strategy(Offered.INNERMOST, innermost)
    return [outer, inner, outer, outer, inner]
