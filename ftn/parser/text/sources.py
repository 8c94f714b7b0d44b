"""The files of one compilation, their lines, and where each character came from."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.options import Options
from ftn.support.paths import RUNTIME_DIR
from ftn.support.source import Location, SourceFile

MAX_INCLUDE_DEPTH = 100

# A place packs a file's number, a line and a column into one integer, so that the places of an
# unchanged line are a `range`, which costs nothing to make or to slice.
LINE_SHIFT, FILE_SHIFT = 28, 56
FIELD_MASK = (1 << LINE_SHIFT) - 1

_FIXED_SUFFIXES = (".f", ".for", ".ftn", ".fpp", ".f77")
_LINE_MARKER = r'\s*#\s*(?:line\s+)?(\d{1,8})(?:\s+"(.*)"[\s\d]*)?\s*$'


class Line(NamedTuple):
    """`places` has an entry for each character and one for the end."""

    text: str
    places: Sequence[int]


class Sources:
    """Reads and finds files, and turns places back into locations."""

    def __init__(self, path: str, options: Options, diagnostics: Diagnostics) -> None:
        self.options = options
        self.diagnostics = diagnostics
        self.files: list[SourceFile] = []
        self.hints: list[tuple[int, str]] = []  # the place and text of each `!dir$` line, in order
        suffix = os.path.splitext(path)[1]
        self.fixed_form = suffix.lower() in _FIXED_SUFFIXES
        self.preprocessed = suffix[1:2] == "F" or suffix in (".fpp", ".CUF")
        if options.fixed_form is not None:
            self.fixed_form = options.fixed_form
        if options.preprocess is not None:
            self.preprocessed = options.preprocess

    def locate(self, place: int, length: int = 1) -> Location:
        file = self.files[place >> FILE_SHIFT]
        return Location(file, place >> LINE_SHIFT & FIELD_MASK, place & FIELD_MASK, length)

    def read(self, path: str, included_from: Location | None = None) -> SourceFile:
        with open(path, encoding="latin-1") as stream:
            return source_file(path, stream.read(), included_from)

    def include(self, name: str, loc: Location) -> SourceFile:
        """The file that the INCLUDE or #include at `loc` names."""
        name = os.fsdecode(name.encode("latin-1"))
        includers = [loc.file]
        while includers[-1].included_from:
            includers.append(includers[-1].included_from.file)
        if len(includers) > MAX_INCLUDE_DEPTH:
            raise CompileError(loc, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        nearby = [os.path.dirname(file.path) for file in includers]
        for directory in (*nearby, *self.options.include_dirs, str(RUNTIME_DIR / "modules")):
            path = os.path.join(directory, name)
            if os.path.isfile(path):
                if path not in self.options.files_read:
                    self.options.files_read.append(path)
                try:
                    return self.read(path, loc)
                except OSError as error:
                    raise CompileError(loc, f"cannot read '{path}': {error.strerror}") from None
        raise CompileError(loc, f"cannot find the include file '{name}'; add its directory with -I")

    def lines(self, file: SourceFile) -> Iterator[Line]:
        """The lines of `file`, renumbered by the `# 12 "name"` markers among them."""
        if file.lines[0].startswith(("\xff\xfe", "\xfe\xff")):
            raise CompileError(Location(file, 1, 1), "this file is UTF-16; save it as UTF-8")
        origin = self._number(file)
        number = 0
        for text in file.lines:
            if "#" in text and text.find("#") != 5 and (marker := re.match(_LINE_MARKER, text)):
                number = max(int(marker[1]), 1) - 1
                if marker[2] is not None:
                    origin = self._number(self._original(marker[2], file))
                continue
            number += 1
            first = origin + (number << LINE_SHIFT) + 1
            yield Line(text, range(first, first + len(text) + 1))

    def _number(self, file: SourceFile) -> int:
        self.files.append(file)
        return len(self.files) - 1 << FILE_SHIFT

    def _original(self, quoted: str, preprocessed: SourceFile) -> SourceFile:
        """The file that a line marker names, with its text if that is still there to quote."""
        path = os.fsdecode(re.sub(r"\\(.)", r"\1", quoted).encode("latin-1"))
        for file in self.files:
            if file.path == path:
                return file
        if os.path.isfile(path) and os.access(path, os.R_OK):
            return self.read(path, preprocessed.included_from)
        return SourceFile(path, [], preprocessed.included_from)


def source_file(path: str, text: str, included_from: Location | None = None) -> SourceFile:
    lines = text.removeprefix("\xef\xbb\xbf").removesuffix("\n").split("\n")
    return SourceFile(path, lines, included_from)
