"""Map records for the items of data clauses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from ftn.ir.builder import as_value
from ftn.ir.core import NULL, Address, Op, Region, Value
from ftn.ir.dialects import device
from ftn.ir.types import PTR
from ftn.lower import loops
from ftn.lower.context import Context
from ftn.lower.entities import Dim, Entity, Mutable, element_at, entity_of
from ftn.lower.objects import descriptors
from ftn.lower.offload.devices import Destination
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.offload.maps import DESCRIPTOR_MARKS, is_direct, root_of
from ftn.semantics.offload.nodes import Map, Mapper

_TRANSFERS: dict[str, type[device.Transfer]] = {
    "enter": device.Enter,
    "exit": device.Exit,
    "update": device.Update,
    "translate": device.Translate,
}
_MOTION = ("to", "from")
_USES = ("reads", "reads_part", "writes_part")
_BYTE = tree.Type(tree.Category.INTEGER, 1)


@contextmanager
def directive(ctx: Context, action: str, to: Destination, structured: bool = False) -> Iterator[Op]:
    """A data operation, whose region is for `add` to fill. The list is the region's argument."""
    ctx.b.module.devices = True
    region = Region([PTR])
    attrs = {"structured": structured, "openmp": to.is_openmp}
    op = ctx.b.op(_TRANSFERS[action], [to.device, to.queue], [PTR] * structured, [region], **attrs)
    with ctx.inside(region):
        yield op


def base_slots(ctx: Context, maps: Sequence[Map]) -> dict[tree.Variable, Value]:
    """For each variable whose own storage is mapped, a slot that holds its address."""
    items = {root_of(each.object): each for each in maps if is_direct(each.object)}
    slots = {}
    for root, item in items.items():
        storage = ctx.storage(root)
        if not has_device_descriptor(item):
            storage = descriptors.read(ctx, storage, root.optional)
        slots[root] = ctx.b.slot(storage.address)
    return slots


def has_device_descriptor(item: Map) -> bool:
    """Whether its variable's descriptor is mapped with it. The slot is then the descriptor's."""
    is_counted = is_direct(item.object) and not {"private", "pointer"} & set(item.flags)
    return is_counted and "reassociated" in root_of(item.object).marks


def add_descriptor(
    ctx: Context, records: Value, item: tree.Expr, flags: Sequence[str], base: Value = NULL
) -> None:
    mutable = designators.lower_mutable(ctx, item)
    holder = raw_bytes(mutable.address, tree.storage_size(mutable.variable) or 0)
    record(ctx, records, holder, tree.spelling(item), flags, base)


def add_all(
    ctx: Context, op: Op, maps: Sequence[Map], slots: Mapping[tree.Variable, Value]
) -> None:
    for each in maps:
        records, root = op.body.args[0], root_of(each.object)
        slot = slots.get(root, NULL) if is_direct(each.object) or each.of_descriptor else NULL
        if has_device_descriptor(each) and not isinstance(op, device.Update):
            kept = ["delete"] * ("delete" in each.flags)
            add_descriptor(ctx, records, tree.reference(root, each.loc), ["to", *kept], slot)
            slot = NULL
        add(ctx, records, each, each.flags, slot)


def add(
    ctx: Context,
    records: Value,
    item: Map,
    flags: Sequence[str],
    base: Value = NULL,
    owner: str | None = None,
) -> None:
    """In a mapper, `owner` is what the user calls the object that the item is part of."""
    if tree.is_on_device(item.object) and not item.of_descriptor:
        return
    with ExitStack() as nested:
        nested.enter_context(loops.private_indices(ctx, item.iterators))
        for iterator in item.iterators:
            nested.enter_context(loops.counted(ctx, iterator))
        if item.of_descriptor:
            assert isinstance(item.object, tree.ComponentRef)
            _locate(ctx, item.object.base, True, nested)
            add_descriptor(ctx, records, item.object, flags, base)
            return
        section, holder = _locate(ctx, item.object, "implicit" in flags, nested)
        name = tree.spelling(item.object)
        if owner is not None:
            name = owner + name.removeprefix(root_of(item.object).name)
        if item.mapper is None:
            record(ctx, records, section, name, flags, base, holder)
            return
        whole = _whole_item(item.mapper)
        own_flags = _decayed(flags, whole.flags if whole else ())
        record(ctx, records, section, name, own_flags, base, holder)
        nested.enter_context(ctx.if_(ctx.b.not_null(section.address)))
        with ctx.for_each(section.extents, ordered=True) as indices:
            element = element_at(ctx.b, section, indices).address
            ctx.b.call(_mapper_function(ctx, item.mapper, flags, name), None, records, element)


