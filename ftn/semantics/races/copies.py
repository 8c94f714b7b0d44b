"""A private copy is read before it is set, or its value is expected after the construct."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Directive, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Loop
from ftn.semantics.races import advice
from ftn.semantics.races.findings import Finding
from ftn.semantics.races.history import Event, History, Kind, Region, Role
from ftn.support.diagnostics import Note


def check(history: History, found: list[Finding]) -> None:
    unset = {key: _unset_read(events, key[1]) for key, events in history.events.items()}
    reported: set[Event] = set()
    for (variable, region), events in reversed(history.events.items()):
        if region is None or not isinstance(region.node, Directive) or not _is_plain(variable):
            continue
        entry = region.node.sharing[variable]
        read = unset[variable, region]
        if read is not None and _starts_unset(entry, region):
            _report_unset(read, events, entry, region, found)
            continue
        if entry.last or entry.attribute not in (Attribute.PRIVATE, Attribute.FIRSTPRIVATE):
            continue
        outer = history.hidden[variable, region]
        use = history.following(variable, outer, region)
        write = next((event for event in events if event.writes), None)
        is_callers = outer is None and (variable.result or (variable.dummy and not variable.value))
        if use is None and write and is_callers and _is_wasted(events, entry, region):
            _report_lost(write, events, entry, region, found)
        if use is None or write is None or use in reported or not use.reads:
            continue
        is_undefined = outer is None and history.starts_undefined(variable)
        if (is_undefined and unset[variable, outer] is use) or _is_wasted(events, entry, region):
            reported.add(use)
            _report_lost(use, events, entry, region, found)


def _is_plain(variable: tree.Variable) -> bool:
    """Whether it has no default value, and no other name."""
    is_aliased = variable.pointer or variable.target or variable.equivalenced or variable.volatile
    return not is_aliased and variable.type.is_intrinsic


def _starts_unset(entry: Sharing, region: Region) -> bool:
    is_users = entry.reason is Reason.EXPLICIT or (
        entry.reason is Reason.IMPLICIT and not region.is_openacc
    )
    return entry.attribute is Attribute.PRIVATE and is_users


def _unset_read(events: Sequence[Event], owner: Region | None) -> Event | None:
    """A read that no write can have come before. One under a condition may wait for a later one."""
    first = next((event for event in events if event.kind is not Kind.MAY_READ), None)
    if first is None or not first.reads:
        return None
    if not any(event.kind in (Kind.WRITE, Kind.MAY_WRITE) for event in events):
        return first
    return first if (first.guard is owner.guard if owner else not first.guard.parent) else None


def _is_wasted(events: Sequence[Event], entry: Sharing, region: Region) -> bool:
    """Whether a parallel loop computes in the copy something that nothing then uses."""
    loops = [each for each in (*events[0].regions(), region) if each.role is Role.LOOP]
    is_reduced = events[0].is_protected and events[0].operator is not None
    if entry.reason is Reason.PREDETERMINED or not (loops or is_reduced):
        return False
    if advice.reduction_clause(events, region):
        return entry.reason is Reason.IMPLICIT or region.role is Role.LOOP
    return region.role is Role.LOOP and all(e.kind is Kind.WRITE and e.value for e in events)


def _report_unset(
    read: Event, events: Sequence[Event], entry: Sharing, region: Region, found: list[Finding]
) -> None:
    name = entry.variable.name
    reduction = advice.takes_reduction(region) and advice.reduction_clause(events, region)
    clause = reduction or f"firstprivate({name})"
    is_replaced = entry.reason is Reason.EXPLICIT and not entry.last
    mend = f"use {clause} instead" if is_replaced else f"add {clause}"
    if isinstance(region.node, Loop) and not reduction:  # it takes no firstprivate
        is_written = any(event.writes for event in events)
        mend = "set it in the loop" if is_written else f"remove private({name})"
    message = f"private '{name}' is read before it is set; {mend}"
    notes = [_origin(entry, region, "has no value")]
    found.append(
        Finding("private-copy", region, entry.variable, read.designator.loc, message, notes)
    )


def _returning_clause(name: str, region: Region) -> str:
    if isinstance(region.node, Compute) or region.is_openacc:
        return f"copy({name})" if region.is_openacc else f"map(tofrom: {name})"
    has_last = region.ranges or region.name == "sections"
    return f"lastprivate({name})" if has_last else f"shared({name})"


def _report_lost(
    use: Event, events: Sequence[Event], entry: Sharing, region: Region, found: list[Finding]
) -> None:
    name = entry.variable.name
    reduction = advice.takes_reduction(region) and advice.reduction_clause(events, region)
    clause = reduction or _returning_clause(name, region)
    if region.name in ("task", "taskloop") and entry.variable.array:
        clause = f"shared({name})"
    mend = f"use {clause} instead" if entry.reason is Reason.EXPLICIT else f"add {clause}"
    line = region.node.loc.line
    message = f"the construct at line {line} sets only a private copy of '{name}'; {mend}"
    notes, loc = [_origin(entry, region, "is thrown away")], use.designator.loc
    found.append(Finding("private-copy", region, entry.variable, loc, message, notes))


def _origin(entry: Sharing, region: Region, fate: str) -> Note:
    loc = entry.loc if entry.reason is Reason.EXPLICIT else region.node.loc
    return (
        loc,
        f"the copy {fate}: '{entry.variable.name}' is {entry.attribute.value} because {entry.why}",
    )
