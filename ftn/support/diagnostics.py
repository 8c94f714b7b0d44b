"""Errors and warnings about the user's program."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from ftn.support.records import value_record
from ftn.support.source import Location

Note = tuple[Location, str]


@value_record
class Diagnostic:
    severity: Literal["error", "warning"]
    loc: Location
    message: str
    notes: Sequence[Note] = ()


class CompileError(Exception):
    """Abandons the statement at hand; the nearest `Diagnostics.recovering` records it."""

    def __init__(self, loc: Location, message: str, notes: Sequence[Note] = ()) -> None:
        super().__init__(f"{loc}: {message}")
        self.diagnostic = Diagnostic("error", loc, message, notes)


class AlreadyReportedError(Exception):
    """Abandons the statement at hand in silence, because an earlier error is its cause."""


class Diagnostics:
    """Collects what one compilation has to say."""

    def __init__(self) -> None:
        self.items: list[Diagnostic] = []
        self.has_errors = False
        self.remarks: list[Note] = []  # what the optimizer did or could not do, for --explain

    def add(self, diagnostic: Diagnostic) -> None:
        self.items.append(diagnostic)
        self.has_errors |= diagnostic.severity == "error"

    def error(self, loc: Location, message: str, notes: Sequence[Note] = ()) -> None:
        self.add(Diagnostic("error", loc, message, notes))

    def warning(self, loc: Location, message: str, notes: Sequence[Note] = ()) -> None:
        self.add(Diagnostic("warning", loc, message, notes))

    def remark(self, loc: Location, text: str) -> None:
        self.remarks.append((loc, text))

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Record an error raised in the body, and carry on after it."""
        try:
            yield
        except CompileError as error:
            self.add(error.diagnostic)
        except AlreadyReportedError:
            assert self.has_errors


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A suffix for a message that suggests the nearest candidate, if one is near."""
    matches = difflib.get_close_matches(word, list(candidates), n=1, cutoff=0.7)
    return f"; did you mean '{matches[0]}'?" if matches else ""
