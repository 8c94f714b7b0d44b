"""OpenACC loops."""

from ftn.ir.builder import ZERO
from ftn.lower.context import Context, lowers
from ftn.lower.directives import loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.semantics import tree
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Sharing
from ftn.semantics.offload import accesses
from ftn.semantics.offload.nodes import Loop


@lowers(Loop)
def lower_loop(node: Loop, ctx: Context) -> None:
    nest, chunk = node.nest, node.expression("static")
    ctx.b.module.attrs["devices"] = True
    bounds = loops.bounds(ctx, nest)
    processor = DataSharingProcessor(ctx, node.sharing.values(), "acc")
    with processor.privatize(
        "acc.loop",
        [*bounds, ctx.index(chunk) if chunk else ZERO],
        [start.type for start in bounds[::3]],
        collapse=len(nest.ranges),
        gang="team" in node.levels,
        worker="thread" in node.levels,
        vector="lane" in node.levels,
        dimension=node.dimension if node.dimension > 1 else None,
        shares_result=node.shares_result,
        independent="lane" in node.levels and not _reuses_storage(node),
        unstructured=any(isinstance(n, tree.Stop | tree.Goto) for n in tree.walk(nest.body)),
    ) as op:
        loops.lower_iteration(ctx, nest, op.body.args[: len(nest.ranges)])


def _reuses_storage(node: Loop) -> bool:
    """Whether the iterations that one thread runs meet in memory that may not become registers."""
    body = node.nest.body
    shared = references.free_variables(body).keys() - node.sharing.keys()
    has_shared_scalar = any(
        v.array is None for v in accesses.written(body) & shared if not v.type.derived
    )
    privates = [n.variable for n in tree.walk(node) if isinstance(n, Sharing) and n.has_copy]
    return has_shared_scalar or not all(map(accesses.is_plain_scalar, privates))
