"""Local variables that a procedure puts on the device leave it when they cease to exist.

Otherwise the next variable at the same host address would seem present, with the old one's data.
"""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Data, Map

_ENTERING_ROUTINES = ("pyf_acc_copyin", "pyf_acc_create")


def _entered(body: list[tree.Stmt]) -> Iterator[tree.Expr]:
    for node in tree.walk(body):
        if isinstance(node, Data) and node.name == "enter data":
            yield from (each.object for each in node.maps)
        elif isinstance(node, tree.Call) and node.procedure.link_name.startswith(
            _ENTERING_ROUTINES
        ):
            yield from filter(None, node.arguments[:1])


def release_locals(procedure: tree.Procedure) -> None:
    for internal in procedure.internals:
        release_locals(internal)
    if procedure.is_main or procedure.inner is None:
        return
    items = [item for item in _entered(procedure.body or []) if maps.is_direct(item)]
    leaving = []
    for variable, loc in {tree.base_variable(item): item.loc for item in items}.items():
        if variable is None or variable.scope is not procedure.inner:
            continue
        outlives = variable.dummy or variable.result or variable.save or variable.pointer
        if not (outlives or variable.parameter or variable.storage or variable.cray_pointer):
            leaving.append(Map(loc, tree.reference(variable, loc), ["delete", "implicit"]))
    if leaving:
        node = Data(leaving[0].loc, "acc", "return", action="exit", maps=leaving)
        procedure.inner.directives.append(node)
