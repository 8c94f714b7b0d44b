"""The integer expressions of #if."""

import operator
import re
from collections.abc import Callable

from ftn.parser.text.macros import MAX_DEPTH, NAME, Macros
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def _divide(left: int, right: int) -> int:
    """Division by zero gives zero, since it may stand where `&&` or `||` discards it."""
    return right and abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": lambda a, b: a - b * _divide(a, b)},
]
_BINARY = {op: (rank, apply) for rank, row in enumerate(_LEVELS) for op, apply in row.items()}
_UNARY: dict[str, Callable[[int], int]] = {
    "!": operator.not_,
    "~": operator.invert,
    "-": operator.neg,
    "+": operator.pos,
}


def holds(text: str, macros: Macros, loc: Location) -> bool:
    def resolve_defined(text: str) -> str:
        pattern = rf"\bdefined\b\s*(?:\(\s*({NAME})\s*\)|({NAME}))"
        return re.sub(pattern, lambda m: " 1 " if (m[1] or m[2]) in macros.table else " 0 ", text)

    text = resolve_defined(macros.expand(resolve_defined(text), loc))
    tokens = ["", *reversed(re.findall(r"\w+|'.'|&&|\|\||<<|>>|[<>=!]=|\S", text))]
    value = _expression(tokens, 0, 0, loc)
    _expect(tokens, "", loc)
    return value != 0


def _expect(tokens: list[str], token: str, loc: Location) -> None:
    if tokens[-1] != token:
        found = f"'{tokens[-1]}'" if tokens[-1] else "end of line"
        raise CompileError(loc, f"unexpected {found} in the condition")
    tokens.pop()


def _expression(tokens: list[str], lowest: int, depth: int, loc: Location) -> int:
    value = _operand(tokens, depth, loc)
    while tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= lowest:
        rank, apply = _BINARY[tokens.pop()]
        value = apply(value, _expression(tokens, rank + 1, depth, loc))
    if lowest == 0 and tokens[-1] == "?":
        tokens.pop()
        chosen = _expression(tokens, 0, depth + 1, loc)
        _expect(tokens, ":", loc)
        other = _expression(tokens, 0, depth + 1, loc)
        return chosen if value else other
    return value


def _operand(tokens: list[str], depth: int, loc: Location) -> int:
    if depth > MAX_DEPTH:
        raise CompileError(loc, "the condition is nested too deeply")
    token = tokens[-1]
    if token in _UNARY:
        return _UNARY[tokens.pop()](_operand(tokens, depth + 1, loc))
    if re.fullmatch(NAME, token):
        tokens.pop()
        return 0
    if re.fullmatch("'.'", token):
        return ord(tokens.pop()[1])
    if number := re.fullmatch(r"(?i)(?:(0x[0-9a-f]+)|(0[0-7]*)|([0-9]{1,20}))[ul]*", token):
        tokens.pop()
        return (
            int(number[1], 16) if number[1] else int(number[2], 8) if number[2] else int(number[3])
        )
    _expect(tokens, "(", loc)
    value = _expression(tokens, 0, depth + 1, loc)
    _expect(tokens, ")", loc)
    return value
