"""Launches and transfers."""

from ftn.ir.builder import as_value
from ftn.ir.core import Value
from ftn.ir.types import I32
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, entity_of
from ftn.lower.objects import assigning, device_memory, lifetime
from ftn.lower.offload import compute, devices
from ftn.lower.statements import assignment
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.cuda.nodes import Fetch, Launch, Reduced, Transfer


def _sizes(ctx: Context, expr: tree.Expr | None) -> list[Value]:
    b = ctx.b
    if expr is None or expr.type.derived is None:
        return [devices.count(ctx, expr, default=-1), as_value(1, I32), as_value(1, I32)]
    dim3 = ctx.entity(expr)
    return [b.load(I32, b.offset(dim3.address, I32.size * n), dim3.alias) for n in range(3)]


def lower_launch(node: Launch, ctx: Context) -> None:
    b, call = ctx.b, node.call
    assert isinstance(call, tree.Call)
    b.module.devices = True
    shape = *_sizes(ctx, node.grid), *_sizes(ctx, node.block)
    dynamic_bytes = ctx.index(node.dynamic_bytes) if node.dynamic_bytes else 0
    may_be_c = call.procedure.bind_c and call.procedure.body is None
    stream = devices.stream(ctx, node.stream)
    b.runtime("pyf_cuda_configure", *shape, dynamic_bytes, stream, may_be_c, b.where())
    ctx.lower(call)
    b.runtime("pyf_cuda_launched")


def lower_fetch(node: Fetch, ctx: Context) -> Entity:
    return _fetched(ctx, ctx.entity(node.operand))


def _fetched(ctx: Context, data: Entity) -> Entity:
    copy = device_memory.on_host(ctx, data)
    device_memory.copy(ctx, copy, data)
    return copy


def lower_reduced(node: Reduced, ctx: Context) -> Entity:
    result = lifetime.temporary(ctx, entity_of(ctx.b, node.type))
    with ctx.binding({node.result: result}):
        compute.lower_compute(node.kernel, ctx)
    return result


def _source(node: Transfer, ctx: Context) -> tuple[Lowered, Entity]:
    """The value, and where it is in memory with the target's length."""
    value = designators.lower_data(ctx, node.value)
    if tree.is_on_device(node.value):
        assert isinstance(value, Entity)
        return value, _fetched(ctx, value) if assignment.needs_copy(
            node.target, node.value
        ) else value
    source = arrays.in_memory(ctx, value, node.value.type)
    if source.length is not None and node.target.type.length is not tree.Length.DEFERRED:
        padded = lifetime.temporary(ctx, ctx.entity(node.target), source.extents)
        lifetime.construct(ctx, padded, source)
        return value, padded
    return value, arrays.contiguous(ctx, source)


def lower_transfer(node: Transfer, ctx: Context) -> None:
    """A structure is copied bit by bit, so the copy shares its components on the device."""
    value, source = _source(node, ctx)
    if assignment.reallocates(ctx, node.target) and node.value.rank == node.target.rank:
        assigning.fit(ctx, designators.lower_mutable(ctx, node.target), value)
    target = designators.lower_data(ctx, node.target)
    assert isinstance(target, Entity)
    checks.check_conformance(ctx, [target, source], "the two sides of the assignment")
    device_memory.copy(ctx, target, source)
