"""What exists only while `launch-on-gpu` writes a kernel.

In SPMD mode several threads run the code together, and the first of them is the main thread.
"""

from ftn.ir.core import Op, Operand, Operands
from ftn.ir.dialects.arith import Pure
from ftn.ir.types import I32


class Index(Pure):
    """`start + count*step`: the index of a loop whose iterations the host has numbered."""

    name = "gpu.index"
    start = Operand(0)
    count = Operand(1, I32)
    step = Operand(2)
    dimension: int


class Main(Op):
    """Only the main thread runs the region. The others do not wait for it."""

    name = "gpu.main"
    region_count = 1


class IsMain(Op):
    name = "gpu.is_main"
    result_count = 1


class Broadcast(Op):
    """Gives every thread the main thread's values."""

    name = "gpu.broadcast"
    result_count = None
    values = Operands()


class Sync(Op):
    """A barrier among those threads."""

    name = "gpu.sync"
