"""Turning actual arguments into what a procedure expects."""

from dataclasses import field, replace

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import ONE, ZERO, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I8, Type
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    element_at,
    entity_of,
    load,
    lower_bound,
    to_memory,
)
from ftn.lower.objects import assigning, descriptors, device_memory, lifetime, structures
from ftn.lower.procedures import by_value, conventions, gfortran
from ftn.lower.procedures.conventions import Passing
from ftn.lower.values import arrays, characters, conditionals, designators
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Procedure, Variable
from ftn.support.records import record
from ftn.targets import architecture

_WIDEST_NUMBER = 32


@record
class Actual:
    """An actual argument, evaluated."""

    value: Lowered | Mutable
    type: tree.Type
    is_definable: bool = True
    may_be_absent: bool = False
    by_value: bool = False  # %VAL
    has_length: bool = True  # a Hollerith constant has none
    is_on_device: bool = False  # and the caller is not
    expr: tree.Expr | None = None


@record
class Arguments:
    values: list[Value] = field(default_factory=list)
    lengths: list[Value] = field(default_factory=list)
    in_memory: dict[int, list[int]] = field(default_factory=dict)  # fir.call's `by_value`
    aliases: dict[int, AliasClass] = field(default_factory=dict)  # and its `aliases`

    def in_registers(self) -> list[Type]:
        return [value.type for i, value in enumerate(self.values) if i not in self.in_memory]


def evaluate(ctx: Context, expr: tree.Expr | None, dummy: Variable | None) -> Actual | None:
    """`dummy` is None under an implicit interface."""
    if expr is None:
        return None
    if isinstance(expr, tree.ByValue):
        return Actual(ctx.lower(expr.operand), expr.operand.type, by_value=True, has_length=False)
    actual = Actual(NULL, expr.type, tree.is_variable(expr), expr=expr)
    if ctx.options.cuda and tree.is_on_device(expr):
        actual.is_on_device = not device_memory.in_device_code(ctx)
    if isinstance(expr, tree.Conditional) and expr.is_argument:
        return _evaluate_conditional(ctx, expr, dummy)
    if dummy is not None and (dummy.allocatable or dummy.pointer):
        is_same_kind = tree.is_pointer(expr) if dummy.pointer else tree.is_allocatable(expr)
        actual.value = designators.lower_storage(ctx, expr) if is_same_kind else ctx.entity(expr)
        whole = tree.whole_object(expr)
        actual.may_be_absent = whole is not None and whole.optional
    elif dummy is not None and dummy.optional and isinstance(expr, tree.Null):
        return None
    elif dummy is not None and dummy.optional and designators.may_be_absent(expr):
        actual.value, actual.may_be_absent = designators.lower_optional(ctx, expr), True
    elif isinstance(expr, tree.Constant) and expr.hollerith and isinstance(expr.value, str):
        # The callee sees it as numbers, and reads the last of them whole.
        padded = characters.literal(ctx, expr.value + " " * _WIDEST_NUMBER, expr.type)
        actual.value = characters.slice_of(ctx, padded, ZERO, as_value(len(expr.value)))
        actual.has_length = False
    else:
        actual.value = designators.lower_data(ctx, expr)
        result = expr.procedure.result if isinstance(expr, tree.Call) else None
        is_checked = "pointer" in ctx.options.checks and not (dummy and dummy.optional)
        if is_checked and result and result.allocatable and isinstance(actual.value, Entity):
            message = f"the result '{result.name}' is not allocated"
            checks.fail_if(ctx, ctx.b.is_null(actual.value.address), message)
    return actual


def _evaluate_conditional(ctx: Context, node: tree.Conditional, dummy: Variable | None) -> Actual:
    values = tree.alternatives(node)
    actual = Actual(NULL, node.type, any(map(tree.is_variable, values)))
    if dummy is not None and dummy.optional:
        actual.may_be_absent = None in node.values or any(map(designators.may_be_absent, values))
    is_same_kind = tree.is_pointer if dummy is not None and dummy.pointer else tree.is_allocatable
    if dummy and (dummy.allocatable or dummy.pointer) and all(map(is_same_kind, values)):
        actual.value = conditionals.chosen_mutable(ctx, node, dummy)
    elif dummy and dummy.value and node.type.is_trivial and not (node.shape or dummy.optional):
        actual.value = ctx.lower(node)
    else:
        actual.value = conditionals.chosen_object(ctx, node)
    return actual


