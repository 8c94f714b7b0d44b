"""promote-kernel-slots: a kernel's descriptors and scalars become values where that is easy.

    desc%base = p;  desc%extent = n
    i = threadIdx%x                   =>     call syncthreads()
    call syncthreads()                       p(threadIdx%x) = n
    a(i) = size(a)

LLVM would do it too, but too late for the analyses of kernels: which loads only read, and what
differs between threads. It is legal for a slot whose address nothing sees, and whose stores have
all run, in order, before any later load.
"""

from itertools import pairwise

from ftn.ir.builder import Builder
from ftn.ir.core import Label, Op, Region, Value, constant_of, find, substitute, walk
from ftn.ir.dialects import cf, fir, func, simt
from ftn.passes.scalar.cse import simplify
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# The accesses at each offset of a slot, in order.
_Fields = dict[int, list[fir.Access]]


def promote_kernel_slots(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for grid in find(simt.Grid, module.body.ops):
        simplify(grid.body, b)
        while _forward_early_stores(grid.body):
            simplify(grid.body, b)


def return_label(body: Region) -> Label | None:
    """The last label, if nothing but the release of storage follows it."""
    last = next((op for op in reversed(body.ops) if not isinstance(op, fir.FreeMem)), None)
    return last.label if isinstance(last, cf.Mark) else None


def unexposed_slots(body: Region) -> dict[Value, _Fields]:
    """Those that are only loaded and stored, in fields that do not overlap and keep their types."""
    slots: dict[Value, _Fields] = {}
    places: dict[Value, tuple[Value, int]] = {}
    exposed: set[Value] = set()
    for op in walk(body.ops):
        used = op.operands
        if isinstance(op, fir.Alloca):
            slots[op.result], places[op.result] = {}, (op.result, 0)
        elif isinstance(op, fir.CoordinateOf) and op.base in places:
            slot, start = places[op.base]
            if (distance := constant_of(op.distance)) is not None:
                places[op.result], used = (slot, start + distance * op.scale), []
        elif isinstance(op, fir.Access) and op.is_plain and op.address in places:
            slot, start = places[op.address]
            slots[slot].setdefault(start, []).append(op)
            used = used[:-1]
        exposed.update(places[each][0] for each in used if each in places)
    return {
        slot: fields
        for slot, fields in slots.items()
        if slot not in exposed
        and all(len({op.type for op in accesses}) == 1 for accesses in fields.values())
        and all(at + fields[at][0].type.size <= after for at, after in pairwise(sorted(fields)))
    }


def _forward_early_stores(body: Region) -> bool:
    """Those that come before any label, and before any branch but a return."""
    early: set[Op] = set()
    end = return_label(body)
    for op in body.ops:
        targets = (target for branch in find(cf.Branch, [op]) for target in branch.targets)
        if isinstance(op, cf.Mark) or any(target is not end for target in targets):
            break
        early.add(op)
    known: dict[Value, Value] = {}
    dropped: set[Op] = set()
    for accesses in (each for fields in unexposed_slots(body).values() for each in fields.values()):
        stores = set(find(fir.Store, accesses))
        if accesses[0] in stores and stores <= early:
            dropped |= stores
            for op in accesses:
                if isinstance(op, fir.Store):
                    value = op.value
                else:
                    known[op.result] = value
    for load, value in known.items():
        while value in known:
            value = known[load] = known[value]
    body.ops = [op for op in body.ops if op not in dropped]
    substitute(body.ops, known)
    return bool(dropped)
