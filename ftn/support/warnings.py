"""The table of warnings, and which of them a command line asks for.

A row's name is what its messages show, and what `-WNAME`, `-Wno-NAME` and `-Werror=NAME` take.
Names and groups are gfortran's wherever it has the same warning.
"""

from dataclasses import field
from typing import NamedTuple

from ftn.support.records import record

DEFAULT = "default"  # the group that is on until a flag says otherwise
STANDARDS = (1995, 2003, 2008, 2018, 2023)
_GROUP_FLAGS = {DEFAULT: "no flag", "all": "`-Wall`", "extra": "`-Wextra`", "std": "`-std=`"}


class Row(NamedTuple):
    name: str
    groups: str  # each of these flags turns it on, as in "all unused"
    subject: str
    is_guess: bool = False  # gfortran may not give it, so only -Werror=NAME makes it an error


# fmt: off
_ROWS = [
    Row("aliasing", "default all", "one variable given to two dummies, one of them `intent(out)`"),
    Row("argument-mismatch", "default",
        "a call or an interface that disagrees with the definition, or with another call"),
    Row("array-bounds", "default", "a constant subscript or substring out of bounds"),
    Row("common-size", "default", "a named common block with two sizes"),
    Row("cpp", "default", "`#warning`, and a preprocessor line in a file that is not preprocessed"),
    Row("cuda", "default", "a pointer whose target is in the other memory, host or device"),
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

    Row("ampersand", "all", "a continued string whose next line does not start with `&`"),
    Row("character-truncation", "all", "a string that is cut to fit"),
    Row("conversion", "all", "an implicit conversion that may change a value"),
    Row("do-subscript", "all extra",
        "a subscript out of bounds in the first or last iteration", is_guess=True),
    Row("external-argument-mismatch", "all",
        "calls of one procedure that disagree in a type or a rank", is_guess=True),
    Row("integer-division", "all", "a division of constants, such as `1/2`, with a remainder"),
    Row("intrinsic-shadow", "all", "a procedure that has the name of an intrinsic"),
    Row("line-truncation", "all", "fixed-form code beyond the last column", is_guess=True),
    Row("literal-precision", "all",
        "a single-precision constant with the digits of the double that it becomes", is_guess=True),
    Row("maybe-uninitialized", "all uninitialized",
        "a variable that some path reads before setting it", is_guess=True),
    Row("real-q-constant", "all", "a real constant with a `q` exponent"),
    Row("surprising", "all", "a CASE that no value selects, or a TRANSFER that leaves bytes unset"),
    Row("tabs", "all", "a tab in a statement; only a file's first is shown"),
    Row("target-lifetime", "all", "a pointer that outlives its target"),
    Row("undefined-do-loop", "all", "a loop whose variable overflows"),
    Row("underflow", "all", "a real constant so small that it becomes zero"),
    Row("uninitialized", "all",
        "a variable that is used before anything sets or allocates it", is_guess=True),
    Row("unused-dummy-argument", "all unused",
        "a dummy that is never used, or has `intent(out)` and is never set"),
    Row("unused-function", "all unused",
        "a private or internal procedure that nothing calls", is_guess=True),
    Row("unused-label", "all unused", "a label that nothing refers to"),
    Row("unused-value", "all unused", "a private variable of a module that is never used"),
    Row("unused-variable", "all unused", "a variable that is declared or imported, and never used"),
    Row("zerotrip", "all", "a loop that never runs"),

    Row("compare-reals", "extra", "`==` or `/=` between reals"),
    Row("unused-parameter", "extra", "a named constant that is never used"),

    Row("array-temporaries", "", "an array that is copied to a temporary", is_guess=True),
    Row("conversion-extra", "", "any other conversion in an assignment, as of `0.1` to `real(8)`"),
    Row("implicit-interface", "", "a call with no explicit interface"),
    Row("implicit-procedure", "", "such a call, of a procedure that is not declared EXTERNAL"),
    Row("realloc-lhs", "", "an assignment that may reallocate an array"),
    Row("use-without-only", "", "a USE statement with no ONLY list"),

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

    def goes_beyond_default(self) -> bool:
        return len(self.enabled) > 1 and any(
            self.is_on(row.name) for row in _ROWS if DEFAULT not in row.groups
        )

    def is_error(self, name: str, is_guess: bool = False) -> bool:
        row = WARNINGS[name]
        for key in (name, *reversed(row.groups.split())):
            if key in self.errors:
                return self.errors[key]
        return self.all_are_errors and not (row.is_guess or is_guess)


def table() -> str:
    """As the manual has it."""
    lines = ["| Name | On with | Warns of |", "|---|---|---|"]
    for row in _ROWS:
        flags = [_GROUP_FLAGS[group] for group in row.groups.split() if group in _GROUP_FLAGS]
        name = f"`{row.name}`" + " †" * row.is_guess
        lines.append(f"| {name} | {flags[0] if flags else 'its name'} | {row.subject} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
