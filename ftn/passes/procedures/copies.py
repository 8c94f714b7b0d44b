"""Private copies of a procedure, for passes that change it for some of its callers."""

from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import clone_region, walk
from ftn.ir.dialects.func import Function

LARGEST_COPIED = 3000  # operations
MOST_COPIES = 3  # of one procedure, by one pass

_KEPT = (
    "source_name",
    "result_type",
    "dummies",
    "target_classes",
    "dereferenceable",
    "chain",
    "inline",
)
_ORDINARY = {"sym_name", "linkage", *_KEPT}
_FINAL = ("public", "internal", "available")  # the linker will not choose another definition


def can_copy(function: Function, largest: int) -> bool:
    """`largest` counts operations. An attribute that is not known to be safe forbids it."""
    # A copy is compiled for a device if what calls it is, so it needs no such mark of its own.
    attributes = function.attrs.keys() - ({"device"} if function.device == "implicit" else set())
    is_ordinary = attributes <= _ORDINARY and function.linkage in _FINAL
    return is_ordinary and next(islice(walk(function.body.ops), largest, None), None) is None


def private_copy(b: Builder, function: Function, name: str) -> Function:
    b.loc = function.loc
    kept = {key: value for key, value in function.attrs.items() if key in _KEPT}
    copy = Function(b.loc, [], (), [clone_region(function.body)], sym_name=name, **kept)
    copy.linkage = "internal"
    b.module.body.ops.append(copy)
    return copy
