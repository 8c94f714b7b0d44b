"""DO CONCURRENT: on one thread, on all cores or on a device."""

from contextlib import ExitStack
from functools import reduce

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import Region, Value, constant_of
from ftn.ir.dialects import omp, par, race
from ftn.ir.types import I32, I64
from ftn.lower import loops as counted_loops
from ftn.lower.context import Context
from ftn.lower.directives import loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.directives.environment import remembering
from ftn.lower.entities import Mutable
from ftn.lower.objects import descriptors
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.directives import concurrent
from ftn.semantics.directives.nodes import Directive, Locality, ScheduledConcurrent
from ftn.semantics.offload import concurrent as on_device


def lower_concurrent(loop: tree.DoConcurrent, ctx: Context) -> None:
    _on_one_thread(concurrent.as_directive(loop), ctx)


def lower_scheduled(loop: ScheduledConcurrent, ctx: Context) -> None:
    """A DO CONCURRENT. If only a run-time test can allow threads, the loop is versioned on it."""
    if loop.is_nested and ctx.around.in_gpu_kernel:
        node = concurrent.as_directive(loop, loop.locality)
        ctx.lower_statement(on_device.as_loop(node, ["lane"]))
    elif ctx.around.in_construct:
        lower_concurrent(loop, ctx)
    elif not loop.locality.spread:
        _in_order(loop, ctx)
    elif (test := _can_spread(loop, ctx)) is None:
        _spread(loop, ctx)
    else:
        for region, version in zip(ctx.b.if_else(test), (_spread, _in_order), strict=True):
            with ctx.inside(region):
                version(loop, ctx)


def _spread(loop: ScheduledConcurrent, ctx: Context) -> None:
    node = concurrent.as_directive(loop, loop.locality)
    if ctx.options.do_concurrent == "device":
        ctx.lower_statement(on_device.as_compute(node, is_spread=True))
    else:
        _on_all_cores(node, ctx)


def _in_order(loop: tree.DoConcurrent, ctx: Context) -> None:
    node = concurrent.as_directive(loop)
    if ctx.options.do_concurrent != "device":
        _on_one_thread(node, ctx)
    elif not on_device.needs_host(node):
        ctx.lower_statement(on_device.as_compute(node, is_spread=False))
    else:
        fetch, send = on_device.updates(node)
        ctx.lower_statement(fetch)
        with remembering(ctx, in_construct=True):
            _on_one_thread(node, ctx)
        ctx.lower_statement(send)


def _can_spread(loop: ScheduledConcurrent, ctx: Context) -> Value | None:
    """The run-time test of whether the loop may run in parallel; None if it always may."""
    b, locality = ctx.b, loop.locality
    tests = _are_apart(locality, ctx)
    if locality.needs_several_iterations:
        count = loops.iteration_count(b, loops.range_bounds(ctx, loop.ranges))
        if constant_of(count) in (None, 1):
            tests.append(b.compare("/=", count, 1))
    return reduce(b.and_, tests) if tests else None


def _are_apart(locality: Locality, ctx: Context) -> list[Value]:
    b, paths = ctx.b, [list(map(tree.path_of, pair)) for pair in locality.apart]
    arrays = {tree.path_of(array): array for pair in locality.apart for array in pair}
    ranges = {path: _address_range(array, ctx) for path, array in arrays.items()}
    return [
        b.or_(
            b.compare("<=", ranges[x][1], ranges[y][0]), b.compare("<=", ranges[y][1], ranges[x][0])
        )
        for x, y in dict.fromkeys(map(tuple, paths))
    ]


def _address_range(array: tree.Expr, ctx: Context) -> tuple[Value, Value]:
    """From its first byte to past its last; empty if it is absent or has no data."""
    b = ctx.b
    slots = b.slot(ZERO), b.slot(ZERO)
    with ExitStack() as guards:
        for part in tree.parts(array):
            storage = designators.lower_storage(ctx, part)
            if tree.named_by(part).optional:
                guards.enter_context(ctx.if_(b.not_null(storage.address)))
            entity = descriptors.read(ctx, storage)
            if isinstance(storage, Mutable):
                guards.enter_context(ctx.if_(b.not_null(entity.address)))
        low = b.convert(entity.address, I64)
        high = b.add(low, entity.size)
        for dim in entity.dims:
            reach = b.mul(b.sub(dim.extent, 1), dim.stride)
            low, high = b.add(low, b.min(reach, 0)), b.add(high, b.max(reach, 0))
        b.store(low, slots[0])
        b.store(high, slots[1])
    return b.load(I64, slots[0]), b.load(I64, slots[1])


def _on_one_thread(node: Directive, ctx: Context) -> None:
    nest = node.nest
    bounds = loops.triples(loops.bounds(ctx, nest))
    processor = DataSharingProcessor(
        ctx, [e for v, e in node.sharing.items() if v not in nest.indices]
    )
    with counted_loops.private_indices(ctx, nest.ranges), ExitStack() as stack:
        if processor.entries:
            stack.enter_context(processor.privatize(par.Scope))
        is_checked = "races" in ctx.options.checks
        if is_checked:
            stack.enter_context(ctx.b.inside(ctx.b.op(race.Concurrent, (), (), [Region()]).body))
        indices = [stack.enter_context(ctx.b.loop(*triple)) for triple in bounds]
        if is_checked:
            ctx.b.op(race.Iteration)
        with ctx.temporaries():
            loops.lower_iteration(ctx, nest, indices)


def _on_all_cores(node: Directive, ctx: Context) -> None:
    space = loops.space_of(ctx, node)
    processor = DataSharingProcessor(ctx, node.sharing.values())
    sizes = [as_value(par.SHARE_OF_CORES, I32), as_value(0, I32)]
    with processor.privatize(omp.Parallel, sizes, levels=["thread"], snapshot=True):
        loops.lower_nest(ctx, space, processor, levels=["thread"])
