"""The intrinsic modules: Fortran sources in the runtime, analyzed once for each user."""

import os

from ftn import parser, semantics
from ftn.semantics import tree
from ftn.semantics.modules import files
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.options import Options
from ftn.support.paths import RUNTIME_DIR
from ftn.support.source import Location

_SOURCES = RUNTIME_DIR / "modules"


def available() -> list[str]:
    return [path.stem for path in _SOURCES.glob("*.f90")]


def exists(name: str) -> bool:
    return os.path.isfile(_SOURCES / f"{name}.f90")


def add_procedures(scope: tree.Scope, loc: Location) -> None:
    """Add the procedures that the compiler implements as it does the intrinsic ones."""
    from ftn.semantics.intrinsics import MODULE_PROCEDURES

    for name in MODULE_PROCEDURES.get(scope.name, ()):
        scope.names[name] = tree.IntrinsicName(name, loc, scope=scope)
        scope.access[name] = True


def compiled(name: str, loc: Location) -> bytes:
    """The content of the module's file."""
    return _compile(name, loc)


def _compile(name: str, loc: Location) -> bytes:
    options = Options(include_dirs=[str(_SOURCES), str(RUNTIME_DIR / "include")])
    diagnostics = Diagnostics()
    program = parser.parse_file(str(_SOURCES / f"{name}.f90"), options, diagnostics)
    unit = semantics.analyze(program, options, diagnostics)
    if diagnostics.has_errors:
        notes = [(item.loc, item.message) for item in diagnostics.items]
        raise CompileError(loc, f"the installed source of module '{name}' is damaged", notes)
    return unit.module_files[files.file_name(name)]
