"""The procedures of CUDA Fortran's device code, which it knows without a USE statement."""

from functools import partial

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.building import binary, converted, intrinsic, named_type
from ftn.semantics.intrinsics.rows import Row, impure, specific, subroutine, transformational
from ftn.semantics.intrinsics.signature import argument_error
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

WARP_SIZE = 32
# These four are variables to the program. Here they are functions of a dimension.
REGISTERS = {"threadidx": "tid", "blockdim": "ntid", "blockidx": "ctaid", "griddim": "nctaid"}
_GROUPS = ("thread_group", "grid_group", "coalesced_group")


def _number(value: int, loc: Location) -> tree.Expr:
    return tree.integer_constant(value, loc, tree.INTEGER4)


def _register(name: str, dimension: int, loc: Location) -> tree.Expr:
    return tree.IntrinsicCall(loc, tree.INTEGER4, (), name, {"dim": _number(dimension, loc)})


def predefined(name: str, loc: Location, ctx: Context) -> tree.Expr:
    """The value of `warpsize`, or of one of the registers."""
    if name == "warpsize":
        return _number(WARP_SIZE, loc)
    parts: list[tree.Expr | None] = [_register(name, dimension, loc) for dimension in (1, 2, 3)]
    return tree.StructureConstructor(loc, named_type("dim3", ctx, loc), (), parts)


def _refuse_call(call: tree.IntrinsicCall, ctx: Context) -> None:
    raise CompileError(call.loc, f"'{call.name}' is not an array or a function")


