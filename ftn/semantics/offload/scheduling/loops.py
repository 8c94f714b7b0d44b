"""Deciding which loops run in parallel, and what each iteration then needs for itself."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, reductions
from ftn.semantics.analysis.nesting import blocks
from ftn.semantics.directives import references
from ftn.semantics.directives.concurrent import nest_of
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive, LoopNest, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Loop, Obstacle
from ftn.semantics.offload.scheduling import dependence
from ftn.semantics.offload.scheduling.levels import outermost_loops
from ftn.semantics.offload.scheduling.liveness import AnyLoop, Liveness
from ftn.support.records import record


@record
class Planner:
    """For the loops of one compute construct, or for one orphaned loop."""

    compute: Compute | None
    liveness: Liveness

    @property
    def is_kernels(self) -> bool:
        return self.compute is not None and self.compute.name == "kernels"

    def plan(self, body: list[tree.Stmt], around: Sequence[Directive]) -> None:
        """`around` holds the enclosing constructs, innermost first."""
        for position, statement in enumerate(body):
            if isinstance(statement, Loop):
                self._plan_loop(statement, statement.nest, around)
            elif isinstance(statement, tree.Do | tree.Forall) and self.is_kernels:
                loop = _as_loop(statement)
                self._plan_loop(
                    loop, statement if isinstance(statement, tree.Do) else loop.nest, around
                )
                statement = body[position] = statement if loop.mode == "seq" else loop
            inner = [statement, *around] if isinstance(statement, Loop) else around
            for block in () if isinstance(statement, tree.Forall) else blocks(statement):
                self.plan(block, inner)

    def _plan_loop(self, loop: Loop, key: AnyLoop, around: Sequence[Directive]) -> None:
        if loop.mode == "seq":
            return
        nest = loop.nest
        added = {
            index: Sharing(loc, index, Attribute.PRIVATE, Reason.PREDETERMINED, "it is a DO index")
            for index, loc in references.sequential_indices(nest.body).items()
            if index not in loop.sharing
        }
        free = references.free_variables(nest.body)
        shared = {v: loc for v, loc in free.items() if v not in loop.sharing and v not in added}
        changed = accesses.written(nest.body)
        for variable, loc in shared.items():
            if variable in changed and tree.is_plain_scalar(variable):
                entry = Sharing(loc, variable, Attribute.PRIVATE, Reason.IMPLICIT)
                if self._make_local(entry, loop, key, _binding(variable, around)):
                    added[variable] = entry
        if loop.mode == "auto":
            reason = dependence.control_obstacle(nest)
            reason = reason or dependence.data_obstacle(nest, shared.keys() - added.keys())
            loop.mode = "seq" if reason else "independent"
            if reason and self.compute is not None:
                self.compute.obstacles.append(Obstacle(loop.loc, reason))
        if loop.mode == "independent":
            loop.sharing.update(added)

    def _make_local(self, entry: Sharing, loop: Loop, key: AnyLoop, outer: Sharing | None) -> bool:
        """Whether the iterations can each have their own copy of a scalar that they assign."""
        variable, body = entry.variable, loop.nest.body
        if variable.volatile or variable.optional or _is_atomic(variable, body):
            return False
        if outer is not None and outer.attribute is Attribute.REDUCTION:
            entry.attribute, entry.operator = Attribute.REDUCTION, outer.operator
            entry.why = "an enclosing construct reduces it"
            return True
        if self.liveness.is_carried(variable, key):
            entry.attribute, entry.why = Attribute.REDUCTION, "the loop only accumulates into it"
            entry.operator = reductions.operator_of(variable, body)
            return entry.operator is not None
        entry.why = "each iteration assigns it before reading it"
        is_shared = outer is None or not outer.has_copy
        escapes = is_shared and self.liveness.escapes(variable)
        if not (escapes or self.liveness.is_needed_after(variable, key)):
            return True
        # As a temporary that independent iterations share, it would be a race.
        is_read = any(use.reads and use.variable is variable for use in accesses.accesses(body))
        return loop.mode == "independent" and self.compute is not None and is_shared and is_read


def _as_loop(do: tree.Do | tree.Forall) -> Loop:
    if isinstance(do, tree.Forall):
        loop = Loop(do.loc, "acc", "loop", mode="auto")
        loop.body = [nest_of(tree.DoConcurrent(do.loc, do.ranges, do.mask, do.body), loop)]
        return loop
    index = do.range.variable
    nest = LoopNest(do.loc, [do.range], do.body, do.construct, [index])
    entry = Sharing(do.loc, index, Attribute.PRIVATE, Reason.PREDETERMINED, "it is a DO index")
    return Loop(do.loc, "acc", "loop", sharing={index: entry}, body=[nest], mode="auto")


def _binding(variable: tree.Variable, around: Sequence[Directive]) -> Sharing | None:
    return next((each.sharing[variable] for each in around if variable in each.sharing), None)


def _is_atomic(variable: tree.Variable, body: Sequence[tree.Stmt]) -> bool:
    atomics = (node for node in tree.walk(body) if isinstance(node, Atomic))
    return any(tree.base_variable(node.target) is variable for node in atomics)


def settle_reductions(body: Sequence[tree.Stmt], around: Sequence[Directive]) -> None:
    """Once loops have their levels, see whose results cross from one gang to another."""
    for loop in outermost_loops(body):
        for variable in accesses.written(loop.nest.body) - loop.sharing.keys():
            outer = _binding(variable, around)
            if outer is None or not outer.has_copy:
                continue
            # The lanes would share what each gang has only one of.
            if outer.attribute is Attribute.REDUCTION or "team" in loop.levels:
                loop.levels = [level for level in loop.levels if level == "team"]
        for variable, entry in loop.sharing.items():
            if entry.attribute is Attribute.REDUCTION:
                outer = _binding(variable, around)
                is_shared = not outer.has_copy if outer else "team" in loop.levels
                loop.shares_result |= is_shared
        settle_reductions(loop.body, [loop, *around])
