"""Types as a debugger sees them. Lowering writes these, and code generation makes DWARF of them.

They are plain dictionaries, so that the IR prints and reads them like any other attribute. Sizes
and offsets are in bytes.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

AllocationState = Literal["allocated", "associated"]


class Number(TypedDict):
    form: Literal["number"]
    name: str
    encoding: str  # what follows `DW_ATE_`
    size: int


class Text(TypedDict):
    form: Literal["text"]
    size: int


class DescribedText(TypedDict):
    form: Literal["described text"]
    size_at: int  # the offset of the length in the descriptor


class Pointer(TypedDict):
    form: Literal["pointer"]
    of: "DebugType"


class Array(TypedDict):
    form: Literal["array"]
    of: "DebugType"
    bounds: Sequence[Sequence[int | None]]  # each dimension's lower bound and extent
    size: int


class DescribedArray(TypedDict):
    form: Literal["described array"]
    of: "DebugType"
    dimensions_at: Sequence[int]  # their offsets in the descriptor
    state: AllocationState


class StructureReference(TypedDict):
    """A derived type may contain pointers to itself, so it is defined apart, in the module."""

    form: Literal["structure"]
    key: str


DebugType = Number | Text | DescribedText | Pointer | Array | DescribedArray | StructureReference


class Member(TypedDict):
    """A component of a structure, or a variable in a global."""

    name: str
    offset: int
    type: DebugType


class Structure(TypedDict):
    name: str
    size: int
    members: Sequence[Member]
