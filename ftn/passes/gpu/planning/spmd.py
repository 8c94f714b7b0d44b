"""SPMD mode: all the threads of a gang go through its sequential code together.

    !$acc loop gang                    do j = (this gang's share)
    do j = 1, n                          first = row(j)                 ! every thread
      first = row(j)                     s = 0
      s = 0                              do k = first + lane, last, lanes
      !$acc loop vector reduction(+:s)     s = s + a(k)
      do k = first, last          =>     end do
        s = s + a(k)                     (the lanes' sums go to the main thread)
      end do                             if (lane == 0) y(j) = y(j) + s ! the main thread alone
      y(j) = y(j) + s                  end do
    end do

Each thread has its own copy of the gang's scalars, and computes for itself whatever the parallel
loops and the branches around them need, if that reads only memory which never changes. Everything
else is guarded: the main thread alone runs it, and broadcasts the values that the others need.
Barriers separate the guarded code and the parallel loops where they may touch the same memory.
Storage that is not a scalar of this kind, and that several threads reach, must have been moved to
memory that they share (see `storage`). Then this is legal for any code.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

from ftn.ir.builder import Builder
from ftn.ir.core import Mark, Op, Region, Value, find, free_values, substitute, walk
from ftn.ir.dialects import arith, cf, device, fir, func, gpu, omp, par
from ftn.ir.effects import (
    ANYWHERE,
    Jump,
    Place,
    is_local,
    is_pure_call,
    place_of,
    root_of,
)
from ftn.ir.types import I1, Type
from ftn.passes.gpu import hardware
from ftn.passes.gpu.accesses import is_unchanged, places_written
from ftn.passes.gpu.planning import storage
from ftn.passes.gpu.planning.host_values import FixedAddressing, position_of
from ftn.passes.gpu.planning.levels import (
    has_level,
    has_workers,
    is_active_fork,
    is_fork,
    is_left,
    outside_forks,
)

# Tells the calls whose callees might set the team's threads to work.
MayFork = Callable[[Op], bool]

# These use an address without letting it escape.
_IN_PLACE = (
    fir.Load | fir.BlockWrite | fir.FreeMem | fir.Declare | par.Reduce | fir.Addressing | arith.CmpI
)
_JUMPS = Jump | Mark | fir.Result
# The threads can go through these together. Any other region is left to the main thread.
_CONTROL = (
    fir.Loop
    | fir.If
    | par.Scope
    | par.Loop
    | par.Fork
    | omp.Taskgroup
    | device.Teams
    | device.Orphan
)
_INERT = arith.Pure | _JUMPS | fir.Alloca | fir.If | fir.DoLoop | fir.Declare


def _at_top(region: Region) -> Iterator[Op]:
    for op in region.ops:
        yield op
        yield from _at_top(op.body) if isinstance(op, par.Scope) else ()


def _scalars(body: Region) -> dict[Value, dict[tuple[int, Type], None]]:
    """The slots that can have a copy in each thread, with the offsets and types stored there.

    They are only loaded and stored, and parallel regions only read them or reduce into them.
    """
    sequential = list(outside_forks(body))
    slots: dict[Value, dict[tuple[int, Type], None]] = {
        op.result: {} for op in sequential if isinstance(op, fir.Alloca)
    }
    forks = [op for op in sequential if is_active_fork(op)]
    own = set(sequential)
    unfit: set[Value] = set()
    for fork in forks:
        reductions = (op for op in _at_top(fork.body) if isinstance(op, par.Reduce))
        loads = (op for op in walk(fork.body.ops) if isinstance(op, fir.Load))
        read = {root_of(op.address) for op in loads}
        own.update(
            op for op in reductions if has_level(op, "thread") and root_of(op.address) not in read
        )
    for op in walk(body.ops):
        used = list(op.operands)
        is_store = isinstance(op, fir.Store)
        if isinstance(op, par.Reduce) or (isinstance(op, fir.Access) and op.is_plain):
            position = position_of(op.address)
            if position and position[0] in slots:
                if op in own and not isinstance(op, fir.Load):
                    slots[position[0]][position[1], used[not is_store].type] = None
                if op in own or isinstance(op, fir.Load):
                    del used[is_store]
        if not isinstance(op, FixedAddressing | fir.Declare):
            unfit.update(map(root_of, used))
    return {slot: fields for slot, fields in slots.items() if slot not in unfit}


def shared_storage(body: Region, may_fork: MayFork) -> set[Value]:
    """The team's allocations that several of its threads may reach."""
    sequential = list(outside_forks(body))
    reached: set[Value] = set()
    for op in sequential:
        if is_active_fork(op):
            reached.update(root_of(each) for inner in walk(op.body.ops) for each in inner.operands)
        elif isinstance(op, fir.Store):
            reached.add(root_of(op.value))
        elif not isinstance(op, _IN_PLACE):
            reached.update(map(root_of, op.operands))
    allocated = {op.result for op in sequential if isinstance(op, fir.Allocation)}
    return (allocated & reached) - _scalars(body).keys()


