"""The attributes of the variables that no clause names."""

from functools import partial

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    LoopNest,
    Reason,
    Sharing,
)
from ftn.semantics.directives.sharing.explicit import ATTRIBUTES
from ftn.semantics.tree import ArrayForm, Variable
from ftn.support.source import Location


def add_implicit(node: Directive, combined: bool, ctx: Context) -> None:
    """For a construct with a data environment, once its body is known.

    With `combined`, the body is the next leaf of the same directive.
    """
    indices = references.sequential_indices(node.body)
    by_inner_leaves = _named_by_inner_leaves(node) if combined else set()
    in_tasks = references.free_variables(node.nest.body) if node.name == "taskloop" else None
    for variable, loc in references.free_variables(node.body).items():
        if variable in node.sharing:
            continue
        if rule := _predetermined(variable, variable in indices):
            entry = Sharing(loc, variable, rule[0], Reason.PREDETERMINED, rule[1])
        elif in_tasks is not None and variable not in in_tasks:
            why = "only the loop's bounds use it, before any task is made"
            entry = Sharing(loc, variable, Attribute.SHARED, Reason.PREDETERMINED, why)
        elif variable in by_inner_leaves:
            why = "another part of the same directive names it"
            entry = Sharing(loc, variable, Attribute.SHARED, Reason.IMPLICIT, why)
        else:
            entry = _by_default(node, variable, loc, combined, ctx)
        node.sharing[variable] = entry


def _predetermined(variable: Variable, is_index: bool) -> tuple[Attribute, str] | None:
    if variable.threadprivate:
        return Attribute.THREADPRIVATE, "it is threadprivate"
    if is_index:
        return Attribute.PRIVATE, "it is the index of a sequential loop"
    if variable.selector is not None:
        return Attribute.SHARED, "it is an associate name"
    if tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
        return Attribute.SHARED, "it has assumed size"
    if tree.has_form(variable, ArrayForm.ASSUMED_RANK):
        return Attribute.SHARED, "it has assumed rank"
    return None


def _named_by_inner_leaves(node: Directive) -> set[Variable]:
    named: set[Variable] = set()
    for leaf in node.inner_leaves():
        named.update(v for v, entry in leaf.sharing.items() if entry.reason is not Reason.IMPLICIT)
        arguments = [e for entry in leaf.sharing.values() for e in (entry.step, entry.allocator)]
        named.update(references.free_variables([*leaf.clauses, *filter(None, arguments)]))
    return named


def _is_in_bounds(node: Directive, variable: Variable) -> bool:
    nests = [leaf.body[0] for leaf in node.inner_leaves() if leaf.body]
    ranges = [range for nest in nests if isinstance(nest, LoopNest) for range in nest.ranges]
    return variable in references.free_variables(ranges)


def _is_only_in_bounds(node: Directive, variable: Variable) -> bool:
    if not _is_in_bounds(node, variable):
        return False
    return variable not in references.free_variables(node.inner_leaves()[-1].nest.body)


def _by_default(
    node: Directive, variable: Variable, loc: Location, combined: bool, ctx: Context
) -> Sharing:
    default = node.clause("default")
    if default is None:
        return Sharing(loc, variable, Attribute.SHARED, Reason.IMPLICIT, "no clause names it")
    attribute = ATTRIBUTES.get(default.keyword or "", Attribute.SHARED)
    name = variable.name
    is_reported = combined and any(variable in leaf.sharing for leaf in node.inner_leaves())
    if default.keyword == "none" and not (is_reported and ctx.diagnostics.has_errors):
        advice = f"default(none) is here; add private({name}) or shared({name})"
        message = f"'{name}' has no data-sharing attribute"
        # Codes that gfortran builds leave out what only the bounds of a combined loop use.
        is_excused = combined and _is_only_in_bounds(node, variable)
        report = partial(ctx.diagnostics.warning, "openmp") if is_excused else ctx.diagnostics.error
        report(loc, message, [(default.loc, advice)])
    if attribute is Attribute.PRIVATE and combined and _is_in_bounds(node, variable):
        attribute = Attribute.FIRSTPRIVATE
    return Sharing(loc, variable, attribute, Reason.IMPLICIT, f"of default({default.keyword})")
