"""`split-large-functions`: moves stretches of a very long function into functions of their own.

Many of LLVM's passes take time that grows with the square of a function's size. Generated code with
thousands of statements in one procedure would take minutes; in pieces it takes time in proportion.
"""

from collections.abc import Iterator
from itertools import accumulate

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Label, Op, Region, Value, free_values, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import LOOPS, STORES, may_be_own_storage, root_of
from ftn.ir.types import I64, PTR
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# In units of about one simple operation.
_WEIGHTS = {"fir.do_loop": 100, "hlfir.elemental": 200, "fir.call": 10}
_LARGE_FUNCTION = 16_000
_PIECE = 3_000
_ENOUGH = 1_000  # to end a piece at, where it can be ended

# What cannot be cut gets less optimization. The last two count labels, as `_tangle` does.
_HUGE_FUNCTION = 64_000
_TANGLE = 100
_HOPELESS_TANGLE = 400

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
        own: dict[Label | Value, int] = {}
        for position, outer in enumerate(region.ops):
            for op in walk([outer]):
                last_use.update(dict.fromkeys(op.operands, position))
                items = op.attrs.get("targets", op.operands if op.name == "fir.freemem" else ())
                if op.name in ("cf.label", "fir.allocmem"):
                    items = op.results or [op.attrs["label"]]
                    own.update(dict.fromkeys(items, position))
                for item in items:
                    mentions.setdefault(item, []).append(position)
                if op.name in _IMMOVABLE:
                    self.fixed.add(position)
        for value, position in defined.items():
            if not self._tie(position, last_use.get(value, position)):
                self.fixed.add(position)
        for item, positions in mentions.items():
            if item in own and self._tie(positions[0], positions[-1]):
                continue
            if isinstance(item, Value):
                self.fixed.update(positions)
            elif item in own:
                self.fixed.add(own[item])  # a branch to it may move, and leave its piece

    def _tie(self, first: int, last: int) -> bool:
        is_near = self._offsets[last] - self._offsets[first] <= _PIECE
        if is_near:
            self.reach[first] = max(self.reach[first], last)
        return is_near


def _segments(ops: list[Op], ties: _Ties) -> Iterator[range]:
    """Stretches from which no value leads out unless it is fixed. One with a call goes on to the
    end of its source line, since the callee may keep the address of a temporary until then."""
    start = reach = 0
    has_call = False
    for position, op in enumerate(ops):
        reach = max(reach, ties.reach[position])
        is_last = position + 1 == len(ops)
        has_call = has_call or op.name == "fir.call" or bool(op.regions)
        may_end = is_last or not has_call or ops[position + 1].loc.line != op.loc.line
        if reach == position and may_end:
            yield range(start, position + 1)
            start, has_call = position + 1, False


class _Frame:
    """One stack slot for all the lasting storage that pieces use, so that they take one address."""

    def __init__(self, function: Op, builder: Builder) -> None:
        self._lasting = _take_lasting_storage(function)
        with builder.inside(Region()):
            builder.loc = function.loc
            self._slot = builder.op("fir.alloca", (), (PTR,), size=0, align=1)

    def take_in(self, value: Value) -> None:
        op, frame = root_of(value).op, self._slot.attrs
        if op is not None and op in self._lasting:
            size, align = op.attrs.get("size", 0), max(op.attrs.get("align", 8), 1)
            offset = frame["size"] + -frame["size"] % align
            frame["size"], frame["align"] = offset + size, max(frame["align"], align)
            op.become(fir.CoordinateOf)
            op.operands = [self._slot.result, as_value(offset)]

    def ops(self) -> list[Op]:
        return [self._slot, *self._lasting]


def _gather_exits(stretch: Region, b: Builder) -> tuple[Value, list[Label]] | None:
    """Make the branches that leave a stretch go to its end. Gives a slot that says which of the
    labels was meant, counting from 1, and those labels."""
    inside = {op.attrs["label"] for op in walk(stretch.ops) if op.name == "cf.label"}
    stubs: dict[Label, Label] = {}
    for op in walk(stretch.ops):
        if targets := op.attrs.get("targets"):
            op.attrs["targets"] = [
                each if each in inside else stubs.setdefault(each, Label()) for each in targets
            ]
    if not stubs:
        return None
    taken, end = b.slot(ZERO), Label()
    with b.inside(stretch):
        for number, stub in enumerate(stubs.values(), 1):
            b.branch(end)
            b.label(stub)
            b.store(number, taken)
        b.label(end)
    return taken, list(stubs)


