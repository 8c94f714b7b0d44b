"""Logical statements, and their assembly from pieces of lines."""

import re
from collections.abc import Callable, Sequence

from ftn.parser.text.sources import Line, Sources
from ftn.support.source import Location

BLANKS = " \t\f\v\r\x1a"
HOLLERITH_MASK = "\x01"

_AS_SPACES = str.maketrans(BLANKS, " " * len(BLANKS))
_FREE_SPECIAL = re.compile(r"""[!;'"&]|[0-9][hH]""")
_FIXED_SPECIAL = re.compile(r"""[!;'"]|(?:[0-9]|^) *[hH]""")
_LINE_END = re.compile(r"\s*(?:!|$)")
_LABEL = re.compile(r" *([0-9]{1,5})(?: +|$)| *")
_BRACKET = re.compile(r"[][()]")


class Statement:
    """One statement or directive, without label, comments, continuations or, in fixed form, blanks.

    `code` is `text` in lower case with the insides of literals masked, so that patterns can search
    it safely. `language` names a directive's sentinel, as omp does, and is otherwise empty.
    """

    __slots__ = ("code", "label", "language", "places", "sources", "text")

    def __init__(
        self,
        sources: Sources,
        text: str,
        code: str,
        places: Sequence[int],
        label: int | None,
        language: str,
    ) -> None:
        self.sources = sources
        self.text = text
        self.code = code
        self.places = places
        self.label = label
        self.language = language

    def locate(self, start: int, end: int) -> Location:
        if start >= len(self.places):
            return self.sources.locate(self.places[-1] + 1)
        return self.sources.locate(self.places[start], max(end - start, 1))

    def skip_blanks(self, position: int) -> int:
        while self.code.startswith(" ", position):
            position += 1
        return position

    def skip_brackets(self, position: int) -> int:
        """Just past the partner of the bracket at `position`, or the end if it has none."""
        depth = 0
        for bracket in _BRACKET.finditer(self.code, position):
            depth += 1 if bracket[0] in "([" else -1
            if depth == 0:
                return bracket.end()
        return len(self.code)

    def split(self, start: int, end: int, separator: str) -> list[tuple[int, int]]:
        """The spans between the separators that are outside brackets, with blanks trimmed."""
        cuts = [(start, start)]
        position = start
        pattern = re.compile(rf"[(\[{{]|::|{separator}")
        while match := pattern.search(self.code, position, end):
            position = match.end()
            if match[0] == separator:
                cuts.append(match.span())
            elif match[0] == "{":
                position = self.code.find("}", position) + 1 or end
            elif match[0] != "::":
                position = self.skip_brackets(match.start())
        spans = []
        for (_, after), (stop, _) in zip(cuts, [*cuts[1:], (end, end)], strict=True):
            first = min(self.skip_blanks(after), stop)
            spans.append((first, first + len(self.code[first:stop].rstrip())))
        return spans


class Assembler:
    """Gathers the statement at hand, and follows its literals from line to line."""

    def __init__(self, sources: Sources, emit: Callable[[Statement], None]) -> None:
        self.sources = sources
        self.emit = emit
        self.fixed_form = sources.fixed_form
        self.label: int | None = None
        self.label_place = 0
        self.language = ""
        self.texts: list[str] = []
        self.codes: list[str] = []
        self.places: list[int] = []
        self.quote = ""
        self.hollerith_left = 0

    @property
    def in_literal(self) -> bool:
        return bool(self.quote or self.hollerith_left)

    def feed(self, line: Line, position: int, end: int) -> bool:
        """Take `line.text[position:end]`; say whether it ends in a free-form `&`."""
        text = line.text
        special = _FIXED_SPECIAL if self.fixed_form else _FREE_SPECIAL
        if position and self.fixed_form:
            line, position, end = Line(text[position:], line.places[position:]), 0, end - position
            text = line.text
        while position < end:
            if self.quote or self.hollerith_left:
                last = len(text.rstrip(BLANKS)) - 1
                continued = not self.fixed_form and text[last] == "&"
                position = self._literal(line, position, max(last, position) if continued else end)
                if self.in_literal:
                    return continued
                continue
            match = special.search(text, position, end)
            if not match:
                self._plain(line, position, end)
                break
            at = match.end() - 1
            mark = text[at]
            if mark in "!;" or (mark == "&" and _LINE_END.match(text, at + 1)):
                self._plain(line, position, at)
                if mark != ";":
                    return mark == "&"
                self.finish()
            else:
                self._plain(line, position, at + 1)
                if mark in "'\"":
                    self.quote = mark
                elif mark != "&":
                    self.hollerith_left = self._hollerith_length()
            position = at + 1
        return False

    def pad(self, count: int, place: int) -> None:
        """Add blanks that the line implies: the rest of a card, or the break between lines."""
        if count > 0:
            self.feed(Line(" " * count, [place] * count), 0, count)

    def finish(self) -> None:
        label, language = self.label, self.language
        code = "".join(self.codes).rstrip(" ")
        start = 0
        if not self.fixed_form and (prefix := _LABEL.match(code)):
            start = prefix.end()
            label = int(prefix[1]) if prefix[1] else None
        statement = None
        if start < len(code):
            text, places = "".join(self.texts)[start : len(code)], self.places[start : len(code)]
            statement = Statement(self.sources, text, code[start:], places, label, language)
        elif label is not None:
            loc = self.sources.locate(self.places[0] if self.places else self.label_place)
            self.sources.diagnostics.error(loc, f"the label {label} has no statement")
        self.texts, self.codes, self.places = [], [], []
        self.label, self.language, self.quote, self.hollerith_left = None, "", "", 0
        if statement:
            self.emit(statement)

    def _plain(self, line: Line, start: int, end: int) -> None:
        text = line.text[start:end]
        if not text.isprintable():
            text = text.translate(_AS_SPACES)
        places = line.places[start:end]
        if self.fixed_form and " " in text:
            places = [place for place, char in zip(places, text, strict=True) if char != " "]
            text = text.replace(" ", "")
        self._append(text, text.lower(), places)

    def _append(self, text: str, code: str, places: Sequence[int]) -> None:
        if text:
            self.texts.append(text)
            self.codes.append(code)
            self.places += places

    def _literal(self, line: Line, start: int, end: int) -> int:
        if self.hollerith_left:
            end = min(end, start + self.hollerith_left)
            self.hollerith_left -= end - start
            code = HOLLERITH_MASK * (end - start)
        elif (close := self._closing_quote(line.text, start, end)) < 0:
            code = "#" * (end - start)
        else:
            code, self.quote, end = "#" * (close - start) + self.quote, "", close + 1
        self._append(line.text[start:end], code, line.places[start:end])
        return end

    def _closing_quote(self, text: str, start: int, end: int) -> int:
        if self.sources.options.backslash:
            text = text[:start] + re.sub(r"\\.", "##", text[start:])
        return text.find(self.quote, start, end)

    def _hollerith_length(self) -> int:
        """The count before the H just taken, or 0 if that H is part of a name."""
        tail = "".join(self.codes[-8:])[-80:]
        before = tail[:-1].rstrip("0123456789")
        digits = tail[len(before) : -1]
        if not digits or not before:
            return 0
        head = "".join(self.codes[:8])[:80]
        if re.match(r"[ 0-9]*format *\(", head) and (self.label or not self.fixed_form):
            return int(digits)
        if before[-1].isalpha() or before[-1] in "_$" or re.fullmatch(r"[a-z ]*\* *", before):
            return 0
        return int(digits)
