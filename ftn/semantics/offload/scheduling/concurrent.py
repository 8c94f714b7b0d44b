"""Scheduling the DO CONCURRENT loops that -fdo-concurrent asks to have spread."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import locality
from ftn.semantics.analysis.liveness import Liveness
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.directives import concurrent, references
from ftn.semantics.directives.nodes import Directive, LoopNest, ScheduledConcurrent
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def schedule(procedure: tree.Procedure, options: Options, diagnostics: Diagnostics) -> None:
    for internal in procedure.internals:
        schedule(internal, options, diagnostics)
    body, on_device = procedure.body or [], options.do_concurrent == "device"
    loops = [each for each in statements(body) if isinstance(each, tree.DoConcurrent)]
    if not loops or (procedure.host or procedure).execution:
        return
    liveness = Liveness(procedure, loops, body, options.save_locals)
    pending = list(_outermost(body))
    for block, position, loop in pending:
        if any(isinstance(each, tree.Coindexed) for each in tree.walk(loop)):
            message = "this DO CONCURRENT has a coindexed object, so one host thread runs it"
            diagnostics.warning("sequential-loop", loop.loc, message)
            continue
        found = locality.infer(concurrent.as_directive(loop), loop, liveness, on_device)
        block[position] = ScheduledConcurrent.of(loop, found)
        if not found.spread:
            concurrent.warn_sequential(loop.loc, found, diagnostics)
            pending += [] if on_device else _outermost(loop.body)
        if on_device and options.offload_arch is not None:
            _give_lanes(loop.body, liveness)


def _give_lanes(body: list[tree.Stmt], liveness: Liveness) -> None:
    """On a GPU, the loops inside a kernel can be parallel too, if that needs no test."""
    for block, position, loop in list(_outermost(body)):
        found = locality.infer(concurrent.as_directive(loop), loop, liveness, on_device=True)
        if found.spread and not (found.apart or found.needs_several_iterations):
            block[position] = scheduled = ScheduledConcurrent.of(loop, found)
            scheduled.is_nested = True
        _give_lanes(loop.body, liveness)


def _outermost(body: list[tree.Stmt]) -> Iterator[tuple[list[tree.Stmt], int, tree.DoConcurrent]]:
    """Those that are in no other, and in no parallel construct, each with its place."""
    for position, each in enumerate(body):
        is_parallel = isinstance(each, Directive) and each.name in references.GENERATING
        if isinstance(each, tree.DoConcurrent):
            yield body, position, each
        elif not (is_parallel or isinstance(each, LoopNest)):
            for block in blocks(each):
                yield from _outermost(block)
