"""What gcov reads: notes (`.gcno`), from the compiler, and data (`.gcda`), from a run.

gcov expects a flow graph with counts on its arcs. We count lines, so each line is a block with an
arc to itself, and one more block between a procedure's entry and exit counts its calls.
"""

import os
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from ftn.support.source import Location

OLDEST_VERSION = 9
_FUNCTION, _BLOCKS, _ARCS, _LINES = 0x01000000, 0x01410000, 0x01430000, 0x01450000
_COUNTS, _SUMMARY = 0x01A10000, 0xA1000000
_ENTRY, _EXIT, _HEADING = range(3)
_ON_TREE = 1  # an arc whose count gcov works out


class Procedure(NamedTuple):
    name: str
    lines: Sequence[Location]  # the first is its heading


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


class Files:
    """`offsets` has the place in `data` of each 8-byte count: that of runs, then those of lines."""

    def __init__(self, version: tuple[int, int], procedures: Sequence[Procedure]) -> None:
        major, minor = version
        self._counts_bytes = major >= 12  # and not words, in lengths
        described = b"".join(
            r for n, each in enumerate(procedures, 1) for r in self._notes(n, each)
        )
        code = f"{chr(ord('A') + major // 10)}{major % 10}{min(minor, 9)}*"[::-1].encode()
        header = code + _words(crc32(described), *[0] * self._counts_bytes)
        self.notes = b"oncg" + header + self._string(os.getcwd()) + _words(1) + described
        data = bytearray(b"adcg" + header + self._record(_SUMMARY, bytes(8)))
        self.offsets = [len(data) - 8]
        for number, each in enumerate(procedures, 1):
            size = 8 * len(each.lines)
            data += self._record(_FUNCTION, _words(number, 0, 0)) + self._record(
                _COUNTS, bytes(size)
            )
            self.offsets += range(len(data) - size, len(data), 8)
        self.data = bytes(data) + _words(0)

    def _sized(self, content: bytes) -> bytes:
        return _words(len(content) if self._counts_bytes else len(content) // 4) + content

    def _record(self, tag: int, content: bytes) -> bytes:
        return _words(tag) + self._sized(content)

    def _string(self, text: str) -> bytes:
        content = os.fsencode(text)
        return self._sized(content + bytes(1 if self._counts_bytes else 4 - len(content) % 4))

    def _notes(self, number: int, procedure: Procedure) -> Iterator[bytes]:
        heading, lines = procedure.lines[0], procedure.lines
        last = max(each.line for each in lines if each.file.path == heading.file.path)
        place = self._string(heading.file.path) + _words(heading.line, heading.column, last, 1)
        name = self._string(procedure.name)
        yield self._record(_FUNCTION, _words(number, 0, 0) + name + _words(0) + place)
        yield self._record(_BLOCKS, _words(_HEADING + len(lines)))
        yield self._record(_ARCS, _words(_ENTRY, _HEADING, 0))
        yield self._record(_ARCS, _words(_HEADING, _EXIT, _ON_TREE))
        for block in range(_HEADING + 1, _HEADING + len(lines)):
            yield self._record(_ARCS, _words(block, block, 0))
        for block, loc in enumerate(lines, _HEADING):
            content = _words(block, 0) + self._string(loc.file.path) + _words(loc.line, 0, 0)
            yield self._record(_LINES, content)
