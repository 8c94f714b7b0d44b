"""Building and rearranging arrays."""

import functools
import math
from itertools import chain, cycle, islice, product
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold import as_constant, elements, from_bytes, to_bytes
from ftn.semantics.fold.constants import MAX_STEPS, convert, extents
from ftn.semantics.fold.functions import NotConstantError
from ftn.semantics.fold.operators import operation
from ftn.semantics.intrinsics.building import common_shape
from ftn.semantics.intrinsics.rows import subroutine, transformational
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.intrinsics.table.inquiries import size_in_bytes
from ftn.semantics.intrinsics.table.reductions import lanes, promoted, shape_without_dim
from ftn.semantics.tree import Category, Constant, IntrinsicCall
from ftn.support.diagnostics import CompileError


def _known_elements(vector: tree.Expr) -> list[int | None]:
    """What is known of an integer vector, such as the 3 of `[3, n]`."""
    if constant := as_constant(vector):
        return list(constant.value)
    count = vector.shape[0] or 0
    items = vector.items if isinstance(vector, tree.ArrayConstructor) else []
    if items and all(isinstance(item, tree.Expr) and not item.shape for item in items):
        return [tree.constant_int(item) for item in items]
    return [None] * count


def _reshape_shape(call: IntrinsicCall) -> tree.Shape:
    source, shape = call.arguments["source"], call.arguments["shape"]
    if not 1 <= (shape.shape[0] or 0) <= tree.MAX_RANK:
        complaint = f"must have a constant size between 1 and {tree.MAX_RANK}"
        raise argument_error("reshape", "shape", shape, complaint)
    result = tuple(_known_elements(shape))
    if any((extent or 0) < 0 for extent in result):
        raise argument_error("reshape", "shape", shape, "cannot hold a negative extent")
    available, needed = tree.element_count(source.shape), tree.element_count(result)
    pad = call.arguments.get("pad")
    if available is not None and available < (needed or 0) and (pad is None or 0 in pad.shape):
        complaint = f"has {available} elements, and the result needs {needed}"
        raise argument_error("reshape", "source", source, complaint)
    order = call.arguments.get("order")
    if isinstance(order, Constant) and sorted(order.value) != list(range(1, len(result) + 1)):
        complaint = f"must be a permutation of 1 to {len(result)}"
        raise argument_error("reshape", "order", order, complaint)
    return result


def _reshape(
    call: IntrinsicCall, source: Constant, _: Constant, pad: Constant | None, order: Constant | None
) -> list[Any]:
    shape = extents(call)
    values = list(islice(chain(source.value, cycle(pad.value if pad else ())), math.prod(shape)))
    if order is None:
        return values
    steps = [[i * math.prod(shape[: d - 1]) for i in range(shape[d - 1])] for d in order.value]
    placed = dict(zip(map(sum, product(*reversed(steps))), values, strict=True))
    return [placed[offset] for offset in range(len(values))]


def _spread_shape(call: IntrinsicCall) -> tree.Shape:
    source, dim, ncopies = call.arguments.values()
    which, copies = tree.constant_int(dim), tree.constant_int(ncopies)
    if which is None:
        return (None,) * (source.rank + 1)
    return (*source.shape[: which - 1], copies and max(copies, 0), *source.shape[which - 1 :])


def _spread(call: IntrinsicCall, source: Constant, dim: Constant, ncopies: Constant) -> list[Any]:
    values, block = elements(source), math.prod(extents(source)[: dim.value - 1]) or 1
    blocks = (values[start : start + block] for start in range(0, len(values), block))
    return [value for each in blocks for value in each * ncopies.value]


def _transpose(call: IntrinsicCall, matrix: Constant) -> list[Any]:
    rows = extents(matrix)[0]
    return [value for row in range(rows) for value in matrix.value[row::rows]]


def _for_lane(argument: Constant, lane: int) -> Any:
    return argument.value[lane] if argument.shape else argument.value


def _shift(
    call: IntrinsicCall, array: Constant, shift: Constant, *rest: Constant | None
) -> list[Any]:
    """CSHIFT has no boundary, and EOSHIFT has been given one."""
    result = list(array.value)
    for number, lane in enumerate(lanes(array, rest[-1] or tree.integer_constant(1))):
        for position, offset in enumerate(lane, _for_lane(shift, number)):
            if len(rest) == 1 or 0 <= position < len(lane):
                result[offset] = array.value[lane[position % len(lane)]]
            else:
                result[offset] = _for_lane(rest[0] or default_boundary(array), number)
    return result


