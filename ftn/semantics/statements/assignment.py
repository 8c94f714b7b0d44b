"""Assignment, pointer assignment and WHERE."""

from itertools import repeat

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import NUMERIC, conform, describe, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions import coindexing, losses, vectors
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.designators import is_substring
from ftn.semantics.expressions.operands import (
    analyze_designator,
    analyze_expression,
    analyze_value,
    fold_designator,
    require_scalar,
    require_value,
)
from ftn.semantics.expressions.pointers import check_pointer_target, null_like
from ftn.semantics.expressions.procedures import generics, residence
from ftn.semantics.expressions.procedures.calls import is_intrinsic
from ftn.semantics.statements.blocks import analyze_block
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import CompileError

_LONGEST_PADDED_CONSTANT = 128  # beyond it, the blanks are better stored at run time


def analyze_assignment(node: syntax.Assignment, ctx: Context) -> tree.Stmt:
    target = _target(node.target, ctx)
    if isinstance(node.value, syntax.BozLiteral):
        value = analyze_expression(node.value, ctx)
    elif target.shape and tree.is_allocatable(target):
        value = analyze_bounded_value(node.value, ctx)
    else:
        value = analyze_value(node.value, ctx)
    if not _is_plainly_intrinsic(target, value):
        operands = [target, fold_designator(value)]
        if call := generics.defined_operation("assignment(=)", operands, node.loc, ctx):
            return tree.CallStmt(node.loc, call, is_assignment=True)
    require_definable(target, ctx)
    if target.shape or value.shape or target.type.polymorphic:
        _check_target(target, value)
    type = target.type
    if not type.is_intrinsic and any(each.coshape for each in tree.path_of(target)):
        coindexing.check_assignment(target)
    if type.length is tree.Length.DEFERRED and is_padding(value):
        note_sized(target)
    if type.length is not None and (tree.constant_length(type) or 0) > _LONGEST_PADDED_CONSTANT:
        if ctx.diagnostics.is_thorough:
            losses.check_string(value, type, ctx.diagnostics)
        type = tree.with_length(type, None)
    return tree.Assign(node.loc, target, convert(value, type, ctx))


def is_padding(value: Expr | None) -> bool:
    """Whether a string is given only to make room, as `repeat(' ', 80)` is."""
    if isinstance(value, tree.IntrinsicCall) and value.name == "repeat":
        return True
    text = value.value if isinstance(value, tree.Constant) else None
    return isinstance(text, str) and text.isspace()


def note_sized(string: Expr) -> None:
    whole = tree.whole_object(string)
    if whole is not None and whole.type.length is tree.Length.DEFERRED:
        whole.marks["sized"] = True


def _target(node: syntax.Expr, ctx: Context) -> Expr:
    if isinstance(node, syntax.Apply) and isinstance(node.base, syntax.Name):
        name, loc = node.base.name, node.loc
        symbol = ctx.lookup(name, loc)
        is_scalar = isinstance(symbol, tree.Variable) and not (
            symbol.array or symbol.type.interface
        )
        if symbol is None or is_scalar:
            type = (
                symbol.type if isinstance(symbol, tree.Variable) else ctx.implicit_type(name, loc)
            )
            if not is_substring(type, node):
                hint = "; a substring needs a ':'" if type.category is Category.CHARACTER else ""
                raise CompileError(loc, f"'{name}' is not declared as an array{hint}")
    target = analyze_designator(node, ctx)
    if target.type.category is Category.PROCEDURE:
        raise CompileError(node.loc, f"{name_of(target)} is a procedure, so cannot be assigned to")
    return require_value(target)


def analyze_bounded_value(node: syntax.Expr, ctx: Context) -> Expr:
    """A value whose bounds matter: a named constant stays a reference unless they start at 1."""
    value = analyze_designator(node, ctx)
    whole = tree.whole_object(value)
    if whole and whole.array and any(tree.constant_int(bound) != 1 for bound in whole.array.lower):
        return require_value(value)
    return require_value(fold_designator(value))


def _is_plainly_intrinsic(target: Expr, value: Expr) -> bool:
    """Whether no program can give this assignment a meaning of its own."""
    a, b = target.type, value.type
    if value.shape and len(value.shape) != len(target.shape):
        return False
    if a.category is Category.CHARACTER:
        return b.category is Category.CHARACTER and a.kind == b.kind
    return a.category is b.category is Category.LOGICAL or (
        a.category in NUMERIC and b.category in NUMERIC
    )


def _check_target(target: Expr, value: Expr) -> None:
    if value.shape and value.rank != target.rank:
        raise CompileError(value.loc, f"cannot assign {describe(value)} to {describe(target)}")
    if tree.is_allocatable(target):
        return
    if target.type.polymorphic:
        message = f"{name_of(target)} is polymorphic, so must be allocatable to be assigned to"
        raise CompileError(target.loc, message)
    conform(target.shape, value.shape, value.loc)


