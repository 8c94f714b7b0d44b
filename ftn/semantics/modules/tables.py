"""Intrinsic modules that are written as tables of C functions: `runtime/modules/cuda/*.table`.

    library cublas                               a row of ftn/support/cuda_libraries.py
    header cublas_v2.h                           which the tests compare the table with
    use iso_c_binding
    prefix attributes(host,device)               of every interface
    handles cublasHandle                         types that hold one address
    constants CUBLAS_OP_N=0 CUBLAS_OP_T          each without a value follows the one before
    enumeration ncclRedOp: ncclSum=0 ncclProd    constants of a type of their own
    parameters int: n incx                       the type of every parameter with such a name
    pointer_mode GETTER SETTER                   of the handle, for scalars marked `@`
    int cublas{S,D,C,Z}scal_v2 (h:cublasHandle n alpha:T@ x:T[!] incx)
    legacy TABLE                                 its `_v2` functions as BLAS spells them
    unversioned TABLE                            its `_v2` functions without that ending
    | type, bind(c) :: ...                       Fortran, as it stands

A line that starts with a blank continues the last one. A function's row has its result, its name,
perhaps `=symbol` for its name in C, and its parameters. `in NAME...` adds it to generics. A call
goes to `pyf_symbol`. The runtime defines that if the table has no library or the row starts with
`own`; otherwise it is a generated stub, which asks for a GPU unless the row starts with `anywhere`.

Braces make a function for each of real(4), real(8), complex(4) and complex(8), less those left
empty. `T` is then that type, and `R` the real type of its kind. `?` after a name makes the argument
optional. Numbers that are passed by value or are optional are converted as a C prototype would
convert them, unless their type ends in `!`. The other endings pass an address:

    &    of a scalar                             []   of data of any rank, or a C_DEVPTR's
    @    likewise, on the host or the device     [~]  likewise, of any type of that kind
    [*]  of host data                            [!]  of device data
    *    of a pointer, which C sets              [@]  of an array that lies where `@` does
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ftn.support.paths import RUNTIME_DIR

DIRECTORY = RUNTIME_DIR / "modules" / "cuda"

# The letters by which BLAS names each option, in the order of cuBLAS's constants.
BLAS_OPTIONS = {"operation": "NTC", "fill": "LU", "diagonal": "NU", "side": "LR"}

# The Fortran and the C of each type. Any other name is that of a derived type.
TYPES = {
    "int": ("integer(4)", "int32_t"),
    "int64": ("integer(8)", "int64_t"),
    "float": ("real(4)", "float"),
    "double": ("real(8)", "double"),
    "complex4": ("complex(4)", "float _Complex"),
    "complex8": ("complex(8)", "double _Complex"),
    "char": ("character", "char"),
    "void": ("type(*)", "void"),
    "any": ("type(*), dimension(..)", "void *"),  # by descriptor
    "text": ("character(*)", "void *"),  # likewise
    "procedure": ("external", "void *"),
}
TYPES |= dict.fromkeys(BLAS_OPTIONS, TYPES["int"])
_ELEMENTS = ("float", "double", "complex4", "complex8")
_ROW = r"(?:(own|anywhere) )?(\S+) ([^\s=]+)(?:=(\S+))? \((.*)\)(?: in (.+))?"
_KEYS = ("library", "header", "use", "prefix", "handles", "pointer_mode")


class Parameter(NamedTuple):
    name: str
    type: str
    form: str  # what follows the type
    optional: bool


class Function(NamedTuple):
    name: str
    symbol: str  # empty for an external procedure of Fortran's
    result: str
    parameters: list[Parameter]
    generics: list[str]
    is_own: bool
    needs_gpu: bool = False
    wraps: "Function | None" = None  # of a legacy routine


class Table:
    def __init__(self, name: str) -> None:
        self.name = name
        self.words: dict[str, list[str]] = {key: [] for key in _KEYS}
        self.constants: dict[str, int] = {}
        self.enumerations: dict[str, dict[str, int]] = {}
        self.fortran: list[str] = []
        self.functions: list[Function] = []
        self.synonyms: dict[str, str] = {}
        self._types: dict[str, str] = {}
        text = re.sub(r"(?m)^#.*\n", "", (DIRECTORY / f"{name}.table").read_text())
        for line in re.sub(r"\n +", " ", text).splitlines():
            self._read(line)

    def _read(self, line: str) -> None:
        key, _, rest = line.partition(" ")
        type, _, names = rest.partition(":")
        if key in self.words:
            self.words[key] += rest.split()
        elif key == "|":
            self.fortran.append(rest)
        elif key == "constants":
            self.constants |= _numbered(rest)
        elif key == "enumeration":
            self.enumerations[type] = dict(_numbered(names))
        elif key == "parameters":
            self._types |= dict.fromkeys(names.split(), type)
        elif key == "legacy":
            self.functions += [each for v2 in _versioned(rest) for each in _as_blas(v2)]
        elif key == "unversioned":
            self.synonyms |= {v2.name.removesuffix("_v2"): v2.name for v2 in _versioned(rest)}
        elif line:
            self.functions += [self._function(*each) for each in _expanded(line)]

    def _function(self, row: str, letters: dict[str, str]) -> Function:
        found = re.fullmatch(_ROW, row)
        assert found, row
        mark, result, name, symbol, listed, generics = found.groups("")
        parameters = []
        for word in listed.split():
            label, _, spelt = word.partition(":")
            dummy = label.rstrip("?")
            type, form = re.findall(r"(\w+)(.*)", spelt or self._types[dummy])[0]
            parameters.append(Parameter(dummy, letters.get(type, type), form, label != dummy))
        has_library = bool(self.words["library"])
        names = generics.split() or [name] * has_library  # so that programs may extend it
        is_own = mark == "own" or not has_library
        result = letters.get(result, result)
        return Function(name, symbol or name, result, parameters, names, is_own, not mark)


def _numbered(words: str) -> Iterator[tuple[str, int]]:
    value = -1
    for name, _, given in (word.partition("=") for word in words.split()):
        value = int(given, 0) if given else value + 1
        yield name, value


def _expanded(row: str) -> Iterator[tuple[str, dict[str, str]]]:
    pieces = re.split(r"\{(.*?)\}", row)
    if len(pieces) == 1:
        yield row, {}
        return
    for index, type in enumerate(_ELEMENTS):
        chosen = [each.split(",")[index] if n % 2 else each for n, each in enumerate(pieces)]
        if chosen[1]:
            yield "".join(chosen), {"T": type, "R": _ELEMENTS[index % 2]}


def _versioned(table: str) -> list[Function]:
    return [each for each in Table(table).functions if each.name.endswith("_v2")]


def _as_blas(v2: Function) -> Iterator[Function]:
    """For cublasDdot_v2, cublasDdot and the host's ddot, which together make the generic ddot.

    They have no handle, take letters for options, and give `result` as their value. Where cuBLAS
    has a separate matrix for the product, as in trmm, they work in place."""
    name = v2.name.removesuffix("_v2")
    blas = name.removeprefix("cublas").lower()
    dropped = ("h", "result", *("c", "ldc") * blas.endswith("trmm"))
    result = next((each.type for each in v2.parameters if each.name == "result"), "void")
    parameters = [
        each._replace(type="char", form="&") if each.type in BLAS_OPTIONS else each
        for each in v2.parameters
        if each.name not in dropped
    ]
    legacy = Function(name, f"legacy_{name}", result, parameters, [blas], False, wraps=v2)
    if all("@" in each.form for each in parameters):  # only its scalars can choose, as in rotg
        yield legacy._replace(generics=[name])
        parameters = [each._replace(form="[!]") for each in parameters]
        legacy = legacy._replace(name=f"{name}_device", parameters=parameters)
    yield legacy
    on_host = [each._replace(form="[*]" if "[" in each.form else "&") for each in parameters]
    yield Function(blas, "", result, on_host, [blas], True)


def all_tables() -> list[Table]:
    return [Table(path.stem) for path in sorted(DIRECTORY.glob("*.table"))]
