"""Function results that are computed on a device.

    !$acc data copy(x)
    x = f(y)                ! f sets its result in a kernel
    !$acc end data

Codes expect the device's x to get the value, as it does where a compiler gives x itself to f as the
storage for its result. Here a result has storage of its own, so the assignment passes the value on.
"""

from ftn.semantics import tree
from ftn.semantics.analysis import summaries
from ftn.semantics.analysis.callees import Callee
from ftn.semantics.analysis.nesting import blocks
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Compute, Data, ForwardedAssign, Map

_WITHOUT_HOST_CALLS = Compute | tree.DoConcurrent | tree.Forall | tree.Where


def forward(procedure: tree.Procedure, suspects_unknown: bool) -> None:
    """With `suspects_unknown`, which is for files that offload, code that cannot be seen is taken
    to have kernels, and scalars are passed on too."""
    for internal in procedure.internals:
        forward(internal, suspects_unknown)
    _visit(procedure.body or [], suspects_unknown)


def _visit(body: list[tree.Stmt], suspects_unknown: bool) -> None:
    for position, each in enumerate(body):
        if isinstance(each, tree.Assign) and _is_forwarded(each.target, suspects_unknown):
            is_suspect = suspects_unknown and _is_aggregate(each.target)
            if any(_may_offload(call, is_suspect) for call in tree.calls_in(each.value)):
                body[position] = ForwardedAssign(each.loc, each.target, each.value)
        elif isinstance(each, Compute | Data):
            for item in each.maps:
                _admit_result(item, is_update=isinstance(each, Data) and each.action == "update")
        for block in () if isinstance(each, _WITHOUT_HOST_CALLS) else blocks(each):
            _visit(block, suspects_unknown)


def _is_aggregate(expr: tree.Expr) -> bool:
    return bool(expr.shape or expr.type.derived)


def _is_forwarded(expr: tree.Expr, scalars_too: bool) -> bool:
    """An array, a structure or a number, all of whose value is in its own storage."""
    derived = expr.type.derived
    is_deep = derived and any(each.allocatable for each in tree.owned_components(derived))
    is_sized = _is_aggregate(expr) or (scalars_too and expr.type.is_trivial)
    return is_sized and not (is_deep or expr.type.polymorphic)


def _may_offload(call: tree.Call, suspects_unknown: bool) -> bool:
    """Unknown scalar functions are too many, and too small, to be asked about at each call."""
    if call.procedure.elemental or tree.is_pointer(call):
        return False
    suspects_unknown &= _is_aggregate(call)
    summary = summaries.of(Callee(call.procedure, call, call.callee is not None))
    return summary.has_kernels or (suspects_unknown and not summary.is_complete)


def _admit_result(item: Map, is_update: bool) -> None:
    """`present(r)` of a result means the variable that the caller assigns it to."""
    variable = maps.root_of(item.object)
    if variable.result and not variable.pointer and "present" in item.flags:
        item.flags.remove("present")
        item.flags += ["if_present"] if is_update else ["to", "from"]
