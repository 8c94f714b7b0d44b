"""`optimize-loops`: offers each loop to each strategy in turn.

    do i = 1, n                    do j = 1, m
      do j = 1, m        =>          do i = 1, n
        a(i, j) = 0                    a(i, j) = 0

A strategy asks the cost model whether some transformations would pay, and if so applies them to a
draft. They check their own legality, and one that refuses leaves the loop as it was.
"""

from collections.abc import Callable
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, find
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.passes.analysis.cost import is_long_loop
from ftn.passes.loops.draft import Draft, IllegalError
from ftn.passes.loops.site import Site
from ftn.passes.loops.strategies import (
    advice,
    bandwidth,
    cycles,
    fusion,
    jamming,
    locality,
    ranges,
    recurrences,
    staging,
    strides,
    vectors,
)
from ftn.passes.loops.transformations.distribution import next_loop
from ftn.passes.scalar.cse import simplify
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_STACK_BYTES = 128 << 10  # that expanded scalars may add to one function's frame


class Offered(Enum):
    """Which loops a strategy sees. Short loops do not count, since LLVM unrolls them."""

    INNERMOST = auto()
    OUTER = auto()  # outermost first, until it takes one
    PAIRS = auto()  # each with the one that follows it, outermost first
    OUTER_AGAIN = auto()  # and then those inside what it made


class Strategy(NamedTuple):
    name: str
    aim: str  # completes "not ..." in --explain
    offered: Offered
    level: int  # of -O, from which it is used
    plan: Callable[[Site, fir.DoLoop], Draft | None]
    speculates_reals: bool = False


_INNERMOST, _OUTER, _PAIRS, _OUTER_AGAIN = Offered

STRATEGIES = [
    Strategy("version-steps", "versioned", _INNERMOST, 3, strides.version_for_unit_steps),
    Strategy("interchange", "moved inward", _OUTER, 2, locality.move_inward),
    Strategy("block-transposes", "blocked", _OUTER, 2, locality.block_transpose),
    Strategy("fuse", "fused with the next loop", _PAIRS, 3, fusion.fuse_with_next),
    Strategy("replace-scalars", "kept in registers", _INNERMOST, 3, recurrences.keep_in_registers),
    Strategy("unroll-and-jam", "unrolled and jammed", _OUTER_AGAIN, 3, jamming.jam),
    Strategy("reduce-extremes", "made a reduction", _INNERMOST, 3, vectors.reduce_extremes, True),
    Strategy("assume-numbers", "versioned", _INNERMOST, 3, vectors.assume_numbers, True),
    Strategy("skip-strips", "searched in strips", _INNERMOST, 3, vectors.search_in_strips, True),
    Strategy("peel-wrap-arounds", "peeled", _INNERMOST, 3, ranges.peel_wrap_arounds),
    Strategy("peel-edges", "peeled", _INNERMOST, 3, ranges.peel_edges),
    Strategy("segment", "split", _INNERMOST, 2, ranges.run_in_segments),
    Strategy("choose-elements", "", _INNERMOST, 3, vectors.avoid_gathers, True),
    Strategy("stage", "distributed", _INNERMOST, 3, staging.stage),
    Strategy("break-cycles", "distributed", _INNERMOST, 3, cycles.break_cycles),
    Strategy("convert-stores", "if-converted", _INNERMOST, 2, vectors.avoid_masked_stores),
    Strategy("unroll-short-loops", "", _INNERMOST, 2, advice.unroll_short_loops),
    Strategy("prove-independence", "", _INNERMOST, 2, advice.prove_independence),
    Strategy("version-strides", "versioned", _INNERMOST, 2, strides.version_for_unit_strides),
    Strategy("tune", "", _INNERMOST, 2, advice.tune),
    Strategy("pack-complex", "packed", _INNERMOST, 2, vectors.pack_complex),
    Strategy("stream-stores", "streamed", _INNERMOST, 3, bandwidth.stream_stores),
]


