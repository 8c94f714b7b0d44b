"""`sink-into-selections`: computes only the operand that a selection chooses.

    y = merge(1/x, 0.0, x /= 0)      =>      where (x /= 0)
                                               y = 1/x
                                             elsewhere
                                               y = 0

Lowering spells MERGE, DIM, MODULO and others with `arith.select`, whose operands are both computed.
An operation moves into a branch if it is pure and nothing but that operand uses it. Loads stay
where they are, so the loop still vectorizes without masked loads.
"""

from collections import Counter

from ftn.ir.core import Mark, Op, Region, Value, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import is_pure_call
from ftn.passes.floating_point.operations import kind_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _is_pure(op: Op) -> bool:
    """An integer division counts, since running it less often is safe."""
    if isinstance(op, fir.If):
        return all(_is_pure(inner) for region in op.regions for inner in region.ops)
    return isinstance(op, arith.Pure | fir.Result) or is_pure_call(op)


def _exclusive_operations(value: Value, positions: dict[Op, int], uses: Counter[Value]) -> list[Op]:
    """Those that serve only to compute one use of `value`, if any of them can raise a flag."""
    found: list[Op] = []
    seen: Counter[Value] = Counter()
    pending = [value]
    while pending:
        value = pending.pop()
        seen[value] += 1
        op = value.op
        is_exclusive = seen[value] == uses[value] and op is not None and op in positions
        if op is not None and is_exclusive and len(op.results) == 1 and _is_pure(op):
            found.append(op)
            pending += [operand for inner in walk([op]) for operand in inner.operands]
    return sorted(found, key=positions.__getitem__) if any(map(kind_of, walk(found))) else []


def _sink(region: Region, uses: Counter[Value]) -> None:
    positions: dict[Op, int] = {}  # of the operations that stay, since the last label
    moved: set[Op] = set()
    for position, op in enumerate(region.ops):
        for nested in op.regions:
            _sink(nested, uses)
        if isinstance(op, Mark):
            positions = {}
        elif isinstance(op, arith.Select):
            condition, *choices = op.operands
            arms = [_exclusive_operations(choice, positions, uses) for choice in choices]
            if any(arms):
                op.become(fir.If).operands = [condition]
                op.regions = [
                    Region((), [*arm, fir.Result(op.loc, [choice])])
                    for arm, choice in zip(arms, choices, strict=True)
                ]
                moved.update(*arms)
                for sunk in (*arms[0], *arms[1]):
                    del positions[sunk]
        positions[op] = position
    if moved:
        region.ops = [op for op in region.ops if op not in moved]


def sink_into_selections(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        ops = list(walk(function.body.ops))
        if arith.Select in map(type, ops):
            _sink(function.body, Counter([operand for op in ops for operand in op.operands]))
