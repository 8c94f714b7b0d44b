"""Turns simple statements into events, and follows the origins of the values that they assign."""

from collections.abc import Iterable, Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.analysis.accesses import accesses
from ftn.semantics.analysis.reductions import operator_of
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.races.callees import Callees
from ftn.semantics.races.history import Event, History, Kind, Region, Role
from ftn.semantics.races.origins import (
    ANYTHING,
    NOTHING,
    THREAD,
    UNKNOWN,
    Guard,
    Origins,
    Values,
    of_unknown,
)

Nodes = Iterable[tree.Node | None]


class Recorder:
    def __init__(self, history: History, callees: Callees) -> None:
        self.history = history
        self.callees = callees
        self.region: Region | None = None
        self.owners: dict[tree.Variable, Region | None] = {}
        self.guard = Guard()
        self.values: Values | None = None  # None where only one thread runs
        self.locks = 0
        self._written: set[tree.Variable] = set()

    def origins(self, roots: Nodes) -> Origins:
        return self.values.of(roots) if self.values else NOTHING

    def was_written(self, variable: tree.Variable) -> bool:
        return variable in self._written

    def note_value(self, variable: tree.Variable, origins: Origins, replaces: bool = True) -> None:
        """Whatever happens to a variable that may have told the threads apart, it still may."""
        values = self.values
        if values is not None and variable not in values.running:
            old = values.of_variable(variable)
            is_certain = self.region is not None and self.guard is self.region.guard
            kept = old if not replaces else NOTHING if is_certain else old & THREAD
            values.known[variable] = origins | kept

    def add(
        self,
        kind: Kind,
        designator: tree.Expr,
        value: Origins = NOTHING,
        operator: str | None = None,
        is_protected: bool = False,
    ) -> Event:
        variable = tree.base_variable(designator)
        assert variable is not None
        owner, position = self.owners.get(variable), self.history.count
        event = Event(position, kind, variable, designator, owner, self.region, self.guard)
        event.place = self.values.of_place(designator) if self.values else NOTHING
        event.value, event.operator = value, operator
        event.is_protected = is_protected or self.locks > 0
        if kind not in (Kind.READ, Kind.MAY_READ):
            self._written.add(variable)
        self.history.add(event)
        return event

    def _around(self) -> list[Region]:
        return self.region.outward() if self.region else []

    def _is_exclusive(self) -> bool:
        """Whether only some of the threads run this, or each in its turn."""
        for region in self._around():
            if region.role is not Role.SCOPE:
                is_device = region.name in ("target", "kernels", "parallel", "serial")
                return self.locks > 0 or (region.role is Role.EXCLUSIVE and not is_device)
        return False

    def _store(self, event: Event) -> None:
        if self.values is not None:
            origins = event.value | event.place | self.guard.origins
            origins |= THREAD if self._is_exclusive() else NOTHING
            is_whole = tree.whole_object(event.designator) is event.variable
            self.note_value(event.variable, origins, replaces=is_whole)

    def assignment(self, node: tree.Assign) -> None:
        target, variable = node.target, tree.base_variable(node.target)
        if variable is None:
            self.uses([target, node.value])
            return
        key = affine.structure(target)
        olds = self.uses([node], assignment=(target, key))
        value = self.origins([node.value])
        if olds:
            event = self.add(Kind.UPDATE, target, value | UNKNOWN, operator_of(variable, [node]))
        elif variable in self.guard.bounded and value:
            event = self.add(Kind.UPDATE, target, value)
        else:
            event = self.add(Kind.WRITE, target, value)
        self._store(event)

    def extremum(self, node: tree.If) -> bool:
        """Record `if (x > v) v = x` as one update, if that is what it is."""
        first = node.branches[0].body[0] if len(node.branches[0].body) == 1 else None
        if not isinstance(first, tree.Assign) or not isinstance(first.target, tree.VariableRef):
            return False
        test, variable = node.branches[0].condition, first.target.variable
        if len(node.branches) > 1 or not isinstance(test, tree.Binary) or first.target.subscripts:
            return False
        if variable not in map(tree.base_variable, (test.left, test.right)):
            return False
        operator = operator_of(variable, [node])
        if operator is not None:
            self.uses([first.value])
            self._store(self.add(Kind.UPDATE, first.target, UNKNOWN, operator))
        return operator is not None

    def uses(self, roots: Nodes, assignment: tuple[tree.Expr, object] | None = None) -> bool:
        """Record all but the target of an assignment, and say whether its old value is used."""
        roots = list(roots)
        outputs: set[tree.Node] = set()
        arguments: set[tree.Node | None] = set()
        indices: set[tree.Variable] = set()
        is_lazy, locks = False, 0
        for node in tree.walk(roots):
            if isinstance(node, tree.VariableRef | tree.Constant):
                continue
            if isinstance(node, tree.Call):
                arguments.update(node.arguments)
                locks += self.callees.locks(node)
            elif isinstance(node, tree.Binary):
                is_lazy |= node.operator in ("and", "or")
            elif isinstance(node, tree.ImpliedDo):  # it sets its index before the items read that
                index = tree.reference(node.range.variable, node.range.loc)
                self.add(Kind.WRITE, index, is_protected=True)
                indices.add(node.range.variable)
            elif isinstance(node, tree.IntrinsicCall):
                is_lazy |= node.name == "merge"
                if node.name == "transfer":
                    arguments.add(node.arguments.get("mold"))
            outputs.update(self._outputs(node))
        self.locks = max(self.locks + locks, 0)
        target, key = assignment or (None, None)
        assigned, uses_old = target and tree.base_variable(target), False
        guard = self.guard
        if is_lazy:  # the result may not depend on all that is read
            self.guard = guard.narrowed(NOTHING)
        changed = []
        for designator, variable, _, writes in accesses(roots):
            if designator is target or variable in indices:
                continue
            if writes:
                changed.append(designator)
            elif variable is assigned and affine.structure(designator) == key:
                uses_old = True
            else:
                self.add(Kind.MAY_READ if designator in arguments else Kind.READ, designator)
        self.guard = guard
        for designator in changed:
            if designator in outputs:
                self._store(self.add(Kind.WRITE, designator, of_unknown(designator.type)))
            else:
                event = self.add(Kind.MAY_WRITE, designator)
                event.is_argument = designator in arguments
                if event.owner is not None or not event.is_argument:
                    self.note_value(event.variable, of_unknown(designator.type), replaces=False)
        return uses_old

    def _outputs(self, node: tree.Node) -> Iterator[tree.Node]:
        """What it is sure to overwrite, with a value that may differ each time."""
        if isinstance(node, tree.Call) and not node.procedure.name.startswith(("omp_", "acc_")):
            in_loop = any(region.role is Role.LOOP for region in self._around())
            if self.origins(node.arguments) or self.values is None:
                yield from self.callees.outputs(node, in_loop)
        elif isinstance(node, tree.IntrinsicCall) and node.name.startswith("random_number"):
            yield from catalog.written_arguments(node)
        elif isinstance(node, tree.PointerAssign) and self.origins([node.value]):
            yield node.target
        elif isinstance(node, tree.Allocation):
            yield node.object
        elif isinstance(node, InputOutput) and node.action == "read":
            yield from node.items
        elif isinstance(node, InputOutput) and node.unit and self.origins(node.items):
            yield node.unit

    def opaque(self, roots: Nodes, changes_values: bool = True) -> None:
        """Anything may happen to what is named here, but not in a race."""
        for access in accesses(list(roots)):
            self.add(Kind.MAY_WRITE, access.designator, is_protected=True)
            if changes_values:
                self.note_value(access.variable, ANYTHING, replaces=False)
