"""Deciding which loops run in parallel, and what each iteration then needs for itself."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, dependence, effects, locality, overlap, reductions
from ftn.semantics.analysis.direct_effects import Effect
from ftn.semantics.analysis.liveness import AnyLoop, Liveness
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.directives import concurrent, references
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive, LoopNest, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Loop, Obstacle
from ftn.semantics.offload.scheduling import levels
from ftn.support.diagnostics import Diagnostics
from ftn.support.records import record

_REDUCED_OUTSIDE = "an enclosing construct reduces it"


@record
class Planner:
    """For the loops of one compute construct, or for one orphaned loop."""

    compute: Compute | None
    liveness: Liveness
    diagnostics: Diagnostics
    is_for_gpu: bool = False

    @property
    def is_kernels(self) -> bool:
        return self.compute is not None and self.compute.name == "kernels"

    def plan(self, body: list[tree.Stmt], around: Sequence[Directive]) -> None:
        """`around` holds the enclosing constructs, innermost first."""
        written, body[:] = list(body), []
        for statement in written:
            if isinstance(statement, Loop):
                self._plan_loop(statement, statement.nest, around)
            elif isinstance(statement, tree.Do | tree.Forall) and self.is_kernels:
                loop = _as_loop(statement)
                self._plan_loop(loop, statement if isinstance(statement, tree.Do) else None, around)
                if loop.mode != "seq":
                    if isinstance(statement, tree.Do) and self._is_index_needed(statement, around):
                        body.append(_final_index(statement.range))
                    statement = loop
            elif isinstance(statement, tree.Do) and self._wants_lanes(statement, around):
                statement = self._with_lanes(statement, around)
            body.append(statement)
            inner = [statement, *around] if isinstance(statement, Loop) else around
            for block in () if isinstance(statement, tree.Forall) else blocks(statement):
                self.plan(block, inner)

    def _wants_lanes(self, do: tree.Do, around: Sequence[Directive]) -> bool:
        """In `parallel`, a GPU's lanes would otherwise stride across what this loop runs along."""
        if not self.is_for_gpu or self.compute is None or self.compute.clause("num_gangs"):
            return False
        loops = [each for each in around if isinstance(each, Loop) and each.mode != "seq"]
        if not loops or any("lane" in loop.levels for loop in loops):
            return False
        outer = {each.variable for loop in loops for each in loop.nest.ranges}
        return levels.runs_along_memory(do, outer)

    def _with_lanes(self, do: tree.Do, around: Sequence[Directive]) -> tree.Stmt:
        """Only if no result changes by it, as that of a new reduction might."""
        assert self.compute is not None
        loop, obstacles = _as_loop(do), list(self.compute.obstacles)
        self._plan_loop(loop, do, around)
        self.compute.obstacles = obstacles
        is_exact = all(not e.operator or e.why == _REDUCED_OUTSIDE for e in loop.sharing.values())
        is_fit = loop.mode != "seq" and is_exact and not self._is_index_needed(do, around)
        return loop if is_fit else do

    def _plan_loop(self, loop: Loop, key: AnyLoop | None, around: Sequence[Directive]) -> None:
        """Liveness knows the loop as `key`. A FORALL has none, and no variables of its own."""
        if loop.mode == "seq":
            return
        has_directive = loop.loc != loop.nest.loc
        if loop.mode == "independent" and not has_directive and loop.nest.is_concurrent:
            reason = self._plan_concurrent(loop, around)
        else:
            found = effects.of(loop.nest.body, loop.sharing.values())
            index = effects.Index(found)
            added = self._copies(loop, key, index, around) if key else {}
            shared = [each for each in found if each.callee or each.variable not in added]
            if loop.mode == "auto":
                reason = dependence.control_obstacle(loop.nest)
                reason = reason or self._index_obstacle(key, index, around)
                reason = reason or dependence.data_obstacle(loop.nest, shared)
            else:
                reason = _renamed_scalar(added, index)
            loop.sharing.update({} if reason else added)
        loop.mode = "seq" if reason else "independent"
        if reason and self.compute is not None:
            self.compute.obstacles.append(Obstacle(loop.loc, reason))

    def _plan_concurrent(self, loop: Loop, around: Sequence[Directive]) -> str | None:
        """Here the construct vouches for what would otherwise be tested at run time."""
        stated, changed = dict(loop.sharing), accesses.written(loop.nest.body)
        for variable in dict.fromkeys(tree.variables_in(loop.nest.body)):
            outer = _binding(variable, around)
            if outer and outer.attribute is Attribute.REDUCTION and variable in changed:
                loop.sharing.setdefault(variable, _inner_reduction(outer))
        outside = {v for v in changed if (outer := _binding(v, around)) and outer.has_copy}
        found = locality.infer(loop, loop.nest, self.liveness, on_device=True, copied=outside)
        if found.spread:
            concurrent.apply(found, loop)
            return None
        loop.sharing = stated
        concurrent.warn_sequential(loop.loc, found, self.diagnostics)
        return found.obstacle

    def _copies(
        self, loop: Loop, key: AnyLoop, found: effects.Index, around: Sequence[Directive]
    ) -> dict[tree.Variable, Sharing]:
        """Of the scalars that the iterations assign, those of which each can have its own."""
        body, is_proof_needed = loop.nest.body, loop.mode == "auto"
        indices, changed = references.sequential_indices(body), accesses.written(body)
        atomics = (each for each in statements(body) if isinstance(each, Atomic))
        changed -= {tree.base_variable(each.target) for each in atomics}
        added = {}
        for variable, loc in (indices | references.free_variables(body)).items():
            if (
                variable in loop.sharing
                or variable not in changed
                or not tree.is_plain_scalar(variable)
            ):
                continue
            entry = Sharing(loc, variable, Attribute.PRIVATE, Reason.IMPLICIT)
            if variable in indices:
                entry.reason, entry.why = Reason.PREDETERMINED, "it is a DO index"
                is_local = not is_proof_needed or not (
                    self.liveness.is_carried(variable, key)
                    or self._is_needed_after(variable, key, around, is_index=True)
                    or _other_names_of_index(variable, found)
                )
            else:
                is_local = self._make_local(entry, loop, key, around)
                is_local &= not (is_proof_needed and found.other_names(variable))
            if is_local:
                added[variable] = entry
        return added

    def _make_local(
        self, entry: Sharing, loop: Loop, key: AnyLoop, around: Sequence[Directive]
    ) -> bool:
        """Whether the flow of a scalar's values lets the iterations each have their own copy."""
        variable, body = entry.variable, loop.nest.body
        outer = _binding(variable, around)
        if variable.volatile or variable.optional:
            return False
        if outer is not None and outer.attribute is Attribute.REDUCTION:
            entry.attribute, entry.operator = Attribute.REDUCTION, outer.operator
            entry.why = _REDUCED_OUTSIDE
            return True
        if self.liveness.is_carried(variable, key):
            entry.attribute, entry.why = Attribute.REDUCTION, "the loop only accumulates into it"
            entry.operator = reductions.operator_of(variable, body)
            return entry.operator is not None
        entry.why = "each iteration assigns it before reading it"
        if not self._is_needed_after(variable, key, around):
            return True
        # As a temporary that independent iterations share, it would be a race.
        is_shared = outer is None or not outer.has_copy
        is_read = any(use.reads and use.variable is variable for use in accesses.accesses(body))
        return loop.mode == "independent" and self.compute is not None and is_shared and is_read

    def _is_needed_after(
        self,
        variable: tree.Variable,
        key: AnyLoop,
        around: Sequence[Directive],
        is_index: bool = False,
    ) -> bool:
        outer = _binding(variable, around)
        is_shared = not outer.has_copy if outer else not is_index
        escapes = is_shared and self.liveness.escapes(variable)
        return escapes or self.liveness.is_needed_after(variable, key)

    def _is_index_needed(self, do: tree.Do, around: Sequence[Directive]) -> bool:
        return self._is_needed_after(do.range.variable, do, around, is_index=True)

    def _index_obstacle(
        self, do: AnyLoop | None, found: effects.Index, around: Sequence[Directive]
    ) -> str | None:
        """The index of a plain DO must still behave as one variable."""
        if not isinstance(do, tree.Do):
            return None
        index, range = do.range.variable, do.range
        if _other_names_of_index(index, found):
            return f"its index '{index.name}' is used by another name too"
        if self._is_index_needed(do, around):
            used = effects.Index(effects.of_expressions([range.start, range.stop, range.step]))
            if used.of(index) or used.other_names(index) or tree.has_impure_call(range):
                return f"its index '{index.name}' is used after it"
        return None


