"""Scalars whose values nothing reads after a compute construct are not copied back.

    !$omp target teams distribute parallel do simd
    do i = 1, n

makes `i` lastprivate, and so maps it. If it is dead, it becomes private and is not mapped at all.
What a `copy` or `map` clause names is always moved.
"""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis.liveness import Liveness
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Directive, Reason, Sharing
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import Compute


def prune(procedure: tree.Procedure, saves_locals: bool) -> None:
    for internal in procedure.internals:
        prune(internal, saves_locals)
    body = procedure.body or []
    constructs = [each for each in statements(body) if isinstance(each, Compute)]
    if not constructs:
        return
    indices = {loop: _lastprivate_indices(loop) for loop in _directives(constructs)}
    # A lastprivate counts as a read, so each would keep the one before it alive.
    for entry in (entry for entries in indices.values() for entry in entries):
        entry.last = False
    asked = [each for each, entries in indices.items() if entries or isinstance(each, Compute)]
    flow = Liveness(procedure, asked, body, saves_locals)
    for directive, entries in indices.items():
        for entry in entries:
            entry.last = _is_live(entry.variable, directive, flow)
    for construct in constructs:
        dead = {
            e.variable for each in _directives([construct]) for e in indices[each] if not e.last
        }
        _forget(construct, dead)
        _keep_on_device(construct, flow)


def _directives(body: Sequence[tree.Stmt]) -> list[Directive]:
    return [each for each in statements(body) if isinstance(each, Directive)]


def _lastprivate_indices(directive: Directive) -> list[Sharing]:
    entries = directive.sharing.values()
    return [entry for entry in entries if entry.last and entry.reason is Reason.PREDETERMINED]


def _is_live(variable: tree.Variable, directive: Directive, flow: Liveness) -> bool:
    return flow.escapes(variable) or flow.is_needed_after(variable, directive)


def _forget(construct: Compute, indices: set[tree.Variable]) -> None:
    """Takes the indices from the constructs that had them only to receive their last values."""
    maps = construct.maps
    construct.maps = [
        m for m in maps if "implicit" not in m.flags or root_of(m.object) not in indices
    ]
    for directive in reversed(_directives([construct])) if indices else ():
        entries = [directive.sharing[v] for v in indices if v in directive.sharing]
        implied = [entry.variable for entry in entries if entry.reason is Reason.IMPLICIT]
        for variable in implied:
            entry = directive.sharing.pop(variable)
            if variable in references.free_variables([directive]):
                directive.sharing[variable] = entry
    gone = indices - construct.sharing.keys()
    construct.maps = [each for each in maps if root_of(each.object) not in gone]


def _keep_on_device(construct: Compute, flow: Liveness) -> None:
    for each in construct.maps:
        variable = root_of(each.object)
        is_implied = "implicit" in each.flags and tree.is_plain_scalar(variable)
        if is_implied and not _is_live(variable, construct, flow):
            each.flags = [flag for flag in each.flags if flag not in ("from", "writes")]