def default_boundary(array: tree.Expr) -> Constant:
    if array.type.category is Category.CHARACTER:
        return convert(Constant(array.loc, array.type, (), ""), array.type)
    return convert(tree.integer_constant(0, array.loc), array.type)


def _check_shift(call: IntrinsicCall, ctx: Context) -> None:
    array, dim = call.arguments["array"], call.arguments.get("dim", tree.integer_constant(1))
    section = tree.Expr(call.loc, array.type, shape_without_dim(array, dim))
    for keyword in ("shift", "boundary"):
        if argument := call.arguments.get(keyword):
            if argument.rank not in (0, section.rank):
                complaint = "must be a scalar, or of rank one less than the array"
                raise argument_error(call.name, keyword, argument, complaint)
            common_shape(call.name, [section, argument])
    needs_boundary = call.name == "eoshift" and not array.type.is_intrinsic
    if needs_boundary and "boundary" not in call.arguments:
        raise CompileError(call.loc, f"'eoshift' of {array.type} needs a boundary")


def _pack(call: IntrinsicCall, array: Constant, mask: Constant, vector: Constant | None) -> Any:
    kept = [value for i, value in enumerate(array.value) if _for_lane(mask, i)]
    if vector and len(vector.value) < len(kept):
        raise argument_error("pack", "vector", vector, "has fewer elements than the mask selects")
    return kept + (vector.value[len(kept) :] if vector else [])


def _check_supply(call: IntrinsicCall) -> None:
    vector, mask = call.arguments["vector"], call.arguments["mask"]
    size = vector.shape[0]
    if isinstance(mask, Constant) and size is not None and size < (count := sum(mask.value)):
        raise argument_error("unpack", "vector", vector, f"must have at least {count} elements")


def _unpack(call: IntrinsicCall, vector: Constant, mask: Constant, field: Constant) -> list[Any]:
    if sum(mask.value) > len(vector.value):
        raise NotConstantError("the vector is too short for the mask")
    supply = iter(vector.value)
    return [next(supply) if chosen else _for_lane(field, i) for i, chosen in enumerate(mask.value)]


def _matmul_shape(call: IntrinsicCall) -> tree.Shape:
    a, b = call.arguments.values()
    if sorted((a.rank, b.rank)) not in ([1, 2], [2, 2]):
        raise CompileError(call.loc, "'matmul' takes two matrices, or a matrix and a vector")
    if None not in (a.shape[-1], b.shape[0]) and a.shape[-1] != b.shape[0]:
        message = f"the inner extents of 'matmul' differ: {a.shape[-1]} and {b.shape[0]}"
        raise CompileError(call.loc, message)
    return a.shape[:-1] + b.shape[1:]


def _matmul_types(call: IntrinsicCall, ctx: Context) -> None:
    a, b = promoted("matmul", *call.arguments.values())
    call.type, call.arguments = a.type, {"matrix_a": a, "matrix_b": b}


def _matmul(call: IntrinsicCall, a: Constant, b: Constant) -> list[Any]:
    if len(a.value) * math.prod(extents(b)[1:]) > MAX_STEPS:
        raise NotConstantError(f"MATMUL takes more than {MAX_STEPS} steps")
    is_logical = a.type.category is Category.LOGICAL
    add, multiply = (operation(name, a.type) for name in (("or", "and") if is_logical else "+*"))
    rows = [[a.value[i] for i in lane] for lane in lanes(a, tree.integer_constant(a.rank))]
    columns = [[b.value[i] for i in lane] for lane in lanes(b, tree.integer_constant(1))]
    zero = default_boundary(a).value
    return [functools.reduce(add, map(multiply, r, c), zero) for c in columns for r in rows]


