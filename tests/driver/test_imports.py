"""The shape of the compiler's imports. `lint-imports` checks its layers."""

import ast
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

from ftn.driver.startup.deferred_imports import DEFERRED

ROOT = Path(__file__).parents[2]
LARGEST_CYCLE = 12


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


SOURCES = {module_name(path): ast.parse(path.read_text()) for path in ROOT.glob("ftn/**/*.py")}


def import_statements(node):
    return [each for each in ast.walk(node) if isinstance(each, ast.Import | ast.ImportFrom)]


def imported_by(name):
    """Every import counts, wherever it stands, and so does each package on the way to a module."""
    dotted = []
    for statement in import_statements(SOURCES[name]):
        assert not getattr(statement, "level", 0), f"{name} has a relative import"
        prefix = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
        dotted += [(prefix + alias.name).split(".") for alias in statement.names]
    reached = {".".join(parts[: n + 1]) for parts in dotted for n in range(len(parts))}
    return reached & SOURCES.keys()


def reachable(start, graph):
    seen, pending = set(), [start]
    while pending:
        new = graph[pending.pop()] - seen
        seen |= new
        pending += new
    return seen


def test_cycles_of_imports_are_small():
    graph = {name: imported_by(name) for name in SOURCES}
    reach = {name: reachable(name, graph) for name in graph}
    cycles = [sorted(other for other in reach[name] if name in reach[other]) for name in graph]
    largest = max(cycles, key=len)
    assert len(largest) <= LARGEST_CYCLE, largest


def test_the_stages_import_at_the_top_of_each_file():
    inside_functions = [
        f"{name}:{statement.lineno}"
        for name, source in SOURCES.items()
        if name.startswith(("ftn.semantics", "ftn.lower", "ftn.codegen"))
        for function in ast.walk(source)
        if isinstance(function, ast.FunctionDef)
        for statement in import_statements(function)
    ]
    assert inside_functions == [], "to load a module late, list it in DEFERRED"


def test_deferred_modules_exist_and_are_not_our_packages():
    for name in (name for names in DEFERRED.values() for name in names):
        spec = importlib.util.find_spec(name)
        assert spec is not None, name
        assert not (name.startswith("ftn.") and spec.submodule_search_locations), name


def test_a_plain_program_loads_no_deferred_module(tmp_path):
    """One `from module import name` in the wrong place would load it for every file."""
    (tmp_path / "a.f90").write_text("end\n")
    command = [sys.executable, "-v", "-m", "ftn", "-c", tmp_path / "a.f90", "-o", tmp_path / "a.o"]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    loaded = set(re.findall(r"^import '(ftn[\w.]*)'", log, re.MULTILINE))
    assert "ftn.lower.dispatch" in loaded
    assert not loaded & {name for names in DEFERRED.values() for name in names}
