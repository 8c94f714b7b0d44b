"""What a region may reach: through its calls, and in thread-local storage."""

from ftn.ir.core import Op, Region, walk
from ftn.ir.dialects import fir, omp, par
from ftn.ir.dialects.func import Module
from ftn.ir.effects import is_pure_call

_HARMLESS = ("llvm.", "pyf_allocate", "pyf_fail", "pyf_stop", "omp_get_")
_OPENING = (par.Fork, omp.Task, omp.Cancel)


def frees(op: Op) -> bool:
    return isinstance(op, fir.Call) and op.symbol in ("free", "pyf_free_private")


def is_harmless(call: fir.Call) -> bool:
    """Whether it runs none of the user's code, and reaches variables only through its arguments."""
    name = call.symbol or ""
    return is_pure_call(call) or name == "free" or name.startswith(_HARMLESS)


def is_closed(body: Region) -> bool:
    """Whether all that a team does is in sight, with no tasks, cancellation or teams of its own."""
    return not any(
        isinstance(op, _OPENING) or (isinstance(op, fir.Call) and not is_harmless(op))
        for op in walk(body.ops)
    )


def thread_local_symbols(module: Module) -> set[str]:
    return {op.sym_name for op in module.body.ops if isinstance(op, fir.Global) and op.thread_local}
