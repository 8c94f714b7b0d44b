"""Entry points: functions that take cells, check them against the dummies, and call a procedure.

The caller has matched types and ranks, and made contiguous what has to be. Only here can bounds and
lengths be checked, since they are Fortran expressions. Where the cell of a result or an INTENT(OUT)
dummy has a null address, the entry point allocates the data, and the caller then owns it.
"""

from dataclasses import replace
from functools import reduce

from ftn.ir.builder import ZERO
from ftn.ir.core import Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, Mutable, Storage, byte_size, entity_of, to_memory
from ftn.lower.objects import assigning, descriptors, lifetime, structures, type_info
from ftn.lower.procedures import calls
from ftn.lower.procedures.arguments import Actual
from ftn.lower.procedures.dummies import Incoming, incoming_storage
from ftn.semantics import tree
from ftn.semantics.tree import POINTER_SIZE, Category, Procedure, Variable, exports


def define(entry: exports.EntryPoint, name: str, outer: Context) -> None:
    procedure = entry.procedure
    first = int(procedure.result is not None or procedure.alternate_returns > 0)
    with outer.new_function(name, 1, linkage="internal") as (ctx, (array,)):
        b = ctx.b
        b.loc = procedure.loc
        ctx.procedure = replace(procedure, bind_c=False)  # cells are laid out one way for all
        count = first + len(procedure.dummies) + entry.is_indirect
        cells = [b.load(PTR, b.offset(array, POINTER_SIZE * i)) for i in range(count)]
        by_dummy = dict(zip(procedure.dummies, cells[first:], strict=False))
        for dummy in _in_dependence_order(procedure):
            ctx.bindings[dummy] = _receive(ctx, dummy, by_dummy[dummy], procedure)
        actuals = [
            Actual(ctx.bindings[dummy], dummy.type, may_be_absent=dummy.optional)
            for dummy in procedure.dummies
        ]
        callee = None
        if entry.is_indirect:
            callee = Entity(tree.VOID, b.load(PTR, cells[-1]), ZERO)
        elif entry.binding is not None:
            slot, passed = entry.binding
            passed_object = descriptors.read(ctx, ctx.bindings[procedure.dummies[passed]])
            callee = Entity(tree.VOID, type_info.binding(ctx, passed_object, slot), ZERO)
        result = calls.invoke(ctx, procedure, actuals, callee, keep_result=True)
        if first:
            _hand_over(ctx, result, procedure, cells[0])


def define_assignment(derived: tree.DerivedType, name: str, outer: Context) -> None:
    with outer.new_function(name, 1, linkage="internal") as (ctx, (array,)):
        b, type = ctx.b, structures.type_of(derived)
        cells = [b.load(PTR, b.offset(array, POINTER_SIZE * i)) for i in range(2)]
        target, value = (entity_of(b, type, b.load(PTR, cell)) for cell in cells)
        assigning.assign(ctx, target, value)


def _in_dependence_order(procedure: Procedure) -> list[Variable]:
    """Each dummy comes after those that its bounds and length mention."""
    ordered: dict[Variable, None] = {}
    dummies = set(procedure.dummies)

    def visit(dummy: Variable) -> None:
        dummies.discard(dummy)
        bounds = [*dummy.array.lower, *dummy.array.upper] if dummy.array else []
        length = dummy.type.length
        for other in tree.variables_in(
            [*bounds, length if isinstance(length, tree.Expr) else None]
        ):
            if other in dummies:
                visit(other)
        ordered[dummy] = None

    for dummy in procedure.dummies:
        if dummy in dummies:
            visit(dummy)
    return list(ordered)


def _receive(ctx: Context, dummy: Variable, cell: Value, procedure: Procedure) -> Storage:
    """The argument as the procedure will see it."""
    b = ctx.b
    readable = descriptors.or_empty(ctx, cell) if dummy.optional else cell
    if tree.is_dummy_procedure(dummy):
        result = tree.interface_of(dummy).result
        length = structures.fixed_length(result) if result else None
        return Entity(dummy.type, b.load(PTR, readable), ZERO, length=length)
    if tree.is_plain_scalar(dummy):
        return entity_of(b, dummy.type, b.load(PTR, readable))
    incoming = Incoming(cell, is_descriptor=True)
    storage = incoming_storage(ctx, replace(dummy, value=False), incoming)
    is_sized = dummy.array is not None and not tree.is_described(dummy)
    if isinstance(storage, Mutable) or not (is_sized or isinstance(dummy.type.length, tree.Expr)):
        return storage
    with ctx.if_(b.not_null(storage.address)):
        _check_shape(ctx, dummy, storage, cell, f"'{dummy.name}' of {procedure.name}()")
    if dummy.intent != "out" or dummy.optional:
        return storage
    with ctx.if_(b.is_null(storage.address)):
        made = _allocate(ctx, storage)
        filler = (
            ord(" ") if dummy.type.category is Category.CHARACTER and dummy.type.kind == 1 else 0
        )
        b.fill(made.address, filler, byte_size(b, made))
        lifetime.initialize(ctx, made)
        _describe(ctx, cell, made)
    return replace(storage, address=b.load(PTR, cell))


def _check_shape(ctx: Context, dummy: Variable, declared: Entity, cell: Value, what: str) -> None:
    """Data that is only read may go on beyond its last bound. So may `x(1)`, an old `x(*)`."""
    b, faults = ctx.b, []
    if isinstance(dummy.type.length, tree.Expr):
        size = b.load(I64, b.offset(cell, descriptors.ELEMENT_SIZE))
        faults.append(b.compare("/=" if dummy.array else "<", size, declared.size))
    extents = [] if tree.is_described(dummy) else declared.extents
    for position, extent in enumerate(extents):
        is_open = dummy.intent == "in" or tree.has_form(dummy, tree.ArrayForm.ASSUMED_SIZE)
        is_open |= tree.declared_shape(dummy)[-1] == 1
        relation = "<" if is_open and position == len(extents) - 1 else "/="
        faults.append(b.compare(relation, descriptors.read_dim(ctx, cell, position).extent, extent))
    with ctx.if_(reduce(b.or_, faults)):
        wanted = descriptors.embox(ctx, declared)
        b.runtime("pyf_fail_argument", b.string(what.encode()), cell, wanted)


def _allocate(ctx: Context, model: Entity) -> Entity:
    address = ctx.b.runtime("pyf_allocate", byte_size(ctx.b, model), ctx.b.where())
    return replace(model, address=address)


def _describe(ctx: Context, cell: Value, entity: Entity) -> None:
    words = descriptors.fields(ctx, entity, descriptors.OTHER, polymorphic=True)
    for position, word in enumerate(words):
        ctx.b.store(word, ctx.b.offset(cell, POINTER_SIZE * position))


def _hand_over(ctx: Context, result: Lowered | Mutable, procedure: Procedure, cell: Value) -> None:
    b = ctx.b
    if isinstance(result, Value):
        type = procedure.result.type if procedure.result else tree.INTEGER4
        b.store(to_memory(b, result, type), b.load(PTR, cell))
    elif isinstance(result, Mutable) and result.variable.type.category is Category.PROCEDURE:
        b.store(descriptors.data_address(ctx, result), cell)
    elif isinstance(result, Mutable):
        _describe(ctx, cell, descriptors.read(ctx, result))
    else:
        assert isinstance(result, Entity)
        moved = _allocate(ctx, result)
        b.copy(moved.address, result.address, byte_size(b, result))
        _describe(ctx, cell, moved)
