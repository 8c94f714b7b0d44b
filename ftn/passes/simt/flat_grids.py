"""Whether a kernel knows its place along a grid's first dimension only as one number.

    i = (blockIdx%x - 1)*blockDim%x + threadIdx%x

Then the first thread of the next block cannot be told from one more thread of this block.
"""

from collections import Counter

from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.dialects import arith, fir, simt

# The coefficient of each product of factors. A factor is a register, or stands for any other value.
Polynomial = dict[tuple[str, ...], int]

_THREAD, _BLOCK, _SIZE = "tid", "ctaid", "ntid"
_MOST_TERMS = 16


def is_flat(body: Region) -> bool:
    known: dict[Value, Polynomial] = {}
    for op in walk(body.ops):
        found = _polynomial(op, known)
        if found is not None and len(found) <= _MOST_TERMS:
            known[op.result] = found
        elif not all(_is_of_position(known[each]) for each in op.operands if each in known):
            return False
    return True


def _polynomial(op: Op, known: dict[Value, Polynomial]) -> Polynomial | None:
    if isinstance(op, simt.Index):
        return {(op.register,): 1} if op.dimension == 1 else None
    if known.keys().isdisjoint(op.operands):
        return None
    if isinstance(op, fir.Convert):
        is_widening = op.result.type.is_integer and op.result.type.bits >= op.value.type.bits
        return known[op.value] if is_widening and not op.unsigned else None
    if not isinstance(op, arith.AddI | arith.SubI | arith.MulI):
        return None
    left, right = (known[each] if each in known else _opaque(each) for each in op.operands)
    total: Counter[tuple[str, ...]] = Counter()
    if isinstance(op, arith.MulI):
        for ours, factor in left.items():
            for theirs, other in right.items():
                total[tuple(sorted(ours + theirs))] += factor * other
    else:
        total.update(left)
        (total.subtract if isinstance(op, arith.SubI) else total.update)(right)
    return {term: factor for term, factor in total.items() if factor}


def _opaque(value: Value) -> Polynomial:
    number = constant_of(value)
    return {(str(id(value)),): 1} if number is None else {(): number}


def _is_of_position(polynomial: Polynomial) -> bool:
    """Whether each term with the thread has its twin with the block's start, and no more."""
    if any(term.count(_THREAD) + term.count(_BLOCK) > 1 for term in polynomial):
        return False
    twins = {
        tuple(sorted([*(each for each in term if each != _THREAD), _BLOCK, _SIZE])): factor
        for term, factor in polynomial.items()
        if _THREAD in term
    }
    return twins == {term: factor for term, factor in polynomial.items() if _BLOCK in term}
