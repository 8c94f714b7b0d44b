"""`count-loops`: a DO WHILE, or a loop of GOTOs, that steps an integer to a limit becomes a DO.

    10 if (i > n) goto 20              do k = i, n
         a(i) = 0              =>        a(k) = 0
         i = i + 1                     end do
       goto 10                         i = k
    20 continue

The loop optimizer knows only DO loops, so nothing is done for a loop that it could not understand.
"""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Label, Op, Region, Value, clone, constant_of, find, substitute, walk
from ftn.ir.dialects import arith, cf, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import Place, place_of, places_written
from ftn.ir.types import I64
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import is_understood
from ftn.passes.scalar.cse import simplify
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LONGEST_LOOP, _LONGEST_REPEATED = 300, 30  # operations
# For a test of the counter against its limit: which way it must go, and whether it stops short.
_TESTS = {"slt": (1, 1), "sle": (1, 0), "sgt": (-1, 1), "sge": (-1, 0)}


class _Cycle(NamedTuple):
    """It runs `first`, leaves unless `test` is `stays_if`, runs `second`, and starts again."""

    first: list[Op]
    test: Value
    stays_if: bool
    second: list[Op]
    exit: Label | None  # None for what follows it
    length: int  # of all its operations, after its label


def _jump(op: Op) -> tuple[Value, Label] | None:
    """The condition and the target of `if (c) goto`."""
    if isinstance(op, cf.CondBr):
        return op.operands[0], op.targets[0]
    only = op.body.ops if isinstance(op, fir.If) and not op.regions[1].ops else []
    if len(only) == 1 and isinstance(only[0], cf.Br):
        return op.operands[0], only[0].targets[0]
    return None


def _cycle(head: Label, ops: list[Op], uses: Counter[Label]) -> _Cycle | None:
    """`ops` are those after the label."""
    found = (n for n, op in enumerate(ops) if not all(map(is_understood, walk([op]))))
    odd = list(islice(found, 3))  # the exit, perhaps a label, and the way back
    if not odd:
        return None
    at = odd.pop(0)
    return _repeating(head, ops, at) or _leaving(head, ops, at, odd, uses)


def _repeating(head: Label, ops: list[Op], at: int) -> _Cycle | None:
    """The rest of the loop is one branch of a condition."""
    condition = ops[at]
    filled = [region for region in condition.regions if region.ops]
    if not isinstance(condition, fir.If) or len(filled) != 1:
        return None
    *second, back = filled[0].ops
    if not _goes_to(back, head) or not all(map(is_understood, walk(second))):
        return None
    return _Cycle(ops[:at], condition.condition, filled[0] is condition.body, second, None, at + 1)


def _goes_to(op: Op, label: Label) -> bool:
    return isinstance(op, cf.Br) and op.targets[0] is label


def _leaving(
    head: Label, ops: list[Op], at: int, odd: list[int], uses: Counter[Label]
) -> _Cycle | None:
    """A jump leaves the loop."""
    if not (jump := _jump(ops[at])):
        return None
    (test, target), start = jump, at + 1
    if isinstance(branch := ops[at], cf.CondBr):
        mark = ops[odd.pop(0)] if odd[:1] == [start] else None
        if not isinstance(mark, cf.Mark) or [mark.label] != branch.targets[1:]:
            return None
        if uses[mark.label] > 1:
            return None
        start += 1
    if not odd or not _goes_to(ops[odd[0]], head):
        return None
    return _Cycle(ops[:at], test, False, ops[start : odd[0]], target, odd[0] + 1)


class _Counter(NamedTuple):
    store: fir.Store
    step: Value
    backward: bool  # the step is subtracted
    limit: Value
    direction: int
    stops_short: int
    tests_next: bool  # it is the stepped value that is compared


