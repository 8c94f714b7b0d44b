"""Comparing interface bodies, and calls that have none, with definitions in the same file."""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.compatibility import (
    describe,
    describe_type,
    interface_mismatch,
    is_same_type,
    why_interface_is_needed,
)
from ftn.semantics.tree import Category, Procedure, Variable


def check_external_calls(ctx: Context) -> None:
    defined = {
        each.link_name: each
        for procedure in ctx.unit.procedures
        for each in (procedure, *procedure.entries)
    }
    for body in ctx.interface_bodies:
        definition = defined.get(body.link_name)
        if definition is None or body.bind_c or body.erroneous or definition.erroneous:
            continue
        if mismatch := interface_mismatch(body, definition):
            message = f"the definition of '{body.name}' does not match this interface: {mismatch}"
            ctx.diagnostics.warning(body.loc, message, [(definition.loc, "it is defined here")])
    for call in ctx.implicit_calls:
        definition = defined.get(call.procedure.link_name)
        if definition is None or definition.erroneous:
            continue
        name = definition.name
        notes = [(definition.loc, f"'{name}' is defined here")]
        if any(isinstance(argument, tree.ByValue) for argument in call.arguments):
            continue
        if reason := why_interface_is_needed(definition):
            message = f"'{name}' needs an explicit interface, because {reason}"
            ctx.diagnostics.error(call.loc, message + "; put it in a module", notes)
        elif reason := _result_mismatch(call.procedure.result, definition.result):
            ctx.diagnostics.error(call.loc, f"'{name}' {reason}", notes)
        elif reason := _argument_mismatch(call, definition):
            ctx.diagnostics.warning(call.loc, reason, notes)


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
        message = f"'{name}' takes {len(dummies)} arguments, but is given {len(call.arguments)}"
        is_optional = any(dummy.optional for dummy in dummies[len(call.arguments) :])
        return message + "; only an explicit interface can leave out OPTIONAL ones" * is_optional
    for dummy, value in zip(dummies, call.arguments, strict=True):
        if value is None or max(dummy.type.category, value.type.category) > Category.DERIVED:
            continue
        if isinstance(value, tree.Constant) and value.hollerith:
            continue
        subject = f"argument '{dummy.name}' of '{name}'"
        if not _is_alike(dummy, value):
            wanted = describe_type(dummy.type, dummy.rank)
            return f"{subject} is {wanted}, but is given {describe(value)}"
        if dummy.intent in ("out", "inout") and not tree.is_variable(value):
            return f"{subject} has INTENT({dummy.intent.upper()}), but is not given a variable"
    return None


def _is_alike(dummy: Variable, value: tree.Expr) -> bool:
    if not (is_same_type(dummy.type, value.type) or (dummy.type.derived and value.type.derived)):
        return False
    if dummy.array is None:
        return not value.shape
    # Old codes give a scalar to an array of one element, which the callee declares as it likes.
    is_scalar = isinstance(value, tree.VariableRef) and value.variable.array is None
    size = tree.element_count(tree.declared_shape(dummy)) or 0
    return not (is_scalar and size > 1 and dummy.type.length is None)
