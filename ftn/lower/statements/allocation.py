"""ALLOCATE and DEALLOCATE."""

from dataclasses import replace

from ftn.ir.builder import ONE, as_value
from ftn.ir.core import Label, Value, constant_of
from ftn.ir.types import I1, I64, tuple_of
from ftn.lower import checks
from ftn.lower.checking import undefined, watching
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Lowered,
    Mutable,
    entity_of,
    lower_bounds,
    memory_type,
    store,
)
from ftn.lower.objects import (
    coarrays,
    descriptors,
    device_memory,
    lifetime,
    parameterized,
    structures,
)
from ftn.lower.values import arrays, characters, designators, received_text
from ftn.semantics import tree

# The STAT values that gfortran gives.
_ALREADY_ALLOCATED, NO_MEMORY, _NOT_ALLOCATED = 5014, 5020, 1
_CHARACTER = tree.Type(tree.Category.CHARACTER, 1)


class _Status:
    """Where a failure goes: to STAT= and ERRMSG=, or else to the user, ending the program."""

    def __init__(self, ctx: Context, node: tree.Allocate | tree.Deallocate) -> None:
        self.ctx = ctx
        self.stat = ctx.entity(node.stat) if node.stat else None
        self.errmsg = node.errmsg
        self._set(0)

    def _set(self, code: int) -> None:
        if self.stat is not None:
            store(self.ctx.b, as_value(code, memory_type(self.stat.type)), self.stat)

    def check(self, failed: Value, code: int, message: str, skip: Label) -> None:
        ctx = self.ctx
        if self.stat is None:
            checks.fail_if(ctx, failed, message)
            return
        with ctx.b.if_(failed):
            self._set(code)
            if self.errmsg is not None:
                with ctx.temporaries():
                    text = characters.literal(ctx, message, _CHARACTER)
                    received_text.assign(ctx, self.errmsg, text)
            ctx.b.branch(skip)


def _form(ctx: Context, node: tree.Allocate, mutable: Mutable, model: Lowered | None) -> Entity:
    declared = mutable.variable.type
    if model is not None:
        given = node.source or node.mold
        assert given is not None
        if "bounds" in ctx.options.checks and mutable.length is not None:
            what = f"'{mutable.variable.name}' and its {'source' if node.source else 'mold'}"
            checks.check_lengths(ctx, mutable.length, arrays.length_of(ctx, model), what)
        return lifetime.element_form(ctx, mutable, arrays.form_of(ctx, model, given.type))
    if (node.type or declared).is_open:
        known = descriptors.read(ctx, mutable).lengths or ()
        lengths = parameterized.written(ctx, node.type, known) if node.type else known
        return parameterized.element(
            ctx, replace(node.type or declared, polymorphic=False), lengths
        )
    type = node.type or (structures.type_of(declared.derived) if declared.derived else declared)
    length = mutable.length
    if node.type is not None and isinstance(type.length, tree.Expr):
        length = ctx.b.max(ctx.index(type.length), 0)
    return entity_of(ctx.b, type, length=length)


def _shape(
    ctx: Context, allocation: tree.Allocation, model: Lowered | None
) -> tuple[list[Value], list[Value]]:
    """The extents and the lower bounds."""
    b = ctx.b
    if allocation.bounds:
        extents, lowers = [], []
        for lower, upper in allocation.bounds:
            lowers.append(ctx.index(lower) if lower else ONE)
            extents.append(b.max(b.add(b.sub(ctx.index(upper), lowers[-1]), 1), 0))
        return extents, lowers
    if model is None or isinstance(model, Value):
        return [], []
    return model.extents, lower_bounds(b, model)


def _checked_size(ctx: Context, entity: Entity) -> Value:
    """In bytes; -1, which no allocation can have, if that overflows."""
    b, size = ctx.b, entity.size
    for extent in entity.extents:
        x, y = constant_of(size), constant_of(extent)
        if x is not None and y is not None:
            size = as_value(x * y if 0 <= x * y < 1 << 63 else -1)
        else:
            pair = b.call("llvm.umul.with.overflow.i64", tuple_of(I64, I1), size, extent)
            result, overflowed = b.members(pair)
            size = b.select(overflowed, -1, result)
    return size


