"""Dead code elimination: removes values that nothing uses, and stores that nothing reads."""

from collections.abc import Container

from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects import fir
from ftn.passes.analysis.value_numbering import is_function_of_operands


def _is_dead(op: Op, used: set[Value], unread: Container[Value]) -> bool:
    if not op.results:
        return isinstance(op, fir.Store) and op.address in unread and op.is_plain
    if op.results[0] in used:
        return False
    if isinstance(op, fir.Load):
        return op.is_plain
    return isinstance(op, fir.Alloca) or is_function_of_operands(op)


def _drop_results(condition: fir.If, used: set[Value]) -> None:
    wanted = [number for number, result in enumerate(condition.results) if result in used]
    condition.results = [condition.results[number] for number in wanted]
    for region in condition.regions:
        given = region.ops.pop()
        if wanted:
            given.operands = [given.operands[number] for number in wanted]
            region.ops.append(given)


def _sweep(region: Region, used: set[Value], unread: Container[Value]) -> None:
    kept = []
    for op in reversed(region.ops):
        if op.regions:
            if isinstance(op, fir.If) and not used.issuperset(op.results):
                _drop_results(op, used)
            for nested in op.regions:
                _sweep(nested, used, unread)
            is_structure = isinstance(op, (fir.If, fir.DoLoop)) and not op.results
            if is_structure and not any(nested.ops for nested in op.regions):
                continue
        elif _is_dead(op, used, unread):
            continue
        used.update(op.operands)
        kept.append(op)
    kept.reverse()
    region.ops = kept


def remove_dead_code(region: Region, unread: Container[Value] = ()) -> None:
    """Values, empty loops and conditions, and the stores to slots that are `unread`."""
    _sweep(region, set(), unread)


def note_reads(op: Op, unread: set[Value]) -> None:
    """Called on operations in order, this leaves the slots that are only stored to."""
    if isinstance(op, fir.Alloca):
        unread.add(op.results[0])
    else:
        unread.difference_update(op.operands[:1] if isinstance(op, fir.Store) else op.operands)
