"""Parses or preprocesses one source file."""

from collections.abc import Iterable

from ftn.parser import tree
from ftn.parser.program import parse_units
from ftn.parser.text import preprocessor
from ftn.parser.text.prescanner import prescan
from ftn.parser.text.sources import Line, Sources, source_file
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.source import Location, SourceFile


def parse_file(path: str, options: Options, diagnostics: Diagnostics) -> tree.Program:
    """Mistakes go to `diagnostics`; a file that cannot be read raises OSError."""
    sources = Sources(path, options, diagnostics)
    return _parse(sources, sources.read(path))


def parse_text(name: str, text: str, options: Options, diagnostics: Diagnostics) -> tree.Program:
    """Parse `text` as if it were the file `name`."""
    return _parse(Sources(name, options, diagnostics), source_file(name, text))


def preprocess_file(path: str, options: Options, diagnostics: Diagnostics) -> str:
    """The text that `-E` prints, one character to a byte."""
    sources = Sources(path, options, diagnostics)
    file = sources.read(path)
    with diagnostics.recovering():
        return preprocessor.as_text(sources, file, preprocessor.Preprocessor(sources).lines(file))
    return ""


def _parse(sources: Sources, file: SourceFile) -> tree.Program:
    units = []
    with sources.diagnostics.recovering():
        units = parse_units(prescan(sources, _lines(sources, file)), sources.diagnostics)
    return tree.Program(Location(file, 1, 1), units, [file.path, *sources.options.files_read])


def _lines(sources: Sources, file: SourceFile) -> Iterable[Line]:
    if not sources.preprocessed:
        return sources.lines(file)
    return preprocessor.Preprocessor(sources).lines(file)
