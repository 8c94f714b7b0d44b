"""What can be decided only once the outermost construct is known."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import references, regions
from ftn.semantics.directives.nodes import (
    WITH_NEW_THREADS,
    Attribute,
    Directive,
    Reason,
)
from ftn.semantics.tree import Variable


def settle(statements: Sequence[tree.Stmt], ctx: Context, outer: Sequence[Directive] = ()) -> None:
    """A task's defaults, and a worksharing construct's checks, depend on those further out."""
    for node in references.own_nodes(statements):
        if not isinstance(node, Directive):
            continue
        if node.name in ("task", "taskloop") and not node.clause("default"):
            for variable, entry in node.sharing.items():
                if entry.reason is Reason.IMPLICIT and not _is_team_wide(variable, outer, ctx):
                    entry.attribute = Attribute.FIRSTPRIVATE
                    entry.why = "it is not shared by the team that makes the task"
        if node.language == "omp" and node.name in regions.WORKSHARING:
            _check_against_team(node, outer, ctx)
        settle(node.body, ctx, [*outer, node])


def _check_against_team(node: Directive, outer: Sequence[Directive], ctx: Context) -> None:
    """What a team fills or reads together must be shared, and what it broadcasts must not be."""
    team = next((each for each in reversed(outer) if each.name in references.GENERATING), None)
    for variable, entry in node.sharing.items():
        there = team.sharing.get(variable) if team and team.name == "parallel" else None
        is_asked = entry.reason is Reason.EXPLICIT and entry.has_copy and entry.uses_original
        if is_asked and entry.attribute is Attribute.REDUCTION and not entry.modifier:
            if entry.has_private_original is None:
                entry.has_private_original = _is_known_private(variable, team, outer, ctx)
            if entry.has_private_original and node.clause("nowait"):
                message = f"'{variable.name}' is private, so its reduction cannot go with 'nowait'"
                ctx.diagnostics.error(entry.loc, message)
            is_asked = not entry.has_private_original
        if is_asked and there and there.has_copy and not (variable.pointer and entry.operator):
            message = f"'{variable.name}' must be shared in the enclosing 'parallel'"
            notes = [(there.loc, f"it is {there.attribute.value} there because {there.why}")]
            ctx.diagnostics.error(entry.loc, message, notes)
    for clause in node.clauses:
        for item in clause.expressions if clause.name == "copyprivate" else ():
            named = tree.base_variable(item)
            if not named or named.threadprivate or not _is_team_wide(named, outer, ctx):
                continue
            if team is not None or named.save or tree.is_global(named):
                message = f"'{named.name}' cannot be in 'copyprivate': it is shared"
                ctx.diagnostics.error(item.loc, message)


def _is_known_private(
    variable: Variable, team: Directive | None, outer: Sequence[Directive], ctx: Context
) -> bool:
    """An argument, and what a pointer points to, are taken to be shared."""
    if variable.pointer or variable.selector is not None or (team and team.name != "parallel"):
        return False
    if team is None and variable.dummy and not variable.value:
        return False
    return not _is_team_wide(variable, outer, ctx)


def _is_team_wide(variable: Variable, outer: Sequence[Directive], ctx: Context) -> bool:
    for node in reversed(outer):
        entry = node.sharing.get(variable)
        if entry is None:
            if node.name in references.GENERATING:
                return variable.save
        elif entry.has_copy and entry.attribute is not Attribute.TASK_REDUCTION:
            return False
        elif node.name in WITH_NEW_THREADS:
            return True
    scope = variable.scope
    if variable.save or tree.is_global(variable) or scope is None:
        return scope is not None
    is_hosts = scope.kind is tree.ScopeKind.PROCEDURE and scope is not ctx.unit_scope
    return is_hosts or scope.kind is tree.ScopeKind.PROGRAM
