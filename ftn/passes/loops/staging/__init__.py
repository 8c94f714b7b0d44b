"""`stage-loops`: runs a loop that cannot be vectorized as a whole in stages, a strip at a time.

1. The conditions are evaluated for the strip, and the iterations that meet them listed, with no
   branch to mispredict.
2. Divisions, roots and library functions are computed for those iterations, in vectors.
3. The rest runs in its order: the scattered stores and the recurrences.

The loop as written does the last iteration, which leaves every scalar with its final value.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Op, Region, Value, clone, free_values, walk
from ftn.ir.types import I32, I64, PTR
from ftn.passes.loops.analysis.nest import Nest
from ftn.passes.loops.analysis.shapes import FEWEST_TRIPS, is_plain_innermost
from ftn.passes.loops.rewriting import keep, rewrite_loops
from ftn.passes.loops.staging.forwarding import forward_stores
from ftn.passes.loops.staging.plan import Plan, cost_of, plan_for
from ftn.passes.loops.unrolling import write_out
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_STRIP_LENGTH = 64
_MASK = AliasClass(Origin.TEMPORARY, ("staged",))

Copies = dict[Value, Value]


class _Iteration(NamedTuple):
    of_loop: Value  # its index
    position: Value  # in the strip
    number: Value  # among those that are selected


class _Stager:
    def __init__(self, nest: Nest, plan: Plan, builder: Builder) -> None:
        self.nest, self.plan, self.b = nest, plan, builder
        self.own = set(walk(nest.loop.body.ops))
        self.selected = Value(I32)  # stands for the list of positions
        self.mask = builder.alloca(8)  # a bit for each position
        used_ahead = set(free_values(Region(ops=plan.ahead)))
        # These arrays are closed up with the list, so that the vectors read adjacent elements.
        self.packed = [value for value in plan.handed_over if plan.results and value in used_ahead]
        self.offsets: dict[Value, int] = {}
        size = 0
        for value in (self.selected, *plan.handed_over, *plan.results):
            self.offsets[value] = size
            size += _STRIP_LENGTH * value.type.size
        self.arrays = builder.value("fir.allocmem", PTR, as_value(size))

    def _element(self, owner: Value, position: Value) -> tuple[Value, AliasClass]:
        """Its address and alias key."""
        offset = self.offsets[owner]
        subscript = position, as_value(0), as_value(owner.type.size)
        array = self.b.offset(self.arrays, offset)
        return self.b.value("hlfir.designate", PTR, array, *subscript), _MASK.component(str(offset))

    def _get(self, owner: Value, position: Value) -> Value:
        return self.b.load(owner.type, *self._element(owner, position))

    def _put(self, owner: Value, position: Value, value: Value) -> None:
        self.b.store(value, *self._element(owner, position))

    @contextmanager
    def _over_strip(self, first: Value, last: Value, **attrs: int) -> Iterator[_Iteration]:
        b = self.b
        with b.loop(first, last, **attrs) as index:
            position = self._position(index, first)
            yield _Iteration(index, position, position)

    @contextmanager
    def _over_mask(self, first: Value, count: Value, **attrs: int) -> Iterator[_Iteration]:
        """This uses the mask up."""
        b = self.b
        with b.loop(0, b.sub(count, 1), **attrs) as number:
            mask = b.load(I64, self.mask, _MASK)
            b.store(b.and_(mask, b.sub(mask, 1, wraps=True)), self.mask, _MASK)
            position = b.llvm("cttz", mask, TRUE)
            yield _Iteration(b.add(first, b.convert(position, first.type)), position, number)

    @contextmanager
    def _over_list(self, first: Value, count: Value, **attrs: int) -> Iterator[_Iteration]:
        b = self.b
        with b.loop(0, b.sub(count, 1), **attrs) as number:
            position = b.convert(self._get(self.selected, number), I64)
            yield _Iteration(b.add(first, b.convert(position, first.type)), position, number)

    def _position(self, index: Value, first: Value) -> Value:
        return self.b.sub(self.b.convert(index, I64), self.b.convert(first, I64))

    def _test(self, region: Region, guards: list[Op], position: Value, copies: Copies) -> None:
        b, (guard, *inner) = self.b, guards
        b.ops += clone(region.ops[:-1], copies)
        condition = copies.get(guard.operands[0], guard.operands[0])
        holds = condition if guard.body.ops else b.not_(condition)
        if inner:
            with b.if_(holds):
                self._test(guard.regions[not guard.body.ops], inner, position, copies)
            return
        bit = b.binary("arith.shli", b.convert(holds, I64), position)
        b.store(b.or_(b.load(I64, self.mask, _MASK), bit), self.mask, _MASK)
        for value in self.plan.handed_over:
            self._put(value, position, copies[value])

    def _select(self, first: Value, last: Value) -> Value:
        """Sets the mask, and gives how many of its bits are set."""
        b = self.b
        b.store(0, self.mask, _MASK)
        with self._over_strip(first, last) as at:
            copies = {self.nest.index: at.of_loop}
            self._test(self.nest.loop.body, self.plan.guards, at.position, copies)
        return b.llvm("ctpop", b.load(I64, self.mask, _MASK))

    def _make_list(self, first: Value, count: Value) -> None:
        with self._over_mask(first, count, scalar=True) as at:
            self._put(self.selected, at.number, self.b.convert(at.position, I32))
            for value in self.packed:
                self._put(value, at.number, self._get(value, at.position))

    def _obtain(self, values: Iterable[Value], copies: Copies) -> None:
        for value in values:
            if value not in copies and value.op in self.own:
                self._obtain(value.op.operands, copies)
                self.b.ops += clone([value.op], copies)

    def _run(self, ops: list[Op], at: _Iteration, ready: list[Value]) -> Copies:
        """What is never used is removed later."""
        copies = {self.nest.index: at.of_loop}
        for value in self.plan.handed_over:
            copies[value] = self._get(value, at.number if value in self.packed else at.position)
        copies |= {value: self._get(value, at.number) for value in ready}
        self._obtain(free_values(Region(ops=ops)), copies)
        self.b.ops += clone(ops, copies)
        return copies

    def strip(self, first: Value, last: Value) -> None:
        plan = self.plan
        iterations = partial(self._over_strip, first, last)
        if plan.guards:
            count = self._select(first, last)
            iterations = partial(self._over_list if plan.results else self._over_mask, first, count)
            if plan.results:
                self._make_list(first, count)
        if plan.results:
            bits = max(value.type.bits for value in plan.results)
            with iterations(lane_bits=min(bits, 64)) as at:
                copies = self._run(plan.ahead, at, [])
                for value in plan.results:
                    self._put(value, at.number, copies[value])
        with iterations(scalar=True) as at:
            self._run([op for op in plan.work.ops if op not in plan.costly], at, plan.results)


def _is_candidate(loop: Op) -> bool:
    body = loop.body.ops
    has_work = bool(body) and (body[-1].name == "fir.if" or any(map(cost_of, body)))
    return has_work and is_plain_innermost(loop)


def _stage(loop: Op, b: Builder) -> bool:
    if not _is_candidate(loop):
        return False
    (model,) = clone([loop], {})
    write_out(model.body, lambda _: True)
    forward_stores(model.body)
    nest = Nest(model)
    plan = plan_for(nest)
    if plan is None:
        return False
    start, stop, step = loop.operands

    def all_but_the_last() -> Value:
        stager, before_last = _Stager(nest, plan, b), b.sub(stop, 1)
        with b.loop(start, before_last, _STRIP_LENGTH) as first:
            left = b.sub(b.convert(before_last, I64), b.convert(first, I64))
            more = b.convert(b.min(left, _STRIP_LENGTH - 1), first.type)
            stager.strip(first, b.add(first, more))
        b.op("fir.freemem", [stager.arrays])
        return stop

    is_long = b.compare(">=", b.trip_count(start, stop, step), FEWEST_TRIPS)
    loop.operands[0] = b.choose(is_long, all_but_the_last, lambda: start)
    loop.attrs["fallback"] = True
    keep(b, loop)
    return True


def stage_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _stage)
