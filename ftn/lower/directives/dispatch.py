"""Which function lowers each leaf of an OpenMP directive that runs on the host."""

from dataclasses import replace

from ftn.ir.dialects import omp
from ftn.lower.context import Context
from ftn.lower.directives import allocators, interop, regions, synchronization, tasks
from ftn.lower.directives.worksharing import constructs
from ftn.lower.entities import Entity
from ftn.semantics.directives import loops
from ftn.semantics.directives.nodes import Choice, Directive
from ftn.semantics.directives.regions import WORKSHARING
from ftn.support.diagnostics import CompileError


def lower_directive(node: Directive, ctx: Context) -> None:
    ctx.b.module.directives = True
    if node.name in WORKSHARING and ctx.around.cancel_parallel:
        # The runtimes need all of a team to enter these, or none.
        synchronization.barrier(ctx)
    match node.name:
        case "parallel":
            regions.lower_parallel(node, ctx)
        case "teams":
            regions.lower_teams(node, ctx)
        case name if name == "locality" or loops.is_transformation(node):
            regions.lower_private_scope(node, ctx)
        case "metadirective":
            regions.lower_metadirective(node, ctx)
        case "dispatch":
            regions.lower_dispatch(node, ctx)
        case "error":
            regions.lower_error(node, ctx)
        case "do" | "loop" | "simd" | "distribute":
            constructs.lower_loop(node, ctx)
        case "sections":
            constructs.lower_sections(node, ctx)
        case "scope":
            constructs.lower_scope(node, ctx)
        case "single":
            constructs.lower_single(node, ctx)
        case "workshare":
            constructs.lower_workshare(node, ctx)
        case "workdistribute":
            constructs.lower_workdistribute(node, ctx)
        case "master" | "section":
            synchronization.lower_plain_region(node, ctx)
        case "masked":
            synchronization.lower_masked(node, ctx)
        case "critical":
            synchronization.lower_critical(node, ctx)
        case "flush":
            synchronization.lower_flush(node, ctx)
        case "taskyield":
            synchronization.lower_taskyield(node, ctx)
        case "barrier":
            synchronization.lower_barrier(node, ctx)
        case "cancel" | "cancellation point":
            synchronization.lower_cancel(node, ctx)
        case "ordered":
            synchronization.lower_ordered(node, ctx)
        case "depobj":
            tasks.lower_depobj(node, ctx)
        case "task":
            tasks.lower_task(node, ctx)
        case "taskwait":
            tasks.lower_taskwait(node, ctx)
        case "taskgroup":
            tasks.lower_taskgroup(node, ctx)
        case "taskgraph":
            tasks.lower_taskgraph(node, ctx)
        case "task iteration":
            pass  # its taskloop has taken the dependences
        case "taskloop":
            tasks.lower_taskloop(node, ctx)
        case "interop":
            interop.lower_interop(node, ctx)
        case "allocators":
            allocators.lower_allocators(node, ctx)
        case _:
            raise CompileError(node.loc, f"'{node.name}' is not supported here")


def lower_choice(node: Choice, ctx: Context) -> Entity:
    """The variant of a procedure that a condition selects at run time."""
    first, second = ctx.entity(node.if_true), ctx.entity(node.if_false)
    ctx.b.module.directives = True
    operands = ctx.scalar(node.condition), first.address, second.address
    address = ctx.b.value(omp.Variant, first.address.type, *operands)
    return replace(first, address=address)
