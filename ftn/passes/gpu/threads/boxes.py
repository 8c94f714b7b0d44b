"""A collapsed nest whose bounds the host knows, with 32-bit arithmetic and no division.

    do j = 1, m                       q = (number * multiplier) >> shift     ! number / n
      do i = 1, n            =>       i = 1 + number - q*n
        ...                           j = 1 + q
                                      if (q < m) ...

The host computes each multiplier. This holds while `number` fits 31 bits, so the runtime cuts a
larger nest into boxes, which are launched one after another. Boxes are also small enough that the
offsets of array elements within one fit 32 bits (see `addresses`). Nearly every nest is one box.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ftn.ir.builder import FALSE, ONE, TRUE, ZERO, Builder
from ftn.ir.core import Label, Op, Region, Value
from ftn.ir.dialects import arith, fir, gpu
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32, I64
from ftn.passes.gpu.planning.host_values import HostValues

# The words of a pyf_dimension.
_FIELDS = ("trips", "reach", "first", "count", "multiplier", "shift")
# Where rows share what they read, 256 neighbouring threads take 64 elements of 4 rows.
_WIDTH_BITS, _BAND_BITS = 6, 2


class Dimension(NamedTuple):
    """Of one box. These are values of the host."""

    start: Value
    step: Value
    size: Value
    multiplier: Value
    shift: Value


def _divided(b: Builder, number: Value, by: Dimension) -> tuple[Value, Value]:
    factors = (b.convert(each, I64, unsigned=True) for each in (number, by.multiplier))
    shift = b.convert(by.shift, I64, unsigned=True)
    quotient = b.convert(b.binary(arith.ShRUI, b.mul(*factors, wraps=True), shift), I32)
    return quotient, b.add(number, b.mul(quotient, b.neg(by.size), wraps=True), wraps=True)


@contextmanager
def _every(b: Builder, first: Value, end: Value, stride: Value) -> Iterator[Value]:
    """The loop is counted, so that the assembler can unroll it, and its index stays in 32 bits."""
    with b.if_(b.compare("<", first, end)):
        last = b.binary(arith.DivUI, b.sub(b.sub(end, 1), first), stride)
        with b.loop(b.convert(0, I32), last) as trip:
            yield b.add(first, b.mul(trip, stride, wraps=True), wraps=True)


@contextmanager
def _few(b: Builder, first: Value, end: Value, stride: Value) -> Iterator[Value]:
    """The same for a few iterations, which would not repay the division that counts them."""
    with b.if_(b.compare("<", first, end)):
        slot, again = b.slot(first), Label()
        b.label(again)
        index = b.load(I32, slot)
        yield index
        following = b.add(index, stride)
        b.store(following, slot)
        b.branch_if(b.compare("<", following, end), again)


def _bits(b: Builder, number: Value, first: int, count: int) -> Value:
    shifted = b.binary(arith.ShRUI, number, first) if first else number
    return b.and_(shifted, (1 << count) - 1)


class Boxes:
    def __init__(self, loop: Op, each: str | None, has_reuse: bool) -> None:
        self.loop = loop
        self._repeats = each != "one_each"  # a gang may have several iterations
        self._stride_through = _few if each == "few_each" else _every
        self._has_reuse = has_reuse  # neighbouring rows read the same elements
        self._is_last: Value = TRUE
        self._numbers: Value = ZERO
        self._rows: Value = ZERO
        self.dimensions: list[Dimension] = []
        # For each dimension, the host's code that says how far a step along it moves any address.
        self.reach_code = Region()
        self.reaches: list[Value] = [ZERO] * len(loop.body.args)

    @contextmanager
    def each_box(self, known: HostValues) -> Iterator[Value]:
        """The host's loop over the boxes. It gives how many numbers the gangs must go through."""
        b, rank = known.b, len(self.reaches)
        trips, bounds = known.trip_counts(self.loop), known.values(self.loop.operands[:-2])
        assert trips is not None and bounds is not None
        record, body = b.alloca(8 * len(_FIELDS) * rank), Region([I64])

        def field(position: int, name: str) -> Value:
            return b.offset(record, 8 * (len(_FIELDS) * position + _FIELDS.index(name)))

        with b.inside(body) as (box,):
            b.runtime("pyf_gpu_box", record, rank, box)
            for n, (start, step) in enumerate(zip(bounds[::3], bounds[2::3], strict=True)):
                first, *sizes = (b.load(I64, field(n, name)) for name in _FIELDS[2:])
                distance = b.mul(b.convert(first, start.type), step, wraps=True)
                count, multiplier, shift = (b.convert(size, I32) for size in sizes)
                is_last = b.compare("==", b.add(first, sizes[0]), trips[n])
                self._is_last = b.and_(self._is_last, is_last)
                start = b.add(start, distance, wraps=True)
                self.dimensions.append(Dimension(start, step, count, multiplier, shift))
            self._count(b)
            yield b.max(b.convert(self._numbers, I64), 1)
        b.ops += self.reach_code.ops
        for n, pair in enumerate(zip(trips, self.reaches, strict=True)):
            for value, name in zip(pair, _FIELDS, strict=False):
                b.store(value, field(n, name))
        last = b.sub(b.runtime("pyf_gpu_box", record, rank, 0), 1)
        b.op(fir.DoLoop, [ZERO, last, ONE], (), [body], fallback=True)

    def _count(self, b: Builder) -> None:
        def pieces(total: Value, bits: int) -> Value:
            return b.binary(arith.ShRUI, b.add(total, (1 << bits) - 1), bits)

        *outer, inner = self.dimensions
        self._rows = b.convert(1, I32)
        for dimension in outer:
            self._rows = b.mul(self._rows, dimension.size)
        self._numbers = b.mul(self._rows, inner.size)
        if self._has_reuse and not self._repeats:
            tiles = pieces(b.mul(pieces(self._rows, _BAND_BITS), inner.size), _WIDTH_BITS)
            self._numbers = b.mul(tiles, 1 << _WIDTH_BITS + _BAND_BITS)

    def expand(self, sweep: Sweep, gang: Value, gangs: Value) -> None:
        """In the kernel, where this gang's number and the number of gangs are given."""
        b, loop = sweep.b, self.loop
        ran_last, (*outer, inner) = b.slot(FALSE), self.dimensions
        with (self._many if self._repeats else self._one)(b, gang, gangs) as (row, column):
            digits, rest = [column], row
            for dimension in reversed(outer[1:]):
                rest, digit = _divided(b, rest, dimension)
                digits.insert(0, digit)
            digits[:0] = [rest] if outer else []
            sweep.replace(loop.body.args, [self._index(b, *each) for each in enumerate(digits)])
            sweep.emit(loop.body.ops)
            last_row = b.select(self._is_last, b.sub(self._rows, 1), -1)
            at_end = b.compare("==", row, last_row), b.compare("==", column, b.sub(inner.size, 1))
            b.store(b.or_(b.load(I1, ran_last), b.and_(*at_end)), ran_last)
        sweep.replace(loop.results, [b.load(I1, ran_last)])

    @contextmanager
    def _one(self, b: Builder, number: Value, gangs: Value) -> Iterator[tuple[Value, Value]]:
        """Gives a row, which counts through all the outer loops, and a position in the row."""
        inner = self.dimensions[-1]
        if self._has_reuse:
            tile = b.binary(arith.ShRUI, number, _WIDTH_BITS + _BAND_BITS)
            along = b.add(b.mul(tile, 1 << _WIDTH_BITS), _bits(b, number, 0, _WIDTH_BITS))
            band, column = _divided(b, along, inner)
            row = b.add(b.mul(band, 1 << _BAND_BITS), _bits(b, number, _WIDTH_BITS, _BAND_BITS))
            with b.if_(b.compare("<", row, self._rows)):
                yield row, column
            return
        with b.if_(b.compare("<", number, self._numbers)):
            yield _divided(b, number, inner) if self.dimensions[1:] else (b.convert(0, I32), number)

    @contextmanager
    def _many(self, b: Builder, gang: Value, gangs: Value) -> Iterator[tuple[Value, Value]]:
        """The gangs cover as many whole rows as they can, and each goes down its own column."""
        inner, rows = self.dimensions[-1], self._rows
        if not self.dimensions[1:]:
            with self._stride_through(b, gang, inner.size, gangs) as column:
                yield b.convert(0, I32), column
            return
        covered = b.max(b.min(_divided(b, gangs, inner)[0], rows), 1)
        with _few(b, gang, b.mul(covered, inner.size), gangs) as number:
            first, column = _divided(b, number, inner)
            end, stride = rows, covered
            if self._has_reuse:
                share = b.binary(arith.DivUI, b.add(rows, b.sub(covered, 1)), covered)
                first, stride = b.mul(first, share), b.convert(1, I32)
                end = b.min(b.add(first, share), rows)
            with self._stride_through(b, first, end, stride) as row:
                yield row, column

    def _index(self, b: Builder, position: int, digit: Value) -> Value:
        start, step = self.dimensions[position][:2]
        return b.value(gpu.Index, start.type, start, digit, step, dimension=position)
