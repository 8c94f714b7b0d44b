"""An explanation as notes on the lines of the source, for a terminal or a page to show."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ftn.driver.explain import output
from ftn.driver.explain.facts import ConstructRow, KernelRow, LoopRow, ProcedureRows
from ftn.driver.report import readable
from ftn.support.source import SourceFile

Tone = Literal["plain", "good", "bad"]
# So that no source can move a terminal's cursor.
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160)), " ")


class Note(NamedTuple):
    tone: Tone
    text: str
    table: Sequence[Sequence[str]] = ()  # under `output.HEADINGS`


class Listing(NamedTuple):
    path: str
    lines: list[str]
    notes: dict[int, list[Note]]  # by line, from 1


def listings(procedures: Sequence[ProcedureRows]) -> list[Listing]:
    """One for each file that has something to explain: the source, and those that it includes."""
    found: dict[str, Listing] = {}
    for row in (row for procedure in procedures for row in procedure.rows):
        file = row.loc.file
        if file.path not in found:
            found[file.path] = Listing(printable(file.path), _lines(file), {})
        found[file.path].notes.setdefault(row.loc.line, []).extend(_notes(row))
    return list(found.values())


def printable(path: str) -> str:
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "replace").translate(_CONTROLS)


def _lines(file: SourceFile) -> list[str]:
    return [readable(line).expandtabs().translate(_CONTROLS).rstrip() for line in file.lines]


def _notes(row: ConstructRow | LoopRow | KernelRow) -> Iterator[Note]:
    if isinstance(row, ConstructRow):
        yield Note("plain", row.name, output.cells(row))
    elif isinstance(row, KernelRow):
        yield Note("good", f"GPU kernel: {row.shape}")
        yield from (Note("bad", text) for text in row.warnings)
    else:
        is_missed = row.obstacle or not (row.spread or row.vectorized or row.holds_loops)
        tone: Tone = "bad" if is_missed else "good" if row.spread or row.vectorized else "plain"
        yield Note(tone, output.describe(row))
        yield from (Note("plain", text) for text in row.optimizations)
