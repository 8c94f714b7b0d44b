"""Temporaries whose size is known only once they are full."""

from ftn.ir.builder import ZERO
from ftn.ir.core import Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context

_TAPE_SIZE = 24


class Tape:
    """A `pyf_tape`: bytes that are appended, then read back in the same order again and again."""

    def __init__(self, ctx: Context) -> None:
        self.b = ctx.b
        self.address = ctx.b.alloca(_TAPE_SIZE)
        ctx.b.fill(self.address, 0, _TAPE_SIZE)
        self._cursor = ctx.b.slot(ZERO)
        ctx.defer(lambda: ctx.b.runtime("free", self.start()))

    def start(self) -> Value:
        return self.b.load(PTR, self.address)

    def append(self, size: Value) -> Value:
        """The place for `size` more bytes, valid until the next call."""
        return self.b.runtime("pyf_tape_reserve", self.address, size)

    def rewind(self) -> None:
        self.b.store(ZERO, self._cursor)

    def read(self, size: Value) -> Value:
        """The place of the next `size` bytes."""
        position = self.b.load(I64, self._cursor)
        self.b.store(self.b.add(position, size), self._cursor)
        return self.b.offset(self.start(), position)
