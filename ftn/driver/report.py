"""Prints diagnostics, with the source line and a caret."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from ftn.driver.invocation import Invocation
from ftn.support.diagnostics import Diagnostic, Diagnostics
from ftn.support.source import Location

_WIDEST_QUOTE = 200
_STYLES = {"error": "1;31", "warning": "1;35", "note": "1;36", "place": "1", "caret": "1;32"}
_BLANK_CONTROLS = {code: " " for code in (*range(32), 127) if code != 9}


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text


def readable(text: str) -> str:
    """Source text is bytes, one to a character; a terminal wants it as UTF-8."""
    return text.encode("latin-1", "backslashreplace").decode("utf-8", "replace")


def _quote(loc: Location, colour: bool) -> Iterator[str]:
    if not 1 <= loc.line <= len(loc.file.lines):
        return
    line = loc.file.lines[loc.line - 1].rstrip("\r\n").translate(_BLANK_CONTROLS)
    start = max(loc.column - 1, 0)
    first = max(start - _WIDEST_QUOTE // 2, 0) if len(line) > _WIDEST_QUOTE else 0
    line, start = line[first : first + _WIDEST_QUOTE], start - first
    indent = "".join(c if c == "\t" else " " for c in readable(line[:start].ljust(start)))
    carets = "^" * max(len(readable(line[start : start + loc.length])), 1)
    yield f"{loc.line:5} | {readable(line)}"
    yield f"{' ' * max(len(str(loc.line)), 5)} | {indent}{_paint(carets, 'caret', colour)}"


def _entry(severity: str, loc: Location, message: str, colour: bool) -> Iterator[str]:
    place = _paint(f"{loc}:" if loc.line else "pyflang:", "place", colour)
    yield f"{place} {_paint(severity + ':', severity, colour)} {message}"
    yield from _quote(loc, colour)


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    message = diagnostic.message
    if diagnostic.name:
        message += f" [-W{'error=' * (diagnostic.severity == 'error')}{diagnostic.name}]"
    lines = list(_entry(diagnostic.severity, diagnostic.loc, message, colour))
    includer = diagnostic.loc.file.included_from
    while includer is not None:
        lines.append(f"{includer}: {_paint('note:', 'note', colour)} included from here")
        includer = includer.file.included_from
    for loc, message in diagnostic.notes:
        lines += _entry("note", loc, message, colour)
    return "\n".join(lines) + "\n"


def _wants_colour(invocation: Invocation, stream: TextIO) -> bool:
    if invocation.colour is not None:
        return invocation.colour
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain and stream.isatty()


def _source_order(diagnostic: Diagnostic) -> list[int]:
    lines = []
    loc: Location | None = diagnostic.loc
    while loc is not None:
        lines.append(loc.line)
        loc = loc.file.included_from
    return lines[::-1]


def flush(diagnostics: Diagnostics, invocation: Invocation, stream: TextIO) -> bool:
    """Print what has gathered, and say whether compilation may go on."""
    colour = _wants_colour(invocation, stream)
    texts: dict[str, None] = {}
    errors = 0
    for item in sorted(diagnostics.items, key=_source_order):
        if item.severity == "warning":
            if not (invocation.show_warnings and invocation.warnings.is_on(item.name)):
                continue
            if invocation.warnings.is_error(item.name, item.is_guess):
                item = replace(item, severity="error")
        errors += item.severity == "error"
        if errors > invocation.most_errors:
            texts["pyflang: note: there are more errors; -fmax-errors=0 shows them all\n"] = None
            break
        texts[invocation.render(item) if invocation.render else render(item, colour)] = None
    diagnostics.items.clear()
    stream.write("".join(texts))
    return not errors and not diagnostics.has_errors


def complain(message: str, stream: TextIO | None = None) -> None:
    (stream or sys.stderr).write(f"pyflang: error: {message}\n")