class _Finder:
    def __init__(self, cycle: _Cycle) -> None:
        self.cycle, self.body = cycle, [*cycle.first, *cycle.second]
        self.inside, self.written = set(walk(self.body)), places_written(self.body)

    def is_written(self, place: Place) -> bool:
        return any(map(place.may_overlap, self.written))

    def is_invariant(self, value: Value) -> bool:
        """And safe to compute beforehand: the first part always runs."""
        for op in slice_of([value], self.inside):
            is_read = isinstance(op, fir.Load) and op in self.cycle.first
            if not isinstance(op, fir.Load):
                if not op.is_pure or op not in self.cycle.first:
                    return False
            elif not is_read or self.is_written(place_of(op.address, op.alias)):
                return False
        return True

    def counter(self) -> _Counter | None:
        test, stays_if = self.cycle.test.op, self.cycle.stays_if
        if isinstance(test, arith.XorI) and constant_of(test.right):
            test, stays_if = test.left.op, not stays_if
        if not isinstance(test, arith.CmpI) or test.predicate not in _TESTS:
            return None
        direction, stops_short = _TESTS[test.predicate]
        if not stays_if:
            direction, stops_short = -direction, 1 - stops_short
        value, limit = test.operands
        if self.is_invariant(value):
            value, limit, direction = limit, value, -direction
        if value.type.bits >= 64 or not self.is_invariant(limit):  # its bounds could overflow
            return None
        for store in (op for op in self.body if isinstance(op, fir.Store)):
            total = store.value.op
            if not isinstance(total, arith.AddI | arith.SubI) or total.wraps:
                continue
            (old, step), is_next = total.operands, value is store.value
            is_tested = is_next or self.is_earlier_load(value, store)
            is_stepped = self.is_earlier_load(old, store) and self.is_invariant(step)
            if is_tested and is_stepped and self.has_one_name(store):
                backward = isinstance(total, arith.SubI)
                return _Counter(store, step, backward, limit, direction, stops_short, is_next)
        return None

    def is_earlier_load(self, value: Value, store: fir.Store) -> bool:
        load = value.op
        is_load = isinstance(load, fir.Load) and load.address is store.address
        return is_load and load in self.body[: self.body.index(store)]

    def has_one_name(self, store: fir.Store) -> bool:
        """Whether the rest of the loop only reads it, and by the same address."""
        place = place_of(store.address, store.alias)
        accesses = (op for op in self.inside if isinstance(op, fir.Access) and op is not store)
        return store.address.op not in self.inside and all(
            isinstance(op, fir.Load) and (op.address, op.type) == (store.address, store.type)
            for op in accesses
            if place.may_overlap(place_of(op.address, op.alias))
        )


def _append_do(b: Builder, cycle: _Cycle, counter: _Counter, limit: Value, step: Value) -> None:
    store, direction = counter.store, counter.direction
    start = b.convert(b.load(store.type, store.address, store.alias), I64)
    stop = b.sub(b.convert(limit, I64), direction * counter.stops_short)
    if counter.tests_next:
        stop = b.sub(stop, step)
    if not cycle.second:  # one more iteration, whatever the test says
        stop = (b.max if direction > 0 else b.min)(b.add(stop, step), start)
    body, copies = [*cycle.first, *cycle.second], dict[Value, Value]()
    loop = b.op(fir.DoLoop, (start, stop, step), (I64,), (Region([I64]),))
    with b.inside(loop.body) as (index,):
        current = b.value(fir.Convert, store.type, index, exact=True)
        for op in body:
            if op is store:
                current = copies[store.value]
                continue
            (copy,) = clone([op], copies)
            loads = (each for each in find(fir.Load, [copy]) if each.address is store.address)
            known = {load.result: current for load in loads}
            substitute([b.append(copy)], known)
            copies.update((value, current) for value in op.results if copies[value] in known)
    b.store(b.convert(loop.result, store.type), store.address, store.alias)
    if cycle.second:
        b.ops += clone(cycle.first, {})


def _convert(b: Builder, ops: list[Op], position: int, uses: Counter[Label]) -> bool:
    mark = ops[position]
    if not isinstance(mark, cf.Mark) or uses[mark.label] != 1:
        return False
    cycle = _cycle(mark.label, ops[position + 1 : position + _LONGEST_LOOP], uses)
    if cycle is None or (cycle.second and len(cycle.first) > _LONGEST_REPEATED):
        return False
    if (counter := (finder := _Finder(cycle)).counter()) is None:
        return False
    end = position + 1 + cycle.length
    if any(value.op in finder.inside for op in walk(ops[end:]) for value in op.operands):
        return False
    with b.inside(Region()):
        b.loc, copies = ops[position + 1 + len(cycle.first)].loc, dict[Value, Value]()
        b.ops += clone(slice_of([counter.limit, counter.step], finder.inside), copies)
        limit, step = (copies.get(value, value) for value in (counter.limit, counter.step))
        step = b.mul(b.convert(step, I64), -1 if counter.backward else 1)
        advances = b.compare(">", b.mul(step, counter.direction), 0)
        if constant_of(advances) == 0:
            return False
        counted, as_written = b.if_else(advances)
        with b.inside(counted):
            _append_do(b, cycle, counter, limit, step)
        if constant_of(advances) is None:
            as_written.ops += clone(ops[position:end], {})
            uses.update(filter(None, [cycle.exit]))
        following = ops[end] if end < len(ops) else None
        if isinstance(following, cf.Mark) and following.label is cycle.exit:
            uses[following.label] -= 1
            end += not uses[following.label]
        elif cycle.exit is not None:
            b.branch(cycle.exit)
        ops[position:end] = b.ops
    return True


def count_loops(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in () if options.wrapping_integers else functions_of(module):
        uses = Counter(target for op in find(cf.Branch, function.body.ops) for target in op.targets)
        regions = [region for op in walk([function]) for region in op.regions] if uses else []
        changed = False
        for region in reversed(regions):  # inner loops first
            for position in reversed(range(len(region.ops))):
                changed |= _convert(b, region.ops, position, uses)
        if changed:
            simplify(function.body, b)
