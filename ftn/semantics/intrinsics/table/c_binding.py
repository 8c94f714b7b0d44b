"""The procedures of iso_c_binding."""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.building import only_component
from ftn.semantics.intrinsics.rows import inquiry, subroutine, transformational
from ftn.semantics.intrinsics.signature import argument_error
from ftn.semantics.intrinsics.table.inquiries import size_in_bytes
from ftn.semantics.offload import nodes


def _is_target(expr: tree.Expr) -> bool:
    variables = tree.path_of(expr)
    return not tree.coindexing(expr) and (
        tree.is_pointer(expr)
        or any(
            variable.target
            or variable.pointer
            or (variable.selector and _is_target(variable.selector))
            for variable in variables
        )
    )


def _is_on_device(expr: tree.Expr, ctx: Context) -> bool:
    return tree.residence_of(expr) == "device" or (
        ctx.uses_devices and nodes.has_device_address(tree.path_of(expr), ctx.constructs)
    )


def _as_c_address(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    """A C address is a structure around what LOC gives."""
    x = call.arguments["x"]
    if call.name == "c_loc" and not _is_target(x):
        # Only kernels and libraries reach device data, so no alias on the host is overlooked.
        if not ctx.options.nvfortran_dialect or not _is_on_device(x, ctx):
            raise argument_error("c_loc", "x", x, "must be a pointer or a target")
        message = "the argument of 'c_loc' should be a pointer or a target"
        ctx.diagnostics.warning("legacy", x.loc, message)
    address = tree.IntrinsicCall(call.loc, tree.INTEGER8, (), "loc", {"x": x})
    return _around(address, call.type)


def _around(address: tree.Expr, type: tree.Type) -> tree.Expr:
    if type.derived is None:
        return address
    inner = _around(address, type.derived.components[0].type)
    return tree.StructureConstructor(address.loc, type, (), [inner])


def _as_addresses(call: tree.IntrinsicCall, ctx: Context) -> None:
    call.arguments = {key: only_component(value) for key, value in call.arguments.items()}


def _check_pointer(call: tree.IntrinsicCall, ctx: Context) -> None:
    arguments = call.arguments
    pointer = arguments["fptr"]
    if not tree.is_pointer(pointer):
        raise argument_error(call.name, "fptr", pointer, "must be a pointer")
    if pointer.shape and "shape" not in arguments:
        raise argument_error(call.name, "fptr", pointer, "is an array, so 'shape' is needed")
    for keyword in ("shape", "lower"):
        if keyword in arguments and arguments[keyword].shape[0] not in (None, pointer.rank):
            complaint = "must have one element for each dimension of 'fptr'"
            raise argument_error(call.name, keyword, arguments[keyword], complaint)
    arguments["cptr"] = only_component(arguments["cptr"])


def _check_string_pointer(call: tree.IntrinsicCall, ctx: Context) -> None:
    arguments = call.arguments
    pointer, array = arguments["fstrptr"], arguments.get("cstrarray")
    if not tree.is_pointer(pointer) or pointer.type.length is not tree.Length.DEFERRED:
        raise argument_error(call.name, "fstrptr", pointer, "must be a pointer of deferred length")
    if array is None:
        arguments["cstrptr"] = only_component(arguments["cstrptr"])
    elif not (_is_target(array) and tree.is_simply_contiguous(array)):
        raise argument_error(call.name, "cstrarray", array, "must be a contiguous target")
    elif "nchars" not in arguments and tree.has_form(
        tree.whole_object(array), tree.ArrayForm.ASSUMED_SIZE
    ):
        raise argument_error(call.name, "cstrarray", array, "has no size, so needs 'nchars'")


ROWS = [
    transformational("f_c_string", "string: text scalar, asis?: logical scalar -> string"),
    subroutine(
        "c_f_strpointer",
        "cstrarray: text vector unsized, fstrptr: text out, nchars?: integer; "
        "cstrptr: c_ptr, fstrptr: text out, nchars: integer",
        refine=_check_string_pointer,
        pure=True,
    ),
    inquiry("c_loc", "x: any mold -> c_ptr", refine=_as_c_address),
    inquiry("c_funloc", "x: procedure -> c_funptr", refine=_as_c_address),
    inquiry("c_sizeof", "x: any anyrank -> integer8", size_in_bytes),
    transformational(
        "c_associated",
        "c_ptr_1: c_ptr scalar, c_ptr_2?: c_ptr scalar -> logical; "
        "c_ptr_1: c_funptr scalar, c_ptr_2?: c_funptr scalar -> logical",
        refine=_as_addresses,
    ),
    subroutine(
        "c_f_pointer",
        "cptr: c_ptr, fptr: any shaped out, shape?: integer vector, lower?: integer vector",
        refine=_check_pointer,
        pure=True,
    ),
    subroutine(
        "c_f_procpointer", "cptr: c_funptr, fptr: procedure out", refine=_check_pointer, pure=True
    ),
]
CUDA_ROWS = [inquiry("c_devloc", "x: any mold -> c_devptr", refine=_as_c_address)]
