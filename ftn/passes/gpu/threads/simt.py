"""The operations of a CUDA thread, as a GPU's instructions."""

from functools import reduce

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Address, Label, Op, Value, constant_of
from ftn.ir.dialects import arith, fir, simt
from ftn.ir.sweep import Rule, giving
from ftn.ir.types import I32, I64
from ftn.passes.gpu import hardware

_DYNAMIC = "pyf_dynamic_shared"
_FENCES = {"block": "cta", "device": "gl", "system": "sys"}
_TOP_BIT = -(1 << 31)


def _index(op: simt.Index, b: Builder) -> Value:
    return hardware.register(b, op.register, op.dimension)


def _barrier(op: simt.Barrier, b: Builder) -> Value | None:
    if op.results:
        return b.call("llvm.nvvm.barrier.cta.red.popc.aligned.all", I32, as_value(0, I32), op.vote)
    hardware.sync_block(b)
    if op.spans_grid:
        _await_grid(b)
        hardware.sync_block(b)
    return None


def _await_grid(b: Builder) -> None:
    """One thread of each block adds to a counter. Together they add 2**31, which flips its top bit
    and leaves the rest ready for the next time."""

    def registers(name: str) -> list[Value]:
        return [hardware.register(b, name, dimension) for dimension in (1, 2, 3)]

    counter = hardware.variable(b, f"grid.{Label().number}", 4, None, is_own=True)
    with b.if_(b.compare("==", reduce(b.or_, registers("tid")), 0)):
        others = b.sub(reduce(b.mul, registers("nctaid")), 1)
        is_first = b.compare("==", reduce(b.or_, registers("ctaid")), 0)
        share = b.select(is_first, b.sub(_TOP_BIT, others, wraps=True), 1)
        b.call("llvm.nvvm.membar.gl", None)
        before, again = b.value(fir.AtomicRmw, I32, counter, share, operator="add"), Label()
        b.label(again)
        b.call("llvm.nvvm.nanosleep", None, as_value(0, I32))
        now = b.load(I32, counter, ordering="monotonic")
        b.branch_if(b.compare(">=", b.xor(before, now), 0), again)
        b.call("llvm.nvvm.membar.gl", None)


def _exchange(op: simt.Exchange, b: Builder) -> Value:
    mask = as_value(-1, I32) if constant_of(op.mask) == 0 else op.mask
    match op.kind:
        case "active":
            return b.call("llvm.nvvm.activemask", I32)
        case "ballot":
            return b.call("llvm.nvvm.vote.ballot.sync", I32, mask, b.compare("/=", op.value, 0))
        case "match":
            return b.call(f"llvm.nvvm.match.any.sync.{op.value.type}", I32, mask, op.value)
        case "sync":
            hardware.sync_warp(b, mask)
            return op.value
    # PTX takes the lanes' bits that a group shares, then the last lane, or for `up` the first.
    segment = b.binary(arith.ShLI, b.sub(hardware.WARP, op.width), 8)
    bounds = b.or_(segment, 0 if op.kind == "up" else hardware.WARP - 1)
    return hardware.shuffle(b, op.kind, mask, op.value, op.lane, bounds)


def _dynamic_shared(op: simt.DynamicShared, b: Builder) -> Value:
    if not any(isinstance(op, fir.Global) and op.sym_name == _DYNAMIC for op in b.module.body.ops):
        b.symbol(fir.Global, _DYNAMIC, align=16, linkage="external", space="shared")
    return Address(_DYNAMIC)


RULES: dict[type[Op], Rule] = {
    simt.Index: giving(_index),
    simt.Barrier: giving(_barrier),
    simt.Exchange: giving(_exchange),
    simt.Shared: giving(lambda op, b: hardware.shared_memory(b, "shared", op.size)),
    simt.DynamicShared: giving(_dynamic_shared),
    simt.Fence: giving(lambda op, b: b.call(f"llvm.nvvm.membar.{_FENCES[op.scope]}", None)),
    simt.Clock: giving(lambda op, b: b.call("llvm.nvvm.read.ptx.sreg.clock64", I64)),
}
