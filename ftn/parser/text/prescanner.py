"""The two source forms: comments, continuation, labels, sentinels and INCLUDE."""

import re
from collections.abc import Iterable

from ftn.parser.text import layout
from ftn.parser.text.sources import FIELD_MASK, Line, Sources
from ftn.parser.text.statements import BLANKS, Assembler, Statement
from ftn.support.diagnostics import CompileError

_INCLUDE = r"""include *(?:\w+_)?('#*'|"#*")"""
# A group holds a directive's language. Of `!dir$` lines, only those that change meaning count.
_DIRECTIVE = r"\$(omp|acc|cuf)|(gcc)\$|(?:dir|pgi|nvf)\$(?=\s*(ignore_tkr)\b)|(@cuf|@acc\b)"
_FREE_SENTINEL = rf"(?i)!(?:{_DIRECTIVE}|\$)"
_FIXED_SENTINEL = (
    rf"(?i)[c*!](?:{_DIRECTIVE}|\$(?=[ 0-9]{{3}}(?:[ 0]|$)|   | {{0,3}}\t|[ 0-9]{{3}}\t))"
)
_HINT = r"(?i)[c*!](?:dir|dec|gcc|pgi|nvf)\$\s*([^!]*)"
_CONDITIONAL = "$"
# What can start a directive, and not the rest of one.
_NEXT_DIRECTIVE = r"(?i)(parallel|kernels|serial|loop|data|enter|exit|end|host_data|atomic)\b"


def prescan(sources: Sources, lines: Iterable[Line]) -> list[Statement]:
    statements: list[Statement] = []

    def emit(statement: Statement) -> None:
        include = statement.code.startswith("include") and re.fullmatch(_INCLUDE, statement.code)
        if include and not statement.language:
            name = statement.text[include.start(1) + 1 : -1]
            file = sources.include(name, statement.locate(*include.span(1)))
            statements.extend(prescan(sources, sources.lines(file)))
        else:
            statements.append(statement)

    if sources.diagnostics.is_thorough:
        lines = layout.checked(lines, sources)
    assembler = Assembler(sources, emit)
    (_read_fixed if sources.fixed_form else _read_free)(assembler, lines)
    assembler.finish()
    return statements


def _language(sentinel: re.Match[str] | None, sources: Sources) -> str | None:
    """The language of a sentinel that the options switch on; None leaves the line a comment."""
    if not sentinel:
        return None
    options = sources.options
    language = sentinel[sentinel.lastindex].lower() if sentinel.lastindex else _CONDITIONAL
    if language == "@cuf":
        return _CONDITIONAL if options.cuda else None
    if language == "@acc":
        return _CONDITIONAL if options.openacc and options.nvfortran_dialect else None
    enabled = {
        "omp": options.openmp or options.openmp_simd,
        "acc": options.openacc,
        "cuf": options.cuda,
        "gcc": True,
        "ignore_tkr": True,
        _CONDITIONAL: options.openmp,
    }
    return language if enabled[language] else None


def _has_mark(comment: str) -> bool:
    """A quick test that spares most comments the search for a sentinel."""
    return "$" in comment[:5] or comment[1:2] == "@"


def _note_hint(sources: Sources, comment: str, line: Line) -> None:
    """Advice for the optimizer is no statement, so it may stand wherever a comment may."""
    if comment[4:5] == "$" and (hint := re.match(_HINT, comment)):
        sources.hints.append((line.places[len(line.text) - len(comment)], hint[1].lower().strip()))


def _warn_of_directive(sources: Sources, line: Line) -> None:
    sources.diagnostics.warning(
        "cpp",
        sources.locate(line.places[line.text.index("#")]),
        "this preprocessor line is ignored; pass -cpp, or use an upper-case suffix such as .F90",
    )


