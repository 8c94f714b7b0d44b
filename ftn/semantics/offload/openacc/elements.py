"""Warns of `copyin(a(n,n))`, which names one element, where a kernel uses more of the array."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, affine
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.offload.maps import Path
from ftn.semantics.offload.nodes import Compute, Data, Map
from ftn.semantics.offload.routines import all_procedures
from ftn.support.diagnostics import Diagnostics

_ONLY_LOOKS = {"present", "if_present", "pointer", "implicit"}


def _is_element(item: tree.Expr) -> bool:
    is_part = isinstance(item, tree.VariableRef | tree.ComponentRef) and bool(item.subscripts)
    return is_part and not item.rank


def _creating(node: Compute | Data) -> Iterator[Map]:
    if node.language == "acc" and (isinstance(node, Compute) or node.action in ("region", "enter")):
        yield from (each for each in node.maps if _ONLY_LOOKS.isdisjoint(each.flags))


def check(unit: tree.Unit, diagnostics: Diagnostics) -> None:
    inside = [
        each for procedure in all_procedures(unit) for each in statements(procedure.body or [])
    ]
    directives = [each for each in inside if isinstance(each, Compute | Data)]
    named: dict[Path, list[Map]] = {}
    for node in directives:
        for each in _creating(node):
            named.setdefault(tree.path_of(each.object), []).append(each)
    # Several clauses, or one in a loop, may put the elements on the device one by one.
    indices = {each.range.variable for each in inside if isinstance(each, tree.Do)}
    lone = {
        path: items[0]
        for path, items in named.items()
        if all(_is_element(each.object) for each in items)
        and len({affine.structure(each.object) for each in items}) == 1
        and indices.isdisjoint(tree.variables_in(items[0].object))
    }
    for node in directives if lone else ():
        for use in accesses.accesses(node.body) if isinstance(node, Compute) else ():
            item = lone.get(path := tree.path_of(use.designator))
            if item and affine.structure(use.designator) != affine.structure(item.object):
                del lone[path]
                name = path[-1].name
                message = f"this names one element of '{name}'; for the whole array, write '{name}'"
                notes = [(use.designator.loc, "a kernel uses more of it here")]
                diagnostics.warning("openacc", item.loc, message, notes)
