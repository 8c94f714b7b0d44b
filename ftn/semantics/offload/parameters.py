"""A mapped scalar that a construct only reads is passed to a GPU's kernels as a parameter.

If the scalar is present, its device copy is the one that counts. A loop bound is then fetched,
since the host sizes the grid by it. Any other is read by the kernel, so that the host never waits.
"""

from collections import Counter

from ftn.semantics import tree
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Atomic, Directive
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.offload.scheduling.scalars import read_only

_SYNCHRONIZING = ("critical", "flush")


def choose(procedure: tree.Procedure) -> None:
    for internal in procedure.internals:
        choose(internal)
    for each in statements(procedure.body or []):
        if isinstance(each, Compute) and not _synchronizes(each):
            _pass_by_value(each)


def _synchronizes(node: Compute) -> bool:
    """Then it may be meant to see what another construct writes meanwhile."""
    return any(
        isinstance(each, Atomic) or (isinstance(each, Directive) and each.name in _SYNCHRONIZING)
        for each in statements(node.body)
    )


def _pass_by_value(node: Compute) -> None:
    counts = Counter(root_of(each.object) for each in node.maps)
    copied_in = [
        each
        for each in node.maps
        if {"to", "packable"} <= set(each.flags)
        and "always" not in each.flags
        and tree.is_plain_scalar(variable := root_of(each.object))
        and counts[variable] == 1
        and variable not in node.known_present
    ]
    if not copied_in:
        return
    constants = read_only(node, node.body)
    ranges = [each for each in tree.walk(node.body) if isinstance(each, tree.LoopRange)]
    bounds = references.free_variables(ranges)
    for each in copied_in:
        variable = root_of(each.object)
        if variable in constants and variable in bounds:
            node.maps.remove(each)
            node.fetched.append(variable)
        elif variable in constants:
            each.flags[each.flags.index("packable")] = "parameter"
