"""Advice for the optimizer, after any of `!dir$`, `!dec$`, `!gcc$`, `!pgi$` and `!nvf$`.

Advice changes no result, so what is not understood here stays a comment.
"""

import re
from collections import defaultdict, deque

from ftn.parser import tree
from ftn.parser.text.sources import FILE_SHIFT
from ftn.parser.text.statements import Statement

_MOST_COPIES = 255
_FOR_LOOPS = {
    r"ivdep(?: *: *(?:loop|back))?|nodepchk": "ivdep",
    r"vector(?: +always)?": "vector",
    r"no *vector": "novector",
    r"no *unroll": "nounroll",
    r"unroll(?: *[(=]? *(?:[cn] *: *)?([0-9]{1,9}) *\)?)?": "unroll",
}
_ATTRIBUTES = r"attributes *(.*?)::(.*)"
_INLINING = {
    "inline": "often",
    "forceinline": "always",
    "always_inline": "always",
    "noinline": "never",
}


class Hints:
    def __init__(self, lines: list[tuple[int, str]]) -> None:
        self._waiting: dict[int, deque[tuple[int, str]]] = defaultdict(deque)  # by file
        self._inlining: dict[str, str] = {}
        for place, text in lines:
            self._waiting[place >> FILE_SHIFT].append((place, text.removeprefix("loop ").strip()))
            if match := re.match(_ATTRIBUTES, text.replace(" ", "")):
                for word in _INLINING.keys() & match[1].split(","):
                    self._inlining |= dict.fromkeys(match[2].split(","), _INLINING[word])

    def apply(self, statement: Statement, construct: tree.Node | None) -> None:
        """Give what a statement opens the advice since the last statement, or that for its name."""
        if isinstance(construct, tree.Subprogram):
            construct.inlining = self._inlining.get(construct.name)
        start = statement.places[0]
        waiting = self._waiting[start >> FILE_SHIFT]
        while waiting and waiting[0][0] < start:
            _, text = waiting.popleft()
            if isinstance(construct, tree.Do):
                construct.advice = {**(construct.advice or {}), **_advice(text)}


def _advice(text: str) -> dict[str, int]:
    for pattern, name in _FOR_LOOPS.items():
        if match := re.fullmatch(pattern, text):
            copies = int(match[1]) if match.lastindex else None
            return {"nounroll" if copies in (0, 1) else name: min(copies or 0, _MOST_COPIES)}
    return {}
