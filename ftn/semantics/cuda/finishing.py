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

_Faults = Iterator[tuple[Location, str]]
_MOST_STATIC_SHARED = 48 << 10


def finish(ctx: Context) -> None:
    for procedure in routines.all_procedures(ctx.unit):
        execution = (procedure.host or procedure).execution
        faults = [*_call_faults(procedure, ctx), *_declaration_faults(procedure)]
        if execution not in (None, "both"):
            faults += _access_faults(procedure.body or [])
        for loc, message in faults:
            ctx.diagnostics.error(loc, message)
        if tree.is_kernel(procedure):
            _save_on_device(procedure)
        elif not (execution or "routine" in procedure.marks):
            transfers.make_explicit(procedure, ctx)


def _save_on_device(kernel: tree.Procedure) -> None:
    for variable in accesses.written(kernel.body or []):
        if variable.save and variable.residence is None and tree.is_local_to(variable, kernel):
            variable.residence = "device"


def _call_faults(procedure: tree.Procedure, ctx: Context) -> _Faults:
    execution, options = (procedure.host or procedure).execution, ctx.options
    # With directives, any procedure may turn out to be called by a kernel.
    has_directives = options.openacc or options.openmp or options.do_concurrent == "device"
    launched = set()
    for node in tree.walk(procedure.body or [], opaque=Compute):
        if isinstance(node, Launch):
            launched.add(node.call)
        elif isinstance(node, Compute) and execution:
            yield node.loc, "a compute construct cannot be in device code"
        elif isinstance(node, tree.Call) and node not in launched:
            callee = node.procedure
            if tree.is_kernel(callee):
                yield node.loc, f"'{callee.name}' is a kernel, so its call needs <<<grid, block>>>"
            elif callee.execution == "device" and not (execution or has_directives):
                advice = "give it attributes(host, device)"
                yield node.loc, f"'{callee.name}' is only for device code; {advice}"


def _declaration_faults(procedure: tree.Procedure) -> _Faults:
    variables = procedure.inner.variables if procedure.inner else []
    for variable in () if (procedure.host or procedure).execution else variables:
        for use in accesses.accesses(tree.specification_expressions(variable)):
            if tree.is_on_device(use.designator):
                yield use.designator.loc, "a declaration in host code cannot use device data"
    shared = [each for each in variables if each.residence == "shared" and not each.dummy]
    if sum(tree.storage_size(each) or 0 for each in shared) > _MOST_STATIC_SHARED:
        advice = "for more, give the bytes in the chevrons"
        yield shared[-1].loc, f"a block has 48 KiB for shared data of constant size; {advice}"
    if not tree.is_kernel(procedure):
        return
    if procedure.internals or procedure.entries or procedure.host:
        yield procedure.loc, "a kernel cannot be internal, or have ENTRY or internal procedures"
    for dummy in procedure.dummies:
        if tree.has_form(dummy, tree.ArrayForm.ASSUMED_RANK):
            yield dummy.loc, "an argument of a kernel cannot have assumed rank"
        elif dummy.value and tree.storage_size(dummy) is None:
            yield dummy.loc, "a VALUE argument of a kernel must have a constant size"


def _access_faults(body: list[tree.Stmt]) -> _Faults:
    """Of device code: one for each variable."""
    targets = {node.target for node in tree.walk(body) if isinstance(node, tree.Assign)}
    found: dict[tree.Variable, tuple[Location, str]] = {}
    for designator, variable, _, _ in accesses.accesses(body):
        is_on_host = not (tree.is_resident(variable) or "device" in variable.marks)
        if variable.residence == "constant" and designator in targets:
            complaint = "is constant, so only the host can set it"
        elif is_on_host and tree.is_global(variable):
            complaint = "is in the host's memory; declare it device, managed or constant"
        else:
            continue
        found.setdefault(variable, (designator.loc, f"'{variable.name}' {complaint}"))
    yield from found.values()
