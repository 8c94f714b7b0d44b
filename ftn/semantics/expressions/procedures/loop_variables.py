"""A procedure that changes the variable of a loop around its call, which it sees as its host's or a
module's. The usual cause is a loop of its own, with no declaration for the index."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.tree import Procedure, Variable
from ftn.support.source import Location

_Changes = dict[Variable, Location]


def check_calls_in_loops(ctx: Context) -> None:
    """Once every body of the file has been analyzed."""
    known: dict[Procedure, _Changes] = {}
    watched = {variable for _, variable in ctx.calls_in_loops}
    for call, variable in ctx.calls_in_loops:
        if loc := _changes(call.procedure, watched, known).get(variable):
            name = variable.name
            message = f"'{call.procedure.name}' changes '{name}', the variable of an enclosing loop"
            note = f"it is changed here; declare '{name}' in this procedure"
            ctx.diagnostics.warning("do-variable", call.loc, message, [(loc, note)])


def _changes(
    procedure: Procedure, watched: set[Variable], known: dict[Procedure, _Changes]
) -> _Changes:
    if procedure not in known:
        found = known[procedure] = {}
        for node in _outside_directives(procedure.body or []):
            changed: _Changes = {}
            if isinstance(node, tree.Call) and node.callee is None:
                changed = dict(_changes(node.procedure, watched, known))
            elif isinstance(node, tree.Do):
                changed = {node.range.variable: node.loc}
            elif isinstance(node, tree.Assign) and (target := tree.whole_object(node.target)):
                changed = {target: node.loc}
            for variable, loc in changed.items():
                if variable in watched and not _is_new_in_each_call(variable, procedure):
                    found.setdefault(variable, loc)
    return known[procedure]


def _is_new_in_each_call(variable: Variable, procedure: Procedure) -> bool:
    scope = variable.scope
    while scope is not None and scope.kind is tree.ScopeKind.BLOCK:
        scope = scope.parent
    return scope is procedure.inner and not tree.is_static(variable)


def _outside_directives(body: list[tree.Stmt]) -> Iterator[tree.Node]:
    """Inside one, the name may mean a private copy."""
    nodes = list(tree.walk(body))
    directives = [node for node in nodes if isinstance(node, Directive)]
    inside = set(tree.walk(directives))
    return (node for node in nodes if node not in inside)
