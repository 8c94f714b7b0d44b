"""What the calls in a region may do."""

from ftn.ir.core import Op, Region, walk
from ftn.ir.effects import is_pure_call

_HARMLESS = ("llvm.", "pyf_allocate", "pyf_fail", "pyf_stop", "omp_get_")
_OPENING = ("par.fork", "omp.task", "omp.cancel")


def callee(call: Op) -> str:
    return getattr(call.operands[0], "symbol", "")


def frees(op: Op) -> bool:
    return op.name == "fir.call" and callee(op) in ("free", "pyf_free_private")


def is_harmless(call: Op) -> bool:
    """Whether it runs none of the user's code, and reaches variables only through its arguments."""
    return is_pure_call(call) or callee(call) == "free" or callee(call).startswith(_HARMLESS)


def is_closed(body: Region) -> bool:
    """Whether all that a team does is in sight, with no tasks, cancellation or teams of its own."""
    return not any(
        op.name in _OPENING or (op.name == "fir.call" and not is_harmless(op))
        for op in walk(body.ops)
    )