@dataclass(slots=True)
class _Step:
    """An operation of the sequential code, with all that is in it. A slot counts as a value."""

    op: Op
    uses: set[Value]
    sets: set[Value]
    is_repeatable: bool  # every thread may run it


@dataclass(slots=True)
class _Guard:
    """Steps for the main thread, and the steps for all threads that wait for them."""

    inside: list[_Step] = field(default_factory=list)
    after: list[_Step] = field(default_factory=list)


def _must_follow(step: _Step, earlier: list[_Step]) -> bool:
    return any(
        not (each.sets.isdisjoint(step.uses) and step.sets.isdisjoint(each.sets | each.uses))
        for each in earlier
    )


class _Guarding:
    def __init__(
        self, b: Builder, body: Region, may_fork: MayFork, outer: set[Value] | None
    ) -> None:
        self._b = b
        self._may_fork = may_fork
        self._fields = _scalars(body)
        self._is_worker = outer is not None
        self.slots = set(self._fields).union(outer or ())
        self._written = {p for p in places_written(body.ops) if p.root not in self.slots}
        self._steps: dict[Op, _Step] = {}
        self._needed: set[Value] = set()  # by threads other than the main one
        self._used: set[Value] = set()
        self.replaced: dict[Value, Value] = {}
        self._survey(body)
        self._find_needed()

    def is_parallel(self, op: Op) -> bool:
        """Whether every thread must come to it."""
        if isinstance(op, par.Reduce):
            return op.whole_block or (self._is_worker and has_level(op, "thread"))
        return is_active_fork(op) or (isinstance(op, fir.Call) and self._may_fork(op))

    def _is_control(self, op: Op) -> bool:
        if not isinstance(op, _CONTROL) or is_active_fork(op):
            return False
        if is_left(op):
            return True
        ops = walk([op])
        is_region = is_fork(op)
        return not is_region and any(self.is_parallel(x) or isinstance(x, func.Return) for x in ops)

    def _is_repeatable(self, op: Op) -> bool:
        if isinstance(op, fir.Load):
            root = root_of(op.address)
            return root in self.slots or (not is_local(root) and is_unchanged(op, self._written))
        if isinstance(op, fir.Store):
            return root_of(op.address) in self.slots
        return isinstance(op, _INERT) or (isinstance(op, fir.Call) and is_pure_call(op))

    def _step(self, op: Op) -> _Step:
        ops = list(walk([op]))
        uses, sets = set(free_values(Region((), [op]))), set(op.results)
        uses = uses - self.slots if op.is_pure else uses | self.slots & set(map(root_of, uses))
        for each in ops:
            if isinstance(each, fir.Store | par.Reduce):
                sets |= {root_of(each.operands[isinstance(each, fir.Store)])} & uses & self.slots
        return _Step(op, uses, sets, all(map(self._is_repeatable, ops)))

    def _survey(self, region: Region) -> None:
        for op in region.ops:
            if isinstance(op, _JUMPS) or self._is_control(op):
                self._needed.update(op.operands)
                self._used.update(op.operands)
                for nested in op.regions:
                    self._survey(nested)
                continue
            step = self._steps[op] = self._step(op)
            self._used |= step.uses
            if is_active_fork(op):
                self._needed |= step.uses - step.sets
            elif isinstance(op, fir.Call) and self.is_parallel(op):
                self._needed |= step.uses

    def _find_needed(self) -> None:
        setters: dict[Value, list[_Step]] = {}
        for step in self._steps.values():
            for value in step.sets if step.is_repeatable else ():
                setters.setdefault(value, []).append(step)
        pending = list(self._needed)
        while pending:
            for step in setters.pop(pending.pop(), ()):
                pending += step.uses - self._needed
                self._needed |= step.uses

    def _is_harmless(self, op: Op) -> bool:
        """Whether threads may run it on values that only the main thread has right."""
        if isinstance(op, fir.Access):
            return root_of(op.address) in self.slots
        return op.is_pure or isinstance(op, fir.Alloca | fir.Declare)

    def rewrite(self, region: Region) -> None:
        b, ops, region.ops = self._b, region.ops, []
        guard = _Guard()
        with b.inside(region):
            for op in ops:
                b.loc, step = op.loc, self._steps.get(op)
                if (
                    step is None
                    or self.is_parallel(op)
                    or isinstance(op, fir.AllocMem | fir.FreeMem)
                ):
                    self._close(guard)
                    self._together(op, step)
                else:
                    self._add(step, guard)
            self._close(guard)

    def _together(self, op: Op, step: _Step | None) -> None:
        b = self._b
        if isinstance(op, cf.Unreachable):
            hardware.leave(b)  # or LLVM would conclude that every thread is the main one
        elif isinstance(op, fir.AllocMem) and storage.is_large(op):
            op.operands = [b.select(b.value(gpu.IsMain, I1), op.size, 0)]
        elif has_workers(op):
            guard(b, op.body, lambda op: False, self.slots)
        for nested in op.regions if step is None else ():
            self.rewrite(nested)
        b.ops.append(op)
        if step is not None and not isinstance(op, fir.Call):
            self._broadcast([], step.sets)

    def _add(self, step: _Step, guard: _Guard) -> None:
        is_needed = step.is_repeatable and not self._needed.isdisjoint(step.sets)
        is_harmless = self._is_harmless(step.op)
        if is_harmless and not _must_follow(step, guard.inside + guard.after):
            self._b.ops.append(step.op)
        elif is_needed or (is_harmless and _must_follow(step, guard.after)):
            guard.after.append(step)
        else:
            if _must_follow(step, guard.after):
                self._close(guard)
            guard.inside.append(step)
            if any(op.noreturn for op in find(fir.Call, [step.op])):
                self._close(guard, may_stop=True)

    def _close(self, guard: _Guard, may_stop: bool = False) -> None:
        b, inside = self._b, [step.op for step in guard.inside]
        if inside:
            results = [value for op in inside for value in op.results if value in self._used]
            slots = [b.alloca(value.type.size, 16) for value in results]
            region = Region((), inside)
            with b.inside(region):
                for value, slot in zip(results, slots, strict=True):
                    b.store(value, slot)
            # The operations inside keep the values. Those outside get what comes out of the slots.
            fresh = {value: Value(value.type, value.op) for value in results}
            substitute(region.ops, fresh)
            for op in inside:
                op.results = [fresh.get(value, value) for value in op.results]
            b.op(gpu.Main, (), (), [region])
            if may_stop:
                b.op(gpu.Sync)
            for value, slot in zip(results, slots, strict=True):
                self.replaced[value] = b.load(value.type, slot)
            self._broadcast(results, {value for step in guard.inside for value in step.sets})
        b.ops += [step.op for step in guard.after]
        guard.inside, guard.after = [], []

    def _broadcast(self, results: list[Value], changed: set[Value]) -> None:
        b, wanted = self._b, [value for value in results if value in self._needed]
        fields = [
            (type, b.offset(slot, offset))
            for slot, types in self._fields.items()
            if slot in changed and slot in self._needed
            for offset, type in types
        ]
        sent = [self.replaced[value] for value in wanted] + [b.load(*each) for each in fields]
        if sent:
            received = b.op(gpu.Broadcast, sent, [value.type for value in sent]).results
            self.replaced.update(zip(wanted, received, strict=False))
            for value, (_, address) in zip(received[len(wanted) :], fields, strict=True):
                b.store(value, address)


