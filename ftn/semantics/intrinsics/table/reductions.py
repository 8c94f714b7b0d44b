"""Reductions and searches, of a whole array or along one dimension."""

import functools
import math
from collections.abc import Callable
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold.constants import extents
from ftn.semantics.fold.functions import NotConstantError, precise
from ftn.semantics.fold.operators import operation
from ftn.semantics.intrinsics.building import binary, converted, intrinsic
from ftn.semantics.intrinsics.reduction_operators import BY_INTRINSIC, empty_value
from ftn.semantics.intrinsics.rows import Row, transformational
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.intrinsics.table import bits, numeric
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError


def lanes(array: tree.Constant, dim: tree.Constant | None) -> list[range]:
    """The offsets of each line along a dimension, in the order of the result's elements."""
    shape = extents(array)
    if dim is None:
        return [range(math.prod(shape))]
    if not 1 <= dim.value <= len(shape):
        raise NotConstantError("'dim' is out of range")
    step, extent = math.prod(shape[: dim.value - 1]), shape[dim.value - 1]
    blocks = range(math.prod(shape[dim.value :]))
    starts = [block * step * extent + inner for block in blocks for inner in range(step)]
    return [range(start, start + step * extent, step) for start in starts]


def _selected(lane: range, mask: tree.Constant | None) -> list[int]:
    if mask is not None and mask.shape:
        return [offset for offset in lane if mask.value[offset]]
    return list(lane) if mask is None or mask.value else []


def shape_without_dim(array: tree.Expr, dim: tree.Expr) -> tree.Shape:
    which = tree.constant_int(dim)
    if which is None:
        return (None,) * (array.rank - 1)
    return array.shape[: which - 1] + array.shape[which:]


def _reduced_shape(call: tree.IntrinsicCall) -> tree.Shape:
    array, dim = next(iter(call.arguments.values())), call.arguments.get("dim")
    return () if dim is None else shape_without_dim(array, dim)


def _location_shape(call: tree.IntrinsicCall) -> tree.Shape:
    return _reduced_shape(call) if "dim" in call.arguments else (call.arguments["array"].rank,)


def _reduce(
    call: tree.IntrinsicCall,
    array: tree.Constant,
    dim: tree.Constant | None,
    mask: tree.Constant | None = None,
) -> list[Any]:
    operator, type = BY_INTRINSIC[call.name], array.type
    folder = next(
        (r.fold for r in (*numeric.ROWS, *bits.ROWS) if r.name == operator.combiner), None
    )
    combine = functools.partial(folder, type.kind) if folder else operation(operator.combiner, type)
    if type.category is Category.CHARACTER:
        empty = ("\0" if call.name == "maxval" else "\xff") * (tree.constant_length(type) or 0)
    else:
        empty = empty_value(operator.name, type)
    groups = [[array.value[i] for i in _selected(lane, mask)] for lane in lanes(array, dim)]
    return [functools.reduce(combine, group) if group else empty for group in groups]


def _count(call: tree.IntrinsicCall, mask: tree.Constant, dim: tree.Constant | None) -> list[int]:
    return [len(_selected(lane, mask)) for lane in lanes(mask, dim)]


def _norm2(call: tree.IntrinsicCall, x: tree.Constant, dim: tree.Constant | None) -> list[Any]:
    norm = precise(lambda m, *values: m.norm(values))
    return [norm(x.type.kind, 0.0, *(x.value[i] for i in lane)) for lane in lanes(x, dim)]