def lower_allocate(node: tree.Allocate, ctx: Context) -> None:
    b, given = ctx.b, node.source or node.mold
    model = ctx.lower(given) if given else None
    if node.source is not None and model is not None:
        is_boxed = any(allocation.object.type.polymorphic for allocation in node.allocations)
        if is_boxed or len(node.allocations) > 1:
            model = arrays.in_memory(ctx, model, node.source.type)
    status = _Status(ctx, node)
    for allocation in node.allocations:
        mutable, skip = designators.lower_mutable(ctx, allocation.object), Label()
        name = mutable.variable.name
        entity = lifetime.shaped(
            ctx, _form(ctx, node, mutable, model), *_shape(ctx, allocation, model)
        )
        if mutable.variable.allocatable:
            is_allocated = descriptors.is_associated(ctx, mutable)
            status.check(is_allocated, _ALREADY_ALLOCATED, f"'{name}' is already allocated", skip)
        size = _checked_size(ctx, entity)
        if allocation.cobounds:
            address = coarrays.allocate(ctx, mutable, size, allocation.cobounds, node)
            if node.stat is not None:
                b.branch_if(b.is_null(address), skip)
        elif node.stat is None:
            address = b.runtime(lifetime.allocator(ctx, mutable), size, b.where())
        else:
            address = b.runtime(lifetime.allocator(ctx, mutable, may_fail=True), size)
            message = f"there is not enough memory for '{name}'"
            status.check(b.is_null(address), NO_MEMORY, message, skip)
        entity = replace(entity, address=address, alias=mutable.data_alias)
        with ctx.temporaries():
            if mutable.variable.residence == "device" and not device_memory.in_device_code(ctx):
                if node.source is None or model is None:
                    device_memory.initialize(ctx, entity)
                else:
                    device_memory.copy(ctx, entity, arrays.in_memory(ctx, model, node.source.type))
            elif node.source is None and isinstance(model, Entity):
                lifetime.initialize_like(ctx, entity, model)
            elif node.source is None or model is None:
                lifetime.initialize(ctx, entity)
            else:
                checks.check_conformance(ctx, [entity, model], f"'{name}' and its source")
                lifetime.construct(ctx, entity, model)
        if ctx.options.checks:
            watching.note_association(ctx, allocation.object, mutable)
            is_set = node.source is not None or mutable.variable.coshape is not None
            if "undefined" in ctx.options.checks and not is_set:
                undefined.mark(ctx, entity)
        lifetime.install(ctx, mutable, entity)
        if node.stat is not None:
            b.label(skip)
    if any(allocation.cobounds for allocation in node.allocations):
        b.runtime("pyf_end_allocation", b.where(), *coarrays.status(ctx, node.stat, node.errmsg))


def lower_deallocate(node: tree.Deallocate, ctx: Context) -> None:
    status = _Status(ctx, node)
    for expr in node.objects:
        mutable, skip = designators.lower_mutable(ctx, expr), Label()
        state = "associated" if mutable.variable.pointer else "allocated"
        message = f"cannot deallocate '{mutable.variable.name}', which is not {state}"
        is_missing = ctx.b.is_null(descriptors.data_address(ctx, mutable))
        status.check(is_missing, _NOT_ALLOCATED, message, skip)
        if mutable.variable.coshape and node.stat is not None:
            reported = coarrays.status(ctx, node.stat, node.errmsg)
            ctx.b.branch_if(
                ctx.b.not_(ctx.b.runtime("pyf_may_deallocate", ctx.b.where(), *reported)), skip
            )
        if ctx.options.checks:
            watching.note_association(ctx, expr, mutable)
            watching.check_target(ctx, expr, descriptors.data_address(ctx, mutable))
        lifetime.deallocate(ctx, mutable)
        if node.stat is not None:
            ctx.b.label(skip)