def _outline(stretch: Region, builder: Builder, frame: _Frame, name: str) -> None:
    from ftn.passes.threads.outlining import outline

    exits = _gather_exits(stretch, builder)
    for value in free_values(stretch):
        frame.take_in(value)
    piece = outline(builder, stretch, name)
    own = [n for n, value in enumerate(piece.captured) if may_be_own_storage(root_of(value))]
    piece.function.attrs.update(inline="never", own_storage=own)
    builder.call(piece.address, None, *piece.captured)
    if exits is not None:
        (taken, labels), onward = exits, Label()
        cases = list(range(1, len(labels) + 1))
        builder.op("cf.switch", [builder.load(I64, taken)], targets=[onward, *labels], cases=cases)
        builder.label(onward)


def _split(region: Region, builder: Builder, frame: _Frame, name: str) -> None:
    weights = [_weight(op) for op in region.ops]
    for position, op in enumerate(region.ops):
        if weights[position] > _PIECE and not _may_vectorize(op, weights[position]):
            for nested in op.regions:
                _split(nested, builder, frame, name)
            weights[position] = _weight(op)
    ops, ties = region.ops, _Ties(region, weights)
    region.ops = []
    piece: list[int] = []

    def place_piece() -> None:
        stretch = [ops[position] for position in piece]
        if sum(weights[position] for position in piece) < _ENOUGH // 2:
            region.ops += stretch
        else:
            with builder.inside(region):
                builder.loc = stretch[0].loc
                _outline(Region(ops=stretch), builder, frame, name)
        piece.clear()

    weight = 0
    for segment in _segments(ops, ties):
        if ties.fixed.isdisjoint(segment):
            weight = sum(weights[position] for position in segment) + (weight if piece else 0)
            piece += segment
            if weight >= _ENOUGH:
                place_piece()
        else:
            place_piece()
            region.ops += ops[segment.start : segment.stop]
    place_piece()


def _may_vectorize(op: Op, weight: int) -> bool:
    is_innermost = op.name in LOOPS and not any(each.name in LOOPS for each in walk(op.body.ops))
    return is_innermost and weight < 2 * _LARGE_FUNCTION


def _take_lasting_storage(function: Op) -> dict[Op, None]:
    """Storage that has a name, or whose address is kept in memory, may outlive its last mention."""
    lasting: dict[Op, None] = {}
    for op in walk(function.body.ops):
        if op.name == "hlfir.declare" or op.name in STORES:
            holder = root_of(op.operands[0]).op
            if holder is not None and holder.name == "fir.alloca":
                lasting[holder] = None
                if op.name == "hlfir.declare" and op.operands == holder.results:
                    lasting[op] = None  # or it would pin what gives the variable its first value
    for op in walk([function]):
        for region in op.regions:
            region.ops = [each for each in region.ops if each not in lasting]
    return lasting


def _tangle(function: Op) -> tuple[int, int]:
    """The most labels whose branches all pass one place, and how many labels are branched back to.
    The arms of a SELECT CASE do not count."""
    spans: dict[Label, list[int]] = {}
    passed, backward = set(), set()
    for position, op in enumerate(walk([function])):
        if op.name == "cf.label":
            passed.add(op.attrs["label"])
            spans.setdefault(op.attrs["label"], []).append(position)
        elif op.name in ("cf.br", "cf.cond_br"):
            backward.update(passed.intersection(op.attrs["targets"]))
            for target in op.attrs["targets"]:
                spans.setdefault(target, []).append(position)
    ends = sorted(end for span in spans.values() for end in ((span[0], 1), (span[-1], -1)))
    return max(accumulate(step for _, step in ends), default=0), len(backward)


def split_large_functions(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        weight = _weight(function)
        if weight > _LARGE_FUNCTION:
            frame = _Frame(function, builder)
            _split(function.body, builder, frame, function.attrs["sym_name"] + ".piece")
            function.body.ops[:0] = frame.ops()
            weight = _weight(function)
        crossing, backward = _tangle(function) if weight > _ENOUGH else (0, 0)
        if min(crossing, backward) > _HOPELESS_TANGLE:
            function.inline, function.unoptimized = "never", True
        elif crossing > _TANGLE or weight > _HUGE_FUNCTION:
            function.attrs["tangled"] = True
