"""Lets the vectorizer call glibc's libmvec. The runtime has what an older one lacks."""

from typing import NamedTuple

from ftn.codegen.writer import ModuleWriter
from ftn.ir.maths import VECTORIZED

_BINARY = ("atan2", "hypot", "pow")


class Scalar(NamedTuple):
    c_name: str
    type: str
    bits: int
    arguments: int


# By their C names, and as LLVM intrinsics.
SCALAR_FUNCTIONS = {
    symbol: Scalar(name + suffix, type, bits, 1 + (name in _BINARY))
    for name in VECTORIZED
    for suffix, type, bits in (("f", "float", 32), ("", "double", 64))
    for symbol in (name + suffix, f"llvm.{name}.f{bits}")
}


def variants_attribute(module: ModuleWriter, name: str) -> str:
    scalar = SCALAR_FUNCTIONS[name]
    if not module.target.vector_variants:
        return ""
    variants = []
    for prefix, width in module.target.vector_variants.items():
        lanes = width // scalar.bits
        shape, vector = f"N{lanes}{'v' * scalar.arguments}", f"<{lanes} x {scalar.type}>"
        variant = f"{prefix}{shape}_{scalar.c_name}"
        parameters = ", ".join([vector] * scalar.arguments)
        declared = module.declare(variant, vector, parameters, "nounwind willreturn memory(none)")
        module.kept_alive[declared] = None  # until the vectorizer has had its chance to call it
        variants.append(f"_ZGV_LLVM_{shape}_{name}({variant})")
    return f' "vector-function-abi-variant"="{",".join(variants)}"'
