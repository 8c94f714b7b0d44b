"""What one command line asks for."""

import os
from collections.abc import Callable
from dataclasses import field
from enum import Enum

from ftn.support.diagnostics import Diagnostic
from ftn.support.options import Options
from ftn.support.records import record
from ftn.support.warnings import WarningChoices

_FORTRAN_SUFFIXES = {
    ".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"
}  # fmt: skip
_C_SUFFIXES = {".c", ".i", ".s", ".S", ".cc", ".cpp", ".cxx", ".C"}


class DriverError(Exception):
    """A fault that has no source line. It is reported in one line."""


class Goal(Enum):
    """Where compilation stops. Of several on one command line, the first here wins."""

    PREPROCESSED = "-E"
    SYNTAX = "-fsyntax-only"
    IR = "-emit-ir"
    LLVM = "-emit-llvm"
    PTX = "-emit-ptx"
    ASSEMBLY = "-S"
    OBJECT = "-c"
    EXECUTABLE = ""


class Language(Enum):
    FORTRAN = "Fortran"
    C = "C"
    LINKER = "linker input"


@record
class Input:
    path: str
    language: Language

    @property
    def stem(self) -> str:
        return os.path.splitext(os.path.basename(self.path))[0]


def language_of(path: str) -> Language:
    suffix = os.path.splitext(path)[1]
    if suffix.lower() in _FORTRAN_SUFFIXES or path == "-":
        return Language.FORTRAN
    return Language.C if suffix in _C_SUFFIXES else Language.LINKER


@record
class Targets:
    """What nvfortran's flags say of offloading."""

    # `acc`, `mp` and `stdpar`, if they are on, each with the places that its flag names.
    models: dict[str, set[str]] = field(default_factory=dict)
    default: set[str] = field(default_factory=set)
    capabilities: list[str] = field(default_factory=list)
    memory: str | None = None


@record
class Invocation:
    options: Options = field(default_factory=Options)
    # Files and linker flags in their order, which matters to the linker.
    items: list[Input | str] = field(default_factory=list)
    goals: set[Goal] = field(default_factory=set)
    output: str | None = None
    forced_language: Language | None = None
    last_pass: str | None = None
    # Defined (to a text) or undefined (None), over the predefined ones.
    macros: dict[str, str | None] = field(default_factory=dict)
    c_flags: list[str] = field(default_factory=list)
    query: str | None = None
    list_macros: bool = False
    line_markers: bool = True
    cpu_flag: str | None = None  # the value of -mcpu
    level_given: bool = False
    double_stays_8: bool = False
    verbose: bool = False
    lto: bool | None = None  # None unless -flto or -fno-lto is given
    stops_at_ir: bool = False  # the link step will make the sources' code

    as_nvfortran: bool = False
    targets: Targets = field(default_factory=Targets)
    prefers_native: bool = False
    links_cxx: bool = False
    cuda_libraries: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # warnings about the command line

    explanation: str | None = None
    show_warnings: bool = True
    warnings: WarningChoices = field(default_factory=WarningChoices)
    most_errors: int = 100
    colour: bool | None = None
    diagnostics_format: str = "text"
    render: Callable[[Diagnostic], str] | None = None  # in place of the usual text

    write_dependencies: bool = False
    only_dependencies: bool = False
    dependency_file: str | None = None
    dependency_targets: list[str] = field(default_factory=list)
    phony_dependencies: bool = False

    @property
    def goal(self) -> Goal:
        return next((goal for goal in Goal if goal in self.goals), Goal.EXECUTABLE)

    @property
    def inputs(self) -> list[Input]:
        return [item for item in self.items if isinstance(item, Input)]
