"""Making, copying and ending objects of any type.

`create_like`, `construct` and `destroy` serve declarations, ALLOCATE, scope exit and the
recipes of directives alike; the other functions are their steps.
"""

from collections.abc import Sequence
from dataclasses import replace

from ftn.ir.aliasing import temporary_class
from ftn.ir.core import NULL, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.types import INTEGERS, PTR, Type
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Lowered,
    Mutable,
    Scalar,
    Storage,
    byte_size,
    contiguous_dims,
    element_at,
    entity_of,
    load,
    memory_type,
    observe,
    store,
)
from ftn.lower.objects import descriptors, parameterized, structures, type_info
from ftn.lower.values import arrays, characters
from ftn.semantics import tree
from ftn.semantics.tree import Category

# Up to this many bytes, storage of constant size is a plain stack slot.
_SLOT_LIMIT = 256


def shaped(
    ctx: Context, form: Entity, extents: Sequence[Value], lowers: Sequence[Value] | None = None
) -> Entity:
    """A contiguous array of elements like `form`, which has no storage yet."""
    entity = form.at(form.address, contiguous_dims(ctx.b, form.size, extents, lowers))
    entity.alias, entity.volatile, entity.watch = None, False, None
    if form.type.is_open and form.lengths is None and form.address is not NULL:
        entity.lengths = parameterized.lengths_of(ctx, form)
    return entity


def scratch(ctx: Context, size: Value, align: int = 16) -> Value:
    """Bytes that last until the innermost `Context.temporaries` ends."""
    known = constant_of(size)
    if known is not None and known <= _SLOT_LIMIT:
        return ctx.b.alloca(max(known, 1), align)
    address = ctx.b.value(fir.AllocMem, PTR, size)
    ctx.defer(lambda: ctx.b.op(fir.FreeMem, (address,)))
    return address


def temporary(
    ctx: Context, form: Entity, extents: Sequence[Value] = (), lowers: Sequence[Value] | None = None
) -> Entity:
    """Raw scratch storage for elements like `form`."""
    entity = shaped(ctx, form, extents, lowers)
    align = 16 if extents or form.type.polymorphic else tree.type_alignment(form.type)
    entity.address = scratch(ctx, byte_size(ctx.b, entity), align)
    if extents:
        entity.alias = temporary_class("temporary")
    return entity


def create_like(ctx: Context, copy: Storage, original: Storage) -> None:
    """Default-initialize raw storage, and allocate in it whatever is allocated in the original."""
    if isinstance(copy, Entity):
        initialize_like(ctx, copy, descriptors.read(ctx, original))
    imitate(ctx, copy, original)


def imitate(ctx: Context, copy: Storage, original: Storage) -> None:
    """Give an initialized object the original's allocations, without their values."""
    if isinstance(copy, Mutable):
        if copy.variable.allocatable:
            current = descriptors.read(ctx, original)
            with ctx.if_(ctx.b.not_null(current.address)):
                create_like(ctx, allocate_like(ctx, copy, current), current)
        return
    pair = copy, descriptors.read(ctx, original)
    if copy.type.polymorphic:
        ctx.b.runtime("pyf_imitate", *(descriptors.embox(ctx, each) for each in pair))
    elif function := structures.helper(ctx, copy.type.derived, "imitate"):
        with ctx.for_each(copy.extents, ordered=True) as indices:
            ctx.b.call(function, None, *(element_at(ctx.b, e, indices).address for e in pair))


def allocator(ctx: Context, mutable: Mutable, may_fail: bool = False) -> str:
    """The runtime's function that gives it storage. Under -gpu=managed, a structure that points to
    other data stays on the host's heap: it is mapped, so that data need not be managed too."""
    name = "pyf_try_allocate" if may_fail else "pyf_allocate"
    variable = mutable.variable
    if variable.coshape:
        return "pyf_allocate_coarray_copy"
    if variable.residence is not None:
        return f"{name}_{variable.residence}"
    is_managed = ctx.options.managed_memory and tree.is_managed_by_default(variable)
    return f"{name}_managed" if is_managed else name


