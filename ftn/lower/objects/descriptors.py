"""Reading and writing descriptors, and through them allocatables and pointers."""

from collections.abc import Sequence
from dataclasses import replace

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import TRUE, Operand, as_value
from ftn.ir.core import NULL, Address, Const, Value
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I8, I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import Dim, Entity, Mutable, Storage, entity_of
from ftn.lower.objects import parameterized, type_info
from ftn.semantics import tree
from ftn.semantics.tree import (
    DESCRIPTOR_DIMENSION,
    DESCRIPTOR_HEADER,
    ArrayForm,
    Category,
)

ELEMENT_SIZE, RANK, ATTRIBUTE = 8, 20, 21
POINTER, ALLOCATABLE, OTHER = 0, 1, 2
_CFI_VERSION = 1


def attribute_of(variable: tree.Variable) -> int:
    return POINTER if variable.pointer else ALLOCATABLE if variable.allocatable else OTHER


def dimension_offset(position: int) -> int:
    """The offset of a dimension's fields. The dynamic type follows the last, at `rank`."""
    return DESCRIPTOR_HEADER + DESCRIPTOR_DIMENSION * position


def read_rank(ctx: Context, descriptor: Value) -> Value:
    return ctx.b.convert(ctx.b.load(I8, ctx.b.offset(descriptor, RANK)), I64)


def dimension_address(ctx: Context, descriptor: Value, position: Operand) -> Value:
    b = ctx.b
    return b.offset(descriptor, b.add(b.mul(position, DESCRIPTOR_DIMENSION), DESCRIPTOR_HEADER))


def read_dim(
    ctx: Context, descriptor: Value, position: Operand, alias: AliasClass | None = None
) -> Dim:
    """`position` counts from zero."""
    b = ctx.b
    start = dimension_address(ctx, descriptor, position)
    return Dim(*(b.load(I64, b.offset(start, field), alias) for field in (0, 8, 16)))


def or_empty(ctx: Context, descriptor: Value) -> Value:
    """A descriptor that can be read even if it is an absent argument: then all of it is zero."""
    name = "pyf.absent"
    if ctx.module.first_use(name):
        size = 2 * tree.descriptor_size(tree.MAX_RANK, True)  # with room for length parameters
        ctx.b.symbol(fir.Global, name, size=size, align=8, constant=True, linkage="internal")
    return ctx.b.select(ctx.b.is_null(descriptor), Address(name), descriptor)


def unbox(
    ctx: Context,
    descriptor: Value,
    type: tree.Type,
    rank: int | None,
    contiguous: bool = False,
    alias: AliasClass | None = None,
    length: Value | None = None,
) -> Entity:
    """The object that a descriptor describes. `alias` is the descriptor's; no rank is assumed."""
    b = ctx.b
    entity = entity_of(b, type, b.load(PTR, descriptor, alias), length)
    is_sized_here = type.category is Category.CHARACTER and length is None
    if type.polymorphic or type.category is Category.ANY or is_sized_here or type.is_open:
        entity.size = b.load(I64, b.offset(descriptor, ELEMENT_SIZE), alias)
    if is_sized_here:
        entity.length = b.div(entity.size, type.kind)
    if type.polymorphic:
        position = read_rank(ctx, descriptor) if rank is None else rank
        entity.type_info = b.load(PTR, dimension_address(ctx, descriptor, position), alias)
    if rank is None:
        entity.descriptor = descriptor
    elif rank:
        dims = [read_dim(ctx, descriptor, position, alias) for position in range(rank)]
        if contiguous:
            dims[0] = dims[0]._replace(stride=entity.size)
        entity.dims = dims
    entity.contiguous = contiguous or rank == 0
    return entity


def fields(ctx: Context, entity: Entity, attribute: int, polymorphic: bool) -> list[Value]:
    """The words of a descriptor, in order."""
    b = ctx.b
    header = _CFI_VERSION | len(entity.dims) << 32 | attribute << 40
    code = type_info.code_of(ctx, entity)
    if isinstance(code, Const):
        word = as_value(header | int(code.value) << 48)
    else:
        word = b.or_(b.binary(arith.ShLI, code, 48), header)
    words = [entity.address, entity.size, word, *(value for dim in entity.dims for value in dim)]
    return [*words, type_info.of_entity(ctx, entity)] if polymorphic else words