def _other_names_of_index(index: tree.Variable, found: effects.Index) -> list[Effect]:
    """OpenACC makes an index private, so code that is unknown cannot count on seeing it."""
    return [e for e in found.other_names(index) if e.variable is not overlap.GLOBALS]


def _renamed_scalar(added: dict[tree.Variable, Sharing], found: effects.Index) -> str | None:
    """`independent` vouches for pointers and unknown code, but a name that is sure to mean the
    original would miss what an iteration has put in its copy."""
    unsure = overlap.GLOBALS, overlap.TARGETS
    for variable, entry in added.items():
        for each in found.other_names(variable) if entry.reason is Reason.IMPLICIT else ():
            is_sure = not any(
                v.pointer or v.cray_pointer or v in unsure for v in tree.path_of(each.memory)
            )
            if is_sure and (
                each.variable is variable or not (each.variable.dummy or variable.dummy)
            ):
                return (
                    f"line {each.source.loc.line} uses the scalar '{variable.name}' by another name"
                )
    return None


def _inner_reduction(outer: Sharing) -> Sharing:
    entry = Sharing(
        outer.loc, outer.variable, Attribute.REDUCTION, Reason.IMPLICIT, _REDUCED_OUTSIDE
    )
    entry.operator, entry.section = outer.operator, outer.section
    return entry


