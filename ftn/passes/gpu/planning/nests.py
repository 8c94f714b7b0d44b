"""Merges a gang loop with the parallel loops that are tightly nested in it.

The result suits only a kernel in which each thread is a gang: the inner loops lose their levels,
and what stood between the loops is repeated in every iteration.
"""

from ftn.ir.core import Op, Region, Value, clone, walk
from ftn.ir.dialects import par
from ftn.ir.effects import (
    DIVISIONS,
    PURE,
    STORES,
    Place,
    is_local,
    root_of,
)
from ftn.passes.gpu.accesses import is_unchanged, places_written

_LARGEST_SLOT = 256


def _invariant(value: Value, inside: set[Value], written: set[Place], ops: dict[Op, None]) -> bool:
    """If so, `ops` gains those that compute it."""
    op = value.op
    if value not in inside or op in ops:
        return True
    if op is None or op.name == "hlfir.designate":
        return False
    if not (op.name in PURE | DIVISIONS or (op.name == "fir.load" and is_unchanged(op, written))):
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
        if op.name in STORES:
            root = root_of(op.operands[1])
            if not is_local(root) or root in accumulators or root in read:
                return False
            stored.add(root)
        elif op.name == "fir.load":
            root = root_of(op.operands[0])
            if not is_unchanged(op, written):
                return False
            read |= {root} - stored
        elif op.name == "fir.alloca":
            if op.attrs.get("size", 0) > _LARGEST_SLOT:
                return False
        elif op.name not in PURE | DIVISIONS:
            return False
    return True


def _absorb(loop: Op, body: Region, before: list[Op], hoisted: list[Op]) -> Region | None:
    """Take in the loop at the end of `body`, and give that loop's body."""
    scope = body.ops[-1] if body.ops else loop
    if scope.name != "par.scope" or not scope.attrs.get("members"):
        return None
    ops = scope.body.ops
    position = next((i for i, op in enumerate(ops) if op.name == "par.loop"), None)
    if position is None or "dimension" in ops[position].attrs:
        return None
    inner, after = ops[position], ops[position + 1 :]
    if any(op.name not in ("fir.load", "par.reduce") for op in after):
        return None
    accumulators = {root_of(op.operands[0]) for op in after if op.name == "par.reduce"}
    written = places_written(inner.body.ops)
    before += body.ops[:-1]
    if not all(map(is_local, accumulators)) or not _is_repeatable(before, written, accumulators):
        return None
    if any(op.name == "fir.allocmem" or op.regions for op in ops[:position]):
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
    for op in (scope, *after):
        op.attrs.pop("levels", None)
        op.attrs.pop("members", None)
    before += [op for op in ops[:position] if op.name not in STORES]
    return inner.body


def merge(region: Region, loop: Op) -> None:
    """`loop` stands somewhere in the region."""
    hoisted: list[Op] = []
    before: list[Op] = []
    body: Region | None = loop.body
    while body is not None:
        body = _absorb(loop, body, before, hoisted)
    for each in (region, *(nested for op in walk(region.ops) for nested in op.regions)):
        if loop in each.ops:
            position = each.ops.index(loop)
            each.ops[position:position] = hoisted
