"""Checking a format that is known when compiling. It accepts what the runtime's parser does."""

import re

from ftn.semantics.tree import Category
from ftn.support.per_compilation import cache_per_compilation

_MOST_DESCRIPTORS = 64  # enough to check against any list that is worth checking
_UNLIMITED = 2**30  # more than any count
_BLANKS = " \t\r\n"
_NAME = re.compile(
    r"AT(?![0-9LR<])|LZ(?![0-9<])[SP]?|T[LR]|E[SNX]|B[NZ]|D[CPT]|S[PS]|R[UDZNCP]"
    r"|[IFAXEGLOZTPHBDSQ/:$\\(]"
)
_REAL = frozenset({"F", "E", "D", "ES", "EN", "EX"})
# The standard that brought each later descriptor; None for an extension.
_SINCE: dict[str, int | None] = {
    **dict.fromkeys(("DC", "DP", "DT", "RU", "RD", "RZ", "RN", "RC", "RP"), 2003),
    "EX": 2018,
    **dict.fromkeys(("AT", "LZ", "LZS", "LZP"), 2023),
    **dict.fromkeys(("Q", "$")),
}
_DATA = _REAL | {"I", "B", "O", "Z", "G", "L", "A", "AT", "Q", "DT"}


class FormatError(Exception):
    def __init__(self, problem: str, position: int) -> None:
        super().__init__(problem)
        self.position = position


class _Reader:
    """Blanks mean nothing in a format, outside strings."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.expressions: list[tuple[int, int]] = []  # where those in angle brackets lie
        self.features: dict[str, int | None] = {}  # what not every standard has, as in `_SINCE`

    def peek(self) -> str:
        while self.at < len(self.text) and self.text[self.at] in _BLANKS:
            self.at += 1
        return self.text[self.at : self.at + 1].upper()

    def accept(self, characters: str) -> str:
        found = self.peek()
        if not found or found not in characters:
            return ""
        self.at += 1
        return found

    def number(self) -> int | None:
        digits = ""
        if self.accept("<"):
            end = self.text.find(">", self.at)
            self.require(end > self.at, "expected an expression and '>'")
            self.expressions.append((self.at, end))
            self.at = end + 1
            return 1
        while digit := self.accept("0123456789"):
            digits += digit
            self.require(int(digits) < _UNLIMITED, "a number is too large")
        return int(digits) if digits else None

    def name(self) -> str:
        first, start = self.peek(), self.at
        letters, ends = "", []
        for _ in range(3):
            letters += self.peek()
            self.at += 1
            ends.append(self.at)
        match = _NAME.match(letters)
        if match is None:
            raise FormatError("expected an edit descriptor" if first else "expected ')'", start)
        self.at = ends[len(match[0]) - 1]
        return match[0]

    def string(self) -> bool:
        quote = self.accept("'\"")
        if not quote:
            return False
        match = re.compile(f"(?:[^{quote}]|{quote}{quote})*+{quote}").match(self.text, self.at)
        if match is None:
            raise FormatError("a string is not closed", self.at - 1)
        self.at = match.end()
        return True

    def require(self, condition: object, problem: str) -> None:
        if not condition:
            raise FormatError(problem, self.at)


def _data_descriptor(reader: _Reader, name: str) -> None:
    if name == "DT":
        reader.string()
        if reader.accept("("):
            while True:
                reader.accept("+-")
                reader.require(reader.number() is not None, "DT needs a list of integers")
                if not reader.accept(","):
                    break
            reader.require(reader.accept(")"), "expected ')'")
        return
    width = None if name in ("AT", "Q") else reader.number()
    reader.require(name != "A" or width != 0, "the width of A must be positive")
    if width is None and name not in ("A", "AT", "Q"):
        reader.features[f"{name} without a width"] = None
    elif width == 0 and name[0] in "GED":
        reader.features[f"{name}0"] = 2008 if name == "G" else 2018
    if width is None or name in ("A", "L"):
        return
    if not reader.accept("."):
        needs_digits = name in _REAL or (name == "G" and width > 0)
        reader.require(not needs_digits, "expected '.' and a number of digits")
        return
    reader.require(reader.number() is not None, "expected a number of digits")
    before = reader.at
    if name[0] in "EDG" and reader.accept("E") and reader.number() is None:
        reader.at = before


def _item(reader: _Reader) -> tuple[str, int]:
    """The descriptor's name and its repeat count."""
    unlimited, sign, count = reader.accept("*"), reader.accept("+-"), reader.number()
    name = reader.name()
    reader.require(not unlimited or (name == "(" and count is None), "expected '(' after '*'")
    if name in _SINCE:
        reader.features[f"the descriptor {name}"] = _SINCE[name]
    elif unlimited:
        reader.features["an unlimited group"] = 2008
    elif name == "H" or (name == "X" and count is None):
        reader.features["the descriptor H" if name == "H" else "X without a count"] = None
    if name == "P":
        reader.require(count is not None, "P needs a scale factor")
        return name, 1
    reader.require(not sign, "only a scale factor may have a sign")
    reader.require(count != 0 or name == "X", "a count must be positive")
    if name in _DATA:
        _data_descriptor(reader, name)
    elif name == "H":
        reader.require(count and reader.at + count <= len(reader.text), "H has a wrong count")
    elif name not in "(/X":
        reader.require(count is None, f"{name} cannot be repeated")
        if name[0] == "T":
            position = reader.number()
            reader.require(position or (position == 0 and name != "T"), "expected a position")
    return name, _UNLIMITED if unlimited else count or 1


@cache_per_compilation
def data_descriptors(text: str) -> tuple[str, ...]:
    """The names of the first few descriptors that take items, in the order that they do."""
    return _read(_Reader(text))


def expressions(text: str) -> list[tuple[int, int]]:
    """Where the variable format expressions start and end, without their angle brackets."""
    reader = _Reader(text)
    _read(reader)
    return reader.expressions


def features(text: str) -> dict[str, int | None]:
    reader = _Reader(text)
    _read(reader)
    return reader.features


def _read(reader: _Reader) -> tuple[str, ...]:
    reader.require(reader.accept("("), "expected '('")
    groups: list[tuple[list[str], int]] = [([], 1)]
    while True:
        if reader.accept(",") or reader.string():
            continue
        if reader.accept(")"):
            names, repeat = groups.pop()
            if not groups:
                return tuple(names[:_MOST_DESCRIPTORS])
            reader.require(
                names or repeat != _UNLIMITED, "an unlimited group needs a data edit descriptor"
            )
        else:
            name, repeat = _item(reader)
            names = [name] if name in _DATA else []
            if name == "(":
                groups.append(([], repeat))
            elif name == "H":
                reader.at += repeat
        groups[-1][0].extend((names * min(repeat, _MOST_DESCRIPTORS))[:_MOST_DESCRIPTORS])


def suits(descriptor: str, category: Category) -> bool:
    if descriptor in _REAL:
        return category in (Category.REAL, Category.COMPLEX)
    if descriptor in ("I", "L"):
        return category in (Category.UNSIGNED, Category.INTEGER, Category.LOGICAL)
    if descriptor in ("AT", "Q"):
        return category is (Category.CHARACTER if descriptor == "AT" else Category.INTEGER)
    return descriptor != "DT"
