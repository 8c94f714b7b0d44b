"""Elements, sections, components and substrings of constants."""

from collections.abc import Sequence

from ftn.semantics import tree
from ftn.semantics.fold.constants import (
    as_constant,
    broadcast,
    check_size,
    elements,
    elementwise,
    make_constant,
)
from ftn.semantics.fold.functions import NotConstantError
from ftn.support.source import Location


def _integer(expr: tree.Expr | None, default: int | None) -> int | None:
    return default if expr is None else tree.constant_int(expr)


def selected_indices(
    subscript: tree.Subscript, lower: int | None, upper: int | None
) -> Sequence[int] | None:
    """The indices that a subscript picks in a dimension, if they are constant."""
    if isinstance(subscript, tree.Expr):
        constant = as_constant(subscript)
        return None if constant is None else elements(constant)
    start, stop = _integer(subscript.lower, lower), _integer(subscript.upper, upper)
    step = _integer(subscript.stride, 1)
    if start is None or stop is None or not step:
        return None
    return range(start, stop + (1 if step > 0 else -1), step)


def _selections(
    variable: tree.Variable, subscripts: list[tree.Subscript]
) -> list[Sequence[int] | None]:
    assert variable.array is not None
    bounds = zip(variable.array.lower, variable.array.upper, strict=True)
    return [
        selected_indices(subscript, tree.constant_int(lower), tree.constant_int(upper))
        for subscript, (lower, upper) in zip(subscripts, bounds, strict=True)
    ]


def section_shape(variable: tree.Variable, subscripts: list[tree.Subscript]) -> tree.Shape:
    return tuple(
        None if indices is None else len(indices)
        for subscript, indices in zip(subscripts, _selections(variable, subscripts), strict=True)
        if isinstance(subscript, tree.Triplet) or subscript.shape
    )


def select(
    value: tree.Constant,
    variable: tree.Variable,
    subscripts: list[tree.Subscript] | None,
    loc: Location,
) -> tree.Constant | None:
    """Apply subscripts to the value of a named constant or component."""
    if subscripts is None:
        return broadcast(value, tree.declared_shape(variable), loc)
    assert variable.array is not None
    offsets, stride = [0], 1
    dimensions = zip(variable.array.lower, tree.declared_shape(variable), strict=True)
    selections = _selections(variable, subscripts)
    if None in selections:
        return None
    for indices, (bound, extent) in zip(selections, dimensions, strict=True):
        lower = tree.constant_int(bound)
        if indices is None or lower is None or extent is None:
            return None
        check_size(len(indices) * len(offsets), True, loc)
        if all(selections) and not lower <= min(indices) <= max(indices) < lower + extent:
            raise NotConstantError(f"a subscript of '{variable.name}' is out of bounds")
        offsets = [(index - lower) * stride + offset for index in indices for offset in offsets]
        stride *= extent
    picked = [value.value[i] for i in offsets] if value.shape else [value.value] * len(offsets)
    return make_constant(loc, value.type, section_shape(variable, subscripts), picked)


def fold_variable(node: tree.VariableRef) -> tree.Constant | None:
    variable = node.variable
    if variable.parameter and isinstance(variable.init, tree.Constant):
        return select(variable.init, variable, node.subscripts, node.loc)
    return None


def fold_component(node: tree.ComponentRef, base: tree.Constant) -> tree.Expr | None:
    assert base.type.derived is not None
    position = base.type.derived.components.index(node.component)
    parts = []
    for structure in elements(base):
        value = structure.values[position]
        if not isinstance(value, tree.Constant):
            return None
        part = select(value, node.component, node.subscripts, node.loc)
        if part is None or not base.shape:
            return part
        parts.append(part.value)
    return make_constant(node.loc, node.type, base.shape, parts)


def substring_range(node: tree.Substring) -> tuple[int, int] | None:
    """The bounds as a Python slice takes them, if they are constant."""
    start = _integer(node.lower, 1)
    stop = _integer(node.upper, tree.constant_length(node.base.type))
    if start is None or stop is None:
        return None
    return (start - 1, stop) if start <= stop else (0, 0)


def fold_substring(node: tree.Substring, base: tree.Constant) -> tree.Constant | None:
    bounds = substring_range(node)
    if bounds is None:
        return None
    start, stop = bounds
    if start < 0 or any(stop > len(text) for text in elements(base)):
        raise NotConstantError("the substring is out of bounds")
    type = tree.with_length(node.type, stop - start)
    return elementwise(lambda text: text[start:stop], [base], node.loc, type)
