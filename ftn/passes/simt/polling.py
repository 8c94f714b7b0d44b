"""Finding where a thread may be waiting for another to store something.

    do while (atomicCAS(lock, 0, 1) /= 0)
    end do

A *poll* is an atomic or volatile read that helps to decide whether an uncounted loop goes on. The
threads of a block share a core, so one that polls must let the others run.
"""

from collections.abc import Iterator

from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import cf, fir, func
from ftn.ir.effects import root_of


def polls_in(bodies: list[Region], functions: dict[str, func.Function]) -> set[Op]:
    """With those in the functions that such a loop asks."""
    loops = [loop for body in bodies for loop in _uncounted_loops(body)]
    retries = {loop[-1] for loop in loops if _is_one_update(loop)}
    pending = [op for loop in loops for op in _deciding([op for op in loop if op not in retries])]
    seen = set(pending)
    for op in pending:
        if isinstance(op, fir.Call) and (callee := functions.get(op.symbol or "")):
            pending += [each for each in walk(callee.body.ops) if each not in seen]
            seen.update(pending)
    return set(filter(_sees_others, seen))


def _sees_others(op: Op) -> bool:
    if isinstance(op, fir.Load):
        return op.volatile or op.ordering is not None
    return isinstance(op, fir.AtomicRmw | fir.CmpXchg)


def _is_one_update(loop: list[Op]) -> bool:
    """Whether it is an atomic's own loop, which only tries again and waits for no one."""
    is_innermost = not any(isinstance(op, cf.Mark) for op in loop[1:])
    return is_innermost and any(isinstance(op, fir.CmpXchg) for op in loop)


def _uncounted_loops(body: Region) -> Iterator[list[Op]]:
    ops = list(walk(body.ops))
    starts = {op.label: n for n, op in enumerate(ops) if isinstance(op, cf.Mark)}
    for end, op in enumerate(ops):
        if isinstance(op, cf.Branch):
            yield from (ops[starts[each] : end + 1] for each in op.targets if starts[each] < end)


def _deciding(loop: list[Op]) -> list[Op]:
    """What its conditions are computed from, through variables too."""
    needed: set[Value] = set()
    needed.update(*(op.operands for op in loop if isinstance(op, cf.Branch | fir.If)))
    found: list[Op] = []
    size = -1
    while size < (size := len(needed)):
        found = [op for op in loop if not needed.isdisjoint(_defined(op))]
        needed.update(each for op in found for each in (*op.operands, *map(root_of, op.operands)))
    return found


def _defined(op: Op) -> list[Value]:
    if isinstance(op, fir.Store):
        return [root_of(op.address)]
    return [*op.results, *map(root_of, op.operands if isinstance(op, fir.Call) else ())]
