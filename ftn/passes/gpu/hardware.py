"""What a GPU thread can ask of the hardware, and the memories that it sees."""

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, Builder, as_value
from ftn.ir.core import Address, Label, Value
from ftn.ir.types import I1, I32, PTR

WARP = 32
LARGEST_BLOCK = 1024


def register(b: Builder, name: str, dimension: int = 1) -> Value:
    """One of tid, ntid, ctaid and nctaid."""
    return b.call(f"llvm.nvvm.read.ptx.sreg.{name}.{'xyz'[dimension - 1]}", I32, pure=True)


def barrier(b: Builder, vote: Value = FALSE) -> Value:
    """Waits for every live thread of the block, and tells whether any voted true.

    There is no other barrier. This one is not `.aligned`, so threads may come from anywhere.
    """
    return b.call("llvm.nvvm.barrier.cta.red.or.all", I1, as_value(0, I32), vote)


def await_vote(b: Builder) -> None:
    """Takes part in the barriers of the other threads, until they vote to end."""
    again = Label()
    b.label(again)
    b.branch_if(b.not_(barrier(b)), again)


def leave(b: Builder) -> None:
    """Ends the thread here, so that no barrier waits for it."""
    b.call("llvm.nvvm.exit", None, noreturn=True)


def shuffle_down(b: Builder, mask: Value, value: Value, distance: int) -> Value:
    """The value that a later lane holds. It travels in 32-bit words."""
    size = max(value.type.size, 4)
    slot = b.alloca(size, min(size, 16))
    b.fill(slot, 0, size)
    b.store(value, slot)
    for offset in range(0, size, 4):
        word = b.offset(slot, offset)
        given = mask, b.load(I32, word), as_value(distance, I32), as_value(WARP - 1, I32)
        b.store(b.call("llvm.nvvm.shfl.sync.down.i32", I32, *given), word)
    return b.load(value.type, slot)


def is_on_stack(b: Builder, address: Value) -> Value:
    return b.call("llvm.nvvm.isspacep.local", I1, address)


def variable(b: Builder, name: str, size: int, space: str | None, is_own: bool = False) -> Address:
    """In `shared` or `constant` memory, or else global. Unless `is_own`, files share it."""
    known: set[str] = b.module.attrs.setdefault("variables", set())
    if name not in known:
        known.add(name)
        linkage = "internal" if is_own else "weak"
        b.symbol("fir.global", name, size=size, align=16, linkage=linkage, space=space)
    return Address(name)


def pointer_from_host(b: Builder, name: str) -> Value:
    """A word that the host sets before it launches a kernel."""
    return b.load(PTR, variable(b, name, 8, "constant"), AliasClass(Origin.GLOBAL, (name,)))
