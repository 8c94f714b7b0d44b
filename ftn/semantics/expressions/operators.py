"""Intrinsic operations, and the way to defined ones when no intrinsic one applies."""

from collections.abc import Callable

from ftn.parser import tree as syntax
from ftn.semantics import evaluate, tree
from ftn.semantics.compatibility import NUMERIC, conform
from ftn.semantics.context import Context
from ftn.semantics.expressions import enumerations, fields, losses
from ftn.semantics.expressions.conversion import cast, convert
from ftn.semantics.expressions.literals import integer_literal
from ftn.semantics.expressions.operands import analyze_value
from ftn.semantics.expressions.procedures import calls, generics
from ftn.semantics.tree import Category, Constant, Expr, Type

# The type of the result, and the operands converted to agree.
_Typed = tuple[Type, Expr, Expr] | None
_Rule = Callable[[Expr, Expr, Context], _Typed]


def _arithmetic(left: Expr, right: Expr, ctx: Context) -> _Typed:
    a, b = left.type, right.type
    is_unsigned = a.category is b.category is Category.UNSIGNED
    if not is_unsigned and (a.category not in NUMERIC or b.category not in NUMERIC):
        return None
    if a.category is b.category and a.kind == b.kind:
        return a, left, right
    type = tree.common_type(a, b)
    return type, cast(left, type), cast(right, type)


def _power(left: Expr, right: Expr, ctx: Context) -> _Typed:
    if right.type.category is Category.INTEGER and left.type.category in NUMERIC:
        type = tree.common_type(left.type, right.type)
        return type, cast(left, type), right
    return _arithmetic(left, right, ctx)


def _are_like_strings(a: Type, b: Type) -> bool:
    return a.category is b.category is Category.CHARACTER and a.kind == b.kind


def _concatenation(left: Expr, right: Expr, ctx: Context) -> _Typed:
    if not _are_like_strings(left.type, right.type):
        return None
    a, b = tree.constant_length(left.type), tree.constant_length(right.type)
    return tree.with_length(left.type, None if a is None or b is None else a + b), left, right


def _equality(left: Expr, right: Expr, ctx: Context) -> _Typed:
    if tree.is_enumeration(left.type) or tree.is_enumeration(right.type):
        if not enumerations.are_comparable(left.type, right.type):
            return None
        left, right = enumerations.number_of(left), enumerations.number_of(right)
    if typed := _arithmetic(left, right, ctx):
        return ctx.default_logical, typed[1], typed[2]
    return (ctx.default_logical, left, right) if _are_like_strings(left.type, right.type) else None


def _ordering(left: Expr, right: Expr, ctx: Context) -> _Typed:
    if left.type.category is Category.COMPLEX or right.type.category is Category.COMPLEX:
        return None
    return _equality(left, right, ctx)


def _logical(left: Expr, right: Expr, ctx: Context) -> _Typed:
    if not left.type.category is right.type.category is Category.LOGICAL:
        return None
    type = left.type if left.type.kind >= right.type.kind else right.type
    return type, cast(left, type), cast(right, type)


_OPERATORS: dict[str, tuple[str, _Rule]] = {
    **{op: (op, _arithmetic) for op in "+-*/"},
    "**": ("**", _power),
    "//": ("//", _concatenation),
    **{op: (op, _equality) for op in ("==", "/=")},
    **{op: (op, _ordering) for op in ("<", "<=", ">", ">=")},
    **{f".{op}.": (op, _logical) for op in ("and", "or", "eqv", "neqv")},
}
# What an operator means on logicals, by extension, when the program does not define it.
_LOGICAL_EXTENSIONS = {"==": ".eqv.", "/=": ".neqv.", ".xor.": ".neqv."}
# And on integers: the intrinsics to apply, one after the other.
_BITWISE = {
    ".not.": ["not"],
    ".and.": ["iand"],
    ".or.": ["ior"],
    ".xor.": ["ieor"],
    ".neqv.": ["ieor"],
    ".eqv.": ["ieor", "not"],
}


def analyze_binary(node: syntax.Binary, ctx: Context) -> Expr:
    if node.op not in _OPERATORS and (selection := fields.with_fields(node, ctx)):
        return ctx.dispatch.expression(selection, ctx)
    left, right = analyze_value(node.left, ctx), analyze_value(node.right, ctx)
    result = _intrinsic(node, node.op, left, right, ctx)
    return result or _defined_or_extended(node, left, right, ctx)


