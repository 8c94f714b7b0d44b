"""References to procedures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ftn.ir.aliasing import TARGETS
from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import NULL, Address, Value
from ftn.ir.devirtualization import call_devirtualized
from ftn.ir.types import I32, PTR, Type
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    Scalar,
    byte_size,
    entity_of,
    from_memory,
    memory_type,
    rebased,
)
from ftn.lower.objects import addresses, descriptors, lifetime, structures, type_info
from ftn.lower.procedures import (
    abandoning,
    arguments,
    by_value,
    conventions,
    dispatch,
    gfortran,
    hosts,
    signatures,
)
from ftn.lower.procedures.arguments import Actual
from ftn.lower.procedures.conventions import Returning
from ftn.lower.values import arrays, characters
from ftn.semantics import tree
from ftn.semantics.analysis import effects, overlap
from ftn.semantics.tree import Procedure
from ftn.support.diagnostics import CompileError


def lower_procedure_reference(node: tree.ProcedureRef, ctx: Context) -> Entity:
    procedure = node.procedure
    if procedure.gfortran_abi:
        message = f"'{procedure.name}' follows gfortran's conventions, so it can only be called"
        raise CompileError(node.loc, f"{message}; recompile its module with pyflang")
    gfortran.note_convention(ctx, procedure)
    for key in tree.pointer_keys(procedure):
        ctx.module.indirect_targets[key, procedure.link_name] = None
    address = hosts.closure(ctx, procedure) if hosts.has_chain(procedure) else None
    entity = Entity(node.type, address or Address(procedure.link_name), ZERO)
    if procedure.result is not None:
        entity.length = structures.fixed_length(procedure.result)
    return entity


def lower_call_statement(node: tree.CallStmt, ctx: Context) -> None:
    call = node.call
    copies = {}
    if node.is_assignment and isinstance(call, tree.Call):
        target, value = call.arguments
        assert target is not None and value is not None
        if tree.is_variable(value) and overlap.may_overlap(target, value):
            copies[value] = arrays.copy_of(ctx, ctx.lower(value), value.type)
    with ctx.evaluated(copies):
        ctx.lower(call)


def lower_call(node: tree.Call, ctx: Context) -> Lowered:
    return _as_expression(ctx, lower_call_result(node, ctx))


def _as_expression(ctx: Context, result: Lowered | Mutable) -> Lowered:
    if not isinstance(result, Mutable):
        return result
    entity = descriptors.read(ctx, result)
    return entity if result.variable.pointer else replace(entity, dims=rebased(entity.dims))


def lower_call_result(node: tree.Call, ctx: Context) -> Lowered | Mutable:
    actuals, callee = evaluate_call(node, ctx)
    if node.procedure.elemental and any(a and arrays.is_array(a.value) for a in actuals):
        return _call_elemental(ctx, node, actuals, callee)
    procedure = node.procedure
    if procedure.result is None and node.type.category is tree.Category.INTEGER:
        procedure = replace(procedure, alternate_returns=1)  # only the call may know it has any
    return invoke(ctx, procedure, actuals, callee, dispatch.binding_of(ctx, node))


def evaluate_call(node: tree.Call, ctx: Context) -> tuple[list[Actual | None], Entity | None]:
    """The arguments, and the procedure unless it is called by name."""
    pairs = zip(node.arguments, _dummies(node.procedure, len(node.arguments)), strict=True)
    actuals = [arguments.evaluate(ctx, expr, dummy) for expr, dummy in pairs]
    if not isinstance(node.callee, tree.Dispatch):
        return actuals, ctx.entity(node.callee) if node.callee else None
    passed = [a for a, e in zip(actuals, node.arguments, strict=True) if e is node.callee.object]
    value = passed[0].value if passed and passed[0] else ctx.lower(node.callee.object)
    assert not isinstance(value, Mutable)
    form = arrays.form_of(ctx, value, node.callee.object.type)
    return actuals, Entity(tree.VOID, type_info.binding(ctx, form, node.callee.slot), ZERO)


def _dummies(procedure: Procedure, count: int) -> list[tree.Variable | None]:
    known: list[tree.Variable | None] = list(procedure.dummies) if procedure.explicit else []
    return (known + [None] * count)[:count]


def call_with(
    ctx: Context, procedure: Procedure, objects: Sequence[Entity], address: Value | None = None
) -> Lowered:
    """Call with arguments that are already in memory."""
    callee = Entity(tree.VOID, address, ZERO) if address else None
    actuals = [Actual(entity, entity.type) for entity in objects]
    return _as_expression(ctx, invoke(ctx, procedure, actuals, callee))


def _call_elemental(
    ctx: Context, node: tree.Call, actuals: list[Actual | None], callee: Entity | None
) -> Lowered:
    procedure = node.procedure
    for actual, dummy in zip(actuals, procedure.dummies, strict=True):
        if actual is None or isinstance(actual.value, Mutable) or actual.may_be_absent:
            continue
        is_input = dummy.intent == "in" or dummy.value
        # What is only read is read before the first call can change it.
        if is_input and isinstance(actual.value, Entity) and not actual.value.dims:
            actual.value = actual.value if dummy.target else arrays.fetch(ctx, actual.value)
        elif is_input and isinstance(actual.value, ArrayValue) and procedure.result is None:
            actual.value = arrays.copy_of(ctx, actual.value, actual.type)
    shaped = [a for a in actuals if a is not None and arrays.is_array(a.value)]
    certain = [a.value for a in shaped if not a.may_be_absent] or [a.value for a in shaped]
    shapes = [array.extents for array in certain if isinstance(array, Entity | ArrayValue)]
    extents = shapes[0]
    present = [a.value for a in shaped if not a.may_be_absent and not isinstance(a.value, Mutable)]
    checks.check_conformance(ctx, present, f"the arguments of '{procedure.name}'")
    if all(actual.may_be_absent for actual in shaped):
        for shape in shapes[1:]:
            extents = list(map(ctx.b.max, extents, shape))

    def element(indices: Sequence[Value]) -> Scalar:
        scalars = [arguments.element_of(ctx, actual, list(indices)) for actual in actuals]
        binding = dispatch.binding_of(ctx, node)
        result = _as_expression(ctx, invoke(ctx, procedure, scalars, callee, binding))
        assert not isinstance(result, ArrayValue)
        return result

    if procedure.result is not None:
        kind = ArrayValue if procedure.pure else arrays.OrderedArrayValue
        return kind(node.type, extents, element, _elemental_length(ctx, procedure, actuals))
    with ctx.for_each(
        extents, ordered=effects.are_ordered(tree.CallStmt(node.loc, node))
    ) as indices:
        element(indices)
    return NULL


def _elemental_length(
    ctx: Context, procedure: Procedure, actuals: Sequence[Actual | None]
) -> Value | None:
    """Of a character result, without a call. Of the arguments, only their lengths may decide it."""
    assert procedure.result is not None
    length = procedure.result.type.length
    if not isinstance(length, tree.Expr):
        return None
    given = {d: a.value for d, a in zip(procedure.dummies, actuals, strict=True) if a is not None}
    known: dict[tree.Expr, Lowered] = {}
    for node in tree.walk(length):
        if isinstance(node, tree.IntrinsicCall) and node.name == "len":
            string = node.arguments["string"]
            dummy = string.variable if isinstance(string, tree.VariableRef) else None
            value = given.get(dummy) if dummy and dummy.type.length is tree.Length.ASSUMED else None
            if isinstance(value, Entity | ArrayValue):
                known[string] = entity_of(ctx.b, string.type, length=arrays.length_of(ctx, value))
        is_dummy = isinstance(node, tree.VariableRef) and node.variable in procedure.dummies
        if is_dummy and node not in known:
            return None
    with ctx.evaluated(known), ctx.temporaries():
        return ctx.b.max(ctx.index(length), 0)


def invoke(
    ctx: Context,
    procedure: Procedure,
    actuals: Sequence[Actual | None],
    callee: Entity | None,
    binding: dispatch.Binding | None = None,
    keep_result: bool = False,
) -> Lowered | Mutable:
    """Emit the call. The result lasts as long as the innermost temporaries.

    With `keep_result` nothing destroys it, and one that is a `Mutable` has its data on the heap.
    """
    b, passed = ctx.b, arguments.Arguments()
    has_chain = callee is None and hosts.has_chain(procedure)
    if callee is None:
        gfortran.note_convention(ctx, procedure)
    if has_chain:
        passed.values.append(hosts.chain(ctx))
    result, result_type = _prepare_result(ctx, procedure, passed, callee)
    if isinstance(result, Mutable) and result.variable is not procedure.result:
        (_offer_heap if keep_result else _offer_stack)(ctx, result)
    elif keep_result:
        if isinstance(result, Entity) and result.type.derived is not None:
            b.fill(result.address, 0, byte_size(b, result))  # so that no pointer is left undefined
    elif isinstance(result, Mutable) or (result and lifetime.needs_destroying(result.type)):
        ctx.defer(lambda: lifetime.destroy(ctx, result))
    with ctx.temporaries():
        if procedure.gfortran_abi and isinstance(result, Mutable):
            passed.values[0] = gfortran.lend(ctx, result.address, result.variable)
        for actual, dummy in zip(actuals, _dummies(procedure, len(actuals)), strict=True):
            arguments.add(ctx, passed, actual, dummy, procedure)
        target = callee.address if callee else Address(procedure.link_name)
        if "calls" in ctx.options.checks and binding is None:
            signatures.announce(ctx, procedure, actuals, target)
        call = partial(_call, ctx, procedure, binding, passed, result_type, has_chain)
        likely = binding.likely if binding else ()
        returned = call_devirtualized(b, target, likely, call, result_type is not None)
    if result is None:
        if procedure.result is None:
            return returned
        type = procedure.result.type
        if not type.is_trivial:
            return characters.from_code(ctx, returned, type)
        return from_memory(b, returned, type)
    if procedure.bind_c and _gives_c_pointer(procedure):
        addresses.note_taken(ctx)
    if result_type is not None and result_type is not PTR:
        b.store(returned, result.address)
    return result


def _gives_c_pointer(procedure: Procedure) -> bool:
    derived = procedure.result.type.derived if procedure.result else None
    return derived is not None and derived.name == "c_ptr"


def _call(
    ctx: Context,
    interface: Procedure,
    binding: dispatch.Binding | None,
    passed: arguments.Arguments,
    result_type: Type | None,
    has_chain: bool,
    address: Value,
) -> Value:
    attrs: dict[str, object] = {"chain": has_chain, "by_value": passed.in_memory or None}
    attrs["result_address"] = by_value.uses_result_register(interface)
    if "simd" in interface.marks and binding is None and not has_chain:
        attrs["simd"] = interface.marks["simd"]
    if passed.aliases and ctx.options.opt_level >= 2:
        attrs["aliases"] = dict(passed.aliases)
    if binding is not None and not isinstance(address, Address):
        attrs |= {"binding": binding.record, "binding_word": binding.word}
        attrs["ruled_out"] = binding.likely or None
    return ctx.b.call(address, result_type, *passed.values, *passed.lengths, **attrs)


def _offer_stack(ctx: Context, holder: Mutable) -> None:
    b = ctx.b
    offered = b.alloca(conventions.OFFERED_BYTES, 16)
    b.store(offered, holder.address)

    def release() -> None:
        entity = descriptors.read(ctx, holder)
        lifetime.destroy(ctx, entity)
        with b.if_(b.compare("/=", entity.address, offered)):
            b.runtime("free", entity.address)

    ctx.defer(release)


def _offer_heap(ctx: Context, holder: Mutable) -> None:
    b = ctx.b
    offered = b.runtime("pyf_allocate", conventions.OFFERED_BYTES, b.where())
    b.store(offered, holder.address)

    def release_if_unused() -> None:
        with b.if_(b.compare("/=", descriptors.data_address(ctx, holder), offered)):
            b.runtime("free", offered)

    def abandon(inner: Context, address: Value) -> None:
        own, where = (b.load(PTR, b.offset(address, at)) for at in (0, tree.POINTER_SIZE))
        data = b.load(PTR, where)
        with b.if_(b.compare("/=", data, own)):
            b.runtime("free", data)
        b.runtime("free", own)

    ctx.defer(release_if_unused)
    if abandoning.is_survived(ctx):
        pair = b.alloca(2 * tree.POINTER_SIZE)
        b.store(offered, pair)
        b.store(holder.address, b.offset(pair, tree.POINTER_SIZE))
        abandoning.on_failure(ctx, pair, abandon)


def _prepare_result(
    ctx: Context, procedure: Procedure, passed: arguments.Arguments, callee: Entity | None
) -> tuple[Entity | Mutable | None, Type | None]:
    """Where the result will be, and the type of what the call itself returns."""
    b, variable, returning = ctx.b, procedure.result, conventions.returning(procedure)
    if variable is None:
        return None, I32 if procedure.alternate_returns else None
    type = variable.type
    if returning is Returning.VALUE:
        return None, memory_type(type)
    if returning is Returning.MUTABLE:
        holder = conventions.result_holder(variable)
        mutable = descriptors.new_mutable(ctx, holder, structures.fixed_length(variable))
        mutable.data_alias = TARGETS if variable.pointer else None
        passed.values.append(mutable.address)
        if conventions.has_varying_length(procedure):
            passed.values.append(as_value(-1))
        return mutable, None
    if returning is Returning.TEXT:
        length = callee.length if callee else None
        if isinstance(type.length, tree.Expr):
            length = b.max(ctx.index(type.length), 0)
        text = characters.new(ctx, type, length or ZERO)
        passed.values += [text.address, length or ZERO]
        return text, None
    if returning is Returning.STRUCTURE:
        assert type.derived is not None
        in_registers = by_value.result_type(type.derived)
        if in_registers is not None:
            return entity_of(b, type, b.alloca(by_value.ROOM, 16)), in_registers
    shape = structures.static_entity(ctx, variable, NULL)
    buffer = lifetime.temporary(ctx, shape, shape.extents)
    passed.values.append(buffer.address)
    is_returned = returning is Returning.STRUCTURE and not by_value.uses_result_register(procedure)
    return buffer, PTR if is_returned else None
