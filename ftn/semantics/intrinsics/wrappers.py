"""An intrinsic function as an actual argument, a pointer's target or an interface."""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.building import named_type
from ftn.semantics.intrinsics.calls import analyze_intrinsic
from ftn.semantics.intrinsics.catalog import ROWS, forms_of
from ftn.semantics.intrinsics.signature import Actual
from ftn.semantics.intrinsics.table.specifics import GENERICS_AS_SPECIFICS
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def as_procedure(name: str, loc: Location, ctx: Context) -> tree.Procedure:
    """A function that calls the specific intrinsic, made once for each file."""
    row = ROWS[name]
    signature = row.signature if row.generic else GENERICS_AS_SPECIFICS.get(name, "")
    type_names = signature.split("->")[0].replace(",", " ").split()
    if not type_names:
        raise CompileError(loc, f"the intrinsic '{name}' can only be called, not passed around")
    types = [named_type(type_name, ctx, loc) for type_name in type_names]
    link_name = f"pyf_specific_{name}_{types[0].kind}_{ctx.default_integer.kind}"
    for procedure in ctx.unit.procedures:
        if procedure.generated and procedure.link_name == link_name:
            return procedure

    procedure = tree.Procedure(name, loc, link_name, pure=True, generated=True)
    scope = tree.Scope(tree.ScopeKind.PROCEDURE, name, procedure=procedure)
    parameters = forms_of(ROWS[row.generic or name])[0].parameters
    for parameter, type in zip(parameters, types, strict=False):
        if type.category is tree.Category.CHARACTER:
            type = tree.Type(type.category, type.kind, tree.Length.ASSUMED)
        dummy = tree.Variable(parameter.name, loc, type, intent="in", dummy=True, scope=scope)
        procedure.dummies.append(dummy)
    arguments: list[Actual] = [(None, tree.reference(dummy, loc)) for dummy in procedure.dummies]
    for _, argument in arguments:
        argument.type = tree.with_length(argument.type, None)
    value = analyze_intrinsic(name, arguments, loc, ctx)
    procedure.result = tree.Variable(name, loc, value.type, result=True, scope=scope)
    scope.variables += [*procedure.dummies, procedure.result]
    scope.names.update((variable.name, variable) for variable in scope.variables)
    procedure.inner = scope
    procedure.body = [tree.Assign(loc, tree.reference(procedure.result, loc), value)]
    ctx.unit.procedures.append(procedure)
    return procedure
