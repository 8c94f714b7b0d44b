"""How the compiler presents itself: as compatible with gfortran, so that build tools know it."""

from ftn import __version__
from ftn.support.options import Options
from ftn.targets import architecture

GNU_VERSION = "13.3.0"
VERSION_LINE = f"pyflang {__version__}, compatible with GNU Fortran {GNU_VERSION}"


def predefined_macros(options: Options) -> dict[str, str]:
    major, minor, patch = GNU_VERSION.split(".")
    macros = {
        "__PYFLANG__": "1",
        "__PYFLANG_VERSION__": f'"{__version__}"',
        "__GFORTRAN__": "1",
        "__GNUC__": major,
        "__GNUC_MINOR__": minor,
        "__GNUC_PATCHLEVEL__": patch,
        "__VERSION__": f'"{GNU_VERSION}"',
        "_LANGUAGE_FORTRAN": "1",
        **{f"__GFC_INT_{kind}__": "1" for kind in (1, 2, 8, 16)},
        **{f"__GFC_REAL_{kind}__": "1" for kind in architecture().real_kinds if kind > 8},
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
