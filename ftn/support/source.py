"""Source files and positions in them."""

import os
from typing import NamedTuple


class SourceFile:
    """A file as the user wrote it, kept so that diagnostics can quote it.

    Text is decoded as Latin-1 everywhere in the compiler: one character is one byte, so string
    literals reach the program unchanged whatever their encoding.
    """

    __slots__ = ("included_from", "lines", "path")

    def __init__(
        self, path: str, lines: list[str], included_from: "Location | None" = None
    ) -> None:
        self.path = path
        self.lines = lines
        self.included_from = included_from


class Location(NamedTuple):
    """`length` characters that start at a line and column, both counted from 1."""

    file: SourceFile
    line: int
    column: int
    length: int = 1

    def __str__(self) -> str:
        return f"{self.file.path}:{self.line}:{self.column}"


class InlinedFile(SourceFile):
    """The file of a procedure's code, once that stands in the place of a `call`."""

    __slots__ = ("call", "heading", "procedure")

    def __init__(self, file: SourceFile, procedure: str, heading: Location, call: Location) -> None:
        super().__init__(file.path, file.lines, file.included_from)
        self.procedure = procedure
        self.heading = heading
        self.call = call


NOWHERE = Location(SourceFile("<compiler>", []), 0, 0)


def as_source_text(text: str) -> str:
    """A path or a word of the command line as a source file would hold it, a character a byte."""
    return os.fsencode(text).decode("latin-1")
