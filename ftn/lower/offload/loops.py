"""OpenACC loops."""

from collections.abc import Sequence

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import ONE, ZERO
from ftn.ir.core import Value
from ftn.ir.dialects import acc
from ftn.ir.types import I64
from ftn.lower.context import Context
from ftn.lower.directives import loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.entities import ArrayValue, Mutable, load, store
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.values import arrays
from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Reason, Sharing
from ftn.semantics.offload.nodes import ArrayReduction, Loop


def lower_loop(node: Loop, ctx: Context) -> None:
    nest, chunk = node.nest, node.expression("static")
    ctx.b.module.devices = True
    bounds = loops.bounds(ctx, nest)
    processor = DataSharingProcessor(ctx, node.sharing.values(), "acc")
    with processor.privatize(
        acc.Loop,
        [*bounds, ctx.index(chunk) if chunk else ZERO],
        [start.type for start in bounds[::3]],
        collapse=len(nest.ranges),
        gang="team" in node.levels,
        worker="thread" in node.levels,
        vector="lane" in node.levels,
        dimension=node.dimension if node.dimension > 1 else None,
        shares_result=node.shares_result,
        calls_parallel=node.calls_parallel,
        cached=_cached(node, ctx) or None,
        independent="lane" in node.levels and not _reuses_storage(node),
        unstructured=any(isinstance(n, tree.Stop | tree.Goto) for n in tree.walk(nest.body)),
    ) as op:
        loops.lower_iteration(ctx, nest, op.body.args[: len(nest.ranges)])


def _cached(node: Loop, ctx: Context) -> list[AliasClass]:
    used = references.free_variables(node.nest.body) if ctx.around.in_gpu_kernel else {}
    found = (ctx.storage(variable) for variable in node.cached if variable in used)
    aliases = (each.data_alias if isinstance(each, Mutable) else each.alias for each in found)
    return [alias for alias in aliases if alias is not None]


def _reuses_storage(node: Loop) -> bool:
    """Whether the iterations that one thread runs meet in memory that may not become registers."""
    body = node.nest.body
    shared = references.free_variables(body).keys() - node.sharing.keys()
    has_shared_scalar = any(
        v.array is None for v in accesses.written(body) & shared if not v.type.derived
    )
    privates = [n.variable for n in tree.walk(node) if isinstance(n, Sharing) and n.has_copy]
    return has_shared_scalar or not all(map(tree.is_plain_scalar, privates))


def lower_array_reduction(node: ArrayReduction, ctx: Context) -> None:
    """A loop that applies the intrinsic to arrays of one element."""
    b, call, operator = ctx.b, node.call, node.operator
    arguments = {e: ctx.lower(e) for e in call.arguments.values()}
    wholes = {e: arrays.as_array(ctx, value) for e, value in arguments.items() if e.shape}
    extents = next(iter(wholes.values())).extents[::-1]
    bounds = [value for extent in extents for value in (ZERO, b.sub(extent, 1), ONE)]
    entry = Sharing(node.loc, node.result.variable, Attribute.REDUCTION, Reason.IMPLICIT)
    entry.operator = operator
    flags = dict.fromkeys(("gang", "worker", "vector", "shares_result"), True)
    with DataSharingProcessor(ctx, [entry], "acc").privatize(
        acc.Loop, [*bounds, ZERO], [I64] * len(extents), collapse=len(extents), **flags
    ) as op:
        indices = op.body.args[: len(extents)][::-1]
        ones = {expr: _one_element(array, indices) for expr, array in wholes.items()}
        with ctx.evaluated(arguments | ones):
            part = ctx.evaluate(call)
        if part.type.is_float and operator in ("max", "min"):
            part = b.select(b.compare("==", part, part), part, identity(operator, call.type, b))
        result = ctx.entity(node.result)
        store(b, combine(operator, call.type, load(b, result), part, b), result)


def _one_element(array: ArrayValue, indices: Sequence[Value]) -> ArrayValue:
    return ArrayValue(array.type, [ONE] * len(indices), lambda _: array.element(indices))
