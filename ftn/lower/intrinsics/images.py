"""The rows of `semantics.intrinsics.table.images`. Their routines are in `runtime/images`."""

from collections.abc import Sequence
from dataclasses import replace

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import NULL, Address, Label, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I32, I64, PTR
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
    store,
    value_type,
)
from ftn.lower.intrinsics import arguments, reduction_operators
from ftn.lower.objects import assigning, coarrays, descriptors, lifetime, structures
from ftn.lower.procedures import calls
from ftn.lower.procedures.arguments import Actual
from ftn.lower.values import arrays, characters, coindexed
from ftn.semantics import tree
from ftn.semantics.intrinsics.catalog import ROWS, forms_of
from ftn.semantics.intrinsics.table.images import VARIABLES
from ftn.support.diagnostics import CompileError

# In the order of the runtime's `pyf_atomic_operation`.
_ATOMIC_OPERATIONS = ("ref", "define", "cas", "add", "and", "or", "xor")
# The other routines have the names of their rows.
_ROUTINES = {"lock": "take_lock", "unlock": "drop_lock", "team_number": "number_of_team"}
_STATUSES = {"stopped_images": 6000, "failed_images": 6001}


def lower_procedure(call: tree.IntrinsicCall, ctx: Context) -> Lowered | None:
    b, name = ctx.b, call.name
    if call.type.category is tree.Category.VOID:
        coarrays.refuse_in_kernel(ctx, name.upper())
    match name:
        case "this_image":
            return _this_image(call, ctx)
        case "num_images":
            return b.convert(_image_count(call, ctx), value_type(call.type))
        case "image_index":
            return _image_index(call, ctx)
        case "lcobound" | "ucobound" | "coshape":
            return _cobounds(call, ctx)
        case "team_number":
            return b.convert(_call_runtime(call, ctx), value_type(call.type))
        case "get_team":
            return entity_of(b, call.type, b.slot(_call_runtime(call, ctx)))
        case "image_status":
            return _image_status(call, ctx)
        case "failed_images" | "stopped_images":
            return _images_with_status(call, ctx)
        case "co_broadcast":
            _broadcast(call, ctx)
        case "co_sum" | "co_max" | "co_min" | "co_reduce":
            _reduce(call, ctx)
        case _ if name.startswith("atomic_"):
            _atomic(call, ctx)
        case _:
            _call_runtime(call, ctx)
    return None


def _arguments(call: tree.IntrinsicCall, ctx: Context, *keywords: str) -> list[Value]:
    return [coarrays.argument(ctx, call.arguments.get(keyword)) for keyword in keywords]


def _place(ctx: Context, variable: tree.Expr) -> list[Value | int]:
    """The image, the address, and whether that is the image's own."""
    if not tree.coindexing(variable):
        return [-1, ctx.entity(variable).address, True]
    data, image, is_foreign = coindexed.locate(ctx, variable)
    assert isinstance(data, Entity)
    return [image, data.address, is_foreign]


def _call_runtime(call: tree.IntrinsicCall, ctx: Context) -> Value:
    passed: list[Value | int] = [ctx.b.where()]
    for parameter in forms_of(ROWS[call.name])[0].parameters:
        given = call.arguments.get(parameter.name)
        is_placed = given is not None and parameter.name in VARIABLES
        passed += _place(ctx, given) if given and is_placed else [coarrays.argument(ctx, given)]
    return ctx.b.runtime("pyf_" + _ROUTINES.get(call.name, call.name.replace(" ", "_")), *passed)


# Images and cobounds.


def _of_current_team(ctx: Context, name: str) -> Value:
    """A load, which a loop can hoist as it could not a call."""
    coarrays.refuse_in_kernel(ctx, name.removeprefix("pyf_").upper())
    if ctx.module.first_use(name):
        ctx.b.symbol(fir.Global, name, size=4, align=4, linkage="external")
    return ctx.b.convert(ctx.b.load(I32, Address(name), AliasClass(Origin.GLOBAL, (name,))), I64)


