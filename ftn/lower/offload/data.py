"""Data regions, and the directives that only move data."""

from dataclasses import replace

from ftn.ir.core import NULL, Op, Region
from ftn.ir.dialects import acc, device, omp
from ftn.ir.types import PTR
from ftn.lower.context import Context
from ftn.lower.directives import tasks
from ftn.lower.entities import Entity, Storage
from ftn.lower.objects import descriptors
from ftn.lower.offload import declared, devices, maps
from ftn.lower.offload.devices import Destination
from ftn.lower.offload.views import View
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.offload.nodes import Data, Map

_OPERATIONS: dict[str, type[Op]] = {
    "data": acc.Data,
    "host_data": acc.HostData,
    "target data": omp.TargetData,
}


def lower_data(node: Data, ctx: Context) -> None:
    if node.name == "declare":
        _open_region(node, devices.select(ctx, node), ctx)
    elif node.name == "return":
        ctx.defer(lambda: _move(node, ctx))
    elif node.action == "region":
        body = Region()
        ctx.b.op(_OPERATIONS[node.name], (), (), [body])
        with ctx.inside(body):
            destination = devices.select(ctx, node)
            _open_region(node, destination, ctx)
            with ctx.binding(_translated(node, destination, ctx)):
                ctx.lower_block(node.body)
            ctx.b.loc = node.loc
    else:
        # Its clauses are evaluated inside the task, so that must not be deferred.
        undeferred = [clause for clause in node.clauses if clause.name != "nowait"]
        with tasks.target_task(
            ctx, replace(node, clauses=undeferred), devices.is_queued(ctx, node)
        ):
            _move(node, ctx)


def _move(node: Data, ctx: Context) -> None:
    with maps.directive(ctx, node.action, devices.select(ctx, node)) as op:
        joins = node.language == "omp" and node.action == "enter"
        maps.add_all(ctx, op, node.maps, maps.base_slots(ctx, node.maps) if joins else {})


def _open_region(node: Data, destination: Destination, ctx: Context) -> None:
    """Start a structured data region, which ends when the innermost `Context.temporaries` does."""
    if not node.maps:
        return
    followed = [each for each in node.maps if node.name == "declare" and declared.is_local(each)]
    with maps.directive(ctx, "enter", destination, structured=True) as op:
        plain = [each for each in node.maps if each not in followed]
        maps.add_all(ctx, op, plain, maps.base_slots(ctx, plain))
        for each in followed:
            maps.add_descriptor(ctx, op.body.args[0], each.object, ["to"])
    ctx.defer(lambda: ctx.b.op(device.End, op.results))
    for each in followed:
        declared.release_at_exit(ctx, each)


def _translated(node: Data, to: Destination, ctx: Context) -> dict[tree.Variable, Storage]:
    return {
        each.name: (_c_pointer if each.name in node.pointers else _on_device)(each, to, ctx)
        for each in node.translated
        if each.name is not None
    }


def _on_device(item: Map, to: Destination, ctx: Context) -> Storage:
    assert item.name is not None
    whole = tree.unsubscripted(tree.parts(item.object)[-1])
    view = View(ctx, item.name, designators.lower_storage(ctx, whole), item.loc)
    slot = ctx.b.slot(view.entity.address)
    with maps.directive(ctx, "translate", to) as op:
        maps.add(ctx, op.body.args[0], item, item.flags, slot)
    view.move_to(ctx.b.load(PTR, slot))
    return view.storage(ctx)


def _c_pointer(item: Map, to: Destination, ctx: Context) -> Entity:
    assert item.name is not None
    original = ctx.entity(item.object)
    address = ctx.b.load(PTR, descriptors.or_empty(ctx, original.address), original.alias)
    slot = ctx.b.slot(address)
    with maps.directive(ctx, "translate", to) as op:
        target = maps.raw_bytes(address, 1)
        maps.record(ctx, op.body.args[0], target, item.name.name, item.flags, slot)
    return original.at(ctx.b.select(ctx.b.is_null(original.address), NULL, slot))
