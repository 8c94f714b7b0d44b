"""One pass over a procedure, in the order of its text, that records every access."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field

from ftn.semantics import tree
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive, LoopNest, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Data
from ftn.semantics.races import roles
from ftn.semantics.races.callees import Callees
from ftn.semantics.races.history import History, Kind, Region, Role
from ftn.semantics.races.origins import ANYTHING, NOTHING, THREAD, UNKNOWN, Guard, Values
from ftn.semantics.races.recorder import Recorder
from ftn.support.records import record

_CONCURRENT = (Role.TEAM, Role.LOOP, Role.LANES)
_PLAIN_CLAUSES = ("if", "num_threads", "num_teams", "schedule", "num_gangs", "final", "priority")


@record
class _Jumps:
    """The branches that may be passing over the statement at hand."""

    targets: set[tree.Construct | int | None] = field(default_factory=set)
    guard: Guard | None = None

    def land(self, target: tree.Construct | int) -> None:
        self.targets.discard(target)
        if not self.targets:
            self.guard = None


def sweep(procedure: tree.Procedure, callees: Callees) -> History:
    recorder = Recorder(History(procedure), callees)
    _Sweep(recorder).block(procedure.body or [])
    return recorder.history


class _Sweep:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.jumps = _Jumps()
        self.labels: set[int] = set()

    def block(self, body: Sequence[tree.Stmt], guard: Guard | None = None) -> None:
        recorder, jumps = self.recorder, self.jumps
        outer, guard = recorder.guard, guard or recorder.guard
        for each in body:
            skip = jumps.guard
            recorder.guard = guard.narrowed(skip.origins, skip.equated) if skip else guard
            self._statement(each)
            if isinstance(each, tree.Compound | LoopNest):
                jumps.land(each.construct)
        recorder.guard = outer

    def _statement(self, node: tree.Stmt) -> None:
        recorder = self.recorder
        match node:
            case tree.Assign():
                recorder.assignment(node)
            case tree.If():
                self._if(node)
            case tree.Do():
                self._sequential([node.range], node.body)
            case tree.DoWhile():
                recorder.uses([node.condition])
                origins = recorder.origins([node.condition]) | UNKNOWN
                self.block(node.body, recorder.guard.narrowed(origins, origins & THREAD))
            case tree.SelectCase():
                self._select(node)
            case Directive():
                self._directive(node)
            case tree.DoConcurrent():
                self._do_concurrent(node)
            case LoopNest():
                self._sequential(node.ranges, node.body)
            case tree.Block():
                own = [variable for variable in node.scope.variables if not variable.save]
                with self._region(node, Role.SCOPE, own):
                    self.block(node.body)
            case tree.Associate():
                self._associate(node)
            case Atomic():
                recorder.opaque([node])
            case tree.Label():
                self.labels.add(node.number)
                self.jumps.land(node.number)
            case tree.Exit() | tree.Cycle():
                self._jump(node.construct)
            case tree.Goto():
                if node.number not in self.labels:
                    self._jump(node.number)
            case tree.Return():
                self._jump(None)
            case _ if blocks(node):
                recorder.opaque([node])
            case _:
                recorder.uses([node])

    def _jump(self, target: tree.Construct | int | None) -> None:
        here, earlier, values = (
            self.recorder.guard,
            self.jumps.guard or Guard(),
            self.recorder.values,
        )
        origins, equated = here.origins | earlier.origins, here.equated | earlier.equated
        if values is not None:
            origins, equated = values.current(origins), values.current(equated)
        self.jumps.targets.add(target)
        self.jumps.guard = Guard(origins=origins, equated=equated)

    def _if(self, node: tree.If) -> None:
        recorder = self.recorder
        if recorder.extremum(node):
            return
        outer = recorder.guard
        for branch in node.branches:
            test = branch.condition
            if test is None:
                self.block(branch.body)
                continue
            recorder.uses([test])
            origins, values = recorder.origins([test]), recorder.values
            holds, fails = (
                values.pinned_by(test, truth) | origins & THREAD if values else NOTHING
                for truth in (True, False)
            )
            self.block(branch.body, recorder.guard.narrowed(origins, holds, fails, _bounded(test)))
            recorder.guard = recorder.guard.narrowed(origins, fails, holds)
        recorder.guard = outer

    def _select(self, node: tree.SelectCase) -> None:
        recorder = self.recorder
        recorder.uses([node.selector])
        pinned = recorder.values.identifying(node.selector) if recorder.values else NOTHING
        origins = recorder.origins([node.selector])
        for case in node.cases:
            self.block(case.body, recorder.guard.narrowed(origins, pinned))

    def _associate(self, node: tree.Associate) -> None:
        recorder = self.recorder
        recorder.opaque([name.selector for name in node.variables], changes_values=False)
        with self._region(node, Role.SCOPE, node.variables):
            for name in node.variables if recorder.values else ():
                recorder.note_value(name, recorder.origins([name.selector]))
            self.block(node.body)
        recorder.opaque(name.selector for name in node.variables if recorder.was_written(name))

    @contextmanager
    def _indices(self, ranges: Sequence[tree.LoopRange], in_step: bool) -> Iterator[None]:
        """`in_step` loops run whole in each thread, so their start tells where they begin."""
        recorder, values = self.recorder, self.recorder.values
        for range in ranges:
            recorder.add(Kind.WRITE, tree.reference(range.variable, range.loc), is_protected=True)
            if values is not None:
                start = values.of([range.start])
                values.known[range.variable] = frozenset([range]) | (
                    start if in_step else start - THREAD
                )
                values.running[range.variable] = range
        yield
        if values is not None:
            for range in ranges:
                values.running.pop(range.variable, None)

    def _sequential(self, ranges: Sequence[tree.LoopRange], body: list[tree.Stmt]) -> None:
        recorder = self.recorder
        recorder.uses(_bounds(ranges))
        guard = recorder.guard.narrowed(recorder.origins(_bounds(ranges)))
        with self._indices(ranges, in_step=True):
            self.block(body, guard)

    def _concurrent(
        self, region: Region, ranges: list[tree.LoopRange], body: list[tree.Stmt]
    ) -> None:
        """An iteration does not know what others have left in the variables that they assign."""
        recorder = self.recorder
        region.ranges = ranges
        targets = (each.target for each in statements(body) if isinstance(each, tree.Assign))
        region.assigned = set(filter(None, map(tree.base_variable, targets)))
        for variable in region.assigned:
            recorder.note_value(variable, UNKNOWN, replaces=False)
        is_nested = any(each.role is Role.LOOP for each in region.outward()[1:])
        bounds = recorder.origins(_bounds(ranges)) if is_nested else NOTHING
        with self._indices(ranges, in_step=is_nested or region.role is Role.LANES):
            self.block(body, recorder.guard.narrowed(bounds) if bounds else None)

    def _do_concurrent(self, node: tree.DoConcurrent) -> None:
        self.recorder.uses(_bounds(node.ranges))
        outside = [*node.local_init, *(variable for _, variable in node.reductions)]
        self.recorder.opaque(tree.reference(variable, node.loc) for variable in outside)
        own = [*outside, *node.local, *(range.variable for range in node.ranges)]
        masked = tree.If(node.loc, [tree.Branch(node.loc, node.mask, node.body)])
        with self._region(node, Role.LANES, own) as region:
            self._concurrent(region, node.ranges, [masked] if node.mask else node.body)

    @contextmanager
    def _region(
        self,
        node: Directive | tree.Block | tree.Associate | tree.DoConcurrent,
        role: Role,
        own: Iterable[tree.Variable],
    ) -> Iterator[Region]:
        recorder, history = self.recorder, self.recorder.history
        parent = recorder.region
        saved = recorder.guard, recorder.values, self.jumps, recorder.locks
        is_divided = parent is not None and any(r.role is Role.LOOP for r in parent.outward())
        if recorder.values is None and (role in _CONCURRENT or isinstance(node, Compute)):
            is_orphaned = role is Role.LOOP and not history.procedure.is_main
            recorder.values = Values(is_orphaned and getattr(node, "name", "") != "taskloop")
            recorder.guard, self.jumps, recorder.locks = Guard(), _Jumps(), 0
        elif role is Role.LOOP and not is_divided:
            recorder.guard, self.jumps = Guard(), _Jumps()
        region = recorder.region = Region(node, role, parent, recorder.guard, history.count)
        hidden = {variable: recorder.owners.get(variable) for variable in own}
        history.hidden.update({(variable, region): owner for variable, owner in hidden.items()})
        recorder.owners.update(dict.fromkeys(hidden, region))
        yield region
        recorder.owners.update(hidden)
        region.end, recorder.region = history.count, parent
        recorder.guard, recorder.values, self.jumps = saved[:3]
        if recorder.values is None:
            recorder.locks = saved[3]

    def _directive(self, node: Directive) -> None:
        recorder, role = self.recorder, roles.role_of(node)
        self._clauses(node)
        nest = node.body[0] if node.body and isinstance(node.body[0], LoopNest) else None
        entries = [e for e in node.sharing.values() if e.has_copy and e.reason is not Reason.RACE]
        if nest is not None and role in _CONCURRENT:
            recorder.uses(_bounds(nest.ranges))
        for entry in entries:
            if entry.attribute in (Attribute.FIRSTPRIVATE, Attribute.LINEAR):
                recorder.add(Kind.MAY_READ, tree.reference(entry.variable, entry.loc))
        with self._region(node, role, (entry.variable for entry in entries)) as region:
            for entry in entries:
                if entry.attribute is not Attribute.FIRSTPRIVATE:
                    recorder.note_value(entry.variable, UNKNOWN, replaces=False)
            if nest is not None and role in _CONCURRENT:
                self._concurrent(region, nest.ranges, nest.body)
                self.jumps.land(nest.construct)
            else:
                self.block(node.body)
        for entry in entries:
            self._result(node, entry)
        for outer in region.outward()[1:]:
            outer.synchronizes |= node.name in ("flush", "scan")
            if outer.role is Role.TEAM and recorder.values and roles.ends_in_barrier(node):
                outer.lockstep.update(recorder.values.running.values())

    def _clauses(self, node: Directive) -> None:
        for clause in node.clauses:
            if clause.name in _PLAIN_CLAUSES:
                self.recorder.uses(clause.expressions)
            else:
                self.recorder.opaque(clause.expressions, changes_values=False)
        if isinstance(node, Compute | Data):
            given = [each.object for each in node.maps if "implicit" not in each.flags]
            self.recorder.opaque(given, changes_values=False)

    def _result(self, node: Directive, entry: Sharing) -> None:
        """What a construct gives back to the original. Only `simd` does so unsynchronized."""
        whole = entry.section or tree.reference(entry.variable, entry.loc)
        if entry.operator is not None:
            operator = entry.operator if isinstance(entry.operator, str) else None
            is_protected = node.name != "simd"
            self.recorder.add(Kind.UPDATE, whole, UNKNOWN, operator, is_protected=is_protected)
        elif entry.last or entry.step is not None:
            self.recorder.add(Kind.WRITE, whole, is_protected=True)
        else:
            return
        self.recorder.note_value(entry.variable, UNKNOWN if entry.operator else ANYTHING)


def _bounds(ranges: Sequence[tree.LoopRange]) -> list[tree.Expr | None]:
    return [each for range in ranges for each in (range.start, range.stop, range.step)]


def _bounded(test: tree.Expr) -> list[tree.Variable]:
    if not isinstance(test, tree.Binary) or test.operator[0] not in "<>":
        return []
    return list(filter(None, map(tree.whole_object, (test.left, test.right))))
