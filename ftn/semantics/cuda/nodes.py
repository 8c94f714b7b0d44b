"""The statements and expressions that CUDA Fortran adds to the typed tree."""

from ftn.semantics.offload.nodes import Compute
from ftn.semantics.tree import Assign, CallStmt, Expr, Stmt, Variable
from ftn.support.records import record


@record
class Launch(CallStmt):
    """A call with chevrons. The grid and the block are each an integer or a `dim3`."""

    grid: Expr | None = None  # None for `*`: as many blocks as can run at once
    block: Expr | None = None
    dynamic_bytes: Expr | None = None
    stream: Expr | None = None


@record
class Transfer(Assign):
    """An assignment by the host, whose target or value is a variable on the device."""


@record
class Fetch(Expr):
    """A copy on the host of a variable on the device."""

    operand: Expr


@record
class Reduced(Expr):
    """What a kernel leaves in `result`."""

    kernel: Compute
    result: Variable


@record
class Await(Stmt):
    """The host waits for its default stream."""
