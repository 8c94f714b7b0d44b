"""MATMUL: loops for small or unusual matrices, and the runtime's blocked kernel for the rest."""

from collections.abc import Sequence
from dataclasses import replace

from ftn.ir.builder import ONE, ZERO
from ftn.ir.core import Value, constant_of
from ftn.lower.context import Context
from ftn.lower.entities import Dim, Entity, element_at, entity_of, load, store
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.intrinsics.registry import inline
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.tree import Category

# Below this many multiplications, copying into blocks costs more than it saves.
_WORTH_BLOCKING = 16**3


def _operand(ctx: Context, expr: tree.Expr) -> tuple[Entity, bool]:
    """A matrix or vector in memory, and whether it is the transpose of what is there."""
    if isinstance(expr, tree.IntrinsicCall) and expr.name == "transpose":
        matrix = ctx.entity(expr.arguments["matrix"])
        return replace(matrix, dims=matrix.dims[::-1], contiguous=False), True
    return ctx.entity(expr), False


def _as_matrix(array: Entity, is_row: bool) -> Entity:
    dims, unit = list(array.dims), Dim(ONE, ONE, ZERO)
    return (
        array if len(dims) == 2 else replace(array, dims=[unit, *dims] if is_row else [*dims, unit])
    )


@inline("matmul")
def _matmul(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, type = ctx.b, call.type
    (left, is_transposed), (right, _) = (_operand(ctx, e) for e in call.arguments.values())
    result = lifetime.temporary(ctx, entity_of(b, type), left.extents[:-1] + right.extents[1:])
    is_row = len(left.dims) == 1
    x, y, z = _as_matrix(left, True), _as_matrix(right, False), _as_matrix(result, is_row)
    differ = b.compare("/=", x.extents[1], y.extents[0])
    if constant_of(differ) != 0:
        designators.fail_if(ctx, differ, "the inner extents of 'matmul' differ")
    inner = min(x.extents[1], y.extents[0], key=lambda extent: constant_of(extent) is None)
    is_large = b.compare(">=", b.mul(b.mul(*z.extents), inner), _WORTH_BLOCKING)
    has_kernel = type.category in (Category.REAL, Category.COMPLEX) and type.kind <= 8
    if not has_kernel or call.rank == 1 or constant_of(is_large) == 0:
        _loops(ctx, x, y, z, inner, by_dots=is_transposed or is_row)
        return result
    blocked, plain = b.if_else(is_large)
    b.ops[-1].attrs["host_shortcut"] = True  # a device takes the other branch
    with ctx.inside(blocked):
        b.runtime("pyf_matmul", *(descriptors.embox(ctx, matrix) for matrix in (z, x, y)))
    with ctx.inside(plain):
        _loops(ctx, x, y, z, inner, by_dots=is_transposed)
    return result


def _loops(ctx: Context, x: Entity, y: Entity, z: Entity, inner: Value, by_dots: bool) -> None:
    """z = x y, with the innermost loop along the dimension of x that is adjacent in memory."""
    b, type = ctx.b, z.type
    add, multiply = ("lor", "land") if type.category is Category.LOGICAL else ("add", "mul")
    zero, reassociate = identity(add, type, b), by_dots and ctx.options.reassociate_reductions

    def plus_term(total: Value, indices: Sequence[Value]) -> Value:
        i, k, j = indices
        factors = load(b, element_at(b, x, [i, k])), load(b, element_at(b, y, [k, j]))
        return combine(add, type, total, combine(multiply, type, *factors, b), b, reassociate)

    rows, columns = z.extents
    if by_dots or (constant_of(inner) or 5) <= 4:
        with ctx.for_each(z.extents, ordered=True) as (i, j):
            total = b.slot(zero)
            with ctx.for_each([inner], ordered=True) as (k,):
                b.store(plus_term(b.load(zero.type, total), [i, k, j]), total)
            store(b, b.load(zero.type, total), element_at(b, z, [i, j]))
        return
    lifetime.construct(ctx, z, zero)
    with ctx.for_each([rows, inner, columns], ordered=True) as indices:
        element = element_at(b, z, indices[::2])
        store(b, plus_term(load(b, element), indices), element)
