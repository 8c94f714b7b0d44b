"""How the iterations of a DO CONCURRENT can be kept apart.

The standard promises only that they may run in any order, one at a time. Several may write one
place, provided that each reads only what it has itself put there:

    do concurrent (i=1:n, j=1:m)
      w = [a(i, j), 1.0]          ! each thread needs its own w
      t(:, i) = a(i, j)           ! likewise, or else only the loop over i may be spread
      b(i, j) = sum(w) + sum(t(:, i))
    end do

So a write is a hazard if the iteration may read it back and another may write the same place.
"""

from collections.abc import Collection, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import (
    accesses,
    affine,
    callees,
    dependence,
    effects,
    nesting,
    overlap,
    reductions,
)
from ftn.semantics.analysis.dependence import Dependence
from ftn.semantics.analysis.direct_effects import Effect
from ftn.semantics.analysis.liveness import AnyLoop, Liveness
from ftn.semantics.directives.nodes import Attribute, Directive, Locality, Reason, Sharing
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.tree import Variable

# A copy of this many bytes for each thread costs less than leaving some of the indices in order.
_SMALL = 8192
_UNSIZED = tree.ArrayForm.ASSUMED_SIZE, tree.ArrayForm.ASSUMED_RANK


def infer(
    node: Directive,
    loop: AnyLoop,
    liveness: Liveness,
    on_device: bool,
    copied: Collection[Variable] = (),
) -> Locality:
    """`node` holds the nest and its stated locality, and `liveness` knows it as `loop`. Of the
    `copied` variables the loop sees only the copies that a construct around it has made."""
    return _Inference(node, loop, liveness, on_device, copied).run()


class _Inference:
    def __init__(
        self,
        node: Directive,
        loop: AnyLoop,
        liveness: Liveness,
        on_device: bool,
        copied: Collection[Variable],
    ) -> None:
        self.nest, self.loop, self.liveness = node.nest, loop, liveness
        self.on_device, self.copied = on_device, copied
        self.effects = effects.of(self.nest.body, node.sharing.values(), are_pure=True)
        self.writes = [each for each in self.effects if each.writes]
        self.index = effects.Index(self.effects)
        has_more = any(entry.operator for entry in node.sharing.values()) or any(
            isinstance(each, InputOutput | tree.Stop) for each in nesting.statements(self.nest.body)
        )
        self.has_one_result = len(self.writes) == 1 and not has_more
        self.iterations = dependence.Iterations(self.nest.ranges, self.nest.body)
        self.indices = frozenset(self.iterations.indices)
        self.result = Locality(list(self.iterations.indices))

    def run(self) -> Locality:
        if not self.on_device and (reason := dependence.thread_obstacle(self.effects)):
            return Locality([], obstacle=reason)
        writes: dict[Variable, list[Effect]] = {}
        for write in self.writes:
            if write.variable not in self.nest.shared:
                writes.setdefault(write.variable, []).append(write)
        hazards: dict[Variable, list[Dependence]] = {variable: [] for variable in writes}
        unstated = [write for each in writes.values() for write in each]
        suspects = {each.write.variable for each in self.iterations.carried(unstated, self.writes)}
        read_back = [w for w in unstated if w.variable in suspects and self._is_read_back(w)]
        for hazard in self.iterations.carried(read_back, self.writes):
            hazards[hazard.write.variable].append(hazard)
        for variable in writes:
            self._settle(variable, writes[variable], hazards[variable])
        result = self.result
        if len(result.spread) < len(self.indices) and not (result.spread and self._can_split()):
            return Locality([], obstacle=result.obstacle)
        return result

    def _settle(self, variable: Variable, writes: list[Effect], hazards: list[Dependence]) -> None:
        result = self.result
        firm = [each for each in hazards if _two_arrays(each) is None]
        # Threads that store to one scalar slow each other, even if none of them reads it.
        is_wanted = firm or (tree.is_plain_scalar(variable) and not self._is_live(variable))
        size = None if variable.allocatable else tree.storage_size(variable)
        is_cheap = (size is not None and size <= _SMALL) or not any(map(self._indices_in, writes))
        if is_wanted and is_cheap and (entry := self._copy(variable, writes)):
            result.copies[variable] = entry
            return
        result.apart += filter(None, map(_two_arrays, hazards))
        for hazard in firm:
            result.spread = [index for index in result.spread if index in hazard.equal]
            result.obstacle = result.obstacle or _describe(hazard)

    def _indices_in(self, effect: Effect) -> set[Variable]:
        if not isinstance(effect.source, tree.Designator):
            return set()
        return set(tree.variables_in(overlap.subscripts_of(effect.source))) & self.indices

    def _is_read_back(self, write: Effect) -> bool:
        """Whether the iteration may go on to read what it has written."""
        statement, named = write.place.statement, self._indices_in(write)
        is_assigned = isinstance(statement, tree.Assign) and write.source is statement.target
        near = self.index.of(write.variable) + self.index.aliases(tree.path_of(write.memory))
        readers = (e for e in near if e.reads and self.iterations.may_meet(write, e))
        if not (named == self.indices or (named and write.place.is_conditional)):
            # Other iterations plainly write it too. Any read counts, so that a loop that breaks
            # the standard's rule, as a sum into an element does, still gives the usual result.
            return isinstance(statement, tree.CallStmt) or any(readers)
        if self.has_one_result:
            return False  # what it reads back can spoil only a place that is undefined anyway
        if not isinstance(statement, tree.Assign) or not is_assigned:
            results = sum(each.writes for each in accesses.accesses([statement], exposing=False))
            results += sum(w.callee is not None and w.place is write.place for w in self.writes)
            return results > 1 or any(_may_follow(write, each) for each in readers)
        # An iteration that reads a place before it writes it is the only one that may write it.
        key = affine.structure(write.source)
        operands = accesses.accesses([statement.value])
        if any(each.reads and affine.structure(each.designator) == key for each in operands):
            return False
        return any(_may_follow(write, each) for each in readers)

    def _is_live(self, variable: Variable) -> bool:
        escapes = variable not in self.copied and self.liveness.escapes(variable)
        return escapes or self.liveness.is_needed_after(variable, self.loop)

    def _copy(self, variable: Variable, writes: list[Effect]) -> Sharing | None:
        """The data sharing that gives each thread its own, if that changes no defined value."""
        uses = [each for each in self.index.of(variable) if each.reads or each.writes]
        if not self._can_copy(variable, uses) or self.index.other_names(variable):
            return None
        loc, is_scalar = self.nest.loc, tree.is_plain_scalar(variable)
        entry = Sharing(loc, variable, Attribute.PRIVATE, Reason.IMPLICIT, "it is scratch")
        is_live = self._is_live(variable)
        if all(isinstance(each.place.statement, tree.Do) for each in writes):
            is_live = self.liveness.is_needed_after(variable, self.loop)
        if self.liveness.is_carried(variable, self.loop):
            if not min(uses, key=_order).writes and (is_scalar or is_live):
                return self._reduction(entry) if is_scalar else None
            entry.attribute = Attribute.FIRSTPRIVATE
        if not is_live:
            return entry
        is_uniform = self._is_same_in_each_iteration(writes)
        if is_scalar and not self.on_device and (is_uniform or all(map(_is_assignment, writes))):
            entry.attribute, entry.last = Attribute.FIRSTPRIVATE, True
            entry.modifier = None if is_uniform else "conditional"
            return entry
        self.result.needs_several_iterations |= is_uniform
        return entry if is_uniform else None

    def _reduction(self, entry: Sharing) -> Sharing | None:
        entry.attribute, entry.why = Attribute.REDUCTION, "the loop only accumulates into it"
        entry.operator = reductions.operator_of(entry.variable, self.nest.body)
        return entry if entry.operator else None

    def _can_copy(self, variable: Variable, uses: list[Effect]) -> bool:
        """Not if the copy would be of unknown size, or of an association, or run user code."""
        if variable.volatile or variable.optional or variable.cray_pointer or variable.selector:
            return False
        derived = variable.type.derived
        parts = tree.owned_components(derived) if derived and self.on_device else ()
        return not (
            any(each.callee for each in uses)
            or any(part.pointer for each in uses for part in tree.path_of(each.memory))
            or any(tree.has_form(variable, form) for form in _UNSIZED)
            or any(part.allocatable for part in parts)
            or any(callees.of_copy(variable.type, self.nest))
        )

    def _is_same_in_each_iteration(self, writes: Sequence[Effect]) -> bool:
        """Then, after two iterations or more, all that was written is undefined."""

        def is_sure(write: Effect) -> bool:
            is_defined = _is_assignment(write) or not (write.reads or write.variable.array)
            is_reached = not write.place.is_conditional and self.iterations.is_invariant(write)
            return is_defined and is_reached

        wholes = {w.place.loops for w in writes if is_sure(w) and tree.is_all_of_variable(w.memory)}
        return all(
            is_sure(each) or any(each.place.loops[: len(loops)] == loops for loops in wholes)
            for each in writes
        )

    def _can_split(self) -> bool:
        """Whether the bounds of the indices that stay in order can be evaluated again and again."""
        kept = [each for each in self.nest.ranges if each.variable not in self.result.spread]
        bounds = effects.of_expressions(e for r in kept for e in (r.start, r.stop, r.step))
        is_changed = any(self.iterations.may_meet(w, each) for w in self.writes for each in bounds)
        return not (is_changed or tree.has_impure_call(kept))


