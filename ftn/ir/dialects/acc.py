"""OpenACC's constructs, as lowering leaves them. Recipes and atomics are in `par`."""

from ftn.ir.core import Op
from ftn.ir.dialects import par  # noqa: F401
from ftn.ir.ops import define


def _verify_loop(op: Op) -> str | None:
    copies = len(op.attrs.get("privates", ()))
    indices = len(op.body.args) - copies
    if len(op.operands) != 3 * indices + 1 + copies:
        return "expected a start, a stop and a step for each index, then a chunk size"
    if indices not in (0, op.attrs.get("collapse", 1)):
        return "expected an index for each collapsed loop"
    return None


# The body of a device.launch. The operands are those of device.teams, then the originals of
# `privates`. calls_gang_routine; has_state (each gang has variables that outlast an iteration).
# A `kernels` construct is one of these for each of its kernels.
define("acc.parallel acc.serial acc.kernels", None, 0, 1)

# Start, stop and step for each of `collapse` loops, outermost first, then the i64 chunk size for
# gangs, 0 for none. The arguments are the indices. After acc-loop-expand there are neither ranges
# nor indices, and the region is a nest of fir.do_loop, unless the loop is `unstructured`.
# gang, worker, vector: the levels that semantics chose; none of them means sequential.
# dimension (of the gangs), independent (as on fir.do_loop), shares_result (its reductions are
# into variables that the gangs share).
define("acc.loop", None, 0, 1, verify=_verify_loop)

# Marks the extent of a data region; the device operations inside do the work.
define("acc.data acc.host_data", 0, 0, 1)