def _group(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    """Its size, and the thread's rank in it, which counts from one."""
    one = _number(1, call.loc)
    levels = [("threadidx", "blockdim"), ("blockidx", "griddim")][: 1 + (call.name == "this_grid")]
    size, before = one, _number(0, call.loc)
    for index, extent in levels:
        for dimension in (1, 2, 3):
            position = binary("-", _register(index, dimension, call.loc), one, tree.INTEGER4)
            before = binary("+", before, binary("*", position, size, tree.INTEGER4), tree.INTEGER4)
            size = binary("*", size, _register(extent, dimension, call.loc), tree.INTEGER4)
    if call.name == "this_warp":
        size = _number(WARP_SIZE, call.loc)
        before = intrinsic("mod", ctx, before, size)
    rank = binary("+", before, one, tree.INTEGER4)
    return tree.StructureConstructor(call.loc, call.type, (), [size, rank])


def _check_atomic(call: tree.IntrinsicCall, ctx: Context) -> None:
    mem = call.arguments["mem"]
    if mem.type.kind not in (4, 8):
        raise argument_error(call.name, "mem", mem, "must have kind 4 or 8")
    call.arguments = {key: converted(each, mem.type) for key, each in call.arguments.items()}


def _check_word(call: tree.IntrinsicCall, ctx: Context) -> None:
    if "var" in call.arguments and (value := call.arguments["var"]).type.kind > 8:
        raise argument_error(call.name, "var", value, "must have a kind of at most 8")


def _loaded(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    return tree.Unary(call.loc, call.type, (), "()", call.arguments["mem"])


def _reciprocal_root(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    one = converted(_number(1, call.loc), call.type)
    return binary("/", one, intrinsic("sqrt", ctx, call.arguments["x"]), call.type)


def _arithmetic(operator: str, call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    result = binary(operator, call.arguments["x"], call.arguments["y"], call.type)
    return tree.Unary(call.loc, call.type, result.shape, "()", result)


def _same_bits(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    mold = converted(_number(0, call.loc), call.type)
    return intrinsic("transfer", ctx, call.arguments["x"], mold)


def _saturated(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    zero, one = (converted(_number(n, call.loc), call.type) for n in (0, 1))
    return intrinsic("min", ctx, intrinsic("max", ctx, call.arguments["x"], zero), one)


def _first_bit(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    x = call.arguments["x"]
    position = binary(
        "+", converted(intrinsic("trailz", ctx, x), call.type), _number(1, x.loc), call.type
    )
    return intrinsic("mod", ctx, position, _number(8 * x.type.kind + 1, x.loc))


# Pure procedures may call these, as they may with nvfortran.
_function, _subroutine = partial(impure, pure=True), partial(subroutine, pure=True)
_atomic = partial(_function, refine=_check_atomic)
_exchange = partial(_function, refine=_check_word)
_VALUE, _VOTE = "var: integer real complex logical", "predicate: logical integer"

ROWS: list[Row] = [
    *(transformational(name, "dim: integer -> integer4", refine=_refuse_call)
      for name in (*REGISTERS, "warpsize")),
    _subroutine("syncthreads", "; " + "; ".join(f"group: {name}" for name in _GROUPS)),
    *(_function(f"syncthreads_{name}", f"{_VOTE} -> integer4") for name in ("and", "or", "count")),
    _subroutine("syncwarp", "mask?: integer"),
    *(_subroutine(f"threadfence{scope}", "") for scope in ("", "_block", "_system")),
    _atomic("atomicadd", "mem: numeric inout, value: numeric -> like mem"),
    *(_atomic(f"atomic{name}", "mem: integer real inout, value: integer real -> like mem")
      for name in ("sub", "max", "min", "exch")),
    *(_atomic(f"atomic{name}", "mem: integer inout, value: integer -> like mem")
      for name in ("and", "or", "xor", "inc", "dec")),
    _atomic("atomiccas", "mem: integer real inout, comp: like mem, value: like mem -> like mem"),
    *(_function(name, f"{_VOTE} -> logical4") for name in ("allthreads", "anythread")),
    _function("ballot", f"{_VOTE} -> integer4"),
    _function("activemask", "-> integer4"),
    *(_function(f"{name}_sync", f"mask: integer, {_VOTE} -> integer4")
      for name in ("all", "any", "ballot")),
    _exchange("match_any_sync", "mask: integer, var: integer real -> integer4"),
    _exchange("match_all_sync", "mask: integer, var: integer real, pred: integer out -> integer4"),
    *(_exchange(f"__shfl{way}", f"{_VALUE}, lane: integer, width?: integer -> like var")
      for way in ("", "_up", "_down", "_xor")),
    *(_exchange(f"__shfl{way}_sync",
                f"mask: integer, {_VALUE}, lane: integer, width?: integer -> like var")
      for way in ("", "_up", "_down", "_xor")),
    _function("clock", "-> integer4"),
    _function("clock64", "-> integer8"),
    _subroutine("gpu_time", "clock: integer out"),
    # Cache operators are hints, apart from those that must see other threads' stores.
    *(_function(f"__ld{hint}", "mem: numeric -> like mem", refine=_loaded)
      for hint in ("ca", "cs", "lu", "g")),
    *(_function(f"__ld{hint}", "mem: numeric -> like mem") for hint in ("cg", "cv")),
    *(_subroutine(f"__st{hint}", "mem: numeric out, value: like mem")
      for hint in ("wb", "cg", "cs", "wt")),
    _subroutine("pipelinememcpyasync", "mem: numeric out, value: like mem"),
    _subroutine("pipelinecommit", ""),
    _subroutine("pipelinewaitprior", "n: integer"),
    # The quick forms of mathematical functions are the accurate ones here.
    *(specific(f"__{name}f", name) for name in ("sin", "cos", "tan", "exp", "log", "log10")),
    *(specific(f"__{name}{size}", generic)
      for name, generic in (("popc", "popcnt"), ("clz", "leadz")) for size in ("", "ll")),
    *(_function(name, "x: integer -> integer4", refine=_first_bit)
      for name in ("__ffs", "__ffsll")),
    *(Row("elemental", name, "x: real -> like x", refine=_reciprocal_root)
      for name in ("rsqrt", "rsqrtf")),
    _function("__saturatef", "x: real -> like x", refine=_saturated),
    *(_function(name, "x: real integer, y: like x -> like x", refine=partial(_arithmetic, operator))
      for operator, names in (
          ("+", "__fadd_rn __dadd_rn"), ("*", "__fmul_rn __dmul_rn __mul24"),
          ("/", "__fdividef __fdiv_rn __ddiv_rn"), ("**", "__powf"))
      for name in names.split()),
    _function("__float_as_int", "x: real -> integer4", refine=_same_bits),
    _function("__int_as_float", "x: integer -> real4", refine=_same_bits),
    _function("__double_as_longlong", "x: real -> integer8", refine=_same_bits),
    _function("__longlong_as_double", "x: integer -> real8", refine=_same_bits),
]  # fmt: skip

GROUP_ROWS = [
    transformational(f"this_{name}", f"-> {type}", refine=_group)
    for name, type in zip(("thread_block", "grid", "warp"), _GROUPS, strict=True)
]
