"""What is checked and rewritten once a whole file of CUDA Fortran has been analyzed."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.context import Context
from ftn.semantics.cuda import transfers
from ftn.semantics.cuda.nodes import Launch
from ftn.semantics.offload import routines
from ftn.semantics.offload.nodes import Compute
from ftn.support.source import Location


def finish(ctx: Context) -> None:
    for procedure in routines.all_procedures(ctx.unit):
        for loc, message in _faults(procedure):
            ctx.diagnostics.error(loc, message)
        if not ((procedure.host or procedure).execution or "routine" in procedure.marks):
            transfers.make_explicit(procedure, ctx)


def _faults(procedure: tree.Procedure) -> Iterator[tuple[Location, str]]:
    execution, body = (procedure.host or procedure).execution, procedure.body or []
    for node in tree.walk(body):
        if isinstance(node, tree.CallStmt) and not isinstance(node, Launch):
            if isinstance(node.call, tree.Call) and tree.is_kernel(node.call.procedure):
                name = node.call.procedure.name
                yield node.call.loc, f"'{name}' is a kernel, so its call needs <<<grid, block>>>"
        elif execution and isinstance(node, Compute):
            yield node.loc, "a compute construct cannot be in device code"
    if tree.is_kernel(procedure) and (procedure.internals or procedure.entries or procedure.host):
        yield procedure.loc, "a kernel cannot be internal, or have ENTRY or internal procedures"
    for dummy in procedure.dummies if tree.is_kernel(procedure) else ():
        if tree.has_form(dummy, tree.ArrayForm.ASSUMED_RANK):
            yield dummy.loc, "an argument of a kernel cannot have assumed rank"
        elif dummy.value and tree.storage_size(dummy) is None:
            yield dummy.loc, "a VALUE argument of a kernel must have a constant size"
    for variable in procedure.inner.variables if procedure.inner and not execution else ():
        for use in accesses.accesses(tree.specification_expressions(variable)):
            if tree.is_on_device(use.designator):
                yield use.designator.loc, "a declaration in host code cannot use device data"
    if execution not in (None, "both"):
        yield from dict(_host_variables(body)).values()


def _host_variables(body: list[tree.Stmt]) -> Iterator[tuple[tree.Variable, tuple[Location, str]]]:
    for designator, variable, _, writes in reversed(list(accesses.accesses(body))):
        name, is_declared = variable.name, "device" in variable.marks
        if variable.residence == "constant" and writes and not variable.dummy:
            if any(isinstance(n, tree.Assign) and n.target is designator for n in tree.walk(body)):
                yield (
                    variable,
                    (designator.loc, f"'{name}' is constant, so only the host can set it"),
                )
        elif (
            tree.is_global(variable) and variable.residence in (None, "pinned") and not is_declared
        ):
            advice = "declare it device, managed or constant, or pass it as an argument"
            yield variable, (designator.loc, f"'{name}' is in the host's memory; {advice}")
