"""Operations on character scalars."""

from collections.abc import Sequence

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I32
from ftn.lower.context import Context
from ftn.lower.entities import Entity, entity_of, memory_type
from ftn.lower.objects import lifetime
from ftn.semantics import tree

_BLANK = 32


def literal(ctx: Context, text: str, type: tree.Type) -> Entity:
    data = text.encode("latin-1" if type.kind == 1 else "utf-32-le", "surrogatepass")
    return entity_of(ctx.b, type, ctx.b.string(data), as_value(len(text)))


def new(ctx: Context, type: tree.Type, length: Value) -> Entity:
    """A temporary."""
    return lifetime.temporary(ctx, entity_of(ctx.b, type, length=length))


def slice_of(ctx: Context, text: Entity, start: Value, length: Value) -> Entity:
    """`start` counts from zero."""
    b = ctx.b
    part = text.at(b.offset(text.address, b.mul(start, text.type.kind)))
    part.length, part.size = length, b.mul(length, text.type.kind)
    return part


def code_at(ctx: Context, text: Entity, position: Value = ZERO) -> Value:
    """One character, as an i8 or an i32; `position` counts from zero."""
    address = ctx.b.offset(text.address, ctx.b.mul(position, text.type.kind))
    return ctx.b.load(memory_type(text.type), address)


def from_code(ctx: Context, code: Value, type: tree.Type) -> Entity:
    address = ctx.b.slot(ctx.b.convert(code, memory_type(type), unsigned=True))
    return entity_of(ctx.b, type, address, as_value(1))


def assign(ctx: Context, target: Entity, source: Entity) -> None:
    """Cut or pad with blanks. The two may overlap."""
    b = ctx.b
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
        offsets.append(size)
        size = b.add(size, part.size)
    result = new(ctx, parts[0].type, b.div(size, parts[0].type.kind))
    for part, offset in zip(parts, offsets, strict=True):
        b.copy(b.offset(result.address, offset), part.address, part.size)
    return result


def compare(ctx: Context, relation: str, left: Entity, right: Entity) -> Value:
    b = ctx.b
    assert left.length is not None and right.length is not None
    if constant_of(left.length) == constant_of(right.length) == 1:
        x, y = (b.convert(code_at(ctx, text), I32, unsigned=True) for text in (left, right))
        return b.compare(relation, x, y)
    arguments = left.address, left.length, right.address, right.length, left.type.kind
    return b.compare(relation, b.runtime("pyf_compare_strings", *arguments), 0)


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
