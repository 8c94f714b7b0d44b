"""Questions about types, kinds, bounds and association."""

import math
from collections.abc import Callable
from typing import Any

from ftn.semantics import tree
from ftn.semantics.compatibility import is_same_type
from ftn.semantics.context import Context
from ftn.semantics.fold.reals import MODELS
from ftn.semantics.intrinsics.building import as_enumeration, binary, intrinsic
from ftn.semantics.intrinsics.rows import Row, inquiry, transformational
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.intrinsics.table.numeric import enumerator_count
from ftn.semantics.tree import ArrayForm, Category
from ftn.support.diagnostics import CompileError

_INTEGER_RANGES = {1: 2, 2: 4, 4: 9, 8: 18, 16: 38}


def _of_model(
    name: str, result: str, field: str, of_integer: Callable[[int], int] | None = None
) -> Row:
    def fold(call: tree.IntrinsicCall, x: tree.Expr) -> Any:
        if of_integer is not None and x.type.category is Category.INTEGER:
            return of_integer(x.type.kind)
        if x.type.category is Category.UNSIGNED:
            bits = 8 * x.type.kind
            return bits if name == "digits" else len(str(1 << bits)) - 1
        return getattr(MODELS[x.type.kind], field)

    types = "integer unsigned real" if of_integer else "real"
    types += " complex" if name in ("precision", "range") else ""
    return inquiry(name, f"x: {types} mold -> {result}", fold)


def _huge(call: tree.IntrinsicCall, x: tree.Expr) -> Any:
    if x.type.derived is not None:
        last = tree.integer_constant(enumerator_count(call), call.loc, tree.INTEGER4)
        return as_enumeration(call.type, last)
    if x.type.category is Category.REAL:
        return MODELS[x.type.kind].huge
    return (1 << 8 * x.type.kind - (x.type.category is Category.INTEGER)) - 1


def _selected_int_kind(call: tree.IntrinsicCall, r: tree.Constant) -> int:
    return next((kind for kind, range in _INTEGER_RANGES.items() if range >= r.value), -1)


