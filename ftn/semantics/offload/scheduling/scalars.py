"""The scalars that `kernels` copies by default, where nothing needs the copy."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.directives import references
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import Compute


def unchanging(node: Compute, body: Sequence[tree.Stmt]) -> list[tree.Variable]:
    """The mapped scalars that can be read once, before all or part of a `kernels`."""
    if node.name != "kernels":
        return []
    calls = tree.has_impure_call(body)
    doubtful = {root_of(each.object) for each in node.maps if "if_present" in each.flags}
    doubtful |= accesses.written(body)
    return [
        v
        for v in references.free_variables(body)
        if tree.is_plain_scalar(v)
        and not (v in doubtful or node.sharing[v].has_copy or (calls and not v.dummy))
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
