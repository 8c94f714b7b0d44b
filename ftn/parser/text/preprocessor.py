"""The preprocessor: cpp's directives, on text that it knows to be Fortran."""

import re
from collections.abc import Iterable, Iterator

from ftn.parser.text.conditions import holds
from ftn.parser.text.macros import LITERAL, MAX_EXPANSION, NAME, Macros, UnclosedCallError
from ftn.parser.text.sources import Line, Sources
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.records import record
from ftn.support.source import NOWHERE, Location, SourceFile, as_source_text

_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_COMMANDS = ("define", "undef", "include", "error", "warning", "pragma", "ident", "")
_DIRECTIVE = re.compile(r"(\s*)#\s*(\w*)")
_PIECE = re.compile(rf"{LITERAL}|{NAME}|!|/\*")
_COMMENT = re.compile(rf"{LITERAL}|/\*.*?(\*/|$)")
_FREE_SENTINEL = re.compile(r"(?i)\s*!(?:gcc\$|\$omp|\$acc|\$(?=[\s&]))")
_FIXED_SENTINEL = re.compile(r"(?i)[c*!](?:gcc\$|\$(?:omp|acc).|\$(?=[ 0-9]{3}|\t))")


@record
class _Conditional:
    loc: Location
    active: bool
    decided: bool
    seen_else: bool = False


class Preprocessor:
    """Its errors end the parse, because what follows one would not be the intended text."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.macros = Macros()
        self.open_quote = ""
        for name, value in sources.options.macros.items():
            self.macros.define(as_source_text(f"{name} {value}"), NOWHERE)

    def lines(self, file: SourceFile) -> Iterator[Line]:
        conditionals: list[_Conditional] = []
        rest = self.sources.lines(file)
        for line in rest:
            active = not conditionals or conditionals[-1].active
            match = _DIRECTIVE.match(line.text)
            if not match or (self.sources.fixed_form and match[1] == "     "):
                if active:
                    yield self._expand(line, rest)
                continue
            loc = self.sources.locate(line.places[match.end(1)], len(match[0].lstrip()))
            text = _directive_text(line, rest)[match.end() :]
            if match[2] in _CONDITIONALS:
                self._conditional(match[2], text, loc, conditionals)
            elif active:
                yield from self._command(match[2], text, loc)
        if conditionals:
            raise CompileError(conditionals[-1].loc, "this conditional has no #endif")

    def _conditional(self, word: str, text: str, loc: Location, stack: list[_Conditional]) -> None:
        if word.startswith("if"):
            skipped = bool(stack) and not stack[-1].active
            stack.append(_Conditional(loc, active=False, decided=skipped))
        elif not stack:
            raise CompileError(loc, f"#{word} has no #if")
        if word == "endif":
            stack.pop()
            return
        top = stack[-1]
        if top.seen_else:
            raise CompileError(loc, f"#{word} follows #else")
        top.seen_else = word == "else"
        top.active = not top.decided and self._holds(word, text, loc)
        top.decided |= top.active

    def _holds(self, word: str, text: str, loc: Location) -> bool:
        if word in ("ifdef", "ifndef"):
            return (_macro_name(text, loc) in self.macros.table) == (word == "ifdef")
        return word == "else" or holds(text.replace("/**/", " "), self.macros, loc)

    def _command(self, word: str, text: str, loc: Location) -> Iterable[Line]:
        if word == "define":
            self.macros.define(text, loc)
        elif word == "undef":
            self.macros.table.pop(_macro_name(text, loc), None)
        elif word == "include":
            quoted = r"""\s*(?:"([^"]*)"|<([^>]*)>|'([^']*)')"""
            name = re.match(quoted, text) or re.match(quoted, self.macros.expand(text, loc))
            if not name:
                raise CompileError(loc, 'expected "file" or <file> after #include')
            return self.lines(self.sources.include(name[name.lastindex or 0], loc))
        elif word == "error":
            raise CompileError(loc, f"#error {text.strip()}")
        elif word == "warning":
            self.sources.diagnostics.warning("cpp", loc, f"#warning {text.strip()}")
        elif word not in _COMMANDS:
            hint = did_you_mean(word, _CONDITIONALS + _COMMANDS)
            raise CompileError(loc, f"unknown preprocessor directive '#{word}'{hint}")
        return ()

    def _code_start(self, text: str) -> int:
        """Where macros may begin: after a sentinel or a continuation mark, and not in a comment."""
        if not self.sources.fixed_form:
            sentinel = _FREE_SENTINEL.match(text)
            if sentinel:
                return sentinel.end()
            return len(text) if text.lstrip()[:1] in "!" else 0
        if sentinel := _FIXED_SENTINEL.match(text) or _FREE_SENTINEL.match(text):
            return sentinel.end()
        if text[:1] in "cC*!":
            word = re.match(NAME, text)
            return 0 if word and len(word[0]) > 1 and word[0] in self.macros.table else len(text)
        if text[:5] == "     " and text[5:6] not in " 0":
            return 6
        self.open_quote = ""
        return 0

    def _expand(self, line: Line, rest: Iterator[Line]) -> Line:
        """Replace macros and C comments, taking lines from `rest` where they run on."""
        position = self._code_start(line.text)
        if position >= len(line.text):
            return line
        if self.open_quote:
            position = line.text.find(self.open_quote, position) + 1
            if not position:
                return line
            self.open_quote = ""
        while line.text.endswith("\\") and "!" not in line.text and (more := next(rest, None)):
            line = _join(line, len(line.text) - 1, more, 0)
        pieces: list[str] = []
        places: list[int] = []
        copied = 0
        while (match := _PIECE.search(line.text, position)) and match[0] != "!":
            word, start, position = match[0], match.start(), match.end()
            if word == "/*":
                line, position = self._skip_comment(line, start, rest)
                replacement = ""
            elif word in self.macros.table:
                line, replacement, position = self._use(line, word, position, rest)
            else:
                unclosed = word[0] in "'\"" and word.count(word[0]) == 1
                if unclosed and (self.sources.fixed_form or word.rstrip().endswith("&")):
                    self.open_quote = word[0]
                continue
            pieces += [line.text[copied:start], replacement]
            places += [*line.places[copied:start], *[line.places[start]] * len(replacement)]
            copied = position
        if not pieces:
            return line
        return Line("".join(pieces) + line.text[copied:], [*places, *line.places[copied:]])

    def _skip_comment(self, line: Line, start: int, rest: Iterator[Line]) -> tuple[Line, int]:
        if (end := line.text.find("*/", start + 2)) >= 0:
            return line, end + 2
        for more in rest:
            if (end := more.text.find("*/")) >= 0:
                return _join(line, start + 2, more, end + 2), start + 2
        raise CompileError(self.sources.locate(line.places[start], 2), "this '/*' is never closed")

    def _use(self, line: Line, name: str, end: int, rest: Iterator[Line]) -> tuple[Line, str, int]:
        loc = self.sources.locate(line.places[end - len(name)], len(name))
        while True:
            try:
                return line, *self.macros.expand_use(name, line.text, end, loc)
            except UnclosedCallError:
                more = next(rest, None)
                if more is None or len(line.text) > MAX_EXPANSION // 50:
                    raise
                line = self._continue_call(line, more)

    def _continue_call(self, line: Line, more: Line) -> Line:
        """Join the next line to a macro's arguments, without Fortran's continuation marks."""
        start = self._code_start(more.text)
        mark = re.match(r"\s*&", more.text[start:])
        ending = re.search(r"""&\s*(?:![^'"]*)?$|$""", line.text)
        assert ending
        return _join(line, ending.start(), more, start + (mark.end() if mark else 0))


