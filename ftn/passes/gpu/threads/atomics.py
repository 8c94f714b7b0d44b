"""Atomic accesses and locks, within what PTX and LLVM promise."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Address, Label, Region, Value, clone
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import is_local, root_of
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32
from ftn.passes.gpu import hardware
from ftn.passes.gpu.accesses import Atomic
from ftn.passes.threads.atomics import INSTRUCTIONS

OPERATIONS: dict[fir.RmwOperator, type[arith.Binary]] = {
    name: kind for kind, (name, _) in INSTRUCTIONS.items()
}


def _fence(b: Builder, ordering: fir.Ordering, before: bool) -> None:
    if ordering == "seq_cst" or ordering in ("acq_rel", "release" if before else "acquire"):
        b.op(fir.Fence, ordering=ordering)


def _plain(b: Builder, op: fir.Access | Atomic) -> list[Value]:
    if isinstance(op, fir.Store):
        b.store(op.value, op.address)
        return []
    address = op.address
    old = b.load(op.result.type, address)
    if isinstance(op, fir.AtomicRmw):
        operation, value = OPERATIONS.get(op.operator), op.value
        b.store(b.binary(operation, old, value) if operation else value, address)
    elif isinstance(op, fir.CmpXchg):
        is_equal = b.compare("==", old, op.expected)
        b.store(b.select(is_equal, op.desired, old), address)
        return [old, is_equal]
    return [old]


def _relaxed(b: Builder, op: fir.Access | Atomic) -> list[Value]:
    """LLVM leaves the ordering off PTX's `atom`, so fences give it."""
    ordering = op.ordering or "monotonic"
    _fence(b, ordering, before=True)
    (access,) = clone([op], {})
    access.ordering = "monotonic"
    b.ops.append(access)
    _fence(b, ordering, before=False)
    return access.results


def access(op: fir.Access | Atomic, sweep: Sweep) -> None:
    """PTX has no atomics on a thread's stack, where none are needed."""
    b, address = sweep.b, op.address
    root = root_of(address)
    if isinstance(op, fir.Access) and op.ordering is None:
        b.ops.append(op)
    elif isinstance(root, Address):
        sweep.replace(op.results, _relaxed(b, op))
    elif is_local(root):
        sweep.replace(op.results, _plain(b, op))
    else:
        is_private, regions = hardware.is_on_stack(b, address), [Region(), Region()]
        for region, build in zip(regions, (_plain, _relaxed), strict=True):
            with b.inside(region):
                if results := build(b, op):
                    b.op(fir.Result, results)
        types = [result.type for result in op.results]
        sweep.replace(op.results, b.op(fir.If, [is_private], types, regions).results)


@contextmanager
def locked(b: Builder, name: str) -> Iterator[None]:
    """Since sm_70 a thread that spins cannot starve another of its warp."""
    lock, again = hardware.variable(b, f"pyf_gpu_lock.{name}", 4, None), Label()
    free, taken = as_value(0, I32), as_value(1, I32)
    b.label(again)
    attempt = b.op(fir.CmpXchg, [lock, free, taken], [I32, I1], ordering="monotonic")
    b.branch_if(b.not_(attempt.results[1]), again)
    b.op(fir.Fence, ordering="acq_rel")
    yield
    b.op(fir.Fence, ordering="acq_rel")
    b.store(free, lock, ordering="monotonic")