def _write(
    ctx: Context,
    to: Value,
    entity: Entity,
    attribute: int,
    polymorphic: bool,
    alias: AliasClass | None,
) -> None:
    b = ctx.b
    if entity.descriptor is None:
        for position, word in enumerate(fields(ctx, entity, attribute, polymorphic)):
            b.store(word, b.offset(to, 8 * position), alias)
        return
    rank = read_rank(ctx, entity.descriptor)
    size = b.add(b.mul(rank, DESCRIPTOR_DIMENSION), DESCRIPTOR_HEADER)
    b.copy(to, entity.descriptor, size, overlap=True)
    b.store(entity.size, b.offset(to, ELEMENT_SIZE))
    b.store(as_value(attribute, I8), b.offset(to, ATTRIBUTE))
    if polymorphic:
        b.store(type_info.of_entity(ctx, entity), b.offset(to, size))


def embox(
    ctx: Context, entity: Entity, polymorphic: bool | None = None, attribute: int = OTHER
) -> Value:
    """A new descriptor on the stack. It has the dynamic type if asked, or if the entity has one."""
    if polymorphic is None:
        polymorphic = entity.type.polymorphic
    rank = len(entity.dims) if entity.descriptor is None else tree.MAX_RANK
    descriptor = ctx.b.alloca(tree.descriptor_size(rank, polymorphic))
    _write(ctx, descriptor, entity, attribute, polymorphic, None)
    return descriptor


def set_lower_bounds(ctx: Context, descriptor: Value, lower: int) -> None:
    """In a descriptor whose rank only run time knows."""
    with ctx.b.loop(0, ctx.b.sub(read_rank(ctx, descriptor), 1)) as position:
        ctx.b.store(lower, dimension_address(ctx, descriptor, position))


def with_lower_bounds(entity: Entity, lowers: Sequence[Value]) -> Entity:
    pairs = zip(lowers, entity.dims, strict=True)
    return replace(entity, dims=[Dim(lower, dim.extent, dim.stride) for lower, dim in pairs])


def read(ctx: Context, storage: Storage, may_be_absent: bool = False) -> Entity:
    """The data that a variable has. The address is null if it is not allocated or associated."""
    if isinstance(storage, Entity):
        return storage
    variable = storage.variable
    address = or_empty(ctx, storage.address) if may_be_absent else storage.address
    if tree.has_descriptor(variable):
        rank = None if tree.has_form(variable, ArrayForm.ASSUMED_RANK) else variable.rank
        contiguous = variable.allocatable or variable.contiguous
        entity = unbox(ctx, address, variable.type, rank, contiguous, storage.alias, storage.length)
    else:
        entity = entity_of(ctx.b, variable.type, ctx.b.load(PTR, address, storage.alias))
    if variable.type.is_open:
        entity.lengths = _read_lengths(ctx, storage, address)
        if entity.descriptor is None and not (variable.type.polymorphic or variable.rank):
            entity.size = parameterized.element(ctx, variable.type, entity.lengths).size
    entity.alias, entity.volatile = storage.data_alias, variable.volatile
    return entity


def _lengths_address(ctx: Context, variable: tree.Variable, descriptor: Value) -> Value:
    is_any_rank = tree.has_form(variable, ArrayForm.ASSUMED_RANK)
    rank = read_rank(ctx, descriptor) if is_any_rank else variable.rank
    end = dimension_address(ctx, descriptor, rank)
    return ctx.b.offset(end, tree.POINTER_SIZE * variable.type.polymorphic)


def _read_lengths(ctx: Context, mutable: Mutable, descriptor: Value) -> list[Value]:
    b, start = ctx.b, _lengths_address(ctx, mutable.variable, descriptor)
    return [
        known or b.load(I64, b.offset(start, 8 * position), mutable.alias)
        for position, known in enumerate(_settled_lengths(mutable))
    ]


def _settled_lengths(mutable: Mutable) -> Sequence[Value | None]:
    constants = map(tree.constant_int, mutable.variable.type.lengths)
    return mutable.lengths or [None if each is None else as_value(each) for each in constants]


