"""What a library offers, as plain data: its build writes this, and loading reads it.

An `Export` is a position in the library's table of addresses.
"""

from __future__ import annotations

import io
import pickle
from typing import Any, Literal, NamedTuple

Export = int

# The categories, which are the low byte of a type code.
INTEGER, LOGICAL, REAL, COMPLEX, CHARACTER, DERIVED, ANY, PROCEDURE = range(1, 9)


class Element(NamedTuple):
    """A Fortran type."""

    spelling: str
    category: int
    kind: int = 0
    size: int | None = None  # in bytes, unless only run time knows
    length: Literal["", "assumed", "deferred", "computed"] = ""
    derived: str = ""  # a key of `Interface.types`
    polymorphic: bool = False
    signature: Signature | None = None  # of a procedure, if its arguments are known


class Retention(NamedTuple):
    """Tells that a procedure may keep a pointer to an argument after it returns."""

    keeper: int | None  # the position of the cell that holds the pointer; None for static storage
    is_replaced: bool  # the next call points it elsewhere


class Entity(NamedTuple):
    """A variable, constant, component, dummy or result."""

    name: str
    declaration: str
    element: Element
    rank: int = 0  # -1 if it is assumed
    attributes: frozenset[str] = frozenset()
    intent: str = ""
    bounds: tuple[tuple[int, int], ...] | None = None  # lower bounds and extents, if constant
    storage_size: int = 0
    place: int = 0  # a component's offset, or a variable's Export
    passed: int | None = None  # which dummy of a procedure component takes the object
    retention: Retention | None = None
    doc: str = ""


class Procedure(NamedTuple):
    name: str
    entry: Export
    result: Entity | None
    dummies: tuple[Entity, ...]
    address: Export | None = None  # of the procedure itself
    passed: int | None = None  # which dummy of a binding takes the object
    is_elemental: bool = False
    is_bind_c: bool = False
    brief_limit: int = -1  # while no integer or extent exceeds it, a call keeps the GIL
    doc: str = ""


class Signature(NamedTuple):
    """The interface of a dummy procedure or a pointer."""

    indirect: Procedure  # its entry point calls whatever a last cell holds
    trampoline: Export


class Generic(NamedTuple):
    name: str
    specifics: tuple[Procedure, ...]
    doc: str = ""


class External(NamedTuple):
    """A procedure that the library calls but lacks. The trampoline's Export is its handler's."""

    signature: Signature


class DerivedType(NamedTuple):
    name: str
    module: str
    record: Export
    assignment: Export | None  # None if it is abstract
    size: int
    parent: str
    components: tuple[Entity, ...]  # its own public ones
    bindings: dict[str, Procedure | Generic]
    constructor: Generic | None
    doc: str = ""


class TypeName(NamedTuple):
    key: str


class Namespace(NamedTuple):
    """A module, a common block, or the whole library."""

    name: str
    members: dict[str, Member]
    doc: str = ""


Member = Entity | Procedure | Generic | External | TypeName | Namespace


class Interface(NamedTuple):
    table: str  # the function that fills the table
    exports: int
    root: Namespace
    types: dict[str, DerivedType]  # by link name, parents first
    operators: tuple[Generic, ...]  # named as `+`, `==` or `=`
    intrinsic_types: dict[int, Export]  # their records by type code, if anything is class(*)
    loans: tuple[Export, Export] | None  # the functions that borrow and return GPU memory
    modules: tuple[str, ...]
    program: str | None


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return globals()[name]  # in a wrapped package this module has another name


def decode(content: bytes) -> Interface:
    interface: Interface = _Unpickler(io.BytesIO(content)).load()
    return interface
