"""Finds the regions whose members can take turns on one thread, as they do on a crowded machine.

    !$omp parallel do                   do member = 0, members - 1
    do i = 1, n                =>         do i = first(member), last(member)

It is legal if no member ever waits for another, and none can tell which thread it is on.
"""

from ftn.ir.core import Address, Op, Region, find, walk
from ftn.ir.dialects import fir, par

_IN_TURNS = {"omp_get_thread_num": "pyf_turn_number", "omp_get_num_threads": "pyf_turn_count"}
_SYNCHRONIZING = (par.Barrier, fir.Fence, fir.AtomicRmw, fir.CmpXchg)


def _may_wait(op: Op) -> bool:
    """Atomic and volatile reads are how a program waits by itself."""
    match op:
        case par.Loop():
            return op.ordered or op.schedule not in (None, "static")
        case fir.Load():
            return not op.is_plain
        case fir.Call():
            return (op.symbol or "").startswith("omp_")
    return isinstance(op, _SYNCHRONIZING) or op.name.startswith("omp.")


def never_waits(body: Region, thread_locals: set[str]) -> bool:
    """Of a region that is closed."""
    ops = list(walk(body.ops))
    symbols = {value.symbol for op in ops for value in op.operands if isinstance(value, Address)}
    return not (any(map(_may_wait, ops)) or symbols & thread_locals)


def number_by_turns(body: Region) -> None:
    """Once the region is expanded, makes each member's number come from its turn."""
    for call in find(fir.Call, body.ops):
        if call.symbol in _IN_TURNS:
            call.operands[0] = Address(_IN_TURNS[call.symbol])
