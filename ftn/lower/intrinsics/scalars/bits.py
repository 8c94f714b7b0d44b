"""Elemental functions of bits."""

from functools import partial, reduce

from ftn.ir.builder import FALSE, Builder, Operand, as_value
from ftn.ir.core import Value
from ftn.ir.dialects import arith
from ftn.ir.types import I32, I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Lowered, value_type
from ftn.lower.intrinsics.arguments import optional
from ftn.lower.intrinsics.elemental import apply_to
from ftn.lower.objects import assigning
from ftn.lower.values import arrays
from ftn.semantics import tree


def popcnt(b: Builder, i: Value) -> Value:
    return b.llvm("ctpop", i)


def poppar(b: Builder, i: Value) -> Value:
    return b.and_(b.llvm("ctpop", i), 1)


def leadz(b: Builder, i: Value) -> Value:
    return b.llvm("ctlz", i, FALSE)


def trailz(b: Builder, i: Value) -> Value:
    return b.llvm("cttz", i, FALSE)


def _shift(b: Builder, kind: type[arith.Binary], i: Value, count: Operand) -> Value:
    """Fortran allows a shift by the full width, and LLVM does not."""
    count, width = b.convert(count, I32), i.type.bits
    shifted = b.binary(kind, i, b.convert(b.and_(count, width - 1), i.type))
    return b.select(b.compare(">=", count, width), 0, shifted)


def shiftl(b: Builder, i: Value, count: Operand) -> Value:
    return _shift(b, arith.ShLI, i, count)


def shiftr(b: Builder, i: Value, count: Operand) -> Value:
    return _shift(b, arith.ShRUI, i, count)


def shifta(b: Builder, i: Value, count: Value) -> Value:
    return b.binary(arith.ShRSI, i, b.convert(b.min(count, i.type.bits - 1), i.type))


def ishft(b: Builder, i: Value, count: Value) -> Value:
    count = b.convert(count, I32)
    return b.select(b.compare("<", count, 0), shiftr(b, i, b.neg(count)), shiftl(b, i, count))


def _low_ones(b: Builder, like: Value, count: Value) -> Value:
    return b.not_(shiftl(b, as_value(-1, like.type), count))


def _bit(b: Builder, like: Value, position: Value) -> Value:
    count = b.and_(b.convert(position, like.type), like.type.bits - 1)
    return b.binary(arith.ShLI, as_value(1, like.type), count)


def btest(b: Builder, i: Value, pos: Value) -> Value:
    return b.compare("/=", b.and_(i, _bit(b, i, pos)), 0)


def ibset(b: Builder, i: Value, pos: Value) -> Value:
    return b.or_(i, _bit(b, i, pos))


def ibclr(b: Builder, i: Value, pos: Value) -> Value:
    return b.and_(i, b.not_(_bit(b, i, pos)))


def ibits(b: Builder, i: Value, pos: Value, count: Value) -> Value:
    return b.and_(shiftr(b, i, pos), _low_ones(b, i, count))


def merge_bits(b: Builder, i: Value, j: Value, mask: Value) -> Value:
    return b.or_(b.and_(i, mask), b.and_(j, b.not_(mask)))


def dshiftl(b: Builder, i: Value, j: Value, count: Value) -> Value:
    count = b.convert(count, I32)
    return b.or_(shiftl(b, i, count), shiftr(b, j, b.sub(i.type.bits, count)))


def dshiftr(b: Builder, i: Value, j: Value, n: Value) -> Value:
    return dshiftl(b, i, j, b.sub(i.type.bits, b.convert(n, I32)))


def lower_ishftc(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, arguments = ctx.b, call.arguments

    def rotate(i: Value, count: Value, size: Value) -> Value:
        if "size" not in arguments:
            return b.llvm("fshl", i, i, b.convert(count, i.type))
        count, size = b.convert(count, I32), b.convert(size, I32)
        count = b.select(b.compare("<", count, 0), b.add(count, size), count)
        mask = _low_ones(b, i, size)
        field = b.and_(i, mask)
        rotated = b.or_(shiftl(b, field, count), shiftr(b, field, b.sub(size, count)))
        return merge_bits(b, rotated, i, mask)

    size = optional(ctx, arguments.get("size"), as_value(value_type(call.type).bits, I32))
    return apply_to(
        call, ctx, [ctx.lower(arguments["i"]), ctx.lower(arguments["shift"]), size], rotate
    )


def _moved(b: Builder, source: Value, start: Value, count: Value, to: Value, place: Value) -> Value:
    field = shiftl(b, shiftr(b, b.convert(source, to.type), start), place)
    return merge_bits(b, field, to, shiftl(b, _low_ones(b, to, count), place))


def lower_mvbits(call: tree.IntrinsicCall, ctx: Context) -> None:
    type = call.arguments["to"].type
    operands = [ctx.lower(argument) for argument in call.arguments.values()]
    target, value = operands[3], arrays.elementwise(ctx, type, operands, partial(_moved, ctx.b))
    assert not isinstance(target, Value)
    assigning.assign(ctx, target, arrays.in_memory(ctx, value, type))


# What -fcheck=bits checks, by intrinsic: the arguments that count bits. The first is required.
COUNTS = {
    **dict.fromkeys(("btest", "ibset", "ibclr"), ("pos",)),
    **dict.fromkeys(("ishft", "shiftl", "shiftr", "shifta", "dshiftl", "dshiftr"), ("shift",)),
    "ibits": ("pos", "len"),
    "ishftc": ("shift", "size"),
    "mvbits": ("len", "frompos", "topos"),
}


def _ranges(b: Builder, name: str, bits: int, first: Value, *others: Value) -> list[Value]:
    """The numbers that must not be negative."""
    if name == "ishftc":
        return [
            b.sub(others[0], 1),
            b.sub(bits, others[0]),
            b.sub(others[0], first),
            b.add(others[0], first),
        ]
    if others:
        return [first, *others, *(b.sub(bits, b.add(first, other)) for other in others)]
    lowest, highest = -bits * (name == "ishft"), bits - (COUNTS[name] == ("pos",))
    return [b.sub(first, lowest), b.sub(highest, first)]


def checked_counts(call: tree.IntrinsicCall, ctx: Context) -> dict[tree.Expr, Lowered]:
    """Values for the arguments that count bits, which stop the program if they are out of range."""
    b, bits = ctx.b, 8 * next(iter(call.arguments.values())).type.kind
    counts = [call.arguments.get(name) for name in COUNTS[call.name]]
    values = [optional(ctx, count, as_value(bits, I32)) for count in counts]

    def checked(*numbers: Value) -> Value:
        margins = _ranges(b, call.name, bits, *(b.convert(number, I64) for number in numbers))
        message = f"a position or count in '{call.name}' is out of range for {bits} bits"
        checks.fail_if(ctx, b.compare("<", reduce(b.min, margins), 0), message)
        return numbers[0]

    assert counts[0] is not None
    known = {
        c: value for c, value in zip(counts, values, strict=True) if c and not tree.is_variable(c)
    }
    return known | {counts[0]: arrays.elementwise(ctx, counts[0].type, values, checked)}
