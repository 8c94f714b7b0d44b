"""TRANSPOSE, SPREAD and RESHAPE, as rules for an element that make no copy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from ftn.ir.builder import ONE, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Scalar,
    element_at,
    load,
    product,
)
from ftn.lower.intrinsics.arguments import (
    dimension,
    inserted,
    optional_entity,
    pick,
    removed,
    replaced,
    vector_elements,
)
from ftn.lower.objects import lifetime
from ftn.lower.values import arrays
from ftn.semantics import tree


def unordered(ctx: Context, expr: tree.Expr) -> ArrayValue:
    """An array whose elements may be asked for in any order."""
    lowered = ctx.lower(expr)
    if arrays.is_ordered(lowered):
        lowered = arrays.in_memory(ctx, lowered, expr.type)
    return arrays.as_array(ctx, lowered)


def one_of(
    ctx: Context,
    condition: Value,
    first: Callable[[], Scalar],
    second: Callable[[], Scalar],
    form: Entity,
) -> Scalar:
    """Evaluate only the element that the condition chooses.

    A string or a structure is given by address, so it must not be in a temporary of its own.
    """

    def evaluate(element: Callable[[], Scalar]) -> Value:
        with ctx.temporaries():
            scalar = arrays.fetch(ctx, element())
        return scalar if isinstance(scalar, Value) else scalar.address

    chosen = ctx.b.choose(condition, lambda: evaluate(first), lambda: evaluate(second))
    return chosen if form.type.is_trivial else replace(form, address=chosen, alias=None)


def lower_transpose(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    matrix = unordered(ctx, call.arguments["matrix"])
    return ArrayValue(
        call.type, matrix.extents[::-1], lambda i: matrix.element(i[::-1]), matrix.length
    )


def lower_spread(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, source, dim = ctx.b, ctx.entity(call.arguments["source"]), dimension(ctx, call)
    extents = inserted(b, source.extents, dim, b.max(ctx.index(call.arguments["ncopies"]), 0))
    element = arrays.broadcast(ctx, source)
    return ArrayValue(call.type, extents, lambda i: element(removed(b, i, dim)), source.length)


def _flat(ctx: Context, entity: Entity) -> Entity:
    """The elements in array element order, as a vector. An absent array has none."""
    b, packed = ctx.b, arrays.contiguous(ctx, entity)
    count = b.select(b.is_null(entity.address), 0, product(b, packed.extents))
    return replace(lifetime.shaped(ctx, packed, [count]), alias=packed.alias)


def lower_reshape(call: tree.IntrinsicCall, ctx: Context) -> ArrayValue:
    b, arguments = ctx.b, call.arguments
    source = _flat(ctx, ctx.entity(arguments["source"]))
    given = vector_elements(ctx, ctx.lower(arguments["shape"]), call.rank)
    extents = [
        b.max(e, 0) if n is None else as_value(n) for e, n in zip(given, call.shape, strict=True)
    ]
    steps = _steps(ctx, extents, arguments.get("order"))
    pad = _flat(ctx, optional_entity(ctx, arguments["pad"])) if "pad" in arguments else None
    (available,), form = source.extents, source.at(source.address)
    if pad is None and "bounds" in ctx.options.checks:
        is_short = b.compare("<", available, product(b, extents))
        checks.fail_if(ctx, is_short, "the source of 'reshape' has too few elements")

    def element(indices: Sequence[Value]) -> Scalar:
        offset = reduce(b.add, map(b.mul, indices, steps))
        if pad is None:
            return element_at(b, source, [offset])
        return one_of(
            ctx,
            b.compare("<", offset, available),
            lambda: element_at(b, source, [offset]),
            lambda: element_at(b, pad, [b.rem(b.sub(offset, available), pad.extents[0])]),
            form,
        )

    return ArrayValue(call.type, extents, element, source.length)


def _permutation(ctx: Context, order: tree.Expr, rank: int) -> list[Value]:
    """ORDER, counted from zero."""
    b, entity = ctx.b, optional_entity(ctx, order)

    def dim_at(position: Value) -> Value:
        def given() -> Value:
            return b.sub(b.convert(load(b, element_at(b, entity, [position])), I64), 1)

        return b.choose(b.not_null(entity.address), given, lambda: position)

    if isinstance(order, tree.Constant):
        return [as_value(dim - 1) for dim in order.value]
    dims = [dim_at(as_value(position)) for position in range(rank)]
    for wanted in range(rank):
        is_missing = reduce(b.and_, [b.compare("/=", dim, wanted) for dim in dims])
        message = f"argument 'order' of 'reshape' must be a permutation of 1 to {rank}"
        checks.fail_if(ctx, is_missing, message)
    return dims


def _steps(ctx: Context, extents: list[Value], order: tree.Expr | None) -> list[Value]:
    """How far each subscript of the result moves along the source."""
    b, rank = ctx.b, len(extents)
    dims = _permutation(ctx, order, rank) if order else [as_value(dim) for dim in range(rank)]
    steps: list[Value] = [ONE] * rank
    step: Value = ONE
    for dim in dims:
        steps = replaced(b, steps, dim, step)
        step = b.mul(step, pick(b, extents, dim))
    return steps
