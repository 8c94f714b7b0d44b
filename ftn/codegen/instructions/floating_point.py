"""Real arithmetic whose flags or rounding matter: guards, and LLVM's constrained intrinsics."""

from typing import Literal

from ftn.codegen.instructions.arithmetic import conversion
from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter, ModuleWriter
from ftn.ir.dialects import arith, fir
from ftn.ir.types import F32, F64, I32, I64, Type
from ftn.targets import architecture

# What the names of guards start with. `spurious_flags` removes them once LLVM has optimized.
GUARD = "pyf.guard."
_VECTORIZED = (F32, F64, I32, I64)
_LANES = (2, 4, 8, 16)
_GUARD_ATTRIBUTES = "nounwind willreturn nosync nofree nocallback memory(none)"

# The intrinsics that do not round, and so take no mode.
_EXACT = ("fpext", "fptosi", "fptoui", "fcmp", "fcmps", "trunc", "round", "floor", "ceil")
_EXTREMES = {"maxnum": "ogt", "minnum": "olt"}


def _declare_guard(module: ModuleWriter, name: str, type: Type) -> None:
    """Its second argument keeps the guards of different scopes from being merged."""
    scalar, variants = TYPES[type], []
    for lanes in _LANES if type in _VECTORIZED else ():
        vector, variant = f"<{lanes} x {scalar}>", f"{name}.v{lanes}"
        parameters = f"{vector}, <{lanes} x i32>, <{lanes} x i1>"
        module.kept_alive[module.declare(variant, vector, parameters, _GUARD_ATTRIBUTES)] = None
        variants.append(f"_ZGV_LLVM_M{lanes}vv_{name}({variant})")
    attributes = f'{_GUARD_ATTRIBUTES} "call-inline-cost"="0"'
    if variants:
        attributes += f' "vector-function-abi-variant"="{",".join(variants)}"'
    module.declare(name, scalar, f"{scalar}, i32", attributes)


def emit_guard(w: FunctionWriter, op: arith.Guard) -> None:
    value = op.value
    name = f"{GUARD}{op.idle}.{value.type}"
    if name not in w.module.declarations:
        _declare_guard(w.module, name, value.type)
    arguments = f"{w.typed(value)}, i32 {op.scope}"
    w.names[op.result] = w.define(f"call {TYPES[value.type]} @{name}({arguments})")


def _call(w: FunctionWriter, name: str, result: str, arguments: list[str]) -> str:
    """LLVM's reader declares an intrinsic, and completes its name, from the call."""
    if name not in _EXACT:
        mode = "tonearest" if w.module.options.rounds_to_nearest else "dynamic"
        arguments = [*arguments, f'metadata !"round.{mode}"']
    passed = ", ".join([*arguments, 'metadata !"fpexcept.strict"'])
    return w.define(f"call {result} @llvm.experimental.constrained.{name}({passed}) strictfp")


def _compare(w: FunctionWriter, name: str, predicate: str, x: str, y: str) -> str:
    return _call(w, name, "i1", [x, y, f'metadata !"{predicate}"'])


def _extreme(w: FunctionWriter, predicate: str, x: str, y: str) -> str:
    """By quiet comparisons, which LLVM would leave to the C library. A NaN loses to a number."""
    wins, is_nan = _compare(w, "fcmp", predicate, x, y), _compare(w, "fcmp", "uno", y, y)
    keeps = w.define(f"or i1 {wins}, {is_nan}")
    return w.define(f"select i1 {keeps}, {x}, {y}")


def poll_traps(w: FunctionWriter, when: Literal["before", "after"]) -> None:
    """Where the processor cannot trap, the runtime looks at the flags around each operation."""
    options = w.module.options
    may_halt = options.fpe_traps or "ieee_set_halting_mode" in options.ieee_names
    if may_halt and w.module.target.is_host and not architecture().has_real_traps:
        poll = w.module.declare(f"pyf_poll_traps_{when}", "void", "", "nounwind")
        w.lines.append(f"call void {poll}() strictfp")


def emit_constrained(w: FunctionWriter, op: arith.Constrained) -> None:
    operation, type = op.operation, op.result.type
    operands = [w.typed(operand) for operand in op.operands]
    poll_traps(w, "before")
    if op.predicate is not None:
        name = "fcmps" if op.signaling else "fcmp"
        result = _compare(w, name, op.predicate, *operands)
    elif operation == fir.Convert.name:
        name = conversion(op.values[0].type, type, op.unsigned)
        result = w.define(f"freeze {TYPES[type]} {_call(w, name, TYPES[type], operands)}")
    elif operation in _EXTREMES:
        result = _extreme(w, _EXTREMES[operation], *operands)
    else:
        name = f"f{operation[6:-1]}" if operation.startswith("arith.") else operation
        result = _call(w, name, TYPES[type], operands)
    w.names[op.result] = result
    poll_traps(w, "after")
