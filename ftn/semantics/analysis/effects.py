"""All that statements may read and write, through their own designators or the calls they make."""

from collections.abc import Iterable, Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import overlap, summaries
from ftn.semantics.analysis.callees import Callee
from ftn.semantics.analysis.direct_effects import DirectEffects, Effect, Place
from ftn.semantics.analysis.summaries import Path
from ftn.semantics.directives.nodes import Sharing


def of(
    body: Sequence[tree.Stmt], sharing: Iterable[Sharing] = (), are_pure: bool = False
) -> list[Effect]:
    """Less what touches only variables that `body` declares, or of which `sharing` gives copies.

    Direct effects come first, in the order of the text. `are_pure` says that the language lets the
    statements run only pure procedures, as in DO CONCURRENT.
    """
    direct = DirectEffects(body, sharing)
    called = [effect for call in direct.calls for effect in _of_call(*call)]
    if are_pure:
        called = [e._replace(writes=e.writes and e.variable is not overlap.GLOBALS) for e in called]
    return direct.effects + called


def of_expressions(expressions: Iterable[tree.Expr | None]) -> list[Effect]:
    return of([tree.CallStmt(each.loc, each) for each in expressions if each is not None])


def _of_call(callee: Callee, place: Place) -> Iterator[Effect]:
    summary, source = summaries.of(callee), callee.source
    for path in summary.reads | summary.writes:
        memory: tree.Expr = tree.reference(path[0], source.loc)
        for component in path[1:]:
            shape = memory.shape or tree.declared_shape(component)
            memory = tree.ComponentRef(source.loc, component.type, shape, memory, component)
        reads, writes = path in summary.reads, path in summary.writes
        yield Effect(memory, reads, writes, source, place, callee.procedure)


def can_reach(call: tree.Call, designator: tree.Expr) -> bool:
    """Whether a call may use a designator's storage other than as one of its arguments."""
    place = Place(tree.CallStmt(call.loc, call))
    found = _of_call(Callee(call.procedure, call, call.callee is not None), place)
    return any(overlap.may_overlap(designator, effect.memory) for effect in found)


class Index:
    """Effects by the names in their designators, to find those that may touch some memory."""

    def __init__(self, found: Iterable[Effect]) -> None:
        self._by_path: dict[Path, list[Effect]] = {}
        for each in found:
            self._by_path.setdefault(tree.path_of(each.memory), []).append(each)
        self._by_root: dict[tree.Variable, list[Path]] = {}
        for path in self._by_path:
            self._by_root.setdefault(path[0], []).append(path)
        self._aliasable = [path for path in self._by_path if overlap.is_aliasable(path)]

    def of(self, variable: tree.Variable) -> list[Effect]:
        """Those that name it."""
        return [each for path in self._by_root.get(variable, ()) for each in self._by_path[path]]

    def aliases(self, path: Path) -> list[Effect]:
        """Those that name another variable, and yet may touch the same memory."""
        candidates = self._by_path if overlap.is_aliasable(path) else self._aliasable
        others = (each for each in candidates if each[0] is not path[0])
        near = (each for each in others if overlap.may_overlap_anywhere(path, each))
        return [effect for each in near for effect in self._by_path[each]]

    def other_names(self, variable: tree.Variable) -> list[Effect]:
        """Those that may touch a variable, but would not see a private copy of it."""
        found = [each for each in self.of(variable) if each.callee] + self.aliases((variable,))
        return [each for each in found if each.reads or each.writes]


def are_ordered(statement: tree.Stmt) -> bool:
    """Whether the calls that an array statement makes for each element have side effects."""
    calls = [callee for callee, _ in DirectEffects([statement]).calls]
    return any(not each.procedure.pure or summaries.of(each).writes for each in calls)
