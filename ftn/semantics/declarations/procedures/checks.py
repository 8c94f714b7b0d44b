"""The constraints on a procedure's characteristics, and how two procedures' may differ."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.compatibility import interface_mismatch
from ftn.semantics.context import Context
from ftn.semantics.declarations.procedures import binding
from ftn.semantics.tree import Length, Procedure, Variable


def check_procedure(procedure: Procedure, ctx: Context) -> None:
    for dummy in procedure.dummies:
        fault = None if dummy.erroneous else next(_dummy_faults(dummy, procedure), None)
        if fault:
            ctx.diagnostics.error(dummy.loc, f"the dummy argument '{dummy.name}' {fault}")
        elif doubt := _dummy_doubt(dummy, procedure):
            ctx.diagnostics.extension(dummy.loc, f"the dummy argument '{dummy.name}' {doubt}")
    result = procedure.result
    if result and not result.erroneous and (fault := next(_result_faults(result, procedure), None)):
        ctx.diagnostics.error(result.loc, f"the result of '{procedure.name}' {fault}")
    if procedure.bind_c and procedure.alternate_returns:
        ctx.diagnostics.error(procedure.loc, "a BIND(C) procedure cannot have alternate returns")
    if procedure.bind_c and procedure.elemental:
        ctx.diagnostics.nonstandard(procedure.loc, "an elemental procedure with BIND(C)")
    if procedure.host is not None and procedure.host.pure and not procedure.pure:
        ctx.diagnostics.error(procedure.loc, f"'{procedure.name}' must be pure, as its host is")
    if procedure.simple:
        ctx.diagnostics.nonstandard(procedure.loc, "SIMPLE", since=2023)
    elif procedure.host is not None and procedure.host.simple:
        ctx.diagnostics.error(procedure.loc, f"'{procedure.name}' must be simple, as its host is")


def check_simple(procedure: Procedure, ctx: Context) -> None:
    """A simple procedure uses no variable from outside, even to read it."""
    assert procedure.inner is not None
    variables = procedure.inner.variables
    bounds = [each for variable in variables for each in tree.specification_expressions(variable)]
    for access in accesses.accesses([*bounds, *(procedure.body or ())]):
        variable = access.variable
        is_own = tree.is_construct_entity(variable) or tree.is_local_to(variable, procedure)
        is_inner = variable.scope is not None and variable.scope.kind in tree.INNER_SCOPES
        if tree.is_global(variable) or not (is_own or is_inner):
            message = (
                f"'{procedure.name}' is simple, so can use '{variable.name}' only as an argument"
            )
            ctx.diagnostics.error(access.designator.loc, message)


def _dummy_faults(dummy: Variable, procedure: Procedure) -> Iterator[str]:
    interface = dummy.type.interface
    if procedure.elemental and (dummy.array or dummy.pointer or dummy.allocatable or interface):
        yield "of an elemental procedure must be scalar data, neither pointer nor allocatable"
    if procedure.bind_c:
        yield from (f"of a BIND(C) procedure {fault}" for fault in binding.dummy_faults(dummy))
    if not procedure.pure:
        return
    if interface is not None:
        if not interface.pure:
            yield "of a pure procedure must be pure too"
        elif procedure.simple and not interface.simple:
            yield "of a simple procedure must be simple too"
    elif not (dummy.pointer or dummy.value):
        if procedure.result is not None and dummy.intent != "in":
            yield "of a pure function needs INTENT(IN) or VALUE"
        if dummy.intent is None:
            yield "of a pure subroutine needs INTENT or VALUE"


def _dummy_doubt(dummy: Variable, procedure: Procedure) -> str | None:
    """What the standard forbids, but other compilers let programs do."""
    if procedure.bind_c and binding.is_long_string(dummy):
        return "of a BIND(C) procedure should have the length 1 or '*', as an array if need be"
    is_reset = dummy.intent == "out" and not dummy.pointer
    if procedure.pure and is_reset and dummy.type.polymorphic:
        return "of a pure subroutine should not be polymorphic and INTENT(OUT); use INTENT(INOUT)"
    return None


def _result_faults(result: Variable, procedure: Procedure) -> Iterator[str]:
    if procedure.elemental and (result.array or result.pointer or result.allocatable):
        yield "must be scalar, neither pointer nor allocatable, as the function is elemental"
    if procedure.bind_c:
        yield from (
            f"{fault}, as the function is BIND(C)" for fault in binding.result_faults(result)
        )
    if result.type.length is Length.ASSUMED and procedure.abstract:
        yield "cannot have the length '*' in an abstract interface"
    inner = procedure.inner
    is_contained = inner and inner.kind is tree.ScopeKind.PROCEDURE and inner.parent
    if result.type.length is Length.ASSUMED and is_contained:
        yield "cannot have the length '*' in a module or internal function"


def differences(mine: Procedure, model: Procedure, passed: int | None = None) -> Iterator[str]:
    """Why `mine` cannot be called as `model` is, by keyword too; the passed object's type apart."""
    if mismatch := interface_mismatch(model, mine, passed):
        yield mismatch
    if mine.elemental != model.elemental:
        yield "only one of them is elemental"
    for dummy, other in zip(mine.dummies, model.dummies, strict=False):
        if dummy.name != other.name:
            yield f"its argument '{dummy.name}' must be named '{other.name}'"
