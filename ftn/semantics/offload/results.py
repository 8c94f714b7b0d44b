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

_WITHOUT_HOST_CALLS = Compute | tree.DoConcurrent


def forward(procedure: tree.Procedure, suspects_unknown: bool) -> None:
    """With `suspects_unknown`, which is for files that offload, code that cannot be seen is taken
    to have kernels, and scalars are passed on too."""
    if procedure.execution:
        return
    for internal in procedure.internals:
        forward(internal, suspects_unknown)
    exposed = _exposed(procedure) if suspects_unknown else set()

    def is_suspect(target: tree.Expr) -> bool:
        """Unknown functions are too many, and too small, to be asked about for each scalar."""
        variable = tree.base_variable(target)
        is_own = variable and tree.is_local_to(variable, procedure) and not variable.dummy
        is_exposed = variable in exposed or not is_own or _is_aggregate(target)
        return suspects_unknown and is_exposed

    def visit(body: list[tree.Stmt]) -> None:
        for position, each in enumerate(body):
            if isinstance(each, tree.Assign) and (suspects_unknown or _is_aggregate(each.target)):
                calls = tree.calls_in(each.value)
                if any(_may_offload(call, is_suspect(each.target)) for call in calls):
                    body[position] = ForwardedAssign(each.loc, each.target, each.value)
            elif isinstance(each, Compute | Data):
                is_update = isinstance(each, Data) and each.action == "update"
                for item in each.maps:
                    _admit_result(item, is_update)
            for block in () if isinstance(each, _WITHOUT_HOST_CALLS) else blocks(each):
                visit(block)

    visit(procedure.body or [])


def _exposed(procedure: tree.Procedure) -> set[tree.Variable]:
    """The procedure's own variables that a directive or a callee may have put on a device."""
    found: set[tree.Variable] = set()
    for each in (procedure, *procedure.internals):
        for node in tree.walk(each.body or []):
            if isinstance(node, Data):
                found.update(maps.root_of(item.object) for item in node.maps)
            elif isinstance(node, tree.CallStmt):
                found.update(tree.variables_in(node.call))
    variables = procedure.inner.variables if procedure.inner else ()
    return found | {each for each in variables if each.marks or each.target or each.storage}


def _is_aggregate(expr: tree.Expr) -> bool:
    return bool(expr.shape) or not expr.type.is_trivial


def _may_offload(call: tree.Call, suspects_unknown: bool) -> bool:
    if call.procedure.elemental or tree.is_pointer(call):
        return False
    summary = summaries.of(Callee(call.procedure, call, call.callee is not None))
    return summary.has_kernels or (suspects_unknown and not summary.is_complete)


def _admit_result(item: Map, is_update: bool) -> None:
    """`present(r)` of a result means the variable that the caller assigns it to."""
    variable = maps.root_of(item.object)
    if variable.result and not variable.pointer and "present" in item.flags:
        item.flags.remove("present")
        item.flags += ["if_present"] if is_update else ["to", "from"]