def _intrinsic(node: syntax.Binary, op: str, left: Expr, right: Expr, ctx: Context) -> Expr | None:
    entry = _OPERATORS.get(op)
    shape = left.shape or right.shape
    if entry is None or (right.shape and len(right.shape) != len(shape)):
        return None
    typed = entry[1](left, right, ctx)
    if typed is None:
        return None
    if shape:
        shape = conform(left.shape, right.shape, node.loc)
    if ctx.diagnostics.is_thorough:
        if op == "**" and ctx.wants_constant and right.type.category is not Category.INTEGER:
            ctx.diagnostics.nonstandard(node.loc, "a real power in a constant expression", 2003)
        losses.check_widening(left, right.type, ctx.diagnostics)
        losses.check_widening(right, left.type, ctx.diagnostics)
    type, left, right = typed
    result = tree.Binary(node.loc, type, shape, entry[0], left, right)
    if op == "/" and tree.constant_int(right) == 0:
        ctx.diagnostics.warning("div-by-zero", node.loc, "this divides an integer by zero")
    elif left.__class__ is right.__class__ is Constant:
        if op == "/" and ctx.diagnostics.is_thorough:
            losses.check_quotient(result, ctx.diagnostics)
        return evaluate.fold(result, diagnostics=ctx.diagnostics)
    return result


def _defined_or_extended(node: syntax.Binary, left: Expr, right: Expr, ctx: Context) -> Expr:
    if call := generics.defined_operation(f"operator({node.op})", [left, right], node.loc, ctx):
        return call
    op = node.op
    categories = {left.type.category, right.type.category}
    if ctx.options.dec and op in _BITWISE and categories == {Category.INTEGER, Category.LOGICAL}:
        left, right = (cast(x, Type(Category.INTEGER, x.type.kind)) for x in (left, right))
    if op in _BITWISE and left.type.category is right.type.category is Category.INTEGER:
        return _bitwise(node, [left, right], ctx)
    if left.type.category is Category.LOGICAL:
        op = _LOGICAL_EXTENSIONS.get(op, op)
    left, right = _hollerith_like(left, right, ctx), _hollerith_like(right, left, ctx)
    if result := _intrinsic(node, op, left, right, ctx):
        if op != node.op and node.op != ".xor.":
            message = f"logicals should be compared with {op}, not with {node.op}"
            ctx.diagnostics.extension(node.loc, message)
        elif op != node.op:
            ctx.diagnostics.nonstandard(node.loc, ".XOR.")
        return result
    if op in _OPERATORS and _OPERATORS[op][1](left, right, ctx):
        conform(left.shape, right.shape, node.loc)
    raise generics.undefined_operator(node.op, [left, right], node.loc, ctx)


def _bitwise(node: syntax.Binary | syntax.Unary, operands: list[Expr], ctx: Context) -> Expr:
    ctx.diagnostics.extension(
        node.loc, f"{node.op} on integers is an extension; it works bit by bit"
    )
    for name in _BITWISE[node.op]:
        operands = [
            calls.intrinsic(name, [(None, each) for each in operands], node.loc, ctx, False)
        ]
    return operands[0]


def _hollerith_like(operand: Expr, other: Expr, ctx: Context) -> Expr:
    if isinstance(operand, Constant) and operand.hollerith and other.type.category in NUMERIC:
        return convert(operand, other.type, ctx)
    return operand


def analyze_unary(node: syntax.Unary, ctx: Context) -> Expr:
    if node.op == "-" and isinstance(node.operand, syntax.IntegerLiteral):
        return integer_literal(node.operand, ctx, negated=True)
    operand = analyze_value(node.operand, ctx)
    type = operand.type
    is_number = type.category in NUMERIC or type.category is Category.UNSIGNED
    if node.op == "+" and is_number:
        return parenthesize(operand)
    if node.op == "-" and is_number:
        result = tree.Unary(node.loc, type, operand.shape, "-", operand)
    elif node.op == ".not." and type.category is Category.LOGICAL:
        result = tree.Unary(node.loc, type, operand.shape, "not", operand)
    elif call := generics.defined_operation(f"operator({node.op})", [operand], node.loc, ctx):
        return call
    elif node.op == ".not." and type.category is Category.INTEGER:
        return _bitwise(node, [operand], ctx)
    else:
        raise generics.undefined_operator(node.op, [operand], node.loc, ctx)
    return evaluate.fold(result) if operand.__class__ is Constant else result


def analyze_parentheses(node: syntax.Paren, ctx: Context) -> Expr:
    return parenthesize(analyze_value(node.operand, ctx))


def parenthesize(expr: Expr) -> Expr:
    """Parentheses make a value of a variable, and fix the order of floating-point operations."""
    if isinstance(expr, Constant):
        return expr
    if isinstance(expr, tree.Binary) and expr.type.category <= Category.LOGICAL:
        return expr
    return tree.Unary(expr.loc, expr.type, expr.shape, "()", expr)
