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

from collections.abc import Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import affine, callees, dependence, effects, overlap, reductions
from ftn.semantics.analysis.direct_effects import Effect
from ftn.semantics.analysis.liveness import AnyLoop, Liveness
from ftn.semantics.directives.nodes import Attribute, Directive, Locality, Reason, Sharing
from ftn.semantics.tree import Variable

# A copy of this many bytes for each thread costs less than leaving some of the indices in order.
_SMALL = 8192


def infer(node: Directive, loop: AnyLoop, liveness: Liveness, on_device: bool) -> Locality:
    """`node` holds the nest and its stated locality; `liveness` knows it as `loop`."""
    return _Inference(node, loop, liveness, on_device).run()


class _Inference:
    def __init__(self, node: Directive, loop: AnyLoop, liveness: Liveness, on_device: bool) -> None:
        self.nest, self.loop, self.liveness, self.on_device = node.nest, loop, liveness, on_device
        self.effects = effects.of(self.nest.body, node.sharing.values(), are_pure=True)
        self.iterations = dependence.Iterations(self.nest.ranges, self.nest.body)
        self.indices = frozenset(self.iterations.indices)
        self.writes = [each for each in self.effects if each.writes]
        self.distinct_writes = dependence.distinct(self.writes)
        self.result = Locality(list(self.iterations.indices))

    def run(self) -> Locality:
        result = self.result
        if not self.on_device and (reason := dependence.thread_obstacle(self.effects)):
            return Locality([], obstacle=reason)
        by_variable: dict[Variable, list[Effect]] = {}
        for write in self.writes:
            if write.variable not in self.nest.shared:
                by_variable.setdefault(write.variable, []).append(write)
        for variable, writes in by_variable.items():
            self._settle(variable, writes)
        if len(result.spread) < len(self.indices) and not (result.spread and self._can_split()):
            return Locality([], obstacle=result.obstacle)
        return result

    def _settle(self, variable: Variable, writes: list[Effect]) -> None:
        result, safe, culprit = self.result, self.indices, None
        apart: list[tuple[tree.Expr, tree.Expr]] = []
        for write, other, equal in self._hazards(writes):
            if objects := _two_objects(write, other):
                apart.append(objects)
            else:
                safe, culprit = safe & equal, culprit or (write, other)
        # Threads that store to one scalar slow each other, even if none of them reads it.
        is_wanted = culprit or (tree.is_plain_scalar(variable) and not self._is_live(variable))
        size = None if variable.allocatable else tree.storage_size(variable)
        is_cheap = (size is not None and size <= _SMALL) or not any(map(self._indices_in, writes))
        if is_wanted and is_cheap and (entry := self._copy(variable, writes)):
            result.copies[variable] = entry
            return
        result.apart += apart
        if culprit is not None:
            result.spread = [index for index in result.spread if index in safe]
            result.obstacle = result.obstacle or _describe(*culprit)

    def _hazards(
        self, writes: list[Effect]
    ) -> Iterator[tuple[Effect, Effect, frozenset[Variable]]]:
        """With the write of another iteration, and the indices that the two must share."""
        for write in dependence.distinct([each for each in writes if self._is_read_back(each)]):
            for other in self.distinct_writes:
                if (equal := self.iterations.equal_indices(write, other)) != self.indices:
                    yield write, other, equal

    def _indices_in(self, effect: Effect) -> set[Variable]:
        if not isinstance(effect.source, tree.Designator):
            return set()
        return set(tree.variables_in(overlap.subscripts_of(effect.source))) & self.indices

    def _is_read_back(self, write: Effect) -> bool:
        """Subscripts that ignore an index are taken at their word: any read of the place counts."""
        statement, named = write.place.statement, self._indices_in(write)
        readers = [e for e in self.effects if e.reads and self.iterations.may_meet(write, e)]
        is_assigned = isinstance(statement, tree.Assign) and write.source is statement.target
        is_chosen = named == self.indices or (bool(named) and write.place.is_conditional)
        if not is_chosen:
            return bool(readers) or (isinstance(statement, tree.CallStmt) and not is_assigned)
        if len(self.writes) == 1:
            return False  # what it reads back can spoil only the place that is undefined anyway
        if not is_assigned:
            return True
        # An iteration that reads a place before it writes it is the only one that may write it.
        key = affine.structure(write.source)
        own = (each for each in readers if each.place.statement is statement)
        if any(affine.structure(each.source) == key for each in own):
            return False
        later = set(map(id, self.effects[self._position(write) :]))
        return any(id(each) in later or _may_repeat(write, each) for each in readers)

    def _position(self, effect: Effect) -> int:
        return next(n for n, each in enumerate(self.effects) if each is effect)

    def _is_live(self, variable: Variable) -> bool:
        return self.liveness.escapes(variable) or self.liveness.is_needed_after(variable, self.loop)

    def _copy(self, variable: Variable, writes: list[Effect]) -> Sharing | None:
        """The data sharing that gives each thread its own, if that changes no defined value."""
        if not self._can_copy(variable) or effects.other_names(variable, self.effects):
            return None
        entry = Sharing(
            self.nest.loc, variable, Attribute.PRIVATE, Reason.IMPLICIT, "it is scratch"
        )
        is_scalar = tree.is_plain_scalar(variable)
        if self.liveness.is_carried(variable, self.loop):
            entry.attribute = Attribute.FIRSTPRIVATE
            first = next(
                each
                for each in self.effects
                if each.variable is variable and (each.reads or each.writes)
            )
            if first.reads and (is_scalar or self._is_live(variable)):
                entry.attribute, entry.why = (
                    Attribute.REDUCTION,
                    "the loop only accumulates into it",
                )
                entry.operator = (
                    reductions.operator_of(variable, self.nest.body) if is_scalar else None
                )
                return entry if entry.operator else None
        is_index = all(isinstance(each.place.statement, tree.Do) for each in writes)
        if not (
            self.liveness.is_needed_after(variable, self.loop)
            if is_index
            else self._is_live(variable)
        ):
            return entry
        is_assigned = all(_is_assignment(each) for each in writes)
        if is_scalar and is_assigned and not self.on_device:
            entry.attribute, entry.last, entry.modifier = (
                Attribute.FIRSTPRIVATE,
                True,
                "conditional",
            )
            return entry
        if self._is_same_in_each_iteration(writes):
            self.result.needs_several_iterations = True
            return entry
        return None

    def _can_copy(self, variable: Variable) -> bool:
        """Not if the copy would be of unknown size, or of an association, or be finalized."""
        type, named = variable.type, (e for e in self.effects if e.variable is variable)
        if variable.pointer or variable.volatile or variable.optional or variable.cray_pointer:
            return False
        if (
            variable is overlap.GLOBALS
            or variable.selector
            or any(callees.finalizers(type, self.nest))
        ):
            return False
        forms = tree.ArrayForm.ASSUMED_SIZE, tree.ArrayForm.ASSUMED_RANK
        parts = tree.owned_components(type.derived) if type.derived and self.on_device else ()
        return not (
            any(tree.has_form(variable, form) for form in forms)
            or any(part.allocatable for part in parts)
            or any(part.pointer for each in named for part in tree.path_of(each.memory))
        )

    def _is_same_in_each_iteration(self, writes: Sequence[Effect]) -> bool:
        """Then, after two iterations or more, all that was written is undefined."""
        sure = [
            each
            for each in writes
            if not each.place.is_conditional
            and self.iterations.is_invariant(each)
            and (_is_assignment(each) or tree.is_plain_scalar(each.variable))
        ]
        wholes = [each.place.loops for each in sure if tree.is_all_of_variable(each.memory)]
        return all(
            each in sure or any(each.place.loops[: len(loops)] == loops for loops in wholes)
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


def _may_repeat(write: Effect, read: Effect) -> bool:
    """Whether a read that comes earlier in the text may come later in time."""
    return read.place.is_repeated and write.place.is_repeated


def _two_objects(write: Effect, other: Effect) -> tuple[tree.Expr, tree.Expr] | None:
    """If only pointer association can make them meet: two objects whose addresses will tell."""
    first, second = _holder(write.memory), _holder(other.memory)
    if first is None or second is None or tree.path_of(first) == tree.path_of(second):
        return None
    is_indirect = any(v.pointer or v.dummy for each in (first, second) for v in tree.path_of(each))
    return (first, second) if is_indirect else None


def _holder(memory: tree.Expr) -> tree.Expr | None:
    """The array or scalar that a designator is part of, if that is the same in all iterations."""
    parts = tree.parts(memory)
    position = next(
        (n for n, each in enumerate(parts) if each.subscripts or each.shape), len(parts) - 1
    )
    root, array = tree.named_by(parts[0]), tree.named_by(parts[position])
    if root in (overlap.TARGETS, overlap.GLOBALS) or root.cray_pointer or not array.array:
        return None
    is_sized = array.array.form not in (tree.ArrayForm.ASSUMED_SIZE, tree.ArrayForm.ASSUMED_RANK)
    is_direct = not any(
        tree.named_by(p).pointer or tree.named_by(p).allocatable for p in parts[position + 1 :]
    )
    return tree.unsubscripted(parts[position]) if is_sized and is_direct else None


def _describe(write: Effect, other: Effect) -> str:
    name, line = dependence.name_of(write), write.source.loc.line
    if other.variable is not write.variable:
        return dependence.describe(write, other)
    return f"several iterations may write the same part of {name} at line {line}, and use it"
