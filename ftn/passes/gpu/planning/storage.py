"""Storage that a thread's stack cannot hold: what is large, and what other threads must reach."""

from collections.abc import Callable
from dataclasses import dataclass

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Address, Label, Op, Region, Value, constant_of, substitute, walk
from ftn.ir.effects import ALLOCATIONS, STORES, root_of
from ftn.ir.types import I64
from ftn.passes.gpu import hardware
from ftn.passes.gpu.planning.forecast import Forecast
from ftn.passes.gpu.planning.levels import is_fork, outside_forks

# In bytes: of shared memory for each function, and of stack for each array.
_SHARED_BUDGET = 4096
_LARGEST_ON_STACK = 4096
_ALIGNMENT = 16

_IN_PLACE = {"fir.load", "fir.copy", "fir.fill", "fir.freemem", "fir.declare", "par.reduce"}
_IN_PLACE |= {"hlfir.declare", "hlfir.designate", "fir.coordinate_of", "arith.cmpi"}


def _size(op: Op) -> Value:
    return op.operands[0] if op.operands else as_value(op.attrs.get("size", 0))


def _escaping(body: Region) -> set[Value]:
    """The roots of the addresses that some other thread than the leader may come by."""
    found: set[Value] = set()
    for op in outside_forks(body):
        if is_fork(op):
            found.update(root_of(each) for inner in walk(op.body.ops) for each in inner.operands)
        elif op.name in STORES:
            found.add(root_of(op.operands[0]))
        elif op.name not in _IN_PLACE:
            found.update(map(root_of, op.operands))
    return found


@dataclass(slots=True)
class Scratch:
    """Device memory that comes with a launch: bytes for each block, then for each thread of it."""

    host: Builder
    forecast: Forecast
    base: Value
    block_bytes: Value = ZERO
    thread_bytes: Value = ZERO

    def reserve(self, size: Value, for_thread: bool) -> Value | None:
        """An offset in the block's or the thread's part, if the host knows the size."""
        b, known = self.host, self.forecast.value(size)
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


def relocate(b: Builder, body: Region, has_crew: bool, scratch: Scratch | None) -> set[str]:
    """Gives the variables that this has put in shared memory."""
    reached = _escaping(body) if has_crew else set()
    leading = set(outside_forks(body)) if has_crew else set()
    moved: dict[Value, Value] = {}
    offsets: dict[Op, tuple[Value, bool]] = {}
    on_heap: list[Op] = []
    budget = _SHARED_BUDGET
    for op in [op for op in walk(body.ops) if op.name in ALLOCATIONS]:
        size, is_shared = constant_of(_size(op)), op in leading and op.result in reached
        if is_shared and size is not None and size <= budget:
            budget -= size
            name = f"team.{Label().number}"
            moved[op.result] = hardware.variable(b, name, max(size, 1), "shared", is_own=True)
        elif is_shared or size is None or size > _LARGEST_ON_STACK:
            offset = scratch.reserve(_size(op), op not in leading) if scratch else None
            if offset is not None:
                offsets[op] = offset, op not in leading
            elif is_shared:
                on_heap.append(op)
    shared = {each.symbol for each in moved.values() if isinstance(each, Address)}

    def place(op: Op) -> None:
        if scratch is not None and op in offsets:
            moved[op.result] = scratch.address(b, *offsets[op])
        elif op in on_heap and op.name == "fir.allocmem":
            moved[op.result] = b.runtime("pyf_allocate", _size(op), b.where())
        elif op.name == "fir.freemem" and op.operands[0].op in on_heap:
            b.runtime("free", op.operands[0])
        elif not (op.name == "fir.freemem" and op.operands[0] in moved):
            b.ops += [] if op.results and op.results[0] in moved else [op]

    _slots_to_heap(b, body, [op for op in on_heap if op.name == "fir.alloca"], moved)
    _rebuild(b, body, place)
    substitute(body.ops, moved)
    return shared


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
        for slot in slots if op.name == "func.return" else ():
            b.runtime("free", moved[slot.result])
        b.ops.append(op)

    _rebuild(b, body, release)
    body.ops[:0] = prologue.ops
