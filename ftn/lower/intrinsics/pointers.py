"""Presence, allocation, association and addresses."""

from dataclasses import replace

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64
from ftn.lower.checking import watching
from ftn.lower.context import Context
from ftn.lower.entities import entity_of, product, value_type
from ftn.lower.intrinsics.arguments import optional_entity, optional_scalar, vector_elements
from ftn.lower.objects import addresses, assigning, coarrays, descriptors, lifetime, parameterized
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.tree import Category


def lower_present(call: tree.IntrinsicCall, ctx: Context) -> Value:
    argument = call.arguments["a"]
    assert isinstance(argument, tree.VariableRef)
    return ctx.b.not_null(ctx.storage(argument.variable).address)


def lower_allocated(call: tree.IntrinsicCall, ctx: Context) -> Value:
    return descriptors.is_associated(ctx, designators.lower_mutable(ctx, call.arguments["array"]))


def lower_associated(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, given = ctx.b, call.arguments.get("target")
    mutable = designators.lower_mutable(ctx, call.arguments["pointer"])
    result = descriptors.is_associated(ctx, mutable)
    if ctx.options.checks:
        watching.check_target(
            ctx, call.arguments["pointer"], descriptors.data_address(ctx, mutable)
        )
    if given is None:
        return result
    pointer, target = descriptors.read(ctx, mutable), optional_entity(ctx, given)

    def compare() -> Value:
        same = b.compare("==", pointer.address, target.address)
        if pointer.type.category is Category.PROCEDURE:
            return same
        if pointer.descriptor is not None or target.descriptor is not None:
            boxes = (descriptors.embox(ctx, each, False) for each in (pointer, target))
            return b.and_(same, b.runtime("pyf_same_elements", *boxes))
        for mine, theirs in zip(pointer.dims, target.dims, strict=True):
            steps = b.or_(
                b.compare("==", mine.stride, theirs.stride), b.compare("==", mine.extent, 1)
            )
            same = b.and_(same, b.and_(b.compare("==", mine.extent, theirs.extent), steps))
        size = [pointer.size] if pointer.type.category is Category.CHARACTER else []
        if size:
            same = b.and_(same, b.compare("==", pointer.size, target.size))
        return b.and_(same, b.compare("/=", product(b, [*size, *pointer.extents]), 0))

    matches = b.choose(result, compare, lambda: result)
    whole = tree.whole_object(given)
    if whole is None or not whole.optional:
        return matches
    is_absent = b.is_null(ctx.storage(whole).address)
    return b.select(is_absent, result, matches)


def lower_loc(call: tree.IntrinsicCall, ctx: Context) -> Value:
    address = optional_entity(ctx, call.arguments["x"]).address
    addresses.note_taken(ctx, address)
    return ctx.b.convert(address, I64)


def lower_c_associated(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, first = ctx.b, ctx.scalar(call.arguments["c_ptr_1"])
    second, other = call.arguments.get("c_ptr_2"), first
    if isinstance(second, tree.ComponentRef):
        structure = optional_entity(ctx, second.base).address
        other = b.choose(b.is_null(structure), lambda: first, lambda: b.load(I64, structure))
    elif second is not None:
        other = ctx.scalar(second)
    return b.and_(b.compare("/=", first, 0), b.compare("==", first, other))


def lower_c_f_pointer(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, arguments = ctx.b, call.arguments
    pointer = arguments["fptr"]
    b.module.retypes_targets = True
    mutable = designators.lower_mutable(ctx, pointer)
    address = addresses.from_number(ctx, ctx.scalar(arguments["cptr"]), tree.spelling(pointer))
    extents, lowers = (
        vector_elements(ctx, ctx.lower(arguments[key]), pointer.rank) if key in arguments else []
        for key in ("shape", "lower")
    )
    length = mutable.length
    if mutable.variable.type.length is tree.Length.DEFERRED:
        length = as_value(1)
    form = entity_of(b, replace(pointer.type, polymorphic=False), address, length)
    if form.type.is_open:
        form = parameterized.element(
            ctx, form.type, descriptors.read(ctx, mutable).lengths or (), address
        )
    extents = [b.max(extent, 0) for extent in extents]
    descriptors.associate(ctx, mutable, lifetime.shaped(ctx, form, extents, lowers))


def lower_c_f_strpointer(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, arguments = ctx.b, call.arguments
    size: Value = ZERO
    if "cstrptr" in arguments:
        name = tree.spelling(arguments["fstrptr"])
        address = addresses.from_number(ctx, ctx.scalar(arguments["cstrptr"]), name)
    else:
        array = ctx.entity(arguments["cstrarray"])
        address, size = array.address, array.extents[0]
    length = b.call("strnlen", I64, address, optional_scalar(ctx, arguments.get("nchars"), size))
    pointer = designators.lower_mutable(ctx, arguments["fstrptr"])
    descriptors.associate(ctx, pointer, entity_of(b, pointer.variable.type, address, length))


def lower_move_alloc(call: tree.IntrinsicCall, ctx: Context) -> None:
    """FROM is emptied first, since it may be part of TO: `call move_alloc(list%next, list)`."""
    source, to = (designators.lower_mutable(ctx, call.arguments[key]) for key in ("from", "to"))
    moved = descriptors.read(ctx, source)
    descriptors.nullify(ctx, source)
    lifetime.destroy(ctx, to)
    # Accesses by the two names are marked as not aliasing: none may move across this call.
    address = ctx.b.runtime("pyf_change_owner", moved.address)
    descriptors.associate(ctx, to, replace(moved, address=address))
    if to.variable.coshape:
        ctx.b.runtime(
            "pyf_move_coarray",
            ctx.b.where(),
            to.address,
            *coarrays.status(ctx, call.arguments.get("stat"), call.arguments.get("errmsg")),
        )
        return
    if stat := call.arguments.get("stat"):
        status = optional_entity(ctx, stat)
        with ctx.if_(ctx.b.not_null(status.address)):
            assigning.assign(ctx, status, ctx.b.convert(ZERO, value_type(stat.type)))