def _image_count(call: tree.IntrinsicCall, ctx: Context) -> Value:
    if "team" not in call.arguments and "team_number" not in call.arguments:
        return _of_current_team(ctx, "pyf_num_images")
    return ctx.b.runtime(
        "pyf_team_size", ctx.b.where(), *_arguments(call, ctx, "team", "team_number")
    )


def _codimensions(call: tree.IntrinsicCall, ctx: Context) -> list[coarrays.Codimension]:
    coarray = tree.coarray_of(call.arguments["coarray"])
    assert coarray is not None
    return coarrays.codimensions(ctx, coarray)


def _per_codimension(call: tree.IntrinsicCall, ctx: Context, values: Sequence[Value]) -> Lowered:
    b, type = ctx.b, value_type(call.type)
    if dim := call.arguments.get("dim"):
        position = b.sub(ctx.index(dim), 1)
        is_wrong = b.or_(b.compare("<", position, 0), b.compare(">=", position, len(values)))
        checks.fail_if(
            ctx, is_wrong, f"argument 'dim' of '{call.name}' must be between 1 and {len(values)}"
        )
        return b.convert(arguments.pick(b, values, position), type)
    vector = lifetime.temporary(ctx, entity_of(b, call.type), [as_value(len(values))])
    for index, value in enumerate(values):
        store(b, b.convert(value, type), element_at(b, vector, [as_value(index)]))
    return vector


