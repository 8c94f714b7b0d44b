"""OpenMP's host constructs and DO CONCURRENT, and the mechanisms that devices share with them."""

from dataclasses import replace

from ftn.lower.context import Context, lowers
from ftn.lower.directives import (
    allocators,
    atomics,
    concurrent,
    regions,
    synchronization,
    tasks,
)
from ftn.lower.directives.registry import LEAVES
from ftn.lower.directives.worksharing import constructs
from ftn.lower.entities import Entity
from ftn.semantics.directives.nodes import Choice, Directive
from ftn.semantics.directives.regions import WORKSHARING
from ftn.support.diagnostics import CompileError


@lowers(Directive)
def lower_directive(node: Directive, ctx: Context) -> None:
    lowering = LEAVES.get(node.name)
    if lowering is None:
        raise CompileError(node.loc, f"'{node.name}' is not supported here")
    ctx.b.module.attrs["directives"] = True
    if node.name in WORKSHARING and ctx.around.cancel_parallel:
        # The runtimes need all of a team to enter these, or none.
        synchronization.barrier(ctx)
    lowering(node, ctx)


@lowers(Choice)
def lower_choice(node: Choice, ctx: Context) -> Entity:
    first, second = ctx.entity(node.if_true), ctx.entity(node.if_false)
    ctx.b.module.attrs["directives"] = True
    operands = ctx.scalar(node.condition), first.address, second.address
    address = ctx.b.value("omp.variant", first.address.type, *operands)
    return replace(first, address=address)
