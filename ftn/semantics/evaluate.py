"""Constant expressions of any form, with constructors, implied DOs and intrinsic functions."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from ftn.semantics import tree
from ftn.semantics.fold import designators
from ftn.semantics.fold.constants import (
    WORTH_FOLDING,
    as_constant,
    check_size,
    check_steps,
    convert_or_refuse,
    elements,
    make_constant,
)
from ftn.semantics.fold.operations import attempt, fold_operation
from ftn.semantics.intrinsics import folding
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics

Indices = dict[tree.Variable, int]

# The operands of each node that a constant expression may hold.
_OPERANDS: dict[type, tuple[str, ...]] = {
    tree.Unary: ("operand",),
    tree.Binary: ("left", "right"),
    tree.VariableRef: ("subscripts",),
    tree.ComponentRef: ("base", "subscripts"),
    tree.Substring: ("base", "lower", "upper"),
    tree.ComplexPart: ("base",),
    tree.Triplet: ("lower", "upper", "stride"),
    tree.IntrinsicCall: ("arguments",),
    tree.StructureConstructor: ("values",),
    tree.ElementOf: ("vector",),
}


def fold(
    expr: tree.Expr, required: bool = False, diagnostics: Diagnostics | None = None
) -> tree.Expr:
    """The constant that a node with folded operands comes to, or else the node itself.

    Where a constant is `required`, large arrays are built at any depth, and an operation that has
    no value is an error. Integer overflow wraps, with a warning if `diagnostics` is given.
    """
    if required:
        folded: tree.Expr = _refold(expr, {}, True)
        return folded
    return _fold_node(expr, {}, False, diagnostics)


def _fold_node(
    expr: tree.Expr, indices: Indices, required: bool, diagnostics: Diagnostics | None = None
) -> tree.Expr:
    value: Callable[[], tree.Expr | None]
    match expr:
        case tree.IntrinsicCall():
            value = partial(folding.fold_call, expr, required)
        case tree.ArrayConstructor():
            value = partial(_array_constructor, expr, indices, required)
        case tree.StructureConstructor():
            value = partial(_structure_constructor, expr, required)
        case tree.ElementOf(vector=vector):
            if not isinstance(vector, tree.Constant):
                return expr
            return tree.Constant(expr.loc, expr.type, (), vector.value[expr.position])
        case _:
            return fold_operation(expr, required, diagnostics)
    return attempt(expr, value, required, diagnostics)


def _refold(item: Any, indices: Indices, required: bool) -> Any:
    """Fold from the leaves up, with values for the indices. What changes is copied."""
    if isinstance(item, list):
        return [_refold(each, indices, required) for each in item]
    if isinstance(item, dict):
        # An intrinsic's whole array stays a name, which knows its bounds.
        return {
            key: each if _is_whole_array(each) else _refold(each, indices, required)
            for key, each in item.items()
        }
    if isinstance(item, tree.VariableRef) and item.variable in indices:
        return tree.Constant(item.loc, item.type, (), indices[item.variable])
    if isinstance(item, tree.Conditional):
        return _choose(item, indices, required)
    if operands := _OPERANDS.get(item.__class__):
        item = copy(item)
        for name in operands:
            setattr(item, name, _refold(getattr(item, name), indices, required))
        _sharpen(item)
    elif not isinstance(item, tree.ArrayConstructor):
        return item
    return _fold_node(item, indices, required) if isinstance(item, tree.Expr) else item


def _choose(node: tree.Conditional, indices: Indices, required: bool) -> Any:
    """What is not chosen need not have a value, as in `(n > 0 ? 1/n : 0)`."""
    for condition, value in zip(node.conditions, node.values, strict=False):
        outcome = _refold(condition, indices, required)
        if not isinstance(outcome, tree.Constant):
            return node
        if outcome.value:
            return _refold(value, indices, required)
    return _refold(node.values[-1], indices, required)


def _is_whole_array(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.VariableRef) and bool(expr.shape) and expr.subscripts is None


def _sharpen(node: tree.Node) -> None:
    """Record the extents and lengths that the indices have made constant, for SIZE and LEN."""
    if isinstance(node, tree.VariableRef | tree.ComponentRef) and node.subscripts:
        if None in node.shape:
            shape = designators.section_shape(tree.named_by(node), node.subscripts)
            node.shape = shape or node.shape
    elif isinstance(node, tree.Substring) and (bounds := designators.substring_range(node)):
        node.type = tree.with_length(node.type, bounds[1] - bounds[0])


def _array_constructor(
    node: tree.ArrayConstructor, indices: Indices, required: bool
) -> tree.Constant | None:
    if len(node.items) < (count := tree.element_count(node.shape) or 0) > WORTH_FOLDING:
        check_size(count, required, node.loc)
    values: list[Any] = []
    if node.type.is_open or not _expand(node.items, indices, required, values, [0]):
        return None
    type = node.type
    if type.category is Category.CHARACTER:
        if isinstance(type.length, tree.Expr):
            length = tree.constant_int(_refold(type.length, indices, required))
            if length is None:
                return None
            type = tree.with_length(type, max(length, 0))
        elif values:
            type = tree.with_length(type, len(values[0]))
        else:
            return None
        return convert_or_refuse(tree.Constant(node.loc, type, (len(values),), values), type)
    return make_constant(node.loc, type, (len(values),), values)


def _expand(
    items: list[tree.Expr | tree.ImpliedDo],
    indices: Indices,
    required: bool,
    values: list[Any],
    steps: list[int],
) -> bool:
    """Append the items' values; false if some are not constant. `steps` counts the trips."""
    for item in items:
        if isinstance(item, tree.Expr):
            constant = as_constant(
                _refold(item, indices, required) if indices or required else item
            )
            if constant is None:
                return False
            values += elements(constant)
            continue
        loop = item.range
        bounds = _refold(
            tree.Triplet(loop.loc, loop.start, loop.stop, loop.step), indices, required
        )
        trips = designators.selected_indices(bounds, None, None)
        if trips is None:
            return False
        steps[0] += len(trips)
        check_steps(steps[0], required, item.loc)
        for index in trips:
            if not _expand(item.items, {**indices, loop.variable: index}, required, values, steps):
                return False
            check_size(len(values), required, item.loc)
    return True


def _structure_constructor(node: tree.StructureConstructor, required: bool) -> tree.Constant | None:
    assert node.type.derived is not None
    if node.type.is_open:
        return None
    values = list(node.values)
    for position, component in enumerate(node.type.derived.components):
        value = values[position]
        if value is None or isinstance(value, tree.Null):
            continue
        if component.pointer and required and _has_static_address(value):
            continue
        constant = as_constant(value)
        if constant is None or component.pointer or component.allocatable:
            return None
        is_text = component.type.category is Category.CHARACTER
        values[position] = convert_or_refuse(constant, component.type) if is_text else constant
    structure = tree.StructureConstructor(node.loc, node.type, (), values)
    return tree.Constant(node.loc, node.type, (), structure)


def _has_static_address(target: tree.Expr) -> bool:
    variable = tree.base_variable(target)
    if variable is None:
        return isinstance(target, tree.ProcedureRef)
    return variable.target and not (variable.dummy or variable.allocatable)
