"""The table of warnings, and which of them a command line asks for.

A row's name is what its messages show, and what `-WNAME`, `-Wno-NAME` and `-Werror=NAME` take.
Names and groups are gfortran's wherever it has the same warning.
"""

from dataclasses import field
from typing import NamedTuple

from ftn.support.records import record

DEFAULT = "default"  # the group that is on until a flag says otherwise
STANDARDS = (1995, 2003, 2008, 2018, 2023)


class Row(NamedTuple):
    name: str
    groups: str  # each of these flags turns it on, as in "all unused"
    subject: str
    is_guess: bool = False  # a valid program may get it, so only -Werror=NAME makes it an error


# fmt: off
_ROWS = [
    Row("aliasing", "default all", "one variable given to two dummies, one of them `intent(out)`"),
    Row("argument-mismatch", "default",
        "a call or an interface that disagrees with the definition, or with another call"),
    Row("array-bounds", "default", "a constant subscript or substring out of bounds"),
    Row("common-size", "default", "a named common block with two sizes"),
    Row("cpp", "default", "`#warning`, and a preprocessor line in a file that is not preprocessed"),
    Row("data-count", "default", "a DATA statement with too many values, or too few"),
    Row("data-race", "default", "a [race](#race-warnings) between threads or iterations"),
    Row("div-by-zero", "default", "a division by a constant zero"),
    Row("do-variable", "default", "a call that changes the variable of a loop around it"),
    Row("format", "default", "an item that its edit descriptor cannot transfer"),
    Row("io", "default", "an I/O statement that is sure to fail, and handles the error"),
    Row("legacy", "default std=gnu",
        "an [extension](language.md#extensions) that often hides a mistake"),
    Row("openacc", "default", "an OpenACC directive that cannot do what it says"),
    Row("openmp", "default", "an OpenMP directive that cannot do what it says"),
    Row("overflow", "default", "a constant that does not fit its type"),
    Row("private-copy", "default", "a private variable whose value is expected to pass in or out"),
    Row("return-type", "default all", "a function that never sets its result"),
    Row("sequential-loop", "default", "a loop that was meant to run in parallel, and cannot"),
    Row("pedantic", "std", "what is outside the [standard](#standards) that `-std=` names"),
    Row("obsolescent", "std", "what that standard calls obsolescent"),
]
# fmt: on
WARNINGS = {row.name: row for row in _ROWS}


@record
class WarningChoices:
    """A flag for one warning wins over those for its groups, whatever their order."""

    enabled: dict[str, bool] = field(default_factory=lambda: {DEFAULT: True})  # groups too
    errors: dict[str, bool] = field(default_factory=dict)
    all_are_errors: bool = False
    standard: int | None = None  # the year, from -std=

    def is_on(self, name: str) -> bool:
        if name in self.enabled:
            return self.enabled[name]
        groups = [self.enabled.get(group) for group in WARNINGS[name].groups.split()]
        # The narrowest group comes last, so `-Wall -Wno-unused` leaves the unused ones off.
        return next((choice for choice in reversed(groups) if choice is not None), False)

    def is_error(self, name: str) -> bool:
        row = WARNINGS[name]
        for key in (name, *reversed(row.groups.split())):
            if key in self.errors:
                return self.errors[key]
        return self.all_are_errors and not row.is_guess
