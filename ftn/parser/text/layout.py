"""Warnings about how lines are laid out: tabs, and text beyond the margin."""

import re
from collections.abc import Iterable, Iterator

from ftn.parser.text.sources import FIELD_MASK, Line, Sources

# What comes before a comment, if the line does not start inside a string.
_CODE = re.compile(r"""(?:[^!'"]|'[^']*'?|"[^"]*"?)*+""")
_STRING = re.compile(r"""'[^']*'?|"[^"]*"?""")
_LONGEST_LINE = 132  # in free form, before Fortran 2023


def _code(text: str) -> str:
    return text[: match.end()].rstrip() if (match := _CODE.match(text)) else ""


def checked(lines: Iterable[Line], sources: Sources) -> Iterator[Line]:
    diagnostics, has_tab = sources.diagnostics, False
    for line in lines:
        is_comment = sources.fixed_form and line.text[:1] in "cC*"
        code = "" if is_comment else _code(line.text)
        outside = _STRING.sub(lambda string: " " * len(string[0]), code)
        if not has_tab and "\t" in outside:
            has_tab, loc = True, sources.locate(line.places[outside.index("\t")])
            name = "pedantic" if diagnostics.wants("pedantic") else "tabs"
            diagnostics.warning(name, loc, "a tab is not in Fortran's character set")
        is_long = code and line.places[len(code) - 1] & FIELD_MASK > _LONGEST_LINE
        if is_long and not sources.fixed_form:
            loc = sources.locate(line.places[len(code) - 1])
            diagnostics.nonstandard(loc, f"a line of more than {_LONGEST_LINE} characters", 2023)
        yield line


def check_margin(line: Line, start: int, end: int, sources: Sources) -> None:
    """Of a fixed-form line whose statement field is `start:end`."""
    beyond = _code(line.text[start:])[end - start :].strip()
    # Cards were numbered there, and an `&` lets one file serve both source forms.
    if beyond and not re.fullmatch(r"&|[\w .-]*\d{3}", beyond):
        message = f"the text after column {sources.options.fixed_line_length} is ignored"
        loc = sources.locate(line.places[end], len(beyond))
        sources.diagnostics.warning("line-truncation", loc, f"{message}; see -ffixed-line-length-N")
