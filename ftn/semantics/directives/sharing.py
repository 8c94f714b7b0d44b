"""Each variable's data-sharing attribute on each construct, decided once, with the reason."""

from collections.abc import Sequence

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, reductions, references, regions
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    LoopNest,
    Reason,
    Sharing,
)
from ftn.semantics.expressions.definability import why_not_definable
from ftn.semantics.tree import ArrayForm, Category, Variable
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.source import Location

_ATTRIBUTES = {attribute.value: attribute for attribute in Attribute} | {
    "lastprivate": Attribute.PRIVATE
}
_REDUCING = (Attribute.REDUCTION, Attribute.IN_REDUCTION, Attribute.TASK_REDUCTION)
# The constructs that allow each modifier.
_MODIFIED = {
    "conditional": ("do", "simd", "sections"),
    "inscan": ("do", "simd"),
    "task": ("parallel", "do", "sections", "scope"),
}


def add_explicit(
    node: Directive, written: Sequence[syntax.Clause], ctx: Context
) -> list[syntax.Clause]:
    """Enter the data-sharing clauses, and give back the others."""
    for clause in written:
        for argument in clause.arguments if clause.name in _ATTRIBUTES else ():
            with ctx.diagnostics.recovering():
                for item in clauses.members(argument, ctx):
                    _enter(node, _explicit(node, clause, item, ctx), clause.name)
    for clause in written:
        if clause.name == "allocate":
            with ctx.diagnostics.recovering():
                _add_allocators(node, clause, ctx)
    return [each for each in written if each.name not in _ATTRIBUTES and each.name != "allocate"]


def _explicit(node: Directive, clause: syntax.Clause, item: tree.Expr, ctx: Context) -> Sharing:
    """A variable whose clause has an error counts as shared, so that no more errors follow."""
    with ctx.diagnostics.recovering():
        return _checked(node, clause, item, ctx)
    variable = tree.base_variable(item)
    if variable is None or variable in node.sharing:
        raise AlreadyReportedError
    return Sharing(item.loc, variable, Attribute.SHARED, Reason.EXPLICIT, "its clause has an error")


def _checked(node: Directive, clause: syntax.Clause, item: tree.Expr, ctx: Context) -> Sharing:
    attribute = _ATTRIBUTES[clause.name]
    allows_section = attribute in _REDUCING or node.language == "acc"
    if allows_section and isinstance(item, tree.VariableRef):
        variable, section = item.variable, item if item.subscripts else None
    else:
        variable, section = clauses.whole_variable(item, clause.name), None
    why = f"it is in a '{clause.name}' clause"
    entry = Sharing(item.loc, variable, attribute, Reason.EXPLICIT, why, section=section)
    entry.last = clause.name == "lastprivate"
    words = clauses.modifier_names(clause)
    entry.modifier = next((w for w in _MODIFIED if w in words), None)
    if attribute in _REDUCING:
        may_reallocate = attribute is Attribute.REDUCTION and entry.modifier is None
        may_reallocate &= "taskloop" not in node.name and tree.is_allocatable(item)
        entry.operator = reductions.find(
            clause.modifiers[-1], item, node.language, may_reallocate, ctx
        )
    if attribute is Attribute.LINEAR:
        if any(word in ("ref", "uval") for word in words):
            raise CompileError(clause.loc, "'ref' and 'uval' are only for 'declare simd'")
        steps = clauses.modifiers(clause, ctx).get("step")
        entry.step = steps[0] if steps else tree.integer_constant(1)
    if problem := _objection(node, entry, ctx):
        raise CompileError(item.loc, f"'{variable.name}' cannot be in '{clause.name}': {problem}")
    return entry


def _objection(node: Directive, entry: Sharing, ctx: Context) -> str | None:
    variable, attribute = entry.variable, entry.attribute
    if variable.threadprivate:
        return "it is threadprivate"
    if variable.cray_pointer:
        return "it is a Cray pointee, which follows its pointer"
    if attribute is Attribute.SHARED:
        return None
    if tree.has_form(variable, ArrayForm.ASSUMED_RANK):
        return "it has assumed rank"
    if tree.has_form(variable, ArrayForm.ASSUMED_SIZE) and entry.section is None:
        return "it has assumed size"
    if entry.section and not _is_dense(entry.section):
        return "the section is not contiguous"
    is_scalar = variable.array is None and variable.type.category <= Category.COMPLEX
    if attribute is Attribute.LINEAR and (
        variable.pointer or variable.type.category is not Category.INTEGER
    ):
        return "it is a pointer" if variable.pointer else "it is not an integer"
    if entry.modifier and not _allows_modifier(node, entry.modifier):
        return f"'{entry.modifier}' is not allowed on this construct"
    if entry.modifier == "conditional" and not is_scalar:
        return "'conditional' needs a scalar number or logical"
    is_written = entry.last or attribute in (*_REDUCING, Attribute.LINEAR)
    if is_written:
        whole = tree.reference(variable, entry.loc)
        if reason := why_not_definable(whole, ctx, variable.pointer and entry.last):
            return reason
    return None


def _allows_modifier(node: Directive, modifier: str) -> bool:
    if node.clause("simd" if modifier == "task" else "distribute"):
        return False
    return node.name in _MODIFIED[modifier]


def _is_dense(section: tree.Expr) -> bool:
    assert isinstance(section, tree.VariableRef)
    return not tree.has_vector_subscript(section) and all(
        each.stride is None or tree.constant_int(each.stride) in (1, None)
        for each in section.subscripts or ()
        if isinstance(each, tree.Triplet)
    )


