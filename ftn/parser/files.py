"""Parses or preprocesses one source file."""

from collections.abc import Iterable
from dataclasses import replace

from ftn.parser import tree
from ftn.parser.program import parse_units
from ftn.parser.text import preprocessor
from ftn.parser.text.prescanner import prescan
from ftn.parser.text.sources import Line, Sources, source_file
from ftn.support.diagnostics import CompileError, Diagnostics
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


def parse_fragment(text: str, loc: Location, options: Options) -> tree.Expr:
    """An expression that stood inside a string or a FORMAT at `loc`."""
    diagnostics = Diagnostics()
    source = f"x = ({text.replace(' ', '')})\nend\n"
    options = replace(options, fixed_form=False, preprocess=False)
    units = parse_text("format.f90", source, options, diagnostics).units
    if diagnostics.has_errors or not isinstance(units[0].body[0], tree.Assignment):
        raise CompileError(loc, f"'{text}' is not an expression")
    value = units[0].body[0].value
    for node in tree.walk(value):
        node.loc = loc
    return value
