"""The items of an input or output list."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.core import NULL, Label, Value
from ftn.ir.types import I32
from ftn.lower import loops
from ftn.lower.context import Context, Target
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Use,
    entity_of,
    load,
    observe,
    product,
    store,
    to_memory,
)
from ftn.lower.objects import descriptors, structures, type_info
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.io.nodes import DefinedIO, InputOutput, Item, Style
from ftn.support.records import record


@record
class Transfer:
    ctx: Context
    node: InputOutput
    io: Value
    may_fail: bool  # without ending the program
    abandon: Target | None = None  # where input goes when it has failed
    format_values: Value = NULL  # an int32 for each variable format expression


def update_format(transfer: Transfer, skipped: Collection[tree.Variable] = ()) -> None:
    """Evaluate the variable format expressions, apart from those that use some variables."""
    ctx = transfer.ctx
    for position, value in enumerate(transfer.node.format_values):
        if not any(variable in skipped for variable in tree.variables_in(value)):
            ctx.b.store(ctx.evaluate(value), ctx.b.offset(transfer.format_values, 4 * position))


def type_code(type: tree.Type) -> int:
    return type.category | type.kind << 8


@contextmanager
def shielded(ctx: Context, variable: Entity) -> Iterator[Value]:
    """An address for the runtime to store to. A number whose own address escaped could no longer
    stay in a register, so a copy stands in for it."""
    if not variable.type.is_trivial or variable.dims:
        yield variable.address
        return
    old = load(ctx.b, replace(variable, watch=None))
    copy = variable.at(ctx.b.slot(to_memory(ctx.b, old, variable.type)))
    copy.alias = copy.watch = None
    yield copy.address
    store(ctx.b, load(ctx.b, copy), variable)


def transfer_list(transfer: Transfer) -> None:
    ctx, node = transfer.ctx, transfer.node
    if transfer.may_fail and node.action == "read":
        transfer.abandon = Target(Label(), len(ctx.cleanups))
    indices = [each.variable for each in tree.walk(node.items) if isinstance(each, tree.LoopRange)]
    update_format(transfer, indices)
    _transfer_items(transfer, node.items)
    update_format(transfer, indices)
    if transfer.abandon is not None:
        ctx.b.label(transfer.abandon.label)


def _transfer_items(transfer: Transfer, items: Sequence[Item]) -> None:
    ctx = transfer.ctx
    for item in items:
        with ctx.temporaries():
            if isinstance(item, tree.ImpliedDo):
                _transfer_loop(transfer, item)
            else:
                update_format(transfer)
                is_named = isinstance(item, tree.VariableRef) and item.subscripts is None
                _transfer(transfer, designators.lower_data(ctx, item), item.type, is_named)


def _transfer_loop(transfer: Transfer, loop: tree.ImpliedDo) -> None:
    ctx, b, range = transfer.ctx, transfer.ctx.b, loop.range
    # After a failure, programs use the index to count what was read.
    section = _as_section(loop) if not (transfer.abandon or transfer.node.format_values) else None
    if section is None:
        with loops.counted(ctx, range):
            _transfer_items(transfer, loop.items)
        return
    start, stop, step = bounds = loops.bounds_of(ctx, range)
    pairs = zip((range.start, range.stop, range.step), bounds, strict=True)
    with ctx.evaluated({expr: value for expr, value in pairs if expr}):
        _transfer(transfer, ctx.lower(section), section.type)
    final = b.add(start, b.mul(b.convert(b.trip_count(start, stop, step), step.type), step))
    store(b, final, descriptors.read(ctx, ctx.storage(range.variable)))


def _as_section(loop: tree.ImpliedDo) -> tree.Expr | None:
    """`(a(i, j), i = 1, n)` is `a(1:n, j)`, which is transferred in one call."""
    range, item = loop.range, loop.items[0]
    if len(loop.items) > 1 or not isinstance(item, tree.VariableRef) or item.shape:
        return None
    triplet = tree.Triplet(loop.loc, range.start, range.stop, range.step)
    subscripts: list[tree.Subscript] = []
    for subscript in item.subscripts or ():
        variable = tree.whole_object(subscript) if isinstance(subscript, tree.VariableRef) else None
        if variable is None and not isinstance(subscript, tree.Constant):
            return None
        subscripts.append(triplet if variable is range.variable else subscript)
    if subscripts.count(triplet) != 1 or item.variable.equivalenced:
        return None
    return replace(item, shape=(None,), subscripts=subscripts)


def _transfer(transfer: Transfer, value: Lowered, type: tree.Type, is_named: bool = False) -> None:
    ctx = transfer.ctx
    if isinstance(value, ArrayValue) or (type.derived and arrays.is_array(value)):
        array = arrays.as_array(ctx, value)
        with ctx.for_each(array.extents, ordered=True) as indices:
            _transfer(transfer, array.element(indices), type)
    elif type.derived is None:
        _check(transfer, _transfer_intrinsic(transfer, value, type, is_named))
    elif type.derived in transfer.node.defined:
        assert isinstance(value, Entity)
        procedure = defined_procedure(ctx, transfer.node.defined[type.derived], value)
        _check(
            transfer,
            ctx.b.runtime("pyf_io_defined", transfer.io, value.address, value.size, *procedure),
        )
    elif tree.has_union(type.derived) and transfer.node.style is Style.UNFORMATTED:
        assert isinstance(value, Entity)
        bytes = entity_of(ctx.b, tree.Type(tree.Category.CHARACTER, 1), value.address, value.size)
        _transfer(transfer, bytes, bytes.type)
    else:
        assert isinstance(value, Entity)
        for component in tree.data_components(type.derived):
            part = descriptors.read(ctx, structures.component(ctx, value, component))
            part.watch = value.watch
            _transfer(transfer, part, component.type)
        if type.derived.enumeration == "ordinal" and transfer.node.action == "read":
            number, count = ctx.b.load(I32, value.address, value.alias), type.derived.enumerators
            _check(transfer, ctx.b.runtime("pyf_io_check_enumerator", transfer.io, number, count))


def _transfer_intrinsic(
    transfer: Transfer, value: Value | Entity, type: tree.Type, is_named: bool
) -> Value:
    ctx, b = transfer.ctx, transfer.ctx.b

    def call(address: Value, size: Value | int, count: Value | int = 1) -> Value:
        return b.runtime("pyf_io_items", transfer.io, address, type_code(type), size, count)

    if isinstance(value, Entity):
        # Unformatted output only copies, and programs save arrays that they have partly filled.
        written: Use = "copy" if transfer.node.style is Style.UNFORMATTED else "read"
        observe(value, "write" if transfer.node.action == "read" else written)
        value = replace(value, watch=None) if value.watch else value
        if value.dims and not value.contiguous:
            return b.runtime("pyf_io_array", transfer.io, descriptors.embox(ctx, value))
        if value.dims or not (is_named and type.is_trivial):
            return call(value.address, value.size, product(b, value.extents))
        if transfer.node.action == "read":
            with shielded(ctx, value) as address:
                return call(address, value.size)
    return call(b.slot(to_memory(b, load(b, value), type)), tree.type_size(type) or 0)


def _check(transfer: Transfer, succeeded: Value) -> None:
    """Skip the remaining items if this one failed.

    They may depend on its value, and an implied DO must keep the index at which it stopped.
    """
    if transfer.abandon is not None:
        with transfer.ctx.b.if_(transfer.ctx.b.not_(succeeded)):
            transfer.ctx.jump(transfer.abandon)


def defined_procedure(ctx: Context, defined: DefinedIO, object: Entity) -> tuple[Value, Value]:
    """The dynamic type, if the procedure needs it, and the procedure's address."""
    dynamic_type = type_info.of_entity(ctx, object) if defined.takes_class else NULL
    if isinstance(defined.procedure, int):
        return dynamic_type, type_info.binding(ctx, object, defined.procedure)
    return dynamic_type, ctx.entity(defined.procedure).address
