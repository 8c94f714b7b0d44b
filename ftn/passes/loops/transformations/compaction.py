"""Compaction: a loop whose work is under a condition runs only over the iterations that meet it.

    do i = first, first + 63             mask = the bits of c(first:first + 63)
      if (c(i)) call work(i)      =>     do k = 1, popcnt(mask)
    end do                                 call work(first + trailz(mask))
                                           mask = iand(mask, mask - 1)

No branch is left to mispredict, and the work can be distributed like any other loop's. It is legal
if the work cannot change the condition.
"""

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import FALSE, ONE, TRUE
from ftn.ir.core import Op, Region, Value, clone, constant_of, free_values
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1, I64
from ftn.passes.analysis.cost import is_cheap
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import CHANGING
from ftn.passes.loops.draft import Draft, IllegalError, at_index, require, zero_of

MASK_BITS = 64


def final_condition(region: Region) -> tuple[fir.If, Region] | None:
    """The IF with one branch that the region ends in, and that branch."""
    last = region.ops[-1] if region.ops else None
    filled = [branch for branch in last.regions if branch.ops] if isinstance(last, fir.If) else []
    return (last, filled[0]) if isinstance(last, fir.If) and len(filled) == 1 else None


def _guarded(region: Region) -> tuple[fir.If, Region]:
    found = final_condition(region)
    if found is None:
        raise IllegalError("it does not end in a condition")
    return found


def unnest_condition(draft: Draft, loop: fir.DoLoop, outer: fir.If) -> None:
    """`if (a) then; P; if (b) W; end if` becomes `if (a) P; if (a .and. b) W`. Always legal."""
    nest = draft.nest(loop)
    _, branch = _guarded(Region(ops=[outer]))
    inner, work = _guarded(branch)
    prefix = set(branch.ops)
    cheap = {op for op in prefix if is_cheap(nest, op)}
    work.ops[:0] = slice_of(free_values(work), cheap)  # these are computed again
    with draft.replacing(outer) as b:
        storage = [op for op in branch.ops if isinstance(op, fir.Alloca)]
        b.ops += storage
        branch.ops = [op for op in branch.ops[:-1] if op not in storage]
        given = [
            value for value in free_values(work) if value.op in prefix and value.op not in storage
        ]
        outer.results = [Value(type, outer) for type in (I1, *(value.type for value in given))]
        with b.inside(branch):
            holds = inner.condition if work is inner.body else b.not_(inner.condition)
            b.op(fir.Result, [holds, *given])
        with b.inside(outer.regions[branch is outer.body]):
            b.op(fir.Result, [FALSE, *(zero_of(b, value.type) for value in given)])
        b.append(outer)
        with b.if_(outer.results[0]):
            b.ops += clone(work.ops, dict(zip(given, outer.results[1:], strict=True)))


def compact(draft: Draft, loop: fir.DoLoop) -> tuple[fir.DoLoop, list[Op]]:
    """Gives the loop over the chosen iterations, and the operations in it that find the next."""
    nest = draft.nest(loop)
    condition, work = _guarded(loop.body)
    before = loop.body.ops[:-1]
    is_bare = all(nest.is_repeatable(op) or isinstance(op, fir.Alloca) for op in before)
    require(
        is_bare and CHANGING not in nest.inputs(condition.condition), "its condition may change"
    )
    trips = nest.forms.most_trips(loop)
    require(
        constant_of(loop.step) == 1 and trips is not None and trips <= MASK_BITS, "it is too long"
    )
    with draft.replacing(loop) as b:
        mask, alias = b.alloca(I64.size), temporary_class("mask")
        b.store(0, mask, alias)
        with b.loop(loop.start, loop.stop) as index:
            (holds,) = at_index(b, nest, [condition.condition], index)
            holds = holds if work is condition.body else b.not_(holds)
            bit = b.binary(arith.ShLI, b.convert(holds, I64), b.sub(index, loop.start))
            b.store(b.or_(b.load(I64, mask, alias), bit), mask, alias)
        count = b.min(b.llvm("ctpop", b.load(I64, mask, alias)), MASK_BITS)
        chosen = b.append(fir.DoLoop(loop.loc, [ONE, count, ONE], (), [Region([I64])]))
        with b.inside(chosen.body):
            left = b.load(I64, mask, alias)
            b.store(b.and_(left, b.sub(left, 1, wraps=True)), mask, alias)
            position = b.llvm("cttz", left, TRUE)
            listing = list(b.ops)
            index = b.add(loop.start, position)
            b.ops += clone([*before, *work.ops], {loop.index: index})
    return chosen, listing
