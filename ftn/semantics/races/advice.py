"""The wording that the checks share."""

from collections.abc import Sequence

from ftn.parser.directives.tables import CLAUSES
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Directive, Reason
from ftn.semantics.intrinsics.reduction_operators import OPERATORS
from ftn.semantics.races.history import Event, Kind, Region


def reduction_clause(events: Sequence[Event], region: Region) -> str | None:
    """If all the events are updates by one operator."""
    operators = {event.operator if event.kind is Kind.UPDATE else None for event in events}
    operator = operators.pop() if len(operators) == 1 else None
    if operator is None:
        return None
    clause = "reduce" if region.name == "do concurrent" else "reduction"
    return f"{clause}({OPERATORS[operator].spellings[0]}:{events[0].variable.name})"


def takes_reduction(region: Region) -> bool:
    """Whether the directive, as it is written, may have the clause."""
    node = region.node
    if not isinstance(node, Directive):
        return True
    allowed = CLAUSES[node.language]["reduction"].leaves
    return any(leaf.name in allowed for leaf in (node, *node.inner_leaves()))


def is_listed_as_shared(variable: tree.Variable, region: Region) -> bool:
    """On the region's own directive, which may list it only once."""
    nodes = (each.node for each in region.outward() if each.node.loc == region.node.loc)
    entries = (node.sharing.get(variable) for node in nodes if isinstance(node, Directive))
    return any(
        each and each.attribute is Attribute.SHARED and each.reason is Reason.EXPLICIT
        for each in entries
    )


def sentinel(region: Region) -> str:
    return "!$acc" if region.is_openacc else "!$omp"
