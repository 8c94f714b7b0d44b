"""Constants and operations."""

from collections.abc import Callable
from functools import partial, reduce

from ftn.ir.builder import FALSE, TRUE, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.dialects import arith
from ftn.lower.checking import overflow
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Scalar,
    element_at,
    entity_of,
    lower_bounds,
    value_type,
)
from ftn.lower.objects import lifetime, statics
from ftn.lower.values import arithmetic, arrays, characters, designators, elementary, unsigned
from ftn.semantics import tree
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError

_CHEAP_INTRINSICS = {"abs", "max", "min", "sign", "size", "iand", "btest", "present", "allocated"}


def lower_constant(node: tree.Constant, ctx: Context) -> Lowered:
    category = node.type.category
    if node.shape or category is Category.DERIVED:
        return statics.constant(ctx, node)
    if category is Category.CHARACTER:
        return characters.literal(ctx, node.value, node.type)
    if category is Category.BOZ:
        raise CompileError(node.loc, "a BOZ constant is not allowed here")
    return arithmetic.scalar_constant(node.value, node.type, ctx.b)


def lower_null(node: tree.Null, ctx: Context) -> Entity:
    entity = lifetime.shaped(ctx, entity_of(ctx.b, node.type), [as_value(0)] * node.rank)
    entity.type_info = NULL if node.type.polymorphic else None
    return entity


def lower_unary(node: tree.Unary, ctx: Context) -> Lowered:
    b, operand = ctx.b, designators.lower_data(ctx, node.operand)
    if node.operator == "()" and not node.type.is_trivial:
        return (
            operand if isinstance(operand, ArrayValue) else arrays.copy_of(ctx, operand, node.type)
        )
    if node.type.category is Category.CHARACTER:
        convert = partial(characters.convert, ctx, type=node.type)
        return arrays.elementwise(
            ctx, node.type, [operand], convert, arrays.length_of(ctx, operand)
        )
    if tree.is_enumeration(node.type):
        return arrays.elementwise(
            ctx, node.type, [operand], lambda number: entity_of(b, node.type, b.slot(number))
        )
    operations: dict[str, Callable[[Value], Value]] = {
        "-": partial(arithmetic.negate, b),
        "not": b.not_,
        "()": partial(_parenthesized, ctx),
        "convert": lambda value: arithmetic.convert(b, value, value_type(node.type)),
    }
    if _is_pinned(node, ctx):
        operations["-"] = lambda value: b.value(arith.NegF, value.type, value, pinned=True)
    if ctx.options.checks and node.operator in ("-", "convert") and overflow.is_checked(ctx, node):
        check = partial(overflow.negatable if node.operator == "-" else overflow.fitting, b, node)
        operand = arrays.elementwise(ctx, node.operand.type, [operand], check)
    if Category.UNSIGNED in (node.type.category, node.operand.type.category):
        is_source = node.operand.type.category is Category.UNSIGNED
        operations["-"] = lambda value: b.sub(0, value, wraps=True)
        operations["convert"] = lambda x: unsigned.convert(b, x, value_type(node.type), is_source)
    result = arrays.elementwise(ctx, node.type, [operand], operations[node.operator])
    if node.operator == "convert" and isinstance(result, ArrayValue):
        result.lowers = lower_bounds(b, operand)
    return result


def _is_pinned(node: tree.Unary, ctx: Context) -> bool:
    """Whether it is the minus of `-(a*b)`. That differs from `(-a)*b` if a caller rounds up or
    down, and interval arithmetic is written so to get both directions from one mode."""
    inner = node.operand
    if not (node.operator == "-" and isinstance(inner, tree.Unary) and inner.operator == "()"):
        return False
    is_product = isinstance(inner.operand, tree.Binary) and inner.operand.operator in ("*", "/")
    return is_product and node.type.category is Category.REAL and not ctx.options.fast_math


def _parenthesized(ctx: Context, value: Value) -> Value:
    b, options = ctx.b, ctx.options
    if not (options.fast_math and options.protect_parentheses):
        return value
    if value.type.is_complex:
        return b.complex(*(_parenthesized(ctx, part) for part in b.members(value)))
    return b.llvm("arithmetic.fence", value, pure=True) if value.type.is_float else value