@dataclass(slots=True, eq=False)
class _Effects:
    """Of guarded or parallel code, on memory that other threads can reach."""

    is_guarded: bool
    reads: set[Place]
    writes: set[Place]

    def conflicts_with(self, other: "_Effects") -> bool:
        pairs = [
            *product(self.writes, other.reads | other.writes),
            *product(self.reads, other.writes),
        ]
        return not (self.is_guarded and other.is_guarded) and any(
            x.may_overlap(y) for x, y in pairs
        )


class _Barriers:
    """Goes through the code with the list of what has run since the last barrier."""

    def __init__(self, body: Region, is_parallel: Callable[[Op], bool], has_shared: bool) -> None:
        self._has_shared = has_shared
        self._effects: dict[Op, _Effects] = {}
        pending = [body]
        while pending:
            for op in pending.pop().ops:
                if isinstance(op, gpu.Main) or is_parallel(op):
                    self._effects[op] = _effects_of(op)
                else:
                    pending += op.regions

    def _within(self, ops: list[Op]) -> set[_Effects]:
        return {self._effects[op] for op in walk(ops) if op in self._effects}

    def insert(self, region: Region, pending: set[_Effects]) -> set[_Effects]:
        ops, region.ops = region.ops, []
        for op in ops:
            if effects := self._effects.get(op):
                if any(map(effects.conflicts_with, pending)):
                    region.ops.append(gpu.Sync(op.loc, []))
                    pending = set()
                pending = pending | {effects}
            elif isinstance(op, gpu.Sync):
                pending = set()
            elif isinstance(op, cf.Mark):
                pending = set(self._effects.values())
            elif op.regions:
                # The iterations of a gang loop meet only in the gang's own storage.
                repeats = isinstance(op, fir.Loop | par.Loop)
                if repeats and (self._has_shared or not has_level(op, "team")):
                    pending = pending | self._within([op])
                ends = [self.insert(nested, pending) for nested in op.regions]
                pending = set().union(*ends, pending if repeats else ())
            region.ops.append(op)
        return pending


def _effects_of(op: Op) -> _Effects:
    reads = set()
    for each in walk([op]):
        if isinstance(each, fir.Load) and not each.invariant:
            reads.add(place_of(each.address, each.alias))
        elif isinstance(each, fir.Copy):
            reads.add(ANYWHERE)
    # What is still on a thread's stack is out of the others' reach.
    visible = [
        {place for place in places if not (isinstance(place.root, Value) and is_local(place.root))}
        for places in (reads, places_written([op]))
    ]
    return _Effects(isinstance(op, gpu.Main), *visible)


def guard(
    b: Builder,
    body: Region,
    may_fork: MayFork,
    outer_slots: set[Value] | None = None,
    has_shared: bool = True,
) -> None:
    """For the body of a worker loop, `outer_slots` are the gang's scalars. `has_shared` is false
    if the threads of a gang share no storage that one gang iteration could leave to the next."""
    guarding = _Guarding(b, body, may_fork, outer_slots)
    guarding.rewrite(body)
    substitute(body.ops, guarding.replaced)
    _Barriers(body, guarding.is_parallel, has_shared).insert(body, set())
