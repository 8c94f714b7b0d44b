"""What `-fcheck=` asks of the arguments of an intrinsic, before the intrinsic is lowered."""

from dataclasses import replace
from functools import partial

from ftn.lower.checking import overflow
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, observe
from ftn.lower.intrinsics.scalars import bits
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.intrinsics.catalog import ROWS, forms_of

# These may be given an allocatable or a pointer that has no data.
_NEED_NO_DATA = {
    *("allocated", "associated", "present", "move_alloc", "null", "loc", "c_loc", "c_funloc"),
    *("c_f_pointer", "c_f_procpointer", "c_f_strpointer", "same_type_as", "extends_type_of"),
    *("storage_size", "sizeof", "c_sizeof", "rank", "len", "is_contiguous", "split", "tokenize"),
}
# Its result may depend on only some of its arguments' values.
_COPYING = ("merge", "transfer", "reshape", "pack", "unpack", "spread", "cshift", "eoshift")


def checked_arguments(call: tree.IntrinsicCall, ctx: Context) -> dict[tree.Expr, Lowered]:
    """Gives those that the checks have had to evaluate."""
    if call.name not in _NEED_NO_DATA and ROWS[call.name].lower != "images":
        _check_variables(call, ctx)
    if call.name == "ieee_value":  # it takes only the kind and shape of `x`
        model = ctx.lower(call.arguments["x"])
        return {
            call.arguments["x"]: replace(model, watch=None) if isinstance(model, Entity) else model
        }
    if "bits" in ctx.options.checks and call.name in bits.COUNTS:
        return bits.checked_counts(call, ctx)
    if call.name in ("abs", "nint", "floor", "ceiling") and overflow.is_checked(ctx, call):
        check = partial(overflow.negatable if call.name == "abs" else overflow.fitting, ctx.b, call)
        given = call.arguments["a"]
        return {given: arrays.elementwise(ctx, given.type, [ctx.lower(given)], check)}
    return {}


def _check_variables(call: tree.IntrinsicCall, ctx: Context) -> None:
    row = ROWS[call.name]
    parameters = {each.name: each for form in forms_of(row) for each in form.parameters}
    for keyword, given in call.arguments.items():
        parameter = parameters.get(keyword)
        if parameter is None or parameter.optional or "mold" in parameter.words:
            continue
        # Numbers are checked where they are loaded, but the runtime reads strings.
        is_text = given.type.category is tree.Category.CHARACTER
        is_read = is_text and row.category != "inquiry" and call.name not in _COPYING
        is_used = is_read or parameter.is_written or tree.is_mutable(given)
        if not is_used or not tree.is_variable(given) or tree.has_impure_call(given):
            continue
        if parameter.is_written and given.type.length is tree.Length.DEFERRED:
            continue  # the intrinsic may allocate it
        with ctx.temporaries():
            data = designators.lower_data(ctx, given)
            if isinstance(data, Entity) and (is_read or parameter.is_written):
                observe(data, "write" if parameter.is_written else "read")
