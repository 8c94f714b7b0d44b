"""`separate-target-types`: type-based alias analysis for pointers, under -fstrict-aliasing.

    k(1) = 0                k(1) = 0
    r(1) = 1.0      =>      r(1) = 1.0
    n = k(1)                n = 0

Lowering gives one alias key to all that pointers can reach; this splits it into reals and the rest.
It is legal if no storage is reached as both, which C_F_POINTER in any file could bring about. So
the user must ask for it, and a file that itself calls C_F_POINTER is left alone.
"""

from ftn.ir.core import Op, walk
from ftn.ir.effects import STORES
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_TARGETS = "*"


def separate_target_types(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if "retypes_targets" in module.attrs:
        return
    for op in walk(module.body.ops):
        if op.attrs.get("alias") != _TARGETS:
            continue
        if op.name == "fir.load" or op.name in STORES:
            type = (op.result if op.name == "fir.load" else op.operands[0]).type
            op.attrs["alias"] += ":real" if type.is_float or type.is_complex else ":integer"
        else:
            del op.attrs["alias"]
