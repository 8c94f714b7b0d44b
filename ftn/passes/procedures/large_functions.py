"""`split-large-functions`: outlines stretches of a very long function.

    subroutine rates(y, r)                 subroutine rates(y, r)
      r(1) = ...                             call rates.piece.1(y, r)
      ...                          =>        call rates.piece.2(y, r)
      r(9000) = ...                          ...

Many of LLVM's passes take time that grows with the square of a function's size. Generated code with
thousands of statements in one procedure would take minutes; in pieces it takes time in proportion.
A function that cannot be cut, or whose control flow is too unstructured, is optimized less.

A stretch may be outlined if no value that it defines is used after it, no branch enters it, and it
holds no RETURN. Variables stay in the caller's frame, and a branch out becomes an exit code.
"""

from collections.abc import Iterator
from itertools import accumulate

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Label, Op, Region, Value, find, free_values, walk
from ftn.ir.dialects import cf, fir, func, hlfir
from ftn.ir.dialects.func import Function, functions_of
from ftn.ir.effects import may_be_own_storage, root_of
from ftn.ir.types import I64, PTR
from ftn.passes.analysis.cost import compile_weight
from ftn.passes.threads import outlining
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# In the units of `compile_weight`.
_LARGE_FUNCTION = 16_000
_PIECE = 3_000
_ENOUGH = 1_000  # a piece ends at the first legal place after this much

# What cannot be cut gets less optimization. The last two count labels; see `_goto_counts`.
_HUGE_FUNCTION = 64_000
_MANY_GOTOS = 100
_MOST_OPTIMIZED_GOTOS = 400

_IMMOVABLE = (func.Return, fir.Declare)
_DEFINING = (cf.Mark, fir.AllocMem)
_GOTOS = (cf.Br, cf.CondBr)


class _CutPoints:
    """Where a region may be cut, and which of its operations must stay where they are."""

    def __init__(self, region: Region, weights: list[int]) -> None:
        self.fixed = {n for n, op in enumerate(region.ops) if isinstance(op, fir.Result)}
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
                if isinstance(op, cf.Branch):
                    for target in op.targets:
                        mentions.setdefault(target, []).append(position)
                elif isinstance(op, fir.FreeMem):
                    mentions.setdefault(op.storage, []).append(position)
                elif isinstance(op, _DEFINING):
                    item = op.label if isinstance(op, cf.Mark) else op.result
                    own[item] = position
                    mentions.setdefault(item, []).append(position)
                elif isinstance(op, _IMMOVABLE):
                    self.fixed.add(position)
        for value, position in defined.items():
            if not self._keep_together(position, last_use.get(value, position)):
                self.fixed.add(position)
        for item, positions in mentions.items():
            if item in own and self._keep_together(positions[0], positions[-1]):
                continue
            if isinstance(item, Value):
                self.fixed.update(positions)
            elif item in own:
                self.fixed.add(own[item])  # a branch to it may move, and leave its piece

    def _keep_together(self, first: int, last: int) -> bool:
        is_near = self._offsets[last] - self._offsets[first] <= _PIECE
        if is_near:
            self.reach[first] = max(self.reach[first], last)
        return is_near


def _segments(ops: list[Op], cuts: _CutPoints) -> Iterator[range]:
    """The shortest stretches that must not be cut. One with a call goes on to the end of its source
    line, since the callee may keep the address of a temporary until then."""
    start = reach = 0
    has_call = False
    for position, op in enumerate(ops):
        reach = max(reach, cuts.reach[position])
        is_last = position + 1 == len(ops)
        has_call = has_call or isinstance(op, fir.Call) or bool(op.regions)
        may_end = is_last or not has_call or ops[position + 1].loc.line != op.loc.line
        if reach == position and may_end:
            yield range(start, position + 1)
            start, has_call = position + 1, False


class _Frame:
    """One stack slot for all the lasting storage that pieces use, so that they take one address."""

    def __init__(self, function: Function, builder: Builder) -> None:
        self._lasting = _take_lasting_storage(function)
        with builder.inside(Region()):
            builder.loc = function.loc
            self._slot = builder.op(fir.Alloca, (), (PTR,), size=0, align=1)

    def take_in(self, value: Value) -> None:
        op, frame = root_of(value).op, self._slot
        if isinstance(op, fir.Alloca) and op in self._lasting:
            align = max(op.align, 1)
            offset = frame.size + -frame.size % align
            frame.size, frame.align = offset + op.size, max(frame.align, align)
            op.become(fir.CoordinateOf)
            op.operands = [self._slot.result, as_value(offset)]

    def ops(self) -> list[Op]:
        return [self._slot, *self._lasting]


