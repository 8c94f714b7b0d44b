"""hoist-global-lookups: a function asks once where each global is, whatever it has inlined.

    do i = 1, n                               own => pyf_device_global(g)
      if (a(i) > 0) then              =>      do i = 1, n
        own => pyf_device_global(g)             if (a(i) > 0) a(i) = own*a(i)
        a(i) = own*a(i)

It is legal once kernels have been outlined, since no function then runs on two devices.
"""

from ftn.ir.core import Address, Op, Region, Value, find, substitute, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.passes.offload.resident import FIND_COPY
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def hoist_global_lookups(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        first: dict[str, Op] = {}
        same: dict[Value, Value] = {}
        for call in find(fir.Call, function.body.ops):
            if call.symbol == FIND_COPY and isinstance(variable := call.arguments[0], Address):
                same[call.result] = first.setdefault(variable.symbol, call).result
        if not same:
            continue
        regions: list[Region] = [region for op in walk([function]) for region in op.regions]
        for region in regions:
            region.ops = [op for op in region.ops if not (op.results and op.results[0] in same)]
        substitute(function.body.ops, same)
        function.body.ops[:0] = first.values()
