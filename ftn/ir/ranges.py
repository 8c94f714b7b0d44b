"""Arithmetic on the range of a counted loop, whose ends may be further apart than its type can say.

Iterations are numbered from zero, as i64 values.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Value, constant_of
from ftn.ir.types import I64, Type


def _wide(start: Value) -> Type:
    return start.type if start.type.bits > 64 else I64


def index_at(b: Builder, number: Value, start: Value, step: Value) -> Value:
    type = _wide(start)
    wraps = start.type is type
    distance = b.mul(b.convert(number, type), b.convert(step, type), wraps=wraps)
    return b.convert(b.add(b.convert(start, type), distance, wraps=wraps), start.type)


def number_of(b: Builder, index: Value, start: Value, step: Value) -> Value:
    """Negative for an index that comes before the start."""
    if start.type.bits < 64 or (start.type is I64 and constant_of(step) in (1, -1)):
        return b.div(b.sub(b.convert(index, I64), b.convert(start, I64)), b.convert(step, I64))
    return b.sub(b.trip_count(start, b.convert(index, start.type), step), 1)


def part(b: Builder, first: Value, end: Value, start: Value, step: Value) -> tuple[Value, Value]:
    """The bounds of the iterations from `first` to just before `end`, which may be none."""
    low, high = (index_at(b, number, start, step) for number in (first, b.sub(end, 1)))
    has_any = b.compare("<", first, end)
    return b.select(has_any, low, step), b.select(has_any, high, 0)
