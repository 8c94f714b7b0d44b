"""A strategy for a loop that LLVM cannot vectorize because a dependence leads backward in its body.

This is Allen and Kennedy's method. The operations are sorted so that dependences lead forward, and
those on a cycle, which must stay scalar, go in loops of their own.
"""

from ftn.ir.core import Op, Region, free_values
from ftn.ir.dialects import fir
from ftn.passes.analysis import cost
from ftn.passes.analysis.dependence import (
    SAME,
    Distance,
    carried,
    conflicts,
    exact_distance,
    may_meet,
)
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_plain
from ftn.passes.loops.transformations.distribution import distribute, reorder
from ftn.passes.loops.transformations.expansion import privatize
from ftn.passes.loops.transformations.tiling import strip_mine

_LARGEST_BODY = 200  # operations
_STRIP = 256  # iterations, for which all that the stages share stays in the first cache
_WITHIN_A_VECTOR = Distance(1, 15)
_WORTH_DISTRIBUTING = 1.5  # times as fast


def _is_blocked(nest: Nest) -> bool:
    """Whether a near dependence leads backward, and none is in doubt; LLVM tests for those."""
    is_blocked = False
    for source, sink in carried(nest, _WITHIN_A_VECTOR):
        if not nest.inputs(source.op.address) and source.op.address is sink.op.address:
            continue  # a scalar, which LLVM sees as a reduction or a recurrence
        if exact_distance(nest, source, sink) is None:
            return False
        is_blocked |= sink.position < source.position or (source.is_store and not sink.is_store)
    return is_blocked


class _Graph:
    """The dependence graph of a body's operations. A set of them has a bit for each."""

    def __init__(self, nest: Nest) -> None:
        self.ops = nest.loop.body.ops
        number = {op: n for n, op in enumerate(self.ops)}
        self.before = [0] * len(self.ops)
        # A vector that loads what a vector store has just partly written must wait for the cache.
        self.stalls: set[tuple[int, int]] = set()
        for op in self.ops:
            for value in free_values(Region(ops=[op])):
                self.before[number[op]] |= 1 << number[value.op] if value.op in number else 0
        for a, b in (pair for group in nest.groups for pair in conflicts(group)):
            if a.position < b.position and a.statement is not b.statement:
                self.before[number[b.statement]] |= (
                    may_meet(nest, a, b, SAME) << number[a.statement]
                )
        for a, b in carried(nest):
            if a.statement is not b.statement or b.position < a.position:
                self.before[number[b.statement]] |= 1 << number[a.statement]
            if a.is_store and not b.is_store:
                self.stalls.add((number[a.statement], number[b.statement]))
        self.ancestors = list(self.before)
        for middle in range(len(self.ops)):
            through = self.ancestors[middle]
            self.ancestors = [a | through if a >> middle & 1 else a for a in self.ancestors]

    def is_cyclic(self, node: int) -> bool:
        return bool(self.ancestors[node] >> node & 1)

    def sorted(self) -> list[int]:
        """Each after its ancestors, apart from those on a cycle with it, which keep their order."""
        order: dict[int, None] = {}

        def visit(node: int) -> None:
            reach = self.ancestors[node] | 1 << node
            members = [n for n in range(len(self.ops)) if reach >> n & 1 and n not in order]
            cycle = [n for n in members if n == node or self.ancestors[n] >> node & 1]
            for other in members:
                if other not in cycle and other not in order:
                    visit(other)
            order.update(dict.fromkeys(cycle))

        for node in range(len(self.ops)):
            if node not in order:
                visit(node)
        return list(order)

    def stages(self, order: list[int]) -> dict[int, int]:
        """Numbers the loop that each goes in. Even ones are vectorized, and odd ones are not."""
        stages: dict[int, int] = {}
        for node in order:
            cycle = [n for n in order if self.is_cyclic(node) and self.are_on_a_cycle(n, node)] or [
                node
            ]
            earlier = [(n, m) for m in cycle for n in stages if self.before[m] >> n & 1]
            waits = (stages[n] + ((n, m) in self.stalls and n not in cycle) for n, m in earlier)
            stage = max(waits, default=0)
            stages[node] = stage + (stage % 2 != self.is_cyclic(node))
        for node in reversed(order):  # a value is best computed in the loop that first uses it
            users = [stages[n] for n in order if self.before[n] >> node & 1]
            is_free = self.ops[node].results and not self.is_cyclic(node)
            if is_free and users and min(users) % 2 == 0:
                stages[node] = min(users)
        return stages

    def are_on_a_cycle(self, one: int, other: int) -> bool:
        return bool(self.ancestors[one] >> other & self.ancestors[other] >> one & 1)


def _pays(site: Site, nest: Nest, scalar: list[Op]) -> bool:
    work, waiting = cost.work_time(nest), cost.recurrence_time(nest)
    scalar_work = sum(cost.time_of(op).occupancy for op in scalar)
    lanes = site.machine.vector_bytes // 8
    after = max(waiting, scalar_work + 1) + (work - scalar_work + 1) / lanes
    return max(waiting, work) >= _WORTH_DISTRIBUTING * after


def break_cycles(site: Site, loop: fir.DoLoop) -> Draft | None:
    nest = site.nest(loop)
    is_open = not (loop.scalar or loop.independent) and len(nest.loops) == 1
    if not is_open or len(nest.around) > _LARGEST_BODY or not is_plain(nest, (1, -1)):
        return None
    if not _is_blocked(nest):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    privatize(draft, loop)
    nest = draft.nest(loop)
    graph = _Graph(nest)
    order = graph.sorted()
    stages = {graph.ops[node]: stage for node, stage in graph.stages(order).items()}
    scalar = [op for op, stage in stages.items() if stage % 2]
    if scalar and not _pays(site, nest, scalar):
        return None
    ops = sorted((graph.ops[node] for node in order), key=stages.__getitem__)
    pinned = [op for op in ops if not (cost.is_cheap(nest, op) or isinstance(op, fir.Alloca))]
    reorder(draft, loop, ops)
    draft.summary = "its statements are reordered, so that it can be vectorized"
    if len(numbers := dict.fromkeys(stages[op] for op in pinned)) > 1:
        strip_mine(draft, loop, _STRIP)
        distribute(draft, loop, [[op for op in pinned if stages[op] == n] for n in numbers])
        draft.summary = f"distributed into {len(numbers)} loops, so that it can be vectorized"
    return draft
