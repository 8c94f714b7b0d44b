"""Runs the automaton over the tokens of one statement."""

from typing import Any

from ftn.parser import tree
from ftn.parser.syntax import errors
from ftn.parser.syntax.actions import ACTIONS
from ftn.parser.syntax.automaton import END, automaton
from ftn.parser.syntax.tokens import Token, Tokens
from ftn.parser.text.statements import Statement
from ftn.support.source import Location


def parse(tokens: Tokens) -> Any:
    """What the grammar's actions make of the tokens."""
    moves, gotos, state, accept = automaton()
    states = [state]
    values: list[Any] = []
    locations: list[Location] = []
    stream = tokens.finish()
    for token in stream:
        kind, value, loc = token
        while True:
            move = moves[state].get(kind)
            if type(move) is str:
                # An operand passes through a dozen rules that only rename it.
                after = gotos[states[-2]]
                while type(move) is str:
                    state = after[move]
                    move = moves[state].get(kind)
                states[-1] = state
            if type(move) is int:
                state = move
                states.append(state)
                values.append(value)
                locations.append(loc)
                break
            elif type(move) is tuple:
                rule, length, taken, action = move
                symbols = values[-length:]
                symbols.append(None)
                first = locations[-length]
                del values[-length:], locations[-length:], states[-length:]
                if action:
                    values.append(ACTIONS[action](first, *map(symbols.__getitem__, taken)))
                else:
                    values.append(symbols[taken[0]])
                locations.append(first)
                state = gotos[states[-1]][rule]
                states.append(state)
            elif state == accept and kind == END:
                return values[0]
            else:
                raise _syntax_error(tokens.statement, stream, token, states)
    raise AssertionError("the tokens have no end")


def _syntax_error(
    statement: Statement, stream: list[Token], token: Token, states: list[int]
) -> Exception:
    index = next(index for index, other in enumerate(stream) if other is token)
    return errors.explain(statement, stream, index, states)


def _parse_part(statement: Statement, start: int, end: int, marker: str) -> Any:
    tokens = Tokens(statement, start)
    if marker:
        tokens.keyword(marker, start)
    tokens.scan(end)
    return parse(tokens)


def parse_expression(statement: Statement, start: int, end: int) -> tree.Expr:
    expression: tree.Expr = _parse_part(statement, start, end, "<expression>")
    return expression


def parse_iterator(statement: Statement, start: int, end: int) -> tree.Iterator:
    iterator: tree.Iterator = _parse_part(statement, start, end, "<iterator>")
    return iterator


def parse_update(statement: Statement, start: int, end: int) -> tree.Stmt:
    """An assignment, or a call without the word CALL."""
    assigns = len(statement.split(start, end, "=")) > 1
    update: tree.Stmt = _parse_part(statement, start, end, "" if assigns else "call")
    return update


def parse_type(statement: Statement, start: int, end: int) -> tree.TypeSpec:
    """An intrinsic type, `type(t)`, `class(t)` or a type's bare name."""
    tokens = Tokens(statement, start)
    tokens.keyword("<type>", start)
    tokens.type_spec()
    tokens.scan(end)
    spec: tree.TypeSpec = parse(tokens)
    return spec
