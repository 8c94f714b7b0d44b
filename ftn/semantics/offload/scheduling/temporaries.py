"""The scalars that the loops of a `target` region use as temporaries, but leave shared.

That is a data race. Codes have it because on their GPUs such a scalar lives in a register; a copy
for each thread is one of the outcomes that the race allows, and the one that they expect.
"""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.analysis.liveness import Liveness
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive, LoopNest, Reason, Sharing
from ftn.semantics.offload.nodes import Compute

# With any of these, threads may share a scalar on purpose.
_SYNCHRONIZING = ("critical", "flush", "ordered", "task", "taskloop")


def privatize(target: Compute, procedure: tree.Procedure) -> None:
    inside = list(statements(target.body))
    if not any(isinstance(each, Directive) and each.name in _SYNCHRONIZING for each in inside):
        nests = [each for each in inside if isinstance(each, LoopNest)]
        kept = [each.target for each in inside if isinstance(each, Atomic)]
        kept += [v.selector for v in tree.variables_in(target.body) if v.selector is not None]
        _visit([target], Liveness(procedure, nests, target.body), set(tree.variables_in(kept)))


def _visit(path: Sequence[Directive], flow: Liveness, kept: set[tree.Variable]) -> None:
    """`path` holds a construct and those around it, innermost first."""
    node = path[0]
    for inner in references.own_nodes(node.body):
        if isinstance(inner, Directive):
            _visit([inner, *path], flow, kept)
    if not node.body or not isinstance(node.body[0], LoopNest) or references.is_sequential(node):
        return
    nest = node.nest
    changed = accesses.written(nest.body) - kept
    for variable, loc in references.free_variables(nest.body).items():
        if variable not in changed or not _is_left_shared(variable, path):
            continue
        attribute = Attribute.PRIVATE
        if flow.is_carried(variable, nest):  # as when it is set and used under one condition
            attribute = Attribute.FIRSTPRIVATE
            if tree.has_impure_call(nest.body):  # which may take a lock
                continue
        if not flow.is_needed_after(variable, nest):
            why = "the iterations use it as a temporary"
            node.sharing[variable] = Sharing(loc, variable, attribute, Reason.RACE, why)


def _is_left_shared(variable: tree.Variable, path: Sequence[Directive]) -> bool:
    """Whether threads share, by default, a copy that ends with the region."""
    if not tree.is_plain_scalar(variable) or variable.volatile or variable.optional:
        return False
    entries = [each.sharing[variable] for each in path if variable in each.sharing]
    for count, entry in enumerate(entries):
        if entry.attribute is not Attribute.SHARED or entry.reason is not Reason.IMPLICIT:
            is_copy = entry.attribute in (Attribute.PRIVATE, Attribute.FIRSTPRIVATE)
            return count > 0 and is_copy and not (entry.last or variable.target)
    return False
