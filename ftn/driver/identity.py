"""How the compiler presents itself: as gfortran or as nvfortran, so that build tools know it."""

from ftn import __version__
from ftn.support.options import Options
from ftn.targets import architecture

GNU_VERSION = "13.3.0"
VERSION_LINE = f"pyflang {__version__}, compatible with GNU Fortran {GNU_VERSION}"
NVHPC_VERSION = "25.1.0"
# Builds that find "flang" in this text take the compiler for LLVM's.
_NVHPC_VERSION_LINE = (
    f"pynvfortran {NVHPC_VERSION}, compatible with nvfortran of the NVIDIA Compilers and Tools\n"
    f"release {__version__}"
)


def version_line(as_nvfortran: bool) -> str:
    return _NVHPC_VERSION_LINE if as_nvfortran else VERSION_LINE


def _gnu_macros(options: Options) -> dict[str, str]:
    major, minor, patch = GNU_VERSION.split(".")
    wide_kinds = [kind for kind in architecture().real_kinds if kind > 8 and options.wide_reals]
    return {
        "__GFORTRAN__": "1",
        "__GNUC__": major,
        "__GNUC_MINOR__": minor,
        "__GNUC_PATCHLEVEL__": patch,
        "__VERSION__": f'"{GNU_VERSION}"',
        "_LANGUAGE_FORTRAN": "1",
        **{f"__GFC_INT_{kind}__": "1" for kind in (1, 2, 8, 16)},
        **{f"__GFC_REAL_{kind}__": "1" for kind in wide_kinds},
    }


def _nvhpc_macros() -> dict[str, str]:
    major, minor, patch = NVHPC_VERSION.split(".")
    macros = dict.fromkeys(("__NVCOMPILER", "__NVCOMPILER_LLVM__", "__PGI"), "1")
    macros |= dict.fromkeys(("__NVCOMPILER_MAJOR__", "__PGIC__", "__PGIF90__"), major)
    for family in ("NVCOMPILER", "PGIC", "PGIF90"):
        macros |= {f"__{family}_MINOR__": minor, f"__{family}_PATCHLEVEL__": patch}
    return macros


def predefined_macros(options: Options, as_nvfortran: bool = False) -> dict[str, str]:
    macros = {
        "__PYFLANG__": "1",
        "__PYFLANG_VERSION__": f'"{__version__}"',
        **(_nvhpc_macros() if as_nvfortran else _gnu_macros(options)),
        **architecture().macros,
    }
    if options.openmp:
        macros["_OPENMP"] = "202111"
    if options.openacc:
        macros["_OPENACC"] = "202211"
    if options.cuda:
        macros["_CUDA"] = "1"
    if options.opt_level:
        macros["__OPTIMIZE__"] = "1"
    return macros