def allocate(ctx: Context, mutable: Mutable, entity: Entity) -> Entity:
    """Give `mutable` raw heap storage for a `shaped` entity."""
    address = ctx.b.runtime(allocator(ctx, mutable), byte_size(ctx.b, entity), ctx.b.where())
    entity = replace(entity, address=address, alias=mutable.data_alias)
    install(ctx, mutable, entity)
    return entity


def install(ctx: Context, mutable: Mutable, entity: Entity) -> None:
    """Make newly allocated storage the data of `mutable`."""
    descriptors.associate(ctx, mutable, entity)
    if "device" in mutable.variable.marks:
        ctx.dispatch.allocated_on_host(ctx, mutable)


def refuse_if_fixed(ctx: Context, mutable: Mutable) -> bool:
    """Stops the program, if an assignment is about to reallocate what it may not."""
    if mutable.address not in ctx.fixed_descriptors:
        return False
    message = f"'{mutable.variable.name}' is mapped, so assignment in a kernel cannot reallocate it"
    ctx.b.runtime("pyf_fail", ctx.b.where(), ctx.b.string(message.encode()))
    return True


def allocate_like(ctx: Context, mutable: Mutable, model: Entity) -> Entity:
    lowers = [dim.lower for dim in model.dims]
    return allocate(ctx, mutable, shaped(ctx, model, model.extents, lowers))


def copy_allocation(ctx: Context, mutable: Mutable, source: Entity) -> None:
    """Give `mutable`, whatever it held, a deep copy of `source`, if that has any data."""
    present, absent = ctx.b.if_else(ctx.b.not_null(source.address))
    with ctx.inside(present):
        copy = allocate_like(ctx, mutable, source)
        if mutable.variable.residence == "device":
            size = byte_size(ctx.b, copy)
            ctx.b.runtime("pyf_cuda_copy", copy.address, source.address, size, ctx.b.where())
        else:
            construct(ctx, copy, source)
    with ctx.inside(absent):
        descriptors.nullify(ctx, mutable)


def _apply(ctx: Context, entity: Entity, job: str) -> None:
    function = structures.helper(ctx, entity.type.derived, job)
    if function is None:
        return
    if entity.descriptor is not None:
        ctx.b.runtime("pyf_for_each", entity.descriptor, function)
        return
    with ctx.for_each(entity.extents, ordered=True) as indices:
        ctx.b.call(function, None, element_at(ctx.b, entity, indices).address)


def initialize(ctx: Context, entity: Entity) -> None:
    """Default initialization, of raw storage."""
    if entity.type.is_open and entity.lengths is not None and entity.descriptor is None:
        with ctx.for_each(entity.extents, ordered=True) as indices:
            parameterized.stamp(ctx, element_at(ctx.b, entity, indices))
    if entity.type.polymorphic:
        with type_info.if_it_needs(ctx, entity, "initialize"):
            ctx.b.runtime("pyf_initialize", descriptors.embox(ctx, entity))
    else:
        _apply(ctx, entity, "initialize")


def initialize_like(ctx: Context, entity: Entity, model: Entity) -> None:
    """Default initialization, with whatever length parameters the model's dynamic type has."""
    b = ctx.b
    if entity.type.polymorphic:
        with (
            type_info.if_it_has_lengths(ctx, entity),
            ctx.for_each(entity.extents, True) as indices,
        ):
            size = b.select(b.compare("==", byte_size(b, model), 0), 0, entity.size)
            b.copy(element_at(b, entity, indices).address, model.address, size)
    elif entity.type.is_open:
        entity = replace(entity, lengths=parameterized.lengths_of(ctx, model))
    initialize(ctx, entity)


