"""Storage that a thread's stack cannot hold: what is large, and what other threads must reach."""

from collections.abc import Callable
from dataclasses import dataclass

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Address, Op, Region, Value, constant_of, substitute, walk
from ftn.ir.dialects import fir, func
from ftn.ir.types import I64
from ftn.passes.gpu import hardware
from ftn.passes.gpu.planning.host_values import HostValues
from ftn.passes.gpu.planning.levels import outside_forks

# In bytes: of shared memory for a routine and for a kernel, and of stack for each array.
_SHARED_BUDGET, _KERNELS_BUDGET = 4096, 12288
_LARGEST_ON_STACK = 4096
_LOCAL_MEMORY = 256 << 10
_ALIGNMENT = 16


def _size(op: Op) -> Value:
    assert isinstance(op, fir.Alloca | fir.AllocMem)
    return as_value(op.size)


def is_large(op: Op, limit: int = _LARGEST_ON_STACK) -> bool:
    """Whether this allocates more than `limit` bytes, or may."""
    size = constant_of(_size(op)) if isinstance(op, fir.Allocation) else 0
    return size is None or size > limit


@dataclass(slots=True)
class Scratch:
    """Device memory that comes with a launch: bytes for each block, then for each thread of it."""

    host: Builder
    known: HostValues
    base: Value
    block_bytes: Value = ZERO
    thread_bytes: Value = ZERO

    def reserve(self, size: Value, for_thread: bool) -> Value | None:
        """An offset in the block's or the thread's part, if the host knows the size."""
        b, known = self.host, self.known.value(size)
        if known is None:
            return None
        padded = b.and_(b.add(b.max(known, 1), _ALIGNMENT - 1, wraps=True), -_ALIGNMENT)
        offset = self.thread_bytes if for_thread else self.block_bytes
        if for_thread:
            self.thread_bytes = b.add(offset, padded, wraps=True)
        else:
            self.block_bytes = b.add(offset, padded, wraps=True)
        return offset

    def address(self, b: Builder, offset: Value, for_thread: bool) -> Value:
        def read(name: str, dimension: int = 1) -> Value:
            return b.convert(hardware.register(b, name, dimension), I64)

        block = read("ctaid", 3)
        for dimension in (2, 1):
            block = b.add(b.mul(block, read("nctaid", dimension)), read("ctaid", dimension))
        start = b.mul(block, b.add(self.block_bytes, b.mul(read("ntid"), self.thread_bytes)))
        if for_thread:
            start = b.add(start, b.add(self.block_bytes, b.mul(read("tid"), self.thread_bytes)))
        return b.offset(self.base, b.add(start, offset))


def relocate(
    b: Builder, body: Region, reached: set[Value] | None, scratch: Scratch | None
) -> set[str]:
    """In SPMD mode, `reached` is the storage that a team's threads share.

    Gives the variables that this has put in shared memory.
    """
    of_team = set(outside_forks(body)) if reached is not None else set()
    moved: dict[Value, Value] = {}
    offsets: dict[Op, tuple[Value, bool]] = {}
    on_heap: list[Op] = []
    budget = _SHARED_BUDGET if scratch is None else _KERNELS_BUDGET
    for op in [op for op in walk(body.ops) if isinstance(op, fir.Allocation)]:
        size, is_shared = constant_of(_size(op)), op.result in (reached or ())
        if is_shared and size is not None and size <= budget:
            budget -= size
            moved[op.result] = hardware.shared_memory(b, "team", size)
        elif is_shared or is_large(op):
            offset = scratch.reserve(_size(op), op not in of_team) if scratch else None
            if offset is not None:
                offsets[op] = offset, op not in of_team
            elif is_shared:
                on_heap.append(op)
    shared = {each.symbol for each in moved.values() if isinstance(each, Address)}

    def place(op: Op) -> None:
        if scratch is not None and op in offsets:
            moved[op.result] = scratch.address(b, *offsets[op])
        elif op in on_heap and isinstance(op, fir.AllocMem):
            moved[op.result] = b.runtime("pyf_allocate", _size(op), b.where())
        elif isinstance(op, fir.FreeMem) and op.storage.op in on_heap:
            b.runtime("free", op.storage)
        elif not (isinstance(op, fir.FreeMem) and op.storage in moved):
            b.ops += [] if op.results and op.results[0] in moved else [op]

    _slots_to_heap(b, body, [op for op in on_heap if isinstance(op, fir.Alloca)], moved)
    _rebuild(b, body, place)
    substitute(body.ops, moved)
    return shared


def keep_on_stack(body: Region) -> None:
    """As CUDA does with a kernel's local arrays of constant size, up to what a thread may have."""
    sized = [op for op in walk(body.ops) if isinstance(op, fir.AllocMem)]
    moved = {op.result: op for op in sized if not is_large(op, _LOCAL_MEMORY // len(sized))}
    for op in moved.values():
        size, op.operands = constant_of(op.size), []
        op.become(fir.Alloca, size=size, align=_ALIGNMENT)
    for region in (body, *(each for op in walk(body.ops) for each in op.regions)):
        region.ops = [
            op for op in region.ops if not (isinstance(op, fir.FreeMem) and op.storage in moved)
        ]


def _rebuild(b: Builder, region: Region, place: Callable[[Op], None]) -> None:
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            for nested in op.regions:
                _rebuild(b, nested, place)
            b.loc = op.loc
            place(op)


def _slots_to_heap(b: Builder, body: Region, slots: list[Op], moved: dict[Value, Value]) -> None:
    """They last for the whole function."""
    if not slots:
        return
    prologue = Region()
    with b.inside(prologue):
        for op in slots:
            b.loc = op.loc
            moved[op.result] = b.runtime("pyf_allocate", _size(op), b.where())

    def release(op: Op) -> None:
        for slot in slots if isinstance(op, func.Return) else ():
            b.runtime("free", moved[slot.result])
        b.ops.append(op)

    _rebuild(b, body, release)
    body.ops[:0] = prologue.ops
