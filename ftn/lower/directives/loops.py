"""The loop nest of a directive: its bounds, one iteration, and what its end leaves behind."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from ftn.ir.builder import FALSE, ZERO, Builder
from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import fir, hlfir, omp, par
from ftn.ir.ranges import index_at, number_of
from ftn.ir.types import I1, I64
from ftn.lower import loops
from ftn.lower.context import Context
from ftn.lower.directives import between_threads
from ftn.lower.directives.data_sharing import Copy, DataSharingProcessor, copy_out
from ftn.lower.directives.environment import thread_count
from ftn.lower.directives.irregular_nests import Narrowing, last_busy_row
from ftn.lower.entities import Entity, entity_of, product, store, value_type
from ftn.lower.objects import assigning, descriptors, lifetime
from ftn.lower.statements import control
from ftn.lower.values import arrays
from ftn.semantics import tree
from ftn.semantics.directives.loops import foreseeable_loops, is_rectangular
from ftn.semantics.directives.nodes import Attribute, Directive, Induction, LoopNest, Reason


def bounds(ctx: Context, nest: LoopNest) -> list[Value]:
    """The start, stop and step of each loop, outermost first."""
    return range_bounds(ctx, nest.ranges)


def range_bounds(ctx: Context, ranges: Sequence[tree.LoopRange]) -> list[Value]:
    return [value for range in ranges for value in loops.bounds_of(ctx, range)]


def triples(values: Sequence[Value]) -> list[loops.Bounds]:
    return list(zip(values[::3], values[1::3], values[2::3], strict=True))


def iteration_count(b: Builder, values: Sequence[Value]) -> Value:
    return product(b, [b.trip_count(*triple) for triple in triples(values)])


def iteration_numbers(b: Builder, values: Sequence[Value], indices: Sequence[Value]) -> list[Value]:
    """Of each loop, from zero."""
    return [
        number_of(b, index, start, step)
        for index, (start, _, step) in zip(indices, triples(values), strict=True)
    ]


def logical_iteration(b: Builder, values: Sequence[Value], indices: Sequence[Value]) -> Value:
    number: Value = ZERO
    for each, triple in zip(iteration_numbers(b, values, indices), triples(values), strict=True):
        number = b.add(b.mul(number, b.trip_count(*triple)), each)
    return number


def lower_iteration(
    ctx: Context, nest: LoopNest, indices: Sequence[Value], narrowing: Narrowing | None = None
) -> None:
    with ExitStack() as stack:
        for range, index in zip(nest.ranges, indices, strict=False):
            stack.enter_context(loops.holding(ctx, range.variable, index))
        if narrowing is not None:
            stack.enter_context(ctx.evaluated(narrowing.bounds(ctx, indices[len(nest.ranges) :])))
        control.lower_loop_body(ctx, nest.construct, nest.body)


@dataclass(slots=True)
class Space:
    """What is evaluated before the copies are made, since it may use their originals."""

    nest: LoopNest
    bounds: list[Value]  # of the nest's ranges, then those of `narrowing`
    steps: dict[tree.Variable, Value]  # of the linear variables
    narrowing: Narrowing | None = None
    last_row: Value | None = None  # where it may not be the last iteration that copies out


def space_of(ctx: Context, node: Directive, nest: LoopNest | None = None) -> Space:
    nest = nest or node.nest
    steps = {
        variable: ctx.evaluate(entry.step) if entry.induction else ctx.index(entry.step)
        for variable, entry in node.sharing.items()
        if entry.step
    }
    return Space(nest, bounds(ctx, nest), steps)


def divided_space_of(ctx: Context, node: Directive, nest: LoopNest, by_threads: bool) -> Space:
    """For a construct that divides its iterations, with the irregular loops taken into account."""
    b, space, inner = ctx.b, space_of(ctx, node, nest), foreseeable_loops(node)
    if not inner:
        return space
    chunks = node.expression("schedule"), node.expression("dist_schedule")
    is_numbered = any(chunks) or space.steps or node.clause("ordered") or node.clause("grainsize")
    is_leaving = any(e.last and e.reason is Reason.EXPLICIT for e in node.sharing.values())
    if is_numbered and is_rectangular(nest, inner):
        space.narrowing = Narrowing(inner)
    elif is_leaving and not is_rectangular(nest, inner):
        space.last_row = last_busy_row(ctx, nest, inner)
    elif by_threads:
        threads = thread_count(ctx)
        rows = b.max(iteration_count(b, space.bounds), 1)
        space.narrowing = Narrowing(inner[:1], b.select(b.compare("<", rows, threads), threads, 1))
    if space.narrowing is not None:
        space.bounds += space.narrowing.ranges(ctx)
    return space


def lower_nest(
    ctx: Context,
    space: Space,
    processor: DataSharingProcessor,
    chunks: Sequence[Value] = (ZERO, ZERO),
    around: Callable[[Value], AbstractContextManager[None]] | None = None,
    **attrs: Any,
) -> None:
    """Inside the region of `processor`: the loops, then step 3. Each iteration is lowered within
    `around`, which is given its logical number."""
    b, nest = ctx.b, space.nest
    linear = {variable: descriptors.read(ctx, ctx.storage(variable)) for variable in space.steps}
    starts = {v: arrays.copy_of(ctx, entity, v.type) for v, entity in linear.items()}
    inductions = {entry.variable: entry.induction for entry in processor.entries}
    conditional = [copy for copy in processor.copies if copy.entry.modifier == "conditional"]
    latest = [b.slot(ZERO) for _ in conditional]
    ran_last = b.slot(FALSE) if space.last_row else None
    body = Region([start.type for start in space.bounds[::3]])
    op = b.op(omp.LoopNest, [*space.bounds, *chunks], [I1], [body], **attrs)
    with ctx.inside(body) as indices:
        is_counted = linear or conditional or around or ran_last
        number = logical_iteration(b, space.bounds, indices) if is_counted else ZERO
        if ran_last and space.last_row:
            b.store(b.or_(b.load(I1, ran_last), b.compare("==", number, space.last_row)), ran_last)
        for variable, entity in linear.items():
            if induction := inductions.get(variable):
                assigning.assign(ctx, entity, starts[variable])
                _induce(ctx, induction, entity, space.steps[variable], number)
                continue
            type = variable.type
            advance = b.convert(b.mul(number, space.steps[variable]), value_type(type))
            add = partial(b.add, advance, wraps=True)
            assigning.assign(ctx, entity, arrays.elementwise(ctx, type, [starts[variable]], add))
        with around(number) if around else nullcontext():
            lower_iteration(ctx, nest, indices, space.narrowing)
        for copy, slot in zip(conditional, latest, strict=True):
            _record_assignments(b, body, copy, number, slot)
    _set_final_indices(ctx, space, processor)
    processor.finish(b.load(I1, ran_last) if ran_last else op.result)
    for copy, slot in zip(conditional, latest, strict=True):
        _copy_out_latest(ctx, copy, slot, "thread" in attrs.get("levels", ()))


def _induce(ctx: Context, induction: Induction, value: Entity, step: Value, number: Value) -> None:
    storages = {induction.omp_var: value}
    for variable, given in ((induction.omp_step, step), (induction.omp_idx, number)):
        storages[variable] = lifetime.temporary(ctx, entity_of(ctx.b, variable.type))
        store(ctx.b, given, storages[variable])
    with ctx.binding(storages), ctx.if_(ctx.b.compare(">", number, 0)):
        ctx.lower_block(induction.body)


def _set_final_indices(ctx: Context, space: Space, processor: DataSharingProcessor) -> None:
    """One step past the last, as after a sequential loop."""
    b = ctx.b
    leaving = {entry.variable for entry in processor.entries if entry.last}
    for range, (start, stop, step) in zip(space.nest.ranges, triples(space.bounds), strict=False):
        if range.variable in leaving:
            final = index_at(b, b.trip_count(start, stop, step), start, step)
            store(b, final, descriptors.read(ctx, ctx.storage(range.variable)))
    if leaving:
        ctx.lower_block(space.nest.endings)


def _record_assignments(b: Builder, body: Region, copy: Copy, number: Value, slot: Value) -> None:
    """After each assignment to a conditional lastprivate, note the iteration, counting from 1."""
    assert copy.private is not None
    regions = [body, *(region for op in walk(body.ops) for region in op.regions)]
    for region in regions:
        ops, region.ops = region.ops, []
        with b.inside(region):
            for op in ops:
                region.ops.append(op)
                if _defines(op, copy):
                    b.store(b.add(number, 1), slot)


def _defines(op: Op, copy: Copy) -> bool:
    if not isinstance(op, hlfir.Assign) or copy.private is None:
        return False
    if isinstance(copy.private, Entity):
        return op.address is copy.private.address
    source = op.address.op  # the data of an allocatable or a pointer
    return isinstance(source, fir.Load) and source.address is copy.private.address


def _copy_out_latest(ctx: Context, copy: Copy, slot: Value, is_shared: bool) -> None:
    b = ctx.b
    mine = b.load(I64, slot)
    if not is_shared:
        with ctx.if_(b.compare(">", mine, 0)):
            copy_out(ctx, copy)
        return
    with ctx.temporaries():
        best = between_threads.common_bytes(ctx, 8, zeroed=True)
        exclusive = Region()
        b.op(par.Exclusive, (), (), [exclusive], levels=["thread"])
        with b.inside(exclusive), ctx.if_(b.compare(">", mine, b.load(I64, best))):
            b.store(mine, best)
            copy_out(ctx, copy)
        b.op(omp.Barrier)


def is_vectorizable(node: Directive) -> bool:
    """Whether a `simd` clause or leaf lets the iterations run side by side.

    It does not if a private copy stays in memory, because the lanes would share it. With `safelen`,
    the vectorizer is left to prove the distance itself.
    """
    is_simd = node.name == "simd" or node.clause("simd") is not None
    is_limited = any(node.clause(name) for name in ("safelen", "in order", "ordered", "if simd"))
    if not is_simd or is_limited or (node.name == "simd" and node.clause("if")):
        return False
    return all(
        tree.is_plain_scalar(entry.variable)
        and not (entry.variable.target or entry.variable.optional or entry.modifier)
        and (entry.operator is None or isinstance(entry.operator, str))
        for entry in node.sharing.values()
        if entry.attribute is not Attribute.SHARED
    )