def _final_index(range: tree.LoopRange) -> tree.Assign:
    """`i = start + max((stop - start + step)/step, 0)*step`. It goes before the loop, which has
    its own copy of the index and may change the bounds."""
    loc, type = range.loc, range.variable.type

    def apply(operator: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
        return tree.Binary(loc, type, (), operator, left, right)

    step = range.step or tree.integer_constant(1, loc, type)
    quotient = apply("/", apply("+", apply("-", range.stop, range.start), step), step)
    arguments = {"a1": quotient, "a2": tree.integer_constant(0, loc, type)}
    trips = tree.IntrinsicCall(loc, type, (), "max", arguments, elemental=True)
    value = apply("+", range.start, apply("*", trips, step))
    return tree.Assign(loc, tree.reference(range.variable, loc), value)


def _as_loop(do: tree.Do | tree.Forall) -> Loop:
    if isinstance(do, tree.Forall):
        loop = Loop(do.loc, "acc", "loop", mode="auto")
        loop.body = [
            concurrent.nest_of(tree.DoConcurrent(do.loc, do.ranges, do.mask, do.body), loop)
        ]
        return loop
    index = do.range.variable
    nest = LoopNest(do.loc, [do.range], do.body, do.construct, [index])
    entry = Sharing(do.loc, index, Attribute.PRIVATE, Reason.PREDETERMINED, "it is a DO index")
    return Loop(do.loc, "acc", "loop", sharing={index: entry}, body=[nest], mode="auto")


def _binding(variable: tree.Variable, around: Sequence[Directive]) -> Sharing | None:
    return next((each.sharing[variable] for each in around if variable in each.sharing), None)


def settle_reductions(body: Sequence[tree.Stmt], around: Sequence[Directive]) -> None:
    """Once loops have their levels, see whose results cross from one gang to another."""
    for loop in levels.outermost_loops(body):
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
