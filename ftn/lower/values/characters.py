"""Operations on character scalars."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import FALSE, ZERO, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I32, INTEGERS
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, entity_of, memory_type, observe
from ftn.lower.objects import lifetime
from ftn.semantics import tree

_BLANK = 32


def literal(ctx: Context, text: str, type: tree.Type) -> Entity:
    data = text.encode("latin-1" if type.kind == 1 else "utf-32-le", "surrogatepass")
    return entity_of(ctx.b, type, ctx.b.string(data), as_value(len(text)))


def new(ctx: Context, type: tree.Type, length: Value) -> Entity:
    """A character temporary of this length."""
    return lifetime.temporary(ctx, entity_of(ctx.b, type, length=length))


def slice_of(ctx: Context, text: Entity, start: Value, length: Value) -> Entity:
    """`start` counts from zero."""
    b = ctx.b
    part = text.at(b.offset(text.address, b.mul(start, text.type.kind)))
    part.length, part.size = length, b.mul(length, text.type.kind)
    return part


def trimmed(ctx: Context, text: Entity) -> Entity:
    """The part before the trailing blanks, not a copy of it."""
    assert text.length is not None
    observe(text, "read")
    length = ctx.b.runtime("pyf_len_trim", text.address, text.length, text.type.kind)
    return slice_of(ctx, text, ZERO, length)


def untrimmed(expr: tree.Expr) -> tree.Expr:
    """Without a TRIM around it, which makes no difference where blanks are padded on again."""
    if isinstance(expr, tree.IntrinsicCall) and expr.name == "trim":
        return expr.arguments["string"]
    return expr


def operand(ctx: Context, expr: tree.Expr) -> Lowered:
    """An expression that is read before anything is stored, so that TRIM need not copy."""
    whole = untrimmed(expr)
    return ctx.lower(expr) if whole is expr else trimmed(ctx, ctx.entity(whole))


def pieces_of(expr: tree.Expr) -> list[tree.Expr]:
    """The operands of a chain of concatenations."""
    later = []
    while isinstance(expr, tree.Binary) and expr.operator == "//":
        later.append(expr.right)
        expr = expr.left
    return [expr, *reversed(later)]


def code_at(ctx: Context, text: Entity, position: Value = ZERO) -> Value:
    """One character, as an i8 or an i32; `position` counts from zero."""
    address = ctx.b.offset(text.address, ctx.b.mul(position, text.type.kind))
    return ctx.b.load(memory_type(text.type), address, text.alias, volatile=text.volatile)


def from_code(ctx: Context, code: Value, type: tree.Type) -> Entity:
    address = ctx.b.slot(ctx.b.convert(code, memory_type(type), unsigned=True))
    return entity_of(ctx.b, type, address, as_value(1))


def assign(ctx: Context, target: Entity, source: Entity) -> None:
    """Cut or pad with blanks. The two may overlap."""
    b = ctx.b
    observe(source, "copy")
    observe(target, "write")
    if constant_of(target.size) == constant_of(source.size) == target.type.kind:
        b.store(code_at(ctx, source), target.address, target.alias, volatile=target.volatile)
        return
    copied = b.min(target.size, source.size)
    b.copy(target.address, source.address, copied, overlap=True)
    padding = b.sub(target.size, copied)
    if constant_of(padding) == 0:
        return
    if target.type.kind == 1:
        b.fill(b.offset(target.address, copied), _BLANK, padding)
        return
    with b.loop(copied, b.sub(target.size, 1), 4) as offset:
        b.store(as_value(_BLANK, I32), b.offset(target.address, offset))


def concatenate(ctx: Context, parts: Sequence[Entity]) -> Entity:
    b = ctx.b
    size: Value = ZERO
    offsets = []
    for part in parts:
        observe(part, "read")
        offsets.append(size)
        size = b.add(size, part.size)
    result = new(ctx, parts[0].type, b.div(size, parts[0].type.kind))
    for part, offset in zip(parts, offsets, strict=True):
        b.copy(b.offset(result.address, offset), part.address, part.size)
    return result


def compare(ctx: Context, relation: str, left: Entity, right: Entity) -> Value:
    b = ctx.b
    assert left.length is not None and right.length is not None
    observe(left, "read")
    observe(right, "read")
    if constant_of(left.length) == constant_of(right.length) == 1:
        x, y = (b.convert(code_at(ctx, text), I32, unsigned=True) for text in (left, right))
        return b.compare(relation, x, y)
    arguments = left.address, left.length, right.address, right.length, left.type.kind

    def whole() -> Value:
        return b.compare(relation, b.runtime("pyf_compare_strings", *arguments), 0)

    if left.type.kind != 1 or ctx.options.opt_level < 2:
        return whole()
    return _compare_heads(ctx, relation, left, right, whole)


def _compare_heads(
    ctx: Context, relation: str, left: Entity, right: Entity, whole: Callable[[], Value]
) -> Value:
    """Most comparisons are settled by their first few characters, read as one number."""
    b, lengths = ctx.b, [constant_of(left.size), constant_of(right.size)]
    shortest = min(1 if length is None else length for length in lengths)
    if shortest == 0:
        return whole()
    width = min(1 << shortest.bit_length() - 1, 8)
    type = INTEGERS[8 * width]

    def words(offset: int) -> list[Value]:
        return [
            b.load(type, b.offset(t.address, offset), t.alias, unaligned=True)
            for t in (left, right)
        ]

    if relation in ("==", "/=") and lengths == [shortest] * 2 and shortest <= 2 * width:
        differences = b.or_(b.xor(*words(0)), b.xor(*words(shortest - width)))
        return b.compare(relation, differences, 0)

    def by_heads() -> Value:
        x, y = (b.llvm("bswap", word) if width > 1 else word for word in words(0))
        sign = -1 << type.bits - 1
        return b.compare(relation, b.xor(x, sign), b.xor(y, sign))

    have_heads = b.compare(">", b.min(left.size, right.size), 0)
    differ = b.choose(have_heads, lambda: b.compare("/=", *words(0)), lambda: FALSE)
    return b.choose(differ, by_heads, whole)


def convert(ctx: Context, text: Entity, type: tree.Type) -> Entity:
    """To another kind."""
    b = ctx.b
    if text.type.kind == type.kind:
        return text
    assert text.length is not None
    result = new(ctx, type, text.length)
    with b.loop(0, b.sub(text.length, 1)) as position:
        code = b.convert(code_at(ctx, text, position), memory_type(type), unsigned=True)
        b.store(code, b.offset(result.address, b.mul(position, type.kind)))
    return result
