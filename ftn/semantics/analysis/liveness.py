"""Which values of variables leave the iteration of a loop that assigned them.

One forward sweep of a procedure keeps, for each variable, the loops whose assignments may be the
source of its value: from an earlier iteration of a loop that is still running, or from one that
has ended. A read of the variable makes those sources needed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, nesting
from ftn.semantics.analysis.nesting import blocks, header, statements
from ftn.semantics.directives.nodes import Attribute, Directive, LoopNest

AnyLoop = tree.Do | tree.DoConcurrent | LoopNest


class _Source(NamedTuple):
    loop: tree.Stmt
    is_running: bool


_Sources = dict[tree.Variable, frozenset[_Source]]
_NONE: frozenset[_Source] = frozenset()


def _merged(left: _Sources, right: _Sources) -> _Sources:
    return left | {v: sources | left.get(v, _NONE) for v, sources in right.items()}


class Liveness:
    """`loops` are the loops or directives that will be asked about; `body` is the procedure's, or
    a part of it."""

    def __init__(
        self,
        procedure: tree.Procedure,
        loops: Sequence[AnyLoop | Directive],
        body: Sequence[tree.Stmt],
        saves_locals: bool = False,
    ) -> None:
        self._procedure = procedure
        self._assigned = {loop: _assigned_by(loop) for loop in loops}
        self._needed: dict[tree.Variable, set[_Source]] = {}
        self._at_labels: dict[int, _Sources] = {}
        self._seen_by_others = accesses.used_by_internals(procedure) | _renamed(body)
        # What a saved variable holds when one call ends, the next call may read.
        self._on_entry: _Sources = {}
        if body is procedure.body and not procedure.is_main:
            left = self._from_loops(body, {}).items()
            self._on_entry = {v: sources for v, sources in left if v.save or saves_locals}
        labels, before = nesting.backward_labels(body), None
        while before != (before := [self._at_labels.get(label) for label in labels]):
            self._sweep(body, self._on_entry)

    def is_carried(self, variable: tree.Variable, loop: AnyLoop) -> bool:
        """Whether an iteration may read it before assigning it."""
        return _Source(loop, True) in self._needed.get(variable, ())

    def is_needed_after(self, variable: tree.Variable, loop: AnyLoop | Directive) -> bool:
        return _Source(loop, False) in self._needed.get(variable, ())

    def escapes(self, variable: tree.Variable) -> bool:
        """Whether something that the sweep does not see may read it."""
        if variable.dummy or variable.result or variable.target or variable.volatile:
            return True
        is_local = tree.is_local_to(variable, self._procedure) and variable.storage is None
        return not is_local or variable.asynchronous or variable in self._seen_by_others

    def _read(self, nodes: Sequence[tree.Node | None], sources: _Sources) -> None:
        if not sources:
            return
        read = [access.variable for access in accesses.accesses(nodes) if access.reads]
        for variable in read:
            self._needed.setdefault(variable, set()).update(sources.get(variable, ()))

    def _from_loops(self, body: Sequence[tree.Stmt], sources: _Sources) -> _Sources:
        """With whatever the loops in `body` may have left."""
        sources = dict(sources)
        for loop in statements(body):
            self._add(sources, _Source(loop, False))
        return sources

    def _add(self, sources: _Sources, source: _Source) -> None:
        if isinstance(source.loop, AnyLoop | Directive):
            for variable in self._assigned.get(source.loop, ()):
                sources[variable] = sources.get(variable, _NONE) | {source}

    def _sweep(self, body: Sequence[tree.Stmt], sources: _Sources) -> _Sources:
        sources = dict(sources)
        for statement in body:
            if isinstance(statement, tree.Label):
                sources = _merged(sources, self._at_labels.get(statement.number, {}))
            elif isinstance(statement, tree.Entry):
                sources = _merged(sources, self._on_entry)
            elif isinstance(statement, AnyLoop | tree.DoWhile):
                sources = self._loop(statement, sources)
            elif blocks(statement) and not isinstance(statement, tree.Where | tree.Forall):
                sources = self._construct(statement, sources)
            else:
                self._simple(statement, sources)
        return sources

    def _simple(self, statement: tree.Stmt, sources: _Sources) -> None:
        if not sources:
            return
        self._read([statement], sources)
        if isinstance(statement, tree.Assign):
            if isinstance(statement.target, tree.VariableRef) and tree.is_all_of_variable(
                statement.target
            ):
                sources.pop(statement.target.variable, None)
            return
        if isinstance(statement, tree.CallStmt) and isinstance(statement.call, tree.Call):
            call = statement.call
            for dummy, argument in zip(call.procedure.dummies, call.arguments, strict=False):
                if isinstance(argument, tree.VariableRef) and _is_replaced(argument, dummy):
                    sources.pop(argument.variable, None)
        for node in tree.walk(statement):
            if isinstance(node, tree.Goto):
                known = self._at_labels.get(node.number, {})
                self._at_labels[node.number] = _merged(known, sources)

    def _loop(self, loop: AnyLoop | tree.DoWhile, sources: _Sources) -> _Sources:
        is_while = isinstance(loop, tree.DoWhile)
        self._read(header(loop), self._from_loops(loop.body, sources) if is_while else sources)
        indices = [node.variable for node in header(loop) if isinstance(node, tree.LoopRange)]
        sources = {variable: each for variable, each in sources.items() if variable not in indices}
        inside = self._from_loops(loop.body, sources)
        self._add(inside, _Source(loop, True))
        copies = [*loop.local, *loop.local_init] if isinstance(loop, tree.DoConcurrent) else []
        for variable in (*indices, *copies):
            inside.pop(variable, None)
        self._sweep(loop.body, inside)
        return self._from_loops([loop], sources)

    def _construct(self, statement: tree.Stmt, sources: _Sources) -> _Sources:
        self._read(header(statement), sources)
        if isinstance(statement, Directive):
            return self._directive(statement, sources)
        is_exited = isinstance(statement, tree.Compound) and statement.construct.exited
        if is_exited:
            after = self._from_loops([statement], sources)
        else:
            after = {} if nesting.always_runs_a_block(statement) else sources
        for block in blocks(statement):
            after = _merged(after, self._sweep(block, sources))
        return after

    def _directive(self, directive: Directive, sources: _Sources) -> _Sources:
        """What happens to a private copy leaves the original as it was."""
        entries = directive.sharing.values()
        private = {entry.variable for entry in entries if entry.attribute is Attribute.PRIVATE}
        inside = {v: each for v, each in sources.items() if v not in private}
        after = self._sweep(directive.body, inside)
        for entry in entries:
            if entry.has_copy and entry.operator is None and not entry.last:
                after[entry.variable] = sources.get(entry.variable, _NONE)
        self._add(after, _Source(directive, False))
        return after


def _assigned_by(loop: AnyLoop | Directive) -> list[tree.Variable]:
    """Only DO CONCURRENT gives its iterations copies of more than scalars."""
    if isinstance(loop, Directive):
        return [variable for variable in accesses.written([loop]) if tree.is_plain_scalar(variable)]
    is_concurrent = (
        loop.is_concurrent if isinstance(loop, LoopNest) else not isinstance(loop, tree.Do)
    )
    found = [v for v in accesses.written(loop.body) if is_concurrent or tree.is_plain_scalar(v)]
    return [*found, loop.range.variable] if isinstance(loop, tree.Do) else found


def _is_replaced(argument: tree.VariableRef, dummy: tree.Variable) -> bool:
    is_covered = dummy.array is None or tree.is_described(dummy)
    is_alike = dummy.type.is_trivial or dummy.type.length is tree.Length.ASSUMED
    return dummy.intent == "out" and is_covered and is_alike and tree.is_all_of_variable(argument)


def _renamed(body: Sequence[tree.Stmt]) -> set[tree.Variable | None]:
    """The variables that an associate name or a Cray pointee may stand for."""
    named: list[tree.Node | None] = []
    for node in tree.walk(body):
        if isinstance(node, tree.Associate | tree.SelectType | tree.SelectRank):
            named += header(node)
        elif isinstance(node, tree.IntrinsicCall) and node.name == "loc":
            named += node.arguments.values()
    return {tree.base_variable(each) for each in named if isinstance(each, tree.Expr)}
