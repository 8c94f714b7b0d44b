"""The source's comments, for `help()`."""

import re
from textwrap import dedent

from ftn.support.source import Location

# A whole line: in free form, or in fixed form with its mark in column 1.
_COMMENT_LINE = re.compile(r"\s*!+[<>%*|]?(.*)|[cC*]((?:[\s\-=*]|$).*)")
_TRAILING = re.compile(r"""(?:[^!'"]|'[^']*'|"[^"]*")*+!+[<>%]?(.*)""")
_DIRECTIVE = re.compile(r"\s*!(\$|dir\$|gcc\$|dec\$|f2py)", re.IGNORECASE)
_DESCRIBES_NEXT = re.compile(r"\s*!>")
_DESCRIBES_PREVIOUS = re.compile(r"\s*![!<]")


def _block(lines: list[str], start: int, step: int) -> list[str]:
    """The comment lines from `start` on, in the source's order."""
    found = []
    while 0 <= start < len(lines) and _COMMENT_LINE.fullmatch(lines[start].rstrip("\r\n")):
        if re.match(r"[cC]\s*[=(%]", lines[start]):
            break  # an assignment, in free form
        found.append(lines[start].rstrip("\r\n"))
        start += step
    return [line for line in found[::step] if not _DIRECTIVE.match(line)]


def _text(lines: list[str]) -> list[str]:
    matches = filter(None, map(_COMMENT_LINE.fullmatch, lines))
    texts = [(match[1] or match[2] or "").rstrip() for match in matches]
    return dedent("\n".join(t for t in texts if not re.fullmatch(r"\s*[-=*!_#]{4,}", t))).split(
        "\n"
    )


def about(loc: Location, is_header: bool = False) -> str:
    """The comments before a statement, on its line, and after it.

    Those after a header belong to it. After a declaration, only those marked `!!` or `!<` do.
    """
    lines, at = loc.file.lines, loc.line - 1
    if not 0 <= at < len(lines):
        return ""
    last = at
    while is_header and last + 1 < len(lines) and re.search(r"&\s*(!.*)?\s*$", lines[last]):
        last += 1
    before, after = _block(lines, at - 1, -1), _block(lines, last + 1, 1)
    if not is_header and not any(map(_DESCRIBES_NEXT.match, before)):
        before = [] if any(map(_DESCRIBES_PREVIOUS.match, before)) else before
    if after and not (_DESCRIBES_PREVIOUS if not is_header else _COMMENT_LINE).match(after[0]):
        after = []
    if after and _DESCRIBES_NEXT.match(after[0]):
        after = []
    trailing = _TRAILING.match(lines[at])
    parts = [_text(before), [trailing[1].strip()] if trailing else [], _text(after)]
    text = "\n".join(filter(None, ("\n".join(part).strip("\n") for part in parts)))
    return text.encode("latin-1", "replace").decode(errors="replace")
