"""The LALR tables of the grammar.

lark builds them once for each user. They are cached as plain data, because importing lark and
loading its own form of them would take longer than compiling a small file.
"""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ftn.parser.syntax import lalr
from ftn.support.files import cache_directory, replacing

END = "$END"
GRAMMAR_PATH = os.path.join(os.path.dirname(__file__), "fortran.lark")
_BUILDER_PATH = os.path.join(os.path.dirname(__file__), "lalr.py")


class Automaton(NamedTuple):
    moves: list[dict[str, lalr.Move]]
    gotos: list[dict[str, int]]
    start: int
    accept: int


@cache
def automaton() -> Automaton:
    with open(GRAMMAR_PATH, "rb") as grammar, open(_BUILDER_PATH, "rb") as builder:
        text = grammar.read()
        key = f"{zlib.crc32(text):08x}{zlib.crc32(builder.read()):08x}"
    path = os.path.join(cache_directory(), f"grammar-{key}.{sys.implementation.cache_tag}")
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as stream:
        return Automaton(*marshal.loads(stream.read()))
    built = Automaton(*lalr.build(text.decode()))
    with suppress(OSError), replacing(path) as temporary, open(temporary, "wb") as output:
        marshal.dump(tuple(built), output)
    return built
