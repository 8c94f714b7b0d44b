"""CUDA Fortran's attributes of variables and procedures, and `ignore_tkr`."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.part import Declared, Part
from ftn.semantics.expressions.operands import analyze_value
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# Textures are cached reads of device data, and unified memory is managed memory to us.
_SAME_AS = {"texture": "device", "unified": "managed"}
_EXECUTIONS = {
    ("host",): None,
    ("global",): "global",
    ("grid_global",): "grid_global",
    ("device",): "device",
    ("device", "host"): "both",
}


def require_cuda(what: str, loc: Location, ctx: Context) -> None:
    if not ctx.options.cuda:
        raise CompileError(loc, f"{what} is CUDA Fortran; pass -cuda, or name the file .cuf")


def set_residence(variable: tree.Variable, attribute: syntax.Attribute, ctx: Context) -> None:
    require_cuda(attribute.name.upper(), attribute.loc, ctx)
    if variable.residence is not None:
        both = f"{variable.residence.upper()} and {attribute.name.upper()}"
        raise CompileError(variable.loc, f"'{variable.name}' cannot be both {both}")
    variable.residence = _SAME_AS.get(attribute.name, attribute.name)


def residence_faults(variable: tree.Variable, declared: Declared, ctx: Context) -> Iterator[str]:
    residence, procedure = variable.residence or "", ctx.procedure
    is_mutable = variable.allocatable or variable.pointer
    if residence == "shared" and not (procedure and procedure.execution):
        yield "can be SHARED only in a kernel or a device procedure"
    if residence in ("shared", "constant") and is_mutable:
        yield f"is {residence.upper()}, so it cannot be allocatable or a pointer"
    is_hosts_result = variable.result and not (procedure and procedure.execution)
    if is_hosts_result and residence in ("device", "constant") and not is_mutable:
        yield "is a result on the device, so it must be allocatable or a pointer"
    if residence == "shared" and (variable.save or variable.init):
        yield "is SHARED, so it cannot be saved or initialized"
    if "common" in declared.attributes and residence != "pinned":
        yield f"is {residence.upper()}, which is not supported in a common block; use a module"


def gather_ignore_checks(stmt: syntax.IgnoreChecks, part: Part) -> None:
    part.when_built.append(lambda: _ignore_checks(stmt, part))


def _ignore_checks(stmt: syntax.IgnoreChecks, part: Part) -> None:
    procedure = part.scope.procedure
    dummies = {dummy.name: dummy for dummy in procedure.dummies} if procedure else {}
    items = stmt.items or [("tkrdm", syntax.Name(stmt.loc, name)) for name in dummies]
    for letters, name in items:
        dummy = dummies.get(name.name)
        if dummy is None:
            message = f"'{name.name}' is no dummy argument, so 'ignore_tkr' has no effect on it"
            part.ctx.diagnostics.warning("argument-mismatch", name.loc, message)
        else:
            dummy.ignored += letters


def describe_procedure(procedure: tree.Procedure, node: syntax.Subprogram, ctx: Context) -> None:
    require_cuda(f"'{node.cuda[0].name}'", node.cuda[0].loc, ctx)
    given = [arg for prefix in node.cuda if prefix.name == "attributes" for arg in prefix.args]
    words = tuple(sorted({arg.name if isinstance(arg, syntax.Name) else "" for arg in given}))
    if words not in _EXECUTIONS:
        message = "expected attributes(global), (device), (host), (host, device) or (grid_global)"
        raise CompileError(node.cuda[0].loc, message)
    procedure.execution = _EXECUTIONS[words]
    if tree.is_kernel(procedure) and (
        procedure.pure or procedure.recursive or node.kind == "function"
    ):
        message = "a kernel must be a subroutine, and not pure, elemental or recursive"
        raise CompileError(node.loc, message)


def set_launch_bounds(procedure: tree.Procedure, node: syntax.Subprogram, ctx: Context) -> None:
    for prefix in node.cuda:
        if prefix.name == "attributes":
            continue
        if not tree.is_kernel(procedure):
            raise CompileError(prefix.loc, f"only a kernel can have '{prefix.name}'")
        if prefix.name == "cluster_dims":
            raise CompileError(prefix.loc, "clusters of thread blocks are not supported")
        for arg in prefix.args:
            bound = tree.constant_int(analyze_value(arg, ctx))
            if bound is None or bound < 1:
                raise CompileError(arg.loc, "a launch bound must be a positive integer constant")
            procedure.launch_bounds.append(bound)
