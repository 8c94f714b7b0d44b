"""The `cache` directive: a block first reads the window of an array that its iterations use.

    do i = 1, n                               for each tile of 256 iterations:
      !$acc cache(a(i-1:i+1))                   w(0:257) = a(corner-1:corner+256)
      b(i) = a(i-1) + a(i) + a(i+1)    =>       barrier
    end do                                      b(i) = w(t) + w(t+1) + w(t+2)

The directive only names the array. The window is the hull of the loads that every iteration makes
at a constant distance from its indices, so it lies within the array whatever the directive says.
It is legal if the kernel does not write the array. Other loads stay as they are.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, constant_of
from ftn.ir.dialects import arith, fir, hlfir, par
from ftn.ir.types import I32, I64
from ftn.passes.gpu.accesses import is_unchanged, places_written
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning import tiles
from ftn.passes.gpu.planning.tiles import THREADS, Buffer, Tiling
from ftn.passes.gpu.subscripts import linear_form, terms
from ftn.passes.gpu.threads.groups import ZERO32

_FEWEST_READS = 3  # in each iteration, to pay for the barrier

Ranges = dict[Value, tuple[int, int]]  # of the indices of inner loops


class _Read(NamedTuple):
    load: fir.Load
    element: hlfir.Designate
    dimensions: list[int]  # of the array, one for each tiled index
    distances: list[tuple[int, int]]  # the least and the greatest from each


class Window(NamedTuple):
    reads: list[_Read]
    lows: list[int]
    halos: list[int]


def tile_sizes(loop: Op) -> list[int]:
    return [THREADS // WARP, WARP] if len(loop.body.args) > 1 else [THREADS]


def _certain_loads(region: Region, ranges: Ranges) -> Iterator[tuple[fir.Load, Ranges]]:
    for op in region.ops:
        if isinstance(op, fir.Load):
            yield op, ranges
        elif isinstance(op, par.Scope):
            yield from _certain_loads(op.body, ranges)
        elif isinstance(op, fir.DoLoop):
            start, stop, step = map(constant_of, op.operands)
            if start is not None and stop is not None and step == 1 and start <= stop:
                yield from _certain_loads(op.body, ranges | {op.index: (start, stop)})


def _distance(subscript: Value, index: Value, ranges: Ranges) -> tuple[int, int] | None:
    form = linear_form(subscript)
    low = high = form.constant
    for value, factor in terms(form.without(index)):
        if value not in ranges:
            return None
        ends = [factor * end for end in ranges[value]]
        low, high = low + min(ends), high + max(ends)
    return (low, high) if form.coefficient(index) == 1 else None


def _as_read(load: fir.Load, ranges: Ranges, loop: Op) -> tuple[Hashable, _Read] | None:
    """Reads with the same key differ only in their distances."""
    element, indices = load.address.op, loop.body.args[-len(tile_sizes(loop)) :]
    if not isinstance(element, hlfir.Designate):
        return None
    read, others = _Read(load, element, [], []), list(element.operands)
    for index in indices:
        found = (_distance(each.value, index, ranges) for each in element.subscripts)
        fitting = [(n, distance) for n, distance in enumerate(found) if distance]
        if len(fitting) != 1:
            return None
        read.dimensions.append(fitting[0][0])
        read.distances.append(fitting[0][1])
        others[1 + 3 * fitting[0][0]] = ZERO32
    inputs = (
        x for value in others for op in tiles.inputs_of(value, loop.body) for x in op.operands
    )
    if not set(indices).isdisjoint((*others, *inputs)):
        return None
    if not all(tiles.is_computable(value, loop) for value in others):
        return None
    return (*map(tiles.key_of, others), element.offset, load.type, *read.dimensions), read


def find_windows(loop: Op, kernel: Region, cached: set[AliasClass]) -> list[Window]:
    sizes, written = tile_sizes(loop), places_written(kernel.ops)
    groups: dict[Hashable, list[_Read]] = {}
    for load, ranges in _certain_loads(loop.body, {}):
        is_wanted = load.alias in cached and is_unchanged(load, written)
        if is_wanted and (found := _as_read(load, ranges, loop)):
            groups.setdefault(found[0], []).append(found[1])
    windows, room = [], tiles.BUDGET
    for reads in groups.values():
        by_index = list(zip(*(read.distances for read in reads), strict=True))
        lows = [min(low for low, _ in each) for each in by_index]
        halos = [
            max(end for _, end in each) - low for each, low in zip(by_index, lows, strict=True)
        ]
        count = sum(1 + sum(high - low for low, high in read.distances) for read in reads)
        size = reads[0].load.type.size
        for side, halo in zip(sizes, halos, strict=True):
            size *= side + halo
        if count >= _FEWEST_READS and size <= room:
            windows.append(Window(reads, lows, halos))
            room -= size
    return (
        windows if windows and tiles.can_tile(loop, kernel, loop.body.args[-len(sizes) :]) else []
    )


def _position(b: Builder, number: Value, width: int, rank: int) -> list[Value]:
    if rank == 1:
        return [number]
    return [b.binary(kind, number, width) for kind in (arith.DivUI, arith.RemUI)]


def _in_buffer(position: list[Value]) -> tuple[Value, Value]:
    return position[-1], position[0] if position[1:] else ZERO32


def _fill(b: Builder, tiling: Tiling, window: Window, sizes: list[int], thread: Value) -> Buffer:
    sides = [side + halo for side, halo in zip(sizes, window.halos, strict=True)]
    load, element, dimensions, _ = window.reads[0]
    width, height = sides[-1], sides[0] if sides[1:] else 1
    buffer = Buffer(b, load.type, width, height)
    with b.loop(ZERO32, width * height - 1, THREADS, unrolled=True) as first:
        number = b.add(first, thread)
        offsets = _position(b, number, width, len(sizes))
        is_needed = b.compare("<", number, width * height)
        with b.if_(is_needed), tiling.within(offsets, window.halos) as position:
            operands = list(element.operands)
            shifted = map(b.add, position, window.lows)
            subscripts = {1 + 3 * n: x for n, x in zip(dimensions, shifted, strict=True)}
            for n, value in enumerate(operands):
                if n in subscripts:
                    operands[n] = b.convert(subscripts[n], I64)
                else:
                    operands[n] = tiling.computed(value, tiling.corners)
            address = b.value(hlfir.Designate, element.result.type, *operands, **element.attrs)
            value = b.load(load.type, address, load.alias)
            b.store(value, buffer.at(b, *_in_buffer(offsets)), buffer.alias)
    return buffer


def stage(b: Builder, loop: Op, kernel: Region, windows: list[Window]) -> Tiling:
    sizes = tile_sizes(loop)
    tiling = Tiling(b, loop, kernel, sizes)
    with tiling.phase() as thread:
        buffers = [_fill(b, tiling, window, sizes, thread) for window in windows]
    with tiling.phase() as thread:
        offsets = _position(b, thread, sizes[-1], len(sizes))
        for window, buffer in zip(windows, buffers, strict=True):
            for read in window.reads:
                with b.inside(Region()):
                    position = _shifted(b, read, tiling.indices, offsets, window.lows)
                    buffer.redirect(b, tiling.body, read.load, *_in_buffer(position))
        with tiling.within(offsets) as indices:
            tiling.run_body(indices)
    return tiling


def _shifted(
    b: Builder, read: _Read, indices: list[Value], offsets: list[Value], lows: list[int]
) -> list[Value]:
    """Where in the window a read is, for the thread at these offsets in the tile."""
    position = []
    for n, index, offset, low in zip(read.dimensions, indices, offsets, lows, strict=True):
        form = linear_form(read.element.subscripts[n].value).without(index)
        for value, factor in terms(form):
            offset = b.add(offset, b.mul(b.convert(value, I32), factor))
        position.append(b.add(offset, form.constant - low))
    return position