def _read_free(assembler: Assembler, lines: Iterable[Line]) -> None:
    sources = assembler.sources
    continued = may_end = False
    last_place = 0
    for line in lines:
        text = line.text
        rest = text.lstrip(BLANKS)
        start = len(text) - len(rest)
        language = ""
        abuts = text[:1] in "'\""
        if rest[:1] == "!":
            _note_hint(sources, rest, line)
            sentinel = re.match(_FREE_SENTINEL, rest) if _has_mark(rest) else None
            found = _language(sentinel, sources)
            if not sentinel or not found:
                continue
            abuts = rest[sentinel.end() : sentinel.end() + 1] not in BLANKS
            if abuts and not _may_abut(found, rest[sentinel.end()], continued, assembler):
                continue
            language = found.strip(_CONDITIONAL)
            rest = rest[sentinel.end() :].lstrip(BLANKS)
            start = len(text) - len(rest)
        if rest[:1] in "!":
            # nvfortran lets a continuation line with only the sentinel end a directive.
            may_end |= continued and language == assembler.language == "acc"
            continue
        if may_end and (language != assembler.language or re.match(_NEXT_DIRECTIVE, rest)):
            message = "nothing but an empty directive line follows this '&'"
            sources.diagnostics.warning("legacy", sources.locate(last_place), message)
            assembler.finish()
            continued = False
        may_end = False
        if rest[0] == "#" and not language and not assembler.in_literal:
            _warn_of_directive(sources, line)
            continue
        if continued and language != assembler.language:
            expected = f"a !${assembler.language} line" if assembler.language else "a statement"
            sources.diagnostics.error(
                sources.locate(last_place), f"this line ends in '&', so {expected} must continue it"
            )
            assembler.finish()
        elif continued and rest[0] == "&":
            start += 1
        elif continued and assembler.in_literal:
            message = "this line continues a string, so it should start with '&'"
            name = "pedantic" if sources.diagnostics.wants("pedantic") else "ampersand"
            sources.diagnostics.warning(name, sources.locate(line.places[start]), message)
        elif continued and not abuts:
            assembler.pad(1, line.places[start])
        assembler.language = language
        continued = assembler.feed(line, start, len(text)) or _is_lone_ampersand(rest, continued)
        if continued:
            last_place = line.places[text.rindex("&")]
        else:
            assembler.finish()
    if continued:
        sources.diagnostics.error(sources.locate(last_place), "the file ends after this '&'")


def _may_abut(language: str, following: str, continued: bool, assembler: Assembler) -> bool:
    """Text may touch its sentinel only on a continuation line; `!$ompx` is another's sentinel."""
    if language == _CONDITIONAL:
        return continued and following != "$"
    is_word = following.isalnum() or following == "_"
    return (
        language in ("gcc", "ignore_tkr")
        or not is_word
        or (continued and assembler.language == language)
    )


def _is_lone_ampersand(rest: str, continued: bool) -> bool:
    return continued and rest.rstrip(BLANKS) == "&"


def _read_fixed(assembler: Assembler, lines: Iterable[Line]) -> None:
    sources = assembler.sources
    length = sources.options.fixed_line_length
    for line in lines:
        text = line.text
        language = ""
        if text[:1] in "dD" and sources.options.debug_lines:
            text = " " + text[1:]
        if "$" in text and (text[0] in "cC*" or text.lstrip(BLANKS)[0] == "!"):
            _note_hint(sources, text.lstrip(BLANKS), line)
        if text[:1] in "cC*!":
            sentinel = re.match(_FIXED_SENTINEL, text) if _has_mark(text) else None
            found = _language(sentinel, sources)
            if not sentinel or not found:
                continue
            language = found.strip(_CONDITIONAL)
            text = " " * sentinel.end() + text[sentinel.end() :]
        label, continues, start = _fields(text)
        end = min(len(text), start + length - 6) if length else len(text)
        if length and not isinstance(line.places, range):
            # What was written within the margin stays, though macros have pushed it beyond.
            while end < len(text) and line.places[end] & FIELD_MASK <= length:
                end += 1
        first = text[:end].lstrip(BLANKS)[:1]
        in_mark_column = continues and not label
        if not first or (first == "!" and not (in_mark_column and text[start - 1] == "!")):
            continue
        if first == "#" and not (in_mark_column and text[start - 1] == "#"):
            _warn_of_directive(sources, line)
            continue
        if label and not (label.isascii() and label.isdigit()):
            if text[0] in "dD" and text[1:2] in " \t0123456789":
                continue
            raise CompileError(
                sources.locate(line.places[text.index(label.lstrip("0123456789")[0])]),
                "in fixed form, columns 1 to 5 hold only a label; for free form, pass -ffree-form",
            )
        if not continues:
            assembler.finish()
            assembler.label, assembler.label_place = int(label) if label else None, line.places[0]
            assembler.language = language
        elif label or language != assembler.language:
            problem = "cannot have a label" if label else "does not match the line before it"
            loc = sources.locate(line.places[start - 1])
            sources.diagnostics.error(loc, f"this continuation line {problem}")
            continue
        assembler.feed(line, start, end)
        if end < len(text) and sources.diagnostics.is_thorough:
            layout.check_margin(Line(text, line.places), start, end, sources)
        if length and assembler.in_literal:
            assembler.pad(length - 6 - max(end - start, 0), line.places[-1])


def _fields(text: str) -> tuple[str, bool, int]:
    """The label, whether the line is a continuation, and where its statement field starts."""
    tab = text.find("\t", 0, 6)
    if tab < 0:
        return "".join(text[:5].strip(BLANKS).split()), text[5:6] not in " 0", 6
    continues = "1" <= text[tab + 1 : tab + 2] <= "9"
    return "".join(text[:tab].split()), continues, tab + 1 + continues
