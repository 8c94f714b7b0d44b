"""What a call is sure to do to its arguments, and whether it takes or gives up a lock."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives.nodes import Atomic, Directive

_RELEASES = re.compile(r"omp_unset_(nest_)?lock")
_ACQUIRES = re.compile(r"omp_(set|test)_(nest_)?lock")
# All that we know of a procedure in another file is its name.
_SOUNDS_LIKE_LOCKING = re.compile(r"(?<![bc])lock|mutex|acquire|critical|semaphore")


class _Summary(NamedTuple):
    sets: frozenset[int] = frozenset()  # the positions of the dummies that it always assigns
    has_directives: bool = False
    locks: int = 0


class Callees:
    def __init__(self, unit: tree.Unit) -> None:
        self._definitions = {procedure.link_name: procedure for procedure in unit.procedures}
        self._summaries: dict[tree.Procedure, _Summary] = {}

    def _summary(self, call: tree.Call) -> _Summary | None:
        procedure = call.procedure
        if procedure.body is None:
            procedure = self._definitions.get(procedure.link_name, procedure)
        if call.callee is not None or procedure.body is None:
            return None
        if procedure not in self._summaries:
            self._summaries[procedure] = _Summary()  # what a recursive call sees
            self._summaries[procedure] = self._summarize(procedure, procedure.body)
        return self._summaries[procedure]

    def _summarize(self, procedure: tree.Procedure, body: list[tree.Stmt]) -> _Summary:
        inside = list(statements(body))
        calls = [s.call for s in inside if isinstance(s, tree.CallStmt)]
        locks = [self.locks(call) for call in calls if isinstance(call, tree.Call)]
        has_directives = any(locks) or any(isinstance(s, Directive | Atomic) for s in inside)
        assigned = set() if has_directives else set(_always_assigned(body, set()))
        dummies = enumerate(procedure.dummies)
        sets = frozenset(n for n, dummy in dummies if dummy in assigned and not dummy.value)
        return _Summary(sets, has_directives, max(-1, min(sum(locks), 1)))

    def locks(self, call: tree.Call) -> int:
        """1 if it may take a lock, and -1 if it gives one up."""
        name = call.procedure.name
        if _RELEASES.fullmatch(name) or _ACQUIRES.fullmatch(name):
            return -1 if _RELEASES.fullmatch(name) else 1
        if (summary := self._summary(call)) is not None:
            return summary.locks
        return int(not name.startswith("omp_") and bool(_SOUNDS_LIKE_LOCKING.search(name)))

    def may_cooperate(self, call: tree.Call) -> bool:
        """Whether the threads that call it may divide its work, or take turns at it."""
        summary = self._summary(call)
        return summary.has_directives if summary else not call.procedure.pure

    def outputs(self, call: tree.Call, in_loop: bool) -> Iterator[tree.Expr]:
        """The arguments whose start it always writes. Calls in a loop cannot divide work."""
        summary, dummies = self._summary(call), call.procedure.dummies
        is_alone = not self.may_cooperate(call) or (in_loop and summary is None)
        for position, argument in enumerate(call.arguments):
            dummy = dummies[position] if position < len(dummies) else None
            is_out = dummy is not None and dummy.intent == "out" and dummy.array is None
            if argument and ((is_out and is_alone) or (summary and position in summary.sets)):
                yield argument


def _always_assigned(
    body: Sequence[tree.Stmt], indices: set[tree.Variable]
) -> Iterator[tree.Variable]:
    """At a place that the arguments do not choose. `indices` start at constants."""
    for each in body:
        if isinstance(each, tree.Assign) and isinstance(each.target, tree.VariableRef):
            nodes = tree.walk(each.target.subscripts or [])
            if all(_is_fixed(node, indices) for node in nodes):
                yield each.target.variable
        elif isinstance(each, tree.Do) and isinstance(each.range.start, tree.Constant):
            yield from _always_assigned(each.body, indices | {each.range.variable})
        if any(isinstance(inner, _JUMPS) for inner in statements([each])):
            return


_JUMPS = tree.Return | tree.Goto | tree.Exit | tree.Cycle | tree.Entry


def _is_fixed(node: tree.Node, indices: set[tree.Variable]) -> bool:
    if isinstance(node, tree.VariableRef):
        return node.variable in indices
    return not isinstance(node, tree.Call)
