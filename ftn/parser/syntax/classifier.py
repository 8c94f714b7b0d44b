"""Decides what kind of statement a text is, and which of its words are keywords.

Fortran reserves no words, and fixed form has no blanks, so this is done on the text.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from ftn.parser import tree
from ftn.parser.syntax.tokens import WORD, Tokens, without_escapes
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError, did_you_mean

MAX_BRACKET_DEPTH = 1000


class Position(Enum):
    """Where the statement stands, which settles `REAL FUNCTIONF(N)` and `MODULE PROCEDURES`."""

    BETWEEN_UNITS = auto()
    BETWEEN_PROCEDURES = auto()
    INSIDE = auto()


_NAME = re.compile(rf" *{WORD} *")
_COMPONENT = re.compile(rf" *(?:% *{WORD} *)*")
_CONSTRUCT_NAME = re.compile(rf"({WORD}) *:(?!:)")
_LEADING_WORDS = re.compile(r"[a-z ]{1,40}")
_PREFIX = re.compile(r" *(pure|simple|impure|elemental|recursive|non_recursive|module)")
_CUDA_PREFIX = re.compile(r" *(attributes|launch_bounds|cluster_dims)(?= *\()")


def classify(tokens: Tokens, position: Position) -> None:
    """Scan the whole statement into `tokens`."""
    code = tokens.statement.code
    if len(code) > MAX_BRACKET_DEPTH:
        _check_depth(tokens.statement)
    if ":" in code and (named := _CONSTRUCT_NAME.match(code)):
        tokens.keyword("CONSTRUCT_NAME", named.end(1), named[1])
        tokens.position = named.end()
        _statement(tokens)
    elif position is Position.BETWEEN_UNITS and re.fullmatch(rf"module *{WORD}", code):
        tokens.keyword("module", len("module"))
        _names(tokens)
    elif not (("function" in code or "subroutine" in code) and _heading(tokens, position)):
        _statement(tokens)


def _check_depth(statement: Statement) -> None:
    depth = 0
    for bracket in re.finditer(r"[][()]", statement.code):
        depth += 1 if bracket[0] in "([" else -1
        if depth > MAX_BRACKET_DEPTH:
            loc = statement.locate(*bracket.span())
            raise CompileError(loc, f"parentheses are nested more than {MAX_BRACKET_DEPTH} deep")


def _statement(tokens: Tokens) -> None:
    statement = tokens.statement
    tokens.peek()
    if _is_assignment(statement, tokens.position):
        _names(tokens)
    elif found := _keyword(tokens):
        row, end = found
        tokens.keyword(row.terminal, end, row.word)
        row.rest(tokens)
    elif tokens.type_spec():
        if "::" not in statement.code and tokens.peek() == ",":
            _skip_old_comma(tokens)
        _names(tokens)
    else:
        _unrecognized(tokens)


def _is_assignment(statement: Statement, start: int) -> bool:
    code = statement.code
    name = "=" in code and _NAME.match(code, start)
    if not name:
        return False
    position = name.end()
    while code[position : position + 1] in ("(", "[", "%"):
        if code[position] != "%":
            position = statement.skip_brackets(position)
        components = _COMPONENT.match(code, position)
        assert components
        if components.end() == position and code.startswith("%", position):
            return False
        position = components.end()
    if not code.startswith("=", position):
        return False
    is_doubtful = statement.sources.fixed_form and code.startswith(("do", "parameter"), start)
    return not is_doubtful or len(statement.split(position, len(code), ",")) == 1


def _keyword(tokens: Tokens) -> "tuple[_Keyword, int] | None":
    """The longest keyword that starts the text, and where it ends."""
    code, start = tokens.statement.code, tokens.position
    leading = _LEADING_WORDS.match(code, start)
    letters = leading[0].replace(" ", "") if leading else ""
    for row in _BY_START.get(letters[:2], ()):
        if not letters.startswith(row.letters):
            continue
        end = start
        for word in row.word.split():
            end = tokens.statement.skip_blanks(end)
            if not code.startswith(word, end):
                break
            end += len(word)
        else:
            fits = not row.before or re.compile(row.before).match(code, end)
            if fits and tokens.ends_word(end):
                return row, end
    return None


def _unrecognized(tokens: Tokens) -> None:
    """Fail, with the most telling message."""
    statement, start = tokens.statement, tokens.position
    word = tokens.match(WORD)
    following = statement.code[word.end() :].lstrip() if word else ""
    unbalanced = "=" in following and following.count("(") != following.count(")")
    if not word or following.startswith(("%", "[")) or unbalanced:
        _names(tokens)  # the grammar will find the fault
        return
    known = [row.word for row in _KEYWORDS]
    known += ["integer", "real", "complex", "logical", "character", "double precision"]
    hint = did_you_mean(word[0], {*known, "subroutine", "function"} - {word[0]})
    if word[0] in ("subroutine", "function"):
        hint = f"; write '{word[0]} name(arguments)'"
    elif word[0] == "end":
        hint = "; END needs a keyword, such as DO or SUBROUTINE, before a name"
    elif not hint and following.startswith("(") and "::" not in following:
        hint = "; a subroutine is called with 'call'"
    raise CompileError(statement.locate(start, word.end()), f"unrecognized statement{hint}")


def _heading(tokens: Tokens, position: Position) -> bool:
    """Take a SUBROUTINE or FUNCTION statement, or leave `tokens` as they were."""
    statement = tokens.statement
    typed = False
    if not _is_assignment(statement, 0):
        while True:
            prefix = _PREFIX.match(statement.code, tokens.position)
            if prefix and tokens.ends_word(prefix.end()):
                tokens.keyword("PREFIX", prefix.end(), prefix[1])
            elif prefix := _CUDA_PREFIX.match(statement.code, tokens.position):
                tokens.keyword("CUDA_PREFIX", prefix.end(), prefix[1])
                tokens.brackets()
            elif not typed and tokens.type_spec():
                typed = True
            else:
                break
        dummies = r" *\([a-z0-9_$, ]*\) *(?:$|result|bind)" if statement.sources.fixed_form else ""
        heading = tokens.match(rf"(function) *{WORD}{dummies}|(subroutine) *{WORD}")
        declares = typed and statement.sources.fixed_form and position is Position.INSIDE
        if (
            heading
            and not declares
            and tokens.ends_word(end := heading.end(heading.lastindex or 0))
        ):
            tokens.keyword(heading[1] or heading[2], end)
            _names(tokens)
            return True
    tokens.items.clear()
    tokens.position = 0
    return False


def _skip_old_comma(tokens: Tokens) -> None:
    """`character*8, name` needs no `::`, where `real, save x` does."""
    if tokens.items[0][1].name == "character" and len(tokens.items) > 1:
        tokens.position += 1


# What follows each keyword.


def _names(tokens: Tokens) -> None:
    tokens.scan(len(tokens.statement.code))


def _call(tokens: Tokens) -> None:
    for chevrons in ("<<<", ">>>"):
        if (found := tokens.statement.code.find(chevrons, tokens.position)) >= 0:
            tokens.scan(found)
            tokens.keyword(chevrons, found + len(chevrons))
    _names(tokens)


def _if(tokens: Tokens) -> None:
    tokens.brackets()
    if sum(kind == "if" for kind, _, _ in tokens.items) > 2:
        _names(tokens)
    elif tokens.match(r"then$"):
        tokens.keyword("then", len(tokens.statement.code))
    elif tokens.peek().isalpha():
        _statement(tokens)
    else:
        _names(tokens)


def _else_if(tokens: Tokens) -> None:
    tokens.brackets()
    _then_names(tokens, "(then)")


def _then_names(tokens: Tokens, pattern: str) -> None:
    if word := tokens.match(pattern):
        tokens.keyword(word[1], word.end(1))
    _names(tokens)


def _do(tokens: Tokens) -> None:
    tokens.digits()
    if tokens.peek() == ",":
        tokens.scan(tokens.position + 1)
    _then_names(tokens, r"(while|concurrent) *\(")


def _assign(tokens: Tokens) -> None:
    tokens.digits()
    _then_names(tokens, "(to)")


def _input_output(tokens: Tokens) -> None:
    statement = tokens.statement
    terminal, keyword, _ = tokens.items[-1]
    if tokens.peek() == "(" and keyword.name != "print":
        following = statement.code[statement.skip_brackets(tokens.position) :].lstrip()
        continues_value = following.startswith("//") if terminal == "TRANSFER" else following
        if not continues_value:
            tokens.keyword("<control>", tokens.position + 1)
    _names(tokens)


def _format(tokens: Tokens) -> None:
    statement = tokens.statement
    loc = tokens.items.pop()[2]
    text = without_escapes(statement) if statement.sources.options.backslash else statement.text
    text = text[statement.skip_blanks(tokens.position) :]
    tokens.items.append(("FORMAT", tree.Format(loc, text), loc))
    tokens.position = len(statement.code)


def _implicit(tokens: Tokens) -> None:
    """The last parentheses of each rule hold its letters; any before them, its kind."""
    statement = tokens.statement
    for start, end in statement.split(tokens.position, len(statement.code), ","):
        tokens.scan(start)
        letters = statement.code.rfind("(", start, end)
        if tokens.type_keyword() and letters >= tokens.position:
            tokens.scan(letters)
            tokens.keyword("<letters>", letters + 1)
    _names(tokens)


def _type_or_name(tokens: Tokens) -> None:
    tokens.bracketed_type()
    _names(tokens)


class _Keyword(NamedTuple):
    """`before` is a pattern that must follow the word."""

    word: str
    letters: str
    terminal: str
    rest: Callable[[Tokens], None]
    before: str


def _rows(
    words: str, terminal: str = "", rest: Callable[[Tokens], None] = _names, before: str = ""
) -> list[_Keyword]:
    """The blanks within a keyword are optional in both source forms."""
    return [
        _Keyword(word, word.replace(" ", ""), terminal or word, rest, before)
        for word in words.split(", ")
    ]


_OPEN = r" *\("
_ENDED = (
    "program, module, submodule, block data, subroutine, function, procedure, interface, type, "
    "structure, union, map, enum, enumeration type, "
    "if, do, select, where, forall, associate, block, critical"
)
_KEYWORDS = [
    *_rows("program, module, submodule, block data, entry, contains, abstract interface, enum"),
    *_rows("enumeration type"),
    *_rows("enumerator, parameter, common, equivalence, namelist, data, final, implicit none"),
    *_rows("continue, go to, cycle, exit, return, allocate, deallocate, nullify"),
    *_rows("where, forall, else, else where, associate, block, case, case default"),
    *_rows("select case, select type, select rank, class default, rank, rank default"),
    *_rows("use, import, interface, generic, module procedure", rest=Tokens.scan_generics),
    *_rows("public, private", "ATTRIBUTE", Tokens.scan_generics),
    *_rows("allocatable, asynchronous, contiguous, dimension, external, intrinsic", "ATTRIBUTE"),
    *_rows("optional, protected, save, sequence, target, value, volatile", "ATTRIBUTE"),
    *_rows("automatic, static, virtual", "ATTRIBUTE"),
    *_rows("pointer", "<pointers>", before=_OPEN),
    *_rows("pointer", "ATTRIBUTE"),
    *_rows("intent, bind", "QUALIFIED"),
    *_rows("procedure", rest=_type_or_name),
    *_rows("implicit", rest=_implicit),
    *_rows("type is, class is", rest=_type_or_name, before=_OPEN),
    *_rows("type", "TRANSFER", before=rf""" *(?:[*0-9'"]|{WORD} *,)"""),
    *_rows("accept", "TRANSFER"),
    *_rows("type", "<definition>", before=r"(?! *\(|of\(.*\)[^)])"),
    *_rows("if", rest=_if),
    *_rows("else if", rest=_else_if, before=_OPEN),
    *_rows("do", rest=_do, before=r"(?!uble(?:precision|complex))"),
    *_rows("assign", rest=_assign),
    *_rows("stop, error stop, pause", "STOP"),
    *_rows("read, write, print, inquire, encode, decode", "TRANSFER", _input_output),
    *_rows("open, close, backspace, end file, rewind, flush, wait", "POSITION", _input_output),
    *_rows("format", rest=_format, before=_OPEN),
    *_rows("end", "END", before="$"),
    *_rows(", ".join(f"end {word}" for word in _ENDED.split(", ")), "END", Tokens.scan_generics),
    *_rows("sync all, sync images, sync memory, sync team, fail image", "IMAGE_CONTROL"),
    *_rows("lock, unlock, event post, event wait, notify wait, form team", "IMAGE_CONTROL"),
    *_rows("critical, change team, end team"),
    *_rows("codimension", "ATTRIBUTE"),
    *_rows("structure"),
    *_rows("union, map", before="$"),
    *_rows("record", before=" */"),
    *_rows("attributes", "<residence>", before=_OPEN),
    *_rows("call", rest=_call),
]
_BY_START: dict[str, list[_Keyword]] = {}
for _row in sorted(_KEYWORDS, key=lambda row: -len(row.letters)):
    _BY_START.setdefault(_row.letters[:2], []).append(_row)
