"""Views a loop's body as runs: the stretches of code between the long loops in it."""

from collections.abc import Container

from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.types import Type
from ftn.passes.loops.analysis.invariants import is_long_loop
from ftn.passes.loops.analysis.nest import Access, Nest


def runs_of(region: Region) -> list[tuple[list[Op], Op | None]]:
    """Each run with the long loop that follows it."""
    runs: list[tuple[list[Op], Op | None]] = [([], None)]
    for op in region.ops:
        if is_long_loop(op):
            runs[-1:] = [(runs[-1][0], op), ([], None)]
        else:
            runs[-1][0].append(op)
    return runs


def _is_set_before_use(accesses: list[Access]) -> bool:
    return accesses[0].is_store and accesses[0].always


def scalars_to_expand(nest: Nest, expanded: Container[Value] = ()) -> dict[Value, Type] | None:
    """Those that carry a value from run to run, and so need a copy for each outer iteration.

    None if a dependence forbids doing a run for several outer iterations before the next run.
    The arrays at `expanded` have such copies already.
    """
    scalars: dict[Value, Type] = {}
    for place in nest.written:
        group = nest.touching(place)
        runs: dict[int, list[Access]] = {}
        for access in group:
            runs.setdefault(access.run, []).append(access)
        if len(runs) == 1 and not group[0].loops:
            continue
        if group[0].base in expanded or nest.is_sliced(group, nest.index):
            continue
        address = group[0].address
        types = {access.type for access in group}
        if nest.inputs(address) or len(types) > 1 or any(a.address is not address for a in group):
            return None
        if all(map(_is_set_before_use, runs.values())):
            continue
        setting = group[0].loops
        is_set_first = _is_set_before_use(group) and all(
            a.loops[: len(setting)] == setting for a in group
        )
        if not is_set_first or not _can_be_replaced(nest.loop, address, group):
            return None
        scalars[address] = types.pop()
    return scalars


def _can_be_replaced(loop: Op, address: Value, accesses: list[Access]) -> bool:
    """Not if the loop makes it, or reaches through it the rest of a structure or common block."""
    ops, maker = list(walk(loop.body.ops)), address.op
    is_made = maker is not None and maker.name != "fir.alloca" and maker in ops
    return not is_made and sum(op.operands.count(address) for op in ops) == len(accesses)
