"""OpenACC, and the device constructs of OpenMP: what is mapped, and which loops are spread."""

from ftn.parser import tree as syntax
from ftn.semantics.context import Context
from ftn.semantics.offload import declarations, lifetimes, mappers
from ftn.semantics.offload.openacc.constructs import analyze_acc
from ftn.semantics.offload.scheduling import schedule
from ftn.semantics.offload.state import state_of
from ftn.semantics.offload.target import analyze_target

__all__ = ["analyze_acc", "analyze_declarative", "analyze_target", "finish"]

_DECLARATIVE = {
    "declare": declarations.analyze_declare,
    "routine": declarations.analyze_routine,
    "declare target": declarations.analyze_declare_target,
    "declare mapper": mappers.analyze_declare_mapper,
}


def analyze_declarative(directive: syntax.Directive, ctx: Context) -> None:
    _DECLARATIVE[directive.name](directive, ctx)


def finish(ctx: Context) -> None:
    """Once every procedure of the file has been analyzed."""
    for procedure in ctx.unit.procedures:
        procedure.marks |= state_of(ctx).routines.get(procedure.link_name, {})
        if ctx.options.openacc and not ctx.options.save_locals:
            lifetimes.release_locals(procedure)
    schedule(ctx)
