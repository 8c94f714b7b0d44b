"""`tune-ordered-sums`: a sum that must keep its order runs as fast as one addition follows another.

So the addition is not fused with the product before it, which would lengthen that chain. Nor are
its terms gathered into vectors, only to be taken apart again.
"""

from ftn.ir.core import Op, Value, walk
from ftn.ir.effects import STORES
from ftn.passes.loops.invariants import is_long_loop
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_ADDITIONS = ("arith.addf", "arith.subf")
_SLOW = ("fir.call", "arith.divf")  # worth vectorizing, even with gathers


def _chain(value: Value, address: Value, seen: set[Op]) -> list[Op] | None:
    """The additions that lead from a load of the address to the value."""
    op = value.op
    if op is None or op.name == "fir.load":
        return [] if op is not None and op.operands[0] is address else None
    if op.name in _ADDITIONS and "fastmath" not in op.attrs and op not in seen:
        seen.add(op)
        for operand in op.operands:
            if (chain := _chain(operand, address, seen)) is not None:
                chain.append(op)
                return chain
    return None


def _tune(loop: Op) -> None:
    varying: set[Value] = set(loop.body.args)
    loaded: set[Value] = set()
    additions: list[Op] = []
    gathers = False
    for op in loop.body.ops:
        if op.name == "fir.load" and op.operands[0] in varying:
            gathers |= op.operands[0] in loaded
            loaded.add(op.result)
        elif op.name in STORES and op.operands[1] not in varying:
            additions += _chain(op.operands[0], op.operands[1], set()) or ()
        for values in (loaded, varying):
            if not values.isdisjoint(op.operands):
                values.update(op.results)
    for addition in additions:
        addition.attrs["unfused"] = True
    if additions and gathers and not any(op.name in _SLOW for op in loop.body.ops):
        loop.attrs["scalar"] = True


def tune_ordered_sums(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if options.fast_math:
        return
    for function in module.body.ops:
        for op in walk([function]) if function.name == "func.func" else ():
            if is_long_loop(op) and not any(nested.regions for nested in op.body.ops):
                _tune(op)
