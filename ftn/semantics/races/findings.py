"""What the checks find, and how it becomes one warning for each construct."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.races.history import Region
from ftn.support.diagnostics import Diagnostics, Note, listed
from ftn.support.source import Location

_MOST_NOTES = 6
_SUMMARIES = {
    "data-race": "data race: the threads or iterations of this construct share and change {}",
    "private-copy": "this construct's private copies of {} lose the values that they need",
}


class Finding(NamedTuple):
    warning: str  # a row of the table of warnings
    region: Region
    variable: tree.Variable
    loc: Location
    message: str
    notes: Sequence[Note]
    clause: str | None = None  # the whole of its cure, as `private(x)`, if adding one is that
    is_listed: bool = False  # in a `shared` clause, which that one must replace


def report(findings: Iterable[Finding], diagnostics: Diagnostics) -> None:
    groups: dict[tuple[str, Location], list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.warning, each.region.node.loc), []).append(each)
    for (warning, loc), group in groups.items():
        if len(group) == 1:
            diagnostics.warning(warning, group[0].loc, group[0].message, group[0].notes)
            continue
        group.sort(key=lambda each: each.loc.line)
        names = dict.fromkeys(f"'{each.variable.name}'" for each in group)
        message = _SUMMARIES[warning].format(listed(list(names)))
        if clauses := _merged(each.clause for each in group if each.clause):
            message += f"; add {clauses}"
            message += ", and take them out of 'shared'" * any(each.is_listed for each in group)
        # Those that no clause cures are explained only by their notes.
        others = [each for each in group if not each.clause]
        shown = (
            others + [each for each in group if each.clause][: max(_MOST_NOTES - len(others), 0)]
        )
        shown.sort(key=lambda each: each.loc.line)
        notes = [(each.loc, each.message.removeprefix("data race: ")) for each in shown]
        diagnostics.warning(warning, loc, message, notes)


def _merged(clauses: Iterable[str]) -> str:
    """`private(a)`, `reduction(+:s)` and `private(b)` as `private(a, b) reduction(+:s)`."""
    lists: dict[str, dict[str, None]] = {}
    for clause in clauses:
        start = max(map(clause.rfind, "(: ")) + 1
        lists.setdefault(clause[:start], {})[clause[start:-1]] = None
    return " ".join(f"{opening}{', '.join(names)})" for opening, names in lists.items())
