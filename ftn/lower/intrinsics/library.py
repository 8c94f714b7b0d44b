"""The rows that name a function of LLVM, the C library or the runtime."""

from ftn.ir.builder import Builder
from ftn.ir.core import NULL, Value
from ftn.ir.maths import C_SUFFIXES
from ftn.ir.types import COMPLEX, F32, F64, I32, I64, Type
from ftn.lower.context import Context
from ftn.lower.entities import (
    Entity,
    Lowered,
    element_at,
    entity_of,
    product,
    store,
    value_type,
)
from ftn.lower.intrinsics.arguments import optional_entity
from ftn.lower.intrinsics.elemental import apply
from ftn.lower.objects import assigning, descriptors
from ftn.lower.values import arithmetic, arrays, designators, elementary, received_text
from ftn.semantics import tree
from ftn.semantics.intrinsics.catalog import ROWS, forms_of
from ftn.semantics.tree import Category

_NATIVE_COMPLEX = COMPLEX[F32], COMPLEX[F64]
_SPELT_OUT = {"exp": elementary.exponential, "sqrt": elementary.square_root}


def libm(b: Builder, name: str, *arguments: Value, result: Type | None = None) -> Value:
    """The version for the first real or complex argument, to whose type other reals are brought."""
    type = next(value.type for value in arguments if not value.type.is_integer)
    if type.is_complex:
        return b.call(f"c{name}{C_SUFFIXES[type.members[0]]}", type, *arguments)
    passed = [_as_int(b, x) if x.type.is_integer else b.convert(x, type) for x in arguments]
    return b.call(name + C_SUFFIXES[type], result or type, *passed)


def _as_int(b: Builder, value: Value) -> Value:
    if value.type.bits > 32:
        value = b.max(b.min(value, (1 << 31) - 1), -1 << 31)
    return b.convert(value, I32)


def llvm(b: Builder, name: str, *arguments: Value) -> Value:
    """An LLVM intrinsic for the types that it vectorizes, and the C function for the rest."""
    is_native = arguments[0].type in (F32, F64)
    return b.llvm(name, *arguments) if is_native else libm(b, name, *arguments)


def call_mathematics(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    source, name = ROWS[call.name].lower.split()
    if (
        name in _SPELT_OUT
        and elementary.is_allowed(ctx.options)
        and value_type(call.type) in _NATIVE_COMPLEX
    ):
        return apply(call, ctx, lambda z: _SPELT_OUT[name](ctx.b, z))
    if source == "llvm":
        return apply(call, ctx, lambda *values: llvm(ctx.b, name, *values))
    result = I32 if call.type.category in (Category.INTEGER, Category.LOGICAL) else None
    return apply(call, ctx, lambda *values: libm(ctx.b, name, *values, result=result))


def call_runtime(call: tree.IntrinsicCall, ctx: Context) -> Lowered | None:
    b, form = ctx.b, forms_of(ROWS[call.name])[0]
    passed: list[Value] = []
    receiver = None
    for parameter in form.parameters:
        argument = call.arguments.get(parameter.name)
        is_received = "assigned" in parameter.words
        if argument and is_received and received_text.is_allocated_by_use(argument, ctx):
            passed.append(_receiver(ctx, argument))
            continue
        entity = optional_entity(ctx, argument) if argument else None
        if "result" in parameter.words:
            receiver = entity
        else:
            passed.append(descriptors.embox(ctx, entity, False) if entity else NULL)
    value = b.runtime(f"pyf_{call.name}", *passed)
    result: Value | Entity = value
    if form.result == "string":
        text = tree.Type(Category.CHARACTER, 1)
        result = arrays.copy_of(ctx, entity_of(b, text, value, b.call("strlen", I64, value)), text)
    elif receiver is not None or call.type.category is not Category.VOID:
        result = arithmetic.convert(b, value, value_type((receiver or call).type))
    if receiver is not None:
        with ctx.if_(b.not_null(receiver.address)):
            assigning.assign(ctx, receiver, result)
    return None if call.type.category is Category.VOID else result


def _receiver(ctx: Context, variable: tree.Expr) -> Value:
    """A descriptor that the runtime allocates, if it has a text to give."""
    b = ctx.b
    holder = descriptors.embox(ctx, entity_of(b, variable.type), attribute=descriptors.ALLOCATABLE)

    def receive() -> None:
        text = descriptors.unbox(ctx, holder, variable.type, 0)
        with ctx.if_(b.not_null(text.address)):
            with ctx.if_(b.not_null(designators.lower_mutable(ctx, variable).address)):
                received_text.assign(ctx, variable, text)
            b.runtime("free", text.address)

    ctx.defer(receive)
    return holder


def lower_random_number(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, argument = ctx.b, call.arguments["harvest"]
    kind, target = argument.type.kind, ctx.lower(argument)
    assert not isinstance(target, Value)
    if argument.type.category is Category.UNSIGNED:
        locate = arrays.broadcast(ctx, target, keep_address=True)
        with ctx.for_each(target.extents, ordered=True) as indices:
            b.runtime(
                "pyf_random_bytes",
                arrays.in_memory(ctx, locate(indices), argument.type).address,
                kind,
            )
    elif isinstance(target, Entity) and not target.dims and kind <= 8:
        store(b, b.runtime(f"pyf_random_real{kind}"), target)
    elif isinstance(target, Entity) and target.contiguous:
        b.runtime("pyf_random_fill", target.address, product(b, target.extents), kind, target.size)
    elif isinstance(target, Entity):
        first = target.dims[0]
        with ctx.for_each(target.extents[1:], ordered=True) as indices:
            column = element_at(b, target, [b.convert(0, I64), *indices])
            b.runtime("pyf_random_fill", column.address, first.extent, kind, first.stride)
    else:
        with ctx.for_each(target.extents, ordered=True) as indices:
            element = target.element(indices)
            assert isinstance(element, Entity)
            b.runtime("pyf_random_fill", element.address, 1, kind, 0)