def _enter(node: Directive, entry: Sharing, clause: str) -> None:
    earlier = node.sharing.setdefault(entry.variable, entry)
    # The results of ENTRY points may be one variable under several names.
    if earlier is entry or (entry.variable.result and earlier.why == entry.why):
        return
    first, last = (entry, earlier) if earlier.last else (earlier, entry)
    is_pair = first.attribute is Attribute.FIRSTPRIVATE and last.attribute is Attribute.PRIVATE
    if not (is_pair and last.last and not first.last):
        message = f"'{entry.variable.name}' is already in a data-sharing clause"
        raise CompileError(entry.loc, message, [(earlier.loc, "it is listed here")])
    earlier.attribute, earlier.last, earlier.modifier = Attribute.FIRSTPRIVATE, True, last.modifier
    earlier.why = "it is in 'firstprivate' and 'lastprivate' clauses"


def _add_allocators(node: Directive, clause: syntax.Clause, ctx: Context) -> None:
    given = clauses.modifiers(clause, ctx)
    for item in clauses.objects(clause, ctx):
        entry = node.sharing.get(clauses.whole_variable(item, "allocate"))
        if entry is not None and entry.has_copy:
            entry.allocator = given.get("allocator", [tree.integer_constant(0)])[0]
            entry.alignment = tree.constant_int(given.get("align", [None])[0]) or 0


def check_allocated(source: syntax.Directive, ctx: Context) -> None:
    """The items of `allocate` must be private on some leaf of their directive."""
    private = {
        tree.base_variable(item)
        for clause in source.clauses
        if clause.name in _ATTRIBUTES and clause.name != "shared"
        for item in clauses.objects(clause, ctx)
    }
    for clause in source.clauses:
        for item in clauses.objects(clause, ctx) if clause.name == "allocate" else ():
            if tree.base_variable(item) not in private:
                message = "an item of 'allocate' must be in a privatizing clause of its directive"
                raise CompileError(item.loc, message)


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


def _inner_leaves(node: Directive) -> list[Directive]:
    found = []
    while node.body and isinstance(node.body[0], Directive) and node.body[0].loc == node.loc:
        node = node.body[0]
        found.append(node)
    return found


def _named_by_inner_leaves(node: Directive) -> set[Variable]:
    named: set[Variable] = set()
    for leaf in _inner_leaves(node):
        named.update(v for v, entry in leaf.sharing.items() if entry.reason is not Reason.IMPLICIT)
        arguments = [e for entry in leaf.sharing.values() for e in (entry.step, entry.allocator)]
        named.update(references.free_variables([*leaf.clauses, *filter(None, arguments)]))
    return named


def _is_in_bounds(node: Directive, variable: Variable) -> bool:
    nests = [leaf.body[0] for leaf in _inner_leaves(node) if leaf.body]
    ranges = [range for nest in nests if isinstance(nest, LoopNest) for range in nest.ranges]
    return variable in references.free_variables(ranges)


def _is_only_in_bounds(node: Directive, variable: Variable) -> bool:
    if not _is_in_bounds(node, variable):
        return False
    return variable not in references.free_variables(_inner_leaves(node)[-1].nest.body)


def _by_default(
    node: Directive, variable: Variable, loc: Location, combined: bool, ctx: Context
) -> Sharing:
    default = node.clause("default")
    if default is None:
        return Sharing(loc, variable, Attribute.SHARED, Reason.IMPLICIT, "no clause names it")
    attribute = _ATTRIBUTES.get(default.keyword or "", Attribute.SHARED)
    name = variable.name
    is_reported = combined and any(variable in leaf.sharing for leaf in _inner_leaves(node))
    if default.keyword == "none" and not (is_reported and ctx.diagnostics.has_errors):
        advice = f"default(none) is here; add private({name}) or shared({name})"
        message = f"'{name}' has no data-sharing attribute"
        # Codes that gfortran builds leave out what only the bounds of a combined loop use.
        is_excused = combined and _is_only_in_bounds(node, variable)
        report = ctx.diagnostics.warning if is_excused else ctx.diagnostics.error
        report(loc, message, [(default.loc, advice)])
    if attribute is Attribute.PRIVATE and combined and _is_in_bounds(node, variable):
        attribute = Attribute.FIRSTPRIVATE
    return Sharing(loc, variable, attribute, Reason.IMPLICIT, f"of default({default.keyword})")


def settle(statements: Sequence[tree.Stmt], ctx: Context, outer: Sequence[Directive] = ()) -> None:
    """Once the outermost construct is known: what depends on the attributes further out."""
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


def _is_team_wide(variable: Variable, outer: Sequence[Directive], ctx: Context) -> bool:
    for node in reversed(outer):
        entry = node.sharing.get(variable)
        if entry is None:
            if node.name in references.GENERATING:
                return variable.save
        elif entry.has_copy and entry.attribute is not Attribute.TASK_REDUCTION:
            return False
        elif node.name in ("parallel", "teams", "target"):
            return True
    scope = variable.scope
    if variable.save or tree.is_global(variable) or scope is None:
        return scope is not None
    is_hosts = scope.kind is tree.ScopeKind.PROCEDURE and scope is not ctx.unit_scope
    return is_hosts or scope.kind is tree.ScopeKind.PROGRAM
