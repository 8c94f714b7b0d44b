"""`constrain-reals`: gives real arithmetic side effects, in a file that could observe them.

    call ieee_set_rounding_mode(ieee_down)
    low = a/b                                   ! each division is done, at run time,
    call ieee_set_rounding_mode(ieee_up)        ! between the calls around it
    high = a/b

Each operation becomes an `arith.constrained`, which no pass takes for pure and which LLVM receives
as one of its constrained intrinsics. LLVM does not vectorize those. So, unless the rounding mode
may change, a long innermost loop that calls no procedure keeps its ordinary operations: nothing in
it can look at the flags, and `guard-reals` sees to it that it raises no others.
"""

from ftn.ir.core import Address, Op, Region, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import Jump, is_pure_call
from ftn.ir.maths import C_SUFFIXES, has_vector_form
from ftn.passes.analysis.cost import may_be_unrolled
from ftn.passes.floating_point.operations import Kind, intrinsic_name, kind_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_QUIET_PREDICATES = ("oeq", "une")


def _allows_ordinary_arithmetic(op: Op) -> bool:
    """Whether `<`, MIN and MAX signal for a NaN would depend on LLVM's choice of instruction."""
    if isinstance(op, arith.CmpF):
        return op.predicate in _QUIET_PREDICATES
    if isinstance(op, fir.Call):
        return is_pure_call(op) and kind_of(op) is not Kind.INSPECTION
    return not isinstance(op, fir.Loop | Jump)


def _stays_ordinary(op: Op) -> bool:
    is_long_loop = isinstance(op, fir.Loop) and not may_be_unrolled(op)
    return is_long_loop and all(map(_allows_ordinary_arithmetic, walk(op.body.ops)))


def _constrain(op: Op) -> None:
    intrinsic = intrinsic_name(op)
    if not isinstance(op, fir.Call):
        op.become(arith.Constrained, operation=op.name, **op.attrs)
    elif intrinsic is None:
        op.become(fir.Call, constrained=True)
    elif has_vector_form(op.symbol or ""):
        op.become(fir.Call, constrained=True).callee = Address(
            intrinsic + C_SUFFIXES[op.result.type]
        )
    else:
        op.operands = op.arguments
        op.become(arith.Constrained, operation=intrinsic)


def _visit(region: Region, options: Options, is_ordinary: bool) -> None:
    for op in region.ops:
        if isinstance(op, arith.Rounding) and op.fastmath is not None:
            del op.fastmath  # another order could overflow where this one does not
        if not is_ordinary and kind_of(op):
            _constrain(op)
        is_kept = options.rounds_to_nearest and _stays_ordinary(op)
        for nested in op.regions:
            _visit(nested, options, is_ordinary or is_kept)


def constrain_reals(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        _visit(function.body, options, is_ordinary=False)
