"""`reduce-extremes`: `if (x > largest) largest = x` becomes a reduction that vectors can do.

The loop finds the largest number, and the test is made once, after it. Zeros are equal but for
their sign, so if the largest is a zero the loop runs again as written.
"""

import math
from functools import reduce
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, Builder
from ftn.ir.core import Address, Const, Op, Value, clone, walk
from ftn.ir.effects import STORES
from ftn.ir.types import F32, F64, I1
from ftn.passes.loops.analysis.invariants import has_iterations
from ftn.passes.loops.analysis.nest import Nest
from ftn.passes.loops.analysis.shapes import is_plain_innermost
from ftn.passes.loops.lanes import values_at
from ftn.passes.loops.rewriting import rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_MIRRORED = {"ogt": "olt", "oge": "ole", "olt": "ogt", "ole": "oge"}
_KEY = AliasClass(Origin.TEMPORARY, ("extreme",))


class _Update(NamedTuple):
    condition: Op
    load: Op
    store: Op
    predicate: str  # of the new value against the old

    @property
    def value(self) -> Value:
        return self.store.operands[0]

    @property
    def is_largest(self) -> bool:
        return self.predicate in ("ogt", "oge")


def _update_of(condition: Op) -> _Update | None:
    test, then = condition.operands[0].op, condition.body.ops
    if test is None or test.attrs.get("predicate") not in _MIRRORED or condition.regions[1].ops:
        return None
    if len(then) != 1 or then[0].name not in STORES or then[0].operands[0] not in test.operands:
        return None
    (value, address), predicate = then[0].operands, test.attrs["predicate"]
    is_first = test.operands[0] is value
    load = test.operands[is_first].op
    if load is None or load.name != "fir.load" or load.operands[0] is not address:
        return None
    update = _Update(condition, load, then[0], predicate if is_first else _MIRRORED[predicate])
    return update if value.type in (F32, F64) else None


def _is_alone(nest: Nest, update: _Update) -> bool:
    """Whether nothing else in the loop sees the running value."""
    access = next(access for access in nest.accesses if access.op is update.store)
    others = {each.op for each in nest.touching(access.place)} - {update.store, update.load}
    watched = update.load.result, update.condition.operands[0]
    uses = sum(value in watched for op in walk(nest.loop.body.ops) for value in op.operands)
    is_inside = update.load in nest.loop.body.ops
    return is_inside and not others and uses == 2 and not nest.inputs(access.address)


def _is_magnitude(value: Value) -> bool:
    callee = value.op.operands[0] if value.op and value.op.name == "fir.call" else None
    return isinstance(callee, Address) and callee.symbol.startswith("llvm.fabs.")


def _can_run_twice(nest: Nest, updates: list[_Update]) -> bool:
    loads = {update.load for update in updates}
    return all(a.is_store or a.op in loads or not nest.is_written(a.place) for a in nest.accesses)


def _accumulate(b: Builder, update: _Update, slot: Value) -> None:
    name = "maxnum" if update.is_largest else "minnum"
    best = b.llvm(name, b.load(update.value.type, slot, _KEY), update.value, fastmath="nsz")
    b.store(best, slot, _KEY)


def _finish(b: Builder, loop: Op, update: _Update, best: Value) -> None:
    store = update.store
    (address,) = values_at(b, loop, store.operands[1:], loop.operands[0])
    old = b.load(best.type, address, store.attrs.get("alias"))
    with b.if_(b.value("arith.cmpf", I1, best, old, predicate=update.predicate)):
        b.op(store.name, (best, address), **store.attrs)


def _reduce(loop: Op, b: Builder) -> bool:
    updates = [found for op in loop.body.ops if op.name == "fir.if" and (found := _update_of(op))]
    if not updates or not is_plain_innermost(loop):
        return False
    nest = Nest(loop)
    if not all(_is_alone(nest, update) for update in updates):
        return False
    signed = [update for update in updates if not _is_magnitude(update.value)]
    if signed and not _can_run_twice(nest, updates):
        return False
    (again,) = clone([loop], {})
    again.attrs["fallback"] = True
    slots = {u: b.alloca(u.value.type.size) for u in updates}
    for update, slot in slots.items():
        b.store(Const(update.value.type, -math.inf if update.is_largest else math.inf), slot, _KEY)
    b.ops.append(loop)
    with b.if_(has_iterations(b, loop)):
        best = {update: b.load(update.value.type, slot, _KEY) for update, slot in slots.items()}
        is_zero = reduce(b.or_, [FALSE, *(b.compare("==", best[u], 0) for u in signed)])
        if_zero, otherwise = b.if_else(is_zero)
        if_zero.ops.append(again)
        with b.inside(otherwise):
            for update in updates:
                _finish(b, loop, update, best[update])
    by_condition = {update.condition: update for update in updates}
    ops, loop.body.ops = loop.body.ops, []
    with b.inside(loop.body):
        for op in ops:
            if op in by_condition:
                _accumulate(b, by_condition[op], slots[by_condition[op]])
            else:
                b.ops.append(op)
    return True


def reduce_extremes(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _reduce)