def _pointer(node: syntax.Expr, ctx: Context) -> tuple[Expr, tree.Variable]:
    expr = analyze_designator(node, ctx)
    pointer = tree.whole_object(expr)
    if tree.coindexing(expr):
        raise CompileError(expr.loc, "a pointer on another image cannot be associated from here")
    if pointer is None or not pointer.pointer:
        raise CompileError(expr.loc, f"{name_of(expr)} is not a pointer")
    require_definable(expr, ctx, association=True)
    return expr, pointer


def analyze_pointer_assignment(node: syntax.PointerAssignment, ctx: Context) -> tree.Stmt:
    left = node.target
    target, pointer = _pointer(left.base if isinstance(left, syntax.Apply) else left, ctx)
    lower, upper = (
        _pointer_bounds(left, pointer, ctx) if isinstance(left, syntax.Apply) else ([], [])
    )
    if pointer.type.interface is not None and isinstance(node.value, syntax.Name):
        _declare_if_intrinsic(node.value, ctx)
    value = analyze_expression(node.value, ctx)
    if upper and isinstance(value, tree.Null):
        raise CompileError(value.loc, "bounds cannot be remapped onto NULL()")
    value = check_pointer_target(pointer, value, ctx, bool(upper))
    residence.check_pointer(target, value, ctx)
    if upper and value.rank != 1 and not (value.shape and tree.is_simply_contiguous(value)):
        message = "a target whose bounds are remapped must have rank 1 or be contiguous"
        raise CompileError(value.loc, message)
    wanted = tree.element_count(tuple(map(tree.trip_count, lower, upper, repeat(None))))
    given = tree.element_count(value.shape)
    if upper and wanted is not None and given is not None and given < wanted:
        message = f"these bounds need {wanted} elements, but the target has only {given}"
        raise CompileError(left.loc, message)
    return tree.PointerAssign(node.loc, target, value, lower or None, upper or None)


def _declare_if_intrinsic(node: syntax.Name, ctx: Context) -> None:
    """By extension, the target of a procedure pointer needs no INTRINSIC statement."""
    if ctx.lookup(node.name, node.loc) is None and is_intrinsic(node.name, subroutine=False):
        ctx.declare(tree.IntrinsicName(node.name, node.loc))


def _pointer_bounds(
    node: syntax.Apply, pointer: tree.Variable, ctx: Context
) -> tuple[list[Expr], list[Expr]]:
    lower: list[Expr] = []
    upper: list[Expr] = []
    for each in node.args:
        if not isinstance(each, syntax.Triplet) or each.lower is None or each.stride is not None:
            raise CompileError(each.loc, "a pointer's bounds are written 'lower:' or 'lower:upper'")
        pair = [analyze_value(side, ctx) if side else None for side in (each.lower, each.upper)]
        has_vector = len(node.args) == 1 and any(side and side.shape for side in pair)
        for row in vectors.spread(pair, ctx) if has_vector else [pair]:
            for side, bound in zip((lower, upper), row, strict=True):
                side += [require_scalar(bound, Category.INTEGER, "a bound")] if bound else []
    if len(lower) != pointer.rank or len(upper) not in (0, pointer.rank):
        message = f"'{pointer.name}' needs bounds of one form for each of {pointer.rank} dimensions"
        raise CompileError(node.loc, message)
    return lower, upper


def analyze_nullify(node: syntax.Nullify, ctx: Context) -> list[tree.Stmt]:
    null = tree.Null(node.loc, tree.VOID, ())
    pointers = [_pointer(each, ctx) for each in node.objects]
    return [tree.PointerAssign(node.loc, expr, null_like(each, null)) for expr, each in pointers]


def analyze_where(node: syntax.Where, ctx: Context) -> tree.Stmt:
    where = tree.Where(node.loc, [], construct=tree.Construct(node.name))
    shape: tree.Shape = ()
    for branch in node.branches:
        mask = analyze_value(branch.condition, ctx) if branch.condition else None
        if mask is not None:
            if not mask.shape or mask.type.category is not Category.LOGICAL:
                raise CompileError(
                    mask.loc, f"a mask must be a logical array, not {describe(mask)}"
                )
            shape = conform(shape, mask.shape, mask.loc)
        body = analyze_block(where, branch.body, ctx)
        for statement in body:
            _check_masked(statement, shape)
        where.branches.append(tree.Branch(branch.loc, mask, body))
    return where


def _check_masked(statement: tree.Stmt, shape: tree.Shape) -> None:
    masked: Expr | None
    match statement:
        case tree.Assign():
            masked = statement.target
        case tree.CallStmt(call=tree.Call() as call, is_assignment=True) if (
            call.procedure.elemental
        ):
            masked = call.arguments[0]
        case tree.Where():
            masked = statement.branches[0].condition
        case tree.Label():
            return
        case _:
            message = "WHERE can hold only elemental assignments and other WHERE statements"
            raise CompileError(statement.loc, message)
    if masked is None or not masked.shape:
        raise CompileError(statement.loc, "an assignment in WHERE must be to an array")
    conform(shape, masked.shape, masked.loc)
