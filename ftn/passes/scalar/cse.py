"""`cse`: common subexpression elimination, with constant folding and store-to-load forwarding.

    t = a(i + 1)                  t = a(i + 1)
    b(i + 1) = t * t      =>      k = i + 1;  b(k) = t * t
    c(i) = b(i + 1)               c(i) = t * t

Lowering reads a whole descriptor at every mention of an array, and the loop optimizer needs to see
that two mentions are the same value. An operation is replaced by an equal one that dominates it; a
load, only if nothing in between may have written its memory. Dead code goes afterwards.

The pass also leaves only one kind of loop: array operations become DO loops, and the final value of
an index is computed from the bounds.
"""

from collections.abc import Hashable

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder
from ftn.ir.core import Const, Op, Region, Value, constant_of, walk
from ftn.ir.dialects import arith, cf, fir, hlfir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import Jump, place_written, places_written
from ftn.ir.folding import FOLDABLE, fold
from ftn.ir.ranges import index_at
from ftn.passes.analysis.affine import Forms
from ftn.passes.analysis.alias import Reference, are_apart, reference
from ftn.passes.analysis.value_numbering import Leaders, expression, is_function_of_operands
from ftn.passes.elementals import loop_nest
from ftn.passes.scalar.dce import note_reads, remove_dead_code
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_MOST_STORES_PASSED = 32  # between two loads of one element
_JUMP_OR_LABEL = Jump | cf.Mark


def _giving(value: Value, result: Value, like: Op) -> Op:
    """A placeholder that makes the sweep replace `result` by `value`, and is then dropped."""
    op = hlfir.Declare(like.loc, [value])
    op.results = [result]
    return op


def _taken_branch(condition: fir.If, holds: bool) -> list[Op]:
    ops = condition.regions[not holds].ops
    values = ops.pop().operands if condition.results else []
    return ops + [_giving(*pair, condition) for pair in zip(values, condition.results, strict=True)]


def _final_index(b: Builder, loop: fir.DoLoop) -> Value:
    start, stop, step = loop.operands
    if (known := constant_of(step)) in (1, -1):
        return (b.max if known == 1 else b.min)(start, b.add(stop, step, wraps=True))
    return index_at(b, b.trip_count(start, stop, step), start, step)


