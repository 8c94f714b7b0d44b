"""The syntax of gfortran's module files: gzipped lists of words, numbers and quoted strings."""

import gzip
import re
from typing import Any

from ftn.support.records import record

OLDEST_VERSION = 15

_HEADER = re.compile(r"GFORTRAN module version '(\d+)'[^\n]*\n")
_TOKEN = re.compile(r"[()]|'(?:[^']|'')*'|[^\s()']+")
_SYMBOL_START = re.compile(r"^\(?(\d+)\s'[^'\s]*'\s'[^'\s]*'\s'[^'\s]*'\s\d+\s\(", re.MULTILINE)


def parse(text: str) -> list[Any]:
    """Words and strings alike become str."""
    stack: list[list[Any]] = [[]]
    for token in _TOKEN.findall(text):
        if token == "(":
            stack.append([])
            stack[-2].append(stack[-1])
        elif token == ")":
            if len(stack) > 1:
                stack.pop()
        elif token[0] == "'":
            stack[-1].append(token[1:-1].replace("''", "'"))
        else:
            stack[-1].append(int(token) if token.lstrip("-").isdigit() else token)
    return stack[0]


@record
class Entry:
    """One symbol, or one component of a type."""

    name: str
    attributes: list[Any]  # flavor, intent, kind of procedure, source of its interface, ...
    type: list[Any]
    array: list[Any]
    value: list[Any]
    module: str = ""
    label: str = ""
    private: bool = False
    components: "list[Entry] | None" = None
    next_in_common: int = 0
    dummies: list[int] | None = None
    result: int = 0
    finalizers: list[int] | None = None


class File:
    """The symbols, which are most of a file, are parsed one at a time."""

    def __init__(self, content: bytes) -> None:
        self._text = text = gzip.decompress(content).decode("latin-1")
        header = _HEADER.match(text)
        if header is None or int(header[1]) < OLDEST_VERSION:
            raise ValueError("not a module file of gfortran 8 or later")
        end = text.rindex("\n\n(")
        matches = list(_SYMBOL_START.finditer(text, header.end(), end))
        starts = [*(match.start(1) for match in matches), end]
        self._spans = {int(m[1]): (starts[i], starts[i + 1]) for i, m in enumerate(matches)}
        tables = parse(text[header.end() : starts[0]])
        self.operators, self.defined_operators, self.generics, self.commons = tables[:4]
        # Each object of an EQUIVALENCE is its module, then an expression: VARIABLE, type, rank, ...
        self.equivalenced = {each[3] for group in tables[4] for each in group[1::2]}
        (names,) = parse(text[end:])
        self.names: dict[str, int] = dict(zip(names[::3], names[2::3], strict=True))

    def entry(self, number: int) -> Entry:
        start, end = self._spans[number]
        _, name, module, label, _, (attributes, components, *rest) = parse(self._text[start:end])
        private = bool(components) and rest.pop(0) == "PRIVATE"
        type, _, next_in_common, dummies, *rest = rest
        value = rest.pop(0) if attributes[0] == "PARAMETER" else []
        array, result, *rest = rest
        entry = Entry(name.lower(), attributes, type, array, value, module, label)
        entry.next_in_common, entry.dummies, entry.result = (
            next_in_common,
            dummies,
            result,
        )
        if attributes[0] == "DERIVED":
            entry.components = [_component(fields, private) for fields in components]
            entry.finalizers = rest[0][0] if rest[0] else []
        return entry


def _component(fields: list[Any], private: bool) -> Entry:
    _, name, type, array, _, _, attributes, access, *rest = fields
    private = access == "PRIVATE" or (private and access != "PUBLIC")
    return Entry(name.lower(), attributes, type, array, rest[0] if rest else [], private=private)
