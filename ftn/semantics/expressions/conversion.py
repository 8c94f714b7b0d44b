"""Converting a value to another type, as assignment does."""

from math import inf

from ftn.semantics import evaluate, fold, tree
from ftn.semantics.compatibility import (
    NUMERIC,
    describe,
    is_type_compatible,
    length_mismatch,
    takes_integer,
)
from ftn.semantics.context import Context
from ftn.semantics.expressions import losses
from ftn.semantics.fold.constants import MAX_ELEMENTS, elements
from ftn.semantics.intrinsics import building
from ftn.semantics.tree import Category, Constant, Expr, Type
from ftn.support.diagnostics import CompileError

_INTEGER_OR_LOGICAL = frozenset({Category.INTEGER, Category.LOGICAL})


def convert(expr: Expr, type: Type, ctx: Context) -> Expr:
    """`expr` as assignment would store it. Only a constant is padded or cut to the length."""
    source, target = expr.type.category, type.category
    if (source in NUMERIC and target in NUMERIC) or source is target is Category.LOGICAL:
        result = cast(expr, type)
        if result is not expr and isinstance(expr, Constant) and _overflows(expr, result):
            ctx.diagnostics.warning("overflow", expr.loc, f"this value does not fit {type}")
        elif result is not expr and ctx.diagnostics.is_thorough:
            losses.check_number(expr, result, ctx.diagnostics)
        return result
    if Category.UNSIGNED in (source, target) and {source, target} <= NUMERIC | {Category.UNSIGNED}:
        return cast(expr, type)
    if isinstance(expr, tree.Null):
        return expr if source is not Category.VOID else tree.Null(expr.loc, type, expr.shape)
    if source is target is Category.CHARACTER:
        if ctx.diagnostics.is_thorough:
            losses.check_string(expr, type, ctx.diagnostics)
        if isinstance(expr, Constant):
            if (tree.constant_length(type) or 0) > MAX_ELEMENTS:
                message = f"a constant may have at most {MAX_ELEMENTS} characters"
                raise CompileError(expr.loc, message)
            return fold.convert(expr, type)
        return cast(expr, tree.with_length(type, tree.constant_length(expr.type)))
    if source in _INTEGER_OR_LOGICAL and target in _INTEGER_OR_LOGICAL:
        ctx.diagnostics.extension(expr.loc, f"converting {expr.type} to {type} is an extension")
        return cast(expr, type)
    if (
        isinstance(expr, Constant)
        and target < Category.CHARACTER
        and (source is Category.BOZ or expr.hollerith or _is_taken_for_hollerith(expr, ctx))
    ):
        return fold.convert(expr, type)
    if takes_integer(type, expr.type):
        return evaluate.fold(building.as_enumeration(type, cast(expr, tree.INTEGER4)))
    if is_type_compatible(type, expr.type):
        if mismatch := length_mismatch(type, expr.type):
            raise CompileError(expr.loc, f"cannot convert this value: {mismatch}")
        return expr
    raise CompileError(expr.loc, f"cannot convert {describe(expr)} to {type}")


def _is_taken_for_hollerith(constant: Constant, ctx: Context) -> bool:
    is_text = constant.type.category is Category.CHARACTER and constant.type.kind == 1
    return is_text and ctx.options.dec_character_conversions


def _overflows(original: Constant, result: Expr) -> bool:
    if not isinstance(result, Constant) or original.type.category is Category.COMPLEX:
        return False
    pairs = zip(elements(original), elements(result), strict=True)
    if result.type.category is Category.INTEGER:
        return any(int(old) != new for old, new in pairs)
    is_real = result.type.category is Category.REAL
    return is_real and any(abs(new) == inf != abs(old) for old, new in pairs)


def cast(expr: Expr, type: Type) -> Expr:
    """A conversion that is known to be allowed."""
    if expr.type.category is type.category and expr.type.kind == type.kind:
        return expr
    result = tree.Unary(expr.loc, type, expr.shape, "convert", expr)
    return evaluate.fold(result) if expr.__class__ is Constant else result


def boz_as_integer(expr: Expr, ctx: Context) -> Expr:
    """A BOZ literal whose context gives it no type."""
    assert isinstance(expr, Constant)
    ctx.diagnostics.nonstandard(expr.loc, "a BOZ constant as an integer")
    kinds = (ctx.default_integer.kind, 8)
    kind = next((kind for kind in kinds if expr.value.bit_length() <= 8 * kind), 16)
    return convert(expr, Type(Category.INTEGER, kind), ctx)
