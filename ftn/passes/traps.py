"""`guard-traps`: under -ffpe-trap, arithmetic that a condition guards stays behind it.

LLVM would compute `1/d` before testing `d`, or for every lane of a vector, and so stop a correct
program. It cannot, once the reals that such code reads are volatile.
"""

from ftn.ir.core import Op, Region
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import BRANCHES
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _guard(region: Region, is_conditional: bool) -> bool:
    """Say whether a branch may skip what follows the region."""
    branches = False
    for op in region.ops:
        if op.name == "fir.load" and (is_conditional or branches):
            if op.result.type.is_float or op.result.type.is_complex:
                op.attrs["volatile"] = True
        elif op.name in BRANCHES:
            branches = True
        for nested in op.regions:
            branches |= _guard(nested, is_conditional or branches or op.name == "fir.if")
    return branches


def guard_traps(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        _guard(function.body, is_conditional=False)
