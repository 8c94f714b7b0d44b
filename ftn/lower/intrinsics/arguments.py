"""Arguments that many intrinsics share: optional ones, DIM and MASK."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ftn.ir.builder import ONE, TRUE, Builder
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import ArrayValue, Entity, Lowered, element_at, load
from ftn.lower.values import arithmetic, arrays, designators
from ftn.semantics import tree

Rule = Callable[[Sequence[Value]], Value]


def optional(ctx: Context, expr: tree.Expr | None, default: Value) -> Lowered:
    """A number or logical, or an array of them, that stands at `default` when it is absent."""
    if expr is None:
        return default
    return _or_default(ctx, expr, designators.lower_optional(ctx, expr), default)


def _or_default(ctx: Context, expr: tree.Expr, entity: Lowered, default: Value) -> Lowered:
    if not designators.may_be_absent(expr):
        return entity
    assert isinstance(entity, Entity)
    b = ctx.b
    is_present = b.not_null(entity.address)

    def element(indices: Sequence[Value]) -> Value:
        def given() -> Value:
            return arithmetic.convert(b, load(b, element_at(b, entity, indices)), default.type)

        return b.choose(is_present, given, lambda: default)

    return ArrayValue(expr.type, entity.extents, element) if expr.shape else element([])


def if_optional_dummy(ctx: Context, expr: tree.Expr, default: Value) -> Lowered:
    """Like `optional`, for an argument that is seldom absent and may have been converted."""
    given = expr.operand if isinstance(expr, tree.Unary) and expr.operator == "convert" else expr
    whole = tree.whole_object(given)
    return optional(ctx, given, default) if whole and whole.optional else ctx.lower(expr)


def optional_scalar(ctx: Context, expr: tree.Expr | None, default: Value) -> Value:
    return ctx.b.convert(load(ctx.b, optional(ctx, expr, default)), default.type)


def optional_entity(ctx: Context, expr: tree.Expr) -> Entity:
    """In memory, at a null address if it is absent."""
    return arrays.in_memory(ctx, designators.lower_optional(ctx, expr), expr.type)


def values(ctx: Context, lowered: Lowered) -> Rule:
    """The rule for the elements of a number or logical, or of an array of them."""
    rule = arrays.broadcast(ctx, lowered)
    return lambda indices: load(ctx.b, rule(indices))


def check_shape(
    ctx: Context, call: tree.IntrinsicCall, keyword: str, given: Lowered, extents: Sequence[Value]
) -> None:
    """Under -fcheck=bounds, that an argument is a scalar or has these extents."""
    if "bounds" in ctx.options.checks and not isinstance(given, Value):
        message = f"argument '{keyword}' of '{call.name}' has the wrong shape"
        for pair in zip(given.extents, extents, strict=False):
            differs = ctx.b.compare("/=", *pair)
            if isinstance(given, Entity):
                differs = ctx.b.and_(ctx.b.not_null(given.address), differs)
            checks.fail_if(ctx, differs, message)


def mask_of(ctx: Context, call: tree.IntrinsicCall, array: Lowered) -> Rule:
    expr = call.arguments.get("mask")
    if expr is None:
        return lambda indices: TRUE
    mask = designators.lower_optional(ctx, expr)
    check_shape(ctx, call, "mask", mask, arrays.as_array(ctx, array).extents)
    return values(ctx, _or_default(ctx, expr, mask, TRUE))


def dimension(ctx: Context, call: tree.IntrinsicCall) -> Value:
    """DIM, counted from zero; the first when absent."""
    b, array = ctx.b, next(iter(call.arguments.values()))
    dim = optional_scalar(ctx, call.arguments.get("dim"), ONE)
    if constant_of(dim) is None and not tree.is_assumed_rank(array):
        rank = array.rank + (call.name == "spread")
        is_wrong = b.or_(b.compare("<", dim, 1), b.compare(">", dim, rank))
        message = f"argument 'dim' of '{call.name}' must be between 1 and {rank}"
        checks.fail_if(ctx, is_wrong, message)
    return b.sub(dim, 1)


def vector_elements(ctx: Context, vector: Lowered, count: int) -> list[Value]:
    """The first elements of an integer vector, as i64 values."""
    b, rule = ctx.b, values(ctx, vector)
    return [b.convert(rule([b.convert(position, I64)]), I64) for position in range(count)]


# These take a position that need not be constant; when it is, they emit nothing.


def pick(b: Builder, items: Sequence[Value], position: Value) -> Value:
    result = items[-1]
    for number, item in enumerate(items[:-1]):
        result = b.select(b.compare("==", position, number), item, result)
    return result


def removed(b: Builder, items: Sequence[Value], position: Value) -> list[Value]:
    pairs = enumerate(pairwise(items))
    return [b.select(b.compare("<", number, position), *pair) for number, pair in pairs]


def replaced(b: Builder, items: Sequence[Value], position: Value, new: Value) -> list[Value]:
    return [b.select(b.compare("==", position, n), new, item) for n, item in enumerate(items)]


def inserted(b: Builder, items: Sequence[Value], position: Value, new: Value) -> list[Value]:
    pairs = enumerate(zip([*items, new], [new, *items], strict=True))
    shifted = [b.select(b.compare("<", number, position), *pair) for number, pair in pairs]
    return replaced(b, shifted, position, new)
