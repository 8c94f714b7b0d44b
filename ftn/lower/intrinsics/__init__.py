"""Intrinsic procedures. Most become inline IR, which fuses, vectorizes and runs on devices."""

from ftn.lower.context import Context, lowers
from ftn.lower.entities import Lowered
from ftn.lower.intrinsics import inquiries, library, pointers
from ftn.lower.intrinsics.arrays import locations, matmul, packing, rearranging, reductions, shifts
from ftn.lower.intrinsics.registry import INLINE
from ftn.lower.intrinsics.scalars import bits, ieee, numeric, strings
from ftn.semantics import tree
from ftn.semantics.intrinsics import ROWS


@lowers(tree.IntrinsicCall)
def lower_intrinsic(call: tree.IntrinsicCall, ctx: Context) -> Lowered | None:
    """A subroutine gives None."""
    row = ROWS[call.name]
    if call.name in bits.COUNTS and "bits" in ctx.options.checks:
        with ctx.evaluated(bits.checked_counts(call, ctx)):
            return INLINE[call.name](call, ctx)
    if row.lower == "inline":
        return INLINE[call.name](call, ctx)
    if row.lower == "runtime":
        return library.call_runtime(call, ctx)
    return library.call_mathematics(call, ctx)
