"""How the symbols of a module refer to one another."""

from collections.abc import Iterator

from ftn.ir.core import Address, Op, walk
from ftn.ir.dialects import fir


def mentions(op: Op) -> Iterator[str]:
    """The symbols that a function uses, or that a global's first value points to."""
    for piece in op.init if isinstance(op, fir.Global) else ():
        address = piece[0] if isinstance(piece, list) else piece
        if isinstance(address, Address):
            yield address.symbol
    for nested in walk([op]):
        for operand in nested.operands:
            if isinstance(operand, Address):
                yield operand.symbol
