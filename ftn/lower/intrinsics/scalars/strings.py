"""Character functions."""

from functools import partial, reduce

from ftn.ir.builder import FALSE, ZERO
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I8, I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, value_type
from ftn.lower.intrinsics.arguments import optional, optional_entity, optional_scalar
from ftn.lower.intrinsics.elemental import apply, apply_to
from ftn.lower.objects import parameterized
from ftn.lower.values import arrays, characters
from ftn.semantics import tree


def _length(text: Entity) -> Value:
    assert text.length is not None
    return text.length


def lower_len(call: tree.IntrinsicCall, ctx: Context) -> Value:
    if (position := tree.constant_int(call.arguments.get("parameter"))) is not None:
        structure = call.arguments["string"]
        form = arrays.form_of(ctx, ctx.lower(structure), structure.type)
        return ctx.b.convert(parameterized.lengths_of(ctx, form)[position], value_type(call.type))
    length = arrays.length_of(ctx, characters.operand(ctx, call.arguments["string"]))
    return ctx.b.convert(length, value_type(call.type))


def lower_len_trim(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    return apply(call, ctx, lambda text: _length(characters.trimmed(ctx, text)))


def lower_trim(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    text = ctx.entity(call.arguments["string"])
    return characters.concatenate(ctx, [characters.trimmed(ctx, text)])


def lower_f_c_string(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    text = ctx.entity(call.arguments["string"])
    is_whole = optional_scalar(ctx, call.arguments.get("asis"), FALSE)
    length = ctx.b.select(is_whole, _length(text), _length(characters.trimmed(ctx, text)))
    parts = characters.slice_of(ctx, text, ZERO, length), characters.literal(ctx, "\0", call.type)
    return characters.concatenate(ctx, parts)


def lower_ichar(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    return apply(call, ctx, lambda c: ctx.b.convert(characters.code_at(ctx, c), I64, unsigned=True))


def lower_char(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    codes = [ctx.lower(call.arguments["i"])]
    return arrays.elementwise(
        ctx, call.type, codes, lambda code: characters.from_code(ctx, code, call.type)
    )


def lower_adjust(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    def adjusted(text: Entity) -> Entity:
        result = characters.new(ctx, call.type, _length(text))
        arguments = result.address, text.address, _length(text), text.type.kind
        ctx.b.runtime(f"pyf_{call.name}", *arguments)
        return result

    string = characters.operand(ctx, call.arguments["string"])
    return arrays.elementwise(ctx, call.type, [string], adjusted, arrays.length_of(ctx, string))


def lower_search(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    def search(text: Entity, sought: Entity, back: Value) -> Value:
        strings = text.address, _length(text), sought.address, _length(sought)
        return ctx.b.runtime(f"pyf_{call.name}", *strings, back, text.type.kind)

    given = list(call.arguments.values())[:2]
    letter, listed = given[::-1] if call.name == "index" else given
    is_letter = letter.type.kind == tree.constant_length(letter.type) == 1
    is_plain = is_letter and not listed.shape and "back" not in call.arguments
    if is_plain and isinstance(listed, tree.Constant) and len(listed.value) < 256:
        return _look_up(call, ctx, letter, listed.value)
    lower = ctx.lower if call.shape else partial(characters.operand, ctx)
    operands = [lower(argument) for argument in given]
    return apply_to(
        call, ctx, [*operands, optional(ctx, call.arguments.get("back"), FALSE)], search
    )


def _look_up(call: tree.IntrinsicCall, ctx: Context, letter: tree.Expr, listed: str) -> Lowered:
    """A search for one character among constant ones has a table of its answers."""
    b, answers = ctx.b, [listed.find(chr(code)) + 1 for code in range(256)]
    if call.name != "index":
        answers = [bool(position) == (call.name == "scan") for position in answers]
    table = b.string(bytes(answers))

    def answer(text: Entity) -> Value:
        code = b.convert(characters.code_at(ctx, text), I64, unsigned=True)
        return b.convert(b.load(I8, b.offset(table, code)), I64, unsigned=True)

    return apply_to(call, ctx, [ctx.lower(letter)], answer)


def lower_repeat(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b = ctx.b
    text, copies = ctx.entity(call.arguments["string"]), ctx.index(call.arguments["ncopies"])
    if constant_of(copies) is None:
        message = "argument 'ncopies' of 'repeat' is negative"
        checks.fail_if(ctx, b.compare("<", copies, 0), message)
    result = characters.new(ctx, call.type, b.mul(_length(text), copies))
    if constant_of(text.size) == 1:
        b.fill(result.address, characters.code_at(ctx, text), copies)
        return result
    with b.loop(0, b.sub(b.min(copies, result.size), 1)) as copy:
        b.copy(b.offset(result.address, b.mul(copy, text.size)), text.address, text.size)
    return result


def extreme_string(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    """MAX or MIN, as long as the longest argument that is present."""
    b = ctx.b
    operands = [optional_entity(ctx, argument) for argument in call.arguments.values()]
    presence = [b.not_null(operand.address) for operand in operands]
    lengths = [b.select(p, _length(each), 0) for p, each in zip(presence, operands, strict=True)]
    length = reduce(b.max, lengths)

    def best(first: Entity, *others: Entity) -> Entity:
        result = characters.new(ctx, call.type, length)
        characters.assign(ctx, result, first)
        relation = ">" if call.name == "max" else "<"
        for is_present, other in zip(presence[1:], others, strict=True):
            with b.if_(is_present), b.if_(characters.compare(ctx, relation, other, result)):
                characters.assign(ctx, result, other)
        return result

    return arrays.elementwise(ctx, call.type, operands, best, length)
