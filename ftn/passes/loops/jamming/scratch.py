"""Local arrays that each iteration of an outer loop fills before it reads them.

Which elements it has filled depends on the bounds, so that part is tested when the program runs.
"""

from itertools import groupby

from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import Op, Value, constant_of, walk
from ftn.ir.effects import is_local
from ftn.ir.types import I64
from ftn.passes.loops.analysis.nest import Access, Nest, split_offset
from ftn.passes.loops.lanes import values_at

Span = tuple[Value, Value]  # the lowest and the highest subscript


def _is_steady(nest: Nest, access: Access, inside: set[Op]) -> bool:
    """Whether it reaches the same elements in every outer iteration, with no gap between them."""
    rest, _ = split_offset(access.subscripts[0].value)
    if access.loops and rest is access.loops[0].body.args[0]:
        return True
    return not nest.inputs(rest) and (rest.op not in inside or rest.op in nest.loop.body.ops)


def scratch_arrays(nest: Nest) -> dict[Value, list[Access]]:
    """The accesses to each, by its storage. The inner loops must be alike in every iteration."""
    inside = set(walk(nest.loop.body.ops))
    found = {}
    for group in map(nest.touching, nest.written):
        base, first = group[0].base, group[0]
        if not is_local(base) or base.op in inside or not (first.is_store and first.always):
            continue
        addresses = {access.address.op for access in group}
        layouts = {
            (a.base, a.type, *(nest.signature(part) for s in a.subscripts for part in s[1:]))
            for a in group
        }
        is_plain = len(first.subscripts) == len(layouts) == 1 and all(
            op and op in inside and op.operands[0] is base and not op.attrs for op in addresses
        )
        is_alone = all(op in addresses for op in inside if base in op.operands)
        is_fixed = is_plain and not any(map(nest.inputs, first.subscripts[0][1:]))
        if is_fixed and is_alone and all(_is_steady(nest, access, inside) for access in group):
            found[base] = group
    return found


def _span(b: Builder, loop: Op, access: Access) -> Span:
    rest, offset = split_offset(access.subscripts[0].value)
    ends = [rest, rest]
    if access.loops and rest is (inner := access.loops[0]).body.args[0]:
        ends = inner.operands[:2] if constant_of(inner.operands[2]) == 1 else inner.operands[1::-1]
    low, high = (b.convert(end, I64) for end in values_at(b, loop, ends, loop.operands[0]))
    return b.add(low, offset), b.add(high, offset)


def is_filled_first(b: Builder, loop: Op, accesses: list[Access]) -> Value:
    """Whether what is read lies in the one stretch that earlier runs of the iteration have stored.

    The outer loop must have an iteration.
    """
    holds: Value = TRUE
    filled: Span | None = None
    for _, run in groupby(accesses, key=lambda access: access.run):
        before = filled
        for access in run:
            low, high = _span(b, loop, access)
            known = before if access.loops else filled
            if access.is_store and access.always:
                tests = [(low, high)]
                if access.loops:  # a loop that does not run stores nothing
                    start, stop, step = values_at(
                        b, loop, access.loops[0].operands, loop.operands[0]
                    )
                    tests = [(start, stop) if constant_of(step) == 1 else (stop, start)]
                if filled is not None:
                    tests += [(low, b.add(filled[1], 1)), (b.sub(filled[0], 1), high)]
                    low, high = b.min(low, filled[0]), b.max(high, filled[1])
                filled = low, high
            elif known is None:
                return FALSE
            else:
                tests = [(known[0], low), (high, known[1])]
            for lesser, greater in tests:
                holds = b.and_(holds, b.compare("<=", lesser, greater))
    return holds
