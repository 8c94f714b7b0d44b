"""Reduction recognition: a running extreme becomes a reduction that vectors can do.

    do i = 1, n                        m = -infinity
      if (x(i) > top) top = x(i)  =>   do i = 1, n;  m = max(m, x(i));  end do
    end do                             if (m > top) top = m

It is legal if nothing else in the loop sees the running value. Zeros are equal but for their sign,
so if the extreme is a zero the loop runs again as written, which must then do no harm.
"""

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import FALSE
from ftn.ir.core import Const, Op, Region, clone
from ftn.ir.dialects import arith, fir
from ftn.ir.types import F32, F64, I1
from ftn.passes.analysis.nest import Nest
from ftn.passes.analysis.privatization import scalars
from ftn.passes.loops.draft import Draft, at_first_index, has_iterations, require

_MIRRORED = {"ogt": "olt", "oge": "ole", "olt": "ogt", "ole": "oge"}


class Extreme(NamedTuple):
    condition: fir.If
    load: fir.Load
    store: fir.Store
    predicate: str  # of the new value against the old

    @property
    def is_largest(self) -> bool:
        return self.predicate in ("ogt", "oge")

    @property
    def has_sign(self) -> bool:
        source = self.store.value.op
        return not (isinstance(source, fir.Call) and (source.symbol or "").startswith("llvm.fabs."))


def _as_extreme(condition: fir.If) -> Extreme | None:
    test, then = condition.condition.op, condition.body.ops
    if (
        not isinstance(test, arith.CmpF)
        or test.predicate not in _MIRRORED
        or condition.regions[1].ops
    ):
        return None
    store = then[0] if len(then) == 1 else None
    if not isinstance(store, fir.Store) or store.value not in test.operands:
        return None
    is_first = test.left is store.value
    load = test.operands[is_first].op
    if (
        not isinstance(load, fir.Load)
        or load.address is not store.address
        or load.type not in (F32, F64)
    ):
        return None
    return Extreme(
        condition, load, store, test.predicate if is_first else _MIRRORED[test.predicate]
    )


def extremes(ops: list[Op]) -> Iterator[Extreme]:
    return filter(None, (_as_extreme(op) for op in ops if isinstance(op, fir.If)))


def _is_alone(nest: Nest, extreme: Extreme) -> bool:
    own = [extreme.load, extreme.store]
    watched = extreme.load.result, extreme.condition.condition
    uses = sum(value in watched for op in nest.around for value in op.operands)
    is_apart = any([access.op for access in each] == own for each in scalars(nest))
    return uses == 2 and is_apart and extreme.load in nest.loop.body.ops


def reduce_extremes(draft: Draft, loop: fir.DoLoop) -> None:
    nest, found = draft.nest(loop), list(extremes(loop.body.ops))
    require(all(_is_alone(nest, each) for each in found), "the running value is used in the loop")
    running = {each.load for each in found}
    loads = (access.op for access in nest.accesses if not access.is_store)
    can_repeat = all(load in running or load in nest.unchanged_loads for load in loads)
    require(can_repeat or not any(each.has_sign for each in found), "it reads what it stores")
    (again,) = clone([loop], {})
    again.fallback = True
    with draft.replacing(loop) as b:
        alias, slots = temporary_class("extreme"), [b.alloca(each.load.type.size) for each in found]
        for each, slot in zip(found, slots, strict=True):
            type = each.load.type
            b.store(Const(type, -math.inf if each.is_largest else math.inf), slot, alias)
            position = loop.body.ops.index(each.condition)
            with b.inside(Region()):
                name = "max" if each.is_largest else "min"
                best = b.running_extreme(name, b.load(type, slot, alias), each.store.value)
                b.store(best, slot, alias)
                loop.body.ops[position : position + 1] = b.ops
        b.append(loop)
        with b.if_(has_iterations(b, loop)):
            bests = {
                each: b.load(each.load.type, slot, alias)
                for each, slot in zip(found, slots, strict=True)
            }
            zeros = (b.compare("==", best, 0) for each, best in bests.items() if each.has_sign)
            if_zero, otherwise = b.if_else(reduce(b.or_, zeros, FALSE))
            if_zero.ops.append(again)
            with b.inside(otherwise):
                for each, best in bests.items():
                    (address,) = at_first_index(b, nest, [each.store.address])
                    old = b.load(best.type, address, each.store.alias)
                    with b.if_(b.value(arith.CmpF, I1, best, old, predicate=each.predicate)):
                        b.store(best, address, each.store.alias)
