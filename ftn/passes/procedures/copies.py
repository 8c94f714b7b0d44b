"""Private copies of a procedure, for passes that change it for some of its callers."""

from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import Op, clone_region, walk
from ftn.ir.dialects.func import Function

_KEPT = ("source_name", "result_type", "dereferenceable", "chain", "inline")
_ORDINARY = {"sym_name", "linkage", *_KEPT}


def can_copy(function: Op, largest: int) -> bool:
    """`largest` counts operations."""
    attrs = function.attrs
    is_ordinary = attrs.keys() <= _ORDINARY and attrs.get("linkage") in ("public", "internal")
    return is_ordinary and next(islice(walk(function.body.ops), largest, None), None) is None


def private_copy(b: Builder, function: Op, name: str) -> Function:
    b.loc = function.loc
    kept = {key: value for key, value in function.attrs.items() if key in _KEPT}
    copy = Function(b.loc, [], (), [clone_region(function.body)], sym_name=name, **kept)
    copy.linkage = "internal"
    b.module.body.ops.append(copy)
    return copy
