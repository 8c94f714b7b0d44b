"""Array and structure constructors."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import TRUE, ZERO, as_value
from ftn.ir.core import Value
from ftn.ir.types import I64
from ftn.lower import checks, loops
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, Mutable, element_at, entity_of, product
from ftn.lower.objects import assigning, descriptors, lifetime, parameterized, structures
from ftn.lower.objects.tapes import Tape
from ftn.lower.values import arrays
from ftn.semantics import tree

Item = tree.Expr | tree.ImpliedDo
_FEW_ITEMS = 16


def lower_structure_constructor(node: tree.StructureConstructor, ctx: Context) -> Entity:
    assert node.type.derived is not None
    form = entity_of(ctx.b, node.type)
    if node.type.is_open:
        form = parameterized.element(ctx, node.type, parameterized.written(ctx, node.type))
    structure = lifetime.temporary(ctx, form)
    _fill(ctx, structure, node)
    return lifetime.own(ctx, structure)


def _fill(ctx: Context, structure: Entity, node: tree.StructureConstructor) -> None:
    assert node.type.derived is not None
    if node.type.is_open:
        parameterized.stamp(ctx, structure)
    for variable, value in zip(node.type.derived.components, node.values, strict=True):
        with ctx.temporaries():
            storage = structures.component(ctx, structure, variable)
            if isinstance(storage, Mutable):
                _set_mutable(ctx, storage, value)
            elif isinstance(value, tree.StructureConstructor) and _takes_lengths(value):
                with ctx.for_each(storage.extents, ordered=True) as indices:
                    _fill(ctx, element_at(ctx.b, storage, indices), value)
            elif value is None:
                lifetime.initialize(ctx, storage)
            else:
                lifetime.construct(ctx, storage, ctx.lower(value))


def _takes_lengths(node: tree.StructureConstructor) -> bool:
    """Whether semantics wrote it, for a component whose lengths those of the whole decide."""
    return node.type.is_open and not node.type.lengths


def _set_mutable(ctx: Context, component: Mutable, value: tree.Expr | None) -> None:
    descriptors.clear(ctx, component)
    if value is None or isinstance(value, tree.Null):
        return
    if component.variable.pointer:
        descriptors.associate(ctx, component, ctx.entity(value))
        return
    is_converted = isinstance(value, tree.Unary) and value.operator == "convert"
    source = value.operand if isinstance(value, tree.Unary) and is_converted else value
    is_given: Value = TRUE
    known = {}
    if tree.is_allocatable(source):
        known[source] = ctx.entity(source)
        is_given = ctx.b.not_null(known[source].address)
    with ctx.evaluated(known), ctx.if_(is_given):
        is_boxed = component.variable.type.polymorphic
        assigning.assign(ctx, component, ctx.entity(value) if is_boxed else ctx.lower(value))


def _for_each_item(ctx: Context, items: Sequence[Item], emit: Callable[[Lowered], None]) -> None:
    for item in items:
        with ctx.temporaries():
            if isinstance(item, tree.ImpliedDo):
                with loops.private_indices(ctx, [item.range]), loops.counted(ctx, item.range):
                    _for_each_item(ctx, item.items, emit)
            else:
                emit(ctx.lower(item))


def _count_beforehand(ctx: Context, items: Sequence[Item]) -> Callable[[], Value] | None:
    """How to compute the number of elements without evaluating any, where that can be done."""
    fixed, loop_counts = 0, []
    for item in items:
        if isinstance(item, tree.ImpliedDo):
            bounds = [item.range.start, item.range.stop, item.range.step]
            inner = [node for node in tree.walk(item.items) if isinstance(node, tree.LoopRange)]
            is_rectangular = item.range.variable not in tree.variables_in(inner)
            each = _count_beforehand(ctx, item.items)
            if each is None or tree.calls_in(bounds) or not is_rectangular:
                return None
            loop_counts.append((item.range, each))
        else:
            size = tree.element_count(item.shape)
            if size is None:
                return None
            fixed += size

    def count() -> Value:
        total = as_value(fixed)
        for range, each in loop_counts:
            trips = ctx.b.trip_count(*loops.bounds_of(ctx, range))
            total = ctx.b.add(total, ctx.b.mul(trips, each()))
        return total

    return count


def lower_array_constructor(node: tree.ArrayConstructor, ctx: Context) -> Entity:
    return lifetime.own(ctx, elements_of(ctx, node))


def _count_by_lowering(
    ctx: Context, items: Sequence[Item], lowered: dict[tree.Expr, Lowered]
) -> Callable[[], Value] | None:
    """A few items whose sizes only run time knows all go into `lowered` before any is stored."""
    exprs = [item for item in items if isinstance(item, tree.Expr)]
    if len(exprs) < len(items) or len(items) > _FEW_ITEMS:
        return None
    total: Value = ZERO
    for expr in exprs:
        value = lowered.get(expr) or ctx.lower(expr)
        if isinstance(value, Entity) and not value.dims:
            value = arrays.fetch(ctx, value)
        lowered[expr] = value
        total = ctx.b.add(total, product(ctx.b, [] if isinstance(value, Value) else value.extents))
    return lambda: total


def elements_of(ctx: Context, node: tree.ArrayConstructor) -> Entity:
    """A temporary, whose elements the caller must end or take over."""
    if node.type.is_open:
        return _elements_of_open_type(ctx, node)
    b = ctx.b
    type = node.type if node.type.derived is None else structures.type_of(node.type.derived)
    is_given = isinstance(type.length, tree.Expr)
    is_measured = type.category is tree.Category.CHARACTER and not is_given and bool(node.items)
    length = b.max(ctx.index(type.length), 0) if isinstance(type.length, tree.Expr) else None
    # The first string gives the length, and is evaluated only once.
    first: dict[tree.Expr, Lowered] = {}
    if is_measured and isinstance(item := node.items[0], tree.Expr):
        first[item] = ctx.lower(item)
        length = arrays.length_of(ctx, first[item])
    # In an implied DO, it is known only once that string has come.
    late_length = b.slot(_whole_length(ctx, node.items[0])) if is_measured and not first else None
    counter = None if late_length else _count_beforehand(ctx, node.items)
    counter = counter or _count_by_lowering(ctx, node.items, first)
    form = entity_of(b, type, length=length)
    result = lifetime.temporary(ctx, form, [counter()]) if counter else None
    tape = None if counter else Tape(ctx)
    filled = b.slot(ZERO)

    def current_form() -> Entity:
        return entity_of(b, type, length=b.load(I64, late_length)) if late_length else form

    def append(value: Lowered) -> None:
        extents = [] if isinstance(value, Value) else value.extents
        position, count = b.load(I64, filled), product(b, extents)
        if late_length is not None:
            with ctx.if_(b.compare("==", position, 0)):
                b.store(arrays.length_of(ctx, value), late_length)
        place = lifetime.shaped(ctx, current_form(), extents)
        if result is not None:
            place.address = b.offset(result.address, b.mul(position, place.size))
            place.alias = result.alias
        elif tape is not None:
            place.address = tape.append(b.mul(count, place.size))
        if "bounds" in ctx.options.checks and (is_measured or node.is_length_assumed):
            given = arrays.length_of(ctx, value)
            checks.check_lengths(ctx, given, place.length, "the items of the constructor")
        lifetime.construct(ctx, place, value)
        b.store(b.add(position, count), filled)

    with ctx.evaluated(first):
        _for_each_item(ctx, node.items, append)
    if result is None:
        assert tape is not None
        result = lifetime.shaped(ctx, current_form(), [b.load(I64, filled)])
        tape.append(ZERO)  # so that an empty array has an address too
        result.address = tape.start()
    return result


def _elements_of_open_type(ctx: Context, node: tree.ArrayConstructor) -> Entity:
    """The items give the lengths, unless there are none."""
    b, type, tape = ctx.b, node.type, Tape(ctx)
    assert type.derived is not None
    given = parameterized.written(ctx, type) or [ZERO] * len(type.derived.length_parameters)
    slots, filled = [b.slot(length) for length in given], b.slot(ZERO)

    def append(value: Lowered) -> None:
        assert not isinstance(value, Value)
        lengths = parameterized.lengths_of(ctx, arrays.form_of(ctx, value, type))
        place = lifetime.shaped(ctx, parameterized.element(ctx, type, lengths), value.extents)
        count = product(b, value.extents)
        with ctx.if_(b.compare(">", count, 0)):
            for slot, length in zip(slots, lengths, strict=False):
                b.store(length, slot)
        place.address = tape.append(b.mul(count, place.size))
        lifetime.construct(ctx, place, value)
        b.store(b.add(b.load(I64, filled), count), filled)

    _for_each_item(ctx, node.items, append)
    form = parameterized.element(ctx, type, [b.load(I64, slot) for slot in slots])
    result = lifetime.shaped(ctx, form, [b.load(I64, filled)])
    tape.append(ZERO)
    result.address = tape.start()
    return result


def _whole_length(ctx: Context, item: Item) -> Value:
    """For implied DOs that give no item: the length of the variable that they would come from."""
    while isinstance(item, tree.ImpliedDo):
        item = item.items[0]
    if not isinstance(item, tree.VariableRef) or item.variable.optional:
        return ZERO
    return descriptors.read(ctx, ctx.storage(item.variable)).length or ZERO
