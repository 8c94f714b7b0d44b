"""The lengths and bounds that a variable's declaration gives it."""

from dataclasses import replace

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Mutable,
    contiguous_dims,
    entity_of,
)
from ftn.lower.objects import descriptors, parameterized
from ftn.semantics import tree
from ftn.semantics.tree import Category, Variable


def specification(ctx: Context, expr: tree.Expr) -> Value:
    return ctx.b.convert(ctx.evaluate(expr), I64)


def declared_length(ctx: Context, variable: Variable, given: Value | None) -> Value | None:
    length = variable.type.length
    if isinstance(length, tree.Expr):
        return ctx.b.max(specification(ctx, length), 0)
    return None if length is tree.Length.DEFERRED else given


def with_declared_shape(ctx: Context, variable: Variable, element: Entity) -> Entity:
    if variable.array is None:
        return element
    b, lowers, extents = ctx.b, [], []
    for lower, upper in zip(variable.array.lower, variable.array.upper, strict=True):
        lowers.append(specification(ctx, lower) if lower else ONE)
        if upper is None:
            extents.append(as_value(-1))
        else:
            extents.append(b.max(b.sub(specification(ctx, upper), b.sub(lowers[-1], 1)), 0))
    return element.at(element.address, contiguous_dims(b, element.size, extents, lowers))


def with_declared_lengths(ctx: Context, variable: Variable, entity: Entity) -> Entity:
    """Of an open type. The object itself has the lengths that are assumed."""
    is_assumed = tree.Length.ASSUMED in variable.type.lengths
    assumed = (
        parameterized.lengths_if(ctx, ctx.b.not_null(entity.address), entity) if is_assumed else ()
    )
    lengths = parameterized.written(ctx, variable.type, assumed)
    return parameterized.measured(ctx, replace(entity, lengths=lengths))


def declare_lengths(ctx: Context, mutable: Mutable) -> None:
    """Those of a pointer or an allocatable of an open type that are evaluated on entry."""
    lengths = [
        specification(ctx, each) if isinstance(each, tree.Expr) else None
        for each in mutable.variable.type.lengths
    ]
    if any(lengths):
        with ctx.if_(ctx.b.not_null(mutable.address)):
            descriptors.write_lengths(ctx, mutable, lengths)


def declared_entity(
    ctx: Context, variable: Variable, address: Value, length: Value | None = None
) -> Entity:
    """With its specification expressions evaluated now. `length` is for one that is assumed."""
    if variable.type.category is Category.PROCEDURE:
        return Entity(variable.type, address, ZERO, length=length)
    element = entity_of(ctx.b, variable.type, address, declared_length(ctx, variable, length))
    if variable.type.is_open:
        element = with_declared_lengths(ctx, variable, element)
    with ctx.binding({variable: element}):  # its bounds may ask for its own length
        return with_declared_shape(ctx, variable, element)
