"""An assignment that passes a function's result on to the device that computed it.

A function may run on the host or on a device, so each of these asks whether data came from a device
during the assignment.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ftn.ir.builder import FALSE, ZERO, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import ArrayValue, Entity, byte_size
from ftn.lower.objects import descriptors, lifetime, structures
from ftn.lower.objects.tapes import Tape
from ftn.lower.offload import devices, maps, reach
from ftn.lower.statements import assignment
from ftn.lower.statements.masked.spaces import Space
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.offload.nodes import ForwardedAssign

_IF_PRESENT = ("to", "if_present", "implicit")
_PLACE_SIZE = 16  # on a tape: an address and a size


def _current(ctx: Context, target: tree.Expr) -> Entity:
    return descriptors.read(ctx, designators.lower_mutable(ctx, target))


@contextmanager
def _updating(ctx: Context, before: Value, target: tree.Expr) -> Iterator[Callable[[Entity], None]]:
    """Gives a function that copies a part of the target to the device, if there was one."""
    source = ctx.b.runtime("pyf_device_downloaded_from", before)
    destination = devices.Destination(source, devices.named("queue_none"))
    with ctx.if_(ctx.b.not_null(source)), maps.directive(ctx, "update", destination) as op:
        name = tree.spelling(target)
        yield lambda part: maps.record(ctx, op.body.args[0], part, name, _IF_PRESENT)


def _element(stored: Entity | ArrayValue, indices: Sequence[Value], ctx: Context) -> Entity:
    element = arrays.broadcast(ctx, stored, True)(indices)
    assert isinstance(element, Entity)
    return element


def lower_forwarded(node: ForwardedAssign, ctx: Context) -> None:
    target = node.target
    before = ctx.b.runtime("pyf_device_downloads")
    fixed = None if tree.is_allocatable(target) else assignment.lower_target(ctx, target)
    with ctx.evaluated({} if fixed is None else {target: fixed}):
        if _replaces_components(node) and not isinstance(fixed, ArrayValue):
            _assign_in_place(node, ctx, fixed or _current(ctx, target), before)
            return
        assignment.lower_assign(node, ctx)
    stored = fixed or _current(ctx, target)
    with _updating(ctx, before, target) as update:
        if isinstance(stored, Entity):
            update(stored)
            return
        # The elements that a vector subscript picks each need a record.
        with ctx.for_each(stored.extents, True) as indices:
            update(_element(stored, indices, ctx))


def _replaces_components(node: ForwardedAssign) -> bool:
    type = node.target.type
    is_deep = type.polymorphic or structures.needs(type.derived, "release")
    is_intrinsic = type.derived is not None and not structures.needs(type.derived, "assign")
    return is_deep and is_intrinsic and node.value.rank == node.target.rank


def _assign_in_place(node: ForwardedAssign, ctx: Context, target: Entity, before: Value) -> None:
    """A target that is present keeps the storage of its components, which may be present too."""
    b = ctx.b
    value = arrays.in_memory(ctx, designators.lower_data(ctx, node.value), node.value.type)
    source = b.runtime("pyf_device_downloaded_from", before)

    def boxes(other: Entity) -> list[Value]:
        return [descriptors.embox(ctx, each, polymorphic=True) for each in (target, other)]

    def fits() -> Value:
        return b.runtime("pyf_device_holds_like", source, *boxes(value))

    in_place, otherwise = b.if_else(b.choose(b.not_null(source), fits, lambda: FALSE))
    with ctx.inside(in_place), ctx.temporaries():
        # The copy ends up with the old value, which is finalized and freed with it.
        copy = lifetime.temporary(ctx, value, value.extents)
        lifetime.construct(ctx, copy, value)
        lifetime.own(ctx, copy)
        whole, name = reach.whole_of(ctx, node.target.type), tree.spelling(node.target)
        b.runtime(
            "pyf_device_exchange", source, *boxes(copy), whole, b.string(name.encode()), b.where()
        )
    with ctx.inside(otherwise), ctx.temporaries(), ctx.evaluated({node.value: value}):
        assignment.lower_assign(node, ctx)


def lower_masked(
    node: ForwardedAssign, ctx: Context, space: Space, assign: Callable[[], None]
) -> None:
    """In WHERE or FORALL. The elements are listed first, since the stores may change subscripts."""
    b, target = ctx.b, node.target
    before, places, count = b.runtime("pyf_device_downloads"), Tape(ctx), b.slot(ZERO)
    is_reallocated = space.mask is None and assignment.reallocates(ctx, target)
    is_single = space.forall is None
    with ctx.evaluated({target: assignment.lower_target(ctx, target)} if is_single else {}):
        if is_reallocated:
            assign()
        with space.each_iteration(), ctx.temporaries():
            stored = assignment.lower_target(ctx, target)
            counts = space.guard(ctx, stored.extents)
            with ctx.for_each(stored.extents, True) as indices, ctx.if_(counts(indices)):
                element, place = (
                    _element(stored, indices, ctx),
                    places.append(as_value(_PLACE_SIZE)),
                )
                b.store(element.address, place)
                b.store(byte_size(b, element), b.offset(place, 8))
                b.store(b.add(b.load(I64, count), 1), count)
        if not is_reallocated:
            assign()
    with _updating(ctx, before, target) as update, ctx.for_each([b.load(I64, count)], True):
        place = places.read(as_value(_PLACE_SIZE))
        update(maps.raw_bytes(b.load(PTR, place), b.load(I64, b.offset(place, 8))))
