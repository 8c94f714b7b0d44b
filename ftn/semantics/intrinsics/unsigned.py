"""The intrinsics on UNSIGNED arguments, in terms of the same on integers with the same bits.

Flipping the top bit makes the order of unsigned numbers that of integers, so `maxval(u)` is the
flipped maximum of the flipped elements.
"""

from collections.abc import Callable

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.building import binary, converted, intrinsic
from ftn.semantics.intrinsics.signature import Actual
from ftn.semantics.tree import Category, Expr, Type
from ftn.support.diagnostics import CompileError

_HUGE = (1 << 128) - (1 << 104)  # of real(4)
_ON_BITS = (
    *("iand", "ior", "ieor", "not", "ibset", "ibclr", "ibits", "merge_bits", "iall", "iany"),
    *("iparity", "ishft", "ishftc", "shiftl", "shiftr", "shifta", "dshiftl", "dshiftr"),
)
_WRAPPING = ("sum", "product", "dot_product", "matmul")
_ORDERING = ("maxval", "minval", "maxloc", "minloc")
_OF_BITS = ("btest", "popcnt", "poppar", "leadz", "trailz", "bge", "bgt", "ble", "blt", "findloc")
_GIVE_POSITIONS = ("maxloc", "minloc")
_ALL_UNSIGNED = ("iand", "ior", "ieor", "merge_bits", "dot_product", "matmul")


def _as(category: Category, value: Expr) -> Expr:
    return converted(value, Type(category, value.type.kind))


def _flipped(value: Expr, ctx: Context) -> Expr:
    top = tree.integer_constant(-1 << 8 * value.type.kind - 1, value.loc, value.type)
    return intrinsic("ieor", ctx, value, top)


def in_order(value: Expr, ctx: Context) -> Expr:
    """An integer that is less than another's when the unsigned number is."""
    return _flipped(_as(Category.INTEGER, value), ctx)


def rewrite(
    name: str, actuals: list[Actual], analyze: Callable[[list[Actual]], Expr], ctx: Context
) -> Expr | None:
    """None for an intrinsic whose row takes UNSIGNED itself, or not at all."""
    if name not in (*_ON_BITS, *_WRAPPING, *_ORDERING, *_OF_BITS):
        return None
    values = [value for _, value in actuals]
    is_unsigned = [value.type.category is Category.UNSIGNED for value in values]
    if name in _ALL_UNSIGNED:
        for value in values:
            if value.type.category not in (Category.UNSIGNED, Category.BOZ):
                message = f"the arguments of '{name}' cannot mix unsigned with {value.type}"
                raise CompileError(value.loc, message)
    if actuals[0][0] is None and not is_unsigned[0] and values[0].type.category != Category.BOZ:
        return None
    widest = Type(
        Category.UNSIGNED, max(v.type.kind for v, u in zip(values, is_unsigned, strict=True) if u)
    )
    signed: list[Actual] = []
    for (keyword, value), is_converted in zip(actuals, is_unsigned, strict=True):
        if is_converted:
            value = converted(value, widest) if name in (*_ALL_UNSIGNED, "findloc") else value
            value = in_order(value, ctx) if name in _ORDERING else _as(Category.INTEGER, value)
        signed.append((keyword, value))
    ctx.options.wrapping_integers |= name in _WRAPPING
    result = analyze(signed)
    if name in (*_OF_BITS, *_GIVE_POSITIONS):
        return result
    return _as(Category.UNSIGNED, _flipped(result, ctx) if name in _ORDERING else result)


def out_of_range(call: tree.IntrinsicCall, ctx: Context) -> Expr | None:
    """Where either side is unsigned."""
    x, mold = call.arguments["x"], call.arguments["mold"].type
    if Category.UNSIGNED not in (x.type.category, mold.category):
        return None

    def compared(value: Expr, relation: str, bound: int) -> Expr:
        limit = converted(tree.Constant(x.loc, Type(Category.UNSIGNED, 16), (), bound), value.type)
        return binary(relation, value, limit, call.type)

    if mold.category is Category.REAL:
        return compared(x, ">", _largest(x.type) if mold.kind > 4 else min(_largest(x.type), _HUGE))
    if x.type.category is not Category.REAL:
        is_large = compared(x, ">", min(_largest(x.type), _largest(mold)))
        return binary("or", compared(x, "<", 0), is_large, call.type)
    whole = intrinsic("aint", ctx, x)
    if (rounds := call.arguments.get("round")) is not None:
        if (dummy := tree.whole_object(rounds)) and dummy.optional:
            choices: list[Expr | None] = [rounds, tree.Constant(x.loc, rounds.type, (), False)]
            is_present = intrinsic("present", ctx, rounds)
            rounds = tree.Conditional(x.loc, rounds.type, (), [is_present], choices)
        whole = intrinsic("merge", ctx, intrinsic("anint", ctx, x), whole, rounds)
    half = binary("/", whole, converted(tree.integer_constant(2), x.type), x.type)
    fits = compared(whole, ">=", 0), compared(half, "<", 1 << 8 * mold.kind - 1)
    both = binary("and", *fits, call.type)
    return ctx.dispatch.fold(tree.Unary(x.loc, call.type, both.shape, "not", both))


def _largest(type: Type) -> int:
    return (1 << 8 * type.kind - (type.category is Category.INTEGER)) - 1
