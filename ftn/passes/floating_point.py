"""`pin-floating-point`: keeps arithmetic where it was written, where a procedure could tell.

LLVM folds and moves real arithmetic as if rounding were to nearest and no one read the flags. In a
procedure that sets the one or reads the other, real variables become volatile: each operation then
stays between the loads of its operands and the store of its result.
"""

from ftn.ir.core import Op, walk
from ftn.ir.effects import STORES
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _pin(op: Op) -> None:
    if op.name == "fir.load" or op.name in STORES:
        type = (op.results or op.operands)[0].type
        if type.is_float or type.is_complex:
            op.attrs["volatile"] = True


def pin_floating_point(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if "observes_arithmetic" not in module.attrs:
        return
    for function in module.body.ops:
        if any("observes_arithmetic" in op.attrs for op in walk([function])):
            for op in walk([function]):
                _pin(op)