def _this_image(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b = ctx.b
    if "team" in call.arguments:
        index = b.runtime("pyf_index_in_team", b.where(), *_arguments(call, ctx, "team"))
    else:
        index = _of_current_team(ctx, "pyf_this_image")
    if "coarray" not in call.arguments:
        return b.convert(index, value_type(call.type))
    *leading, last = _codimensions(call, ctx)
    rest, cosubscripts = b.sub(index, 1), []
    for lower, extent in leading:
        cosubscripts.append(b.add(lower, b.rem(rest, extent)))
        rest = b.div(rest, extent)
    return _per_codimension(call, ctx, [*cosubscripts, b.add(last.lower, rest)])


def _image_index(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, codims = ctx.b, _codimensions(call, ctx)
    cosubscripts = arguments.vector_elements(ctx, ctx.lower(call.arguments["sub"]), len(codims))
    index = coarrays.image_index(ctx, codims, cosubscripts)
    index = b.select(b.compare(">", index, _image_count(call, ctx)), 0, index)
    return b.convert(index, value_type(call.type))


def _cobounds(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, codims = ctx.b, _codimensions(call, ctx)
    if call.name == "lcobound":
        return _per_codimension(call, ctx, [each.lower for each in codims])
    extents = [each.extent for each in codims[:-1]]
    count = b.sub(_of_current_team(ctx, "pyf_num_images"), 1)
    for extent in extents:
        count = b.div(count, extent)
    extents.append(b.add(count, 1))
    if call.name == "coshape":
        return _per_codimension(call, ctx, extents)
    pairs = zip(codims, extents, strict=True)
    return _per_codimension(call, ctx, [b.add(each.lower, b.sub(n, 1)) for each, n in pairs])


def _image_status(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, (team,) = ctx.b, _arguments(call, ctx, "team")

    def status(image: Value) -> Value:
        return b.convert(
            b.runtime("pyf_image_status", b.where(), image, team), value_type(call.type)
        )

    result = arrays.elementwise(ctx, call.type, [ctx.lower(call.arguments["image"])], status)
    return result if isinstance(result, Value) else arrays.copy_of(ctx, result, call.type)


def _images_with_status(call: tree.IntrinsicCall, ctx: Context) -> Entity:
    b = ctx.b
    room = lifetime.temporary(ctx, entity_of(b, call.type), [_image_count(call, ctx)])
    passed = *_arguments(call, ctx, "team"), descriptors.embox(ctx, room)
    count = b.runtime("pyf_list_images", b.where(), _STATUSES[call.name], *passed)
    return replace(room, dims=[room.dims[0]._replace(extent=count)])


# Atomic and collective subroutines.


def _atomic(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, given, operation = ctx.b, call.arguments, call.name.rpartition("_")[2]
    inputs = [
        None if operation == "ref" else given.get("value", given.get("new")),
        given.get("compare"),
    ]
    values = [ctx.scalar(each) if each else ZERO for each in inputs]
    code, place = _ATOMIC_OPERATIONS.index(operation), _place(ctx, given["atom"])
    old = b.runtime("pyf_atomic", b.where(), code, *place, *values, *_arguments(call, ctx, "stat"))
    if result := given.get("value" if operation == "ref" else "old"):
        is_logical = result.type.category is tree.Category.LOGICAL
        value = b.compare("/=", old, 0) if is_logical else b.convert(old, value_type(result.type))
        store(b, value, ctx.entity(result))


def _broadcast(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, a = ctx.b, ctx.entity(call.arguments["a"])
    source, *reported = _arguments(call, ctx, "source_image", "stat", "errmsg")
    if not structures.needs(a.type.derived, "release"):
        b.runtime("pyf_co_broadcast", b.where(), descriptors.embox(ctx, a), source, *reported)
        return
    if a.descriptor is not None or tree.has_coarray_component(a.type.derived):
        message = (
            "CO_BROADCAST of allocatable components needs a known rank and no coarray component"
        )
        raise CompileError(call.loc, message)
    # The others fetch the source's allocations, which it must keep until they have.
    copy = lifetime.temporary(ctx, a, a.extents)
    with ctx.for_each(a.extents) as indices:
        lifetime.copy_bits(ctx, element_at(b, copy, indices), element_at(b, a, indices))
    image = b.runtime(
        "pyf_co_broadcast", b.where(), descriptors.embox(ctx, copy), source, *reported
    )
    with ctx.if_(b.compare(">=", image, 0)):
        coindexed.fetch_allocations(ctx, copy, image)
        assigning.assign(ctx, a, lifetime.own(ctx, copy))
    b.runtime("pyf_sync_all", b.where(), *reported)


def _reduce(call: tree.IntrinsicCall, ctx: Context) -> None:
    b, a, operation = ctx.b, ctx.entity(call.arguments["a"]), call.arguments.get("operation")
    name = f"{call.name}.{Label().number}"
    # It takes a `pyf_operands`.
    with ctx.new_function(name, 1, linkage="internal") as (inner, (operands,)):
        left, right, function = (b.load(PTR, b.offset(operands, at)) for at in (0, 8, 16))
        count, size = (b.load(I64, b.offset(operands, at)) for at in (24, 32))
        length = b.div(size, a.type.kind) if a.length is not None else None
        vectors = [
            lifetime.shaped(inner, entity_of(b, a.type, address, length), [count])
            for address in (left, right)
        ]
        with inner.for_each([count], ordered=True) as indices:
            x, y = (element_at(b, vector, indices) for vector in vectors)
            _combine(call, inner, x, y, function)
    function = ctx.entity(operation).address if operation else NULL
    passed = _arguments(call, ctx, "result_image", "stat", "errmsg")
    b.runtime(
        "pyf_co_reduce", b.where(), descriptors.embox(ctx, a), Address(name), function, *passed
    )


def _combine(call: tree.IntrinsicCall, ctx: Context, x: Entity, y: Entity, function: Value) -> None:
    """Leaves the result in `y`."""
    b, operator = ctx.b, call.name.removeprefix("co_").replace("sum", "add")
    if operation := call.arguments.get("operation"):
        assert operation.type.interface is not None
        callee = Entity(tree.VOID, function, ZERO, length=x.length)
        actuals = [Actual(each, each.type) for each in (x, y)]
        result = calls.invoke(ctx, operation.type.interface, actuals, callee)
        value = descriptors.read(ctx, result) if isinstance(result, Mutable) else result
        assert not isinstance(value, ArrayValue)
        lifetime.copy_bits(ctx, y, value)
    elif x.length is not None:
        with ctx.if_(characters.compare(ctx, ">" if operator == "max" else "<", x, y)):
            characters.assign(ctx, y, x)
    else:
        store(b, reduction_operators.combine(operator, x.type, load(b, x), load(b, y), b), y)
