"""Whether the iterations of a loop may run at the same time, and if not, why.

Two effects meet if some values of the loop indices, within their bounds, make all their subscripts
equal. That is a system of linear constraints, with two copies of each index:

    do i = 1, n                    i = i' + n, 1 <= i <= n, 1 <= i' <= n
      a(i) = a(i + n)              has no solution, so the iterations are independent
    end do

What is not linear is left out of the system, which can only add solutions.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, affine, effects, nesting, overlap
from ftn.semantics.analysis.direct_effects import DirectEffects, Effect
from ftn.semantics.analysis.summaries import Path
from ftn.semantics.directives.nodes import Atomic, LoopNest
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.tree import Variable
from ftn.support.constraints import may_hold
from ftn.support.linear import Linear

_IN_ORDER = {
    InputOutput: "does input or output",
    tree.Stop: "may stop the program",
    tree.Pause: "may pause",
    tree.Return: "may return",
    Atomic: "has an atomic construct",
}
_NEGATED = {"==": "/=", "/=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Dependence(NamedTuple):
    write: Effect
    other: Effect
    equal: frozenset[Variable]  # the indices that the two iterations are sure to have in common


_Groups = dict[Hashable, list[Effect]]


class _Selection(NamedTuple):
    """The elements of one effect: a form for each subscript, and what constrains its unknowns."""

    subscripts: list[Linear | None]
    zero: list[Linear]
    nonnegative: list[Linear]
    own: set[Hashable]  # the unknowns that differ from one access to the next


class Iterations:
    """Those of a loop nest, which tests pairs of its effects."""

    def __init__(self, ranges: Sequence[tree.LoopRange], body: Sequence[tree.Stmt]) -> None:
        self.ranges = ranges
        self.indices = [each.variable for each in ranges]
        declared = [v for each in nesting.statements(body) for v in nesting.declared(each)]
        self.varying = accesses.written(body).union(self.indices, declared)
        self._values = _forward_substitutions(body, self.varying.difference(self.indices))
        self._known: dict[Hashable, frozenset[Variable]] = {}

    def may_meet(self, write: Effect, other: Effect) -> bool:
        """In any two iterations, or in the same one."""
        if not (other.reads or other.writes or overlap.may_reallocate(write.memory, other.memory)):
            return False
        return overlap.may_overlap(write.memory, other.memory, self.varying)

    def carried(self, writes: Iterable[Effect], others: Iterable[Effect]) -> Iterator[Dependence]:
        """The pairs that may touch the same memory in different iterations."""
        index = effects.Index(others)
        by_path: dict[Path, list[Effect]] = {}
        for write in writes:
            by_path.setdefault(tree.path_of(write.memory), []).append(write)
        for path, alike in by_path.items():
            near = index.of(path[0]) + index.aliases(path)
            yield from self._carried_between(self._grouped(alike), self._grouped(near))

    def _carried_between(self, writes: _Groups, others: _Groups) -> Iterator[Dependence]:
        for key, other_key in product(writes, others):
            if key is None or key != other_key:
                for write, other in product(writes[key], others[other_key]):
                    if len(equal := self._equal_indices(write, other)) < len(self.indices):
                        yield Dependence(write, other, equal)

    def _grouped(self, found: Iterable[Effect]) -> _Groups:
        """Less repetitions. This keeps the time linear for most loops, however long."""
        groups: _Groups = {}
        seen: set[Hashable] = set()
        for each in found:
            key = affine.structure(each.memory), _context(each), each.reads or each.writes
            if key not in seen:
                seen.add(key)
                groups.setdefault(self._owner(each), []).append(each)
        return groups

    def _owner(self, effect: Effect) -> Hashable:
        """If some subscripts tell which iteration an element is for, as in `a(i + 1, k, j)`, a key
        for them. Effects that have the same key never meet in different iterations."""
        pairs = overlap.comparable_subscripts(effect.memory, effect.memory, self.varying)
        found: dict[Variable, tuple[int, Linear]] = {}
        for position, (subscript, _) in enumerate(pairs):
            form = self._form(subscript, self.indices) if isinstance(subscript, tree.Expr) else None
            for index in self.indices:
                if form and _is_injective(form, index, self.indices):
                    found[index] = position, form
        path = tree.path_of(effect.memory)
        is_complete = len(found) == len(self.indices) and not any(v.pointer for v in path[1:])
        ranks = tuple(len(part.subscripts or ()) for part in tree.parts(effect.memory))
        return (path, ranks, frozenset(found.values())) if is_complete else None

    def _equal_indices(self, write: Effect, other: Effect) -> frozenset[Variable]:
        if not self.may_meet(write, other):
            return frozenset(self.indices)
        pairs = overlap.comparable_subscripts(write.memory, other.memory, self.varying)
        key = affine.structure([list(pair) for pair in pairs]), _context(write), _context(other)
        if pairs and key not in self._known:
            first, second = zip(*pairs, strict=True)
            sides = self._select(first, write), self._select(second, other)
            self._known[key] = self._solve(*sides)
        return self._known.get(key, frozenset())

    def _form(self, expr: tree.Expr | None, indices: Collection[Variable]) -> Linear | None:
        """None if it depends on a variable whose value here is not known."""
        if expr is None or expr.shape or expr.type.category is not tree.Category.INTEGER:
            return None
        form = affine.affine(expr, self._values)
        unknown = self.varying.intersection(affine.variables_of(form)).difference(indices)
        return None if unknown else form

    def _select(self, subscripts: Sequence[tree.Subscript], effect: Effect) -> _Selection:
        inner = [each for each in effect.place.loops if each.variable not in self.indices]
        selection = _Selection([], [], [], {each.variable for each in inner})
        indices: list[Variable] = []
        for each in (*self.ranges, *inner):
            bounds = tree.Triplet(each.loc, each.start, each.stop, each.step)
            self._constrain(selection, each.variable, bounds, indices)
            indices.append(each.variable)
        for test, holds, depth in effect.place.conditions:
            outer = [*self.indices, *(each.variable for each in effect.place.loops[:depth])]
            self._assume(selection, test, holds, outer)
        for position, subscript in enumerate(subscripts):
            if isinstance(subscript, tree.Triplet):
                selection.own.add(position)
                selection.subscripts.append(Linear.of(position))
                self._constrain(selection, position, subscript, indices)
            else:
                selection.subscripts.append(self._form(subscript, indices))
        return selection

    def _assume(
        self, selection: _Selection, test: tree.Expr, holds: bool, indices: list[Variable]
    ) -> None:
        if isinstance(test, tree.Unary) and test.operator in ("not", "()"):
            self._assume(selection, test.operand, holds == (test.operator == "()"), indices)
        elif isinstance(test, tree.Binary) and test.operator == ("and" if holds else "or"):
            self._assume(selection, test.left, holds, indices)
            self._assume(selection, test.right, holds, indices)
        elif isinstance(test, tree.Binary) and test.operator in _NEGATED:
            left, right = self._form(test.left, indices), self._form(test.right, indices)
            operator = test.operator if holds else _NEGATED[test.operator]
            if left is None or right is None or operator == "/=":
                return
            if operator == "==":
                selection.zero.append(left - right)
            else:
                excess = left - right if operator[0] == ">" else right - left
                selection.nonnegative.append(excess if "=" in operator else excess - 1)

    def _constrain(
        self, selection: _Selection, unknown: Hashable, to: tree.Triplet, indices: list[Variable]
    ) -> None:
        step = 1 if to.stride is None else tree.constant_int(to.stride)
        if not step:
            return
        value, sign = Linear.of(unknown), 1 if step > 0 else -1
        start, stop = self._form(to.lower, indices), self._form(to.upper, indices)
        if stop is not None:
            selection.nonnegative.append((stop - value) * sign)
        if start is not None:
            selection.nonnegative.append((value - start) * sign)
            if step != sign:
                selection.own.add(steps := (unknown, "steps"))
                selection.zero.append(value - start - Linear.of(steps) * step)

    def _solve(self, first: _Selection, second: _Selection) -> frozenset[Variable]:
        """An index that is known to be equal may show that another is: `a(start(j) + i, j)`."""
        equal: frozenset[Variable] = frozenset()
        while True:
            unequal = [index for index in self.indices if index not in equal]
            found = [index for index in unequal if not _may_differ(index, first, second, unequal)]
            if len(found) in (0, len(unequal)):
                return equal.union(found)
            equal = equal.union(found)

    def is_invariant(self, effect: Effect) -> bool:
        """Whether each iteration that reaches the statement touches the same elements."""
        inner = {each.variable for each in effect.place.loops}
        nodes = [*overlap.subscripts_of(effect.memory), *effect.place.loops]
        return self.varying.intersection(tree.variables_in(nodes)) <= inner


def _context(effect: Effect) -> Hashable:
    return effect.place.loops, effect.place.conditions


def _forward_substitutions(
    body: Sequence[tree.Stmt], changing: set[Variable]
) -> dict[Variable, Linear]:
    """The integers that are assigned once, before any use and under no condition: `k = 2*i`."""
    if any(isinstance(each, tree.Label) for each in nesting.statements(body)):
        return {}
    first: dict[Variable, tree.Expr] = {}
    rewritten: set[Variable] = set()
    for access in accesses.accesses(body):
        if first.setdefault(access.variable, access.designator) is not access.designator:
            rewritten.update([access.variable] * access.writes)
    values: dict[Variable, Linear] = {}
    for each in body:
        if isinstance(each, tree.Assign) and isinstance(each.target, tree.VariableRef):
            variable = each.target.variable
            is_single = first[variable] is each.target and variable not in rewritten
            is_integer = variable.type.category is tree.Category.INTEGER
            if is_single and is_integer and tree.is_plain_scalar(variable):
                form = affine.affine(each.value, values)
                if changing.isdisjoint(affine.variables_of(form)):
                    values[variable] = form
    return values


def _may_differ(
    index: Variable, first: _Selection, second: _Selection, unequal: Collection[Variable]
) -> bool:
    """Whether the selections can meet in iterations where `index` has different values."""
    differing = {*unequal, *first.own, *second.own}

    def later(form: Linear) -> Linear:
        """With the second copy of each unknown."""
        terms = form.terms.items()
        renamed = {(x, "later") if affine.mentions(x, differing) else x: n for x, n in terms}
        return Linear(form.constant, renamed)

    pairs = zip(first.subscripts, second.subscripts, strict=True)
    subscripts = [(a, b) for a, b in pairs if a is not None and b is not None]
    if any(a == b and _is_injective(a, index, differing) for a, b in subscripts):
        return False
    zero = [a - later(b) for a, b in subscripts] + first.zero + list(map(later, second.zero))
    known = first.nonnegative + list(map(later, second.nonnegative))
    value = Linear.of(index)
    gaps: list[tuple[Linear, Linear]] = [(value, Linear(1))]
    # In `i + n*j`, the product is an unknown of its own. If n >= 0, its bounds are n times j's.
    forms = [a for a, _ in subscripts] + first.nonnegative
    for unknown, factor in dict.fromkeys(affine.symbolic_strides(forms, differing)):
        if not may_hold([], [*known, -factor - 1]):
            for selection, copy in ((first, lambda form: form), (second, later)):
                bounds = (each for each in selection.nonnegative if each.coefficient(unknown))
                known += [copy(p) for each in bounds if (p := affine.product(each, factor))]
            if unknown is index and (scaled := affine.product(value, factor)):
                gaps.append((scaled, factor))
    return any(
        may_hold(zero, known + [(later(form) - form) * sign - least for form, least in gaps])
        for sign in (1, -1)
    )


def _is_injective(form: Linear, index: Variable, differing: Collection[Hashable]) -> bool:
    """The commonest case, which needs no constraints."""
    return [x for x in form.terms if affine.mentions(x, differing)] == [index]


def constant_distances(
    written: Sequence[Linear], used: Sequence[Linear], ranges: Sequence[tree.LoopRange]
) -> dict[tree.LoopRange, int] | None:
    """How many iterations of each loop after a write the same element is sure to be used.

    The subscripts must differ only in their constants. None means that there is no such proof.
    """
    distances: dict[tree.LoopRange, int] = {}
    for a, b in zip(written, used, strict=True):
        offset = a.constant - b.constant
        moving = [each for each in ranges if a.coefficient(each.variable)]
        if offset and len(moving) != 1:
            return None
        for each in moving:
            stride = 1 if each.step is None else tree.constant_int(each.step) or 0
            step = stride * a.coefficient(each.variable)
            if offset and (not step or offset % step):
                return None
            distance = offset and offset // step
            trips = tree.trip_count(each.start, each.stop, each.step)
            if distances.setdefault(each, distance) != distance:
                return None
            if trips is not None and abs(distance) >= trips:
                return None
    return distances


def _at(node: tree.Node) -> str:
    return f"line {node.loc.line}"


def control_obstacle(nest: LoopNest) -> str | None:
    """Anything but plain reads and writes that ties the iterations to their order."""
    if any(each.variable.type.category is not tree.Category.INTEGER for each in nest.ranges):
        return "its index is not an integer"
    nodes = list(tree.walk(nest.body))
    inner = {n.construct for n in nodes if isinstance(n, tree.Compound | LoopNest)}
    labels = {node.number for node in nodes if isinstance(node, tree.Label)}
    for node in nodes:
        what = _IN_ORDER.get(node.__class__)
        if isinstance(node, tree.Exit | tree.Cycle) and node.construct not in inner:
            is_own = isinstance(node, tree.Cycle) and node.construct is nest.construct
            what = None if is_own else "may leave the loop"
        elif isinstance(node, tree.Goto) and node.number not in labels:
            what = "may leave the loop"
        elif isinstance(node, tree.IntrinsicCall) and not catalog.is_pure(node.name):
            what = f"calls '{node.name}', which is not pure"
        elif isinstance(node, tree.IntrinsicCall) and node.name.startswith(
            ("ieee_get", "ieee_set")
        ):
            what = "uses the floating-point state, of which each thread has its own"
        if what is not None:
            return f"{_at(node)} {what}"
    for callee, _ in DirectEffects(nest.body).calls:
        if not callee.procedure.pure:
            name = callee.procedure.name
            what = f"may run {name}" if " " in name else f"calls '{name}', which is not pure"
            return f"{_at(callee.source)} {what}"
    return None


def data_obstacle(nest: LoopNest, found: Sequence[Effect]) -> str | None:
    """A write that another iteration may also touch."""
    writes = (each for each in found if each.writes)
    carried = Iterations(nest.ranges, nest.body).carried(writes, found)
    called = [each for each in found if each.callee]  # what the loop names is mapped instead
    return thread_obstacle(called) or next(map(describe, carried), None)


def thread_obstacle(found: Sequence[Effect]) -> str | None:
    names = (each.variable.name for each in found if each.variable.threadprivate)
    return next((f"'{name}' is threadprivate" for name in names), None)


def describe(dependence: Dependence) -> str:
    write, other, _ = dependence
    name, place = name_of(write), _at(write.source)
    if write.callee is not None:
        return f"'{write.callee.name}' at {place} may write {name}"
    if other.callee is not None:
        return f"'{other.callee.name}' at {_at(other.source)} may read {name}, which it writes"
    if other.variable is not write.variable:
        return f"{name}, written at {place}, may share storage with {name_of(other)}"
    if affine.structure(other.memory) == affine.structure(write.memory):
        return f"several iterations may write the same part of {name} at {place}"
    return f"what {place} writes to {name}, another iteration may use at {_at(other.source)}"


def name_of(effect: Effect) -> str:
    variable = effect.variable
    return variable.name if variable in (overlap.GLOBALS, overlap.TARGETS) else f"'{variable.name}'"