def _is_used(strategy: Strategy, options: Options) -> bool:
    if options.opt_level < strategy.level or strategy.name in options.disabled_passes:
        return False
    return options.may_speculate_reals or not strategy.speculates_reals


class _Planner:
    def __init__(self, site: Site, diagnostics: Diagnostics) -> None:
        self.site, self.diagnostics = site, diagnostics
        self.stack_left = _STACK_BYTES
        self.changes = 0
        self._holds_loops: dict[Op, bool] = {}

    def holds_loops(self, op: Op) -> bool:
        if op not in self._holds_loops:
            inner = (each for region in op.regions for each in region.ops if each.regions)
            self._holds_loops[op] = any(
                is_long_loop(each) or self.holds_loops(each) for each in inner
            )
        return self._holds_loops[op]

    def attempt(self, strategy: Strategy, loop: fir.DoLoop) -> Region | None:
        offered = [loop, self.site.following] if strategy.offered is _PAIRS else [loop]
        if any(each.is_advised for each in find(fir.DoLoop, filter(None, offered))):
            return None
        try:
            draft = strategy.plan(self.site, loop)
        except IllegalError as error:
            self.diagnostics.remark(loop.loc, f"not {strategy.aim}, because {error}")
            return None
        if draft is None or draft.stack_bytes > self.stack_left:
            return None
        self.stack_left -= draft.stack_bytes
        self.changes += 1
        self.diagnostics.remark(loop.loc, draft.summary)
        return draft.finish()

    def visit_pairs(self, strategy: Strategy, region: Region) -> None:
        """What lies between two loops moves above both. The result may take in the next one too."""
        ops, position, changes = region.ops, 0, self.changes
        while position < len(ops):
            op, position = ops[position], position + 1
            if not isinstance(op, fir.DoLoop) or not is_long_loop(op):
                continue
            if isinstance(
                next((o for o in islice(ops, position, None) if not o.results), None), fir.DoLoop
            ):
                self.site.following = second = next_loop(ops, position - 1, self.site.nest(op))
                if second is not None and (fused := self.attempt(strategy, op)):
                    stop = ops.index(second, position)
                    ops[position - 1 : stop + 1] = [*ops[position:stop], *fused.ops]
                    position -= 1
        for op in ops:
            for nested in op.regions if self.holds_loops(op) else ():
                self.visit_pairs(strategy, nested)
            if self.changes != changes and isinstance(op, fir.DoLoop):
                self.site.nests.pop(op, None)

    def visit(self, strategy: Strategy, region: Region, is_offered: bool = True) -> None:
        ops: list[Op] = []
        for op in region.ops:
            if not op.regions:
                ops.append(op)
                continue
            is_outer, changes, replacement = self.holds_loops(op), self.changes, None
            is_wanted = is_offered and is_outer != (strategy.offered is _INNERMOST)
            if is_wanted and isinstance(op, fir.DoLoop) and is_long_loop(op) and not op.fallback:
                replacement = self.attempt(strategy, op)
            if replacement is not None:
                if strategy.offered is _OUTER_AGAIN:
                    self.visit(strategy, replacement, is_offered=False)
                ops += replacement.ops
                continue
            for nested in op.regions if is_outer else ():
                self.visit(strategy, nested, is_offered or isinstance(op, fir.DoLoop))
            if self.changes != changes and isinstance(op, fir.DoLoop):
                self.site.nests.pop(op, None)
            ops.append(op)
        region.ops = ops


def optimize_loops(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    strategies = [strategy for strategy in STRATEGIES if _is_used(strategy, options)]
    for op in find(arith.IntegerBinary, module.body.ops) if options.wrapping_integers else ():
        op.wraps = True  # or the analyses would take overflow to be undefined
    for function in functions_of(module):
        planner = _Planner(Site(function, options, b), diagnostics)
        for strategy in strategies if planner.holds_loops(function) else ():
            visit = planner.visit_pairs if strategy.offered is _PAIRS else planner.visit
            visit(strategy, function.body)
        if planner.changes:
            simplify(function.body, b)
