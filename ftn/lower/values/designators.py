"""Variables and their parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import fir, hlfir
from ftn.ir.types import I64, PTR
from ftn.lower.checking import watching
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Dim,
    Entity,
    Lowered,
    Mutable,
    Storage,
    entity_of,
    load,
    rebased,
    upper_bound,
)
from ftn.lower.objects import descriptors, structures
from ftn.lower.values import arrays, characters
from ftn.semantics import tree

Named = tree.VariableRef | tree.ComponentRef


def lower_storage(ctx: Context, expr: tree.Expr) -> Storage:
    """A whole allocatable or pointer as the `Mutable` it is; anything else as an entity."""
    whole = tree.whole_object(expr)
    if isinstance(expr, tree.Call) and tree.is_pointer(expr):
        return ctx.dispatch.pointer_result(ctx, expr)
    if whole is None or not (whole.allocatable or whole.pointer):
        return ctx.entity(expr)
    if isinstance(expr, tree.ComponentRef):
        return structures.component(ctx, ctx.entity(expr.base), whole)
    return ctx.storage(whole)


def lower_mutable(ctx: Context, expr: tree.Expr) -> Mutable:
    storage = lower_storage(ctx, expr)
    assert isinstance(storage, Mutable)
    return storage


def lower_optional(ctx: Context, expr: tree.Expr) -> Lowered:
    """An actual argument for an optional dummy: when absent it is an entity with a null address."""
    whole = tree.whole_object(expr)
    if whole is None:
        return ctx.lower(expr)
    return descriptors.read(ctx, lower_storage(ctx, expr), may_be_absent=whole.optional)


def lower_data(ctx: Context, expr: tree.Expr) -> Lowered:
    """An expression whose data is needed, which -fcheck=pointer makes sure that it has."""
    if ctx.options.checks and tree.is_mutable(expr) and not ctx.is_evaluated(expr):
        storage = lower_storage(ctx, expr)
        if isinstance(expr, Named):
            return _read(ctx, storage, expr, True)
        entity = descriptors.read(ctx, storage)
        watching.check_status(ctx, expr, storage, entity.address)
        return entity
    return ctx.lower(expr)


def may_be_absent(expr: tree.Expr) -> bool:
    """Whether an actual argument for an optional dummy can turn out not to be present."""
    whole = tree.whole_object(expr)
    is_optional = whole is not None and (whole.optional or whole.allocatable)
    return is_optional or tree.is_pointer(expr) or isinstance(expr, tree.Null)


def _read(ctx: Context, storage: Storage, node: Named, is_dereferenced: bool) -> Entity:
    entity = descriptors.read(ctx, storage)
    if ctx.options.checks:
        if is_dereferenced:
            watching.check_status(ctx, node, storage, entity.address)
        entity = watching.watched(ctx, entity, node, None if is_dereferenced else storage)
    if entity.volatile and not entity.type.is_trivial:
        ctx.b.op(fir.Fence, ordering="acquire")  # block copies and the runtime may reach it
    return entity


def lower_variable(node: tree.VariableRef, ctx: Context) -> Lowered:
    entity = _read(ctx, ctx.storage(node.variable), node, node.subscripts is not None)
    if node.subscripts is None:
        return entity
    return subscripted(ctx, entity, node.subscripts, node)


def lower_component(node: tree.ComponentRef, ctx: Context) -> Lowered:
    base = lower_data(ctx, node.base)
    if not node.base.shape:
        assert isinstance(base, Entity)
        if ctx.options.checks and not tree.is_mutable(node.base):
            watching.check_status(ctx, node.base, base, base.address)
        storage = structures.component(ctx, base, node.component)
        entity = _read(ctx, storage, node, node.subscripts is not None)
        return subscripted(ctx, entity, node.subscripts, node) if node.subscripts else entity
    indices = [ctx.index(s) for s in node.subscripts or () if isinstance(s, tree.Expr)]

    def part(element: Entity) -> Entity:
        entity = _read(ctx, structures.component(ctx, element, node.component), node, False)
        return entity.at(_designate(ctx, entity, indices, node)) if indices else entity

    return _project(ctx, base, node.type, part, structures.fixed_length(node.component))


def lower_substring(node: tree.Substring, ctx: Context) -> Lowered:
    b, base = ctx.b, lower_data(ctx, node.base)
    whole = arrays.length_of(ctx, base)
    first = ctx.index(node.lower) if node.lower else ONE
    last = ctx.index(node.upper) if node.upper else whole
    known = tree.constant_length(node.type)
    length = b.max(b.add(b.sub(last, first), 1), 0) if known is None else as_value(known)
    if "bounds" in ctx.options.checks:
        with b.if_(b.compare("<=", first, last)):
            for index in (first, last):
                _check_index(ctx, tree.spelling(node), 0, index, ONE, whole)
    start = b.sub(first, 1)
    return _project(
        ctx, base, node.type, lambda text: characters.slice_of(ctx, text, start, length), length
    )


def lower_complex_part(node: tree.ComplexPart, ctx: Context) -> Lowered:
    def part(number: Entity) -> Entity:
        entity = entity_of(ctx.b, node.type)
        entity.address = ctx.b.offset(number.address, entity.size if node.imaginary else 0)
        entity.alias, entity.volatile, entity.watch = number.alias, number.volatile, number.watch
        return entity

    base = ctx.lower(node.base)
    if isinstance(base, Value):
        return ctx.b.members(base)[node.imaginary]
    return _project(ctx, base, node.type, part)


def _project(
    ctx: Context,
    base: Lowered,
    type: tree.Type,
    part: Callable[[Entity], Entity],
    length: Value | None = None,
) -> Lowered:
    """The same part of each element."""
    if isinstance(base, Entity):
        first = part(base.at(base.address))
        return first.at(first.address, rebased(base.dims), contiguous=False) if base.dims else first
    assert isinstance(base, ArrayValue)

    def element(indices: Sequence[Value]) -> Entity:
        return part(arrays.in_memory(ctx, base.element(indices), base.type))

    return ArrayValue(type, base.extents, element, length)


def _check_index(
    ctx: Context, name: str, dimension: int, index: Value, lower: Value, upper: Value
) -> None:
    b = ctx.b
    with b.if_(b.or_(b.compare("<", index, lower), b.compare(">", index, upper))):
        text = b.string(name.encode("latin-1"))
        b.runtime("pyf_fail_bounds", b.where(), text, dimension, index, lower, upper)


def _check_subscript(ctx: Context, node: Named, position: int, index: Value, dim: Dim) -> None:
    is_open = constant_of(dim.extent) == -1
    upper = ctx.b.max(index, dim.lower) if is_open else upper_bound(ctx.b, dim)
    _check_index(ctx, tree.spelling(node), position + 1, index, dim.lower, upper)


def _designate(
    ctx: Context, array: Entity, indices: Sequence[Value], checked: Named | None, starts: int = 0
) -> Value:
    operands = [array.address]
    for position, (index, dim) in enumerate(zip(indices, array.dims, strict=True)):
        if checked is not None and "bounds" in ctx.options.checks:
            _check_subscript(ctx, checked, position, index, dim)
        operands += (index, dim.lower, dim.stride)
    return ctx.b.value(hlfir.Designate, PTR, *operands, starts=starts or None)


def subscripted(
    ctx: Context, array: Entity, subscripts: list[tree.Subscript], node: Named
) -> Lowered:
    if not node.shape:
        indices = [ctx.index(s) for s in subscripts if isinstance(s, tree.Expr)]
        return array.at(_designate(ctx, array, indices, node))
    b = ctx.b
    starts: list[Value] = []
    dims: list[Dim] = []
    vectors: dict[int, tuple[ArrayValue, Value]] = {}
    for position, (subscript, dim) in enumerate(zip(subscripts, array.dims, strict=True)):
        if isinstance(subscript, tree.Triplet):
            start, step, extent = triplet_of(ctx, subscript, dim)
            dims.append(Dim(ONE, extent, b.mul(dim.stride, step)))
        elif subscript.shape:
            vector = arrays.as_array(ctx, ctx.lower(subscript))
            start, step, extent = dim.lower, ZERO, vector.extents[0]
            vectors[len(dims)] = vector, dim.lower
            dims.append(Dim(ONE, extent, dim.stride))
        else:
            start, step, extent = ctx.index(subscript), ZERO, ONE
        if "bounds" in ctx.options.checks:
            with b.if_(b.compare(">", extent, 0)):
                for index in (start, b.add(start, b.mul(b.sub(extent, 1), step))):
                    _check_subscript(ctx, node, position, index, dim)
        starts.append(start)
    is_contiguous = array.contiguous and tree.is_contiguous_section(subscripts)
    ranges = sum(1 << n for n, s in enumerate(subscripts) if isinstance(s, tree.Triplet) or s.shape)
    section = array.at(_designate(ctx, array, starts, None, ranges), dims, is_contiguous)
    return _gathered(ctx, section, vectors) if vectors else section


def triplet_of(ctx: Context, triplet: tree.Triplet, dim: Dim) -> tuple[Value, Value, Value]:
    """The first index, the step and the extent."""
    if not (triplet.lower or triplet.upper or triplet.stride):
        return dim.lower, ONE, dim.extent
    start = ctx.index(triplet.lower) if triplet.lower else dim.lower
    stop = ctx.index(triplet.upper) if triplet.upper else upper_bound(ctx.b, dim)
    step = ctx.index(triplet.stride) if triplet.stride else ONE
    return start, step, ctx.b.extent(start, stop, step)


def _gathered(
    ctx: Context, section: Entity, vectors: dict[int, tuple[ArrayValue, Value]]
) -> ArrayValue:
    """A section with vector subscripts. Its elements are entities, so it can be stored to."""
    b = ctx.b
    dims = [
        dim._replace(lower=vectors[i][1] if i in vectors else ZERO)
        for i, dim in enumerate(section.dims)
    ]

    def element(indices: Sequence[Value]) -> Entity:
        actual = [
            b.convert(load(b, vectors[i][0].element([index])), I64) if i in vectors else index
            for i, index in enumerate(indices)
        ]
        return section.at(_designate(ctx, replace(section, dims=dims), actual, None))

    return ArrayValue(section.type, section.extents, element, section.length)