def write_lengths(ctx: Context, mutable: Mutable, lengths: Sequence[Value | None] = ()) -> None:
    """Put these after the descriptor, or else those that it is known to have."""
    start = _lengths_address(ctx, mutable.variable, mutable.address)
    for position, length in enumerate(lengths or _settled_lengths(mutable)):
        if length is not None:
            ctx.b.store(length, ctx.b.offset(start, 8 * position), mutable.alias)


def data_address(ctx: Context, mutable: Mutable) -> Value:
    return ctx.b.load(PTR, mutable.address, mutable.alias)


def is_associated(ctx: Context, mutable: Mutable) -> Value:
    """Whether a pointer is associated, or an allocatable allocated."""
    return ctx.b.not_null(data_address(ctx, mutable))


def associate(ctx: Context, mutable: Mutable, entity: Entity) -> None:
    """Make an allocatable or a pointer stand for `entity`, with its bounds."""
    variable = mutable.variable
    if not tree.has_descriptor(variable):
        ctx.b.store(entity.address, mutable.address, mutable.alias)
        return
    if not variable.type.polymorphic:
        entity = as_type(ctx, entity, variable.type)
    if mutable.length is not None:
        entity = replace(entity, size=ctx.b.mul(mutable.length, variable.type.kind))
    attribute = attribute_of(variable)
    _write(ctx, mutable.address, entity, attribute, variable.type.polymorphic, mutable.alias)
    if variable.type.is_open:
        lengths = parameterized.lengths_if(ctx, ctx.b.not_null(entity.address), entity)
        write_lengths(ctx, mutable, lengths[: len(variable.type.lengths)])


def nullify(ctx: Context, mutable: Mutable) -> None:
    """Only the address tells that there is no data: the other fields are then meaningless."""
    ctx.b.store(NULL, mutable.address, mutable.alias)
    if mutable.variable.type.length is tree.Length.DEFERRED:  # LEN of it is a common slip
        ctx.b.store(0, ctx.b.offset(mutable.address, ELEMENT_SIZE), mutable.alias)


def new_mutable(ctx: Context, variable: tree.Variable, length: Value | None = None) -> Mutable:
    """Stack storage for an allocatable or a pointer like `variable`, with no data."""
    size = tree.storage_size(variable)
    assert size is not None
    mutable = Mutable(variable, ctx.b.alloca(size), length=length)
    clear(ctx, mutable)
    return mutable


def clear(ctx: Context, mutable: Mutable) -> None:
    """Like `nullify`, for raw storage: assignment compares the other fields whatever they mean."""
    ctx.b.fill(mutable.address, 0, tree.storage_size(mutable.variable) or 0)


def as_type(ctx: Context, entity: Entity, type: tree.Type) -> Entity:
    """A polymorphic object or an extension, seen as just `type`; any other as it is."""
    if type.derived is None or not (
        entity.type.polymorphic or entity.type.derived is not type.derived
    ):
        return entity
    size, lengths = as_value(type.derived.size), None
    if type.is_open and entity.type.derived is not None:
        if entity.type.derived.identity is type.derived and not entity.type.polymorphic:
            return entity
        exists = ctx.b.not_null(entity.address)
        form = parameterized.element(ctx, type, parameterized.lengths_if(ctx, exists, entity))
        size, lengths = form.size, form.lengths
    is_scalar = not entity.dims and entity.descriptor is None
    type = replace(type, polymorphic=False)
    return replace(
        entity, type=type, size=size, type_info=None, contiguous=is_scalar, lengths=lengths
    )


def is_contiguous(ctx: Context, entity: Entity) -> Value:
    b = ctx.b
    result: Value = TRUE
    if entity.contiguous:
        return result
    if entity.descriptor is not None:
        return b.runtime("pyf_is_contiguous", embox(ctx, entity, polymorphic=False))
    expected = entity.size
    for dim in entity.dims:
        fits = b.or_(b.compare("==", dim.stride, expected), b.compare("==", dim.extent, 1))
        result = b.and_(result, fits)
        expected = b.mul(expected, dim.extent)
    return b.or_(result, b.compare("==", expected, 0))
