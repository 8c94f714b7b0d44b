"""All that statements may read and write, through their own designators or the calls they make."""

from collections.abc import Iterable, Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import overlap, summaries
from ftn.semantics.analysis.callees import Callee
from ftn.semantics.analysis.direct_effects import DirectEffects, Effect, Place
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


def other_names(variable: tree.Variable, found: Iterable[Effect]) -> list[Effect]:
    """The effects that would not see a private copy of a variable, though they may touch it."""
    whole = tree.reference(variable, variable.loc)
    return [
        effect
        for effect in found
        if (effect.callee is not None or effect.variable is not variable)
        and (effect.reads or effect.writes)
        and overlap.may_overlap(whole, effect.memory)
    ]


def are_ordered(statement: tree.Stmt) -> bool:
    """Whether the calls that an array statement makes for each element have side effects."""
    calls = [callee for callee, _ in DirectEffects([statement]).calls]
    return any(not each.procedure.pure or summaries.of(each).writes for each in calls)
