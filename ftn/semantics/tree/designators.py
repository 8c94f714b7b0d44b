"""What a designator names, and how its elements lie in memory."""

from collections.abc import Iterator
from dataclasses import replace

from ftn.semantics.tree.expressions import (
    Call,
    Coindexed,
    ComplexPart,
    ComponentRef,
    Conditional,
    Expr,
    Subscript,
    Substring,
    Triplet,
    VariableRef,
)
from ftn.semantics.tree.queries import constant_int, declared_shape, has_form
from ftn.semantics.tree.symbols import Variable
from ftn.semantics.tree.types import ArrayForm
from ftn.support.source import Location

Subobject = ComponentRef | Substring | ComplexPart | Coindexed
Designator = VariableRef | Subobject


def reference(variable: Variable, loc: Location) -> VariableRef:
    """The whole of a variable, as an expression."""
    return VariableRef(loc, variable.type, declared_shape(variable), variable)


def parts(expr: Expr) -> list[VariableRef | ComponentRef]:
    """The names of a designator from left to right; empty for any other expression."""
    found: list[VariableRef | ComponentRef] = []
    while isinstance(expr, Designator):
        if isinstance(expr, VariableRef | ComponentRef):
            found.append(expr)
        if isinstance(expr, VariableRef):
            break
        expr = expr.base
    return found[::-1]


def named_by(part: VariableRef | ComponentRef) -> Variable:
    return part.variable if isinstance(part, VariableRef) else part.component


def path_of(expr: Expr) -> tuple[Variable, ...]:
    """The `a` and `b` of `a(i)%b(1:2)`."""
    return tuple(map(named_by, parts(expr)))


def spelling(expr: Expr) -> str:
    """How messages name a designator: `a%b`."""
    return "%".join(variable.name for variable in path_of(expr))


def base_variable(expr: Expr) -> Variable | None:
    """The `a` of `a(i)%b(1:2)`."""
    while isinstance(expr, Subobject):
        expr = expr.base
    return expr.variable if isinstance(expr, VariableRef) else None


def unsubscripted(
    part: VariableRef | ComponentRef,
) -> VariableRef | ComponentRef:
    return replace(part, subscripts=None, shape=declared_shape(named_by(part)))


def is_all_of_variable(expr: Expr) -> bool:
    """`a` or `a(:, :)`."""
    return isinstance(expr, VariableRef) and all(
        isinstance(each, Triplet) and not (each.lower or each.upper or each.stride)
        for each in expr.subscripts or ()
    )


def whole_object(expr: Expr) -> Variable | None:
    """The variable or component that `expr` names whole: the `b` of `a(i)%b`, not of `a(:)%b`."""
    if isinstance(expr, VariableRef) and expr.subscripts is None:
        return expr.variable
    if isinstance(expr, ComponentRef) and expr.subscripts is None and not expr.base.shape:
        return None if coindexing(expr) else expr.component
    return None


def whole_on_any_image(expr: Expr) -> Variable | None:
    """Like `whole_object`, but also the `b` of `a[p]%b`, and the `a` of `a[p]`."""
    if isinstance(expr, ComponentRef) and expr.subscripts is None and not expr.base.shape:
        return expr.component
    return whole_object(expr.base if isinstance(expr, Coindexed) else expr)


def coindexing(expr: Expr) -> Coindexed | None:
    """The `a(i)[p]` of `a(i)[p]%b`."""
    while isinstance(expr, Subobject):
        if isinstance(expr, Coindexed):
            return expr
        expr = expr.base
    return None


def coarray_of(expr: Expr) -> VariableRef | ComponentRef | None:
    """If `expr` is a coarray, the part that was declared as one."""
    for part in reversed(parts(expr)):
        variable = named_by(part)
        if variable.coshape:
            return None if coindexing(expr) or has_vector_subscript(expr) else part
        if variable.allocatable or variable.pointer:
            break
    return None


def corank(expr: Expr) -> int:
    part = coarray_of(expr)
    return named_by(part).corank if part else 0


def is_allocatable(expr: Expr) -> bool:
    whole = whole_object(expr)
    return whole is not None and whole.allocatable


def is_pointer(expr: Expr) -> bool:
    whole = expr.procedure.result if isinstance(expr, Call) else whole_object(expr)
    return whole is not None and whole.pointer


def is_mutable(expr: Expr) -> bool:
    """A pointer or an allocatable: what its data is can change."""
    return is_pointer(expr) or is_allocatable(expr)


def is_variable(expr: Expr) -> bool:
    base = base_variable(expr)
    return is_pointer(expr) if base is None else not base.parameter


def is_assumed_rank(expr: Expr) -> bool:
    return has_form(whole_object(expr), ArrayForm.ASSUMED_RANK)


def alternatives(argument: Expr | None) -> list[Expr]:
    """What an actual argument may turn out to be: itself, unless it is conditional."""
    if isinstance(argument, Conditional) and argument.is_argument:
        return [value for value in argument.values if value is not None]
    return [] if argument is None else [argument]


def associations(call: Call) -> Iterator[tuple[Variable | None, Expr]]:
    """Each alternative of each argument, after its dummy if the interface is explicit."""
    dummies = call.procedure.dummies if call.procedure.explicit else []
    for position, argument in enumerate(call.arguments):
        for each in alternatives(argument):
            yield dummies[position] if position < len(dummies) else None, each


def has_vector_subscript(expr: Expr) -> bool:
    return any(
        isinstance(subscript, Expr) and subscript.shape
        for part in parts(expr)
        for subscript in part.subscripts or ()
    )


def is_contiguous_variable(variable: Variable) -> bool:
    if variable.array is None or variable.allocatable or variable.contiguous:
        return True
    if variable.selector is not None:
        return not is_variable(variable.selector) or is_simply_contiguous(variable.selector)
    return variable.array.form in (ArrayForm.EXPLICIT, ArrayForm.ASSUMED_SIZE)


def is_simply_contiguous(expr: Expr) -> bool:
    """Whether a variable is sure to be contiguous, by the standard's rules."""
    if isinstance(expr, Call):
        return expr.procedure.result is not None and is_contiguous_variable(expr.procedure.result)
    if not expr.shape and not is_assumed_rank(expr):
        return True
    if not isinstance(expr, VariableRef | ComponentRef):
        return False
    if isinstance(expr, ComponentRef) and expr.base.shape:
        return False
    return is_contiguous_variable(named_by(expr)) and is_contiguous_section(expr.subscripts or [])


def is_contiguous_section(subscripts: list[Subscript]) -> bool:
    all_whole_so_far = True
    for subscript in subscripts:
        if isinstance(subscript, Triplet):
            if not all_whole_so_far or (subscript.stride and constant_int(subscript.stride) != 1):
                return False
            all_whole_so_far = subscript.lower is None and subscript.upper is None
        elif subscript.shape:
            return False
        else:
            all_whole_so_far = False
    return True


def residence_of(expr: Expr) -> str | None:
    """CUDA Fortran's attribute for the memory that a designator names; None for the host's."""
    if isinstance(expr, Call):
        return expr.procedure.result.residence if expr.procedure.result else None
    for variable in reversed(path_of(expr)):
        if variable.residence is not None:
            return variable.residence
        if variable.selector is not None:
            return residence_of(variable.selector) if is_variable(variable.selector) else None
    return None


def is_on_device(expr: Expr) -> bool:
    """Whether only a transfer takes its value to the host."""
    return residence_of(expr) in ("device", "constant")
