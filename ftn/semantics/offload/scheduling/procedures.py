"""Schedules the compute constructs and orphaned loops of each procedure."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ftn.semantics import tree
from ftn.semantics.analysis import liveness
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.context import Context
from ftn.semantics.offload.nodes import LEVELS, Compute, Loop
from ftn.semantics.offload.scheduling import array_reductions, levels, loops, scalars
from ftn.semantics.offload.state import State, state_of


def schedule(ctx: Context) -> None:
    state = state_of(ctx)
    for procedure, constructs in state.unscheduled.items():
        inside = statements(constructs)
        nests = [each for each in inside if isinstance(each, liveness.AnyLoop)]
        flow = liveness.Liveness(procedure, nests, procedure.body or [], ctx.options.save_locals)
        for construct in constructs:
            if isinstance(construct, Compute):
                is_for_gpu = ctx.options.offload_arch is not None
                planner = loops.Planner(construct, flow, ctx.diagnostics, is_for_gpu)
                _schedule_compute(construct, planner, state)
                if construct.name == "kernels":
                    array_reductions.extract(construct.body, construct, ctx.options)
            else:
                _schedule_orphan(
                    construct, procedure, loops.Planner(None, flow, ctx.diagnostics), state
                )
            with ctx.diagnostics.recovering():
                levels.check_calls(construct, partial(_reserved, state))


def _marks(state: State, procedure: tree.Procedure) -> dict[str, str]:
    return procedure.marks | state.routines.get(procedure.link_name, {})


def _reserved(state: State, procedure: tree.Procedure) -> Sequence[str]:
    return levels.OF_ROUTINE.get(_marks(state, procedure).get("routine", "seq"), ())


def _schedule_compute(node: Compute, planner: loops.Planner, state: State) -> None:
    reserved = partial(_reserved, state)
    if node.name == "serial":
        for loop in tree.walk(node.body):
            if isinstance(loop, Loop):
                loop.mode = "seq"
    scalars.share_visible_indices(node)
    planner.plan(node.body, [node])
    is_one_loop = len(node.body) == 1 and isinstance(node.body[0], Loop)
    is_free = node.name == "kernels" or (is_one_loop and node.clause("num_gangs") is None)
    levels.assign(node.body, LEVELS, reserved, add_teams=is_free)
    loops.settle_reductions(node.body, [node])
    scalars.spare_copies(node)
    for call in tree.calls_in(node.body):
        node.calls_gang_routine |= "team" in reserved(call.procedure)
        if "bind" in (marks := _marks(state, call.procedure)):
            call.procedure = replace(call.procedure, link_name=marks["bind"], body=None)


def _schedule_orphan(
    loop: Loop, procedure: tree.Procedure, planner: loops.Planner, state: State
) -> None:
    """Outside a routine that has levels to give, it runs sequentially."""
    available = _reserved(state, procedure)
    for inner in tree.walk(loop):
        if isinstance(inner, Loop) and not available:
            inner.mode = "seq"
    planner.plan([loop], [])
    levels.assign([loop], available, partial(_reserved, state))
    loops.settle_reductions([loop], [])