def with_an_element(ctx: Context, array: Entity) -> Entity:
    """An array of a type with lengths. If it is empty, a stand-in tells a callee what they are."""
    b = ctx.b
    if not array.dims or (array.type.is_open and array.lengths is None):
        return array
    is_empty = b.and_(b.compare("==", byte_size(b, array), 0), b.not_null(array.address))
    if constant_of(is_empty) == 0:
        return array
    stand_in = array.at(scratch(ctx, b.select(is_empty, array.size, 0)))
    with ctx.if_(is_empty):
        b.fill(stand_in.address, 0, array.size)
        parameterized.stamp(ctx, stand_in)
    return replace(array, address=b.select(is_empty, stand_in.address, array.address))


def duplicate(ctx: Context, entity: Entity) -> None:
    """Turn a bitwise copy into a deep one."""
    if entity.type.polymorphic:
        with type_info.if_it_needs(ctx, entity, "duplicate"):
            ctx.b.runtime("pyf_duplicate", descriptors.embox(ctx, entity))
    else:
        _apply(ctx, entity, "duplicate")


def needs_destroying(type: tree.Type) -> bool:
    derived = type.derived
    return type.polymorphic or any(structures.needs(derived, j) for j in ("release", "destroy"))


def owns_storage(variable: tree.Variable) -> bool:
    return variable.allocatable or (not variable.pointer and needs_destroying(variable.type))


def destroy(ctx: Context, storage: Storage, finalize: bool = True) -> None:
    """End an object's value: finalize it and free what it owns. An allocatable is deallocated."""
    if isinstance(storage, Mutable):
        if storage.variable.allocatable:
            with ctx.if_(descriptors.is_associated(ctx, storage)):
                deallocate(ctx, storage, finalize)
    elif storage.type.polymorphic:
        with type_info.if_it_needs(ctx, storage, "release", "destroy"):
            ctx.b.runtime("pyf_destroy", descriptors.embox(ctx, storage), finalize)
    elif finalize and (function := structures.helper(ctx, storage.type.derived, "destroy")):
        ctx.b.call(function, None, descriptors.embox(ctx, storage))
    else:
        _apply(ctx, storage, "release")


def deallocate(ctx: Context, mutable: Mutable, finalize: bool = True) -> None:
    """Of an allocatable or pointer that has data."""
    if "device" in mutable.variable.marks:
        ctx.dispatch.deallocating_on_host(ctx, mutable)
    is_coarray = mutable.variable.coshape is not None
    if is_coarray:
        ctx.b.runtime("pyf_leave_coarray", ctx.b.where(), descriptors.data_address(ctx, mutable))
    if needs_destroying(mutable.variable.type) and mutable.variable.residence != "device":
        destroy(ctx, descriptors.read(ctx, mutable), finalize)
    data = descriptors.data_address(ctx, mutable)
    if "dangling" in ctx.options.checks and not is_coarray:
        ctx.b.runtime("pyf_retire", data, ctx.b.where() if ctx.procedure else NULL, False)
    else:
        ctx.b.runtime("pyf_free_coarray" if is_coarray else "free", data)
    descriptors.nullify(ctx, mutable)


def own(ctx: Context, entity: Entity) -> Entity:
    """Free a temporary's allocatable components when the temporary ends."""
    if needs_destroying(entity.type):
        ctx.defer(lambda: destroy(ctx, entity, finalize=False))
    return entity


def copy_bits(ctx: Context, target: Entity, source: Scalar) -> None:
    """Of one element. A character is padded or cut."""
    if target.type.is_trivial and isinstance(source, Entity) and source.value is None:
        # As it is, since a logical may hold other bits that TRANSFER put there.
        observe(source, "copy")
        bits = ctx.b.load(
            memory_type(target.type), source.address, source.alias, volatile=source.volatile
        )
        store(ctx.b, bits, target)
    elif target.type.is_trivial:
        store(ctx.b, load(ctx.b, source), target)
    elif isinstance(source, Value):
        ctx.b.store(
            source if source.type.bits > 1 else _widened(ctx, source, target), target.address
        )
    elif target.type.category is Category.CHARACTER:
        characters.assign(ctx, target, source)
    elif source.value is not None:
        copy_bits(ctx, target, source.value)
    elif numbers := _numbers_to_copy(ctx, target, source):
        b = ctx.b
        observe(source, "copy")
        observe(target, "write")
        values = [b.load(type, b.offset(source.address, at), source.alias) for at, type in numbers]
        for (at, _), value in zip(numbers, values, strict=True):
            b.store(value, b.offset(target.address, at), target.alias)
    else:
        _copy_words(ctx, target, source, target.size, overlap=True)


