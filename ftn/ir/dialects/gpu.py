"""What exists only while `launch-on-gpu` writes a kernel in SPMD mode.

Several threads run the code together, and the first of them is the main thread.
"""

from ftn.ir.core import Op, Operands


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
