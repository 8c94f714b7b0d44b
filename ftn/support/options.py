"""What the command line asks of the compiler's stages."""

from dataclasses import field
from typing import Literal

from ftn.support.records import record

# With these a file changes how arithmetic rounds, or shows that it expects its callers to.
_SET_ROUNDING = {"ieee_set_rounding_mode", "ieee_set_modes"}
_EXPECT_ROUNDING = {"ieee_get_rounding_mode", "ieee_support_rounding", "ieee_features"}
# With these it could tell when an operation was done.
_OBSERVE_EXCEPTIONS = {"ieee_set_halting_mode", "ieee_set_underflow_mode"} | {
    f"ieee_{verb}_{state}" for verb in ("get", "set") for state in ("flag", "status")
}


@record
class Options:
    # Source text. None leaves the choice to the file's suffix.
    fixed_form: bool | None = None
    preprocess: bool | None = None
    fixed_line_length: int | None = 72
    backslash: bool = False
    debug_lines: bool = False  # those with D in column 1 are code
    # The predefined macros too. A function-like macro's key holds its parameters: `F(x)`.
    macros: dict[str, str] = field(default_factory=dict)
    include_dirs: list[str] = field(default_factory=list)
    # The stages add each included file and module file that they open, for -MD.
    files_read: list[str] = field(default_factory=list)

    # Language.
    module_dir: str = "."
    first_module_dirs: list[str] = field(default_factory=list)  # searched before any other
    implicit_none: bool = False
    default_integer_kind: int = 4
    default_real_kind: int = 4
    default_double_kind: int = 8
    real_kinds: dict[int, int] = field(default_factory=dict)  # each stands for another
    unsigned: bool = False  # its names are intrinsic
    dec: bool = False  # what only -fdec itself allows
    dec_structures: bool = False  # a dot selects a component of any type
    dec_character_conversions: bool = False
    dec_integer_intrinsics: bool = False
    underscoring: bool = True
    save_locals: bool = False
    all_recursive: bool = False
    reallocate_lhs: bool = True
    coarrays: Literal["single", "lib"] = "single"  # one image, or the ranks of an MPI job
    wide_reals: bool = True  # kinds 10 and 16
    nvfortran_dialect: bool = False  # where it differs from OpenACC's specification
    nvfortran_module_names: bool = False
    command_line: str = ""
    # Semantics adds the IEEE modules that the file uses, and the procedures it calls from them.
    ieee_names: set[str] = field(default_factory=set)

    # Directives.
    openmp: bool = False
    openmp_simd: bool = False
    openmp_runtime: Literal["libgomp", "libomp"] = "libgomp"
    openacc: bool = False
    cuda: bool = False  # CUDA Fortran
    do_concurrent: Literal["serial", "host", "device"] = "serial"
    is_device_runtime: bool = False  # the file is one of runtime/gpu
    offload_arch: str | None = None  # one name or several, with commas between
    managed_memory: bool = False  # the heap is shared with the devices
    unified_memory: bool = False  # all memory is
    synchronous_queues: bool = False  # `async` is ignored
    gpu_fast_math: bool = False
    gpu_line_info: bool = False
    gpu_registers: int | None = None

    # Code generation.
    architecture: str | None = None  # None for that of the machine that compiles
    opt_level: int = 2
    cpu: str | None = None  # the value of -march
    fp_contract: bool = True
    reassociate_reductions: bool = True
    fast_math: bool = False
    trapping_math: bool | None = None  # None leaves it to the level
    rounding_math: bool = False
    protect_parentheses: bool = False  # under fast_math; otherwise they always are
    limited_complex_range: bool = False
    strict_aliasing: bool = False
    vectorize: bool = True
    wrapping_integers: bool = False
    debug_info: bool = False
    shared_library_code: bool = False
    checks: set[str] = field(default_factory=set)
    address_sanitizer: bool = False
    profiling: bool = False  # for gprof
    coverage: bool = False
    coverage_stem: str = ""  # the path of its files, less their suffixes
    gcov_version: tuple[int, int] = (12, 1)
    survives_failures: bool = False  # the process goes on after STOP, as Python does
    init_real: str | None = None
    init_integer: int | None = None
    init_logical: bool | None = None
    init_character: int | None = None
    init_derived: bool = False
    convert: str | None = None
    record_marker: int = 4  # bytes
    max_subrecord: int | None = None
    signed_zeros: bool = True  # for SIGN and formatted output
    fpe_traps: set[str] = field(default_factory=set)
    fpe_summary: set[str] | None = None  # the exceptions that STOP notes, if not the usual ones
    backtraces: bool = True
    verify_ir: bool = False
    disabled_passes: set[str] = field(default_factory=set)

    # Linkage and hardening.
    visibility: Literal["default", "protected", "hidden"] = "default"
    stack_protector: Literal["none", "arrays", "strong", "all"] = "none"
    control_flow_protection: tuple[str, ...] = ()  # of `branch` and `return`
    frame_pointers: bool = False
    tail_calls: bool = True
    lazy_binding: bool = True
    function_sections: bool = False
    data_sections: bool = False
    debug_prefixes: list[tuple[str, str]] = field(default_factory=list)  # each old and new

    # What may be done to real arithmetic. The answers hold for a whole file, once it is analyzed.

    @property
    def may_speculate_reals(self) -> bool:
        """Whether an operation may run where, or on values that, the source would not."""
        if self.ieee_names or not self.may_move_reals:
            return False
        if self.trapping_math is None:
            return self.opt_level >= 3 or self.fast_math
        return not self.trapping_math

    @property
    def may_move_reals(self) -> bool:
        """Whether an operation may cross a call, be folded, be reused, or be dropped as unused."""
        is_observed = self.fpe_traps or self.ieee_names & _OBSERVE_EXCEPTIONS
        return self.rounds_to_nearest and not is_observed

    @property
    def rounds_to_nearest(self) -> bool:
        return not (self.rounding_math or self.sets_rounding or self.ieee_names & _EXPECT_ROUNDING)

    @property
    def sets_rounding(self) -> bool:
        return bool(self.ieee_names & _SET_ROUNDING)
