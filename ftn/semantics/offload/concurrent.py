"""DO CONCURRENT as a compute construct, for -fdo-concurrent=device."""

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Directive, Reason, Sharing
from ftn.semantics.offload import implied, maps
from ftn.semantics.offload.nodes import LEVELS, Compute, Loop
from ftn.semantics.offload.scheduling import liveness


def as_compute(directive: Directive, procedure: tree.Procedure | None) -> Compute:
    """The directive has the loop's locality as its data sharing, and the nest as its body."""
    local = {v: entry for v, entry in directive.sharing.items() if entry.has_copy}
    loop = Loop(directive.loc, "acc", "loop", [], local, directive.body, levels=list(LEVELS))
    for variable in [v for v, entry in local.items() if entry.last]:
        if _is_needed_after(variable, directive, procedure):
            del local[variable]
            loop.levels = []
        else:
            why = "it is scratch"
            local[variable] = Sharing(loop.loc, variable, Attribute.PRIVATE, Reason.IMPLICIT, why)
    loop.shares_result = any(entry.operator is not None for entry in local.values())
    node = Compute(directive.loc, "acc", "parallel", body=[loop])
    changed = accesses.written(node.body)
    for variable, loc in references.free_variables(node.body).items():
        is_procedure = variable.type.category is tree.Category.PROCEDURE
        if is_procedure or (tree.is_plain_scalar(variable) and variable not in changed):
            maps.share(node, variable, loc, Attribute.FIRSTPRIVATE, "the loop only reads it")
        else:
            maps.share(node, variable, loc, Attribute.MAPPED, "the iterations share it")
            node.maps.append(maps.implied(variable, loc, ["to", "from"]))
    implied.complete(node)
    return node


def _is_needed_after(
    variable: tree.Variable, directive: Directive, procedure: tree.Procedure | None
) -> bool:
    """If so, only running the iterations in turn gives it the right value."""
    if procedure is None or procedure.body is None:
        return True
    loops = [
        each
        for each in statements(procedure.body)
        if isinstance(each, tree.DoConcurrent) and each.loc == directive.loc
    ]
    flow = liveness.Liveness(procedure, loops, procedure.body or [])
    return flow.escapes(variable) or any(
        flow.is_needed_after(variable, loop) or flow.is_carried(variable, loop) for loop in loops
    )