def lower_binary(node: tree.Binary, ctx: Context) -> Lowered:
    if node.operator == "//":
        return _concatenate(node, ctx)
    if node.operator in ("and", "or") and not node.shape and _is_worth_skipping(node.right):
        left, right = ctx.scalar(node.left), partial(ctx.evaluate, node.right)
        if node.operator == "and":
            return ctx.b.choose(left, right, lambda: FALSE)
        return ctx.b.choose(left, lambda: TRUE, right)
    operation: Callable[..., Scalar]
    if node.left.type.category is Category.UNSIGNED:
        operation = partial(unsigned.operate, ctx.b, node.operator)
    elif node.operator == "**" and elementary.is_allowed(ctx.options):
        operation = partial(elementary.power, ctx.b, ignores_special_values=ctx.options.fast_math)
    elif node.operator == "/" and ctx.options.limited_complex_range:
        operation = partial(arithmetic.divide_unscaled, ctx.b)
    elif node.operator in arithmetic.OPERATORS:
        operation = partial(arithmetic.OPERATORS[node.operator], ctx.b)
    elif node.left.type.category is Category.CHARACTER:
        operation = partial(characters.compare, ctx, node.operator)
    else:
        signaling = not ctx.options.may_move_reals
        operation = partial(arithmetic.compare, ctx.b, node.operator, signaling=signaling)
    if ctx.options.checks and overflow.is_checked(ctx, node):
        operation = partial(overflow.binary, ctx.b, node, node.operator, operation)
    if node.shape or not node.left.type.is_trivial or ctx.options.checks:
        sides = [s if node.shape else characters.untrimmed(s) for s in (node.left, node.right)]
        operands = [designators.lower_data(ctx, side) for side in sides]
        return arrays.elementwise(ctx, node.type, operands, operation)
    return operation(ctx.scalar(node.left), ctx.scalar(node.right))


def _is_worth_skipping(operand: tree.Expr) -> bool:
    """Whether the second operand of .AND. or .OR. costs more than a branch, or may have no data."""
    for expr in tree.walk(operand):
        match expr:
            case tree.VariableRef(variable=variable) | tree.ComponentRef(component=variable):
                is_costly = variable.optional or variable.pointer
            case tree.IntrinsicCall():
                is_costly = expr.name not in _CHEAP_INTRINSICS
            case tree.Binary():
                is_text = expr.left.type.category is Category.CHARACTER
                is_costly = expr.operator in ("/", "**") or is_text
            case _:
                is_costly = isinstance(expr, tree.Call)
        if is_costly:
            return not tree.has_impure_call(operand)
    return False


def _concatenate(node: tree.Binary, ctx: Context) -> Lowered:
    """A chain of them fills one temporary."""
    lower = ctx.lower if node.shape else partial(characters.operand, ctx)
    operands = [lower(piece) for piece in characters.pieces_of(node)]
    length = None
    if node.shape:
        length = reduce(ctx.b.add, [arrays.length_of(ctx, operand) for operand in operands])
    return arrays.elementwise(
        ctx, node.type, operands, lambda *parts: characters.concatenate(ctx, parts), length
    )


def lower_let(node: tree.Let, ctx: Context) -> Lowered:
    """The result is a copy too, since a statement function's value is no variable."""

    def converted(value: tree.Expr, type: tree.Type) -> Entity:
        lowered = ctx.lower(value)
        length = None
        if tree.has_run_time_length(type):
            length = arrays.length_of(ctx, lowered)
        copy = lifetime.temporary(ctx, entity_of(ctx.b, type, length=length))
        lifetime.construct(ctx, copy, lowered)
        return lifetime.own(ctx, copy)

    pairs = zip(node.variables, node.values, strict=True)
    with ctx.binding({variable: converted(value, variable.type) for variable, value in pairs}):
        return (
            ctx.scalar(node.result) if node.type.is_trivial else converted(node.result, node.type)
        )


def lower_element_of(node: tree.ElementOf, ctx: Context) -> Entity:
    known = (each.vectors.get(node.vector) for each in reversed(ctx.cleanups) if each.vectors)
    vector = next(filter(None, known), None)
    if vector is None or node.position == 0:
        vector = arrays.copy_of(ctx, ctx.lower(node.vector), node.type)
        ctx.cleanups[-1].vectors = {**(ctx.cleanups[-1].vectors or {}), node.vector: vector}
    return element_at(ctx.b, vector, [as_value(node.position)])
