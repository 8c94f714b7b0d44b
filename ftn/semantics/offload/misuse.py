"""Sequences of OpenMP directives that are invalid, although each is valid by itself.

Only a procedure's own variables are judged, since no other code can have mapped or freed them.
"""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.offload.nodes import Compute, Data, Map
from ftn.support.diagnostics import Diagnostics


def check(procedure: tree.Procedure, diagnostics: Diagnostics) -> None:
    body = procedure.body or []
    if procedure.internals:
        return
    for statement in body:
        if isinstance(statement, Data) and statement.name == "target data":
            _check_nested_maps(statement, procedure, diagnostics)
        elif isinstance(statement, Directive) and statement.name == "allocators":
            _check_allocator_lasts(statement, procedure, diagnostics)


def _is_own(variable: tree.Variable, procedure: tree.Procedure) -> bool:
    is_shared = variable.dummy or variable.result or variable.pointer or variable.marks
    return variable.scope is procedure.inner and not (is_shared or tree.is_static(variable))


def _section(item: tree.Expr) -> range | None:
    """The constant subscripts of `a(1:4)`."""
    match item:
        case tree.VariableRef(subscripts=[tree.Triplet(stride=None) as triplet]):
            lower, upper = tree.constant_int(triplet.lower), tree.constant_int(triplet.upper)
            return None if lower is None or upper is None else range(lower, upper + 1)
    return None


def _check_nested_maps(region: Data, procedure: tree.Procedure, diagnostics: Diagnostics) -> None:
    for outer in region.maps if not region.clauses else ():
        array, mapped = tree.base_variable(outer.object), _section(outer.object)
        if array is None or not mapped or not _is_own(array, procedure):
            continue
        for inner, target in _maps_of(array, region):
            is_invalid = _conflicts(inner, target, mapped)
            if is_invalid and not _may_be_present(array, region, procedure):
                message = f"this section is not within the part of '{array.name}' that is mapped"
                diagnostics.error(inner.loc, message, [(outer.loc, "that is mapped here")])


def _conflicts(item: Map, target: Compute, mapped: range) -> bool:
    """It overlaps the mapped part and goes beyond it, or its name must reach both parts."""
    wanted, name = _section(item.object), tree.base_variable(item.object)
    if not wanted or (wanted[0] in mapped and wanted[-1] in mapped):
        return False
    uses = (each for each in tree.walk(target.body) if isinstance(each, tree.VariableRef))
    indices = (tree.constant_int(s) for u in uses if u.variable is name for s in u.subscripts or ())
    overlaps = wanted.start < mapped.stop and mapped.start < wanted.stop
    return overlaps or any(index is not None and index in mapped for index in indices)


def _maps_of(array: tree.Variable, region: Data) -> Iterator[tuple[Map, Compute]]:
    """In the region's first `target`, also through a pointer that has just been set to it."""
    names: set[tree.Variable | None] = {array}
    for statement in region.body:
        if isinstance(statement, Compute) and not statement.clauses:
            named = (each for each in statement.maps if tree.base_variable(each.object) in names)
            yield from ((each, statement) for each in named)
        if not isinstance(statement, tree.PointerAssign) or statement.lower:
            return
        if tree.whole_object(statement.value) is not array:
            return
        names.add(tree.whole_object(statement.target))


def _may_be_present(array: tree.Variable, region: Data, procedure: tree.Procedure) -> bool:
    """Whether anything but an assignment names it outside the region."""
    others = (s for s in procedure.body or () if s is not region and not isinstance(s, tree.Assign))
    return array in tree.variables_in(others)


def _check_allocator_lasts(
    node: Directive, procedure: tree.Procedure, diagnostics: Diagnostics
) -> None:
    body = procedure.body or []
    for clause in node.clauses:
        allocator = tree.variables_in(clause.modifiers.get("allocator", ()))
        objects = [v for v in tree.variables_in(clause.expressions) if _is_own(v, procedure)]
        for later in body[body.index(node) + 1 :] if len(allocator) == 1 and objects else ():
            call = later.call if isinstance(later, tree.CallStmt) else None
            named = tree.variables_in(later)
            if isinstance(call, tree.Call) and call.procedure.name == "omp_destroy_allocator":
                if named == allocator:
                    message = f"deallocate '{objects[0].name}' before destroying its allocator"
                    diagnostics.error(later.loc, message, [(node.loc, "it is allocated here")])
                    break
            elif not isinstance(later, tree.Assign) or allocator[0] in named:
                break
