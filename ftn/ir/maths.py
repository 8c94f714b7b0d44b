"""The mathematical functions that passes and code generation know by name."""

from ftn.ir.types import F32, F64, F80, F128

# What the C library adds to the name of a function for each real type.
C_SUFFIXES = {F32: "f", F64: "", F80: "l", F128: "f128"}

# Functions of the C library, by the glibc 2.x whose libmvec first had vector variants of them.
VECTORIZED_SINCE = {
    22: "cos exp log pow sin",
    35: "acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp10 exp2 expm1 hypot log10 "
    "log1p log2 sinh tan tanh",
}
_LIBRARY = {name for names in VECTORIZED_SINCE.values() for name in names.split()}
_PURE_IN_C = {name + suffix for name in _LIBRARY for suffix in ("", "f")}
_PURE_IN_LLVM = _LIBRARY | {
    *("abs", "bitreverse", "bswap", "ceil", "copysign", "ctlz", "ctpop", "cttz", "fabs", "floor"),
    *("fma", "fmuladd", "fshl", "fshr", "maximum", "maxnum", "minimum", "minnum", "powi", "round"),
    *("smax", "smin", "sqrt", "trunc", "umax", "umin", "maximumnum", "minimumnum", "ldexp"),
    "is",  # llvm.is.fpclass
}


def has_vector_form(symbol: str) -> bool:
    return symbol.split(".")[1] in _LIBRARY if symbol.startswith("llvm.") else symbol in _PURE_IN_C


def is_pure_function(symbol: str) -> bool:
    """Fortran has no errno, so these depend on their arguments alone."""
    if symbol.startswith("llvm."):
        return symbol.split(".")[1] in _PURE_IN_LLVM
    return symbol in _PURE_IN_C
