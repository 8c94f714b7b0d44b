"""The runtime's entry points, read from its headers so that each is written down once."""

import re
from functools import cache
from typing import NamedTuple

from ftn.ir.types import F32, F64, I1, I8, I16, I32, I64, I128, PTR, Type
from ftn.support.paths import RUNTIME_DIR

_C_TYPES = {
    "void": None,
    "bool": I1,
    "int8_t": I8,
    "int16_t": I16,
    "int32_t": I32,
    "int64_t": I64,
    "int128_t": I128,
    "size_t": I64,
    "float": F32,
    "double": F64,
}


class EntryPoint(NamedTuple):
    result: Type | None
    parameters: list[Type]
    noreturn: bool
    fresh: bool
    reads: bool
    variadic: bool


@cache
def _prototypes() -> dict[str, tuple[str, str]]:
    headers = sorted((RUNTIME_DIR / "include").glob("*.h"))
    text = "".join(header.read_text("utf-8") for header in headers)
    rows = re.findall(r"^ENTRY\s([^(;]*?)(\w+)\(([^;]*)\);", text, re.MULTILINE)
    return {name: (result, parameters) for result, name, parameters in rows}


@cache
def revisions() -> dict[str, str]:
    """The present symbols of the entry points that have changed since a release."""
    text = (RUNTIME_DIR / "include" / "entry.h").read_text("utf-8")
    return dict(re.findall(r"^#define (pyf_\w+) (\w+)$", text, re.MULTILINE))


@cache
def constants(header: str) -> dict[str, int]:
    """The enumerations of a header, in lower case and without their prefix: `map_to`."""
    text = (RUNTIME_DIR / "include" / header).read_text("utf-8")
    return {name.lower(): int(n, 0) for name, n in re.findall(r"PYF_(\w+) = (-?\w+)", text)}


def linked_name(symbol: str) -> str:
    """Some routines of omp_lib are ours, under names that other compilers' code does not call."""
    is_ours = symbol.startswith("omp_") and symbol[-1] == "_" and f"pyf_{symbol}" in _prototypes()
    return f"pyf_{symbol}" if is_ours else revisions().get(symbol, symbol)


def _type_of(declaration: str) -> Type | None:
    if "*" in declaration or "[" in declaration:
        return PTR
    return next(_C_TYPES[word] for word in declaration.split() if word in _C_TYPES)


@cache
def entry_point(name: str) -> EntryPoint:
    result, parameters = _prototypes()[name]
    # Comments, and the parameters of a function pointer, may hold commas.
    parameters = re.sub(r"/\*.*?\*/|(?<=\))\([^()]*\)", "", parameters, flags=re.DOTALL)
    types = [_type_of(text) for text in parameters.split(",") if text.strip() != "..."]
    return EntryPoint(
        _type_of(result),
        [type for type in types if type is not None],
        noreturn="NORETURN" in result,
        fresh="FRESH" in result,
        reads="READS" in result,
        variadic="..." in parameters,
    )
