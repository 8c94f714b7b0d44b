"""`target teams workdistribute`, which runs as OpenACC's `kernels` does.

Teams cannot wait for each other, so each array statement must be a kernel of its own.
"""

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.directives.nodes import Attribute, Clause, Directive
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.offload.openacc.compute import keep_allocations
from ftn.semantics.offload.scheduling import array_reductions
from ftn.support.options import Options


def _all_named(body: list[tree.Stmt], name: str) -> list[Directive]:
    found = [each for each in body if isinstance(each, Directive) and each.name == name]
    return found if len(found) == len(body) else []


def adopt(node: Compute) -> None:
    """Make the statements the body of `target`, if its teams do nothing else and copy nothing."""
    for teams in _all_named(node.body, "teams"):
        parts = _all_named(teams.body, "workdistribute")
        if parts and not any(each.has_copy for each in teams.sharing.values()):
            shared = (part.inner_leaves()[-1] for part in parts)
            node.body = [statement for each in shared for statement in each.body]
            node.clauses.append(Clause(node.loc, "workdistribute"))


def prepare_kernels(node: Compute, options: Options) -> None:
    """A private scalar that one kernel sets for the next has to lie in the device's memory."""
    for variable in accesses.written(node.body):
        entry = node.sharing.get(variable)
        if entry and entry.has_copy and tree.is_plain_scalar(variable) and not variable.optional:
            entry.attribute = Attribute.MAPPED
            node.snapshots.append(variable)
            node.maps.append(maps.implied(variable, entry.loc, ["to"]))
    keep_allocations(node)
    array_reductions.extract(node.body, node, options)
