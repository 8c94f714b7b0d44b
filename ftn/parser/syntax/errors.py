"""Words a syntax error."""

from ftn.parser import tree
from ftn.parser.syntax.automaton import END, automaton
from ftn.parser.syntax.tokens import Token
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError

_CLOSERS = {"(": ")", "<control>": ")", "<letters>": ")", "[": "]", "(/": "/)"}
# What is worth suggesting, most likely first.
_SUGGESTIONS = {
    "NAME": "a name",
    "BASIC": "a type",
    "INTEGER": "a number",
    **{word: f"'{word}'" for word in ("then", "to", ",", ")", "]", "/)", "=", "=>", "::", ":")},
    **{word: f"'{word}'" for word in ("/", "(")},
    "<control>": "'('",
    "<letters>": "'('",
    END: "the end of the statement",
}


def explain(statement: Statement, tokens: list[Token], index: int, states: list[int]) -> Exception:
    kind, value, loc = tokens[index]
    previous = tokens[index - 1][0] if index else ""
    if previous == "CONSTRUCT_NAME":
        return CompileError(tokens[0][2], "only a construct, such as DO or IF, can have a name")
    if kind == "::" and previous == "NAME" and tokens[0][0] in ("BASIC", "type", "class"):
        return CompileError(tokens[index - 1][2], "expected a comma before this attribute")
    opened: list[Token] = []
    for token in tokens[:index]:
        if token[0] in _CLOSERS:
            opened.append(token)
        elif opened and token[0] == _CLOSERS[opened[-1][0]]:
            opened.pop()
    if kind in _CLOSERS.values() and not opened:
        return CompileError(loc, f"this '{kind}' closes nothing")
    expected = _expected(states)
    if kind == END:
        hint = _truncation_hint(statement)
        if opened:
            opener = opened[-1][0] if opened[-1][0][0] != "<" else "("
            return CompileError(opened[-1][2], f"this '{opener}' is never closed{hint}")
        return CompileError(loc, f"expected {expected}{hint}")
    if kind == "RELATION" and value.name == "==" and _accepts(states, "="):
        return CompileError(loc, "expected '='; '==' compares")
    if kind == "=" and tokens[0][0] in ("if", "else if") and opened:
        return CompileError(loc, "'=' assigns; compare with '=='")
    return CompileError(loc, f"expected {expected}, not {_describe(tokens[index])}")


def _describe(token: Token) -> str:
    kind, value, _ = token
    if isinstance(value, tree.Name):
        return "'('" if kind in _CLOSERS else f"'{value.name}'"
    if isinstance(value, tree.IntegerLiteral):
        return f"'{value.value}'"
    return "a constant" if value else f"'{kind}'"


def _expected(states: list[int]) -> str:
    if _accepts(states, "LITERAL"):
        return "an expression"
    if _accepts(states, "continue"):
        return "'then' or a statement" if _accepts(states, "then") else "a statement"
    choices = [words for kind, words in _SUGGESTIONS.items() if _accepts(states, kind)]
    if _accepts(states, "DEFINED"):
        choices = [*[words for words in choices if words not in ("'/'", "'('")][:2], "an operator"]
    *others, last = choices[:4] or ["something else"]
    return f"{', '.join(others)} or {last}" if others else last


def _accepts(states: list[int], kind: str) -> bool:
    """Whether `kind` could be shifted; an LALR state alone lists more than truly can follow."""
    moves, gotos, _, accept = automaton()
    states = states.copy()
    while True:
        move = moves[states[-1]].get(kind)
        if move is None or isinstance(move, int):
            return move is not None or (kind == END and states[-1] == accept)
        rule, length = (move, 1) if isinstance(move, str) else move[:2]
        del states[-length:]
        states.append(gotos[states[-1]][rule])


def _truncation_hint(statement: Statement) -> str:
    sources = statement.sources
    length = sources.options.fixed_line_length
    if not sources.fixed_form or not length:
        return ""
    end = sources.locate(statement.places[-1])
    lines = end.file.lines[end.line - 1 : end.line]
    if not lines or not lines[0][length:].strip(" 0123456789") or end.column < length - 2:
        return ""
    return f"; text after column {length} is ignored unless you pass -ffixed-line-length-none"
