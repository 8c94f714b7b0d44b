"""What the command line asks of the compiler's stages."""

from dataclasses import field
from typing import Literal

from ftn.support.records import record


@record
class Options:
    # Source text. None leaves the choice to the file's suffix.
    fixed_form: bool | None = None
    preprocess: bool | None = None
    fixed_line_length: int | None = 72
    backslash: bool = False
    # The predefined macros too. A function-like macro's key holds its parameters: `F(x)`.
    macros: dict[str, str] = field(default_factory=dict)
    include_dirs: list[str] = field(default_factory=list)
    # The stages add each included file and module file that they open, for -MD.
    files_read: list[str] = field(default_factory=list)

    # Language.
    module_dir: str = "."
    implicit_none: bool = False
    default_integer_kind: int = 4
    default_real_kind: int = 4
    default_double_kind: int = 8
    underscoring: bool = True
    save_locals: bool = False
    command_line: str = ""

    # Directives.
    openmp: bool = False
    openmp_simd: bool = False
    openmp_runtime: Literal["libgomp", "libomp"] = "libgomp"
    openacc: bool = False
    do_concurrent: Literal["serial", "host", "device"] = "serial"
    offload_arch: str | None = None

    # Code generation.
    opt_level: int = 2
    cpu: str = "x86-64"
    fp_contract: bool = True
    reassociate_reductions: bool = True
    fast_math: bool = False
    wrapping_integers: bool = False
    debug_info: bool = False
    shared_library_code: bool = False
    checks: set[str] = field(default_factory=set)
    init_real: str | None = None
    init_integer: int | None = None
    init_logical: bool | None = None
    init_character: int | None = None
    convert: str | None = None
    fpe_traps: set[str] = field(default_factory=set)
    verify_ir: bool = False
