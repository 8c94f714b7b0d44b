"""`prove-independence`: tells LLVM which accesses of a loop meet only within an iteration.

It would compare whole ranges of addresses at run time, and a row and a column share those.
"""

from ftn.ir.core import Op, walk
from ftn.ir.effects import STORES
from ftn.passes.loops.analysis.invariants import innermost_loops
from ftn.passes.loops.analysis.nest import Nest
from ftn.passes.loops.analysis.shapes import is_plain_innermost
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _reaches_an_array_twice(loop: Op) -> bool:
    accesses = [op for op in walk(loop.body.ops) if op.name == "fir.load" or op.name in STORES]
    stored = {op.attrs.get("alias") for op in accesses if op.name in STORES}
    return len({op.operands[-1] for op in accesses if op.attrs.get("alias") in stored}) > len(
        stored
    )


def _mark(loop: Op) -> None:
    """LLVM trusts the loop only if what is left unmarked has become registers."""
    nest = Nest(loop)
    groups = map(nest.touching, nest.written)
    unproven = {a.op for group in groups if not nest.is_sliced(group, nest.index) for a in group}
    proven = [access for access in nest.accesses if access.op not in unproven]
    if any(access.is_store for access in proven):
        for op in (loop, *(access.op for access in proven)):
            op.attrs["proven"] = True


def prove_independence(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for loop in innermost_loops(module):
        is_open = not loop.attrs.keys() & {"scalar", "independent"}
        if is_open and _reaches_an_array_twice(loop) and is_plain_innermost(loop, (1, -1)):
            _mark(loop)
