"""SPLIT and TOKENIZE, which cut a string at the characters of a set."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.builder import FALSE, ONE, ZERO
from ftn.ir.core import Label, Value
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, element_at, entity_of, load, store, value_type
from ftn.lower.intrinsics.arguments import optional_scalar
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree


class _Text:
    """Positions count from 1. There is a separator before the text and another after it."""

    def __init__(self, call: tree.IntrinsicCall, ctx: Context) -> None:
        self.ctx = ctx
        self.string, self.set = (ctx.entity(call.arguments[key]) for key in ("string", "set"))
        self.length = arrays.length_of(ctx, self.string)

    def _scan(self, start: Value, length: Value, back: bool) -> Value:
        part = characters.slice_of(self.ctx, self.string, start, length)
        members = self.set.address, arrays.length_of(self.ctx, self.set)
        return self.ctx.b.runtime("pyf_scan", part.address, length, *members, back, part.type.kind)

    def separator_after(self, position: Value) -> Value:
        b = self.ctx.b
        found = self._scan(position, b.sub(self.length, position), False)
        return b.select(b.compare("==", found, 0), b.add(self.length, 1), b.add(position, found))

    def separator_before(self, position: Value) -> Value:
        return self._scan(ZERO, self.ctx.b.sub(position, 1), True)

    @contextmanager
    def each_token(self, count: Value) -> Iterator[tuple[Value, Value, Value]]:
        """Its index from zero, and the separators around it. The slot `count` gets how many."""
        b, again = self.ctx.b, Label()
        position = b.slot(ZERO)
        b.store(0, count)
        b.label(again)
        index, before = b.load(I64, count), b.load(I64, position)
        after = self.separator_after(before)
        yield index, before, after
        b.store(b.add(index, 1), count)
        b.store(after, position)
        b.branch_if(b.compare("<=", after, self.length), again)


def lower_split(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, text, variable = ctx.b, _Text(call, ctx), ctx.entity(call.arguments["pos"])
    position = b.convert(load(b, variable), I64)
    is_back = optional_scalar(ctx, call.arguments.get("back"), FALSE)
    passed = b.sub(position, b.select(is_back, ONE, ZERO))
    is_outside = b.or_(b.compare("<", passed, 0), b.compare(">", passed, text.length))
    checks.fail_if(ctx, is_outside, "argument 'pos' of 'split' is outside the string")
    found = b.choose(
        is_back, lambda: text.separator_before(position), lambda: text.separator_after(position)
    )
    store(b, b.convert(found, value_type(variable.type)), variable)


def lower_tokenize(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, text, arguments = ctx.b, _Text(call, ctx), call.arguments
    counter, longest = b.slot(ZERO), b.slot(ZERO)
    with text.each_token(counter) as (_, before, after):
        b.store(b.max(b.load(I64, longest), b.sub(b.sub(after, before), 1)), longest)
    count = b.load(I64, counter)
    if "first" in arguments:
        first, last = (_allocated(ctx, arguments[key], count) for key in ("first", "last"))
        with text.each_token(counter) as (index, before, after):
            for array, position in ((first, b.add(before, 1)), (last, b.sub(after, 1))):
                store(b, b.convert(position, value_type(array.type)), element_at(b, array, [index]))
        return
    tokens = _allocated(ctx, arguments["tokens"], count, b.load(I64, longest))
    with text.each_token(counter) as (index, before, after):
        token = characters.slice_of(ctx, text.string, before, b.sub(b.sub(after, before), 1))
        characters.assign(ctx, element_at(b, tokens, [index]), token)
    if (wanted := arguments.get("separator")) is None:
        return
    with ctx.if_(b.not_null(designators.lower_mutable(ctx, wanted).address)):
        separators = _allocated(ctx, wanted, b.sub(count, 1), ONE)
        with (
            text.each_token(counter) as (index, _, after),
            b.if_(b.compare("<=", after, text.length)),
        ):
            separator = characters.slice_of(ctx, text.string, b.sub(after, 1), ONE)
            characters.assign(ctx, element_at(b, separators, [index]), separator)


def _allocated(ctx: Context, array: tree.Expr, count: Value, length: Value | None = None) -> Entity:
    mutable = designators.lower_mutable(ctx, array)
    lifetime.destroy(ctx, mutable)
    form = entity_of(ctx.b, array.type, length=length)
    lifetime.allocate(ctx, mutable, lifetime.shaped(ctx, form, [count]))
    return descriptors.read(ctx, mutable)
