"""Arithmetic, comparisons, conversions and aggregates."""

from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter
from ftn.ir.core import Op
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1, PTR, Type

_OVERFLOWING = {"arith.addi": "add", "arith.subi": "sub", "arith.muli": "mul"}
_EXACT = {
    "arith.andi": "and",
    "arith.ori": "or",
    "arith.xori": "xor",
    "arith.shli": "shl",
    "arith.shrsi": "ashr",
    "arith.shrui": "lshr",
    "arith.divsi": "sdiv",
    "arith.remsi": "srem",
    "arith.divui": "udiv",
    "arith.remui": "urem",
}
_REAL = {f"arith.{name}f": f"f{name}" for name in ("add", "sub", "mul", "div", "rem")}
_EXTREMES = {"arith.maxsi": "smax", "arith.minsi": "smin"}


def _binary(w: FunctionWriter, op: Op, instruction: str) -> None:
    left, right = op.operands
    names = w.names
    text = f"{instruction}{TYPES[left.type]} {names[left]}, {names[right]}"
    names[op.results[0]] = w.define(text)


def emit_overflowing(w: FunctionWriter, op: arith.IntegerBinary) -> None:
    wraps = op.wraps or w.module.options.wrapping_integers
    _binary(w, op, _OVERFLOWING[op.name] + (" " if wraps else " nsw "))


def emit_exact(w: FunctionWriter, op: Op) -> None:
    _binary(w, op, _EXACT[op.name] + " ")


def emit_real(w: FunctionWriter, op: arith.RealBinary) -> None:
    _binary(w, op, f"{_REAL[op.name]} {w.float_flags(op)}")


def emit_compare_integers(w: FunctionWriter, op: arith.CmpI) -> None:
    _binary(w, op, f"icmp {op.predicate} ")


def emit_compare_reals(w: FunctionWriter, op: arith.CmpF) -> None:
    _binary(w, op, f"fcmp {w.float_flags(op)}{op.predicate} ")


def emit_extreme(w: FunctionWriter, op: Op) -> None:
    type = TYPES[op.result.type]
    callee = w.module.declare(f"llvm.{_EXTREMES[op.name]}.{type}", type, f"{type}, {type}")
    w.names[op.result] = w.define(f"call {type} {callee}({', '.join(map(w.typed, op.operands))})")


def emit_negate(w: FunctionWriter, op: arith.NegF) -> None:
    w.names[op.result] = w.define(f"fneg {w.float_flags(op)}{w.typed(op.operands[0])}")


def emit_select(w: FunctionWriter, op: arith.Select) -> None:
    condition, if_true, if_false = op.operands
    type = op.result.type
    if type.is_complex:
        part, test = TYPES[type.members[0]], w.typed(condition)
        pairs = zip(w.members(if_true), w.members(if_false), strict=True)
        w.parts[op.result] = [w.define(f"select {test}, {part} {x}, {part} {y}") for x, y in pairs]
    else:
        flags = w.float_flags(op) if type.is_float else ""
        w.names[op.result] = w.define(f"select {flags}{', '.join(map(w.typed, op.operands))}")


def conversion(source: Type, result: Type, unsigned: bool) -> str:
    if source is PTR or result is PTR:
        return "ptrtoint" if source is PTR else "inttoptr"
    if source.is_float:
        if result.is_float:
            return "fpext" if result.bits > source.bits else "fptrunc"
        return "fptoui" if unsigned else "fptosi"
    if result.is_float:
        return "uitofp" if unsigned else "sitofp"
    if result.bits < source.bits:
        return "trunc"
    return "zext" if unsigned else "sext"


def emit_convert(w: FunctionWriter, op: fir.Convert) -> None:
    source, result = op.operands[0], op.results[0]
    name = w.names[source]
    if source.type is not result.type:
        how = conversion(source.type, result.type, source.type is I1 or op.unsigned)
        name = w.define(f"{how} {TYPES[source.type]} {name} to {TYPES[result.type]}")
        if how in ("fptosi", "fptoui"):
            # Out of range, the result is some integer, not a licence to delete code.
            name = w.define(f"freeze {TYPES[result.type]} {name}")
    w.names[result] = name


def emit_bitcast(w: FunctionWriter, op: Op) -> None:
    source, result = op.operands[0], op.result
    how = conversion(source.type, result.type, True)
    how = how if PTR in (source.type, result.type) else "bitcast"
    w.names[result] = w.define(f"{how} {w.typed(source)} to {TYPES[result.type]}")


def emit_aggregate(w: FunctionWriter, op: Op) -> None:
    w.parts[op.result] = [w.names[member] for member in op.operands]


def emit_extract(w: FunctionWriter, op: fir.ExtractValue) -> None:
    w.names[op.result] = w.member(op.operands[0], op.index)
