"""Counted loops, for DO and everything like it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ftn.ir.builder import as_value
from ftn.ir.core import Region, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, entity_of, store
from ftn.lower.objects import descriptors, lifetime
from ftn.semantics import tree

Bounds = tuple[Value, Value, Value]


def bounds_of(ctx: Context, range: tree.LoopRange) -> Bounds:
    start, stop = ctx.evaluate(range.start), ctx.evaluate(range.stop)
    return start, stop, ctx.evaluate(range.step) if range.step else as_value(1, start.type)


@contextmanager
def private_indices(ctx: Context, ranges: Sequence[tree.LoopRange]) -> Iterator[None]:
    """Storage for indices that are variables of their own."""
    forms = {range.variable: entity_of(ctx.b, range.variable.type) for range in ranges}
    with ctx.binding({index: lifetime.temporary(ctx, form) for index, form in forms.items()}):
        yield


@contextmanager
def holding(ctx: Context, variable: tree.Variable, value: Value) -> Iterator[None]:
    """Set a loop's index. The body may not change it, so it reads the value and not memory."""
    storage = ctx.storage(variable)
    store(ctx.b, value, descriptors.read(ctx, storage))
    known = {}
    if isinstance(storage, Entity) and not (storage.volatile or variable.threadprivate):
        known[variable] = replace(storage, value=value)
    with ctx.binding(known):
        yield


@contextmanager
def counted(
    ctx: Context, range: tree.LoopRange, bounds: Bounds | None = None, **attrs: Any
) -> Iterator[None]:
    """The body of a DO. Afterwards the variable is one step past its last value."""
    b = ctx.b
    start, stop, step = bounds or bounds_of(ctx, range)
    if "do" in ctx.options.checks:
        checks.fail_if(ctx, b.compare("==", step, 0), "the step of the loop is zero")
    if start.type.is_float:
        variable = descriptors.read(ctx, ctx.storage(range.variable))
        store(b, start, variable)
        trips = b.convert(b.div(b.add(b.sub(stop, start), step), step), I64)
        with b.loop(1, trips):
            before = b.load(start.type, variable.address)
            with ctx.temporaries():
                yield
            _check_unchanged(ctx, range, before)
            store(b, b.add(b.load(start.type, variable.address), step), variable)
        return
    body = Region([start.type])
    final = b.op(fir.DoLoop, (start, stop, step), (start.type,), (body,), **attrs).result
    with ctx.inside(body) as (index,), holding(ctx, range.variable, index):
        yield
        if "do" in ctx.options.checks:
            _check_unchanged(ctx, range, index)
            following = b.add(index, step, wraps=True)
            wrapped = b.xor(b.compare("<", following, index), b.compare("<", step, 0))
            checks.fail_if(ctx, wrapped, f"'{range.variable.name}' overflows as its loop ends")
    store(b, final, descriptors.read(ctx, ctx.storage(range.variable)))


def _check_unchanged(ctx: Context, range: tree.LoopRange, value: Value) -> None:
    if "do" in ctx.options.checks:
        now = ctx.b.load(value.type, descriptors.read(ctx, ctx.storage(range.variable)).address)
        message = f"'{range.variable.name}' was changed inside its loop"
        checks.fail_if(ctx, ctx.b.compare("/=", now, value), message)
