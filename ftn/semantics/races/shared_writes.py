"""Several iterations or threads write one place in a shared variable."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.races import advice
from ftn.semantics.races.findings import Finding
from ftn.semantics.races.history import Event, History, Kind, Region, Role
from ftn.semantics.races.origins import ANYTHING, LOOKUP, Source, trip_count
from ftn.semantics.races.roles import racing_regions


def check(history: History, found: list[Finding]) -> set[tuple[tree.Variable, Region]]:
    """Gives what it has warned about."""
    reported: set[tuple[tree.Variable, Region]] = set()
    for (variable, _), events in history.events.items():
        if variable.scope is None or not any(event.writes or event.is_argument for event in events):
            continue
        is_set_by_calls = history.starts_undefined(variable) and not any(
            event.writes or (event.kind is Kind.MAY_WRITE and not event.is_argument)
            for event in events
        )
        inside: dict[Region, list[Event]] = {}
        for event in events:
            for region in event.regions():
                inside.setdefault(region, []).append(event)
        for region, uses in inside.items():
            if (variable, region) in reported or region.role in (Role.SCOPE, Role.EXCLUSIVE):
                continue
            write = _racing_write(uses, region, history)
            if write is None and is_set_by_calls and uses[0] is events[0]:
                write = _racing_call(uses, region)
            if write is not None:
                reported.update((variable, each) for each in write.regions())
                _report(write, uses, region, history, found)
    return reported


def _unmindful(event: Event, region: Region) -> list[tree.LoopRange | Source]:
    """The loops, or the team, whose members all make the access at the same place."""
    if not event.place.isdisjoint(ANYTHING) or region not in racing_regions(event):
        return []
    if region.role is Role.TEAM:
        return [Source.THREAD]
    spread = [each for each in region.ranges if trip_count(each) not in (0, 1)]
    return [each for each in spread if each not in event.place and each not in event.guard.pinned]


def _is_needed_after(event: Event, region: Region, history: History) -> bool:
    following = history.following(event.variable, event.owner, region)
    return following is not None and following.reads


def _is_scratch(uses: Sequence[Event], region: Region, history: History) -> bool:
    """Whether it serves only to carry values from one statement of the region to another."""
    first = uses[0]
    following = history.following(first.variable, first.owner, region)
    is_dead = following is None or following.kind is Kind.WRITE
    is_own = history.is_local(first.variable) and not (
        first.variable.dummy or first.variable.result
    )
    is_read = any(use.kind is not Kind.WRITE for use in uses)
    return first.kind is Kind.WRITE and is_read and is_dead and is_own


def _racing_write(uses: Sequence[Event], region: Region, history: History) -> Event | None:
    if region.role is Role.LANES:
        is_scalar_sum = not uses[0].variable.array and advice.reduction_clause(uses, region)
        if region.name != "do concurrent" or not is_scalar_sum:
            return None
    is_scratch = _is_scratch(uses, region, history)
    for event in uses:
        # It does no harm for all to store the same value.
        if not event.writes or not event.value - event.place - LOOKUP - region.lockstep:
            continue
        # A condition may let only one of them through, or give each its own elements.
        is_counting = event.kind is Kind.UPDATE and not event.place
        for source in _unmindful(event, region):
            if is_scratch or is_counting or not event.guard.varies_with(source):
                return event
    return None


def _racing_call(uses: Sequence[Event], region: Region) -> Event | None:
    """Nothing else gives the variable the value that is read, so the call must write it."""
    call = uses[0]
    if region.role is not Role.LOOP or not call.is_argument:
        return None
    sources = set(_unmindful(call, region))
    is_read = any(use.reads and sources.intersection(_unmindful(use, region)) for use in uses)
    return call if is_read else None


def _report(
    write: Event, uses: Sequence[Event], region: Region, history: History, found: list[Finding]
) -> None:
    name, who = write.variable.name, "threads" if region.role is Role.TEAM else "iterations"
    what = f"the same part of '{name}'" if write.variable.array else f"'{name}'"
    is_part = len(tree.parts(write.designator)) > 1
    is_update = any(use.kind is Kind.UPDATE for use in uses)
    if clause := advice.reduction_clause(uses, region):
        message, mend = f"several {who} update {what} with no reduction", f"add {clause}"
    elif is_update and is_part and uses[0].kind is Kind.WRITE:
        message = f"several {who} write and update parts of '{name}', which they share"
        mend = "no clause takes a component, so use plain variables in the construct"
    elif is_update and (uses[0].reads or is_part):
        message, mend = f"several {who} update {what}, which they share", _protection(uses, region)
    elif uses[0].reads and not _is_carried_by_inner_loop(uses[0], region):
        message = f"several {who} read {what} and then write it"
        mend = "each needs what another left, so compute that anew or run them in order"
    elif _is_sometimes_kept(uses, region):
        message = f"only some {who} write {what}, and the rest read what another left"
        mend = "set it on every path and make it private, or run them in order"
    else:
        message = f"several {who} write {what}, which they share"
        mend, clause = _privatization(name, _is_needed_after(write, region, history), region)
    is_listed = clause is not None and advice.is_listed_as_shared(write.variable, region)
    if clause and tree.has_form(write.variable, tree.ArrayForm.ASSUMED_SIZE):
        mend = "an assumed-size array cannot be copied, so use a local variable in its place"
        clause, is_listed = None, False
    mend += ", and take it out of 'shared'" * is_listed
    note = region.node.loc, "the clause goes here" if clause else "they start here"
    message, loc = f"data race: {message}; {mend}", write.designator.loc
    finding = Finding("data-race", region, write.variable, loc, message, [note], clause, is_listed)
    found.append(finding)


def _is_sometimes_kept(uses: Sequence[Event], region: Region) -> bool:
    """Whether a scalar's one write depends on the iteration, and a read of it does not."""
    writes = [use for use in uses if use.kind not in (Kind.READ, Kind.MAY_READ)]
    if len(writes) != 1 or writes[0].variable.array or region.role is not Role.LOOP:
        return False
    guard = writes[0].guard
    is_chosen = any(map(guard.varies_with, region.ranges))
    return is_chosen and any(use.reads and use.guard is guard.parent for use in uses)


