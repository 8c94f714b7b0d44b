"""Comparing interface bodies, and calls that have none, with definitions in the same file."""

from ftn.semantics import tree
from ftn.semantics.compatibility import (
    describe,
    describe_type,
    interface_mismatch,
    is_same_type,
    why_interface_is_needed,
)
from ftn.semantics.context import Context
from ftn.semantics.expressions.procedures.arguments import doubt_about, shortage
from ftn.semantics.tree import Category, Procedure, Variable


def check_external_calls(ctx: Context) -> None:
    defined = {
        each.link_name: each
        for procedure in ctx.unit.procedures
        for each in (procedure, *procedure.entries)
    }
    for body in ctx.interface_bodies:
        definition = defined.get(body.link_name)
        if definition is None and body.bind_c and (data := ctx.link_names.get(body.link_name)):
            message = f"the binding label '{body.link_name}' is already that of some data"
            ctx.diagnostics.error(body.loc, message, [(data, "it is declared here")])
        if definition is None or body.bind_c or body.erroneous or definition.erroneous:
            continue
        if mismatch := interface_mismatch(body, definition):
            message = f"the definition of '{body.name}' does not match this interface: {mismatch}"
            notes = [(definition.loc, "it is defined here")]
            if _returns_otherwise(body.result, definition.result):
                ctx.diagnostics.error(body.loc, message, notes)
            else:
                ctx.diagnostics.warning("argument-mismatch", body.loc, message, notes)
    first_calls: dict[str, tree.Call] = {}
    for call in ctx.implicit_calls:
        definition = defined.get(call.procedure.link_name)
        if definition is None:
            _compare_calls(call, first_calls.setdefault(call.procedure.link_name, call), ctx)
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
        elif (given := call.procedure.alternate_returns) != definition.alternate_returns:
            message = f"'{name}' takes {definition.alternate_returns} alternate returns"
            ctx.diagnostics.warning("argument-mismatch", call.loc, f"{message}, not {given}", notes)
        elif reason := _argument_mismatch(call, definition):
            ctx.diagnostics.warning("argument-mismatch", call.loc, reason, notes)


def _returns_otherwise(first: Variable | None, second: Variable | None) -> bool:
    """Whether the results travel differently, so that no call could work."""
    forms = {(r.rank, r.pointer, r.allocatable) for r in (first, second) if r is not None}
    return len(forms) > 1


def _compare_calls(call: tree.Call, first: tree.Call, ctx: Context) -> None:
    """Their types are left alone: libraries such as MPI take a buffer of any."""
    if (count := len(call.arguments)) != len(first.arguments):
        name, earlier = call.procedure.name, len(first.arguments)
        message = f"'{name}' has {earlier} arguments in another call, but {count} here"
        ctx.diagnostics.warning(
            "argument-mismatch", call.loc, message, [(first.loc, "that call is here")]
        )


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
    if definition.result is not None and call.procedure.result is not None:
        length, room = (
            tree.constant_length(p.result.type) for p in (definition, call.procedure) if p.result
        )
        if length is not None and room is not None and length != room:
            return f"'{name}' returns {length} characters, but here it is declared with {room}"
    if len(call.arguments) != len(dummies):
        message = f"'{name}' takes {len(dummies)} arguments, but is given {len(call.arguments)}"
        is_optional = any(dummy.optional for dummy in dummies[len(call.arguments) :])
        return message + "; only an explicit interface can leave out OPTIONAL ones" * is_optional
    for dummy, value in zip(dummies, call.arguments, strict=True):
        if value is not None and (problem := _problem(dummy, value)):
            return f"argument '{dummy.name}' of '{name}' {problem}"
    return None


def _problem(dummy: Variable, value: tree.Expr) -> str | None:
    categories = dummy.type.category, value.type.category
    if categories.count(Category.PROCEDURE) == 1 and min(categories) <= Category.DERIVED:
        if dummy.type.category is not Category.PROCEDURE:
            return f"is {describe_type(dummy.type, dummy.rank)}, but is given a procedure"
        passes_on = isinstance(value, tree.VariableRef) and value.variable.dummy
        advice = "; declare it EXTERNAL" * isinstance(value, tree.VariableRef)
        return None if passes_on else f"is a procedure, but is given {describe(value)}{advice}"
    if max(categories) > Category.DERIVED or (isinstance(value, tree.Constant) and value.hollerith):
        return None
    if not _is_alike(dummy, value):
        return f"is {describe_type(dummy.type, dummy.rank)}, but is given {describe(value)}"
    if dummy.intent in ("out", "inout") and not tree.is_variable(value):
        return f"has INTENT({dummy.intent.upper()}), but is not given a variable"
    return doubt_about(dummy, value) or shortage(dummy, value)


def _is_alike(dummy: Variable, value: tree.Expr) -> bool:
    wanted, given = dummy.type.derived, value.type.derived
    if not (
        wanted.size == given.size if wanted and given else is_same_type(dummy.type, value.type)
    ):
        return False
    if dummy.array is None:
        return not value.shape
    # Old codes give a scalar to an array of one element, which the callee declares as it likes.
    is_scalar = isinstance(value, tree.VariableRef) and value.variable.array is None
    size = tree.element_count(tree.declared_shape(dummy)) or 0
    return not (is_scalar and size > 1 and dummy.type.length is None)
