"""Comparing calls that have no explicit interface with definitions in the same file."""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.compatibility import (
    describe,
    describe_type,
    is_same_type,
)
from ftn.semantics.tree import ArrayForm, Category, Procedure, Variable


def check_external_calls(ctx: Context) -> None:
    defined = {
        each.link_name: each
        for procedure in ctx.unit.procedures
        for each in (procedure, *procedure.entries)
    }
    for call in ctx.implicit_calls:
        definition = defined.get(call.procedure.link_name)
        if definition is None:
            continue
        name = definition.name
        notes = [(definition.loc, f"'{name}' is defined here")]
        if any(isinstance(argument, tree.ByValue) for argument in call.arguments):
            continue
        if reason := _needs_interface(definition):
            message = f"'{name}' needs an explicit interface, because {reason}"
            ctx.diagnostics.error(call.loc, message + "; put it in a module", notes)
        elif reason := _result_mismatch(call.procedure.result, definition.result):
            ctx.diagnostics.error(call.loc, f"'{name}' {reason}", notes)
        elif reason := _argument_mismatch(call, definition):
            ctx.diagnostics.warning(call.loc, reason, notes)


def _needs_interface(procedure: Procedure) -> str | None:
    result = procedure.result
    if result is not None and (result.array or result.pointer or result.allocatable):
        return "its result is an array, a pointer or allocatable"
    for dummy in procedure.dummies:
        if dummy.array and dummy.array.form in (ArrayForm.ASSUMED_SHAPE, ArrayForm.ASSUMED_RANK):
            return f"'{dummy.name}' is an {dummy.array.form.value} array"
        if dummy.value:
            return f"'{dummy.name}' has the VALUE attribute"
        if dummy.allocatable or dummy.pointer or dummy.type.polymorphic:
            return f"'{dummy.name}' is allocatable, a pointer or polymorphic"
    return None


def _result_mismatch(assumed: Variable | None, actual: Variable | None) -> str | None:
    if assumed is None or actual is None:
        return "is a subroutine, so needs a CALL statement" if assumed and not actual else None
    if is_same_type(assumed.type, actual.type) or assumed.type.derived:
        return None
    return f"returns {actual.type}, but here it is taken to return {assumed.type}"


def _argument_mismatch(call: tree.Call, definition: Procedure) -> str | None:
    name, dummies = definition.name, definition.dummies
    if definition.result is not None and call.procedure.result is None:
        return f"'{name}' is a function, but is called as a subroutine"
    if len(call.arguments) != len(dummies):
        return f"'{name}' takes {len(dummies)} arguments, but is given {len(call.arguments)}"
    for dummy, value in zip(dummies, call.arguments, strict=True):
        if value is None or max(dummy.type.category, value.type.category) >= Category.DERIVED:
            continue
        if isinstance(value, tree.Constant) and value.hollerith:
            continue
        if not is_same_type(dummy.type, value.type) or (value.shape and not dummy.array):
            wanted = describe_type(dummy.type, dummy.rank)
            return (
                f"argument '{dummy.name}' of '{name}' is {wanted}, but is given {describe(value)}"
            )
    return None
