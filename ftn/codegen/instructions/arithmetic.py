"""Arithmetic, comparisons, conversions and aggregates."""

from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter
from ftn.ir.core import Op
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1, PTR, Type

# LLVM's instruction or intrinsic for each operation.
_NAMES: dict[type[Op], str] = {
    arith.AddI: "add",
    arith.SubI: "sub",
    arith.MulI: "mul",
    arith.AndI: "and",
    arith.OrI: "or",
    arith.XorI: "xor",
    arith.ShLI: "shl",
    arith.ShRSI: "ashr",
    arith.ShRUI: "lshr",
    arith.DivSI: "sdiv",
    arith.RemSI: "srem",
    arith.DivUI: "udiv",
    arith.RemUI: "urem",
    arith.AddF: "fadd",
    arith.SubF: "fsub",
    arith.MulF: "fmul",
    arith.DivF: "fdiv",
    arith.RemF: "frem",
    arith.MaxSI: "smax",
    arith.MinSI: "smin",
}


def _binary(w: FunctionWriter, op: arith.Binary, instruction: str) -> None:
    left, right = op.operands
    names = w.names
    text = f"{instruction}{TYPES[left.type]} {names[left]}, {names[right]}"
    names[op.results[0]] = w.define(text)


def emit_overflowing(w: FunctionWriter, op: arith.IntegerBinary) -> None:
    wraps = op.wraps or w.module.options.wrapping_integers
    _binary(w, op, _NAMES[op.__class__] + (" " if wraps else " nsw "))


def emit_exact(w: FunctionWriter, op: arith.Binary) -> None:
    _binary(w, op, _NAMES[op.__class__] + " ")


def emit_real(w: FunctionWriter, op: arith.RealBinary) -> None:
    _binary(w, op, f"{_NAMES[op.__class__]} {w.float_flags(op)}")


def emit_compare_integers(w: FunctionWriter, op: arith.CmpI) -> None:
    _binary(w, op, f"icmp {op.predicate} ")


def emit_compare_reals(w: FunctionWriter, op: arith.CmpF) -> None:
    _binary(w, op, f"fcmp {w.float_flags(op)}{op.predicate} ")


def emit_extreme(w: FunctionWriter, op: arith.Binary) -> None:
    type = TYPES[op.result.type]
    callee = w.module.declare(f"llvm.{_NAMES[op.__class__]}.{type}", type, f"{type}, {type}")
    w.names[op.result] = w.define(f"call {type} {callee}({', '.join(map(w.typed, op.operands))})")


def emit_negate(w: FunctionWriter, op: arith.NegF) -> None:
    module, type = w.module, op.value.type
    if not (op.pinned and module.target.is_host and module.options.opt_level and type.bits <= 64):
        w.names[op.result] = w.define(f"fneg {w.float_flags(op)}{w.typed(op.value)}")
        return
    # LLVM moves every negation that it can see. It cannot see the value of a weak constant.
    word, name = f"i{type.bits}", f"pyf.sign.{type.bits}"
    sign = module.symbol(name)
    module.declarations[name] = f"{sign} = weak hidden constant {word} {-(1 << type.bits - 1)}"
    mask = w.define(f"load {word}, ptr {sign}")
    bits = w.define(f"bitcast {w.typed(op.value)} to {word}")
    flipped = w.define(f"xor {word} {bits}, {mask}")
    w.names[op.result] = w.define(f"bitcast {word} {flipped} to {TYPES[type]}")


def emit_freeze(w: FunctionWriter, op: arith.Freeze) -> None:
    w.names[op.result] = w.define(f"freeze {w.typed(op.value)}")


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
    source, result = op.value, op.results[0]
    name = w.names[source]
    if source.type is not result.type:
        how = conversion(source.type, result.type, source.type is I1 or op.unsigned)
        name = w.define(f"{how} {TYPES[source.type]} {name} to {TYPES[result.type]}")
        if how in ("fptosi", "fptoui"):
            # Out of range, the result is some integer, not a licence to delete code.
            name = w.define(f"freeze {TYPES[result.type]} {name}")
    w.names[result] = name


def emit_bitcast(w: FunctionWriter, op: arith.Bitcast) -> None:
    source, result = op.value, op.result
    how = conversion(source.type, result.type, True)
    how = how if PTR in (source.type, result.type) else "bitcast"
    w.names[result] = w.define(f"{how} {w.typed(source)} to {TYPES[result.type]}")


def emit_aggregate(w: FunctionWriter, op: fir.Aggregate) -> None:
    w.parts[op.result] = [w.names[member] for member in op.members]


def emit_extract(w: FunctionWriter, op: fir.ExtractValue) -> None:
    w.names[op.result] = w.member(op.aggregate, op.index)
