"""A loop with all that is inside it: its accesses, and what each of its values depends on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects import arith, fir
from ftn.ir.effects import Place, is_pure_call, place_of, place_written
from ftn.ir.types import PTR
from ftn.passes.analysis.affine import Forms, unknowns
from ftn.passes.analysis.alias import Reference, reference
from ftn.passes.analysis.value_numbering import Leaders, is_function_of_operands
from ftn.support.linear import Linear

# Stands, among the indices that a value depends on, for memory that the nest writes.
CHANGING = Value(PTR)
_NOTHING: frozenset[Value] = frozenset()
_UNDERSTOOD = arith.Pure, fir.If, fir.DoLoop, fir.Result, fir.Alloca, fir.Declare


def is_understood(op: Op) -> bool:
    """Whether it runs to its end, and reaches memory only as a plain load or store."""
    if isinstance(op, _UNDERSTOOD):
        return True
    return op.is_plain if isinstance(op, fir.Access) else is_pure_call(op)


class Access:
    """A load or a store, and where it stands."""

    def __init__(self, op: fir.Access, around: tuple[Op, ...], nest: Nest) -> None:
        self.op = op
        self.is_store = not op.results
        self.place = place_of(op.address, op.alias)
        self.position = len(nest.accesses)
        self.around = around  # the loops and conditions that hold it, from the nest's own loop in
        self._forms = nest.forms

    @cached_property
    def reference(self) -> Reference:
        return reference(self.op, self._forms)

    @cached_property
    def loops(self) -> list[fir.DoLoop]:
        return [op for op in self.around if isinstance(op, fir.DoLoop)]

    @property
    def statement(self) -> Op:
        """The operation of the outermost loop's body that it is, or is in."""
        return self.around[1] if len(self.around) > 1 else self.op

    @property
    def is_conditional(self) -> bool:
        return len(self.loops) < len(self.around)


class Nest:
    """What it says of dependences holds only if it `is_understood`."""

    def __init__(self, loop: fir.DoLoop) -> None:
        self.loop, self.index = loop, loop.index
        self.around: dict[Op, tuple[Op, ...]] = {}  # for each operation inside, in order
        self.accesses: list[Access] = []
        self.loops = {loop.index: loop}  # by index
        self.written: dict[Place, None] = {}
        self.is_understood = True
        self.leaders = Leaders(self.is_repeatable)
        self.forms = Forms(self.leaders)
        self._scan(loop.body, (loop,))

    def _scan(self, region: Region, around: tuple[Op, ...]) -> None:
        for op in region.ops:
            self.around[op] = around
            if op.is_pure:
                continue
            self.is_understood &= is_understood(op)
            if (place := place_written(op)) is not None:
                self.written[place] = None
            if isinstance(op, fir.Access):
                self.accesses.append(Access(op, around, self))
            elif isinstance(op, fir.DoLoop):
                self.loops[op.index] = op
            for nested in op.regions:
                self._scan(nested, (*around, op))

    @property
    def stores(self) -> Iterator[Access]:
        return (access for access in self.accesses if access.is_store)

    @cached_property
    def unchanged_loads(self) -> set[Op]:
        """The loads from memory that the nest does not write."""
        places = {access.place for access in self.accesses}
        changed = {place for place in places if any(map(place.may_overlap, self.written))}
        return {access.op for access in self.accesses if access.place not in changed}

    def may_write(self, load: fir.Load) -> bool:
        return any(map(place_of(load.address, load.alias).may_overlap, self.written))

    def is_repeatable(self, op: Op) -> bool:
        """Whether an operation of the nest gives the same anywhere in it, for the same operands."""
        return op in self.around and (is_function_of_operands(op) or op in self.unchanged_loads)

    @cached_property
    def _inputs(self) -> dict[Value, frozenset[Value]]:
        found = {self.index: frozenset([self.index])}
        for op in self.around:
            inputs = _NOTHING.union(*[found.get(operand, _NOTHING) for operand in op.operands])
            if isinstance(op, fir.DoLoop):
                found[op.index] = inputs | {op.index}
            if op.results:
                is_plain = op.is_pure or isinstance(op, fir.Alloca) or self.is_repeatable(op)
                found.update(dict.fromkeys(op.results, inputs if is_plain else inputs | {CHANGING}))
        return found

    def inputs(self, value: Value) -> frozenset[Value]:
        """The loop indices that a value depends on, and perhaps CHANGING."""
        return self._inputs.get(value, _NOTHING)

    def varies(self, value: Value) -> bool:
        """Whether it may differ between iterations of the outermost loop."""
        inputs = self.inputs(value)
        return self.index in inputs or CHANGING in inputs

    def is_outside(self, value: Value) -> bool:
        """Whether it is there before the loop starts."""
        return value.op not in self.around and value not in self.loops

    def is_affine(self, form: Linear, *indices: Value) -> bool:
        """Whether its unknowns are these indices, and values that are there before the loop."""
        return all(each in indices or self.is_outside(each) for each in unknowns(form))

    def is_own_storage(self, access: Access) -> bool:
        """Whether each iteration of the outermost loop makes that storage anew."""
        root = access.place.root
        return isinstance(root, Value) and root.op in self.around

    @cached_property
    def groups(self) -> list[list[Access]]:
        """For each place that is written, the accesses that may touch it."""
        by_place: dict[Place, list[Access]] = {}
        for access in self.accesses:
            by_place.setdefault(access.place, []).append(access)
        groups = {}
        for written in self.written:
            places = tuple(place for place in by_place if written.may_overlap(place))
            members = (access for place in places for access in by_place[place])
            groups[places] = sorted(members, key=lambda access: access.position)
        return list(filter(None, groups.values()))
