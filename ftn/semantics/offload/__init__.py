"""OpenACC, and the device constructs of OpenMP: what is mapped, and which loops are spread.

Programs with no such directive import `nodes` too, so the rest is imported on use.
"""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives.splitting import Leaf


def analyze_acc(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    from ftn.semantics.offload.openacc import constructs

    return constructs.analyze_acc(directive, ctx)


def analyze_attachment(call: tree.Call) -> tree.Stmt:
    from ftn.semantics.offload.openacc import constructs

    return constructs.attachment(call)


def analyze_target(leaf: Leaf, ctx: Context) -> list[tree.Stmt]:
    from ftn.semantics.offload import target

    return target.analyze_target(leaf, ctx)


def analyze_declarative(directive: syntax.Directive, ctx: Context) -> None:
    from ftn.semantics.offload import declarations, mappers

    analyze = {
        "declare": declarations.analyze_declare,
        "routine": declarations.analyze_routine,
        "declare target": declarations.analyze_declare_target,
        "declare mapper": mappers.analyze_declare_mapper,
    }[directive.name]
    analyze(directive, ctx)


def finish(ctx: Context) -> None:
    """Once every procedure of the file has been analyzed."""
    from ftn.semantics.offload import (
        dead_scalars,
        lifetimes,
        parameters,
        results,
        scheduling,
        state,
    )
    from ftn.semantics.offload.scheduling import concurrent

    options = ctx.options
    is_offloading = ctx.uses_devices or options.openacc or options.do_concurrent == "device"
    for procedure in ctx.unit.procedures:
        if options.do_concurrent != "serial":
            concurrent.schedule(procedure, options, ctx.diagnostics)
        if is_offloading or options.openmp:
            results.forward(procedure, suspects_unknown=is_offloading)
    if ctx.uses_devices:
        for procedure in ctx.unit.procedures:
            procedure.marks |= state.state_of(ctx).routines.get(procedure.link_name, {})
            if options.openacc and not options.save_locals:
                lifetimes.release_locals(procedure)
        scheduling.schedule(ctx)
    for procedure in ctx.unit.procedures if ctx.uses_devices or options.openmp else ():
        dead_scalars.prune(procedure, options.save_locals)
        if options.offload_arch is not None:
            parameters.choose(procedure)