def _gather_exits(stretch: Region, b: Builder) -> tuple[Value, list[Label]] | None:
    """Make the branches that leave a stretch go to its end. Gives a slot that says which of the
    labels was meant, counting from 1, and those labels."""
    inside = {op.label for op in find(cf.Mark, stretch.ops)}
    stubs: dict[Label, Label] = {}
    for op in find(cf.Branch, stretch.ops):
        if targets := op.targets:
            op.targets = [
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
    exits = _gather_exits(stretch, builder)
    for value in free_values(stretch):
        frame.take_in(value)
    piece = outlining.outline(builder, stretch, name)
    own = [n for n, value in enumerate(piece.captured) if may_be_own_storage(root_of(value))]
    piece.function.inline, piece.function.own_storage = "never", own
    builder.call(piece.address, None, *piece.captured)
    if exits is not None:
        (taken, labels), onward = exits, Label()
        cases = list(range(1, len(labels) + 1))
        builder.op(cf.Switch, [builder.load(I64, taken)], targets=[onward, *labels], cases=cases)
        builder.label(onward)


def _split(region: Region, builder: Builder, frame: _Frame, name: str) -> None:
    weights = [compile_weight(op) for op in region.ops]
    for position, op in enumerate(region.ops):
        if weights[position] > _PIECE and not _may_vectorize(op, weights[position]):
            for nested in op.regions:
                _split(nested, builder, frame, name)
            weights[position] = compile_weight(op)
    ops, cuts = region.ops, _CutPoints(region, weights)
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
    for segment in _segments(ops, cuts):
        if cuts.fixed.isdisjoint(segment):
            weight = sum(weights[position] for position in segment) + (weight if piece else 0)
            piece += segment
            if weight >= _ENOUGH:
                place_piece()
        else:
            place_piece()
            region.ops += ops[segment.start : segment.stop]
    place_piece()


def _may_vectorize(op: Op, weight: int) -> bool:
    is_innermost = isinstance(op, fir.Loop) and not any(find(fir.Loop, op.body.ops))
    return is_innermost and weight < 2 * _LARGE_FUNCTION


def _take_lasting_storage(function: Function) -> dict[Op, None]:
    """Storage that has a name, or whose address is kept in memory, may outlive its last mention."""
    lasting: dict[Op, None] = {}
    for op in walk(function.body.ops):
        if isinstance(op, (hlfir.Declare, fir.Store)):
            holder = root_of(op.value if isinstance(op, fir.Store) else op.base).op
            if isinstance(holder, fir.Alloca):
                lasting[holder] = None
                if isinstance(op, hlfir.Declare) and op.operands == holder.results:
                    lasting[op] = None  # or it would pin what gives the variable its first value
    for op in walk([function]):
        for region in op.regions:
            region.ops = [each for each in region.ops if each not in lasting]
    return lasting


def _goto_counts(function: Function) -> tuple[int, int]:
    """How unstructured the control flow is: the most labels whose branches cross any one point, and
    the number of labels with a back edge. The arms of a SELECT CASE do not count."""
    spans: dict[Label, list[int]] = {}
    passed, backward = set(), set()
    for position, op in enumerate(walk([function])):
        if isinstance(op, cf.Mark):
            passed.add(op.label)
            spans.setdefault(op.label, []).append(position)
        elif isinstance(op, _GOTOS):
            backward.update(passed.intersection(op.targets))
            for target in op.targets:
                spans.setdefault(target, []).append(position)
    ends = sorted(end for span in spans.values() for end in ((span[0], 1), (span[-1], -1)))
    return max(accumulate(step for _, step in ends), default=0), len(backward)


def split_large_functions(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        weight = compile_weight(function)
        if weight > _LARGE_FUNCTION:
            frame = _Frame(function, builder)
            _split(function.body, builder, frame, function.sym_name + ".piece")
            function.body.ops[:0] = frame.ops()
            weight = compile_weight(function)
        crossing, backward = _goto_counts(function) if weight > _ENOUGH else (0, 0)
        if min(crossing, backward) > _MOST_OPTIMIZED_GOTOS:
            function.inline, function.unoptimized = "never", True
        elif crossing > _MANY_GOTOS or weight > _HUGE_FUNCTION:
            function.cheap_gvn = True
