"""The scalars of `kernels` whose default attribute turns out to be wrong, or needless."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, effects, overlap
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Reason
from ftn.semantics.offload.maps import implied, root_of, share
from ftn.semantics.offload.nodes import Compute


def unchanging(node: Compute, body: Sequence[tree.Stmt]) -> list[tree.Variable]:
    """The mapped scalars that can be read once, before all or part of a `kernels`."""
    return read_only(node, body) if node.name == "kernels" else []


def read_only(node: Compute, body: Sequence[tree.Stmt]) -> list[tree.Variable]:
    """The mapped scalars that all or part of a construct cannot change, by any name."""
    writes = effects.Index(each for each in effects.of(body) if each.writes)
    doubtful = {root_of(each.object) for each in node.maps if "if_present" in each.flags}
    doubtful |= accesses.written(body)
    return [
        v
        for v in references.free_variables(body)
        if tree.is_plain_scalar(v)
        and not (v in doubtful or node.sharing[v].has_copy or writes.other_names(v))
        and not (v.optional or v.volatile or v.target or v.equivalenced or v.selector)
    ]


def spare_copies(node: Compute) -> None:
    """Some have turned out to be private to loops, and those that are only read go by value."""
    used, constants = references.free_variables(node.body), unchanging(node, node.body)
    for each in list(node.maps):
        variable = root_of(each.object)
        if "implicit" not in each.flags or not tree.is_plain_scalar(variable):
            continue
        if variable not in used and not node.sharing[variable].has_copy:
            node.maps.remove(each)
        elif variable in constants and variable not in node.known_present:
            node.maps.remove(each)
            node.fetched.append(variable)


def share_visible_indices(node: Compute) -> None:
    """A DO index is private, unless the region also reaches it by another name, or uses the value
    that it had before."""
    indices = [v for v, entry in node.sharing.items() if entry.reason is Reason.PREDETERMINED]
    if node.name != "kernels" or not indices:
        return
    found = effects.Index(e for e in effects.of(node.body) if e.variable is not overlap.GLOBALS)
    for index in indices:
        first = min(found.of(index), key=lambda e: (e.place.number, not e.reads), default=None)
        is_input = first is not None and first.reads
        if is_input or found.other_names(index):
            loc = node.sharing[index].loc
            why = "it is read before its loop" if is_input else "it is used by another name too"
            share(node, index, loc, Attribute.MAPPED, why)
            node.maps.append(implied(index, loc, ["to", "from"]))
