"""The data-sharing clauses, and what each forbids."""

from collections.abc import Sequence

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, inductions, reductions, requirements
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    Reason,
    Sharing,
)
from ftn.semantics.expressions.definability import why_not_definable
from ftn.semantics.tree import ArrayForm, Category
from ftn.support.diagnostics import AlreadyReportedError, CompileError

ATTRIBUTES = {attribute.value: attribute for attribute in Attribute} | {
    "lastprivate": Attribute.PRIVATE,
    "induction": Attribute.LINEAR,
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
        for argument in clause.arguments if clause.name in ATTRIBUTES else ():
            with ctx.diagnostics.recovering():
                for item in clauses.members(argument, ctx):
                    _enter(node, _explicit(node, clause, item, ctx), clause.name)
    for clause in written:
        if clause.name == "allocate":
            with ctx.diagnostics.recovering():
                _add_allocators(node, clause, ctx)
    return [each for each in written if each.name not in ATTRIBUTES and each.name != "allocate"]


def _explicit(node: Directive, clause: syntax.Clause, item: tree.Expr, ctx: Context) -> Sharing:
    """A variable whose clause has an error counts as shared, so that no more errors follow."""
    with ctx.diagnostics.recovering():
        return _checked(node, clause, item, ctx)
    variable = tree.base_variable(item)
    if variable is None or variable in node.sharing:
        raise AlreadyReportedError
    return Sharing(item.loc, variable, Attribute.SHARED, Reason.EXPLICIT, "its clause has an error")


def _checked(node: Directive, clause: syntax.Clause, item: tree.Expr, ctx: Context) -> Sharing:
    attribute = ATTRIBUTES[clause.name]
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
        is_mapped = attribute is Attribute.IN_REDUCTION and "target" in node.name
        may_reallocate = tree.is_allocatable(item) and not is_mapped
        entry.operator = reductions.find(
            clause.modifiers[-1], item, node.language, may_reallocate, ctx
        )
        entry.has_private_original = _original_is_private(clause)
    if clause.name == "induction":
        entry.induction, entry.step = inductions.find(clause, item, ctx)
    elif attribute is Attribute.LINEAR:
        if any(word in ("ref", "uval") for word in words):
            raise CompileError(clause.loc, "'ref' and 'uval' are only for 'declare simd'")
        steps = clauses.modifiers(clause, ctx).get("step")
        entry.step = steps[0] if steps else tree.integer_constant(1)
    if problem := _objection(node, entry, ctx):
        raise CompileError(item.loc, f"'{variable.name}' cannot be in '{clause.name}': {problem}")
    return entry


def _original_is_private(clause: syntax.Clause) -> bool | None:
    for modifier in clause.modifiers[:-1]:
        if modifier.name == "original":
            word = getattr(modifier.arguments[0], "name", None)
            if word not in ("default", "private", "shared") or len(modifier.arguments) > 1:
                raise CompileError(modifier.loc, "'original' takes default, private or shared")
            return None if word == "default" else word == "private"
    return None


def _objection(node: Directive, entry: Sharing, ctx: Context) -> str | None:
    variable, attribute = entry.variable, entry.attribute
    if variable.threadprivate:
        return "it is threadprivate"
    if "groupprivate" in variable.marks:
        return "it is groupprivate"
    if variable.cray_pointer:
        return "it is a Cray pointee, which follows its pointer"
    if attribute is Attribute.SHARED:
        return None
    if variable.selector and node.language == "omp" and node.name != "do concurrent":
        return "it is an associate name, which stays associated with its selector"
    if tree.has_form(variable, ArrayForm.ASSUMED_RANK):
        return "it has assumed rank"
    if tree.has_form(variable, ArrayForm.ASSUMED_SIZE) and entry.section is None:
        return "it has assumed size"
    if entry.section and not _is_dense(entry.section):
        return "the section is not contiguous"
    is_across_teams = node.name == "distribute" or node.clause("distribute")
    in_teams = any(isinstance(each, Directive) and each.name == "teams" for each in ctx.constructs)
    if entry.induction and is_across_teams and not in_teams:
        return "an orphaned 'distribute' is not supported"
    if entry.induction and (variable.pointer or variable.array):
        return "it is a pointer" if variable.pointer else "induction of arrays is not supported"
    if (
        attribute is Attribute.LINEAR
        and not entry.induction
        and (variable.pointer or variable.type.category is not Category.INTEGER)
    ):
        return "it is a pointer" if variable.pointer else "it is not an integer"
    if entry.modifier and not _allows_modifier(node, entry.modifier):
        return f"'{entry.modifier}' is not allowed on this construct"
    if entry.modifier == "conditional" and not tree.is_trivial_scalar(variable):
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
    if node.language == "acc" and _merge_repeated(node, earlier, entry):
        return
    first, last = (entry, earlier) if earlier.last else (earlier, entry)
    is_pair = first.attribute is Attribute.FIRSTPRIVATE and last.attribute is Attribute.PRIVATE
    if not (is_pair and last.last and not first.last):
        message = f"'{entry.variable.name}' is already in a data-sharing clause"
        raise CompileError(entry.loc, message, [(earlier.loc, "it is listed here")])
    earlier.attribute, earlier.last, earlier.modifier = Attribute.FIRSTPRIVATE, True, last.modifier
    earlier.why = "it is in 'firstprivate' and 'lastprivate' clauses"


def _merge_repeated(node: Directive, earlier: Sharing, entry: Sharing) -> bool:
    """OpenACC codes list a variable twice, or in `private` as well as a clause that says more."""
    plain, other = (entry, earlier) if entry.attribute is Attribute.PRIVATE else (earlier, entry)
    is_same = (earlier.attribute, earlier.operator) == (entry.attribute, entry.operator)
    if earlier.section or entry.section or not (is_same or plain.attribute is Attribute.PRIVATE):
        return False
    node.sharing[entry.variable] = other
    return True


def _add_allocators(node: Directive, clause: syntax.Clause, ctx: Context) -> None:
    given = clauses.modifiers(clause, ctx)
    if "allocator" not in given:
        requirements.check_allocator(clause.loc, ctx)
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
        if clause.name in ATTRIBUTES and clause.name != "shared"
        for item in clauses.objects(clause, ctx)
    }
    for clause in source.clauses:
        for item in clauses.objects(clause, ctx) if clause.name == "allocate" else ():
            if tree.base_variable(item) not in private:
                message = "an item of 'allocate' must be in a privatizing clause of its directive"
                raise CompileError(item.loc, message)
