"""x86-64 Linux, with the System V calling convention."""

from collections.abc import Iterable, Mapping, Sequence

from ftn.ir.types import COMPLEX, F32, F32X2, F64, F80, F128, I1, I8, I16, I64, Type
from ftn.targets.interface import LINUX_MACROS, Architecture, Processor, Way

_INTEGER_REGISTERS, _VECTOR_REGISTERS = 6, 8  # for arguments
_LARGEST_IN_REGISTERS = 16

# Each vector extension, weakest first, with its letter in libmvec's names and its width in bits.
_VECTOR_EXTENSIONS = {
    "sse2": ("b", 128),
    "avx": ("c", 256),
    "avx2": ("d", 256),
    "avx512f": ("e", 512),
}

# The values of -march, each with its strongest vector extension.
_PROCESSORS = {
    name: extension
    for extension, names in {
        "sse2": "x86-64 x86-64-v2 nocona core2 corei7 nehalem westmere atom silvermont goldmont "
        "tremont k8 opteron amdfam10 barcelona",
        "avx": "sandybridge ivybridge corei7-avx core-avx-i bdver1 bdver2 bdver3 btver2",
        "avx2": "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake "
        "arrowlake lunarlake sierraforest bdver4 znver1 znver2 znver3",
        "avx512f": "x86-64-v4 skylake-avx512 cascadelake cooperlake cannonlake icelake-client "
        "icelake-server tigerlake rocketlake sapphirerapids emeraldrapids graniterapids knl "
        "znver4 znver5",
    }.items()
    for name in names.split()
}


def _processor(cpu: str, features: str, strongest: str) -> Processor:
    by_width = {}  # for each width, the variant that uses the processor's best instructions
    for extension, (letter, width) in _VECTOR_EXTENSIONS.items():
        by_width[width] = f"_ZGV{letter}"
        if extension == strongest:
            break
    attributes = '"probe-stack"="inline-asm"' + ' "tune-cpu"="generic"' * cpu.startswith("x86-64")
    if cpu.startswith("znver"):  # their gathers and scatters are slower than one element at a time
        features += ",+prefer-no-gather,+prefer-no-scatter"
    variants = {prefix: width for width, prefix in by_width.items()}
    widest = max(by_width)
    return Processor(cpu, features, attributes, widest // 8, 32 if widest == 512 else 16, variants)


class X86_64(Architecture):
    def __init__(self) -> None:
        self.name = "x86_64"
        self.real_kinds = (4, 8, 10, 16)
        self.macros = {"__x86_64__": "1", **LINUX_MACROS}
        self.has_real_traps = True
        self.selector_traits = {
            "arch": {"x86_64", "x86", "x86-64"},
            "isa": {"x86_64", "sse", "sse2"},
        }

        self.baseline, self.cpu_flag_selects = "x86-64", False
        self.processor_flags = {
            "-mavx": "sandybridge",
            "-mavx2, -mfma": "x86-64-v3",
            "-mavx512*": "x86-64-v4",
        }
        self.ignored_flags = (
            "-m64, -mfpmath=sse, -mieee-fp, -msse*, -mssse3, -mpopcnt, -mbmi*, "
            "-mprefer-vector-width=*"
        )
        self.refused_flags = {"-m32, -mx32": "only 64-bit code is supported"}

        self.triple = "x86_64-unknown-linux-gnu"
        self.data_layout = (
            "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
        )
        self.llvm_options = [
            # A small loop that straddles two cache lines runs up to a fifth slower.
            "-x86-experimental-pref-innermost-loop-alignment=6",
            # A branch on data is mispredicted more often than LLVM assumes.
            "-x86-cmov-converter=false",
        ]
        self.narrowest_vector_bits, self.preferred_vector_bits = 128, 256
        self.register_constraints = {
            "float": "x",
            "double": "x",
            "x86_fp80": "{st}",
            "i32": "r",
            "i64": "r",
        }
        self.large_data_bytes = 16 << 20  # so that a program may have more than 2 GiB
        self.passes_structures_by_address = self.has_result_register = False

    def processor(self, name: str) -> Processor:
        """With 16-byte compare-and-swap inline, no program needs libatomic."""
        if name not in _PROCESSORS:
            raise ValueError(f"'{name}' is not one of native, {', '.join(_PROCESSORS)}")
        return _processor(name, "+cx16", _PROCESSORS[name])

    def native_processor(self, cpu: str, features: Mapping[str, bool]) -> Processor:
        listed = ",".join(("+" if has else "-") + name for name, has in features.items())
        return _processor(
            cpu, listed, [name for name in _VECTOR_EXTENSIONS if features.get(name)][-1]
        )

    def argument_ways(self, types: Sequence[Type]) -> list[Way]:
        ways, registers = [], _VECTOR_REGISTERS
        for type in types:
            way = Way.DIRECT
            if type is COMPLEX[F32] and registers >= 1:
                way = Way.VECTOR
                registers -= 1
            elif type is COMPLEX[F64] and registers >= 2:
                registers -= 2
            elif type.is_complex:
                way = Way.MEMORY
            elif type in (I1, I8, I16):
                way = Way.EXTENDED
            elif (type.is_float and type is not F80) or type is F32X2:
                registers -= 1
            ways.append(way)
        return ways

    def result_way(self, type: Type) -> Way:
        if type in (I1, I8, I16):
            return Way.EXTENDED
        return {COMPLEX[F32]: Way.VECTOR, COMPLEX[F128]: Way.MEMORY}.get(type, Way.DIRECT)

    def structure_words(self, size: int, scalars: Iterable[tuple[int, Type]]) -> list[Type] | None:
        if size > _LARGEST_IN_REGISTERS:
            return None
        classes = [F64] * ((size + 7) // 8)
        for offset, scalar in scalars:
            if scalar in (F80, F128):
                return [F128] if scalar is F128 else None
            if not scalar.is_float:
                for word in range(offset // 8, min((offset + scalar.size + 7) // 8, len(classes))):
                    classes[word] = I64
        return classes

    def has_registers_for(self, words: Sequence[Type], earlier: Iterable[Type]) -> bool:
        scalars = [part for type in [*earlier, *words] for part in type.members or [type]]
        vectors = sum(type.is_float and type is not F80 for type in scalars)
        integers = sum(not type.is_float for type in scalars)
        return not (
            (F64 in words and vectors > _VECTOR_REGISTERS)
            or (I64 in words and integers > _INTEGER_REGISTERS)
        )
