"""Loop fission at barriers: each stretch between two of them gets its own loop over the threads.

                                      do t = 1, threads
    s(t) = a(t)                         s(t) = a(t);  saved(t) = b(t)
    x = b(t)                          end do
    call syncthreads()        =>      do t = 1, threads
    a(t) = s(n - t) + x                 a(t) = s(n - t) + saved(t)
                                      end do

A loop or a branch that holds a barrier stays outside those loops, and is run once for the block.
That is legal if its control is uniform. What a thread carries from one *segment* to the next is
computed again if it is an index or an address, and otherwise saved.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass, temporary_class
from ftn.ir.builder import FALSE, TRUE, Builder, as_value
from ftn.ir.core import Label, Op, Region, Value, clone, constant_of, find, walk
from ftn.ir.dialects import cf, fir, simt
from ftn.ir.types import I1, I8, PTR, Type
from ftn.passes.analysis.value_numbering import is_function_of_operands
from ftn.passes.scalar.cse import simplify
from ftn.passes.simt.divergence import Divergence

_LARGEST_PRIVATE = 64 << 10  # bytes of one variable, of which each thread needs a copy
_ALIGNMENT = 16

# The body of a loop over a block, which is given the thread's number as an i64.
ThreadLoop = Callable[[], AbstractContextManager[Value]]


def _only_computes(op: Op) -> bool:
    return op.is_pure or is_function_of_operands(op)


def _size_of(op: fir.Allocation) -> int | None:
    return op.size if isinstance(op, fir.Alloca) else constant_of(op.operands[0])


class Plan:
    """Which operations the block runs as a whole."""

    def __init__(self, body: Region, b: Builder) -> None:
        simplify(body, b)
        self.body, self.facts = body, Divergence(body)
        self.control: set[Op] = set()
        self.segment_of: dict[Op, Op] = {}  # by its first operation
        pending: list[Op] = [*find(simt.Barrier, body.ops)]
        pending += [mark for label, mark in self.facts.marks.items() if label is self.facts.end]
        while True:
            self._add_control(pending)
            self.segment_of = {op: run[0] for run in self._segments() for op in walk(run)}
            if not (pending := self._crossing()):
                break

    def _add_control(self, ops: list[Op]) -> None:
        for op in ops:
            parent: Op | None = op
            while parent is not None:
                self.control.add(parent)
                parent = self.facts.parents[parent]

    def _crossing(self) -> list[Op]:
        """The branches that leave their segments, other than to return, and their labels."""
        found: list[Op] = []
        for branch in find(cf.Branch, self.body.ops):
            own = self.segment_of.get(branch)
            marks = [
                self.facts.marks[each] for each in branch.targets if each is not self.facts.end
            ]
            if own is None or any(self.segment_of.get(mark) is not own for mark in marks):
                found += [op for op in (branch, *marks) if op not in self.control]
        return found

    def runs(self, region: Region) -> Iterator[tuple[bool, list[Op]]]:
        """Its operations in groups, each with whether that is control."""
        return ((key, list(run)) for key, run in groupby(region.ops, self.control.__contains__))

    def _segments(self) -> Iterator[list[Op]]:
        for region in (self.body, *(each for op in self.control for each in op.regions)):
            yield from (run for is_control, run in self.runs(region) if not is_control)

    def is_legal(self) -> bool:
        facts = self.facts
        for op in self.control:
            is_known = isinstance(op, fir.If | fir.DoLoop | cf.Branch | cf.Mark | simt.Barrier)
            if not is_known or op.results:
                return False
            is_uniform = op not in facts.divergent and facts.varying.isdisjoint(op.operands)
            if not is_uniform and not (isinstance(op, cf.Mark) and op.label is facts.end):
                return False
        for free in find(fir.FreeMem, self.body.ops):
            made = free.storage.op
            if not isinstance(made, fir.Allocation):
                return False
            if _size_of(made) is None and self.segment_of[made] is not self.segment_of[free]:
                return False
        sizes = map(_size_of, find(fir.Allocation, self.body.ops))
        return all(size is None or size <= _LARGEST_PRIVATE for size in sizes)


class _Saved(NamedTuple):
    """Where a value waits between segments: one for each thread, unless the stride is zero."""

    start: Value
    stride: int
    alias: AliasClass | None = None


class Fission:
    """Emits one block's work."""

    def __init__(self, plan: Plan, b: Builder, threads: Value, loop: ThreadLoop) -> None:
        self._plan, self._facts, self._b = plan, plan.facts, b
        self._threads, self._loop = threads, loop
        self._saved: dict[Value, _Saved] = {}
        self._private: dict[Value, _Saved] = {}  # the addresses of arrays and their like
        self._storage: list[Value] = []
        self._running: _Saved | None = None  # false once a thread has returned
        ops, end = plan.body.ops, self._facts.marks.get(self._facts.end)
        final = ops[: ops.index(end) if end else None][-1:]
        self._last = plan.segment_of.get(final[0]) if final else None  # nothing is saved after it

    def emit(self) -> None:
        self._make_room()
        self._region(self._plan.body)
        for address in reversed(self._storage):
            self._b.op(fir.FreeMem, [address])

    def _room(self, size: int, is_varying: bool) -> _Saved:
        b = self._b
        if not is_varying:
            return _Saved(b.alloca(size, _ALIGNMENT), 0, temporary_class("uniform"))
        self._storage.append(b.value(fir.AllocMem, PTR, b.mul(self._threads, size)))
        return _Saved(self._storage[-1], size, temporary_class("varying"))

    def _is_recomputed(self, value: Value) -> bool:
        op = value.op
        return (
            op is not None and _only_computes(op) and (value.type.is_integer or value.type is PTR)
        )

    def _make_room(self) -> None:
        plan, facts = self._plan, self._facts
        outer = [op for op in plan.segment_of if facts.parents[op] not in plan.segment_of]
        for op in outer:
            if isinstance(op, fir.Allocation) and (size := _size_of(op)) is not None:
                if op.result in facts.slots:
                    size = facts.slots[op.result][0].type.size
                    self._saved[op.result] = self._room(size, op.result in facts.varying)
                else:
                    padded = (max(size, 1) + _ALIGNMENT - 1) & -_ALIGNMENT
                    self._private[op.result] = self._room(padded, is_varying=True)
        pending = [
            value
            for op in walk(plan.body.ops)
            for value in op.operands
            if value.op in plan.segment_of
            and plan.segment_of[value.op] is not plan.segment_of.get(op)
        ]
        seen = {*self._saved, *self._private}
        for value in pending:
            if value not in seen and value.op in plan.segment_of:
                seen.add(value)
                if self._is_recomputed(value):
                    pending += value.op.operands
                else:
                    self._saved[value] = self._room(value.type.size, value in facts.varying)
        if any(self._returns([op]) for op in outer if plan.segment_of[op] is not self._last):
            self._running = self._room(1, is_varying=True)
            self._b.fill(self._running.start, 1, self._threads)

    def _returns(self, ops: list[Op]) -> bool:
        return any(self._facts.end in branch.targets for branch in find(cf.Branch, ops))

    def _address(self, saved: _Saved, thread: Value | None) -> Value:
        if not saved.stride:
            return saved.start
        assert thread is not None
        return self._b.offset(saved.start, self._b.mul(thread, saved.stride))

    def _load(self, saved: _Saved, type: Type, thread: Value | None) -> Value:
        b = self._b
        value = b.load(I8 if type is I1 else type, self._address(saved, thread), saved.alias)
        return b.compare("/=", value, 0) if type is I1 else value

    def _store(self, value: Value, saved: _Saved, thread: Value | None) -> None:
        value = self._b.convert(value, I8, unsigned=True) if value.type is I1 else value
        self._b.store(value, self._address(saved, thread), saved.alias)

    def _fetch(self, value: Value, values: dict[Value, Value], thread: Value | None) -> Value:
        """What another segment has computed."""
        op = value.op
        if value in values or op not in self._plan.segment_of:
            return values.get(value, value)
        assert op is not None
        if value in self._private:
            values[value] = self._address(self._private[value], thread)
        elif value in self._saved:
            values[value] = self._load(self._saved[value], value.type, thread)
        else:
            for operand in op.operands:
                self._fetch(operand, values, thread)
            self._b.ops += clone([op], values)
        return values[value]

    def _region(self, region: Region) -> None:
        for is_control, ops in self._plan.runs(region):
            if not is_control:
                self._segment(ops)
                continue
            for op in ops:
                if not isinstance(op, simt.Barrier):
                    self._control(op)

    def _control(self, op: Op) -> None:
        b = self._b
        op.operands = [self._fetch(each, {}, None) for each in op.operands]
        b.ops.append(op)
        for region in op.regions:
            original, region.ops = Region((), region.ops), []
            with b.inside(region):
                self._region(original)

    def _is_uniform(self, ops: list[Op]) -> bool:
        """Whether it is enough for one thread to run them."""
        facts = self._facts
        return all(
            (
                _only_computes(op)
                or isinstance(op, fir.Load)
                or (isinstance(op, fir.Store) and op.address in facts.slots)
            )
            and facts.varying.isdisjoint((*op.operands, *op.results))
            for op in ops
        )

    def _segment(self, ops: list[Op]) -> None:
        b, is_last = self._b, ops[0] is self._last
        ops = [op for op in ops if not self._is_elsewhere(op)]
        if not ops:
            return
        accesses = [op for op in find(fir.Access, ops) if op.address in self._facts.slots]
        slots = {op.address: op.type for op in accesses if op.address in self._saved}
        changed = [] if is_last else [op.address for op in find(fir.Store, accesses)]
        values: dict[Value, Value] = {}
        # Each thread must start from what a uniform variable held before any of them ran.
        before = {
            slot: self._load(self._saved[slot], type, None)
            for slot, type in slots.items()
            if not self._saved[slot].stride
        }
        inside = {result for op in walk(ops) for result in op.results}
        inputs = [v for op in walk(ops) for v in op.operands if v not in inside and v not in slots]
        for value in inputs:
            if value not in self._facts.varying:
                self._fetch(value, values, None)
        may_return = self._returns(ops) and not is_last
        any_left, end = b.slot(as_value(0, I8)) if may_return else None, Label()
        with self._for_threads(self._is_uniform(ops)) as thread:
            for value in inputs:
                self._fetch(value, values, thread)
            for slot, type in slots.items():
                start = before.get(slot) or self._load(self._saved[slot], type, thread)
                values[slot] = b.slot(start)
            if may_return and self._running:
                self._store(FALSE, self._running, thread)
            self._copy(ops, values, thread, end)
            for slot in dict.fromkeys(each for each in changed if each in slots):
                self._store(b.load(slots[slot], values[slot]), self._saved[slot], thread)
            if any_left and self._running:
                self._store(TRUE, self._running, thread)
                b.store(as_value(1, I8), any_left)
            if self._returns(ops):
                b.label(end)
        if any_left:
            b.branch_if(b.compare("==", b.load(I8, any_left), 0), self._facts.end)

    def _is_elsewhere(self, op: Op) -> bool:
        """Whether the block has done its work already."""
        if isinstance(op, fir.Allocation):
            return op.result in self._private or op.result in self._saved
        return isinstance(op, fir.FreeMem) and op.storage in self._private

    @contextmanager
    def _for_threads(self, is_uniform: bool) -> Iterator[Value | None]:
        if is_uniform:
            yield None
            return
        b = self._b
        with (
            self._loop() as thread,
            b.if_(self._load(self._running, I1, thread) if self._running else TRUE),
        ):
            yield thread

    def _copy(
        self, ops: list[Op], values: dict[Value, Value], thread: Value | None, end: Label
    ) -> None:
        b, copies = self._b, clone(ops, values)
        for branch in find(cf.Branch, copies):
            branch.targets = [end if each is self._facts.end else each for each in branch.targets]
        freed = {values[each] for each in self._private.keys() & values.keys()}
        for region in (each for op in walk(copies) for each in op.regions):
            region.ops = [
                op for op in region.ops if not (isinstance(op, fir.FreeMem) and op.storage in freed)
            ]
        for original, copy in zip(ops, copies, strict=True):
            b.ops.append(copy)
            for value in original.results:
                if value in self._saved:
                    self._store(values[value], self._saved[value], thread)
