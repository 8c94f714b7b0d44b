"""Constant folding: the value of an expression, exactly as its kind holds it."""

from ftn.semantics.fold.constants import as_constant, convert, elements
from ftn.semantics.fold.reals import literal, round_real
from ftn.semantics.fold.storage import from_bytes, to_bytes

__all__ = [
    "as_constant",
    "convert",
    "elements",
    "from_bytes",
    "literal",
    "round_real",
    "to_bytes",
]
