"""`separate-target-types`: what pointers reach as one type, they do not reach as another.

Lowering gives all such data one alias key. A file that retypes storage keeps it.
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
