"""One iteration of a parallel loop provably uses an element that another writes."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import affine, dependence
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.races.findings import Finding
from ftn.semantics.races.history import Event, History, Region, Role
from ftn.semantics.races.origins import ANYTHING, Guard, stride
from ftn.semantics.races.roles import racing_regions
from ftn.support.linear import Linear

# Each access is compared with this many writes at most, which keeps the time linear.
_MOST_WRITES = 16


class _Element(NamedTuple):
    event: Event
    subscripts: list[Linear]


def check(
    history: History, reported: Collection[tuple[tree.Variable, Region]], findings: list[Finding]
) -> None:
    for (variable, _), events in history.events.items():
        if not any(event.writes and event.place for event in events):
            continue
        loops: dict[Region, list[Event]] = {}
        for event in events:
            for region in racing_regions(event, with_arguments=True) if event.place else ():
                if region.ranges and (variable, region) not in reported:
                    loops.setdefault(region, []).append(event)
        for region, uses in loops.items():
            _check_loop(region, uses, findings)


def _check_loop(region: Region, uses: Sequence[Event], findings: list[Finding]) -> None:
    alike: dict[Hashable, list[_Element]] = {}
    for event in uses:
        if (event.reads or event.writes) and (found := _element(event, region)):
            alike.setdefault(found[0], []).append(found[1])
    for elements in alike.values():
        for write in [each for each in elements if each.event.writes][:_MOST_WRITES]:
            for other in elements:
                if carried := _carried(write, other, region):
                    _report(write.event, other.event, region, *carried, findings)
                    return


def _element(event: Event, region: Region) -> tuple[Hashable, _Element] | None:
    """With a key that it shares with the elements that are a constant distance from it."""
    if not event.place.isdisjoint(ANYTHING) or any(map(event.guard.varies_with, region.ranges)):
        return None
    ranges = frozenset(each for each in event.place if isinstance(each, tree.LoopRange))
    if not ranges.isdisjoint(event.guard.origins):
        return None
    indices = {each.variable for each in ranges}
    key: list[Hashable] = [ranges]
    forms = []
    for part in tree.parts(event.designator):
        key.append(tree.named_by(part))
        for subscript in part.subscripts or ():
            used = set(tree.variables_in(subscript))
            if not region.assigned.isdisjoint(used - indices):
                return None
            if isinstance(subscript, tree.Triplet) or subscript.shape:
                if not used.isdisjoint(indices):
                    return None
                key.append(affine.structure(subscript))
                continue
            forms.append(affine.affine(subscript))
            if not affine.is_linear_in(forms[-1], indices):
                return None
            key.append(frozenset(forms[-1].terms.items()))
    is_piece = not isinstance(event.designator, tree.VariableRef | tree.ComponentRef)
    return None if is_piece else (tuple(key), _Element(event, forms))


def _encloses(outer: Guard, inner: Guard | None) -> bool:
    while inner is not None and inner is not outer:
        inner = inner.parent
    return inner is not None


def _carried(write: _Element, other: _Element, region: Region) -> tuple[tree.LoopRange, int] | None:
    """A loop of the region, and how many iterations after the write the other access comes."""
    ranges = [each for each in write.event.place if isinstance(each, tree.LoopRange)]
    distances = dependence.constant_distances(write.subscripts, other.subscripts, ranges) or {}
    found = next(((each, distances[each]) for each in region.ranges if distances.get(each)), None)
    if found is None or _is_allowed(region, found[1], write.event, other.event):
        return None
    guards = write.event.guard, other.event.guard
    return found if _encloses(*guards) or _encloses(*guards[::-1]) else None


def _is_allowed(region: Region, distance: int, write: Event, other: Event) -> bool:
    """`simd` keeps the order of its statements, and of iterations `safelen` apart."""
    if region.name != "simd" or not isinstance(region.node, Directive):
        return False
    safelen = tree.constant_int(region.node.expression("safelen"))
    is_forward = (distance > 0) == (write.position < other.position)
    return is_forward or (safelen is not None and abs(distance) >= safelen)


def _mend(region: Region, loop: tree.LoopRange, distance: int) -> str:
    if region.is_openacc:
        return "make the loop seq, or write to a second array"
    if region.name == "simd" and abs(distance) > 1:
        return f"add safelen({abs(distance)})"
    if region.name == "do" and len(region.ranges) == 1:
        sink = f"{loop.variable.name}{-abs(distance) * (stride(loop) or 1):+}"
        return f"add ordered(1) with doacross(sink: {sink}), or write to a second array"
    undo = "use a plain DO" if region.name == "do concurrent" else "remove the directive"
    return f"{undo}, or write to a second array"


def _report(
    write: Event,
    other: Event,
    region: Region,
    loop: tree.LoopRange,
    distance: int,
    findings: list[Finding],
) -> None:
    index, verb = loop.variable.name, "reads" if other.reads else "writes"
    writer = f"{index}{-distance * (stride(loop) or 1):+}"
    what = "data race" if region.role is Role.LOOP else "dependence"
    message = (
        f"{what}: iteration {index} {verb} the element of '{write.variable.name}' that iteration "
        f"{writer} writes; {_mend(region, loop, distance)}"
    )
    notes = [
        (write.designator.loc, "it is written here"),
        (region.node.loc, "the loop is declared parallel here"),
    ]
    findings.append(
        Finding("data-race", region, write.variable, other.designator.loc, message, notes)
    )
