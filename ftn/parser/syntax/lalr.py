"""Has lark build the LALR tables of a grammar, and turns them into plain data."""

import sys

from lark import Lark
from lark.grammar import Rule
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

# The rule's name, its length, which of its symbols the action takes (-1 for a missing option),
# and the action's name. With no action, the one symbol taken is the result.
Reduction = tuple[str, int, tuple[int, ...], str]
# A state to go to, the name of a rule that only renames the last symbol, or any other rule.
Move = int | str | Reduction
# The moves and the gotos of each state, the start state and the accepting state.
Tables = tuple[list[dict[str, Move]], list[dict[str, int]], int, int]


def build(grammar: str) -> Tables:
    """Any conflict in the grammar is an error."""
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
    return (moves, gotos, table.start_states["start"], table.end_states["start"])


def _reduction(rule: Rule) -> str | Reduction:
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
