"""`jam-transposes`: computes several columns at once where an array operation crosses a matrix.

Each cache line of the transposed matrix is then used whole, and fetched once.
"""

from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Op, Region, clone, constant_of, walk
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_COLUMNS = 8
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


def _jam(elemental: Op, b: Builder) -> None:
    (rows, columns), body = elemental.operands, elemental.body
    grouped, last_row = b.and_(columns, -_COLUMNS), b.sub(rows, 1)
    for first, end, width in ((ZERO, grouped, _COLUMNS), (grouped, columns, 1)):
        with b.loop(first, b.sub(end, 1), width) as column:
            group = [b.add(column, offset) for offset in range(width)]
            with b.loop(0, last_row) as row:
                for each in group:
                    b.ops += clone(body.ops, dict(zip(body.args, (row, each), strict=True)))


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
    for function in module.body.ops:
        if function.name == "func.func":
            _visit(function.body, b)
