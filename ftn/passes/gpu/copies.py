"""Copies of structures, as loads and stores of whole words. LLVM would copy them byte by byte,
since it cannot know how they are aligned."""

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Region, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.sweep import Sweep
from ftn.ir.types import INTEGERS

_MOST_UNROLLED = 32  # words


def _copy(op: fir.Copy, sweep: Sweep) -> None:
    b, word = sweep.b, op.word
    if word is None:
        b.ops.append(op)
        return
    type, count = INTEGERS[8 * word], b.div(op.size, word)

    def load(offset: Value | int) -> Value:
        return b.load(type, b.offset(op.source, offset), op.source_alias)

    if (known := constant_of(count)) is not None and known <= _MOST_UNROLLED:
        values = {offset: load(offset) for offset in range(0, known * word, word)}
        for offset, value in values.items():
            b.store(value, b.offset(op.destination, offset), op.destination_alias)
        return
    with b.loop(ZERO, b.sub(count, 1)) as number:
        at = b.mul(number, word)
        b.store(load(at), b.offset(op.destination, at), op.destination_alias)


def expand(b: Builder, body: Region) -> None:
    Sweep(b.module, {fir.Copy: _copy}).rewrite(body)
