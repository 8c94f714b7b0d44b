"""Whether the iterations of a loop may run at the same time, and if not, why."""

from collections.abc import Collection, Sequence

from ftn.semantics import intrinsics, tree
from ftn.semantics.analysis import accesses, affine, overlap
from ftn.semantics.analysis.accesses import Access
from ftn.semantics.directives.nodes import Atomic, LoopNest
from ftn.semantics.io.nodes import InputOutput

_IN_ORDER = {
    InputOutput: "does input or output",
    tree.Stop: "may stop the program",
    tree.Pause: "may pause",
    tree.Return: "may return",
    Atomic: "has an atomic construct",
}


def _at(node: tree.Node) -> str:
    return f"line {node.loc.line}"


def control_obstacle(nest: LoopNest) -> str | None:
    """Anything but plain reads and writes that ties the iterations to their order."""
    if any(each.variable.type.category is not tree.Category.INTEGER for each in nest.ranges):
        return "its index is not an integer"
    nodes = list(tree.walk(nest.body))
    inner = {n.construct for n in nodes if isinstance(n, tree.Compound | LoopNest)}
    labels = {node.number for node in nodes if isinstance(node, tree.Label)}
    for node in nodes:
        what = _IN_ORDER.get(node.__class__)
        if isinstance(node, tree.Exit | tree.Cycle) and node.construct not in inner:
            is_own = isinstance(node, tree.Cycle) and node.construct is nest.construct
            what = None if is_own else "may leave the loop"
        elif isinstance(node, tree.Goto) and node.number not in labels:
            what = "may leave the loop"
        elif isinstance(node, tree.Call) and not node.procedure.pure:
            what = f"calls '{node.procedure.name}', which is not pure"
        elif isinstance(node, tree.IntrinsicCall) and not intrinsics.is_pure(node.name):
            what = f"calls '{node.name}', which is not pure"
        if what is not None:
            return f"{_at(node)} {what}"
    return None


def _distinct(found: Sequence[Access]) -> list[Access]:
    return list({affine.structure(each.designator): each for each in found}.values())


def data_obstacle(nest: LoopNest, shared: Collection[tree.Variable]) -> str | None:
    """A write to one of the `shared` variables that another iteration may also touch."""
    found = list(accesses.accesses(nest.body))
    indices = [each.variable for each in nest.ranges]
    varying = {each.variable for each in found if each.writes}.union(indices)
    found = [each for each in found if each.variable in shared]
    calls = tree.calls_in(nest.body)
    others = _distinct(found)
    for write in _distinct([each for each in found if each.writes]):
        target, name = write.designator, write.variable.name
        for call in calls:
            if overlap.can_reach(call, target):
                return f"'{call.procedure.name}' at {_at(call)} may read '{name}', which it writes"
        for other in others:
            if overlap.may_overlap(target, other.designator, varying) and not all(
                overlap.same_iteration(target, other.designator, index, varying)
                for index in indices
            ):
                return _conflict(write, other)
    return None


def _conflict(write: Access, other: Access) -> str:
    name, place = write.variable.name, _at(write.designator)
    if other.variable is not write.variable:
        return f"'{name}', written at {place}, may share storage with '{other.variable.name}'"
    if affine.structure(other.designator) == affine.structure(write.designator):
        return f"several iterations may write the same part of '{name}' at {place}"
    return f"what {place} writes to '{name}', another iteration may use at {_at(other.designator)}"
