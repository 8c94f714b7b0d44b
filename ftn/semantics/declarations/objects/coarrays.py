"""The declaration of coarrays, and of what holds coarrays, locks or events."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.part import Part
from ftn.semantics.declarations.type_specs import analyze_array_spec
from ftn.semantics.tree import ArrayForm, ScopeKind, Variable
from ftn.support.diagnostics import CompileError

# What these hold means nothing on another image.
_LOCAL_TYPES = {
    "c_ptr": "iso_c_binding",
    "c_funptr": "iso_c_binding",
    "team_type": "iso_fortran_env",
}
_STATIC_SCOPES = (ScopeKind.PROGRAM, ScopeKind.MODULE, ScopeKind.SUBMODULE)


def give_coshape(variable: Variable, spec: syntax.ArraySpec, ctx: Context) -> None:
    name, uppers = variable.name, [upper for _, upper in spec.dimensions]
    if variable.allocatable:
        if not uppers or any(lower or upper for lower, upper in spec.dimensions):
            message = f"'{name}' is allocatable, so it has ':' for each codimension"
            raise CompileError(spec.loc, message)
    elif not uppers or not all(uppers):
        raise CompileError(spec.loc, f"'{name}' has ':' for cobounds, so it must be allocatable")
    elif [each for each in uppers if isinstance(each, syntax.Star)] != uppers[-1:]:
        raise CompileError(spec.loc, "the last upper cobound must be '*', and no other")
    if variable.rank + len(uppers) > tree.MAX_RANK:
        message = f"the rank and corank of '{name}' add up to more than {tree.MAX_RANK}"
        raise CompileError(spec.loc, message)
    variable.coshape = analyze_array_spec(spec, ctx, deferred=variable.allocatable)
    assert variable.coshape is not None
    for bounds in zip(variable.coshape.lower, variable.coshape.upper, strict=True):
        lower, upper = map(tree.constant_int, bounds)
        if lower is not None and upper is not None and upper < lower:
            raise CompileError(spec.loc, f"an upper cobound of '{name}' is less than the lower one")


def cobounds_holder(variable: Variable) -> Variable | None:
    """Cobounds that are not constant are evaluated once, as the bounds of an empty array."""
    coshape = variable.coshape
    assert coshape is not None
    bounds = tree.ArraySpec(
        ArrayForm.EXPLICIT, coshape.lower, [*coshape.upper[:-1], coshape.lower[-1]]
    )
    type = tree.with_length(tree.Type(tree.Category.CHARACTER, 1), 0)
    holder = Variable(f"{variable.name}.cobounds", variable.loc, type, bounds, scope=variable.scope)
    return holder if tree.specification_expressions(holder) else None


def finish_variable(variable: Variable, part: Part) -> None:
    for fault in (*_type_faults(variable), *_variable_faults(variable, part)):
        raise CompileError(variable.loc, f"'{variable.name}' is a coarray, so it {fault}")
    variable.save |= part.scope.kind is ScopeKind.PROGRAM
    if holder := cobounds_holder(variable):
        if part.scope.kind in _STATIC_SCOPES:
            raise CompileError(variable.loc, f"'{variable.name}' must have constant cobounds here")
        variable.marks["cobounds"] = holder
        part.scope.variables.append(holder)


def _variable_faults(variable: Variable, part: Part) -> Iterator[str]:
    lasts = variable.save or variable.dummy or part.scope.kind in _STATIC_SCOPES
    if not (lasts or variable.allocatable):
        yield "must be allocatable, saved or a dummy argument"
    if tree.has_form(variable, ArrayForm.ASSUMED_RANK):
        yield "cannot be assumed-rank"
    if variable.allocatable and variable.intent == "out":
        yield "cannot be both allocatable and INTENT(OUT)"
    if variable.intent == "out" and tree.holds_lock_or_event(variable.type.derived):
        yield "cannot be INTENT(OUT) and hold a lock or an event"
    if variable.dummy and part.scope.procedure and part.scope.procedure.elemental:
        yield "cannot be a dummy argument of an elemental procedure"


def _type_faults(variable: Variable) -> Iterator[str]:
    derived = variable.type.derived
    if derived and derived.scope and _LOCAL_TYPES.get(derived.name) == derived.scope.name:
        yield f"cannot have the type {derived.name}"
    if variable.type.category is tree.Category.ANY and not variable.type.polymorphic:
        yield "cannot be TYPE(*)"
    if variable.residence:
        yield f"cannot be {variable.residence.upper()}"
    if tree.has_coarray_component(derived):
        yield "cannot have a coarray component"


def check_component(component: Variable, derived: tree.DerivedType) -> None:
    faults = [*_type_faults(component), *["must be allocatable"] * (not component.allocatable)]
    if derived.parent and not tree.has_coarray_component(derived.parent):
        faults.append(f"cannot extend '{derived.parent.name}', which has no coarray component")
    for fault in faults:
        message = f"the component '{component.name}' is a coarray, so it {fault}"
        raise CompileError(component.loc, message)


def check_holder(variable: Variable) -> None:
    """Of a variable of derived type that is no coarray."""
    derived, fault = variable.type.derived, None
    if tree.has_coarray_component(derived):
        if variable.pointer or variable.result or variable.value or variable.intent == "out":
            fault = (
                "has a coarray component, so it cannot be a pointer, a result, VALUE or INTENT(OUT)"
            )
    elif tree.holds_lock_or_event(derived):
        fault = "is or holds a lock or an event, so it must be a coarray"
    if fault:
        raise CompileError(variable.loc, f"'{variable.name}' {fault}")