def _is_carried_by_inner_loop(read: Event, region: Region) -> bool:
    """As `previous` is in `if (j > 1) d = x - previous`: a test of an inner index lets the first
    iteration pass the read."""
    indices = (each for each in read.guard.origins if isinstance(each, tree.LoopRange))
    return any(index not in region.ranges for index in indices)


def _protection(uses: Sequence[Event], region: Region) -> str:
    sentinel = advice.sentinel(region)
    if region.name == "do concurrent":
        return "use a plain DO"
    if uses[0].kind is Kind.READ:
        way = "run the loop seq" if region.is_openacc else "put both under one !$omp critical"
        return f"it may change between the test and the update, so {way}"
    if any(use.kind is Kind.READ for use in uses):  # another update could come before the read
        way = f"update it and take its value in one step, under {sentinel} atomic capture"
        if region.ranges and not any(map(uses[0].guard.varies_with, region.ranges)):
            return f"compute it from the loop's index or, if any order will do, {way}"
        return way
    return f"put the update under {sentinel} atomic{'' if region.is_openacc else ' or critical'}"


def _privatization(name: str, is_needed_after: bool, region: Region) -> tuple[str, str | None]:
    """The advice, and its clause if that is all of it."""
    if region.name == "do concurrent":
        clause = f"local({name})"
    elif not is_needed_after or region.is_openacc:
        clause = f"private({name})"
    elif region.role is Role.LOOP and region.name != "loop":
        clause = f"lastprivate({name})"
    else:
        return f"add private({name}), or let one thread write it under !$omp single", None
    return f"add {clause}", clause
