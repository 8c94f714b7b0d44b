"""`split-large-functions`: moves stretches of a very long function into functions of their own.

Many of LLVM's passes take time that grows with the square of a function's size. Generated code with
thousands of statements in one procedure would take minutes; in pieces it takes time in proportion.
"""

from collections.abc import Iterator
from itertools import accumulate

from ftn.ir.builder import Builder
from ftn.ir.core import Label, Op, Region, Value, walk
from ftn.ir.effects import STORES, root_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# In units of about one simple operation.
_WEIGHTS = {"fir.do_loop": 100, "hlfir.elemental": 200, "fir.call": 10}
_LARGE_FUNCTION = 16_000
_PIECE = 3_000

_LOOPS = ("fir.do_loop", "hlfir.elemental")
_IMMOVABLE = ("func.return", "fir.declare")


def _weight(op: Op) -> int:
    return sum(_WEIGHTS.get(each.name, 1) for each in walk([op]))


class _Ties:
    """Where a region may be cut, and which of its operations must stay where they are."""

    def __init__(self, region: Region, weights: list[int]) -> None:
        self.fixed = {n for n, op in enumerate(region.ops) if op.name == "fir.result"}
        self.reach = list(range(len(region.ops)))  # the last position that each must be kept with
        self._offsets = list(accumulate(weights))
        defined = {result: n for n, op in enumerate(region.ops) for result in op.results}
        last_use: dict[Value, int] = {}
        # Labels with their branches, and storage with what frees it.
        mentions: dict[Label | Value, list[int]] = {}
        own: set[Label | Value] = set()
        for position, outer in enumerate(region.ops):
            for op in walk([outer]):
                last_use.update(dict.fromkeys(op.operands, position))
                items = op.attrs.get("targets", op.operands if op.name == "fir.freemem" else ())
                if op.name in ("cf.label", "fir.allocmem"):
                    items = op.results or [op.attrs["label"]]
                    own.update(items)
                for item in items:
                    mentions.setdefault(item, []).append(position)
                if op.name in _IMMOVABLE:
                    self.fixed.add(position)
        for value, position in defined.items():
            if not self._tie(position, last_use.get(value, position)):
                self.fixed.add(position)
        for item, positions in mentions.items():
            if item not in own or not self._tie(positions[0], positions[-1]):
                self.fixed.update(positions)

    def _tie(self, first: int, last: int) -> bool:
        is_near = self._offsets[last] - self._offsets[first] <= _PIECE
        if is_near:
            self.reach[first] = max(self.reach[first], last)
        return is_near


def _segments(ops: list[Op], ties: _Ties) -> Iterator[range]:
    """Whole source lines, from which no value leads out unless it is fixed."""
    start = reach = 0
    for position, op in enumerate(ops):
        reach = max(reach, ties.reach[position])
        is_last = position + 1 == len(ops)
        if is_last or (reach == position and ops[position + 1].loc.line != op.loc.line):
            yield range(start, position + 1)
            start = position + 1


def _split(region: Region, builder: Builder, name: str) -> None:
    weights = [_weight(op) for op in region.ops]
    for position, op in enumerate(region.ops):
        if weights[position] > _PIECE and not _may_vectorize(op, weights[position]):
            for nested in op.regions:
                _split(nested, builder, name)
            weights[position] = _weight(op)
    ops, ties = region.ops, _Ties(region, weights)
    region.ops = []
    piece: list[int] = []

    def place_piece() -> None:
        stretch = [ops[position] for position in piece]
        if sum(weights[position] for position in piece) < _PIECE // 4:
            region.ops += stretch
        else:
            from ftn.passes.threads.outlining import outline

            builder.loc = stretch[0].loc
            outlined = outline(builder, Region(ops=stretch), name)
            outlined.function.attrs["inline"] = "never"
            with builder.inside(region):
                builder.call(outlined.address, None, *outlined.captured)
        piece.clear()

    weight = 0
    for segment in _segments(ops, ties):
        if ties.fixed.isdisjoint(segment):
            weight = sum(weights[position] for position in segment) + (weight if piece else 0)
            piece += segment
            if weight >= _PIECE:
                place_piece()
        else:
            place_piece()
            region.ops += ops[segment.start : segment.stop]
    place_piece()


def _may_vectorize(op: Op, weight: int) -> bool:
    is_innermost = op.name in _LOOPS and not any(each.name in _LOOPS for each in walk(op.body.ops))
    return is_innermost and weight < 2 * _LARGE_FUNCTION


def _take_lasting_storage(function: Op) -> list[Op]:
    """Storage that has a name, or whose address is kept in memory, may outlive its last mention."""
    lasting: dict[Op, None] = {}
    for op in walk(function.body.ops):
        if op.name == "hlfir.declare" or op.name in STORES:
            holder = root_of(op.operands[0]).op
            if holder is not None and holder.name == "fir.alloca":
                lasting[holder] = None
    for op in walk([function]):
        for region in op.regions:
            region.ops = [each for each in region.ops if each not in lasting]
    return list(lasting)


def split_large_functions(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in list(module.body.ops):
        if function.name == "func.func" and _weight(function) > _LARGE_FUNCTION:
            lasting = _take_lasting_storage(function)
            _split(function.body, builder, function.attrs["sym_name"] + ".piece")
            function.body.ops[:0] = lasting