def _selected_unsigned_kind(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    """The ranges are those of integers, except that kind 8 has a digit more."""
    r = call.arguments["r"]
    is_edge = binary("==", r, tree.integer_constant(19, r.loc, r.type), ctx.default_logical)
    asked = intrinsic("merge", ctx, tree.integer_constant(18, r.loc, r.type), r, is_edge)
    return intrinsic("selected_int_kind", ctx, asked)


def _selected_logical_kind(call: tree.IntrinsicCall, bits: tree.Constant) -> int:
    return next((kind for kind in tree.kinds_of(Category.LOGICAL) if 8 * kind >= bits.value), -1)


def selected_real_kind(call: tree.IntrinsicCall, *arguments: tree.Constant | None) -> int:
    precision, range, radix = (argument.value if argument else None for argument in arguments)
    if radix not in (None, 2):
        return -5
    for kind in tree.kinds_of(Category.REAL):
        model = MODELS[kind]
        if model.precision >= (precision or 0) and model.range >= (range or 0):
            return kind
    widest = MODELS[tree.kinds_of(Category.REAL)[-1]]
    return -((precision or 0) > widest.precision) - 2 * ((range or 0) > widest.range)


def _lower_bounds(array: tree.Expr) -> list[int | None]:
    whole = tree.whole_on_any_image(array)
    if whole is None or whole.array is None:
        return [1] * array.rank
    bounds: list[int | None] = []
    for dimension, (bound, extent) in enumerate(zip(whole.array.lower, array.shape, strict=True)):
        lower = tree.constant_int(bound)
        is_open = whole.array.form is ArrayForm.ASSUMED_SIZE and dimension == array.rank - 1
        bounds.append(lower if extent or lower == 1 or is_open else None if extent is None else 1)
    return bounds


def _upper_bounds(array: tree.Expr) -> list[int | None]:
    pairs = zip(_lower_bounds(array), array.shape, strict=True)
    return [
        None if lower is None or extent is None else lower + extent - 1 for lower, extent in pairs
    ]


def _per_dimension(values_of: Callable[[tree.Expr], Any]) -> Callable[..., Any]:
    def fold(call: tree.IntrinsicCall, array: tree.Expr, dim: tree.Expr | None = None) -> Any:
        if tree.is_assumed_rank(array):
            return None
        values = list(values_of(array))
        if dim is not None:
            which = tree.constant_int(dim)
            return values[which - 1] if which and 1 <= which <= len(values) else None
        if None in values:
            return None
        return math.prod(values) if call.name == "size" else values

    return fold


def _one_per_dimension(call: tree.IntrinsicCall) -> tree.Shape:
    array = next(iter(call.arguments.values()))
    return () if "dim" in call.arguments else (None if tree.is_assumed_rank(array) else array.rank,)


def _needs_last_extent(call: tree.IntrinsicCall, ctx: Context) -> None:
    array, dim = call.arguments["array"], call.arguments.get("dim")
    asks_last = dim is None or tree.constant_int(dim) == array.rank
    if asks_last and tree.has_form(tree.whole_object(array), ArrayForm.ASSUMED_SIZE):
        raise CompileError(array.loc, "the last extent of an assumed-size array is not known")


def _element_size(expr: tree.Expr) -> int | None:
    return None if expr.type.polymorphic else tree.type_size(expr.type)


def _storage_size(call: tree.IntrinsicCall, a: tree.Expr) -> int | None:
    size = _element_size(a)
    return size and 8 * size


def size_in_bytes(call: tree.IntrinsicCall, x: tree.Expr) -> int | None:
    size, count = _element_size(x), tree.element_count(x.shape)
    return None if size is None or count is None or tree.is_assumed_rank(x) else size * count


def _present(call: tree.IntrinsicCall, ctx: Context) -> None:
    a = call.arguments["a"]
    if not (isinstance(a, tree.VariableRef) and a.subscripts is None and a.variable.optional):
        raise argument_error("present", "a", a, "must be the name of an optional dummy argument")


def _has_data_on_its_image(
    call: tree.IntrinsicCall, subject: tree.Expr, ctx: Context
) -> tree.Expr | None:
    """ALLOCATED or ASSOCIATED, if the subject is coindexed."""
    selector = tree.coindexing(subject)
    if selector is None:
        return None
    selector.access = "none"
    return binary("/=", intrinsic("loc", ctx, subject), tree.integer_constant(0), call.type)


def _allocated(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    ((keyword, subject),) = call.arguments.items()
    whole = tree.whole_on_any_image(subject)
    if not (whole and whole.allocatable):
        raise argument_error("allocated", keyword, subject, "must be allocatable")
    if isinstance(subject, tree.Coindexed):  # a coarray is allocated on every image or none
        subject = subject.base
    call.arguments = {"array": subject}
    return _has_data_on_its_image(call, subject, ctx)


def _associated(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    pointer, target = call.arguments["pointer"], call.arguments.get("target")
    if isinstance(pointer, tree.Null):
        return tree.Constant(call.loc, call.type, (), False)
    whole = tree.whole_on_any_image(pointer)
    if whole and whole.pointer and target is None:
        return _has_data_on_its_image(call, pointer, ctx)
    if tree.coindexing(pointer) or (target and tree.coindexing(target)):
        raise CompileError(call.loc, "ASSOCIATED with a target cannot take a coindexed object")
    if not tree.is_pointer(pointer):
        raise argument_error("associated", "pointer", pointer, "must be a pointer")
    if target is None or isinstance(target, tree.Null):
        return None
    if (pointer.type.category is Category.PROCEDURE) != (
        target.type.category is Category.PROCEDURE
    ):
        raise argument_error("associated", "target", target, f"cannot be {target.type}")
    if pointer.type.category is not Category.PROCEDURE:
        if not tree.is_variable(target) or tree.has_vector_subscript(target):
            raise argument_error("associated", "target", target, "must be a pointer or a target")
        is_dynamic = pointer.type.polymorphic or target.type.polymorphic
        if not is_dynamic and str(target.type) != str(pointer.type):
            raise argument_error("associated", "target", target, f"must be {pointer.type}")
        if target.rank != pointer.rank and not tree.is_assumed_rank(pointer):
            raise argument_error("associated", "target", target, "must have the pointer's rank")
    return None


def _null(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    mold = call.arguments.get("mold")
    if mold is None:
        return tree.Null(call.loc, tree.VOID, ())
    if not (tree.is_mutable(mold) or isinstance(mold, tree.Null)):
        raise argument_error("null", "mold", mold, "must be a pointer or allocatable")
    return tree.Null(call.loc, mold.type, (None,) * mold.rank)


def _not_null(call: tree.IntrinsicCall) -> None:
    if isinstance(array := call.arguments["array"], tree.Null):
        raise argument_error(call.name, "array", array, "cannot be NULL()")


def _extensible(call: tree.IntrinsicCall) -> None:
    for keyword, argument in call.arguments.items():
        derived = argument.type.derived
        if not (argument.type.polymorphic or (derived and tree.is_extensible(derived))):
            raise argument_error(call.name, keyword, argument, "must be of an extensible type")


def _same_type_as(call: tree.IntrinsicCall, a: tree.Expr, b: tree.Expr) -> bool | None:
    return None if a.type.polymorphic or b.type.polymorphic else is_same_type(a.type, b.type)


def _extends_type_of(call: tree.IntrinsicCall, a: tree.Expr, mold: tree.Expr) -> bool | None:
    if mold.type.polymorphic or mold.type.derived is None:
        return None
    extends = tree.extends(a.type.derived, mold.type.derived)
    return extends if extends or not a.type.polymorphic else None


def _is_contiguous(call: tree.IntrinsicCall, array: tree.Expr) -> bool | None:
    is_plain = not array.type.polymorphic and not tree.is_assumed_rank(array)
    return (
        True
        if is_plain and tree.base_variable(array) and tree.is_simply_contiguous(array)
        else None
    )


_BOUND = "array: any array anyrank unsized, dim?: dim, kind?: kind -> integer"
REAL_KIND_REQUEST = "p?: integer scalar, r?: integer scalar, radix?: integer scalar -> integer"

ROWS = [
    inquiry(
        "kind", "x: numeric unsigned logical character mold -> integer", lambda call, x: x.type.kind
    ),
    inquiry(
        "bit_size",
        "i: integer mold -> like i; i: unsigned mold -> integer",
        lambda call, i: 8 * i.type.kind,
    ),
    inquiry("radix", "x: integer unsigned real mold -> integer", lambda call, x: 2),
    _of_model("digits", "integer", "digits", lambda kind: 8 * kind - 1),
    inquiry("huge", "x: integer unsigned real enumeration mold -> like x", _huge),
    _of_model("range", "integer", "range", _INTEGER_RANGES.__getitem__),
    _of_model("tiny", "like x", "tiny"),
    _of_model("epsilon", "like x", "epsilon"),
    _of_model("precision", "integer", "precision"),
    _of_model("minexponent", "integer", "min_exponent"),
    _of_model("maxexponent", "integer", "max_exponent"),
    transformational(
        "selected_int_kind", "r: integer scalar -> integer", _selected_int_kind, "runtime"
    ),
    transformational(
        "selected_logical_kind",
        "bits: integer scalar -> integer",
        _selected_logical_kind,
        "runtime",
    ),
    transformational(
        "selected_unsigned_kind", "r: integer scalar -> integer", refine=_selected_unsigned_kind
    ),
    transformational("selected_real_kind", REAL_KIND_REQUEST, selected_real_kind, "runtime"),
    inquiry("int_ptr_kind", "-> integer", lambda call: tree.INTEGER8.kind),
    inquiry("size", _BOUND, _per_dimension(lambda a: a.shape), refine=_needs_last_extent),
    inquiry("lbound", _BOUND, _per_dimension(_lower_bounds), shape=_one_per_dimension),
    inquiry(
        "ubound",
        _BOUND,
        _per_dimension(_upper_bounds),
        shape=_one_per_dimension,
        refine=_needs_last_extent,
    ),
    inquiry(
        "shape",
        "source: any anyrank, kind?: kind -> integer",
        _per_dimension(lambda a: a.shape),
        shape=_one_per_dimension,
    ),
    inquiry(
        "rank",
        "a: any mold -> integer",
        lambda call, a: None if tree.is_assumed_rank(a) else a.rank,
    ),
    inquiry("storage_size", "a: any mold, kind?: kind -> integer", _storage_size),
    inquiry("sizeof", "x: any anyrank -> integer8", size_in_bytes),
    inquiry("loc", "x: any procedure mold -> integer8"),
    inquiry("is_contiguous", "array: any array mold -> logical", _is_contiguous, check=_not_null),
    inquiry("present", "a: any procedure mold -> logical", refine=_present),
    inquiry(
        "allocated",
        "array: any mold -> logical; scalar: any mold -> logical",
        refine=_allocated,
    ),
    inquiry(
        "associated",
        "pointer: any procedure mold, target?: any procedure mold -> logical",
        refine=_associated,
    ),
    transformational("null", "mold?: any procedure mold -> logical", refine=_null),
    inquiry(
        "same_type_as", "a: any mold, b: any mold -> logical", _same_type_as, check=_extensible
    ),
    inquiry(
        "extends_type_of",
        "a: any mold, mold: any mold -> logical",
        _extends_type_of,
        check=_extensible,
    ),
]
