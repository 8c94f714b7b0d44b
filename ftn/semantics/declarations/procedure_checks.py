"""The constraints on a procedure's characteristics, and how two procedures' may differ."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.tree import Length, Procedure, Variable


def check_procedure(procedure: Procedure, ctx: Context) -> None:
    for dummy in procedure.dummies:
        fault = None if dummy.erroneous else next(_dummy_faults(dummy, procedure), None)
        if fault:
            ctx.diagnostics.error(dummy.loc, f"the dummy argument '{dummy.name}' {fault}")
    result = procedure.result
    if result and not result.erroneous and (fault := next(_result_faults(result, procedure), None)):
        ctx.diagnostics.error(result.loc, f"the result of '{procedure.name}' {fault}")
    if procedure.host is not None and procedure.host.pure and not procedure.pure:
        ctx.diagnostics.error(procedure.loc, f"'{procedure.name}' must be pure, as its host is")


def _dummy_faults(dummy: Variable, procedure: Procedure) -> Iterator[str]:
    interface = dummy.type.interface
    if procedure.elemental and (dummy.array or dummy.pointer or dummy.allocatable or interface):
        yield "of an elemental procedure must be scalar data, neither pointer nor allocatable"
    if not procedure.pure:
        return
    if interface is not None:
        if not interface.pure:
            yield "of a pure procedure must be pure too"
    elif not (dummy.pointer or dummy.value):
        if procedure.result is not None and dummy.intent != "in":
            yield "of a pure function needs INTENT(IN) or VALUE"
        if dummy.intent is None:
            yield "of a pure subroutine needs INTENT or VALUE"


def _result_faults(result: Variable, procedure: Procedure) -> Iterator[str]:
    if procedure.elemental and (result.array or result.pointer or result.allocatable):
        yield "must be scalar, neither pointer nor allocatable, as the function is elemental"
    if procedure.bind_c and result.array:
        yield "cannot be an array, as the function is BIND(C)"
    inner = procedure.inner
    is_contained = inner and inner.kind is tree.ScopeKind.PROCEDURE and inner.parent
    if result.type.length is Length.ASSUMED and is_contained:
        yield "cannot have the length '*' in a module or internal function"


def differences(mine: Procedure, model: Procedure, passed: int | None = None) -> Iterator[str]:
    """What `mine` must change to be called as `model` is; the passed object's type apart."""
    if model.pure and not mine.pure:
        yield "it must be pure"
    if mine.elemental != model.elemental:
        yield "only one of them is elemental"
    if (mine.result is None) != (model.result is None):
        yield f"it must be a {'function' if model.result else 'subroutine'}"
    if mine.result and model.result and (fault := _difference(mine.result, model.result)):
        yield f"the result {fault}"
    if len(mine.dummies) != len(model.dummies):
        yield f"it must have {len(model.dummies)} dummy arguments, not {len(mine.dummies)}"
    for index, (dummy, other) in enumerate(zip(mine.dummies, model.dummies, strict=False)):
        if dummy.name != other.name:
            yield f"the dummy '{dummy.name}' must be named '{other.name}'"
        if index != passed and (fault := _difference(dummy, other)):
            yield f"the dummy '{dummy.name}' {fault}"


def _difference(variable: Variable, model: Variable) -> str | None:
    if variable.erroneous or model.erroneous:
        return None
    if str(variable.type) != str(model.type):
        return f"must be {model.type}"
    if variable.rank != model.rank:
        return f"must have rank {model.rank}"
    if variable.array and model.array and variable.array.form is not model.array.form:
        return f"must be {model.array.form.value}"
    for attribute in ("intent", "optional", "allocatable", "pointer", "value"):
        if getattr(variable, attribute) != getattr(model, attribute):
            return f"differs in {attribute.upper()}"
    return None