def record(
    ctx: Context,
    records: Value,
    data: Entity,
    name: str,
    flags: Sequence[str],
    base: Value = NULL,
    holder: Mutable | None = None,
) -> None:
    section = descriptors.embox(ctx, data, polymorphic=False)
    operands = records, section, base, holder.address if holder else NULL
    size = holder and tree.storage_size(holder.variable)
    ctx.b.op(device.Map, operands, variable=name, flags=list(flags) or None, holder_size=size)


def raw_bytes(address: Value, size: Value | int) -> Entity:
    return Entity(_BYTE, address, as_value(size))


def _locate(
    ctx: Context, item: tree.Expr, needs_data: bool, guards: ExitStack
) -> tuple[Entity, Mutable | None]:
    """The item's data, and the pointer or allocatable to attach it to. Code after this runs only
    if the item exists: an absent argument or an unallocated parent maps nothing."""
    b, parts = ctx.b, tree.parts(item)
    holder = None
    for part in parts:
        variable = tree.named_by(part)
        if isinstance(part, tree.ComponentRef) and part.base.shape:
            return ctx.entity(item), None
        storage = designators.lower_storage(ctx, tree.unsubscripted(part))
        if variable.optional:
            guards.enter_context(ctx.if_(b.not_null(storage.address)))
        entity = descriptors.read(ctx, storage)
        is_mutable = isinstance(storage, Mutable)
        if is_mutable and (needs_data or part is not item or part.subscripts):
            guards.enter_context(ctx.if_(b.not_null(entity.address)))
        may_be_present = part is not parts[0] or any(m in variable.marks for m in DESCRIPTOR_MARKS)
        holder = storage if isinstance(storage, Mutable) and may_be_present else None
    if parts[-1] is not item or tree.has_form(variable, tree.ArrayForm.ASSUMED_RANK):
        return ctx.entity(item), holder
    return _section(ctx, entity, parts[-1].subscripts), holder


def _section(ctx: Context, array: Entity, subscripts: Sequence[tree.Subscript] | None) -> Entity:
    """Unlike a section in an expression it keeps its rank and bounds, for messages to show."""
    if subscripts is None:
        return array
    b = ctx.b
    dims: list[Dim] = []
    for subscript, dim in zip(subscripts, array.dims, strict=True):
        if isinstance(subscript, tree.Triplet):
            start, step, extent = designators.triplet_of(ctx, subscript, dim)
            dims.append(Dim(start, extent, b.mul(dim.stride, step)))
        else:
            dims.append(Dim(ctx.index(subscript), as_value(1), dim.stride))
    offsets = [b.sub(new.lower, old.lower) for new, old in zip(dims, array.dims, strict=True)]
    return array.at(element_at(b, array, offsets).address, dims, contiguous=False)


def _whole_item(mapper: Mapper) -> Map | None:
    """The item that names the mapper's variable whole: it is mapped for a whole array at once."""
    wholes = (m for m in mapper.maps if tree.whole_object(m.object) is mapper.variable)
    return next((each for each in wholes if each.mapper is None), None)


def _decayed(outer: Sequence[str], inner: Sequence[str]) -> list[str]:
    """Data moves only in the directions that both the clause and the mapper ask for."""
    flags = [flag for flag in outer if flag not in _MOTION or flag in inner]
    return flags + [flag for flag in inner if flag not in _MOTION and flag not in flags]


def _mapper_function(ctx: Context, mapper: Mapper, flags: Sequence[str], owner: str) -> Address:
    """It adds the records for the parts of one object."""
    type, flags = mapper.variable.type, [flag for flag in flags if flag not in _USES]
    assert type.derived is not None
    names = owner.split("%")
    # A type may hold itself, so the names must stop growing.
    owner = owner if len(names) < 3 else f"{names[0]}%..."
    line = str(mapper.loc.line)
    name = ".".join([type.derived.link_name, "map", mapper.name, line, owner, *flags])
    if ctx.module.first_use(name):
        with ctx.new_function(name, 2, linkage="internal") as (inner, (records, address)):
            inner.bindings[mapper.variable] = entity_of(ctx.b, type, address)
            for each in mapper.maps:
                if each is not _whole_item(mapper):
                    with inner.temporaries():
                        add(inner, records, each, _decayed(flags, each.flags), owner=owner)
    return Address(name)
