"""What makes a value differ between iterations or threads, and what makes code conditional."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto

from ftn.semantics import tree
from ftn.support.records import record


class Source(Enum):
    THREAD = auto()  # it may tell which thread this is
    UNKNOWN = auto()  # it may differ in any way
    LOOKUP = auto()  # it came through an array or a function, so several indices may give it


Origins = frozenset[tree.LoopRange | Source]
NOTHING: Origins = frozenset()
THREAD: Origins = frozenset([Source.THREAD])
UNKNOWN: Origins = frozenset([Source.UNKNOWN])
ANYTHING = THREAD | UNKNOWN
LOOKUP: Origins = frozenset([Source.LOOKUP])

_SAME_IN_ALL_THREADS = (
    "omp_get_num_",
    "omp_get_max_",
    "omp_get_level",
    "omp_get_active_level",
    "omp_get_thread_limit",
    "omp_get_teams_thread_limit",
    "omp_get_team_size",
    "omp_get_device_num",
    "omp_get_dynamic",
    "omp_get_nested",
    "omp_in_",
    "omp_is_initial_device",
    "acc_on_device",
)


@record
class Guard:
    """The conditions under which a statement runs."""

    parent: Guard | None = None
    origins: Origins = NOTHING
    pinned: Origins = NOTHING  # just one of these iterations or threads may get here
    equated: Origins = NOTHING  # the same, or just one may fail to
    bounded: frozenset[tree.Variable] = frozenset()  # the innermost test is `<` or `>` on these

    def narrowed(
        self,
        origins: Origins,
        pinned: Origins = NOTHING,
        equated: Origins = NOTHING,
        bounded: Iterable[tree.Variable] = (),
    ) -> Guard:
        pinned, equated = self.pinned | pinned, self.equated | equated | pinned
        return Guard(self, self.origins | origins, pinned, equated, frozenset(bounded))

    def varies_with(self, source: tree.LoopRange | Source) -> bool:
        return source in self.origins or not self.origins.isdisjoint(ANYTHING)


class Values:
    """The origins of each variable's value, at the point that the sweep has reached."""

    def __init__(self, is_orphaned: bool = False) -> None:
        self.known: dict[tree.Variable, Origins] = {}
        self.running: dict[tree.Variable, tree.LoopRange] = {}
        # Each thread has then called the procedure, with arguments and locals of its own.
        self._is_orphaned = is_orphaned

    def of_variable(self, variable: tree.Variable) -> Origins:
        found = self.known.get(variable)
        if found is None:
            is_own = self._is_orphaned and not tree.is_static(variable)
            return of_unknown(variable.type) if variable.threadprivate or is_own else NOTHING
        return self.current(found)

    def current(self, origins: Origins) -> Origins:
        """What a loop has left behind is unknown once it has ended."""
        ended = [
            each
            for each in origins
            if isinstance(each, tree.LoopRange) and self.running.get(each.variable) is not each
        ]
        return origins.difference(ended) | UNKNOWN if ended else origins

    def of(self, roots: Iterable[tree.Node | None]) -> Origins:
        found, is_looked_up = NOTHING, False
        for node in tree.walk(roots):
            if isinstance(node, tree.VariableRef):
                if not node.variable.parameter:
                    found |= self.of_variable(node.variable)
                is_looked_up |= node.subscripts is not None
            elif isinstance(node, tree.Call):
                found |= self._of_result(node)
                is_looked_up = True
            elif isinstance(node, tree.IntrinsicCall | tree.ComponentRef):
                is_looked_up = True
        return found | LOOKUP if found and is_looked_up else found

    def _of_result(self, call: tree.Call) -> Origins:
        """Beyond those of its arguments. Even a pure function may ask which thread it is on."""
        name = call.procedure.name
        if name.startswith(_SAME_IN_ALL_THREADS):
            return NOTHING
        if call.procedure.pure and not may_identify(call.type):
            return NOTHING
        is_keyed = not name.startswith("omp_") and any(
            isinstance(node, tree.VariableRef) and self.of_variable(node.variable)
            for node in tree.walk(call.arguments)
        )
        return UNKNOWN if is_keyed else of_unknown(call.type)

    def of_place(self, designator: tree.Expr) -> Origins:
        """Of where a designator starts."""
        starts: list[tree.Node | None] = []
        if isinstance(designator, tree.Substring):
            starts.append(designator.lower)
        for part in tree.parts(designator):
            for each in part.subscripts or ():
                starts.append(each.lower if isinstance(each, tree.Triplet) else each)
        return self.of(starts) if starts else NOTHING

    def pinned_by(self, condition: tree.Expr, holds: bool) -> Origins:
        """The loops of which only one iteration may find the condition to be `holds`."""
        match condition:
            case tree.Unary(operator="not" | "()"):
                return self.pinned_by(condition.operand, holds != (condition.operator == "not"))
            case tree.Binary(operator="and" | "or"):
                left, right = condition.left, condition.right
                return self.pinned_by(left, holds) | self.pinned_by(right, holds)
            case tree.Binary(operator="==" | "/=") if holds == (condition.operator == "=="):
                return self.identifying(condition.left) | self.identifying(condition.right)
            case tree.Binary():
                return self.of([condition]) & THREAD
        return self.identifying(condition)

    def identifying(self, expr: tree.Expr) -> Origins:
        """The loops and threads for which it may have a different value each time."""
        found = self.of([expr])
        return found & THREAD if Source.LOOKUP in found else found


def of_unknown(type: tree.Type) -> Origins:
    return ANYTHING if may_identify(type) else UNKNOWN


def may_identify(type: tree.Type) -> bool:
    """Whether a thread's number, or a test of it, fits in it."""
    return type.category not in (tree.Category.REAL, tree.Category.COMPLEX)


def trip_count(range: tree.LoopRange) -> int | None:
    return tree.trip_count(range.start, range.stop, range.step)


def stride(range: tree.LoopRange) -> int | None:
    return 1 if range.step is None else tree.constant_int(range.step)
