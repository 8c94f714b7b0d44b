"""Reads a directive's name and finds its clauses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from ftn.parser import tree
from ftn.parser.directives import clauses
from ftn.parser.directives.tables import (
    CLAUSES,
    END_CLAUSES,
    LEAVES,
    OLD_CLAUSE_NAMES,
    directive_names,
)
from ftn.parser.syntax.markers import EndDirective
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError, did_you_mean

_WORD = re.compile(r"[a-z_][a-z_0-9]*")
_LANGUAGES = {"omp": "OpenMP", "acc": "OpenACC"}


def read(statement: Statement) -> tree.Stmt:
    if statement.code.startswith("end"):
        start = statement.skip_blanks(len("end"))
        directive = read_directive(statement, start, len(statement.code), ending=True)
        directive.loc = statement.locate(0, len(statement.code))
        return EndDirective(directive.loc, directive)
    if statement.language == "acc" and re.match(r"if *\(", statement.code):
        return _read_after_condition(statement)
    return read_directive(statement, 0, len(statement.code))


def _read_after_condition(statement: Statement) -> tree.Directive:
    """`if (c) update host(a)`, which codes written for nvfortran have."""
    end, row = len(statement.code), CLAUSES["acc"]["if"]
    inside, position = _parenthesized(statement, len("if"), end)
    directive = read_directive(statement, statement.skip_blanks(position), end)
    loc = statement.locate(0, len("if"))
    if directive.name != "update":
        raise CompileError(loc, f"'if' must follow the name of the directive, '{directive.name}'")
    add_clause(directive, clauses.read_clause(row, loc, inside, directive))
    return directive


def read_directive(
    statement: Statement, start: int, end: int, ending: bool = False
) -> tree.Directive:
    leaves, position = read_name(statement, start, end)
    directive = tree.Directive(
        statement.locate(start, position), statement.language, leaves, None, []
    )
    if row := LEAVES[statement.language][leaves[0]].argument:
        inside, position = _parenthesized(statement, position, end)
        if inside or not row.optional:
            directive.argument = clauses.read_clause(row, directive.loc, inside, directive)
    while position < end:
        if statement.code[position] in " ,":
            position += 1
            continue
        name, name_end = _clause_name(statement, position, end, directive)
        loc = statement.locate(position, name_end)
        inside, position = _parenthesized(statement, name_end, end)
        row = CLAUSES[statement.language][name]
        if row.leaves.isdisjoint(leaves) or (ending and name not in END_CLAUSES):
            where = f"end {directive.name}" if ending else directive.name
            raise CompileError(loc, f"the clause '{name}' is not allowed on '{where}'")
        add_clause(directive, clauses.read_clause(row, loc, inside, directive))
    return directive


@cache
def _names(language: str) -> dict[str, tuple[str, ...]]:
    """The leaves of each directive, by its name without blanks."""
    names = {"".join(name).replace(" ", ""): name for name in directive_names(language)}
    if language == "omp":  # an underscore may join the words of one leaf
        names |= {"".join(name).replace(" ", "_"): name for name in names.values()}
    if language == "acc":  # nvfortran takes `do` for `loop`
        names |= {text.replace("loop", "do"): name for text, name in names.items()}
    return names


def read_name(statement: Statement, start: int, end: int) -> tuple[tuple[str, ...], int]:
    """The longest name that starts the text, and where it ends. Blanks in it are optional."""
    code, names = statement.code, _names(statement.language)
    letters = ""
    found = None
    for position in range(start, min(end, start + 200)):
        if code[position] == " ":
            continue
        letters += code[position]
        if letters in names and _can_end_word(statement, position + 1, end):
            found = names[letters], position + 1
    if found:
        return found
    words = _WORD.findall(code[start:end].split("(")[0])[:3] or [code[start:end]]
    known = [" ".join(name) for name in names.values()]
    hints = (did_you_mean(" ".join(words[:count]), known) for count in (1, 2, 3))
    hint = next(filter(None, hints), "")
    message = f"unknown {_LANGUAGES[statement.language]} directive '{words[0]}'{hint}"
    raise CompileError(statement.locate(start, start + len(words[0])), message)


def _can_end_word(statement: Statement, position: int, end: int) -> bool:
    """Continuation may run words together in free form too, so a clause may follow at once."""
    rest = _WORD.match(statement.code, position, end)
    return (
        not rest or statement.sources.fixed_form or bool(_first_clause(rest[0], statement.language))
    )


def _first_clause(word: str, language: str) -> str:
    """The first of the clause names that `word` is made of, or nothing."""
    for length in range(min(len(word), 30), 1, -1):
        name, rest = word[:length], word[length:]
        known = name in CLAUSES[language] or name in OLD_CLAUSE_NAMES[language]
        if known and (not rest or (len(rest) < 100 and _first_clause(rest, language))):
            return name
    return ""


def _clause_name(
    statement: Statement, start: int, end: int, directive: tree.Directive
) -> tuple[str, int]:
    language = statement.language
    word = _WORD.match(statement.code, start, end)
    if not word:
        found = statement.text[start]
        raise CompileError(statement.locate(start, start), f"expected a clause, not '{found}'")
    name = _first_clause(word[0], language)
    if not name:
        hint = did_you_mean(word[0], _could_follow(directive))
        message = f"unknown clause '{word[0]}' on '{directive.name}'{hint}"
        raise CompileError(statement.locate(*word.span()), message)
    if name == "default" and directive.leaves[0].endswith("metadirective"):
        return "otherwise", start + len(name)
    return OLD_CLAUSE_NAMES[language].get(name, name), start + len(name)


def _could_follow(directive: tree.Directive) -> Iterable[str]:
    for row in CLAUSES[directive.language].values():
        if not row.leaves.isdisjoint(directive.leaves):
            yield row.name
    yield from LEAVES[directive.language][directive.leaves[-1]].then


def _parenthesized(
    statement: Statement, position: int, end: int
) -> tuple[clauses.Span | None, int]:
    """What stands in the parentheses that come next, if any do, and where they end."""
    start = statement.skip_blanks(position)
    if start >= end or statement.code[start] != "(":
        return None, position
    close = statement.skip_brackets(start)
    if statement.code.count("(", start, close) != statement.code.count(")", start, close):
        raise CompileError(statement.locate(start, start), "this '(' is never closed")
    return clauses.Span(statement, start + 1, close - 1).trimmed(), close


def add_clause(directive: tree.Directive, clause: tree.Clause) -> None:
    def targets(clause: tree.Clause) -> list[str]:
        """An `if` may come once for each leaf that it names."""
        return [modifier.name for modifier in clause.modifiers if clause.name == "if"]

    if CLAUSES[directive.language][clause.name].unique:
        for earlier in reversed(directive.clauses):
            if earlier.name == "device_type" and directive.language == "acc":
                break
            if earlier.name == clause.name and targets(earlier) == targets(clause):
                message = f"the clause '{clause.name}' may appear only once on '{directive.name}'"
                raise CompileError(clause.loc, message, [(earlier.loc, "it first appears here")])
    directive.clauses.append(clause)
