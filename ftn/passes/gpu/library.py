"""The functions that device code can count on: LLVM's, libdevice's, and those in runtime/gpu."""

import re
from functools import cache
from pathlib import Path

from ftn.ir.core import Address
from ftn.ir.dialects import fir
from ftn.ir.runtime import EntryPoint, entry_point
from ftn.support.paths import RUNTIME_DIR

# In C's spelling for doubles. PTX has instructions for the other intrinsics of LLVM.
_TRANSCENDENTAL = (
    "acos asin atan atan2 cos cosh exp exp10 exp2 log log10 log2 pow sin sinh tan tanh"
)
_LIBDEVICE = (
    f"{_TRANSCENDENTAL} acosh asinh atanh cbrt ceil copysign cospi erf erfc erfcx expm1 fabs floor "
    "fma fmax fmin fmod hypot j0 j1 jn ldexp lgamma log1p logb nextafter remainder rint round "
    "scalbn sinpi sqrt tgamma trunc y0 y1 yn"
)
_MATHS = {name + suffix for name in _LIBDEVICE.split() for suffix in ("", "f")}
_RENAMED = {"log_gamma": "lgamma", "erfc_scaled": "erfcx", "sinpi": "sinpi", "cospi": "cospi"}
_SAME_AS = {
    f"pyf_{ours}{suffix}": theirs + suffix
    for ours, theirs in _RENAMED.items()
    for suffix in ("", "f")
}
_SAME_AS |= {"free": "pyf_release", "pyf_gpu_free": "free"}
_SAME_AS |= {
    f"{name}_{memory}": name
    for name in ("pyf_allocate", "pyf_try_allocate")
    for memory in ("managed", "device")
}
_FROM_DRIVER = ("malloc", "free")
_FROM_LINKER = ("pyf_gpu_type_word",)
_RESERVED = ("pyf_", "omp_", "GOMP_", "__kmpc_", "llvm.", "__nv_")


@cache
def runtime_functions() -> dict[str, Path]:
    """Each function of the device's runtime, and its source file."""
    pattern = re.compile(r'name="(\w+)"\)[^\n]*\n *!\$omp declare target')
    paths = sorted((RUNTIME_DIR / "gpu").glob("*.f90"))
    return {name: path for path in paths for name in pattern.findall(path.read_text("utf-8"))}


def prototype(name: str) -> EntryPoint | None:
    """Of a function of the device's runtime that the host's runtime has too."""
    try:
        return entry_point(name) if is_available(name) else None
    except KeyError:
        return None


def is_reserved(name: str) -> bool:
    """Whether the compiler calls it of its own accord."""
    return name.startswith(_RESERVED) or name in _MATHS or is_available(name.removesuffix("f"))


def is_available(name: str) -> bool:
    is_builtin = name.startswith(("llvm.", "__nv_")) or name in _FROM_DRIVER + _FROM_LINKER
    return is_builtin or name in runtime_functions()


def device_name(call: fir.Call) -> str:
    callee = call.callee
    assert isinstance(callee, Address)
    name = callee.symbol
    if name.startswith("llvm."):
        _, function, *types = name.split(".")
        if function in _TRANSCENDENTAL.split():
            name = function + "f" * (types[0] == "f32")
    name = _SAME_AS.get(name, name)
    return maths_name(name) if name in _MATHS else name


def maths_name(name: str) -> str:
    """The device's name for a function of C's mathematical library."""
    return f"__nv_{name}"


@cache
def kernel_flags() -> dict[str, int]:
    """Those of gpu.h, in lower case and without their prefix."""
    text = (RUNTIME_DIR / "include" / "gpu.h").read_text("utf-8")
    return {name.lower(): int(n) for name, n in re.findall(r"PYF_KERNEL_(\w+) = (\d+)", text)}
