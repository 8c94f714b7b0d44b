"""DO CONCURRENT: on one thread, on all cores or on a device."""

from contextlib import ExitStack

from ftn.ir.builder import as_value
from ftn.ir.types import I32
from ftn.lower.context import Context, lowers
from ftn.lower.directives import loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.statements import loops as counted_loops
from ftn.semantics import tree
from ftn.semantics.directives import concurrent
from ftn.semantics.directives.nodes import Directive


@lowers(tree.DoConcurrent)
def lower_concurrent(loop: tree.DoConcurrent, ctx: Context) -> None:
    node = Directive(loop.loc, "omp", "do concurrent")
    node.body = [concurrent.nest_of(loop, node)]
    place = "serial" if ctx.around.in_construct else ctx.options.do_concurrent
    if place == "serial" or not concurrent.add_implied_locality(loop, node):
        _on_one_thread(node, ctx)
    elif place == "device":
        from ftn.lower import offload

        offload.lower_concurrent(ctx, node)
    else:
        _on_all_cores(node, ctx)


def _on_one_thread(node: Directive, ctx: Context) -> None:
    nest = node.nest
    bounds = loops.triples(loops.bounds(ctx, nest))
    processor = DataSharingProcessor(
        ctx, [e for v, e in node.sharing.items() if v not in nest.indices]
    )
    with counted_loops.private_indices(ctx, nest.ranges), ExitStack() as stack:
        if processor.entries:
            stack.enter_context(processor.privatize("par.scope"))
        indices = [stack.enter_context(ctx.b.loop(*triple)) for triple in bounds]
        with ctx.temporaries():
            loops.lower_iteration(ctx, nest, indices)


def _on_all_cores(node: Directive, ctx: Context) -> None:
    space = loops.space_of(ctx, node)
    processor = DataSharingProcessor(ctx, node.sharing.values())
    with processor.privatize(
        "omp.parallel", [as_value(0, I32)] * 2, levels=["thread"], snapshot=True
    ):
        loops.lower_nest(ctx, space, processor, levels=["thread"])
