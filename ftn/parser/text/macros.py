"""Macros and their expansion, after the traditional C preprocessor."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from ftn.support.diagnostics import CompileError
from ftn.support.source import Location, as_source_text

MAX_DEPTH = 100
MAX_EXPANSION = 1_000_000

NAME = r"[A-Za-z_][A-Za-z_0-9]*"
LITERAL = r"""'[^']*'?|"[^"]*"?"""
_WORD = re.compile(rf"{LITERAL}|{NAME}")
_DEFINITION = re.compile(rf"\s*({NAME})(?:\(([^)]*)\))?(.*)", re.DOTALL)
_PUNCTUATION = re.compile(rf"{LITERAL}|[(),]")
_PASTE = r"\s*##\s*|/\*\*/"

_BUILT_IN: dict[str, Callable[[Location], str]] = {
    "__LINE__": lambda loc: str(loc.line),
    "__FILE__": lambda loc: '"' + as_source_text(loc.file.path).replace('"', '""') + '"',
    "__DATE__": lambda loc: time.strftime('"%b %e %Y"'),
    "__TIME__": lambda loc: time.strftime('"%H:%M:%S"'),
}


class Macro(NamedTuple):
    parameters: list[str] | None
    body: str


class UnclosedCallError(CompileError):
    """The arguments of a macro run past the end of the text."""


class Macros:
    """The macros defined so far."""

    def __init__(self) -> None:
        self.table = {name: Macro(None, "") for name in _BUILT_IN}
        self._budget = 0

    def define(self, text: str, loc: Location) -> None:
        match = _DEFINITION.match(text)
        if not match:
            raise CompileError(loc, "expected a macro name")
        name, listed, body = match.groups()
        parameters = None
        if listed is not None:
            parameters = listed.replace("...", "__VA_ARGS__").replace(",", " ").split()
        self.table[name] = Macro(parameters, body.strip())

    def expand_use(self, name: str, text: str, end: int, loc: Location) -> tuple[str, int]:
        """What replaces the macro whose name ends at `text[end]`, and where its use ends."""
        self._budget = MAX_EXPANSION
        return self._use(name, text, end, loc, ())

    def expand(self, text: str, loc: Location) -> str:
        self._budget = MAX_EXPANSION
        return self._expand(text, loc, ())

    def _expand(self, text: str, loc: Location, active: tuple[str, ...]) -> str:
        pieces = []
        copied = position = 0
        while match := _WORD.search(text, position):
            position = match.end()
            if match[0] in self.table and match[0] not in active:
                replacement, position = self._use(match[0], text, position, loc, active)
                pieces += [text[copied : match.start()], replacement]
                copied = position
        return "".join(pieces) + text[copied:]

    def _use(
        self, name: str, text: str, end: int, loc: Location, active: tuple[str, ...]
    ) -> tuple[str, int]:
        if name in _BUILT_IN and not self.table[name].body:
            return _BUILT_IN[name](loc), end
        parameters, body = self.table[name]
        if parameters is not None:
            if not text[end:].lstrip().startswith("("):
                return name, end
            arguments, end = _arguments(name, text, end, loc)
            body = self._substitute(body, _bind(name, parameters, arguments, loc), loc, active)
        self._budget -= len(body) + 1
        if self._budget < 0 or len(active) > MAX_DEPTH:
            raise CompileError(loc, f"the expansion of '{name}' is too long or nested too deeply")
        active = (*active, name)
        result = self._expand(re.sub(_PASTE, "", body) if parameters is None else body, loc, active)
        if result in self.table and result not in active:
            return self._use(result, text, end, loc, active)
        return result, end

    def _substitute(
        self, body: str, values: dict[str, str], loc: Location, active: tuple[str, ...]
    ) -> str:
        """Parameters are replaced inside character literals too, which is how a traditional
        preprocessor makes a string of one."""

        def replace(match: re.Match[str]) -> str:
            word = match[0]
            if word[0] in "'\"":
                return re.sub(NAME, lambda inner: values.get(inner[0], inner[0]), word)
            if word[0] == "#" and word[1:] in values:
                return '"' + values[word[1:]].strip().replace('"', '""') + '"'
            if word not in values:
                return "" if re.fullmatch(_PASTE, word) else word
            before, after = body[: match.start()].rstrip(), body[match.end() :].lstrip()
            if before.endswith(("##", "/**/")) or after.startswith(("##", "/**/")):
                return values[word].strip()
            return self._expand(values[word], loc, (*active, ""))

        return re.sub(rf"{LITERAL}|{_PASTE}|#?{NAME}", replace, body)


def _arguments(name: str, text: str, position: int, loc: Location) -> tuple[list[str], int]:
    arguments = []
    depth = 0
    start = text.index("(", position) + 1
    for match in _PUNCTUATION.finditer(text, position):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth == 0 or (depth == 1 and match[0] == ","):
            arguments.append(text[start : match.start()])
            start = match.end()
            if depth == 0:
                return arguments, start
    raise UnclosedCallError(loc, f"the arguments of the macro '{name}' are never closed")


def _bind(name: str, parameters: list[str], arguments: list[str], loc: Location) -> dict[str, str]:
    count = len(parameters)
    if parameters[-1:] == ["__VA_ARGS__"]:
        arguments[count - 1 :] = [",".join(arguments[count - 1 :])]
    elif not parameters and not "".join(arguments).strip():
        arguments = []
    if len(arguments) != count:
        raise CompileError(loc, f"the macro '{name}' takes {count} arguments, not {len(arguments)}")
    return dict(zip(parameters, arguments, strict=True))
