"""AArch64 Linux, with Arm's procedure call standard (AAPCS64)."""

from collections.abc import Iterable, Mapping, Sequence

from ftn.ir.types import I64, I128, Type, tuple_of
from ftn.targets.interface import LINUX_MACROS, Architecture, Processor, Way

_MOST_REALS_IN_REGISTERS, _LARGEST_IN_REGISTERS, _WIDEST_REAL = 4, 16, 16

# gcc's names for versions of the architecture, with LLVM's.
_VERSIONS = {
    f"armv{number}-a": f"+v{number}a"
    for number in ["8", *(f"8.{n}" for n in range(1, 10)), "9", *(f"9.{n}" for n in range(1, 6))]
}

# Processors, by the bytes in their vectors.
_PROCESSORS = {
    name: size
    for size, names in {
        16: "generic cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a76 cortex-a78 cortex-a710 "
        "cortex-a720 cortex-a725 cortex-x1 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n1 "
        "neoverse-n2 neoverse-n3 neoverse-v2 neoverse-v3 grace gb10 cobalt-100 ampere1 ampere1a "
        "ampere1b thunderx2t99 tsv110 carmel oryon-1 apple-m1 apple-m2 apple-m3 apple-m4",
        32: "neoverse-v1 neoverse-512tvb",
        64: "a64fx",
    }.items()
    for name in names.split()
}

# What may follow a `+` or `+no`, with LLVM's name for it.
_EXTENSIONS = {"simd": "neon", "fp": "fp-armv8", "fp16": "fullfp16", "rng": "rand"} | {
    name: name
    for name in (
        *("sve", "sve2", "lse", "crc", "crypto", "aes", "sha2", "sha3", "sm4", "rcpc", "dotprod"),
        *("bf16", "i8mm", "fp16fml", "ssbs", "sve2-aes", "sve2-sha3", "sve2-sm4", "sve2-bitperm"),
    )
}


def _processor(cpu: str, features: str) -> Processor:
    """libmvec came to AArch64 only with glibc 2.38, and is not used."""
    return Processor(cpu, features, '"probe-stack"="inline-asm"', _PROCESSORS.get(cpu, 16), 32, {})


def _feature(word: str) -> str:
    name = word.removeprefix("no")
    if name not in _EXTENSIONS or word in ("nofp", "nosimd"):
        raise ValueError(f"'+{word}' is not one of +{', +'.join(_EXTENSIONS)}")
    return ("+" if name == word else "-") + _EXTENSIONS[name]


class AArch64(Architecture):
    def __init__(self) -> None:
        self.name = "aarch64"
        self.real_kinds = (4, 8, 16)
        self.macros = {"__aarch64__": "1", "__ARM_ARCH": "8", "__ARM_NEON": "1", **LINUX_MACROS}
        self.has_real_traps = False  # they are optional, and Neoverse cores have none
        self.selector_traits = {
            "arch": {"aarch64", "arm64"},
            "isa": {"aarch64", "simd", "neon"},
        }

        self.baseline, self.cpu_flag_selects = "armv8-a", True
        self.processor_flags = {}
        self.ignored_flags = (
            "-mlittle-endian, -mabi=lp64, -moutline-atomics, -mno-outline-atomics, "
            "-msve-vector-bits=*"
        )
        self.refused_flags = {"-mbig-endian, -mabi=ilp32": "only little-endian LP64 is supported"}

        self.triple = "aarch64-unknown-linux-gnu"
        self.data_layout = (
            "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-"
            "Fn32"
        )
        self.llvm_options = []
        self.narrowest_vector_bits, self.preferred_vector_bits = 64, 128
        self.register_constraints = {"float": "w", "double": "w", "i32": "r", "i64": "r"}
        self.large_data_bytes = None
        self.passes_structures_by_address = self.has_result_register = True

    def processor(self, name: str) -> Processor:
        """Like `armv8.2-a+sve` or `neoverse-v2+nosve`."""
        base, *extensions = name.split("+")
        if base not in _VERSIONS and base not in _PROCESSORS:
            raise ValueError(f"'{base}' is not one of native, {', '.join(_VERSIONS | _PROCESSORS)}")
        features = ["+neon", *map(_feature, extensions)]
        if base in _PROCESSORS:
            return _processor(base, ",".join(features))
        implied = ["+sve2"] * base.startswith("armv9")
        return _processor("generic", ",".join([_VERSIONS[base], *implied, *features]))

    def native_processor(self, cpu: str, features: Mapping[str, bool]) -> Processor:
        listed = ",".join(("+" if has else "-") + name for name, has in features.items())
        return _processor(cpu, listed)

    def argument_ways(self, types: Sequence[Type]) -> list[Way]:
        return [Way.ARRAY if type.members else Way.DIRECT for type in types]

    def result_way(self, type: Type) -> Way:
        return Way.DIRECT

    def structure_words(self, size: int, scalars: Iterable[tuple[int, Type]]) -> list[Type] | None:
        if size > _MOST_REALS_IN_REGISTERS * _WIDEST_REAL:
            return None
        parts = [type for _, type in scalars]
        if not parts:
            return []
        is_homogeneous = len(set(parts)) == 1 and parts[0].is_float
        if not (is_homogeneous and len(parts) <= _MOST_REALS_IN_REGISTERS):
            if size > _LARGEST_IN_REGISTERS:
                return None
            parts = parts if parts == [I128] else [I64] * ((size + 7) // 8)
        return parts if len(parts) == 1 else [tuple_of(*parts)]

    def has_registers_for(self, words: Sequence[Type], earlier: Iterable[Type]) -> bool:
        """A structure is one value here, and LLVM finds its place."""
        return True
