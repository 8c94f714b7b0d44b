"""Conditional expressions and arguments. What a branch has chosen leaves it in a descriptor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ftn.ir.builder import ZERO
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, Mutable
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import arrays, designators
from ftn.semantics import tree


def lower_conditional(node: tree.Conditional, ctx: Context) -> Lowered:
    if node.type.is_trivial and not node.shape:
        return _choose(ctx, node, 0)
    copy = _holder(ctx, node)
    _branch(ctx, node, lambda value: _keep(ctx, copy, value))
    return descriptors.read(ctx, copy)


def _choose(ctx: Context, node: tree.Conditional, position: int) -> Value:
    value = node.values[position]
    assert value is not None
    if position == len(node.conditions):
        return ctx.evaluate(value)
    later = partial(_choose, ctx, node, position + 1)
    return ctx.b.choose(ctx.evaluate(node.conditions[position]), lambda: ctx.evaluate(value), later)


def _branch(
    ctx: Context, node: tree.Conditional, take: Callable[[tree.Expr], object], position: int = 0
) -> None:
    value = node.values[position]
    if position == len(node.conditions):
        if value is not None:
            take(value)
        return
    chosen, later = ctx.b.if_else(ctx.evaluate(node.conditions[position]))
    with ctx.inside(chosen):
        if value is not None:
            take(value)
    with ctx.inside(later):
        _branch(ctx, node, take, position + 1)


def _variable_like(node: tree.Conditional) -> tree.Variable:
    type = tree.opened(node.type)
    if type.category is tree.Category.CHARACTER:
        type = replace(type, length=tree.Length.DEFERRED)
    elif type.derived is not None and type.is_open:
        type = replace(type, lengths=(tree.Length.DEFERRED,) * len(type.derived.length_parameters))
    variable = tree.Variable("choice", node.loc, type)
    if any(map(tree.is_assumed_rank, tree.alternatives(node))):
        variable.array = tree.ArraySpec(tree.ArrayForm.ASSUMED_RANK, [], [])
    elif node.shape:
        unknown: list[tree.Expr | None] = [None] * node.rank
        variable.array = tree.ArraySpec(tree.ArrayForm.DEFERRED, unknown, unknown)
    return variable


def _holder(ctx: Context, node: tree.Conditional) -> Mutable:
    """An allocatable that outlives the branches."""
    holder = descriptors.new_mutable(ctx, replace(_variable_like(node), allocatable=True))
    ctx.defer(lambda: lifetime.destroy(ctx, holder, finalize=False))
    return holder


def _keep(ctx: Context, holder: Mutable, expr: tree.Expr) -> Entity:
    value = ctx.lower(expr)
    form = lifetime.element_form(ctx, holder, arrays.form_of(ctx, value, expr.type))
    extents = [] if isinstance(value, Value) else value.extents
    copy = lifetime.allocate(ctx, holder, lifetime.shaped(ctx, form, extents))
    lifetime.construct(ctx, copy, value)
    return copy


def chosen_object(ctx: Context, node: tree.Conditional) -> Entity:
    """The variable itself, or a copy of a value. Its address is null if it is absent."""
    values = tree.alternatives(node)
    copied = [each for each in values if not _is_passed_in_place(each)]
    view = descriptors.new_mutable(ctx, replace(_variable_like(node), pointer=True))
    holder = _holder(ctx, node) if copied else view

    def take(value: tree.Expr) -> None:
        if value in copied:
            entity = _keep(ctx, holder, value)
        else:
            entity = arrays.in_memory(ctx, designators.lower_optional(ctx, value), value.type)
        descriptors.associate(ctx, view, entity)

    _branch(ctx, node, take)
    entity = descriptors.read(ctx, view)
    if entity.descriptor is None and not node.type.polymorphic:
        entity.contiguous = all(
            each in copied or tree.is_simply_contiguous(each) for each in values
        )
    return entity


def _is_passed_in_place(value: tree.Expr) -> bool:
    if isinstance(value, tree.Constant):
        return not value.type.is_trivial or bool(value.shape)
    return tree.is_variable(value) and not tree.has_vector_subscript(value)


def chosen_mutable(ctx: Context, node: tree.Conditional, dummy: tree.Variable) -> Mutable:
    """Of allocatables or pointers. The address of its descriptor is null if it is absent."""
    b = ctx.b
    address, length = b.slot(NULL), b.slot(ZERO)
    first = tree.alternatives(node)[0]

    def take(value: tree.Expr) -> None:
        mutable = designators.lower_mutable(ctx, value)
        b.store(mutable.address, address)
        b.store(mutable.length or ZERO, length)

    _branch(ctx, node, take)
    variable = tree.whole_object(first) or dummy
    has_length = variable.type.length not in (None, tree.Length.DEFERRED)
    return Mutable(
        variable, b.load(PTR, address), length=b.load(I64, length) if has_length else None
    )
