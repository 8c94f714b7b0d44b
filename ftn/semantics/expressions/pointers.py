"""What a pointer may point to."""

from ftn.semantics import tree
from ftn.semantics.compatibility import (
    describe,
    describe_type,
    interface_mismatch,
    is_type_compatible,
    length_mismatch,
    name_of,
    why_interface_is_needed,
)
from ftn.semantics.context import Context
from ftn.semantics.expressions.definability import why_pure_must_not_change
from ftn.semantics.expressions.operands import require_value
from ftn.semantics.tree import Category, Expr, Variable
from ftn.support.diagnostics import CompileError


def is_target(expr: Expr) -> bool:
    path = tree.path_of(expr)
    return tree.is_pointer(expr) or any(each.pointer or each.target for each in path)


def null_like(pointer: Variable, null: Expr) -> Expr:
    """NULL() takes its type and rank from the context, unless it had a MOLD."""
    if null.type.category is not Category.VOID:
        return null
    return tree.Null(null.loc, pointer.type, (None,) * pointer.rank)


def _is_only_read(value: Expr) -> bool:
    base = tree.base_variable(value)
    if base is not None and base.selector is not None:
        return _is_only_read(base.selector)
    return base is not None and base.intent == "in" and not base.value


def check_pointer_target(
    pointer: Variable, value: Expr, ctx: Context, any_rank: bool = False
) -> Expr:
    """`value` as the target of a pointer variable or component."""
    if isinstance(value, tree.Null):
        value = null_like(pointer, value)
    if pointer.type.interface is not None:
        return _procedure_target(pointer.name, pointer.type.interface, value, ctx)
    derived = pointer.type.derived
    is_raw = derived is not None and (derived.sequence or derived.bind_c)
    fits = is_type_compatible(pointer.type, value.type) or (
        is_raw and value.type.category is Category.ANY
    )
    if not fits or (value.rank != pointer.rank and not any_rank):
        wanted = describe_type(pointer.type, pointer.rank)
        raise CompileError(value.loc, f"'{pointer.name}' points to {wanted}, not {describe(value)}")
    if isinstance(value, tree.Null):
        return value
    if tree.coindexing(value):
        raise CompileError(value.loc, "a pointer cannot point to a coindexed object")
    if not is_target(require_value(value)):
        message = f"{name_of(value)} is neither a TARGET nor a POINTER"
        # nvfortran takes any variable. One that nothing may change is safe from the optimizer.
        if not (ctx.options.nvfortran_dialect and _is_only_read(value)):
            raise CompileError(value.loc, message)
        ctx.diagnostics.warning("legacy", value.loc, message)
    if tree.has_vector_subscript(value):
        raise CompileError(value.loc, "a section with a vector subscript cannot be a target")
    if pointer.contiguous and has_gaps(value):
        raise CompileError(value.loc, f"'{pointer.name}' is CONTIGUOUS, but this target is not")
    base = tree.base_variable(value)
    if base and (reason := why_pure_must_not_change(base, ctx)):
        raise CompileError(value.loc, f"this cannot be a pointer's target: {reason}")
    if mismatch := length_mismatch(pointer.type, value.type):
        raise CompileError(value.loc, f"'{pointer.name}' cannot point to this: {mismatch}")
    if base and base.intent == "in" and ctx.procedure is not None and ctx.procedure.pure:
        reason = f"'{base.name}' has INTENT(IN), and '{ctx.procedure.name}' is pure"
        ctx.diagnostics.extension(value.loc, f"this should not be a pointer's target: {reason}")
    lengths = tree.constant_length(pointer.type), tree.constant_length(value.type)
    if None not in lengths and lengths[0] != lengths[1]:
        message = f"'{pointer.name}' has length {lengths[0]}, but its target has {lengths[1]}"
        raise CompileError(value.loc, message)
    return value


def has_gaps(array: Expr) -> bool:
    """Whether the first dimension of a section is sure to skip elements."""
    subscripts = tree.parts(array)[-1].subscripts if tree.parts(array) else None
    first = subscripts[0] if subscripts else None
    if not isinstance(first, tree.Triplet) or array.shape[0] in (0, 1):
        return False
    return tree.constant_int(first.stride) not in (None, 1)


def _procedure_target(name: str, wanted: tree.Procedure, value: Expr, ctx: Context) -> Expr:
    given = value.type.interface
    if given is None:
        raise CompileError(value.loc, f"'{name}' points to a procedure, not {describe(value)}")
    if not wanted.explicit and not given.generated and (need := why_interface_is_needed(given)):
        message = f"a call through '{name}' needs an explicit interface, because {need}"
        ctx.diagnostics.warning("argument-mismatch", value.loc, message)
    if mismatch := interface_mismatch(wanted, given):
        raise CompileError(value.loc, f"'{name}' cannot point to {name_of(value)}: {mismatch}")
    return value
