"""`tune-loops`: corrects LLVM's choices for innermost loops.

A sum that must keep its order runs as fast as one addition follows another. So the addition is not
fused with the product before it, which would lengthen that chain. Nor are its terms gathered into
vectors, only to be taken apart again.

A loop that accumulates nothing does one vector at a time. Doing several is no faster, makes
more code, and leaves more of a short row to the remainder.

A small loop with tests such as PRESENT is worth more copies than LLVM would make of it.
"""

from ftn.ir.core import Op, Value, walk
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import BRANCHES, STORES, is_local
from ftn.passes.loops.analysis.invariants import Invariants, innermost_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_UNSWITCHED = 100  # operations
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


def _tune_ordered_sums(loop: Op) -> None:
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


def _accumulates(loop: Op) -> bool:
    varying: set[Value] = set(loop.body.args)
    read: set[Value] = set()
    for op in walk(loop.body.ops):
        if op.name == "fir.load":
            read.add(op.operands[0])
        elif op.name in STORES and op.operands[1] in read and op.operands[1] not in varying:
            return True
        if not varying.isdisjoint(op.operands):
            varying.update(op.results)
    return False


def _has_masked_store(loop: Op) -> bool:
    """Those are slow enough on some processors for several at once to pay."""
    conditional = walk(op for op in loop.body.ops if op.name == "fir.if")
    return any(op.name in STORES and not is_local(op.operands[1]) for op in conditional)


def _stores_and_leaves(loop: Op) -> bool:
    """As an insertion does. Unrolled, it would keep each element in a register at every exit."""
    body = list(walk(loop.body.ops))
    stores = (op for op in body if op.name in STORES and not is_local(op.operands[1]))
    return any(op.name in BRANCHES for op in body) and any(stores)


def _has_fixed_tests(loop: Op, function: Op) -> bool:
    """Whether it is small, and makes several tests that come out the same in every iteration."""
    body = list(walk(loop.body.ops))
    tests = [op.operands[0] for op in body if op.name == "fir.if"]
    if len(tests) < 2 or len(body) > _LARGEST_UNSWITCHED:
        return False
    varying = Invariants(loop, function).varying
    return sum(test not in varying for test in tests) >= 2


def tune_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        for loop in innermost_loops(function):
            if not _accumulates(loop):
                if not loop.attrs.keys() & {"fallback", "scalar"} and not _has_masked_store(loop):
                    loop.attrs["one_vector"] = True
            elif not options.fast_math and not any(op.regions for op in loop.body.ops):
                _tune_ordered_sums(loop)
            if _stores_and_leaves(loop):
                loop.attrs["rolled"] = True
            if options.opt_level >= 3 and _has_fixed_tests(loop, function):
                function.attrs["fixed_tests"] = True
