"""How each construct runs its body, and which constructs put an access in a race."""

from collections.abc import Iterator

from ftn.parser.directives.tables import TRANSFORMATIONS
from ftn.semantics import tree
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import WITH_NEW_THREADS, Directive
from ftn.semantics.offload.nodes import Compute, Data, Loop
from ftn.semantics.races.history import Event, Region, Role
from ftn.semantics.races.origins import Source

_WORKSHARING = ("do", "loop", "distribute")
_WAITING = ("barrier", "do", "single", "sections", "workshare", "scope")
_TRANSPARENT = (*TRANSFORMATIONS, "taskgroup", "scope", "dispatch", "allocators", "locality")


def role_of(node: Directive) -> Role:
    if isinstance(node, Loop):
        return Role.LOOP if node.mode == "independent" and node.levels else Role.SCOPE
    if isinstance(node, Data) or node.name in _TRANSPARENT:
        return Role.SCOPE
    if isinstance(node, Compute):
        return Role.EXCLUSIVE
    if node.name in ("parallel", "teams"):
        return Role.EXCLUSIVE if _has_one_member(node) else Role.TEAM
    if references.is_sequential(node):
        return Role.LANES
    if node.name in (*_WORKSHARING, "taskloop"):
        first = node.nest.body[0] if node.nest.body else None
        is_ordered = node.expression("ordered") or getattr(first, "name", "") == "task iteration"
        return Role.EXCLUSIVE if is_ordered or _has_one_member(node) else Role.LOOP
    return Role.EXCLUSIVE


def ends_in_barrier(node: Directive) -> bool:
    return node.language == "omp" and node.name in _WAITING and not node.clause("nowait")


def _has_one_member(node: Directive) -> bool:
    """`if` and `final` on a taskloop make its tasks run in turn."""
    for clause in node.clauses:
        value = tree.constant_int(clause.expressions[-1]) if clause.expressions else None
        if clause.name in ("num_threads", "num_teams", "num_tasks", "final") and value == 1:
            return True
        if clause.name == "if" and value == 0:
            return True
    return False


def _is_orphaned(region: Region) -> bool:
    return not any(each.name in WITH_NEW_THREADS for each in region.outward())


def _is_shared_by(loop: Region, event: Event, outer: list[Region]) -> bool:
    """Whether the iterations have one object between them. `outer` are inside its owner."""
    node, owner = loop.node, event.owner
    if isinstance(node, Loop):
        in_routine = not any(isinstance(each.node, Compute) for each in loop.outward())
        is_one_each = owner is not None or (in_routine and not tree.is_static(event.variable))
        return not is_one_each or ("team" not in node.levels and not in_routine)
    if loop.name not in _WORKSHARING:
        return True
    if _is_orphaned(loop):
        return owner is None and tree.is_static(event.variable)
    team = next((each for each in outer if each.name in ("parallel", "teams")), None)
    return team is not None and team.role is Role.TEAM


def racing_regions(event: Event, with_arguments: bool = False) -> Iterator[Region]:
    """Those whose iterations or members may make this access at once, innermost first.

    `with_arguments` takes the dummies of an orphaned loop to be shared.
    """
    variable = event.variable
    if event.is_protected or Source.THREAD in event.guard.pinned:
        return
    if variable.threadprivate or variable.volatile or variable.cray_pointer:
        return
    regions, is_divided = event.regions(), False
    for position, region in enumerate(regions, 1):
        if region.role is Role.EXCLUSIVE or region.synchronizes:
            return
        if "groupprivate" in variable.marks and region.name in ("teams", "distribute", "loop"):
            return
        if region.role is Role.LOOP:
            is_divided = True
            is_argument = with_arguments and variable.dummy and event.owner is None
            if _is_shared_by(region, event, regions[position:]) or (
                is_argument and _is_orphaned(region)
            ):
                yield region
        elif region.role is Role.LANES or (region.role is Role.TEAM and not is_divided):
            yield region
