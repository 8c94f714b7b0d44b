"""The items of data clauses, in either language."""

from collections.abc import Collection
from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, references
from ftn.semantics.directives.nodes import Attribute, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Map
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# The names of a designator, from left to right.
Path = tuple[tree.Variable, ...]
# The marks of a variable whose descriptor may be on the device.
DESCRIPTOR_MARKS = ("device", "reassociated")


def root_of(expr: tree.Expr) -> tree.Variable:
    variable = tree.base_variable(expr)
    assert variable is not None
    return variable


def is_direct(expr: tree.Expr) -> bool:
    """Whether it is part of its variable's own storage, not reached through a component."""
    components = tree.path_of(expr)[1:]
    return not any(component.pointer or component.allocatable for component in components)


def is_c_pointer(variable: tree.Variable) -> bool:
    derived = variable.type.derived
    return derived is not None and derived.name == "c_ptr" and variable.array is None


def without_constants(clause: syntax.Clause, ctx: Context) -> syntax.Clause:
    """A named constant is on every device already."""

    def is_constant(item: syntax.Expr) -> bool:
        name = syntax.base_name(item)
        symbol = name and ctx.lookup(name.name, name.loc)
        return isinstance(symbol, tree.Variable) and symbol.parameter

    return replace(clause, arguments=[each for each in clause.arguments if not is_constant(each)])


def items(clause: syntax.Clause, flags: Collection[str], ctx: Context) -> list[Map]:
    clause = without_constants(clause, ctx)
    if "iterator" in clauses.modifier_names(clause):
        typed = clauses.typed(clause, ctx)
        objects, iterators = typed.expressions, typed.iterators
    else:
        objects, iterators = clauses.objects(clause, ctx), []
    found = [Map(item.loc, item, list(flags), iterators=iterators) for item in objects]
    for each in found:
        _check_item(each.object, clause.name)
        _check_size(each, clause.name, ctx)
    return found


def _check_item(item: tree.Expr, clause: str) -> None:
    if tree.base_variable(item) is None:
        raise CompileError(item.loc, f"an item of '{clause}' must be a variable")
    if tree.has_vector_subscript(item):
        raise CompileError(item.loc, f"an item of '{clause}' cannot have a vector subscript")
    if root_of(item).type.category is tree.Category.PROCEDURE:
        raise CompileError(item.loc, f"an item of '{clause}' cannot be a procedure")
    if "groupprivate" in root_of(item).marks:
        raise CompileError(item.loc, f"an item of '{clause}' cannot be groupprivate")
    if root_of(item).threadprivate and clause in ("map", "to", "from"):
        raise CompileError(item.loc, f"an item of '{clause}' cannot be threadprivate")


def _check_size(item: Map, clause: str, ctx: Context) -> None:
    """Codes name an assumed-size array in `copyin` where they know it to be present."""
    whole = tree.whole_object(item.object)
    only_looks = "present" in item.flags or "if_present" in item.flags
    if whole is None or only_looks or not tree.has_form(whole, tree.ArrayForm.ASSUMED_SIZE):
        return
    unknown, advice = f"the size of '{whole.name}' is unknown", f"give '{clause}' a section of it"
    if clause != "copyin":
        raise CompileError(item.loc, f"{unknown}; {advice}")
    ctx.diagnostics.warning(
        "openmp", item.loc, f"{unknown}, so it must be present already; {advice}"
    )
    item.flags = ["present"]


def whole_variables(clause: syntax.Clause, ctx: Context) -> dict[tree.Variable, Location]:
    """Of a clause to which subscripts mean nothing."""
    found = {}
    for item in clauses.objects(clause, ctx):
        if not isinstance(item, tree.VariableRef):
            raise CompileError(item.loc, f"an item of '{clause.name}' must be a whole variable")
        found[item.variable] = item.loc
    return found


def share(
    node: Compute, variable: tree.Variable, loc: Location, attribute: Attribute, why: str
) -> None:
    node.sharing[variable] = Sharing(loc, variable, attribute, Reason.IMPLICIT, why)


def note_explicit(node: Compute, variable: tree.Variable, loc: Location, clause: str) -> None:
    entry = Sharing(loc, variable, Attribute.MAPPED, Reason.EXPLICIT, f"it is in '{clause}'")
    node.sharing.setdefault(variable, entry)


def implied(variable: tree.Variable, loc: Location, flags: Collection[str]) -> Map:
    """Of an assumed-size array nothing can be copied, so it must be present."""
    if tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE) and "if_present" not in flags:
        flags = ["present"]
    return Map(loc, tree.reference(variable, loc), [*flags, "implicit"])


def used_variables(node: Compute) -> dict[tree.Variable, Location]:
    sections = [entry.section for entry in node.sharing.values() if entry.section is not None]
    return references.free_variables([*node.body, *sections])


def covered_variables(node: Compute) -> set[tree.Variable]:
    """Those whose own storage, or a part of it, some clause maps."""
    return {root_of(each.object) for each in node.maps if is_direct(each.object)}
