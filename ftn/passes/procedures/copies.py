"""Private copies of a procedure, for passes that change it for some of its callers."""

from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import Op, clone_region, walk

_KEPT = ("source_name", "result", "dereferenceable", "chain", "inline")
_ORDINARY = {"sym_name", "linkage", *_KEPT}


def can_copy(function: Op, largest: int) -> bool:
    """`largest` counts operations."""
    attrs = function.attrs
    is_ordinary = attrs.keys() <= _ORDINARY and attrs.get("linkage") in ("public", "internal")
    return is_ordinary and next(islice(walk(function.body.ops), largest, None), None) is None


def private_copy(b: Builder, function: Op, name: str) -> Op:
    b.loc = function.loc
    kept = {key: function.attrs.get(key) for key in _KEPT}
    return b.symbol("func.func", name, clone_region(function.body), linkage="internal", **kept)
