"""DATA statements. Adjacent elements that get one repeated value stay one item."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.objects import initializers
from ftn.semantics.declarations.objects.offsets import (
    byte_offsets,
    check_scattered,
    inclusive_range,
)
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions.operands import (
    analyze_expression,
    constant_expression,
    constant_integer,
)
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import CompileError


class _Target(NamedTuple):
    designator: tree.Expr
    variable: Variable
    offsets: range | list[int]


def gather_data(stmt: syntax.Data, part: Part) -> None:
    part.data += stmt.sets


def declare_objects(part: Part) -> None:
    """What DATA initializes is local, even if the host has the name too."""
    pending = [item for objects, _ in part.data for item in objects]
    for item in pending:
        if isinstance(item, syntax.ImpliedDo):
            pending += item.items
        elif (name := syntax.base_name(item)) and part.scope.kind is not tree.ScopeKind.BLOCK:
            part.entity(name.name, name.loc)


def initialize(objects: list[syntax.Expr], values: list[syntax.DataValue], ctx: Context) -> None:
    supply = repeated_values(values, ctx)
    left, node = 0, values[0].value
    constant: tree.Constant | None = None
    for item in objects:
        is_started = False
        for target in _targets(item, ctx):
            position = 0
            while position < len(target.offsets):
                if not left:
                    left, node = next(supply, (0, node))
                    constant = None
                if not left:
                    message = "this DATA statement has more objects than values"
                    if not is_started or item is not objects[-1]:
                        raise CompileError(item.loc, message)
                    ctx.diagnostics.warning("data-count", item.loc, message)
                    return
                count = min(left, len(target.offsets) - position)
                if tree.is_pointer(target.designator):
                    _point(target, node, ctx)
                else:
                    constant = constant or scalar(node, ctx)
                    value = initializers.fit(constant, target.designator.type, ctx)
                    _store(
                        target.variable,
                        target.offsets[position : position + count],
                        value,
                    )
                position, left, is_started = position + count, left - count, True
    if left or (surplus := next(supply, None)):
        loc = node.loc if left or surplus is None else surplus[1].loc
        ctx.diagnostics.warning(
            "data-count", loc, "this DATA statement has more values than objects"
        )


def repeated_values(
    values: list[syntax.DataValue], ctx: Context
) -> Iterator[tuple[int, syntax.Expr]]:
    for value in values:
        count = 1 if value.repeat is None else constant_integer(value.repeat, ctx, "a repeat count")
        if count < 0:
            raise CompileError(value.loc, "a repeat count cannot be negative")
        if count:
            yield count, value.value


def scalar(node: syntax.Expr, ctx: Context) -> tree.Constant:
    value = constant_expression(node, ctx)
    if not isinstance(value, tree.Constant) or value.shape:
        raise CompileError(node.loc, "a DATA value must be a scalar constant")
    return value


def _store(variable: Variable, offsets: range | list[int], value: tree.Constant) -> None:
    is_run = isinstance(offsets, range) and offsets.step == tree.type_size(value.type)
    if is_run or len(offsets) == 1:
        variable.data.append(tree.DataItem(offsets[0], value, len(offsets)))
    else:
        check_scattered(len(variable.data) + len(offsets), value.loc)
        variable.data += [tree.DataItem(offset, value) for offset in offsets]


def _point(target: _Target, node: syntax.Expr, ctx: Context) -> None:
    pointer = tree.whole_object(target.designator)
    assert pointer is not None
    value = initializers.initial_target(pointer, node, ctx)
    if pointer is target.variable:
        pointer.init = value
        return
    # An item is a value, so this one is a structure that holds just the pointer.
    holder = tree.DerivedType(pointer.name, pointer.loc, components=[replace(pointer, offset=0)])
    holder.size = tree.storage_size(pointer) or 0
    type = tree.Type(tree.Category.DERIVED, derived=holder)
    structure = tree.StructureConstructor(node.loc, type, (), [value])
    target.variable.data.append(tree.DataItem(target.offsets[0], structure))


def _targets(item: syntax.Expr, ctx: Context) -> Iterator[_Target]:
    if not isinstance(item, syntax.ImpliedDo):
        yield _target(item, ctx)
        return
    step = 1 if item.step is None else constant_integer(item.step, ctx, "a step")
    if step == 0:
        raise CompileError(item.loc, "the step of an implied DO cannot be zero")
    first, last = (constant_integer(bound, ctx, "a bound") for bound in (item.start, item.stop))
    indices = inclusive_range(first, last, step)
    index = Variable(item.variable.name, item.variable.loc, tree.INTEGER8, parameter=True)
    scope = tree.Scope(tree.ScopeKind.CONSTRUCT, "", ctx.scope, {index.name: index})

    def iteration(value: int) -> list[_Target]:
        index.init = tree.integer_constant(value, index.loc)
        with ctx.inside(scope):
            return [target for inner in item.items for target in _targets(inner, ctx)]

    if len(indices) > 1 and _is_evenly_spaced(item):
        (start,), (end,) = iteration(indices[0]), iteration(indices[-1])
        distance = end.offsets[0] - start.offsets[0] if len(start.offsets) == 1 else 0
        if distance and not tree.is_pointer(start.designator):
            spacing = distance // (len(indices) - 1)
            yield start._replace(offsets=inclusive_range(start.offsets[0], end.offsets[0], spacing))
            return
    check_scattered(len(indices), item.loc)
    for value in indices:
        yield from iteration(value)


def _is_evenly_spaced(loop: syntax.ImpliedDo) -> bool:
    """Whether its one item is an element whose subscripts are sums of names and numbers."""
    item = loop.items[0]
    while isinstance(item, syntax.Component) or (
        isinstance(item, syntax.Apply) and all(map(_is_sum, item.args))
    ):
        item = item.base
    return len(loop.items) == 1 and isinstance(item, syntax.Name)


def _is_sum(node: syntax.Expr) -> bool:
    if isinstance(node, syntax.Binary):
        return node.op in ("+", "-") and _is_sum(node.left) and _is_sum(node.right)
    return isinstance(node, syntax.Name | syntax.IntegerLiteral)


def _target(node: syntax.Expr, ctx: Context) -> _Target:
    name = syntax.base_name(node)
    variable = name and ctx.resolve(name.name, name.loc)
    if not isinstance(variable, Variable) or variable.parameter:
        raise CompileError(node.loc, "DATA can initialize only variables")
    if fault := _why_not_initializable(variable, ctx):
        raise CompileError(node.loc, f"DATA cannot initialize '{variable.name}': {fault}")
    designator: tree.Expr = tree.reference(variable, node.loc)
    if node is not name:
        is_plain = tree.is_trivial_scalar(variable)
        if is_plain and isinstance(node, syntax.Apply):
            raise CompileError(node.loc, f"'{variable.name}' is not an array")
        designator = analyze_expression(node, ctx)
    elif tree.has_default_initialization(variable.type.derived) and not variable.pointer:
        raise CompileError(node.loc, f"DATA cannot initialize '{variable.name}': its type does")
    parts = tree.path_of(designator)
    is_pointer = tree.is_pointer(designator)
    if not parts or any(p.allocatable or p.pointer for p in (parts[:-1] if is_pointer else parts)):
        raise CompileError(node.loc, "DATA cannot reach through a pointer or an allocatable")
    if isinstance(designator, tree.Substring) and len(parts) == 1 and not variable.data:
        _fill_with_blanks(variable, ctx)
    variable.save |= variable.storage is None or not variable.storage.is_common
    return _Target(designator, variable, byte_offsets(designator))


def _fill_with_blanks(string: Variable, ctx: Context) -> None:
    """What old codes expect in the rest of a string that DATA sets in part."""
    if not string.equivalenced:
        blank = initializers.fit(tree.Constant(string.loc, string.type, (), ""), string.type, ctx)
        count = tree.element_count(tree.declared_shape(string)) or 0
        string.data.append(tree.DataItem(0, blank, count))


def _why_not_initializable(variable: Variable, ctx: Context) -> str | None:
    if variable.dummy or variable.result:
        return "it is a dummy argument" if variable.dummy else "it is a function result"
    if tree.specification_expressions(variable) or variable.cray_pointer:
        return "it has no fixed storage"
    if variable.init is not None and not variable.pointer:
        return "its declaration already does"
    if ctx.procedure is not None and ctx.procedure.pure:
        return "the procedure is pure"
    return None