def _join(first: Line, end: int, second: Line, start: int) -> Line:
    text = first.text[:end] + second.text[start:]
    return Line(text, [*first.places[:end], *second.places[start:]])


def _spliced(line: Line, rest: Iterator[Line]) -> str:
    """The line, joined to those that backslashes add to it."""
    pieces = [line.text]
    while pieces[-1].rstrip().endswith("\\") and (more := next(rest, None)):
        pieces[-1:] = [pieces[-1].rstrip()[:-1], more.text]
    return "".join(pieces)


def _directive_text(line: Line, rest: Iterator[Line]) -> str:
    """The whole of a directive, with each C comment cut down to `/**/` or, at the end, nothing."""
    text = _spliced(line, rest)
    if any(match[1] == "" for match in _COMMENT.finditer(text)):
        for more in rest:
            if (end := more.text.find("*/")) >= 0:
                text += _spliced(more, rest)[end:]
                break
    text = _COMMENT.sub(lambda match: match[0] if match[1] is None else "/**/", text)
    return text.rstrip().removesuffix("/**/")


def _macro_name(text: str, loc: Location) -> str:
    name = re.match(NAME, text.lstrip())
    if not name:
        raise CompileError(loc, "expected a macro name")
    return name[0]


def as_text(sources: Sources, main: SourceFile, lines: Iterable[Line]) -> str:
    """Preprocessed lines, with the markers that let a later parse name their origin."""

    def marker(file: SourceFile, number: int) -> str:
        path = re.sub(r'["\\]', r"\\\g<0>", as_source_text(file.path))
        return f'# {number} "{path}"'

    output = [marker(main, 1)]
    file, number = main, 1
    for line in lines:
        loc = sources.locate(line.places[0])
        if loc.file is file and 0 <= loc.line - number < 8:
            output += [""] * (loc.line - number)
        else:
            output.append(marker(loc.file, loc.line))
        output.append(line.text)
        file, number = loc.file, loc.line + 1
    return "\n".join(output) + "\n"
