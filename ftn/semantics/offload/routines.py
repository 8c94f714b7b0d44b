"""The procedures that kernels may call. None needs a directive."""

from collections.abc import Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Reason
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Compute


def all_procedures(unit: tree.Unit) -> Iterator[tree.Procedure]:
    for procedure in unit.procedures:
        yield procedure
        yield from procedure.internals


def types_of(scope: tree.Scope) -> list[tree.DerivedType]:
    """Those that it defines."""
    named = (s.derived if isinstance(s, tree.Generic) else s for s in scope.names.values())
    return [each for each in named if isinstance(each, tree.DerivedType) and each.scope is scope]


def may_run_in_kernels(procedure: tree.Procedure) -> bool:
    """Compute constructs do not nest, but a DO CONCURRENT may stand anywhere."""
    if procedure.execution or "device" in procedure.marks or procedure.pure:
        return not tree.is_kernel(procedure)
    has_construct = any(isinstance(each, Compute) for each in statements(procedure.body or []))
    return not (procedure.is_main or has_construct)


def internal_callees(
    body: Sequence[tree.Stmt], caller: tree.Procedure | None
) -> list[tree.Procedure]:
    """Those that share a frame with the caller, and that the statements run, directly or not."""
    host = caller and (caller.host or caller)
    if host is None or host.is_main or not host.internals:
        return []
    found: dict[tree.Procedure, None] = {}
    pending = [body]
    while pending:
        for node in tree.walk(pending.pop()):
            callee = node.procedure if isinstance(node, tree.Call | tree.ProcedureRef) else None
            if callee and callee.host is host and callee not in found:
                found[callee] = None
                pending.append(callee.body or [])
    return list(found)


def _passed(bodies: list[tree.Stmt], internals: list[tree.Procedure]) -> list[tree.Procedure]:
    """Those that are arguments there. A pointer to one could outlast the statement."""
    nodes = list(tree.walk(bodies))
    named = {each.procedure for each in nodes if isinstance(each, tree.ProcedureRef)}
    values = (each.value for each in nodes if isinstance(each, tree.PointerAssign))
    kept = {each.procedure for each in values if isinstance(each, tree.ProcedureRef)}
    return [each for each in internals if each in named - kept]


def share_host_variables(
    node: Compute, caller: tree.Procedure | None
) -> list[tree.Variable | tree.Procedure]:
    """Maps the variables that the construct's callees take from their host, and lists them."""
    used: dict[tree.Variable, None] = {}
    changed: set[tree.Variable] = set()
    callees = internal_callees(node.body, caller)
    for procedure in callees:
        assert procedure.inner is not None and procedure.host is not None
        bounds = [e for v in procedure.inner.variables for e in tree.specification_expressions(v)]
        names = references.free_variables([*bounds, *(procedure.body or [])])
        used |= {v: None for v in names if tree.is_local_to(v, procedure.host)}
        changed |= accesses.written(procedure.body or [])
    hosted = [each for each in used if not tree.is_static(each)]
    for variable in hosted:
        _share(node, variable, variable in changed)
    bodies = [*node.body, *(statement for each in callees for statement in each.body or ())]
    return [*hosted, *_passed(bodies, callees)] if callees else []


def _share(node: Compute, variable: tree.Variable, is_changed: bool) -> None:
    entry = node.sharing.get(variable)
    if variable in node.fetched and is_changed:
        node.fetched.remove(variable)
        entry = None
    is_by_default = entry is not None and entry.reason is Reason.IMPLICIT
    if entry is None or (
        is_changed and is_by_default and entry.attribute is Attribute.FIRSTPRIVATE
    ):
        if tree.is_plain_scalar(variable) and not is_changed:
            maps.share(node, variable, node.loc, Attribute.FIRSTPRIVATE, "a callee reads it")
        else:
            maps.share(node, variable, node.loc, Attribute.MAPPED, "a callee uses it")
            node.maps.append(maps.implied(variable, node.loc, ["to"]))
    for each in node.maps if is_changed and variable.intent != "in" else ():
        if maps.root_of(each.object) is variable and {"implicit", "to"} <= set(each.flags):
            each.flags = [flag for flag in each.flags if flag not in ("from", "parameter")]
            each.flags.append("from")
