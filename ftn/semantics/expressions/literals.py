"""Literal constants."""

from functools import cache
from math import inf

from ftn.parser import tree as syntax
from ftn.semantics import fold, tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import cast
from ftn.semantics.expressions.operands import analyze_value, constant_integer
from ftn.semantics.tree import Category, Constant, Expr, Type
from ftn.support.diagnostics import CompileError

_BOZ = Type(Category.BOZ)


def _with_kind(default: Type, node: syntax.Expr | None, ctx: Context) -> Type:
    if node is None:
        return default
    kind, category = constant_integer(node, ctx, "a kind"), default.category
    if kind not in tree.kinds_of(category):
        kinds = ", ".join(map(str, tree.kinds_of(category)))
        raise CompileError(node.loc, f"{category.name.lower()} has kinds {kinds}, not {kind}")
    return Type(category, ctx.promoted(category, kind))


def integer_literal(node: syntax.IntegerLiteral, ctx: Context, negated: bool = False) -> Expr:
    type = ctx.default_integer if node.kind is None else _with_kind(tree.INTEGER4, node.kind, ctx)
    if (node.value - negated) >> (8 * type.kind - 1) > 0:
        message = f"this number is too large for {type}"
        kind = next((k for k in (8, 16) if (node.value - negated).bit_length() < 8 * k), None)
        if node.kind is not None or kind is None:
            raise CompileError(node.loc, message)
        ctx.diagnostics.extension(node.loc, f"{message}, so it is given kind {kind}")
        type = Type(Category.INTEGER, kind)
    return Constant(node.loc, type, (), -node.value if negated else node.value)


def unsigned_literal(node: syntax.UnsignedLiteral, ctx: Context) -> Expr:
    ctx.diagnostics.nonstandard(node.loc, "UNSIGNED")
    type = _with_kind(ctx.default_unsigned, node.kind, ctx)
    if node.value >> 8 * type.kind:
        ctx.diagnostics.warning("overflow", node.loc, f"this number is too large for {type}")
    return Constant(node.loc, type, (), node.value % (1 << 8 * type.kind))


def real_literal(node: syntax.RealLiteral, ctx: Context) -> Expr:
    if "d" in node.text or "q" in node.text:
        if node.kind is not None:
            raise CompileError(node.loc, "a number with a D or Q exponent cannot also have a kind")
        type = ctx.default_double if "d" in node.text else Type(Category.REAL, 16)
        if "q" in node.text and not ctx.diagnostics.wants("pedantic"):
            ctx.diagnostics.warning("real-q-constant", node.loc, "a Q exponent is an extension")
    else:
        type = _with_kind(ctx.default_real, node.kind, ctx)
    value = fold.literal(node.text, type.kind)
    if value == inf:
        raise CompileError(node.loc, f"this number is too large for {type}")
    if value == 0 and node.text.lstrip("0.")[:1].isdigit():
        ctx.diagnostics.warning("underflow", node.loc, f"this number becomes zero as {type}")
    return Constant(node.loc, type, (), value)


def complex_literal(node: syntax.ComplexLiteral, ctx: Context) -> Expr:
    parts = [analyze_value(node.real, ctx), analyze_value(node.imaginary, ctx)]
    kinds = [part.type.kind for part in parts if part.type.category is Category.REAL]
    kind = max(kinds, default=ctx.default_real.kind)
    values = []
    for part in parts:
        if part.shape or part.type.category not in (Category.INTEGER, Category.REAL):
            raise CompileError(part.loc, "a part of a complex constant must be integer or real")
        value = cast(part, Type(Category.REAL, kind))
        if not isinstance(value, Constant):
            message = "the parts of a complex constant must be constants; use CMPLX for variables"
            raise CompileError(part.loc, message)
        values.append(value.value)
    return Constant(node.loc, Type(Category.COMPLEX, kind), (), tuple(values))


def logical_literal(node: syntax.LogicalLiteral, ctx: Context) -> Expr:
    return Constant(node.loc, _with_kind(ctx.default_logical, node.kind, ctx), (), node.value)


@cache
def _string_type(kind: int, length: int) -> Type:
    return Type(Category.CHARACTER, kind, tree.integer_constant(length))


def string_literal(node: syntax.StringLiteral, ctx: Context) -> Expr:
    kind = _with_kind(ctx.default_character, node.kind, ctx).kind
    if kind == 1 and node.kind is not None and max(node.value, default="") > "\xff":
        raise CompileError(node.loc, "a character of kind 1 cannot have a code above 255")
    return Constant(node.loc, _string_type(kind, len(node.value)), (), node.value)


def hollerith_literal(node: syntax.HollerithLiteral, ctx: Context) -> Expr:
    return Constant(node.loc, _string_type(1, len(node.value)), (), node.value, hollerith=True)


def boz_literal(node: syntax.BozLiteral, ctx: Context) -> Expr:
    return Constant(node.loc, _BOZ, (), node.value)