def _locate(
    choose: Callable[[list[int]], int | None],
    array: tree.Constant,
    dim: tree.Constant | None,
    mask: tree.Constant | None,
    back: tree.Constant | None,
) -> list[int]:
    direction = -1 if back is not None and back.value else 1
    found = [(lane, choose(_selected(lane, mask)[::direction])) for lane in lanes(array, dim)]
    if dim is not None:
        return [0 if offset is None else lane.index(offset) + 1 for lane, offset in found]
    offset, shape = found[0][1], extents(array)
    if offset is None:
        return [0] * len(shape)
    return [offset // math.prod(shape[:d]) % extent + 1 for d, extent in enumerate(shape)]


def _extreme_location(best: Callable[..., int]) -> Callable[..., list[int]]:
    def fold(call: tree.IntrinsicCall, array: tree.Constant, *rest: tree.Constant) -> list[int]:
        def choose(offsets: list[int]) -> int | None:
            numbers = [i for i in offsets if array.value[i] == array.value[i]] or offsets[:1]
            return best(numbers, key=array.value.__getitem__) if numbers else None

        return _locate(choose, array, *rest)

    return fold


def _findloc(
    call: tree.IntrinsicCall, array: tree.Constant, value: tree.Constant, *rest: tree.Constant
) -> list[int]:
    equal = operation("==", array.type)

    def choose(offsets: list[int]) -> int | None:
        return next((i for i in offsets if equal(array.value[i], value.value)), None)

    return _locate(choose, array, *rest)


def _findloc_types(call: tree.IntrinsicCall, ctx: Context) -> None:
    array, value = call.arguments["array"], call.arguments["value"]
    if array.type.category is Category.CHARACTER:
        if (value.type.category, value.type.kind) != (Category.CHARACTER, array.type.kind):
            raise argument_error("findloc", "value", value, f"must be {array.type}")
        return
    call.arguments["array"], call.arguments["value"] = promoted("findloc", array, value)


def promoted(name: str, first: tree.Expr, second: tree.Expr) -> tuple[tree.Expr, tree.Expr]:
    """Two numeric or two logical operands, in their common type."""
    categories = {first.type.category, second.type.category}
    if len(categories) > 1 and categories & {Category.LOGICAL, Category.CHARACTER}:
        raise CompileError(second.loc, f"'{name}' cannot combine {first.type} and {second.type}")
    type = tree.common_type(first.type, second.type)
    return converted(first, type), converted(second, type)


def _dot_product(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    a, b = call.arguments.values()
    if None not in a.shape + b.shape and a.shape != b.shape:
        raise CompileError(b.loc, "the arguments of 'dot_product' have different sizes")
    if a.type.category is Category.COMPLEX:
        a = intrinsic("conjg", ctx, a)
    a, b = promoted("dot_product", a, b)
    if a.type.category is Category.LOGICAL:
        return intrinsic("any", ctx, binary("and", a, b, a.type))
    return intrinsic("sum", ctx, binary("*", a, b, a.type))


def _check_operation(call: tree.IntrinsicCall, ctx: Context) -> None:
    operation, type = call.arguments["operation"], call.type
    interface = operation.type.interface
    assert interface is not None
    operands = [*interface.dummies, interface.result]
    if len(operands) != 3 or not all(
        each and not each.array and str(each.type) == str(type) for each in operands
    ):
        complaint = f"must be a function from two scalars of {type} to another"
        raise argument_error("reduce", "operation", operation, complaint)
    if not interface.pure:
        raise argument_error("reduce", "operation", operation, "must be pure")


def _with_and_without_dim(first: str, rest: str) -> str:
    rest = f"mask?: logical conforming{rest}"
    return f"{first}, dim?: dim, {rest}; {first}, {rest}"


def _masked(name: str, types: str) -> Row:
    signature = _with_and_without_dim(f"array: {types} array", " -> like array")
    return transformational(name, signature, _reduce, shape=_reduced_shape)


def _of_mask(name: str) -> Row:
    signature = "mask: logical array, dim?: dim -> like mask"
    return transformational(name, signature, _reduce, shape=_reduced_shape)


_ORDERED = "integer real character"
_LOCATION = ", kind?: kind, back?: logical scalar -> integer"
_EXTREME_LOCATION = _with_and_without_dim(f"array: {_ORDERED} array", _LOCATION)

ROWS = [
    *(_masked(name, "numeric") for name in ("sum", "product")),
    *(_masked(name, _ORDERED) for name in ("maxval", "minval")),
    *(_masked(name, "integer") for name in ("iall", "iany", "iparity")),
    *(_of_mask(name) for name in ("all", "any", "parity")),
    transformational(
        "count",
        "mask: logical array, dim?: dim, kind?: kind -> integer",
        _count,
        shape=_reduced_shape,
    ),
    transformational("norm2", "x: real array, dim?: dim -> like x", _norm2, shape=_reduced_shape),
    transformational(
        "dot_product",
        "vector_a: numeric logical vector, vector_b: numeric logical vector -> like vector_a",
        refine=_dot_product,
    ),
    transformational("maxloc", _EXTREME_LOCATION, _extreme_location(max), shape=_location_shape),
    transformational("minloc", _EXTREME_LOCATION, _extreme_location(min), shape=_location_shape),
    transformational(
        "findloc",
        _with_and_without_dim(
            "array: numeric logical character array, value: numeric logical character scalar",
            _LOCATION,
        ),
        _findloc,
        shape=_location_shape,
        refine=_findloc_types,
    ),
    transformational(
        "reduce",
        _with_and_without_dim(
            "array: any array, operation: procedure",
            ", identity?: like array scalar, ordered?: logical scalar -> like array",
        ),
        shape=_reduced_shape,
        refine=_check_operation,
    ),
]
