"""The `%%fortran` cell."""

import re
import sys
from collections import defaultdict
from html import escape
from typing import Any, NamedTuple

from pyflang import cache, loading
from pyflang.binding import interface
from pyflang.binding.errors import FortranStop

# These only choose which earlier cells to build against; the compiler has the last word.
_USES = re.compile(r"(?:^|;)\s*(?:use\b(?:[^\n:!]*::)?|submodule\s*\()\s*(\w+)", re.I | re.M)
_DEFINES = re.compile(r"(?:^|;)\s*module\s+(\w+)\s*(?:$|[;!])", re.I | re.M)

_NOTE_STYLE = "margin:0 0 0.4em 3em;padding:0 0.5em;border-left:3px solid #4a90d9;opacity:0.8"


class _Cell(NamedTuple):
    text: str
    flags: list[str]
    loaded: loading.Loaded
    bases: list["_Cell"]  # all that it rests on, each before those that rest on it


def explanation_html(text: str, path: str, explanation: str) -> str:
    """The cell's lines, each followed by what --explain says of it."""
    notes: defaultdict[int, list[str]] = defaultdict(list)
    number = 0
    for line in explanation.splitlines():
        if match := re.match(rf"{re.escape(path)}:(\d+): (.*)", line):
            number, line = int(match[1]), match[2]
        elif not line.startswith(" "):
            continue
        notes[number].append(line)
    parts = []
    for number, line in enumerate(text.rstrip().split("\n")[1:], 2):
        parts.append(f'<pre style="margin:0">{number:4}  {escape(line)}</pre>')
        if said := "\n".join(notes[number]):
            parts.append(f'<pre style="{_NOTE_STYLE}">{escape(said)}</pre>')
    return f"<div>{''.join(parts)}</div>"


class Cells:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._by_module: dict[str, _Cell] = {}

    def run(self, line: str, text: str) -> None:
        """Compiles the cell with the flags on this line, as in `%%fortran -O3 -fopenmp`.

        Its modules and external procedures become variables, and its program is run.
        """
        text = f"\n{text}"  # so that messages count lines as the cell does
        cell = self._load(text, loading.split_flags(line))
        build, library = cell.loaded.build, cell.loaded.library
        path = cache.source_file(text, "cell.f90")
        sys.stderr.write(build.warnings.replace(path, "cell"))
        if build.output:
            shown = {"text/html": explanation_html(text, path, build.output)}
            self._shell.display_pub.publish(
                shown | {"text/plain": build.output.replace(path, "cell")}
            )
        self._define(cell)
        if library.spec.program is not None:
            try:
                getattr(library.root, library.spec.program)()
            except FortranStop as stop:
                if stop.is_error or (isinstance(stop.code, int) and stop.code):
                    raise
                if stop.code:
                    print(f"STOP {stop.code}", file=sys.stderr)

    def _load(self, text: str, flags: list[str]) -> _Cell:
        own = {name.lower() for name in _DEFINES.findall(text)}
        bases: dict[int, _Cell] = {}
        for name in map(str.lower, _USES.findall(text)):
            if name not in own and (used := self._by_module.get(name)):
                bases |= {id(each): each for each in (*used.bases, used)}
        loaded, path = [each.loaded for each in bases.values()], cache.source_file(text, "cell.f90")
        try:
            build = cache.build([path], flags, [each.build.directory for each in loaded])
        except cache.CompileError as error:
            raise cache.CompileError(str(error).replace(path, "cell")) from None
        return _Cell(text, flags, loading.load(build, loaded), list(bases.values()))

    def _define(self, cell: _Cell) -> None:
        """The cells that used an earlier version of its modules are built again."""
        spec, root = cell.loaded.library.spec, cell.loaded.library.root
        from pyflang.binding.procedures import python_name  # it needs the extension module

        for name, member in spec.root.members.items():
            if name != spec.program and not isinstance(member, interface.External):
                self._shell.user_ns[python_name(name, spec.root.members)] = getattr(root, name)
        replaced = [self._by_module.pop(name) for name in spec.modules if name in self._by_module]
        self._by_module |= dict.fromkeys(spec.modules, cell)
        for name in list(self._by_module):
            user = self._by_module[name]
            if any(base is old for base in user.bases for old in replaced):
                try:
                    self._define(self._load(user.text, user.flags))
                except cache.CompileError as error:
                    print(f"'{name}' still uses the old code:\n{error}", file=sys.stderr)
