"""The intrinsic modules: Fortran sources or tables in the runtime, analyzed once for each user."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from ftn.parser.files import parse_file, parse_text
from ftn.parser.tree import Program
from ftn.semantics import names, tree
from ftn.semantics.intrinsics import catalog
from ftn.semantics.modules import files, table_source
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.files import cache_directory, write_atomically
from ftn.support.options import Options
from ftn.support.paths import RUNTIME_DIR
from ftn.support.source import Location
from ftn.targets import architecture

Analyze = Callable[[Program, Options, Diagnostics], tree.Unit]

_SOURCES = RUNTIME_DIR / "modules"
_WIDE_KINDS = {"real_kinds", "real128"} | {
    f"c_{type}{suffix}" for type in ("long_double", "float128") for suffix in ("", "_complex")
}
_TABLES = _SOURCES / "cuda"


def available() -> list[str]:
    return [path.stem for path in (*_SOURCES.glob("*.f90"), *_TABLES.glob("*.table"))]


def exists(name: str) -> bool:
    return os.path.isfile(_SOURCES / f"{name}.f90") or os.path.isfile(_TABLES / f"{name}.table")


def add_procedures(scope: tree.Scope, loc: Location) -> None:
    """Add the procedures that the compiler implements as it does the intrinsic ones."""
    for name in catalog.MODULE_PROCEDURES.get(scope.name, ()):
        scope.names[name] = tree.IntrinsicName(name, loc, scope=scope)
        scope.access[name] = True


def adopt_default_integer(scope: tree.Scope, default: tree.Type) -> None:
    """The standard modules' constants are default integers, whatever kind the options make that.
    Their files are the same for every kind, so that objects with different ones still mix."""
    if default == tree.INTEGER4 or not scope.name.startswith("iso_"):
        return
    for name in list(scope.pending):
        symbol = names.declared_in(scope, name)
        if isinstance(symbol, tree.Variable) and symbol.init and symbol.type == tree.INTEGER4:
            symbol.type = symbol.init.type = default


def hide_missing_reals(scope: tree.Scope) -> None:
    """Where the options take away the wide kinds, no constant of a standard module names them."""
    kinds = tree.kinds_of(tree.Category.REAL)
    if kinds == architecture().real_kinds or not scope.name.startswith("iso_"):
        return
    for name in scope.pending.keys() & _WIDE_KINDS:
        symbol = names.declared_in(scope, name)
        assert isinstance(symbol, tree.Variable) and isinstance(symbol.init, tree.Constant)
        if name == "real_kinds":
            assert symbol.array is not None
            symbol.init.value, symbol.init.shape = list(kinds), (len(kinds),)
            symbol.array.upper = [tree.integer_constant(len(kinds), symbol.loc)]
        else:
            symbol.init.value = -3 if "long_double" in name else -1


def compiled(name: str, loc: Location, analyze: Analyze) -> bytes:
    """The content of the module's file."""
    path = Path(cache_directory(), f"{name}-{architecture().name}-{_fingerprint()}.mod")
    with suppress(OSError):
        content = path.read_bytes()
        if files.is_intact(content):
            return content
    content = _compile(name, loc, analyze)
    with suppress(OSError):  # it only saves time
        write_atomically(str(path), content)
    return content


@cache
def _fingerprint() -> str:
    """Of the modules' sources and the code that decides what their files hold."""
    code = Path(__file__).parents[1]
    paths = [*_SOURCES.iterdir(), *_TABLES.iterdir(), *(RUNTIME_DIR / "include").glob("*_lib.h")]
    paths += [
        *code.glob("tree/*.py"),
        *code.glob("modules/*.py"),
        *code.glob("declarations/**/*.py"),
    ]
    stamps = sorted((str(path), (s := path.stat()).st_size, s.st_mtime_ns) for path in paths)
    return files.digest_of(repr(stamps).encode())


def _compile(name: str, loc: Location, analyze: Analyze) -> bytes:
    options = Options(include_dirs=[str(_SOURCES), str(RUNTIME_DIR / "include")], cuda=True)
    diagnostics = Diagnostics()
    if (source := _SOURCES / f"{name}.f90").exists():
        program = parse_file(str(source), options, diagnostics)
    else:
        program = parse_text(source.name, table_source.source_of(name), options, diagnostics)
    unit = analyze(program, options, diagnostics)
    if diagnostics.has_errors:
        notes = [(item.loc, item.message) for item in diagnostics.items]
        raise CompileError(loc, f"the installed source of module '{name}' is damaged", notes)
    return unit.module_files[files.file_name(name)]