def _is_assignment(write: Effect) -> bool:
    statement = write.place.statement
    return isinstance(statement, tree.Assign) and write.source is statement.target is write.memory


def _order(effect: Effect) -> tuple[int, bool]:
    return effect.place.number, effect.writes


def _may_follow(write: Effect, read: Effect) -> bool:
    first, second = write.place, read.place
    return second.number > first.number or (first.is_repeated and second.is_repeated)


def _two_arrays(hazard: Dependence) -> tuple[tree.Expr, tree.Expr] | None:
    """If only pointer association can make the writes meet: two arrays whose addresses tell."""
    first, second = _array_of(hazard.write.memory), _array_of(hazard.other.memory)
    if first is None or second is None or tree.path_of(first) == tree.path_of(second):
        return None
    is_indirect = any(v.pointer or v.dummy for v in tree.path_of(first) + tree.path_of(second))
    return (first, second) if is_indirect else None


def _array_of(memory: tree.Expr) -> tree.Expr | None:
    """The whole array that a designator lies in, if it is the same one in every iteration."""
    parts, path = tree.parts(memory), tree.path_of(memory)
    position = next((n for n, variable in enumerate(path) if variable.array), None)
    if position is None or path[0].cray_pointer:
        return None
    is_sized = not any(tree.has_form(path[position], form) for form in _UNSIZED)
    is_inside = not any(each.pointer or each.allocatable for each in path[position + 1 :])
    return tree.unsubscripted(parts[position]) if is_sized and is_inside else None


def _describe(hazard: Dependence) -> str:
    write = hazard.write
    if hazard.other.variable is not write.variable:
        return dependence.describe(hazard)
    name, line = dependence.name_of(write), write.source.loc.line
    return f"several iterations may write the same part of {name} at line {line}, and use it"
