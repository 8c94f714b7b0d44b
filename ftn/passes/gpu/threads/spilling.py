"""A routine's arrays leave shared memory if the kernel that calls it cannot keep them there.

    if (spills) then                   ! a constant, which the link sets for each kernel
      if (rank == 0) w => (heap)
      (broadcast w)
    else
      w => (shared memory)
    end if

Only the link knows all the routines of a kernel: whether their arrays together exceed a block's
shared memory, and whether one calls itself and so needs several copies.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import NULL, Address, Op, Region, find, substitute, walk
from ftn.ir.dialects import fir, func
from ftn.ir.sweep import Sweep
from ftn.ir.types import I8, PTR
from ftn.passes.gpu import hardware
from ftn.passes.gpu.threads.groups import Group

SPILLS = "pyf_gpu_spills"


def allow_spilling(b: Builder, body: Region, variables: set[str]) -> None:
    """For a routine that all the threads of a block call, and its `variables` in shared memory."""
    declared = {op.sym_name: op for op in find(fir.Global, b.module.body.ops)}
    if SPILLS not in declared:
        b.symbol(fir.Global, SPILLS, size=1, align=1, linkage="weak", constant=True)
    names = sorted(variables)
    with b.inside(prologue := Region()):
        block = Group(hardware.register(b, "tid"), hardware.register(b, "ntid"))
        spills = b.compare("/=", b.load(I8, Address(SPILLS)), 0)
        is_main = b.compare("==", block.rank, 0)
        slots = [b.slot(NULL) for _ in names]
        with b.if_(spills):
            with b.if_(is_main):
                for name, slot in zip(names, slots, strict=True):
                    b.store(b.runtime("pyf_allocate", declared[name].size, b.where()), slot)
            received = block.broadcast(b, [b.load(PTR, slot) for slot in slots])
            for address, slot in zip(received, slots, strict=True):
                b.store(address, slot)
        addresses = {
            name: b.select(spills, b.load(PTR, slot), Address(name))
            for name, slot in zip(names, slots, strict=True)
        }

    def release(op: Op, sweep: Sweep) -> None:
        with sweep.b.if_(spills):
            block.sync(sweep.b)
            with sweep.b.if_(is_main):
                for address in addresses.values():
                    sweep.b.call("pyf_release", None, address)
        sweep.b.ops.append(op)

    used = (x for op in walk(body.ops) for x in op.operands if isinstance(x, Address))
    substitute(body.ops, {x: addresses[x.symbol] for x in used if x.symbol in addresses})
    Sweep(b.module, {func.Return: release}).rewrite(body)
    body.ops[:0] = prologue.ops