def add(
    ctx: Context,
    arguments: Arguments,
    actual: Actual | None,
    dummy: Variable | None,
    procedure: Procedure,
) -> None:
    """Pass one argument. Any copy-out happens when the innermost `Context.temporaries` ends."""
    passing = Passing.ADDRESS if dummy is None else conventions.passing(dummy, procedure)
    length: Value | None = None
    if actual is None:
        arguments.values.append(NULL)
    elif passing is Passing.MUTABLE:
        assert dummy is not None and not isinstance(actual.value, Value | ArrayValue)
        address = _as_mutable(ctx, actual, dummy, procedure)
        is_lent = procedure.gfortran_abi
        pointer = actual.value if dummy.pointer and isinstance(actual.value, Mutable) else None
        if pointer is not None and pointer.alias is not None and address is pointer.address:
            arguments.aliases[len(arguments.values)] = pointer.alias
        arguments.values.append(gfortran.lend(ctx, address, dummy) if is_lent else address)
        length = actual.value.length
    else:
        assert not isinstance(actual.value, Mutable)
        if passing is Passing.STRUCTURE or (actual.by_value and actual.type.derived):
            _add_structure(ctx, arguments, arrays.in_memory(ctx, actual.value, actual.type))
        elif passing is Passing.VALUE or actual.by_value:
            arguments.values.append(_as_value(ctx, actual.value, actual.type))
            length = ONE
        else:
            entity = _in_memory(ctx, actual, dummy, procedure)
            if entity.type.derived is not None and entity.type.derived.length_parameters:
                entity = lifetime.with_an_element(ctx, entity)
            length = entity.length
            if entity.alias is not None and _stays_within(entity.alias, dummy):
                arguments.aliases[len(arguments.values)] = entity.alias
            if dummy is not None and passing is Passing.DESCRIPTOR:
                arguments.values.append(_as_descriptor(ctx, entity, actual, dummy, procedure))
            else:
                arguments.values.append(entity.address)
    if dummy is not None:
        if (dummy.allocatable or dummy.pointer or tree.is_described(dummy)) and actual is not None:
            declared = None if actual.may_be_absent else structures.fixed_length(dummy)
            checks.check_lengths(ctx, declared, length, f"'{dummy.name}' and its actual argument")
        if conventions.has_hidden_length(dummy, procedure):
            arguments.lengths.append(length or ZERO)
    elif actual is not None and actual.has_length and conventions.is_text(actual.type):
        arguments.lengths += [] if procedure.bind_c else [length or ZERO]


def _stays_within(alias: AliasClass, dummy: Variable | None) -> bool:
    """Old codes pass a common block's first member, to reach the whole block."""
    return alias.origin is not Origin.COMMON if dummy is None else not dummy.value


def _as_value(ctx: Context, value: Lowered, type: tree.Type) -> Value:
    if type.is_trivial:
        return to_memory(ctx.b, load(ctx.b, value), type)
    assert isinstance(value, Entity)
    return characters.code_at(ctx, value) if value.length is not None else value.address


def _add_structure(ctx: Context, arguments: Arguments, structure: Entity) -> None:
    b, derived = ctx.b, structure.type.derived
    assert derived is not None
    words = by_value.argument_words(derived, arguments.in_registers())
    if words is None and architecture().passes_structures_by_address:
        copy = lifetime.scratch(ctx, as_value(derived.size))
        b.copy(copy, structure.address, derived.size)
        arguments.values.append(copy)
        return
    if words is None:
        arguments.in_memory[len(arguments.values)] = [derived.size, max(derived.alignment, 8)]
        arguments.values.append(structure.address)
        return
    padded = b.alloca(by_value.ROOM, 16)
    b.copy(padded, structure.address, derived.size)
    arguments.values += [b.load(word, b.offset(padded, 8 * i)) for i, word in enumerate(words)]


def _in_memory(
    ctx: Context, actual: Actual, dummy: Variable | None, procedure: Procedure
) -> Entity:
    """With the dummy's type, and contiguous if it has to be."""
    assert not isinstance(actual.value, Mutable)
    entity = arrays.in_memory(ctx, actual.value, actual.type)
    intent = dummy.intent if dummy is not None else None
    is_written = actual.is_definable and intent != "in" and not (dummy and dummy.value)
    if isinstance(actual.value, ArrayValue) and is_written and intent is not None:
        ctx.defer(lambda: _scatter(ctx, actual, entity))
    if dummy is not None and not dummy.type.polymorphic and "t" not in dummy.ignored:
        entity = descriptors.as_type(ctx, entity, dummy.type)
    if dummy is not None and "c" in dummy.ignored:
        return entity
    if dummy is not None and tree.is_described(dummy) and not dummy.contiguous:
        return (
            gfortran.in_whole_strides(ctx, entity, is_written) if procedure.gfortran_abi else entity
        )
    pack = device_memory.contiguous if actual.is_on_device else arrays.contiguous
    return pack(ctx, entity, is_written)


