"""What a library offers to another language, as items whose addresses make a table."""

from __future__ import annotations

from ftn.semantics.tree.symbols import DerivedType, Procedure, Variable
from ftn.semantics.tree.types import Type
from ftn.support.records import record


@record
class Export:
    pass


@record
class EntryPoint(Export):
    """Calls a procedure. With `binding`, a slot and the passed object's position, it dispatches.

    With `is_indirect`, the procedure is only an interface, and a last argument gives the callee.
    """

    procedure: Procedure
    binding: tuple[int, int] | None = None
    is_indirect: bool = False


@record
class Trampoline(Export):
    """A procedure that hands its arguments to the other language. Its handler is its static chain.

    If it `is_external`, it has the interface's link name, and the table has its handler's place.
    """

    interface: Procedure
    is_external: bool = False


@record
class Assignment(Export):
    """An entry point for intrinsic assignment between two scalars of the type."""

    derived: DerivedType


@record
class VariableAddress(Export):
    variable: Variable


@record
class TypeRecord(Export):
    type: Type


@record
class FunctionAddress(Export):
    link_name: str


@record
class ExportTable:
    """The function `name` stores the address of each item in the array that it is given."""

    name: str
    items: list[Export]
