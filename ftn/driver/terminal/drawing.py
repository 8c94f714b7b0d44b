"""`--help`, `--doctor` and the progress line, drawn with rich.

Strings go in as `Text`, or through a console without markup, so that brackets stay brackets.
"""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console
from rich.control import Control
from rich.progress_bar import ProgressBar
from rich.segment import ControlType, Segments
from rich.table import Table
from rich.text import Text

_BAR_WIDTH = 24


def console(stream: TextIO | None = None) -> Console:
    return Console(file=stream, markup=False, highlight=False, emoji=False)


def show_help(
    opening: Sequence[str], sections: Iterable[tuple[str, list[tuple[str, str]]]], closing: str
) -> None:
    screen = console()
    screen.print(opening[0], style="bold")
    screen.print(*opening[1:], sep="\n")
    for title, flags in sections:
        screen.print(f"\n{title}", style="bold underline")
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        table.add_column(style="cyan", width=min(28, screen.width // 3), overflow="fold")
        table.add_column(overflow="fold")
        for row in flags:
            table.add_row(*row)
        screen.print(table)
    screen.print(f"\n{closing}")


def show_findings(findings: Iterable[tuple[str, str | None, bool, str]]) -> None:
    """Each is a subject, where it was found, whether every program needs it, and the remedy."""
    table = Table.grid(padding=(0, 2, 0, 0))
    for _ in range(3):
        table.add_column(overflow="fold")
    for subject, found, essential, remedy in findings:
        word, colour = ("missing", "bold red") if essential else ("optional", "yellow")
        state = Text("found", "green") if found else Text(word, colour)
        table.add_row(Text(subject, "bold"), state, Text(found, "dim") if found else Text(remedy))
    console().print(table)


def erase_line(stream: TextIO) -> None:
    console(stream).control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))


def show_progress(stream: TextIO, text: str, fraction: float) -> None:
    """The cursor is left at the start of the line, so that whatever is printed next covers it."""
    screen, row = console(stream), Table.grid(padding=(0, 1, 0, 0))
    row.add_row(ProgressBar(1, fraction, _BAR_WIDTH), Text(text, no_wrap=True, overflow="ellipsis"))
    line = screen.render_lines(row, screen.options.update_width(screen.width - 1), pad=False)[0]
    erase_line(stream)
    screen.print(Segments(line), end="")
    screen.control(Control(ControlType.CARRIAGE_RETURN))