def _scatter(ctx: Context, actual: Actual, copy: Entity) -> None:
    assert isinstance(actual.value, ArrayValue)
    with ctx.temporaries():
        assigning.assign(ctx, actual.value, copy, finalize=False)


def _as_descriptor(
    ctx: Context, entity: Entity, actual: Actual, dummy: Variable, procedure: Procedure
) -> Value:
    lower = 0 if procedure.bind_c else 1
    if not tree.is_described(dummy) and not procedure.bind_c:
        entity = entity.at(entity.address)  # the dummy declares its own shape
    entity = descriptors.with_lower_bounds(entity, [as_value(lower)] * len(entity.dims))
    descriptor = descriptors.embox(ctx, entity, dummy.type.polymorphic)
    if entity.descriptor is not None:
        descriptors.set_lower_bounds(ctx, descriptor, lower)
    if procedure.gfortran_abi:
        descriptor = gfortran.describe(ctx, descriptor)
    if actual.may_be_absent:
        return ctx.b.select(ctx.b.is_null(entity.address), NULL, descriptor)
    return descriptor


def _as_mutable(ctx: Context, actual: Actual, dummy: Variable, procedure: Procedure) -> Value:
    b, source = ctx.b, actual.value
    assert isinstance(source, Entity | Mutable)
    is_any_rank = tree.has_form(dummy, ArrayForm.ASSUMED_RANK)
    if procedure.bind_c and not tree.has_descriptor(dummy):  # C gets one even for a scalar
        dummy = replace(dummy, array=tree.ArraySpec(ArrayForm.DEFERRED, [], []))
    if isinstance(source, Mutable):
        variable = source.variable
        if tree.Length.ASSUMED in dummy.type.lengths:
            with ctx.if_(b.not_null(source.address)):
                descriptors.write_lengths(ctx, source)
        if procedure.bind_c and dummy.allocatable and dummy.intent == "out":
            with ctx.if_(b.not_null(source.address)):  # a callee in C would not
                lifetime.destroy(ctx, source)
        is_alike = tree.has_descriptor(variable) == tree.has_descriptor(dummy)
        if is_alike and variable.type.polymorphic == dummy.type.polymorphic:
            if (is_any_rank or procedure.bind_c) and tree.has_descriptor(variable):
                _complete_header(ctx, source)
            return source.address
    entity = descriptors.read(ctx, source, actual.may_be_absent)
    if isinstance(source, Entity):
        entity = descriptors.with_lower_bounds(entity, [lower_bound(b, d) for d in entity.dims])
    stand_in = descriptors.new_mutable(ctx, dummy)
    descriptors.associate(ctx, stand_in, entity)
    if isinstance(source, Mutable) and dummy.intent != "in":
        ctx.defer(lambda: _copy_association(ctx, source, stand_in))
    if actual.may_be_absent:
        return b.select(b.is_null(source.address), NULL, stand_in.address)
    return stand_in.address


def _copy_association(ctx: Context, to: Mutable, source: Mutable) -> None:
    with ctx.if_(ctx.b.not_null(to.address)):
        if tree.has_descriptor(to.variable):
            descriptors.associate(ctx, to, descriptors.read(ctx, source))
        else:
            ctx.b.store(descriptors.data_address(ctx, source), to.address, to.alias)


def _complete_header(ctx: Context, mutable: Mutable) -> None:
    """C, and a dummy of assumed rank, read the rank and type even of what has no data."""
    b, variable = ctx.b, mutable.variable
    if tree.has_form(variable, ArrayForm.ASSUMED_RANK):
        return
    with ctx.if_(b.not_null(mutable.address)):
        with ctx.if_(b.not_(descriptors.is_associated(ctx, mutable))):
            form = entity_of(b, variable.type, length=mutable.length)
            descriptors.associate(ctx, mutable, lifetime.shaped(ctx, form, [ZERO] * variable.rank))
        attribute = as_value(descriptors.attribute_of(variable), I8)
        b.store(attribute, b.offset(mutable.address, descriptors.ATTRIBUTE))


def element_of(ctx: Context, actual: Actual | None, indices: list[Value]) -> Actual | None:
    """For one call of an elemental procedure."""
    if actual is None or not arrays.is_array(actual.value):
        return actual
    array = actual.value
    if isinstance(array, ArrayValue):
        return replace(actual, value=array.element(indices))
    assert isinstance(array, Entity)
    element = element_at(ctx.b, array, indices)
    if actual.may_be_absent:
        element.address = ctx.b.select(ctx.b.is_null(array.address), NULL, element.address)
    return replace(actual, value=element)
