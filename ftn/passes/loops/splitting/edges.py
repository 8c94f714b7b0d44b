"""`peel-edges`: gives the interior of a loop a copy without the tests and wrapping of its edges.

There `min(i + 1, n)` is `i + 1`, `mod(i, n)` is `i` less a multiple of n, and `i == 1` is false, so
the copy reads memory in order and needs no masks. The loop as written does both edges.
"""

from typing import NamedTuple

from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import Op, Value, clone, constant_of, substitute, walk
from ftn.ir.dialects import arith
from ftn.ir.effects import PURE
from ftn.ir.types import I64
from ftn.passes.loops.analysis.invariants import (
    Invariants,
)
from ftn.passes.loops.analysis.nest import split_offset
from ftn.passes.loops.analysis.shapes import is_plain_innermost
from ftn.passes.loops.splitting.parts import split_in_three, split_loops
from ftn.passes.loops.unrolling import write_out
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_WIDEST_EDGE = 8
_LIMITS = ("arith.minsi", "arith.maxsi")
_WRAPPING = (*_LIMITS, "arith.remsi")
# The predicates that hold where the first operand is the greater, and where it is the lesser.
_IF_GREATER, _IF_LESSER = ("sgt", "sge", "ne"), ("slt", "sle", "ne")


def _is_signed_test(op: Op) -> bool:
    return op.name == "arith.cmpi" and op.attrs["predicate"] in ("eq", *_IF_GREATER, *_IF_LESSER)


def _subscript_parts(loop: Op) -> set[Value]:
    parts: set[Value] = set()
    for op in reversed(list(walk(loop.body.ops))):
        if op.name == "hlfir.designate":
            parts.update(op.operands[1::3])
        elif op.name in PURE and not parts.isdisjoint(op.results):
            parts.update(op.operands)
    return parts


def _anchored(value: Value) -> tuple[Value | None, int]:
    """As something plus a constant. Two loads of a variable are likely to give the same."""
    rest, offset = split_offset(value)
    number = constant_of(rest)
    if number is not None:
        return None, number + offset
    is_loaded = rest.op is not None and rest.op.name == "fir.load"
    return rest.op.operands[0] if rest.op and is_loaded else rest, offset


class _Edge(NamedTuple):
    op: Op
    moving: Value  # the operand that steps with the index
    fixed: Value
    is_low: bool  # the interior is above it


class _Edges:
    """The operations that behave in one way throughout the interior."""

    def __init__(self, loop: Op) -> None:
        self.loop, self.index = loop, loop.body.args[0]
        self._own = set(walk(loop.body.ops))
        self._subscripts = _subscript_parts(loop)
        self.found: dict[Op, _Edge] = {}
        for op in walk(loop.body.ops):
            if edge := self._edge_at(op):
                self.found[op] = edge

    def _edge_at(self, op: Op) -> _Edge | None:
        is_test = _is_signed_test(op)
        if not is_test and (op.name not in _WRAPPING or op.result not in self._subscripts):
            return None
        moving, fixed = op.operands[::-1] if self._is_fixed(op.operands[0]) else op.operands
        if not self._steps_by_one(moving) or not self._is_fixed(fixed):
            return None
        if op.name == "arith.remsi":
            is_period = fixed is op.operands[1] and self._is_about_the_length(fixed)
            return _Edge(op, moving, fixed, False) if is_period else None
        is_low = self._is_near_start(moving, fixed) if is_test else op.name == "arith.maxsi"
        return None if is_low is None else _Edge(op, moving, fixed, is_low)

    def _steps_by_one(self, value: Value) -> bool:
        """Whether it is the index plus what the loop does not compute, with no wrapping."""
        op = value.op
        if op is None or op not in self._own:
            return value is self.index
        if op.name in _LIMITS:
            return op in self.found
        if op.attrs or not value.type.is_integer or value.type.bits > 64:
            return False
        first, *others = op.operands
        if op.name == "fir.convert":
            return value.type.bits > first.type.bits and self._steps_by_one(first)
        if op.name == "arith.addi" and self._is_fixed(first):
            return self._steps_by_one(others[0])
        is_shift = op.name in ("arith.addi", "arith.subi") and self._is_fixed(others[0])
        return is_shift and self._steps_by_one(first)

    def _is_fixed(self, value: Value) -> bool:
        return value.op not in self._own and value is not self.index

    def _is_about_the_length(self, period: Value) -> bool:
        """With many periods to a loop, the interior would be a small part of it."""
        (anchor, at), (end_anchor, end_at) = _anchored(period), _anchored(self.loop.operands[1])
        return anchor is end_anchor and at >= end_at - _WIDEST_EDGE

    def _is_near_start(self, moving: Value, fixed: Value) -> bool | None:
        """False if the two meet near the loop's end, and None if that may be anywhere."""
        (index, shift), (anchor, at) = (_anchored(v) for v in (moving, fixed))
        for is_low, end in zip((True, False), self.loop.operands, strict=False):
            end_anchor, end_at = _anchored(end)
            is_near = anchor is end_anchor and abs(at - shift - end_at) <= _WIDEST_EDGE
            if is_near and index is self.index:
                return is_low
        return None


