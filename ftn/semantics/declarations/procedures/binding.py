"""What C must be able to pass to a BIND(C) procedure, and take from it."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.tree import Length, Variable


def dummy_faults(dummy: Variable) -> Iterator[str]:
    if dummy.type.polymorphic:
        yield "cannot be polymorphic"
    length = dummy.type.length
    is_string = length is not None and tree.constant_length(dummy.type) != 1
    if dummy.value and (is_string or dummy.array):
        yield "cannot be an array or a string with VALUE"
    if dummy.value and dummy.optional:
        yield "cannot be both OPTIONAL and VALUE"
    if dummy.pointer and dummy.contiguous:
        yield "cannot be a CONTIGUOUS pointer"


def is_long_string(dummy: Variable) -> bool:
    """Whether it has a length that C neither knows of nor passes."""
    has_descriptor = tree.is_described(dummy) or dummy.allocatable or dummy.pointer
    has_length = dummy.type.length not in (None, Length.ASSUMED)
    return has_length and not has_descriptor and tree.constant_length(dummy.type) != 1


def result_faults(result: Variable) -> Iterator[str]:
    if result.array:
        yield "cannot be an array"
    if result.type.length and tree.constant_length(result.type) != 1:
        yield "must have the length 1"
    if result.allocatable or result.type.polymorphic:
        yield "cannot be allocatable or polymorphic"
