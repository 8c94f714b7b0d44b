"""The LALR tables of the grammar.

lark builds them once for each user. They are cached as plain data, because importing lark and
loading its own form of them would take longer than compiling a small file.
"""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ftn.support.files import cache_directory, replacing

if TYPE_CHECKING:
    from lark.grammar import Rule

END = "$END"
GRAMMAR_PATH = os.path.join(os.path.dirname(__file__), "fortran.lark")

# The rule's name, its length, which of its symbols the action takes (-1 for a missing option),
# and the action's name. With no action, the one symbol taken is the result.
Reduction = tuple[str, int, tuple[int, ...], str]
# A state to go to, the name of a rule that only renames the last symbol, or any other rule.
Move = int | str | Reduction


class Automaton(NamedTuple):
    moves: list[dict[str, Move]]
    gotos: list[dict[str, int]]
    start: int
    accept: int


@cache
def automaton() -> Automaton:
    with open(GRAMMAR_PATH, "rb") as grammar, open(__file__, "rb") as builder:
        text = grammar.read()
        key = f"{zlib.crc32(text):08x}{zlib.crc32(builder.read()):08x}"
    path = os.path.join(cache_directory(), f"grammar-{key}.{sys.implementation.cache_tag}")
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as stream:
        return Automaton(*marshal.loads(stream.read()))
    built = build(text.decode())
    with suppress(OSError), replacing(path) as temporary, open(temporary, "wb") as output:
        marshal.dump(tuple(built), output)
    return built


def build(grammar: str) -> Automaton:
    """Any conflict in the grammar is an error."""
    from lark import Lark
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    no_lexer = type("NoLexer", (Lexer,), {"__init__": lambda *_: None, "lex": None})
    lark = Lark(grammar, parser="lalr", lexer=no_lexer, strict=True)
    table = lark.parse_interactive().parser_state.parse_conf.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    reductions = {rule: _reduction(rule) for rule in lark.rules}
    rule_names = {rule.origin.name for rule in lark.rules}
    moves: list[dict[str, Move]] = [{} for _ in table.states]
    gotos: list[dict[str, int]] = [{} for _ in table.states]
    for state, row in table.states.items():
        for symbol, (action, target) in row.items():
            name = sys.intern(str(spelling.get(symbol, symbol)))
            if symbol in rule_names:
                gotos[state][name] = target
            else:
                moves[state][name] = target if action is Shift else reductions[target]
    return Automaton(moves, gotos, table.start_states["start"], table.end_states["start"])


def _reduction(rule: "Rule") -> str | Reduction:
    name = sys.intern(str(rule.origin.name))
    symbols = iter(enumerate(rule.expansion))
    taken = []
    for missing in rule.options.empty_indices or [False] * len(rule.expansion):
        if missing:
            taken.append(-1)
            continue
        index, symbol = next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            taken.append(index)
    action = str(rule.alias or ("" if len(taken) == 1 else name))
    if len(rule.expansion) == 1 and not action:
        return name
    return name, len(rule.expansion), tuple(taken), action
