"""Loop distribution: gives each group of statements a loop of its own. Fusion is the reverse.

    do i = 2, n                     do i = 2, n
      s(i) = s(i-1) + a(i)            s(i) = s(i-1) + a(i)
      b(i) = sqrt(s(i))       =>    end do
    end do                          do i = 2, n        ! this one vectorizes
                                      b(i) = sqrt(s(i))
                                    end do

Either is legal if, in the single loop, no dependence leads from a later group to an earlier one.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from ftn.ir.core import Op, Region, Value, clone, free_values, substitute
from ftn.ir.dialects import fir
from ftn.ir.effects import root_of
from ftn.ir.types import I64
from ftn.passes.analysis.dependence import SAME, Dependence, carried, conflicts, may_meet
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft, forbid, require
from ftn.passes.loops.transformations.expansion import Expansion

# Operations of a loop's body, in their order. One that is in no group is computed where it is used.
Groups = Sequence[Sequence[Op]]


def _numbers(groups: Groups) -> dict[Op, int]:
    return {op: number for number, group in enumerate(groups) for op in group}


def backward_dependences(nest: Nest, groups: Groups) -> Iterator[Dependence]:
    numbers = _numbers(groups)

    def is_backward(pair: Dependence) -> bool:
        return numbers[pair.sink.statement] < numbers[pair.source.statement]

    yield from filter(is_backward, carried(nest))
    if list(numbers) != [op for op in nest.loop.body.ops if op in numbers]:
        for pair in (pair for group in nest.groups for pair in conflicts(group)):
            is_in_order = pair.source.position < pair.sink.position
            if is_in_order and is_backward(pair) and may_meet(nest, *pair, SAME):
                yield pair


def _with_inputs(loop: fir.DoLoop, group: Sequence[Op], loose: set[Op]) -> list[Op]:
    """The group, with those operations in no group (`loose`) that it needs, apart from storage."""
    needed = {*group, *slice_of(free_values(Region(ops=list(group))), loose)}
    return [op for op in loop.body.ops if op in needed and not isinstance(op, fir.Alloca)]


def _own_inputs(loop: fir.DoLoop, ops: list[Op]) -> list[Value]:
    """What they take from the rest of the loop's body."""
    body = set(loop.body.ops)
    return [value for value in free_values(Region(ops=ops)) if value.op in body]


def shared_values(loop: fir.DoLoop, groups: Groups) -> list[Value]:
    """What more than one group uses, be it a value or storage. Distribution must expand these."""
    loose = set(loop.body.ops).difference(*groups)
    users: dict[Value, int] = {}
    for group in groups:
        for value in _own_inputs(loop, _with_inputs(loop, group, loose)):
            users[value] = users.get(value, 0) + 1
    return [v for v, count in users.items() if count > 1 or not isinstance(v.op, fir.Alloca)]


def distribute(draft: Draft, loop: fir.DoLoop, groups: Groups) -> list[fir.DoLoop]:
    """Gives a loop for each group."""
    nest, numbers = draft.nest(loop), _numbers(groups)
    loose = set(loop.body.ops).difference(numbers)
    require(
        all(nest.is_repeatable(op) or isinstance(op, fir.Alloca) for op in loose),
        "a statement is in no group",
    )
    forbid(next(backward_dependences(nest, groups), None))
    parts = [_with_inputs(loop, group, loose) for group in groups]
    for number, ops in enumerate(parts):
        sources = (numbers.get(value.op, 0) for value in _own_inputs(loop, ops) if value.op)
        require(max(sources, default=0) <= number, "a value is used before it is computed")
    shared, arrays, loops = shared_values(loop, groups), Expansion(draft, loop), []
    roots = {root_of(value) for value in shared}.difference(shared)
    require(
        not any(isinstance(root.op, fir.Alloca) and root.op in nest.around for root in roots),
        "an address would outlive its storage",
    )
    with draft.replacing(loop) as b:
        for value in shared:
            arrays.add(
                b, value, value.op.size if isinstance(value.op, fir.Alloca) else value.type.size
            )
        for ops in parts:
            body = Region([I64])
            loops.append(b.append(fir.DoLoop(loop.loc, [*loop.operands], (), [body], **loop.attrs)))
            with b.inside(body) as (index,):
                copies = {loop.index: index}
                for value in _own_inputs(loop, ops):
                    if not isinstance(value.op, fir.Alloca):
                        copies[value] = arrays.load(b, value, index)
                    elif value in shared:
                        copies[value] = arrays.element(b, value, value.op.size, index)
                    else:
                        b.ops += clone([value.op], copies)
                b.ops += clone(ops, copies)
                for value in (result for op in ops for result in op.results if result in shared):
                    arrays.store(b, value, copies[value], index)
    return loops


def next_loop(ops: list[Op], position: int, nest: Nest) -> fir.DoLoop | None:
    """The loop after that of the nest, if all that lies between them could come before both."""
    for op in islice(ops, position + 1, None):
        if isinstance(op, fir.DoLoop):
            return op
        is_read = isinstance(op, fir.Load) and op.is_plain
        is_changed = isinstance(op, fir.Load) and nest.may_write(op)
        if not (op.is_pure or is_read) or is_changed:
            break
    return None


def fuse(draft: Draft, first: fir.DoLoop, second: fir.DoLoop) -> None:
    """The first loop takes in the second, which must be the next thing with any effect."""
    ops, forms = draft.holder(first).ops, draft.nest(first).forms
    require(next_loop(ops, ops.index(first), draft.nest(first)) is second, "the loops are apart")
    start, stop = ops.index(first), ops.index(second)
    ops[start:stop] = [*ops[start + 1 : stop], first]
    bounds = zip(first.operands, second.operands, strict=True)
    require(all(forms[one] == forms[other] for one, other in bounds), "their bounds differ")
    groups = list(first.body.ops), second.body.ops
    with draft.replacing(second):
        substitute(second.body.ops, {second.index: first.index})
        first.body.ops += second.body.ops
        first.independent = False
    forbid(next(backward_dependences(draft.nest(first), groups), None))


def reorder(draft: Draft, loop: fir.DoLoop, order: Sequence[Op]) -> None:
    """Put the body in another order, which must keep the dependences within an iteration."""
    nest, numbers = draft.nest(loop), _numbers([[op] for op in order])
    require(numbers.keys() == set(loop.body.ops), "a statement is missing")
    for op in order:
        sources = (numbers.get(v.op, -1) for v in free_values(Region(ops=[op])) if v.op)
        require(max(sources, default=-1) < numbers[op], "a value is used before it is computed")
    for pair in (pair for group in nest.groups for pair in conflicts(group)):
        source, sink = pair
        is_swapped = (
            source.position < sink.position and numbers[sink.statement] < numbers[source.statement]
        )
        forbid(pair if is_swapped and may_meet(nest, source, sink, SAME) else None)
    with draft.replacing(loop) as b:
        loop.body.ops = list(order)
        b.append(loop)
