"""What is kept until the whole file has been analyzed."""

from dataclasses import field

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.offload.nodes import Compute, Loop, Mapper
from ftn.support.records import record


@record
class State:
    # The OpenACC constructs whose loops have yet to be scheduled: compute ones and orphaned loops.
    unscheduled: dict[tree.Procedure, list[Compute | Loop]] = field(default_factory=dict)
    # By link name, what directives have said of procedures that they know only by name.
    routines: dict[str, dict[str, str]] = field(default_factory=dict)
    # The mappers that types have without a `declare mapper`.
    implied_mappers: dict[tuple[tree.Scope, tree.DerivedType], Mapper | None] = field(
        default_factory=dict
    )


def state_of(ctx: Context) -> State:
    ctx.uses_devices = True
    return ctx.state(State)
