"""The rows of `table` by name, and simple questions about them."""

from ftn.semantics import tree
from ftn.semantics.intrinsics.rows import Row
from ftn.semantics.intrinsics.signature import Actual, Form, match, parse
from ftn.semantics.intrinsics.table import (
    arrays,
    bits,
    c_binding,
    characters,
    cuda,
    ieee,
    images,
    inquiries,
    mathematics,
    numeric,
    reductions,
    specifics,
    system,
)
from ftn.support.diagnostics import CompileError
from ftn.support.options import Options
from ftn.support.source import Location

TOPICS = {
    "Numbers and conversions": numeric.ROWS,
    "Mathematical functions": mathematics.ROWS,
    "Bits": bits.ROWS,
    "Characters": characters.ROWS,
    "Inquiries": inquiries.ROWS,
    "Reductions": reductions.ROWS,
    "Arrays": arrays.ROWS,
    "Coarrays and images": images.ROWS,
    "The system": system.ROWS,
    "Specific names and synonyms": specifics.ROWS,
    "DEC's names, under -fdec-intrinsic-ints": specifics.DEC_ROWS,
}
MODULES = {
    "iso_fortran_env": system.ISO_FORTRAN_ENV,
    "iso_c_binding": c_binding.ROWS,
    "pyf_cuda_types": c_binding.CUDA_ROWS,
    "cutensorex": arrays.CUTENSOREX,
    "cudadevice": cuda.ROWS,
    "cooperative_groups": cuda.GROUP_ROWS,
    "ieee_exceptions": ieee.EXCEPTIONS,
    "ieee_arithmetic": ieee.ARITHMETIC + ieee.EXCEPTIONS,
}


ROWS = {row.name: row for rows in (*TOPICS.values(), *MODULES.values()) for row in rows}
ROWS |= {row.name: row for row in images.STATEMENTS}
MODULE_PROCEDURES = {module: [row.name for row in rows] for module, rows in MODULES.items()}
_NEEDS_USE = {name for names in MODULE_PROCEDURES.values() for name in names}


def is_for_device_code(name: str) -> bool:
    """Whether CUDA Fortran's device code knows the name without a USE."""
    return name in MODULE_PROCEDURES["cudadevice"]


# Older programs have procedures of these names, which they had no reason to declare EXTERNAL.
OFTEN_EXTERNAL = ("split", "tokenize", "next", "previous")
_NEEDS_DEC = {row.name for row in specifics.DEC_ROWS}


def is_enabled(name: str, options: Options) -> bool:
    """Some names are too likely to be a program's own to be intrinsic without being asked for."""
    if name in _NEEDS_DEC:
        return options.dec_integer_intrinsics or options.nvfortran_dialect
    return options.unsigned or name != "uint"


def is_intrinsic(name: str, subroutine: bool | None = None) -> bool:
    """Whether the name means an intrinsic without a USE: a subroutine or function, if asked."""
    row = ROWS.get(name)
    if row is None or name in _NEEDS_USE:
        return False
    row = ROWS[row.generic or name]
    if subroutine is None or " result" in row.signature:
        return True
    return subroutine == (row.category == "subroutine")


def is_of_images(name: str) -> bool:
    return name in ROWS and ROWS[name].lower == "images"


def forms_of(row: Row) -> list[Form]:
    return parse(row.signature, row.category in ("subroutine", "impure"))


def takes(name: str, actuals: list[Actual], loc: Location) -> bool:
    try:
        match(name, forms_of(ROWS[name]), actuals, loc)
    except CompileError:
        return False
    return True


def is_pure(name: str) -> bool:
    row = ROWS.get(name)
    return row is None or row.pure or row.category not in ("subroutine", "impure")


def is_inquiry(name: str) -> bool:
    """Whether it looks only at its first argument's properties, not at the value."""
    return name in ROWS and ROWS[name].category == "inquiry"


def written_arguments(call: tree.IntrinsicCall) -> list[tree.Expr]:
    forms = forms_of(ROWS[call.name])
    written = {p.name for form in forms for p in form.parameters if p.is_written}
    return [argument for keyword, argument in call.arguments.items() if keyword in written]


def molds(call: tree.IntrinsicCall) -> list[tree.Expr]:
    """The arguments of which only the type is looked at."""
    forms = forms_of(ROWS[call.name])
    unread = {p.name for form in forms for p in form.parameters if "mold" in p.words}
    return [argument for keyword, argument in call.arguments.items() if keyword in unread]
