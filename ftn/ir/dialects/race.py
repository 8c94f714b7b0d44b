"""What lowering tells `check-races`, which replaces it."""

from ftn.ir.core import Op, Operand
from ftn.ir.types import I64, PTR


class Access(Op):
    """The source reads or writes a variable here. The operation itself does neither."""

    name = "race.access"
    address = Operand(0, PTR)
    size = Operand(1, I64)
    variable: str
    writes: bool = False
    private: bool = False  # it is a construct's copy
    element: bool = False  # it is a subscripted variable
    atomic: bool = False


class Concurrent(Op):
    """Holds a DO CONCURRENT loop that runs in order."""

    name = "race.concurrent"
    region_count = 1


class Iteration(Op):
    """Begins an iteration of the `race.concurrent` around it."""

    name = "race.iteration"
