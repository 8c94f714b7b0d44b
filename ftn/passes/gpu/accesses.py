"""Cheaper array accesses. On a GPU, 64-bit arithmetic for each subscript can outweigh the loads."""

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Op, Region, Value, constant_of, free_values, walk
from ftn.ir.effects import ALLOCATIONS, Place, is_plain, place_of, place_written, root_of
from ftn.ir.sweep import Sweep
from ftn.ir.types import I64, PTR

_SIGNS = {"arith.addi": 1, "arith.subi": -1}


def _split(b: Builder, index: Value) -> tuple[Value, int]:
    """As an i64 plus a constant."""
    op = index.op
    if op is not None and op.name in ("fir.convert", *_SIGNS) and not op.attrs:
        source, distance = op.operands[0], constant_of(op.operands[-1])
        if source.type.is_integer and 1 < source.type.bits < index.type.bits:
            return _split(b, source)
        if op.name in _SIGNS and distance is not None:
            value, more = _split(b, source)
            return value, more + _SIGNS[op.name] * distance
    return b.convert(index, I64), 0


def designate(op: Op, sweep: Sweep) -> None:
    """Lower bounds go into the base and constants come last, so that a stencil's points share the
    rest. The addresses on the way may lie outside the array."""
    b, (address, *subscripts) = sweep.b, op.operands
    origin: Value = ZERO
    last: Value = ZERO
    steps = []
    for first in range(len(subscripts) - 3, -1, -3):
        index, lower, stride = subscripts[first : first + 3]
        index, distance = _split(b, index)
        origin = b.sub(origin, b.mul(lower, stride, wraps=True), wraps=True)
        steps.append(b.mul(index, stride, wraps=True))
        if distance:
            last = b.add(last, b.mul(stride, distance, wraps=True), wraps=True)
    for step in (origin, *steps, b.add(last, op.attrs.get("offset", 0), wraps=True)):
        if constant_of(step) != 0:
            address = b.value("fir.coordinate_of", PTR, address, step, wraps=True)
    sweep.replace(op.results, [address])


def places_written(ops: list[Op]) -> set[Place]:
    """By code that may hold parallel operations."""
    places = set()
    for op in walk(ops):
        if op.name == "par.reduce":
            places.add(place_of(op.operands[0], op.attrs.get("alias")))
        elif not op.name.startswith(("par.", "device.")) and (place := place_written(op)):
            places.add(place)
    return places


def is_unchanged(load: Op, written: set[Place]) -> bool:
    place = place_of(load.operands[0], load.attrs.get("alias"))
    return is_plain(load) and not any(map(place.may_overlap, written))


def mark_read_only(kernel: Region) -> None:
    """Loads of what the kernel never writes may go through the read-only cache, in any order."""
    own = {op.result for op in walk(kernel.ops) if op.name in ALLOCATIONS}
    written = {place for place in places_written(kernel.ops) if place.root not in own}
    given = set(free_values(kernel))
    for op in walk(kernel.ops):
        if op.name == "fir.load" and root_of(op.operands[0]) in given and is_unchanged(op, written):
            op.attrs["invariant"] = True
