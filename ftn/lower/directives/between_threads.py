"""Data that one thread of a team shows to the others.

No thread of a GPU can read another's stack, so a file that is compiled for one uses the heap.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.builder import FALSE, TRUE, as_value
from ftn.ir.core import Value
from ftn.ir.dialects import omp
from ftn.ir.types import I1, PTR
from ftn.lower.context import Context
from ftn.lower.directives.data_sharing import copy_between_threads
from ftn.lower.entities import Entity, Mutable, Storage, byte_size
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import arrays
from ftn.semantics import tree


def _hides_stacks(ctx: Context) -> bool:
    return ctx.options.offload_arch is not None


def common_bytes(
    ctx: Context, size: Value | int, zeroed: bool = False, model: Value | None = None
) -> Value:
    """The same bytes for every thread. A barrier must precede the end of `Context.temporaries`."""
    b, size = ctx.b, as_value(size)
    if _hides_stacks(ctx):
        offer = b.runtime("pyf_allocate", size, b.where())
        ctx.defer(lambda: b.runtime("free", offer))
    else:
        offer = lifetime.scratch(ctx, size)
    if zeroed:
        b.fill(offer, 0, size)
    if model is not None:
        b.copy(offer, model, size)
    return b.value(omp.Share, PTR, offer)


@contextmanager
def in_common(ctx: Context, variables: list[tree.Variable]) -> Iterator[None]:
    """Around code that ends in a barrier. There the team has one copy of each of these private,
    contiguous variables, and afterwards every thread takes its value."""
    b, moves, storages = ctx.b, [], {}
    for variable in variables:
        storage = ctx.storage(variable)
        own = descriptors.read(ctx, storage)
        size = byte_size(b, own)
        common = replace(own, address=common_bytes(ctx, size, model=own.address), alias=None)
        moves.append((own.address, common.address, size))
        if isinstance(storage, Mutable):
            storage = descriptors.new_mutable(ctx, variable, storage.length)
            descriptors.associate(ctx, storage, common)
        storages[variable] = storage if isinstance(storage, Mutable) else common
    with ctx.binding(storages):
        yield
    for move in moves:
        b.copy(*move)
    b.op(omp.Barrier)


@contextmanager
def copying_private(ctx: Context, storages: list[Storage]) -> Iterator[Callable[[], None]]:
    """Around a `single`, whose thread ends by calling what this gives. A barrier must follow."""
    b = ctx.b
    places, is_sender = common_bytes(ctx, 8 * len(storages), zeroed=True), b.slot(FALSE)
    publish, receive = (_snapshot, _in_snapshot) if _hides_stacks(ctx) else (_published, _received)

    def send() -> None:
        b.store(TRUE, is_sender)
        for position, storage in enumerate(storages):
            with ctx.if_(b.not_null(storage.address)):
                b.store(publish(ctx, storage), b.offset(places, 8 * position))

    def free_snapshots() -> None:
        with b.if_(b.load(I1, is_sender)):
            for address in sent:
                b.runtime("free", address)

    yield send
    sent = [b.load(PTR, b.offset(places, 8 * position)) for position in range(len(storages))]
    for storage, address in zip(storages, sent, strict=True):
        with ctx.if_(b.and_(b.not_null(address), b.not_(b.load(I1, is_sender)))):
            copy_between_threads(ctx, storage, receive(ctx, storage, address))
    if _hides_stacks(ctx):
        ctx.defer(free_snapshots)


def _has_own_layout(storage: Storage) -> bool:
    return isinstance(storage, Entity) and not (storage.contiguous and storage.length is None)


def _published(ctx: Context, storage: Storage) -> Value:
    if _has_own_layout(storage):
        assert isinstance(storage, Entity)
        return descriptors.embox(ctx, storage)
    return storage.address


def _received(ctx: Context, own: Storage, address: Value) -> Storage:
    if isinstance(own, Mutable):
        return replace(own, address=address, alias=None, data_alias=None)
    if _has_own_layout(own):
        return descriptors.unbox(ctx, address, own.type, len(own.dims))
    return replace(own, address=address, alias=None, value=None)


def _snapshot(ctx: Context, storage: Storage) -> Value:
    """A shallow copy will do, since what is allocated is on the heap already."""
    b = ctx.b
    with ctx.temporaries():
        if isinstance(storage, Mutable):
            size = as_value(tree.storage_size(storage.variable) or 0)
        else:
            storage = arrays.contiguous(ctx, storage)
            size = byte_size(b, storage)
        copy = b.runtime("pyf_allocate", size, b.where())
        b.copy(copy, storage.address, size)
    return copy


def _in_snapshot(ctx: Context, own: Storage, address: Value) -> Storage:
    if isinstance(own, Mutable):
        return _received(ctx, own, address)
    return replace(lifetime.shaped(ctx, own, own.extents), address=address, value=None)
