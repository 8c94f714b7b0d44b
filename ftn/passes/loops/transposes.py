"""`jam-transposes`: computes a block of elements at once where an array operation crosses a matrix.

Each cache line of the transposed matrix is then used whole, and fetched once.
"""

from itertools import product

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Op, Region, Value, clone, constant_of, walk
from ftn.ir.dialects.func import functions_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

Span = tuple[Value, Value, int]  # the first index, one past the last, and the step

# Rows and columns of a block. The body is copied for each element, so a long one gets fewer.
_SHORT_BODY, _LARGE_BLOCK, _SMALL_BLOCK = 20, (4, 8), (1, 4)
_LARGEST_BODY = 80  # a longer one is limited by its arithmetic
_SMALL = 64  # a matrix with an extent this short stays in the cache anyway


def _crosses_a_matrix(elemental: Op) -> bool:
    """Whether it reaches some array by its two indices the other way round."""
    if len(elemental.operands) != 2:
        return False
    if any((constant_of(extent) or _SMALL + 1) <= _SMALL for extent in elemental.operands):
        return False
    swapped = elemental.body.args[::-1]
    body = list(walk(elemental.body.ops))
    designates = [op for op in body if op.name == "hlfir.designate"]
    return len(body) <= _LARGEST_BODY and any(op.operands[1::3] == swapped for op in designates)


def _cover(body: Region, rows: Span, columns: Span, b: Builder) -> None:
    (top, bottom, height), (left, right, width) = rows, columns
    last_row = b.sub(bottom, 1)
    with b.loop(left, b.sub(right, 1), width) as column, b.loop(top, last_row, height) as row:
        for across, down in product(range(width), range(height)):
            indices = b.add(row, down), b.add(column, across)
            b.ops += clone(body.ops, dict(zip(body.args, indices, strict=True)))


def _jam(elemental: Op, b: Builder) -> None:
    """The whole blocks, then the rows below them, then the columns to their right."""
    (rows, columns), body = elemental.operands, elemental.body
    height, width = _LARGE_BLOCK if len(list(walk(body.ops))) <= _SHORT_BODY else _SMALL_BLOCK
    bottom, right = b.and_(rows, -height), b.and_(columns, -width)
    _cover(body, (ZERO, bottom, height), (ZERO, right, width), b)
    if height > 1:
        _cover(body, (bottom, rows, 1), (ZERO, right, 1), b)
    _cover(body, (ZERO, rows, 1), (right, columns, 1), b)


def _visit(region: Region, b: Builder) -> None:
    original = region.ops
    region.ops = []
    for op in original:
        if op.name == "hlfir.elemental" and _crosses_a_matrix(op):
            b.ops, b.loc = region.ops, op.loc
            _jam(op, b)
            continue
        for nested in op.regions:
            _visit(nested, b)
        region.ops.append(op)


def jam_transposes(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        _visit(function.body, b)
