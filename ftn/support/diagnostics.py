"""Errors and warnings about the user's program."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from ftn.support.records import value_record
from ftn.support.source import Location
from ftn.support.warnings import STANDARDS, WarningChoices

Note = tuple[Location, str]


@value_record
class Diagnostic:
    severity: Literal["error", "warning"]
    loc: Location
    message: str
    notes: Sequence[Note] = ()
    name: str = ""  # a warning's row
    is_guess: bool = False  # as in a row, for this message alone


class CompileError(Exception):
    """Abandons the statement at hand; the nearest `Diagnostics.recovering` records it."""

    def __init__(self, loc: Location, message: str, notes: Sequence[Note] = ()) -> None:
        super().__init__(f"{loc}: {message}")
        self.diagnostic = Diagnostic("error", loc, message, notes)


class AlreadyReportedError(Exception):
    """Abandons the statement at hand in silence, because an earlier error is its cause."""


class Diagnostics:
    """Collects what one compilation has to say."""

    def __init__(self, choices: WarningChoices | None = None) -> None:
        self.choices = choices or WarningChoices()
        # A plain compilation tests these, and so skips the checks that flags ask for.
        self.is_thorough = self.choices.goes_beyond_default()
        self.checks_standard = self.wants("pedantic") or self.wants("obsolescent")
        self.items: list[Diagnostic] = []
        self.has_errors = False
        self.remarks: list[Note] = []  # what the optimizer did or could not do, for --explain

    def add(self, diagnostic: Diagnostic) -> None:
        self.items.append(diagnostic)
        self.has_errors |= diagnostic.severity == "error"

    def error(self, loc: Location, message: str, notes: Sequence[Note] = ()) -> None:
        self.add(Diagnostic("error", loc, message, notes))

    def wants(self, name: str) -> bool:
        """Whether a warning is on. Ask before doing work that serves only that."""
        return self.choices.is_on(name)

    def warning(
        self,
        name: str,
        loc: Location,
        message: str,
        notes: Sequence[Note] = (),
        is_guess: bool = False,
    ) -> None:
        """`name` is a row of `ftn.support.warnings`."""
        if self.wants(name):
            self.add(Diagnostic("warning", loc, message, notes, name, is_guess))

    def nonstandard(self, loc: Location, feature: str, since: int | None = None) -> None:
        """Report, for -std= and -pedantic, an extension or what came with Fortran `since`."""
        standard = self.choices.standard or STANDARDS[-1]
        if since is None:
            self.warning("pedantic", loc, f"{feature} is not standard Fortran")
        elif since > standard:
            self.warning("pedantic", loc, f"{feature} needs Fortran {since}")

    def obsolescent(
        self, loc: Location, feature: str, since: int, deleted: int | None = None
    ) -> None:
        standard = self.choices.standard or STANDARDS[-1]
        if deleted is not None and deleted <= standard:
            self.warning("pedantic", loc, f"{feature} was deleted in Fortran {_year(deleted)}")
        elif since <= standard:
            self.warning(
                "obsolescent", loc, f"{feature} is obsolescent since Fortran {_year(since)}"
            )

    def extension(self, loc: Location, message: str) -> None:
        """Report what no standard allows and is often a mistake, so is shown by default."""
        self.warning("pedantic" if self.wants("pedantic") else "legacy", loc, message)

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


def _year(standard: int) -> int:
    """As its name has it: 95, but 2003."""
    return standard % 100 if standard < 2000 else standard


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A suffix for a message that suggests the nearest candidate, if one is near."""
    matches = difflib.get_close_matches(word, list(candidates), n=1, cutoff=0.7)
    return f"; did you mean '{matches[0]}'?" if matches else ""


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