def _transfer_shape(call: IntrinsicCall) -> tree.Shape:
    source, mold = call.arguments["source"], call.arguments["mold"]
    is_array = tree.constant_int(call.arguments["size"]) if "size" in call.arguments else mold.shape
    has_bytes = tree.type_size(source.type) and tree.element_count(source.shape)
    if is_array and has_bytes and tree.type_size(mold.type) == 0 and not mold.type.polymorphic:
        raise argument_error("transfer", "mold", mold, "has no storage to hold 'source'")
    if size := call.arguments.get("size"):
        count = tree.constant_int(size)
        return (count and max(count, 0),)
    if not mold.shape:
        return ()
    each, count = tree.type_size(source.type), tree.element_count(source.shape)
    unit = tree.type_size(mold.type)
    is_dynamic = source.type.polymorphic or mold.type.polymorphic
    if each is None or count is None or unit is None or is_dynamic:
        return (None,)
    return (unit and -(-each * count // unit),)


def _transfer(call: IntrinsicCall, source: Constant, mold: Constant, _: Any) -> Constant | None:
    if mold.type.polymorphic:
        return None
    data = to_bytes(source)
    result = from_bytes(data, mold.type, call.shape, call.loc)
    # A logical that is neither 0 nor 1 would not survive as a value.
    survives = to_bytes(result)[: len(data)].startswith(data[: len(to_bytes(result))])
    return result if survives or mold.type.category is not Category.LOGICAL else None


def _skip_inner_transfer(call: IntrinsicCall, ctx: Context) -> None:
    """Bits that pass whole through another type need not stop there."""
    inner = call.arguments["source"]
    if isinstance(inner, IntrinsicCall) and inner.name == "transfer":
        source = inner.arguments["source"]
        size = size_in_bytes(call, source)
        if size is not None and size == size_in_bytes(call, inner):
            call.arguments["source"] = source


def _check_move_alloc(call: IntrinsicCall, ctx: Context) -> None:
    source, to = call.arguments["from"], call.arguments["to"]
    for keyword, argument in (("from", source), ("to", to)):
        if not tree.is_allocatable(argument):
            raise argument_error("move_alloc", keyword, argument, "must be allocatable")
    if not to.type.polymorphic:
        fits = str(to.type) == str(source.type)
    else:
        fits = to.type.derived is None or tree.extends(source.type.derived, to.type.derived)
    if not fits:
        raise argument_error("move_alloc", "to", to, f"is {to.type}, and cannot hold {source.type}")
    path = tree.path_of(source)
    is_plain = not any(part.subscripts for part in tree.parts(source))
    if is_plain and len(tree.path_of(to)) > len(path) and tree.path_of(to)[: len(path)] == path:
        raise argument_error("move_alloc", "to", to, "cannot be part of 'from'")
    if tree.corank(to) != tree.corank(source):
        raise argument_error("move_alloc", "to", to, "must have the corank of 'from'")
    if to.rank != source.rank:
        raise argument_error("move_alloc", "to", to, "must have the rank of 'from'")


def _own_shape(call: IntrinsicCall) -> tree.Shape:
    return call.arguments["array"].shape


ROWS = [
    transformational(
        "reshape",
        "source: any array, shape: integer vector, pad?: like source array, "
        "order?: integer vector -> like source",
        _reshape,
        shape=_reshape_shape,
    ),
    transformational(
        "spread",
        "source: any, dim: dim, ncopies: integer scalar -> like source",
        _spread,
        shape=_spread_shape,
    ),
    transformational(
        "transpose",
        "matrix: any matrix -> like matrix",
        _transpose,
        shape=lambda call: call.arguments["matrix"].shape[::-1],
    ),
    transformational(
        "cshift",
        "array: any array, shift: integer, dim?: dim -> like array",
        _shift,
        shape=_own_shape,
        refine=_check_shift,
    ),
    transformational(
        "eoshift",
        "array: any array, shift: integer, boundary?: like array, dim?: dim -> like array",
        _shift,
        shape=_own_shape,
        refine=_check_shift,
    ),
    transformational(
        "pack",
        "array: any array, mask: logical conforming, vector?: like array vector -> like array",
        _pack,
        shape=lambda call: (
            call.arguments["vector"].shape if "vector" in call.arguments else (None,)
        ),
    ),
    transformational(
        "unpack",
        "vector: any vector, mask: logical array, field: like vector -> like vector",
        _unpack,
        shape=lambda call: common_shape("unpack", list(call.arguments.values())[1:]),
        check=_check_supply,
    ),
    transformational(
        "matmul",
        "matrix_a: numeric logical array, matrix_b: numeric logical array -> like matrix_a",
        _matmul,
        shape=_matmul_shape,
        refine=_matmul_types,
    ),
    transformational(
        "transfer",
        "source: any, mold: any mold, size?: integer scalar -> like mold",
        _transfer,
        shape=_transfer_shape,
        refine=_skip_inner_transfer,
    ),
    subroutine(
        "move_alloc",
        "from: any shaped inout, to: any shaped out, stat?: integer out, errmsg?: character inout",
        refine=_check_move_alloc,
        pure=True,
    ),
]

CUTENSOREX = [
    transformational(
        "count_prefix",
        "mask: logical array, exclusive?: logical scalar -> integer",
        shape=lambda call: call.arguments["mask"].shape,
    ),
]
