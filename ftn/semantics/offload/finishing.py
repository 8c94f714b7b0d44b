"""What can be decided about parallel code only when the whole file has been analyzed."""

from ftn.semantics.context import Context
from ftn.semantics.offload import (
    dead_scalars,
    lifetimes,
    misuse,
    parameters,
    prefixes,
    results,
    state,
)
from ftn.semantics.offload.openacc import elements
from ftn.semantics.offload.scheduling import concurrent, procedures


def finish(ctx: Context) -> None:
    options = ctx.options
    is_offloading = ctx.uses_devices or options.openacc or options.do_concurrent == "device"
    has_routines = any("device" in procedure.marks for procedure in ctx.unit.procedures)
    ctx.unit.has_device_code = is_offloading or has_routines or options.offload_arch is not None
    for procedure in ctx.unit.procedures:
        if options.openmp:
            misuse.check(procedure, ctx.diagnostics)
        if options.do_concurrent != "serial":
            concurrent.schedule(procedure, options, ctx.diagnostics)
        if is_offloading or options.openmp:
            results.forward(procedure, suspects_unknown=is_offloading)
    if ctx.uses_devices:
        for procedure in ctx.unit.procedures:
            procedure.marks |= state.state_of(ctx).routines.get(procedure.link_name, {})
            for each in (procedure, *procedure.internals) if options.nvfortran_dialect else ():
                prefixes.surround(each.body or [])
            if options.openacc and not options.save_locals:
                lifetimes.release_locals(procedure)
        procedures.schedule(ctx)
        elements.check(ctx.unit, ctx.diagnostics)
    for procedure in ctx.unit.procedures if ctx.uses_devices or options.openmp else ():
        dead_scalars.prune(procedure, options.save_locals)
        if options.offload_arch is not None:
            parameters.choose(procedure)