def _numbers_to_copy(ctx: Context, target: Entity, source: Entity) -> list[tuple[int, Type]] | None:
    """A structure of a few numbers is copied number by number, as that keeps its alias class."""
    derived, options = target.type.derived, ctx.options
    if options.opt_level < 2 or options.offload_arch or target.volatile or source.volatile:
        return None
    if derived is None or target.type.polymorphic or constant_of(target.size) != derived.size:
        return None
    return structures.few_numbers(derived)


def _copy_words(ctx: Context, to: Entity, source: Entity, size: Value, overlap: bool) -> None:
    observe(source, "copy")
    observe(to, "write")
    ctx.b.copy(to.address, source.address, size, overlap)
    if ctx.options.offload_arch is not None and not (to.volatile or source.volatile):
        copy = ctx.b.ops[-1]
        assert isinstance(copy, fir.Copy)
        copy.word = min(tree.type_alignment(to.type), 8)
        if _has_one_alias_class(to.type):
            copy.source_alias, copy.destination_alias = source.alias, to.alias


def _has_one_alias_class(type: tree.Type) -> bool:
    """The descriptors of a structure's components may have a class of their own."""
    components = type.derived.components if type.derived else []
    return not type.polymorphic and all(
        not (each.pointer or each.allocatable) and _has_one_alias_class(each.type)
        for each in components
    )


def _widened(ctx: Context, logical: Value, target: Entity) -> Value:
    return ctx.b.convert(logical, INTEGERS[8 * (constant_of(target.size) or 4)])


def _is_block_copy(target: Entity, value: Lowered) -> bool:
    return (
        isinstance(value, Entity)
        and bool(value.dims)
        and value.contiguous
        and target.contiguous
        and value.size is target.size
    )


def in_one_loop(ctx: Context, target: Entity, value: Lowered) -> tuple[Entity, Lowered]:
    """Both sides as vectors where they can be, so that short columns cost nothing."""
    sides = [side for side in (target, value) if arrays.is_array(side)]
    if ctx.options.opt_level < 2 or not sides or not all(map(arrays.can_flatten, sides)):
        return target, value
    vector = arrays.flattened(ctx, target)
    assert isinstance(vector, Entity)
    return vector, arrays.flattened(ctx, value)


def construct(ctx: Context, target: Entity, value: Lowered) -> None:
    """Give raw storage a deep copy of a value. A scalar is broadcast."""
    if _is_block_copy(target, value):
        assert isinstance(value, Entity)
        _copy_words(ctx, target, value, byte_size(ctx.b, target), overlap=False)
        duplicate(ctx, target)
        return
    target, value = in_one_loop(ctx, target, value)
    source = arrays.broadcast(ctx, value)
    with ctx.for_each(target.extents, arrays.is_ordered(value)) as indices:
        element = element_at(ctx.b, target, indices)
        copy_bits(ctx, element, source(indices))
        duplicate(ctx, element)


def element_form(ctx: Context, mutable: Mutable, model: Entity) -> Entity:
    """What the elements of `mutable` become when it is allocated from `model`."""
    type = mutable.variable.type
    if type.is_open and not type.polymorphic:
        return parameterized.element(ctx, type, parameterized.lengths_of(ctx, model))
    if not type.polymorphic:
        return entity_of(ctx.b, type, length=mutable.length or model.length)
    return model
