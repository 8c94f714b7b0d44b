"""Making, taking apart and converting constants."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from ftn.semantics import tree
from ftn.semantics.fold.functions import NotConstantError
from ftn.semantics.fold.reals import is_finite, round_real
from ftn.semantics.fold.storage import from_bytes, to_bytes
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError
from ftn.support.source import NOWHERE, Location

# Beyond this many elements, an array is cheaper to compute when the program runs.
WORTH_FOLDING = 4096
MAX_ELEMENTS = 1 << 24
# Of the implied DO loops of one constructor, or the products of one MATMUL.
MAX_STEPS = 1 << 21


def check_size(count: int, required: bool, loc: Location) -> None:
    """Refuse to build a constant that is not worth its size, or too large for the compiler."""
    if not required and count > WORTH_FOLDING:
        raise NotConstantError("the constant is large")
    if count > MAX_ELEMENTS:
        raise CompileError(loc, f"a constant may have at most {MAX_ELEMENTS} elements")


def check_steps(count: int, required: bool, loc: Location) -> None:
    if not required and count > 4 * WORTH_FOLDING:
        raise NotConstantError("the constant is large")
    if count > MAX_STEPS:
        raise CompileError(loc, f"a constant may take at most {MAX_STEPS} steps to compute")


def elements(constant: tree.Constant) -> list[Any]:
    """The values in array element order; a scalar has one."""
    return constant.value if constant.shape else [constant.value]


def extents(expr: tree.Expr) -> list[int]:
    """The shape of an expression that is known to have a constant one."""
    return [extent or 0 for extent in expr.shape]


def make_constant(
    loc: Location, type: tree.Type, shape: tree.Shape, values: list[Any]
) -> tree.Constant:
    """A constant from its elements, which tell a character length better than `type` does."""
    if values and isinstance(values[0], str) and tree.constant_length(type) != len(values[0]):
        type = tree.with_length(type, len(values[0]))
    return tree.Constant(loc, type, shape, values if shape else values[0])


def broadcast(constant: tree.Constant, shape: tree.Shape, loc: Location) -> tree.Constant:
    """A named constant's or component's value, where a scalar may stand for the array."""
    if constant.shape or not shape:
        return tree.Constant(loc, constant.type, constant.shape, constant.value, constant.hollerith)
    count = tree.element_count(shape) or 0
    check_size(count, True, loc)
    return tree.Constant(loc, constant.type, shape, [constant.value] * count)


def as_constant(expr: tree.Expr) -> tree.Constant | None:
    """The expression if it is a constant, or the value of the whole named constant that it is."""
    if isinstance(expr, tree.Constant):
        return expr
    if isinstance(expr, tree.VariableRef) and expr.subscripts is None:
        variable = expr.variable
        if variable.parameter and isinstance(variable.init, tree.Constant):
            return broadcast(variable.init, tree.declared_shape(variable), expr.loc)
    return None


def elementwise(
    function: Callable[..., Any],
    operands: Sequence[tree.Constant | None],
    loc: Location,
    type: tree.Type,
) -> tree.Constant:
    """Apply a function of scalars to conforming constants; an absent operand gives it None."""
    arrays = [operand for operand in operands if operand is not None and operand.shape]
    if not arrays:
        scalars = [operand and operand.value for operand in operands]
        return make_constant(loc, type, (), [function(*scalars)])
    if any(array.shape != arrays[0].shape for array in arrays):
        raise CompileError(loc, "the operands have different shapes")
    columns = [
        operand.value if operand and operand.shape else repeat(operand and operand.value)
        for operand in operands
    ]
    return make_constant(loc, type, arrays[0].shape, list(map(function, *columns)))


def wrap(value: int, kind: int) -> int:
    """The integer of the kind that has the same low bits."""
    half = 1 << 8 * kind - 1
    return (value + half) % (2 * half) - half


def fit(value: Any, type: tree.Type) -> Any:
    """Round or wrap an exact result to what its type holds."""
    if type.category is Category.INTEGER:
        return wrap(value, type.kind)
    if type.category is Category.UNSIGNED:
        return value % (1 << 8 * type.kind)
    if type.category is Category.REAL:
        return round_real(value, type.kind)
    if type.category is Category.COMPLEX:
        return round_real(value[0], type.kind), round_real(value[1], type.kind)
    return value


def convert(constant: tree.Constant, type: tree.Type) -> tree.Constant:
    """The constant as intrinsic assignment would store it in `type`, constant length included."""
    try:
        return convert_or_refuse(constant, type)
    except NotConstantError as error:
        raise CompileError(constant.loc, str(error)) from None


def convert_or_refuse(constant: tree.Constant, type: tree.Type) -> tree.Constant:
    source = constant.type
    if tree.has_run_time_length(type):
        type = tree.with_length(type, tree.constant_length(source))
    return elementwise(lambda v: _convert_scalar(v, source, type), [constant], constant.loc, type)


def _convert_scalar(value: Any, source: tree.Type, type: tree.Type) -> Any:
    category = type.category
    if source.category is Category.CHARACTER:
        if category is Category.CHARACTER:
            return _convert_text(value, source.kind, type)
        padded = value.ljust(tree.type_size(type) or 0)
        return from_bytes(padded.encode("latin-1"), type).value
    if source.category is Category.BOZ and category is not Category.INTEGER:
        bits = to_bytes(tree.Constant(NOWHERE, source, (), value))
        if category is Category.COMPLEX:
            return from_bytes(bits, tree.Type(Category.REAL, type.kind)).value, 0.0
        return from_bytes(bits, type).value
    if category is Category.COMPLEX:
        return fit(value if isinstance(value, tuple) else (value, 0.0), type)
    if isinstance(value, tuple):
        value = value[0]
    if category is Category.LOGICAL:
        return bool(value)
    if category <= Category.INTEGER:
        if not is_finite(value):
            raise NotConstantError("the value has no integer equivalent")
        value = int(value)
    return fit(value, type)


def _convert_text(text: str, kind: int, type: tree.Type) -> str:
    if type.kind < kind:
        text = text.encode("latin-1", "replace").decode("latin-1")
    length = tree.constant_length(type)
    return text if length is None else text[:length].ljust(length)
