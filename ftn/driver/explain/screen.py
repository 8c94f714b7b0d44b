"""`--explain` on a terminal: the lines that it is about, each with its notes beneath."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ftn.driver.explain.annotations import Listing, Note
from ftn.driver.explain.output import HEADINGS
from ftn.driver.terminal.drawing import console

_STYLES = {"plain": "cyan", "good": "green", "bad": "yellow"}
_LINES_AFTER = 3
_MARGIN = 8


def show(listings: Sequence[Listing]) -> None:
    screen = console()
    for listing in listings:
        screen.rule(Text(listing.path, "bold"), align="left")
        wanted = {n + after for n in listing.notes for after in range(_LINES_AFTER + 1)}
        shown = sorted(n for n in wanted if 1 <= n <= len(listing.lines))
        for previous, number in zip([0, *shown], shown, strict=False):
            if previous and number > previous + 1:
                screen.print()
            line, notes = listing.lines[number - 1], listing.notes.get(number, [])
            code = Text.assemble((f"{number:5} | ", "dim"), (line, "bold" if notes else ""))
            screen.print(code, no_wrap=True, overflow="ellipsis")
            indent = _MARGIN + min(len(line) - len(line.lstrip()), screen.width // 4)
            for part in (part for note in notes for part in _parts(note)):
                screen.print(Padding(part, (0, 0, 0, indent), expand=False))


def _parts(note: Note) -> Iterator[RenderableType]:
    yield Text(f"^ {note.text}", _STYLES[note.tone])
    if note.table:
        table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2), style="cyan")
        for heading in HEADINGS:
            table.add_column(heading, style="cyan", overflow="fold")
        for row in note.table:
            table.add_row(*map(Text, row))
        yield table
