"""MATMUL: loops for small or unusual matrices, and the runtime's kernels for the rest."""

from dataclasses import replace

from ftn.ir.builder import ONE, ZERO, Builder
from ftn.ir.core import Region, Value, constant_of
from ftn.ir.dialects import fir
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Dim, Entity, element_at, entity_of, load, observe, store
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.objects import descriptors, lifetime
from ftn.semantics import tree
from ftn.semantics.tree import Category

# The multiplications from which the runtime is worth a call. Loops whose bounds are constant stay
# ahead for longer.
_WORTH_A_CALL = {Category.REAL: (8, 7**3), Category.COMPLEX: (4**3, 8**3)}
_SHORT = 4


def _transposed(matrix: Entity) -> Entity:
    return replace(matrix, dims=matrix.dims[::-1], contiguous=False)


def _operand(ctx: Context, expr: tree.Expr) -> tuple[Entity, bool]:
    """A matrix or vector in memory, and whether it is the transpose of what is there."""
    if isinstance(expr, tree.IntrinsicCall) and expr.name == "transpose":
        return _transposed(ctx.entity(expr.arguments["matrix"])), True
    return ctx.entity(expr), False


def _as_matrix(array: Entity, is_row: bool) -> Entity:
    dims, unit = list(array.dims), Dim(ONE, ONE, ZERO)
    return (
        array if len(dims) == 2 else replace(array, dims=[unit, *dims] if is_row else [*dims, unit])
    )


def lower_matmul(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b, type = ctx.b, call.type
    (left, is_transposed), (right, _) = (_operand(ctx, e) for e in call.arguments.values())
    result = lifetime.temporary(ctx, entity_of(b, type), left.extents[:-1] + right.extents[1:])
    is_row = len(left.dims) == 1
    x, y, z = _as_matrix(left, True), _as_matrix(right, False), _as_matrix(result, is_row)
    differ = b.compare("/=", x.extents[1], y.extents[0])
    if constant_of(differ) != 0:
        checks.fail_if(ctx, differ, "the inner extents of 'matmul' differ")
    inner = min(x.extents[1], y.extents[0], key=lambda extent: constant_of(extent) is None)
    work = b.mul(b.mul(*z.extents), inner)
    limit = _WORTH_A_CALL.get(type.category, (0, 0))[constant_of(work) is not None]
    is_large = b.compare(">=", work, limit)
    has_kernel = type.category in _WORTH_A_CALL and type.kind <= 8
    if call.rank == 1:  # the runtime's gain is in taking several dot products at once
        has_kernel &= type.category is Category.REAL and (is_transposed or is_row)
        has_kernel &= ctx.options.reassociate_reductions
    if not has_kernel or constant_of(is_large) == 0:
        is_short = (constant_of(inner) or _SHORT + 1) <= _SHORT
        if is_transposed or is_row or is_short or ctx.around.in_gpu_kernel:
            _by_dots(ctx, x, y, z, inner, reassociate=ctx.options.reassociate_reductions)
        else:
            _by_columns(ctx, x, y, z, inner)
        return result
    blocked, plain = Region(), Region()
    b.op(fir.If, [is_large], (), [blocked, plain], host_shortcut=True)
    with ctx.inside(blocked):
        observe(x, "read")
        observe(y, "read")
        matrices = [_transposed(each) for each in (z, y, x)] if is_row else [z, x, y]
        b.runtime("pyf_matmul", *(descriptors.embox(ctx, matrix) for matrix in matrices))
    with ctx.inside(plain):
        _by_dots(ctx, x, y, z, inner)
    return result


def _operators(type: tree.Type) -> tuple[str, str]:
    return ("lor", "land") if type.category is Category.LOGICAL else ("add", "mul")


def _term(b: Builder, x: Entity, y: Entity, i: Value, k: Value, j: Value) -> Value:
    factors = load(b, element_at(b, x, [i, k])), load(b, element_at(b, y, [k, j]))
    return combine(_operators(x.type)[1], x.type, *factors, b)


def _by_dots(
    ctx: Context, x: Entity, y: Entity, z: Entity, inner: Value, reassociate: bool = False
) -> None:
    """z = x y, one element at a time: for short rows of x, ones that lie along memory, or a GPU."""
    b, add = ctx.b, _operators(z.type)[0]
    zero = identity(add, z.type, b)
    with ctx.for_each(z.extents, ordered=not ctx.around.in_gpu_kernel) as (i, j):
        total = b.slot(zero)
        with ctx.for_each([inner], ordered=True) as (k,):
            term = _term(b, x, y, i, k, j)
            b.store(combine(add, z.type, b.load(zero.type, total), term, b, reassociate), total)
        store(b, b.load(zero.type, total), element_at(b, z, [i, j]))


def _by_columns(ctx: Context, x: Entity, y: Entity, z: Entity, inner: Value) -> None:
    """z = x y, as sums of the columns of x."""
    b, add, (rows, columns) = ctx.b, _operators(z.type)[0], z.extents
    lifetime.construct(ctx, z, identity(add, z.type, b))
    with ctx.for_each([rows, inner, columns], ordered=True) as (i, k, j):
        element = element_at(b, z, [i, j])
        store(b, combine(add, z.type, load(b, element), _term(b, x, y, i, k, j), b), element)
