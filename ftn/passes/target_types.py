"""`separate-target-types`: type-based alias analysis for pointers, under -fstrict-aliasing.

    k(1) = 0                k(1) = 0
    r(1) = 1.0      =>      r(1) = 1.0
    n = k(1)                n = 0

Lowering gives one alias class to all that pointers reach; this splits it into reals and the rest.
It is legal if no storage is reached as both, which C_F_POINTER in any file could bring about. So
the user must ask for it, and a file that itself calls C_F_POINTER is left alone.
"""

from ftn.ir.aliasing import TARGETS
from ftn.ir.core import find
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def separate_target_types(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    if module.retypes_targets:
        return
    for access in find(fir.Access, module.body.ops):
        if access.alias == TARGETS:
            is_real = access.type.is_float or access.type.is_complex
            access.alias = TARGETS.component("real" if is_real else "integer")