class _Sweep:
    """One forward sweep. Time counts the writes to memory that it has passed."""

    def __init__(self, b: Builder, by_subscripts: bool) -> None:
        self.b = b
        self.leaders = Leaders()
        self.available: dict[Hashable, tuple[Value, int]] = {}
        self.added: list[Hashable] = []
        self.writes: list[tuple[AliasClass | None, fir.Store | None]] = []
        self.last_written: dict[AliasClass | None, int] = {None: 0}
        self.forms = Forms(self.leaders) if by_subscripts else None
        self.references: dict[Op, Reference] = {}
        self.jumps = 0
        self.unread: set[Value] = set()

    def note_write(self, alias: AliasClass | None, store: fir.Store | None = None) -> None:
        self.writes.append((alias, store))
        self.last_written[alias] = len(self.writes)

    def remember(self, key: Hashable, value: Value) -> None:
        self.available[key] = value, len(self.writes)
        self.added.append(key)

    def forget_after(self, mark: int) -> None:
        for key in self.added[mark:]:
            self.available.pop(key, None)
        del self.added[mark:]

    def is_unchanged(self, load: fir.Load, since: int) -> bool:
        alias, written = load.alias, self.last_written
        if since >= (max(written[None], written.get(alias, 0)) if alias else len(self.writes)):
            return True
        if self.forms is None or len(self.writes) - since > _MOST_STORES_PASSED:
            return False
        passed = (
            store for other, store in self.writes[since:] if not (alias and other) or alias == other
        )
        loaded = reference(load, self.forms)
        return all(store and are_apart(loaded, self.reference_of(store)) for store in passed)

    def reference_of(self, store: fir.Store) -> Reference:
        assert self.forms is not None
        if store not in self.references:
            self.references[store] = reference(store, self.forms)
        return self.references[store]

    def is_repeated(self, op: Op, key: Hashable) -> bool:
        known, result = self.available.get(key), op.results[0]
        if known and (not isinstance(op, fir.Load) or self.is_unchanged(op, known[1])):
            self.leaders[result] = known[0]
            return True
        self.remember(key, result)
        self.leaders[result] = result
        return False

    def note_effect(self, op: Op, before: list[Op]) -> None:
        place = place_written(op)
        if isinstance(op, fir.Store) and op.is_plain:
            value, address = op.operands
            is_new_slot = isinstance(address.op, fir.Alloca) and before[-1:] == [address.op]
            if not is_new_slot:  # no load is available from a slot that was only just made
                self.note_write(op.alias, op)
            self.remember((address, value.type), value)
        elif place is not None:
            self.note_write(place.alias)

    def region(self, region: Region) -> None:
        leaders = self.leaders
        start = dominating = len(self.added)
        jumps = self.jumps
        pending = region.ops[::-1]
        kept: list[Op] = []
        region.ops = kept
        while pending:
            op = pending.pop()
            op.operands = operands = [leaders[operand] for operand in op.operands]
            if isinstance(op, hlfir.Declare):
                leaders[op.results[0]] = operands[0]
                continue
            if op.is_pure or is_function_of_operands(op):
                if op.__class__ in FOLDABLE and (number := fold(op, operands)):
                    leaders[op.results[0]] = leaders[number]
                    continue
                if isinstance(op, arith.Select) and isinstance(operands[0], Const):
                    leaders[op.results[0]] = operands[1 if operands[0].value else 2]
                    continue
                if self.is_repeated(op, expression(op, operands)):
                    continue
            elif isinstance(op, fir.Load) and op.is_plain:
                if self.is_repeated(op, (operands[0], op.results[0].type)):
                    continue
            elif op.regions:
                if (replacement := self.canonical(op)) is not None:
                    pending += reversed(replacement)
                    continue
                if self.jumps == jumps:
                    dominating = len(self.added)
                if isinstance(op, fir.DoLoop):
                    for place in places_written(op.body.ops):
                        self.note_write(place.alias)
                for nested in op.regions:
                    self.region(nested)
            elif isinstance(op, _JUMP_OR_LABEL):
                if self.jumps == jumps:
                    dominating = len(self.added)
                self.jumps += 1
                if isinstance(op, cf.Mark):
                    self.forget_after(dominating)
                    self.note_write(None)
            else:
                self.note_effect(op, kept)
            note_reads(op, self.unread)
            kept.append(op)
        self.forget_after(start)

    def canonical(self, op: Op) -> list[Op] | None:
        """What replaces an operation that has regions, if anything does."""
        if isinstance(op, fir.If):
            condition = op.condition
            return (
                _taken_branch(op, bool(condition.value)) if isinstance(condition, Const) else None
            )
        b = self.b
        with b.inside(Region()):
            b.loc = op.loc
            if isinstance(op, hlfir.Elemental):
                b.append(loop_nest(op, b))
            elif isinstance(op, fir.DoLoop) and op.results:
                b.append(op)
                b.append(_giving(_final_index(b, op), op.results.pop(), op))
            return b.ops or None


def simplify(region: Region, b: Builder, by_subscripts: bool = False) -> None:
    """With `by_subscripts`, a load also looks past the stores to other elements of its array."""
    sweep = _Sweep(b, by_subscripts)
    sweep.region(region)
    remove_dead_code(region, sweep.unread)


def _classify_slots(function: Op) -> None:
    """A slot that is only loaded and stored meets no other access, whatever lowering said of it."""
    slots: dict[Value, list[fir.Access]] = {}
    exposed: set[Value] = set()
    for op in walk(function.body.ops):
        if isinstance(op, fir.Alloca):
            slots[op.results[0]] = []
        elif isinstance(op, fir.Access):
            exposed.update(op.operands[:-1])
            slots.get(op.address, []).append(op)
        else:
            exposed.update(op.operands)
    for number, (slot, accesses) in enumerate(slots.items()):
        if slot not in exposed and any(access.alias is None for access in accesses):
            for access in accesses:
                access.alias = AliasClass(Origin.TEMPORARY, (f"slot{number}",))


def eliminate_common_subexpressions(module: Module, options: Options, _: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        _classify_slots(function)
        simplify(function.body, b)
