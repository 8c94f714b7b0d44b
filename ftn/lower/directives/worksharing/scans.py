"""Loops with `reduction(inscan, ...)`, whose bodies have an input phase and a scan phase."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import ZERO
from ftn.ir.core import Region, Value
from ftn.ir.dialects import omp
from ftn.lower.context import Context
from ftn.lower.directives import between_threads, loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.directives.environment import remembering
from ftn.lower.entities import Entity, Mutable, byte_size, element_at, entity_of, load, store
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import arrays
from ftn.semantics import tree
from ftn.semantics.directives.nodes import (
    DeclaredReduction,
    Directive,
    LoopNest,
    Sharing,
    may_reallocate,
)

Tables = dict[Sharing, Entity]  # with an element for each iteration


def scanned(node: Directive) -> list[Sharing]:
    return [entry for entry in node.sharing.values() if entry.modifier == "inscan"]


def can_be_divided(node: Directive) -> bool:
    """Whether threads can share the loop: all that it scans are plain numbers and logicals."""
    entries = scanned(node)
    return bool(entries) and all(
        isinstance(entry.operator, str)
        and not (entry.variable.array or entry.variable.allocatable or entry.variable.pointer)
        for entry in entries
    )


def _phases(nest: LoopNest) -> tuple[list[tree.Stmt], list[tree.Stmt], list[tree.Stmt], bool]:
    """The initialization, input and scan phases, and whether the scan is inclusive."""
    *earlier, scan = (e for e in nest.body if isinstance(e, Directive) and e.name == "scan")
    position = nest.body.index(scan)
    start = nest.body.index(earlier[0]) if earlier else 0
    before, after = nest.body[start + len(earlier) : position], nest.body[position + 1 :]
    inputs, uses = (before, after) if scan.clause("inclusive") else (after, before)
    return nest.body[:start], inputs, uses, scan.clause("inclusive") is not None


def in_one_pass(node: Directive) -> LoopNest:
    """For one thread: each input phase reduces into the original, which the scan phase reads."""
    nest, entries = node.nest, scanned(node)
    if not entries:
        return nest
    first, inputs, uses, is_inclusive = _phases(nest)
    phase = Directive(nest.loc, "omp", "locality", sharing={e.variable: e for e in entries})
    phase.body = [LoopNest(nest.loc, [], inputs, tree.Construct(), [])]
    return replace(nest, body=first + ([phase, *uses] if is_inclusive else [*uses, phase]))


@contextmanager
def keeping_originals(ctx: Context, node: Directive, by_threads: bool) -> Iterator[None]:
    """Around the loop. In one pass the variables hold running totals, but a declared reduction
    must model each iteration's copy on the value from before the loop."""
    kept = {
        entry.variable: address
        for entry in scanned(node)
        if isinstance(entry.operator, DeclaredReduction) and (address := _kept(ctx, entry))
    }
    if kept and by_threads:
        ctx.b.op(omp.Barrier)
    with remembering(ctx, scan_originals=kept):
        yield


def _kept(ctx: Context, entry: Sharing) -> Value | None:
    """A copy that is laid out as the original is, if there can be one."""
    storage = ctx.storage(entry.variable)
    if entry.variable.optional:
        return None
    value = ctx.entity(entry.section) if entry.section else descriptors.read(ctx, storage)
    if isinstance(storage, Mutable) and may_reallocate(entry.operator):
        copy = descriptors.new_mutable(ctx, entry.variable, storage.length)
        lifetime.copy_allocation(ctx, copy, value)
        ctx.defer(lambda: lifetime.destroy(ctx, copy, finalize=False))
        return copy.address
    return arrays.copy_of(ctx, value, value.type).address if value.contiguous else None


def in_two_passes(
    ctx: Context, node: Directive, space: loops.Space, processor: DataSharingProcessor, **attrs: Any
) -> None:
    """For a team: all the input phases, the running totals, then all the scan phases."""
    b, count = ctx.b, loops.iteration_count(ctx.b, space.bounds)
    first, inputs, uses, is_inclusive = _phases(node.nest)
    inputs = first + inputs
    tables: Tables = {}
    for entry in scanned(node):
        table = tables[entry] = lifetime.shaped(ctx, entity_of(b, entry.variable.type), [count])
        table.address = between_threads.common_bytes(ctx, byte_size(b, table))
        table.alias = temporary_class("temporary")

    def run(body: list[tree.Stmt], finishing: DataSharingProcessor) -> None:
        part = replace(space, nest=replace(node.nest, body=body))
        around = partial(_standing_for_elements, ctx, tables, body is inputs)
        loops.lower_nest(ctx, part, finishing, around=around, **attrs)
        b.op(omp.Barrier)

    run(inputs, DataSharingProcessor(ctx, []))
    totals = Region()
    b.op(omp.Single, (), (), [totals])
    with ctx.inside(totals):
        for entry, table in tables.items():
            _accumulate(ctx, entry, table, is_inclusive)
    run(uses, processor)


@contextmanager
def _standing_for_elements(
    ctx: Context, tables: Tables, is_input: bool, number: Value
) -> Iterator[None]:
    elements = {entry: element_at(ctx.b, table, [number]) for entry, table in tables.items()}
    for entry, element in elements.items() if is_input else ():
        store(ctx.b, identity(str(entry.operator), element.type, ctx.b), element)
    with ctx.binding({entry.variable: element for entry, element in elements.items()}):
        yield


def _accumulate(ctx: Context, entry: Sharing, table: Entity, is_inclusive: bool) -> None:
    b, original = ctx.b, ctx.entity(tree.reference(entry.variable, entry.loc))
    with b.loop(ZERO, b.sub(table.extents[0], 1)) as number:
        element, before = element_at(b, table, [number]), load(b, original)
        after = combine(str(entry.operator), table.type, before, load(b, element), b)
        store(b, after, original)
        store(b, after if is_inclusive else before, element)
