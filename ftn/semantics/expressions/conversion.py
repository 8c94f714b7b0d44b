"""Converting a value to another type, as assignment does."""

from ftn.semantics import fold, tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.compatibility import (
    NUMERIC,
    describe,
    is_type_compatible,
    with_length,
)
from ftn.semantics.tree import Category, Constant, Expr, Type
from ftn.support.diagnostics import CompileError

_INTEGER_OR_LOGICAL = frozenset({Category.INTEGER, Category.LOGICAL})


def convert(expr: Expr, type: Type, ctx: Context) -> Expr:
    """`expr` as assignment would store it. Only a constant is padded or cut to the length."""
    source, target = expr.type.category, type.category
    if source is target and source < Category.CHARACTER:
        return cast(expr, type)
    if source in NUMERIC and target in NUMERIC:
        return cast(expr, type)
    if isinstance(expr, tree.Null):
        return expr if source is not Category.VOID else tree.Null(expr.loc, type, expr.shape)
    if source is target is Category.CHARACTER:
        return _convert_character(expr, type)
    if source in _INTEGER_OR_LOGICAL and target in _INTEGER_OR_LOGICAL:
        ctx.diagnostics.warning(expr.loc, f"converting {expr.type} to {type} is an extension")
        return cast(expr, type)
    if isinstance(expr, Constant) and target < Category.CHARACTER:
        if source is Category.BOZ:
            return _from_bits(expr, expr.value % (1 << 8 * _size(type)), type, ctx)
        if expr.hollerith:
            text = expr.value.ljust(_size(type))[: _size(type)]
            return _from_bits(expr, int.from_bytes(text.encode("latin-1"), "little"), type, ctx)
    if is_type_compatible(type, expr.type):
        return expr
    raise CompileError(expr.loc, f"cannot convert {describe(expr)} to {type}")


def cast(expr: Expr, type: Type) -> Expr:
    """A conversion that is known to be allowed."""
    if expr.type.category is type.category and expr.type.kind == type.kind:
        return expr
    result = tree.Unary(expr.loc, type, expr.shape, "convert", expr)
    return fold.fold(result) if expr.__class__ is Constant else result


def boz_as_integer(expr: Expr, ctx: Context) -> Expr:
    """A BOZ literal whose context gives it no type."""
    assert isinstance(expr, Constant)
    kinds = (ctx.default_integer.kind, 8)
    kind = next((kind for kind in kinds if expr.value.bit_length() <= 8 * kind), 16)
    return convert(expr, Type(Category.INTEGER, kind), ctx)


def _convert_character(expr: Expr, type: Type) -> Expr:
    expr = cast(expr, with_length(type, tree.constant_length(expr.type)))
    length = tree.constant_length(type)
    if not isinstance(expr, Constant) or length in (None, tree.constant_length(expr.type)):
        return expr
    assert length is not None
    texts = [text[:length].ljust(length) for text in (expr.value if expr.shape else [expr.value])]
    value = texts if expr.shape else texts[0]
    return Constant(expr.loc, with_length(type, length), expr.shape, value)


def _size(type: Type) -> int:
    return tree.type_size(type) or 0


def _from_bits(literal: Constant, bits: int, type: Type, ctx: Context) -> Expr:
    loc, size = literal.loc, _size(type)
    if type.category is Category.INTEGER:
        return Constant(loc, type, (), bits - (bits >> (8 * size - 1) << 8 * size))
    from ftn.semantics import intrinsics

    text = bits.to_bytes(size, "little").decode("latin-1")
    source = Constant(loc, with_length(ctx.default_character, size), (), text)
    mold = cast(tree.integer_constant(0, loc), type)
    return intrinsics.analyze_intrinsic("transfer", [(None, source), (None, mold)], loc, ctx, False)
