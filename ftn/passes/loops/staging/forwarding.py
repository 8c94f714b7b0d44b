"""Lets a loop's body use the values that it stores, so that what depends on what is plain."""

from typing import NamedTuple

from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.dialects import fir
from ftn.ir.effects import STORES, Place, place_of
from ftn.ir.folding import evaluated
from ftn.passes.unused import note_reads, remove_unused


class Cell(NamedTuple):
    """Bytes at a known distance from an address."""

    base: Value
    offset: int
    size: int

    def is_beside(self, other: "Cell") -> bool:
        is_apart = (
            self.offset >= other.offset + other.size or other.offset >= self.offset + self.size
        )
        return self.base is other.base and is_apart


_Known = dict[Cell, tuple[Value, Place]]


def _distance(op: Op) -> int | None:
    folded = (constant_of(evaluated(operand, {})) for operand in op.operands[1:])
    numbers = [number for number in folded if number is not None]
    if len(numbers) != len(op.operands) - 1:
        return None
    if op.name == "fir.coordinate_of":
        return numbers[0] * int(op.attrs.get("scale", 1))
    subscripts = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    steps = ((index - lower) * stride for index, lower, stride in subscripts)
    return sum(steps) + int(op.attrs.get("offset", 0))


def cell_of(access: Op) -> Cell:
    base, offset = access.operands[-1], 0
    while base.op is not None and base.op.name in ("hlfir.designate", "fir.coordinate_of"):
        distance = _distance(base.op)
        if distance is None:
            break
        base, offset = base.op.operands[0], offset + distance
    return Cell(base, offset, (access.results or access.operands)[0].type.size)


def _note_store(store: Op, known: _Known) -> None:
    cell, place = cell_of(store), place_of(store.operands[1], store.attrs.get("alias"))
    for other, (_, other_place) in list(known.items()):
        if place.may_overlap(other_place) and not cell.is_beside(other):
            del known[other]
    known[cell] = store.operands[0], place


def _joined(condition: Op, first: _Known, second: _Known) -> _Known:
    """Where the branches leave different values, the condition gains a result."""
    known: _Known = {}
    for cell, (value, place) in first.items():
        other, other_place = second.get(cell, (None, None))
        if other is None or other.type is not value.type or other_place != place:
            continue
        if other is not value:
            for region, given in zip(condition.regions, (value, other), strict=True):
                if not condition.results:
                    region.ops.append(fir.Result(condition.loc, []))
                region.ops[-1].operands.append(given)
            value = Value(value.type, condition)
            condition.results.append(value)
        known[cell] = value, place
    return known


def _forward(region: Region, known: _Known, replaced: dict[Value, Value]) -> _Known:
    kept = []
    for op in region.ops:
        op.operands = [replaced.get(operand, operand) for operand in op.operands]
        if op.name == "fir.load":
            value, _ = known.get(cell_of(op), (None, None))
            if value is not None and value.type is op.result.type:
                replaced[op.result] = value
                continue
        elif op.name in STORES:
            _note_store(op, known)
        elif op.name == "fir.if":
            first, second = (_forward(nested, dict(known), replaced) for nested in op.regions)
            known = _joined(op, first, second)
        kept.append(op)
    region.ops = kept
    return known


def forward_stores(body: Region) -> None:
    """It must be straight, with no loops, and write only by plain stores."""
    _forward(body, {}, {})
    unread: set[Value] = set()
    for op in walk(body.ops):
        note_reads(op, unread)
    remove_unused(body, unread)
