"""Intrinsic modules that are written as tables of C functions: `runtime/modules/cuda/*.table`.

    library libcublas.so.13 libcublas.so.12      its functions are loaded from the first that exists
    header cublas_v2.h                           which the tests compare the table with
    use iso_c_binding
    handles cublasHandle                         types that hold one address
    constants CUBLAS_OP_N=0 CUBLAS_OP_T          each without a value follows the one before
    parameters int: n incx                       the type of every parameter with such a name
    parameters T[]: x
    int cublas{S,D,C,Z}scal_v2 (h:cublasHandle n alpha:T& x incx)
    | type, bind(c) :: ...                       Fortran, as it stands

A line that starts with a blank continues the last one. A function's row has its result, its name,
perhaps `=symbol` for its name in C, and its parameters. `in NAME...` adds it to generics. Unless
the table has a library, or if the row starts with `own`, the runtime defines it as `pyf_symbol`.

Braces make a function for each of real(4), real(8), complex(4) and complex(8), less those left
empty. `T` is then that type, and `R` the real type of its kind. A type may end in `&` for a scalar
by reference, `[]` for device data of any rank, `[!]` if host data must not match, or `[*]` for host
data. `?` after a name makes the argument optional. Numbers that are passed by value or are optional
are converted as a C prototype would convert them, unless their type ends in `!`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ftn.support.paths import RUNTIME_DIR

DIRECTORY = RUNTIME_DIR / "modules" / "cuda"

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
_ELEMENTS = ("float", "double", "complex4", "complex8")
_NUMBERS = ("int", "int64", "float", "double")
_ROW = r"(own )?(\S+) ([^\s=]+)(?:=(\S+))? \((.*)\)(?: in (.+))?"
_TEXT_LENGTH = 256


class Parameter(NamedTuple):
    name: str
    type: str
    form: str  # what follows the type
    optional: bool


class Function(NamedTuple):
    name: str
    symbol: str
    result: str
    parameters: list[Parameter]
    generics: list[str]
    is_own: bool


class Table:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.words: dict[str, list[str]] = {
            key: [] for key in ("library", "header", "use", "handles")
        }
        self.constants: dict[str, int] = {}
        self.fortran: list[str] = []
        self.functions: list[Function] = []
        self._types: dict[str, str] = {}
        text = re.sub(r"(?m)^#.*\n", "", path.read_text())
        for line in re.sub(r"\n +", " ", text).splitlines():
            self._read(line)

    def _read(self, line: str) -> None:
        key, _, rest = line.partition(" ")
        if key in self.words:
            self.words[key] += rest.split()
        elif key == "|":
            self.fortran.append(rest)
        elif key == "constants":
            value = -1
            for name, _, given in (word.partition("=") for word in rest.split()):
                value = self.constants[name] = int(given, 0) if given else value + 1
        elif key == "parameters":
            type, names = rest.split(":")
            self._types |= dict.fromkeys(names.split(), type)
        elif line:
            self.functions += [self._function(*each) for each in _expanded(line)]

    def _function(self, row: str, letters: dict[str, str]) -> Function:
        found = re.fullmatch(_ROW, row)
        assert found, row
        own, result, name, symbol, listed, generics = found.groups("")
        parameters = []
        for word in listed.split():
            label, _, spelt = word.partition(":")
            dummy = label.rstrip("?")
            type, form = re.findall(r"(\w+)(.*)", spelt or self._types[dummy])[0]
            parameters.append(Parameter(dummy, letters.get(type, type), form, label != dummy))
        is_own = bool(own) or not self.words["library"]
        result = letters.get(result, result)
        return Function(name, symbol or name, result, parameters, generics.split(), is_own)


def _expanded(row: str) -> Iterator[tuple[str, dict[str, str]]]:
    pieces = re.split(r"\{(.*?)\}", row)
    if len(pieces) == 1:
        yield row, {}
        return
    for index, type in enumerate(_ELEMENTS):
        chosen = [each.split(",")[index] if n % 2 else each for n, each in enumerate(pieces)]
        if chosen[1]:
            yield "".join(chosen), {"T": type, "R": _ELEMENTS[index % 2]}


def all_tables() -> list[Table]:
    return [Table(path) for path in sorted(DIRECTORY.glob("*.table"))]


def _spelling(type: str) -> str:
    return TYPES[type][0] if type in TYPES else f"type({type})"


def _declaration(parameter: Parameter) -> Iterator[str]:
    name, type, form, optional = parameter
    attributes, ignored = [_spelling(type), *["optional"] * optional], ""
    if form.startswith("["):
        attributes += ["dimension(*)", *["device"] * (form != "[*]")]
        ignored = "tkrdv" if type == "void" else "rd" if form == "[]" else "r"
    elif type == "any":
        ignored = "dc"
    elif form == "&":
        ignored = "d"
    elif type not in ("text", "procedure"):
        attributes.append("intent(in)" if optional else "value")
        ignored = "kv" if type in _NUMBERS and not form else ""
    yield f"{', '.join(attributes)} :: {name}"
    if ignored:
        yield f"!dir$ ignore_tkr ({ignored}) {name}"


def _interface(function: Function, name: str) -> Iterator[str]:
    """A function that gives text cannot be BIND(C), so its own name is what C sees."""
    dummies = ", &\n".join(each.name for each in function.parameters)
    kind = "subroutine" if function.result == "void" else "function"
    binding = f'bind(c, name="pyf_{function.symbol}")' * (function.result != "text")
    yield f"{kind} {name}({dummies}) &\n{binding}" if binding else f"{kind} {name}({dummies})"
    yield "import"
    for parameter in function.parameters:
        yield from _declaration(parameter)
    if function.result == "text":
        yield f"character({_TEXT_LENGTH}) :: {name}"
    elif kind == "function":
        yield f"{_spelling(function.result)} :: {name}"
    yield f"end {kind}"


def _lines(table: Table) -> Iterator[str]:
    yield f"module {table.name}"
    yield from (f"use, intrinsic :: {name}" for name in table.words["use"])
    yield "implicit none"
    for name, value in table.constants.items():
        yield f"integer(4), parameter :: {name} = {value}"
    for name in table.words["handles"]:
        yield f"type, bind(c) :: {name}\ntype(c_ptr) :: handle\nend type"
    yield from table.fortran
    generics: dict[str, list[str]] = {}
    yield "interface"
    for function in table.functions:
        name, names = function.name, function.generics
        if function.result == "text":
            name, names = f"pyf_{function.symbol}", [name]
        yield from _interface(function, name)
        for generic in names:
            generics.setdefault(generic, []).append(name)
    yield "end interface"
    for generic, specifics in generics.items():
        yield f"interface {generic}"
        yield from (f"procedure {name}" for name in specifics)
        yield "end interface"
    yield "end module\n"


def source_of(name: str) -> str:
    return "\n".join(_lines(Table(DIRECTORY / f"{name}.table")))