class _Interior:
    """Narrows a range of indices, and notes what then stands for each operation at an edge."""

    def __init__(self, b: Builder, loop: Op, start: Value, stop: Value) -> None:
        self.b, self.loop, self.start, self.stop = b, loop, start, stop
        self.first, self.last = self.start, self.stop
        self.replaced: dict[Value, Value] = {}
        self._own = set(walk(loop.body.ops))

    def _at_start(self, value: Value) -> Value:
        """As an i64."""
        value = self.replaced.get(value, value)
        if value is self.loop.body.args[0]:
            return self.start
        if value.op is None or value.op not in self._own:
            return self.b.convert(value, I64)
        left, *right = map(self._at_start, value.op.operands)
        return self.b.binary(value.op.name, left, right[0]) if right else left

    def _keep_within(self, moving: Value, least: Value | None, most: Value | None) -> None:
        b = self.b
        shift = b.sub(self.start, self._at_start(moving))
        if least is not None:
            self.first = b.max(self.first, b.add(least, shift))
        if most is not None:
            self.last = b.min(self.last, b.add(most, shift))

    def settle_test(self, edge: _Edge) -> None:
        test, moving, fixed, is_low = edge
        limit = self.b.add(self._at_start(fixed), 1 if is_low else -1)
        self._keep_within(moving, *((limit, None) if is_low else (None, limit)))
        holding = _IF_GREATER if is_low == (moving is test.operands[0]) else _IF_LESSER
        self.replaced[test.result] = TRUE if test.attrs["predicate"] in holding else FALSE

    def settle_limit(self, edge: _Edge) -> None:
        limit = self._at_start(edge.fixed)
        self._keep_within(edge.moving, *((limit, None) if edge.is_low else (None, limit)))
        self.replaced[edge.op.result] = self.replaced.get(edge.moving, edge.moving)

    def settle_remainder(self, edge: _Edge) -> None:
        """Within the period that the middle iteration is in; both operands are then positive."""
        op, moving, fixed, _ = edge
        b = self.b
        period = b.max(self._at_start(fixed), 1)
        middle = b.add(self._at_start(moving), b.div(b.sub(self.stop, self.start), 2))
        passed = b.mul(b.div(b.max(middle, 0), period), period)
        self._keep_within(moving, b.add(passed, 1), b.add(passed, b.sub(period, 1)))
        op.become(arith.SubI).operands = [moving, b.convert(passed, moving.type)]
        for test in self._signs_tested(op.result, fixed):
            self.replaced[test.result] = TRUE if test.attrs["predicate"] in _IF_GREATER else FALSE

    def _signs_tested(self, *positive: Value) -> list[Op]:
        """MODULO corrects a remainder by these."""
        used = (value.op for op in self._own for value in op.operands if value.op is not None)
        return [
            op
            for op in used
            if _is_signed_test(op)
            and op.operands[0] in positive
            and constant_of(op.operands[1]) == 0
        ]


_SETTLERS = {
    "arith.cmpi": _Interior.settle_test,
    "arith.minsi": _Interior.settle_limit,
    "arith.maxsi": _Interior.settle_limit,
    "arith.remsi": _Interior.settle_remainder,
}


def _interior(interior: _Interior, edges: _Edges) -> tuple[Value, Value]:
    """Rewrites the loop's body for the interior, and gives that range, which may be empty."""
    b = interior.b
    for edge in edges.found.values():
        _SETTLERS[edge.op.name](interior, edge)
    substitute(edges.loop.body.ops, interior.replaced)
    first = b.min(interior.first, b.add(interior.stop, 1))
    return first, b.max(interior.last, b.sub(first, 1))


def _peel(function: Op, loop: Op, b: Builder) -> bool:
    has_edges = (op.name in (*_WRAPPING, "arith.cmpi") for op in walk(loop.body.ops))
    if not is_plain_innermost(loop) or not any(has_edges):
        return False
    (inside,) = clone([loop], {})
    write_out(inside.body, lambda _: True)
    invariants = Invariants(inside, function).take_from(inside)
    edges = _Edges(inside)
    if not edges.found:
        return False

    def find_interior(start: Value, stop: Value) -> tuple[Value, Value]:
        b.ops += invariants
        return _interior(_Interior(b, inside, start, stop), edges)

    split_in_three(b, loop, find_interior, middle=[inside], sides=[loop])
    return True


def peel_edges(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    split_loops(module, options, _peel)
