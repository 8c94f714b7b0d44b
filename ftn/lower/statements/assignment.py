"""Intrinsic and pointer assignment."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from ftn.ir.core import Value
from ftn.lower import checks
from ftn.lower.checking import watching
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Dim,
    Entity,
    Lowered,
    Mutable,
    byte_size,
    lower_bounds,
    observe,
    product,
)
from ftn.lower.objects import assigning, descriptors, lifetime, structures
from ftn.lower.statements import appending
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree
from ftn.semantics.analysis import overlap, temporaries


def designators_in(expr: tree.Expr) -> Iterator[tree.Expr]:
    """The variables that an expression reads, less those that only lead to a part of themselves."""
    bases: set[tree.Node] = set()
    for node in tree.walk(expr):
        if isinstance(node, tree.Subobject):
            bases.add(node.base)
        if isinstance(node, tree.Expr) and node not in bases and tree.is_variable(node):
            yield node


def needs_copy(target: tree.Expr, value: tree.Expr) -> bool:
    """Whether storing to the target, or reallocating it, could spoil the value."""
    if not (target.shape or tree.is_allocatable(target)):
        return False
    if target.shape and value.shape and temporaries.needs_temporary(target, [value]):
        return True
    # Such a target may be destroyed whole before the first element is stored.
    ends_first = lifetime.needs_destroying(target.type) or (
        target.type.category is tree.Category.CHARACTER and tree.is_allocatable(target)
    )
    # A scalar string or structure is read where it is, again for each element.
    return any(
        (ends_first if read.shape else not read.type.is_trivial)
        and overlap.may_overlap(target, read)
        for read in designators_in(value)
    )


def lower_value(ctx: Context, target: tree.Expr, value: tree.Expr) -> Lowered:
    """The right-hand side, safe from the stores to the left."""
    lowered = designators.lower_data(ctx, value)
    is_fresh = isinstance(value, tree.ArrayConstructor | tree.StructureConstructor) or (
        isinstance(value, tree.Call | tree.Binary | tree.Unary)
        and isinstance(lowered, Entity)
        and not tree.is_pointer(value)
    )
    if is_fresh or isinstance(lowered, Value) or not needs_copy(target, value):
        return arrays.in_memory(ctx, lowered, value.type) if target.type.polymorphic else lowered
    copy = arrays.copy_of(ctx, lowered, value.type)
    lowers = lower_bounds(ctx.b, lowered)
    return descriptors.with_lower_bounds(copy, lowers) if lowers else copy


def lower_target(ctx: Context, target: tree.Expr) -> Entity | ArrayValue:
    """A variable whose vector subscripts are safe from the stores to it."""
    vectors = [
        (part.subscripts, position, subscript)
        for part in tree.parts(target)
        for position, subscript in enumerate(part.subscripts or ())
        if isinstance(subscript, tree.Expr) and subscript.shape
    ]
    unsafe = {
        vector: arrays.copy_of(ctx, ctx.lower(vector), vector.type)
        for _, _, vector in vectors
        if any(overlap.may_overlap(target, read) for read in designators_in(vector))
    }
    with ctx.evaluated(unsafe):
        lowered = designators.lower_data(ctx, target)
    assert not isinstance(lowered, Value)
    return lowered


def _is_block_move(node: tree.Assign) -> bool:
    """A shift of contiguous numbers within one array, which needs no temporary."""
    target, value = node.target, node.value
    return (
        target.type.is_trivial
        and bool(value.shape)
        and not tree.is_allocatable(target)
        and all(
            tree.is_variable(side) and tree.is_simply_contiguous(side) for side in (target, value)
        )
        and needs_copy(target, value)
    )


def _can_move(node: tree.Assign) -> bool:
    """Whether the value is a temporary that nothing will look at again, not even to finalize it."""
    derived, value = node.value.type.derived, node.value
    if node.target.shape or value.type.polymorphic or not structures.needs(derived, "release"):
        return False
    is_result = isinstance(value, tree.Call) and not tree.is_pointer(value)
    return not structures.needs(derived, "assign") and (
        isinstance(value, tree.StructureConstructor)
        or (is_result and not structures.needs(derived, "destroy"))
    )


def _perhaps_contiguous(node: tree.Assign) -> list[tree.Expr]:
    """The assumed-shape and pointer arrays whose strides alone keep it from being one loop."""
    if node.target.rank < 2 or tree.calls_in(node):
        return []
    doubtful: list[tree.Expr] = []
    for expr in tree.walk(node):
        if not (isinstance(expr, tree.Expr) and expr.shape):
            continue
        if not expr.type.is_trivial or expr.rank != node.target.rank:
            return []
        if isinstance(expr, tree.VariableRef | tree.ComponentRef):
            if not tree.is_contiguous_section(expr.subscripts or []):
                return []
            doubtful += [] if tree.is_simply_contiguous(expr) else [expr]
        elif not (isinstance(expr, tree.Unary | tree.Binary) or _is_elemental(expr)):
            return []
    return doubtful


def _is_elemental(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.IntrinsicCall) and expr.elemental


def lower_assign(node: tree.Assign, ctx: Context) -> None:
    is_tuned = ctx.options.opt_level >= 3 and not (ctx.options.checks or ctx.around.in_construct)
    doubtful = _perhaps_contiguous(node) if is_tuned else []
    if not doubtful:
        _assign(node, ctx)
        return
    entities = {expr: ctx.entity(expr) for expr in doubtful}
    tests = [descriptors.is_contiguous(ctx, entity) for entity in entities.values()]
    quick, general = ctx.b.if_else(reduce(ctx.b.and_, tests))
    packed = {expr: replace(entity, contiguous=True) for expr, entity in entities.items()}
    for region, known in ((quick, packed), (general, entities)):
        with ctx.inside(region), ctx.evaluated(known):
            _assign(node, ctx)


def reallocates(ctx: Context, target: tree.Expr) -> bool:
    """Even -fno-realloc-lhs cannot keep a polymorphic variable from taking its new type."""
    is_wanted = ctx.options.reallocate_lhs or target.type.polymorphic
    return tree.is_allocatable(target) and is_wanted and not tree.corank(target)


def _assign(node: tree.Assign, ctx: Context) -> None:
    target, is_allocatable = node.target, reallocates(ctx, node.target)
    if not (target.shape or is_allocatable or ctx.options.checks) and target.type.is_trivial:
        scalar = ctx.lower(node.value)
        assert not isinstance(scalar, ArrayValue)
        lifetime.copy_bits(ctx, ctx.entity(target), scalar)
        return
    if _is_block_move(node) and not ctx.options.checks:
        source, to = ctx.entity(node.value), ctx.entity(target)
        ctx.b.copy(to.address, source.address, byte_size(ctx.b, to), overlap=True)
        return
    if is_allocatable and not ctx.options.checks and appending.is_appending(node):
        appending.append(ctx, node)
        return
    is_padded = not (target.shape or is_allocatable)
    value = lower_value(ctx, target, characters.untrimmed(node.value) if is_padded else node.value)
    if ctx.options.checks:
        value = watching.assigned(ctx, node.value, value)
    is_deferred = target.type.polymorphic or target.type.category is tree.Category.CHARACTER
    # A scalar cannot give an array its shape, though it can change its length or type.
    if is_allocatable and (node.value.rank == target.rank or is_deferred):
        assigning.assign(ctx, designators.lower_mutable(ctx, target), value)
        if "races" in ctx.options.checks and not tree.has_impure_call(target):
            observe(ctx.entity(target), "write")
        return
    destination = lower_target(ctx, target)
    checks.check_conformance(ctx, [destination, value], "the two sides of the assignment")
    if _can_move(node) and isinstance(destination, Entity) and isinstance(value, Entity):
        assigning.move(ctx, destination, value)
        return
    assigning.assign(ctx, destination, value)


def pointer_target(ctx: Context, node: tree.PointerAssign) -> Entity:
    """What the pointer will stand for, with the bounds it will have."""
    b, entity = ctx.b, ctx.entity(node.value)
    lowers = [ctx.index(bound) for bound in node.lower or ()]
    if node.upper is None:
        return descriptors.with_lower_bounds(entity, lowers or lower_bounds(b, entity))
    dims: list[Dim] = []
    stride = entity.dims[0].stride if entity.dims else entity.size
    for lower, upper in zip(lowers, node.upper, strict=True):
        extent = b.max(b.add(b.sub(ctx.index(upper), lower), 1), 0)
        dims.append(Dim(lower, extent, stride))
        stride = b.mul(stride, extent)
    remapped = replace(entity, dims=dims, descriptor=None)
    if "bounds" in ctx.options.checks and entity.dims:
        is_short = b.compare("<", product(b, entity.extents), product(b, remapped.extents))
        checks.fail_if(ctx, is_short, "the target has fewer elements than the pointer")
    return remapped


def assign_pointer(ctx: Context, pointer: Mutable, node: tree.PointerAssign) -> None:
    if isinstance(node.value, tree.Null):
        descriptors.nullify(ctx, pointer)
        return
    entity = pointer_target(ctx, node)
    if pointer.variable.type.derived and entity.type.category is tree.Category.ANY:
        entity = replace(entity, type=structures.type_of(pointer.variable.type.derived))
    if "bounds" in ctx.options.checks and pointer.length and entity.length:
        differs = ctx.b.compare("/=", pointer.length, entity.length)
        message = "the pointer and its target differ in length"
        checks.fail_if(ctx, ctx.b.and_(differs, ctx.b.not_null(entity.address)), message)
    descriptors.associate(ctx, pointer, entity)


def lower_pointer_assign(node: tree.PointerAssign, ctx: Context) -> None:
    pointer = designators.lower_mutable(ctx, node.target)
    if ctx.options.checks:
        watching.note_association(ctx, node.target, pointer)
    assign_pointer(ctx, pointer, node)
