"""Collapses a gang loop with the parallel loops that are tightly nested in it, and puts first in
the threads' order the index whose accesses coalesce best.

    !$acc loop gang                        !$acc loop gang collapse(2)
    do i = 1, n                            do j = 1, m
      t = x(i)                               do i = 1, n
      !$acc loop vector             =>         t = x(i)
      do j = 1, m                              a(i, j) = t
        a(i, j) = t                          end do
      end do                               end do
    end do

It is legal if the program cannot tell how many gangs there are, the inner bounds do not vary, and
what stands between the loops may be repeated in each iteration.
"""

from ftn.ir.core import Op, Region, Value, clone, find, walk
from ftn.ir.dialects import arith, fir, hlfir, par
from ftn.ir.effects import (
    Place,
    is_local,
    root_of,
)
from ftn.passes.gpu.accesses import is_unchanged, places_written
from ftn.passes.gpu.planning import strides
from ftn.passes.gpu.planning.gangs import has_free_order
from ftn.passes.gpu.planning.levels import is_fork

_LARGEST_SLOT = 256


def _invariant(value: Value, inside: set[Value], written: set[Place], ops: dict[Op, None]) -> bool:
    """If so, `ops` gains those that compute it."""
    op = value.op
    if value not in inside or op in ops:
        return True
    if op is None or isinstance(op, hlfir.Designate):
        return False
    if not (isinstance(op, arith.Pure) or (isinstance(op, fir.Load) and is_unchanged(op, written))):
        return False
    if not all(_invariant(operand, inside, written, ops) for operand in op.operands):
        return False
    ops[op] = None
    return True


def _is_repeatable(ops: list[Op], written: set[Place], accumulators: set[Value]) -> bool:
    """Whether running these before each inner iteration does what running them once does."""
    read: set[Value] = set()
    stored: set[Value] = set()
    for op in ops:
        if isinstance(op, fir.Store):
            root = root_of(op.address)
            if not is_local(root) or root in accumulators or root in read:
                return False
            stored.add(root)
        elif isinstance(op, fir.Load):
            root = root_of(op.address)
            if not is_unchanged(op, written):
                return False
            read |= {root} - stored
        elif isinstance(op, fir.Alloca):
            if op.size > _LARGEST_SLOT:
                return False
        elif not isinstance(op, arith.Pure):
            return False
    return True


def _last_loop(body: Region) -> tuple[Op, int] | None:
    """The scope or fork that ends the body, and the position of the parallel loop in that."""
    last = body.ops[-1] if body.ops else None
    if isinstance(last, par.Loop) and last.any_order:
        last = body.ops[-1] = par.Scope(last.loc, [], (), [Region((), [last])])
    if last is None or not (isinstance(last, par.Scope) or is_fork(last)):
        return None
    for position, op in enumerate(last.body.ops):
        if isinstance(op, par.Loop):
            is_parallel = op.levels or op.any_order
            return (last, position) if is_parallel and has_free_order(op) else None
    return None


def _is_preparation(op: Op, siblings: list[Op]) -> bool:
    """Whether it only makes a private copy or computes a bound, as each thread does for itself."""
    if isinstance(op, fir.Store):
        return root_of(op.address).op in siblings
    return isinstance(op, arith.Pure | fir.Alloca | fir.Load)


def _absorb(loop: Op, body: Region, before: list[Op], hoisted: list[Op]) -> Region | None:
    """Take in the loop at the end of `body`, and give that loop's body."""
    found = _last_loop(body)
    if found is None:
        return None
    scope, position = found
    ops = scope.body.ops
    inner, after = ops[position], ops[position + 1 :]
    if any(not isinstance(op, fir.Load | par.Reduce | par.Barrier) for op in after):
        return None
    accumulators = {root_of(op.address) for op in after if isinstance(op, par.Reduce)}
    written = places_written(inner.body.ops)
    before += body.ops[:-1]
    if not all(map(is_local, accumulators)) or not _is_repeatable(before, written, accumulators):
        return None
    if not all(_is_preparation(op, ops[:position]) for op in ops[:position]):
        return None
    inside = {result for op in walk(loop.body.ops) for result in op.results}
    inside.update(loop.body.args)
    needed: dict[Op, None] = {}
    bounds, written = inner.operands[:-2], places_written(loop.body.ops)
    if not all(_invariant(bound, inside, written, needed) for bound in bounds):
        return None
    copies: dict[Value, Value] = {}
    hoisted += clone(list(needed), copies)
    loop.operands[-2:-2] = [copies.get(bound, bound) for bound in bounds]
    loop.body.args += inner.body.args
    inner.body.args = []
    ops[position] = par.Scope(inner.loc, [], (), inner.regions)
    scope.become(par.Scope).operands = []
    for op in find(par.Reduce, after):
        op.levels = ()
    before += [op for op in ops[:position] if not isinstance(op, fir.Store)]
    return inner.body


def collapse(region: Region, loop: Op) -> None:
    """`loop` stands somewhere in the region."""
    hoisted: list[Op] = []
    before: list[Op] = []
    is_asked = any(loop.result in op.operands for op in walk(region.ops))  # for a lastprivate
    body: Region | None = None if is_asked else loop.body
    while body is not None:
        body = _absorb(loop, body, before, hoisted)
    for each in (region, *(nested for op in walk(region.ops) for nested in op.regions)):
        if loop in each.ops:
            position = each.ops.index(loop)
            each.ops[position:position] = hoisted


def reorder(loop: Op) -> None:
    """Neighbouring threads differ in the last index."""
    body, indices = loop.body, loop.body.args
    wastes = {index: strides.waste(body, index) for index in indices if len(indices) > 1}
    if not wastes or wastes[indices[-1]] == min(wastes.values()):
        return
    ranges = {index: loop.operands[3 * n : 3 * n + 3] for n, index in enumerate(indices)}
    reaches = {x: sum(far for _, far in strides.distances(body, x, body)) for x in indices}
    body.args = sorted(indices, key=lambda index: (-wastes[index], -reaches[index]))
    loop.operands[:-2] = [bound for index in body.args for bound in ranges[index]]
