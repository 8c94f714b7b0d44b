"""The mathematical functions that passes and code generation know by name."""

from ftn.ir.types import F32, F64, F80, F128

# What the C library adds to the name of a function for each real type.
C_SUFFIXES = {F32: "f", F64: "", F80: "l", F128: "f128"}

# The functions that have vector forms in libmvec, as of glibc 2.35.
VECTORIZED = {
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf"),
    *("erfc", "exp", "exp10", "exp2", "expm1", "hypot", "log", "log10", "log1p", "log2", "pow"),
    *("sin", "sinh", "tan", "tanh"),
}
_PURE_IN_C = {name + suffix for name in VECTORIZED for suffix in ("", "f")}
_PURE_IN_LLVM = VECTORIZED | {
    *("abs", "bitreverse", "bswap", "ceil", "copysign", "ctlz", "ctpop", "cttz", "fabs", "floor"),
    *("fma", "fmuladd", "fshl", "fshr", "maximum", "maxnum", "minimum", "minnum", "powi", "round"),
    *("smax", "smin", "sqrt", "trunc", "umax", "umin", "maximumnum", "minimumnum", "ldexp"),
    "is",  # llvm.is.fpclass
}


def has_vector_form(symbol: str) -> bool:
    return (
        symbol.split(".")[1] in VECTORIZED if symbol.startswith("llvm.") else symbol in _PURE_IN_C
    )


def is_pure_function(symbol: str) -> bool:
    """Fortran has no errno, so these depend on their arguments alone."""
    if symbol.startswith("llvm."):
        return symbol.split(".")[1] in _PURE_IN_LLVM
    return symbol in _PURE_IN_C
