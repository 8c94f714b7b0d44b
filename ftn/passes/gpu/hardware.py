"""What a GPU thread can ask of the hardware, and the memories that it sees."""

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, Builder, as_value
from ftn.ir.core import Address, Label, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I1, I32, I64, PTR

WARP = 32
LARGEST_BLOCK = 1024
SECTOR = 32  # the bytes that global memory delivers at a time


def register(b: Builder, name: str, dimension: int = 1) -> Value:
    """One of tid, ntid, ctaid and nctaid."""
    return b.call(f"llvm.nvvm.read.ptx.sreg.{name}.{'xyz'[dimension - 1]}", I32, pure=True)


def timer(b: Builder) -> Value:
    """In nanoseconds."""
    return b.call("llvm.nvvm.read.ptx.sreg.globaltimer", I64)


def launch_number(b: Builder) -> Value:
    return b.call("llvm.nvvm.read.ptx.sreg.gridid", I32, pure=True)


def sleep(b: Builder) -> Value:
    """For some microseconds."""
    return b.call("llvm.nvvm.nanosleep", None, as_value(20_000, I32))


def sync_block(b: Builder) -> None:
    """CUDA's `__syncthreads`: every thread of the block must come to this very instruction."""
    b.call("llvm.nvvm.barrier.cta.sync.aligned.all", None, as_value(0, I32))


def sync_warp(b: Builder, mask: Value) -> None:
    b.call("llvm.nvvm.bar.warp.sync", None, mask)


def _vote(b: Builder, vote: Value) -> Value:
    """This barrier is not `.aligned`, so threads may come to it from different places."""
    return b.call("llvm.nvvm.barrier.cta.red.or.all", I1, as_value(0, I32), vote)


def barrier(b: Builder, vote: Value = FALSE) -> None:
    """Waits for every live thread of the block. Only those in `await_vote` may vote otherwise.

    A warp that comes from two places runs the machine code of one of them, and ptxas omits the
    part that delivers an unused result. So the result is always used.
    """
    with b.if_(b.compare("/=", _vote(b, vote), vote)):
        b.call("llvm.trap", None, noreturn=True)


def await_vote(b: Builder) -> None:
    """Takes part in the barriers of the other threads, until they vote to end."""
    again = Label()
    b.label(again)
    b.branch_if(b.not_(_vote(b, FALSE)), again)


def leave(b: Builder) -> None:
    """Ends the thread here, so that no barrier waits for it."""
    b.call("llvm.nvvm.exit", None, noreturn=True)


def shuffle(
    b: Builder, mode: str, mask: Value, value: Value, lane: Value, bounds: Value | None = None
) -> Value:
    """The value that another lane holds: `idx` names it, and `down` gives its distance."""
    size = max(value.type.size, 4)
    slot = b.alloca(size, min(size, 16))
    b.fill(slot, 0, size)
    b.store(value, slot)
    for offset in range(0, size, 4):
        word = b.offset(slot, offset)
        given = mask, b.load(I32, word), lane, bounds or as_value(WARP - 1, I32)
        b.store(b.call(f"llvm.nvvm.shfl.sync.{mode}.i32", I32, *given), word)
    return b.load(value.type, slot)


def is_on_stack(b: Builder, address: Value) -> Value:
    return b.call("llvm.nvvm.isspacep.local", I1, address)


def variable(b: Builder, name: str, size: int, space: str | None, is_own: bool = False) -> Address:
    """In `shared` or `constant` memory, or else global. Unless `is_own`, files share it."""
    if not any(isinstance(op, fir.Global) and op.sym_name == name for op in b.module.body.ops):
        linkage = "internal" if is_own else "weak"
        b.symbol(fir.Global, name, size=size, align=16, linkage=linkage, space=space)
    return Address(name)


def shared_memory(b: Builder, purpose: str, size: int) -> Address:
    """Storage of which each block has its own."""
    return variable(b, f"{purpose}.{Label().number}", max(size, 1), "shared", is_own=True)


def pointer_from_host(b: Builder, name: str) -> Value:
    """A word that the host sets before it launches a kernel."""
    return b.load(PTR, variable(b, name, 8, "constant"), AliasClass(Origin.GLOBAL, (name,)))
