"""Kernels whose grid the program chooses, and what their threads do together, as in CUDA.

The operations of a thread may also stand in a procedure that it calls. Indices count from zero.
"""

from typing import Literal

from ftn.ir.core import Op, Operand, Operands
from ftn.ir.dialects import device
from ftn.ir.dialects.arith import Pure
from ftn.ir.types import I1, I32, I64, PTR

Register = Literal["tid", "ntid", "ctaid", "nctaid"]
ExchangeKind = Literal["idx", "up", "down", "bfly", "ballot", "match", "sync", "active"]


class Grid(Op):
    """All that a `device.launch` holds. Each thread of each block runs the region."""

    name = "simt.grid"
    region_count = 1
    launch = Operand(0, PTR)  # the host's pyf_launch
    shape = Operands(1, type=I32)  # three numbers of blocks, three of threads, and dynamic bytes
    kernel: str  # the global that is its pyf_cuda_kernel
    cooperative: bool = False  # all the blocks run at once
    most_threads: int = 0  # of a block, if the program says
    fewest_blocks: int = 0  # that it wants each multiprocessor to hold


def grid_of(launch: device.Launch) -> Grid | None:
    last = launch.body.ops[-1] if launch.body.ops else None
    return last if isinstance(last, Grid) else None


class Index(Pure):
    """The thread in its block, the block's size, the block in its grid, or the grid's size."""

    name = "simt.index"
    register: Register
    dimension: int = 1


class Barrier(Op):
    """Among the live threads of a block. A result counts those of the block that vote true."""

    name = "simt.barrier"
    result_count = None
    vote = Operand(0, I1)
    spans_grid: bool = False


class Exchange(Op):
    """Among the lanes of a warp that `mask` names; with a constant zero, among all that come.

    A shuffle gives the value, an i32 or an i64, of the lane that `lane` selects within a group of
    `width`. The others give a bit for each lane: if its value is true, if it is the same as this
    one's, or if it is there at all.
    """

    name = "simt.exchange"
    result_count = 1
    mask = Operand(0, I32)
    value = Operand(1)
    lane = Operand(2, I32)
    width = Operand(3, I32)
    kind: ExchangeKind


class Poll(Op):
    """On the cores: the thread has read this i64, and may be waiting for it to change."""

    name = "simt.poll"
    value = Operand(0, I64)


class Shared(Op):
    """The address of storage of which each block has its own."""

    name = "simt.shared"
    result_count = 1
    size: int = 0


class DynamicShared(Op):
    """Likewise, of the storage that the launch has sized. The program uses at least `needed`."""

    name = "simt.dynamic_shared"
    result_count = 1
    needed = Operand(0, I64)


class Fence(Op):
    """Others in the scope see the thread's earlier accesses before its later ones."""

    name = "simt.fence"
    scope: Literal["block", "device", "system"]


class Clock(Op):
    """A rising i64: cycles on a GPU, and nanoseconds elsewhere."""

    name = "simt.clock"
    result_count = 1
