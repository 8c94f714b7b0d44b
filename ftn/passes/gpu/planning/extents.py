"""Arrays that are declared alike get the same bounds and strides in kernels, and so share offsets.

    real :: u(n + 1, m), v(n + 1, m)
    u(i, j) = v(i, j)                      ! one offset, and one parameter for the stride

Lowering evaluates each array's bounds afresh, and kernels are made before the host's code is
simplified. It is legal among the integers that a procedure computes before its first label, since
each is then available wherever a later one is.
"""

from itertools import takewhile

from ftn.ir.core import Mark, Op, Region, Value, find, substitute
from ftn.ir.dialects import arith, device, fir
from ftn.passes.analysis.value_numbering import Leaders

_WITHOUT_WRITES = arith.Pure | fir.Allocation | fir.Declare


def share_extents(procedure: Region) -> None:
    launches = list(find(device.Launch, procedure.ops))
    if not launches:
        return
    entry = dict.fromkeys(takewhile(lambda op: not isinstance(op, Mark), procedure.ops))
    leaders = Leaders(lambda op: op in entry and isinstance(op, arith.Pure))
    loads: dict[object, fir.Load] = {}
    equal: dict[Value, Value] = {}
    for op in entry:
        if isinstance(op, fir.Load) and op.is_plain:
            leaders[op.result] = loads.setdefault((leaders[op.address], op.type), op).result
        elif not isinstance(op, _WITHOUT_WRITES):
            loads = {}
        if _is_integer(op) and leaders[op.result] is not op.result:
            equal[op.result] = leaders[op.result]
    for launch in launches:
        substitute(launch.body.ops, equal)


def _is_integer(op: Op) -> bool:
    return len(op.results) == 1 and op.result.type.is_integer
