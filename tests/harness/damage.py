"""Damaged copies of the project's own Fortran tests, each decided by a seed."""

import random
import re
from functools import cache
from pathlib import Path

from harness.comments import Comments
from harness.fortran import FORTRAN_SUFFIXES

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\.[a-z]+\.|\w+|[=/<>]=|=>|::|\*\*|//|\S""", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*!(?![$a-z]).*\n|\s! [^'\"\n]*$|^\s*\n", re.IGNORECASE | re.MULTILINE)
_ODD_VALUES = ["0", "-1", "2147483647", "1.5", "''", ".true.", "null()", "[1]", "z'f'", ":", "*"]
_ATTRIBUTES = """allocatable pointer target optional value save parameter external contiguous
    intent(in) intent(out) dimension(2) dimension(:) dimension(*) dimension(..)""".split()  # noqa: SIM905
_TYPES = ["integer", "integer(1)", "real(16)", "complex", "logical", "character(2)", "class(*)"]


@cache
def originals():
    """The tests that need no other file, with the flags of their first build."""
    found = []
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix.lower() in FORTRAN_SUFFIXES and "inputs" not in path.parts:
            text = path.read_text(encoding="latin-1")
            comments = Comments(text, "!")
            if not comments.words("WITH"):
                flags = comments.words("FLAGS") + comments.variants("BUILD")[0]
                found.append((path, flags, _COMMENT.sub("", text).splitlines()))
    return found


def _change_line(lines, at, rng):
    other = min(max(at + rng.randint(-4, 4), 0), len(lines) - 1)
    match rng.choice(["drop", "drop", "repeat", "swap", "swap", "move", "truncate"]):
        case "drop":
            lines[at] = ""
        case "repeat":
            lines.insert(at, lines[at])
        case "swap":
            lines[at], lines[other] = lines[other], lines[at]
        case "move":
            lines.insert(rng.randrange(len(lines)), lines.pop(at))
        case "truncate":
            lines[at:] = [lines[at][: rng.randint(0, len(lines[at]))]]


def _replace(lines, at, rng, pattern, replacement):
    """In the first line from `at` on that has a match."""
    for index in [*range(at, len(lines)), *range(at)]:
        if matches := list(re.finditer(pattern, lines[index])):
            match, line = rng.choice(matches), lines[index]
            lines[index] = line[: match.start()] + replacement(match[0]) + line[match.end() :]
            return


def _change_token(lines, at, rng):
    def changed(token):
        neighbour = rng.choice(_TOKEN.findall(lines[at]) or [""])
        return rng.choice(["", f"{token} {token}", neighbour, f"{neighbour} {token}"])

    _replace(lines, at, rng, _TOKEN, changed)


def _change_operand(lines, at, rng):
    """This and the next mostly keep the syntax sound, so they reach the later stages."""
    operand = r"(?:(?<=[(=+*/,:%-])|(?<=[=+*/,:>-] ))\w+"
    nearby = re.findall(operand, "\n".join(lines[max(at - 20, 0) : at + 20]))
    choices = nearby if nearby and rng.random() < 0.75 else _ODD_VALUES
    _replace(lines, at, rng, operand, lambda _: rng.choice(choices))


def _change_declaration(lines, at, rng):
    pattern, choices = rng.choice(
        [
            (r" ::", [f", {attribute} ::" for attribute in _ATTRIBUTES]),
            (r", \w+(\([^()]*\))?(?= ::)", [""]),
            (r"\b(integer|real|logical|character|type|class)(\([^()]*\))?(?=,| ::)", _TYPES),
        ]
    )
    _replace(lines, at, rng, pattern, lambda _: rng.choice(choices))


_CHANGES = [_change_line, _change_token, _change_operand, _change_operand, _change_declaration]


def damaged(seed):
    """The original's path, its flags and the damaged text. Short tests come up more often."""
    rng = random.Random(seed)
    weights = [1 / (len(lines) + 10) for _, _, lines in originals()]
    ((path, flags, lines),) = rng.choices(originals(), weights)
    lines = list(lines)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        rng.choice(_CHANGES)(lines, rng.randrange(len(lines)), rng)
    return path, flags, "\n".join(lines) + "\n"
