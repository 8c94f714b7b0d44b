"""What all syntax nodes share."""

from dataclasses import dataclass, field, fields
from typing import TypeVar, dataclass_transform

from ftn.support.source import Location

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[_Class]) -> type[_Class]:
    """Nodes are slotted dataclasses that compare and hash by identity."""
    return dataclass(slots=True, eq=False, repr=False)(cls)


@node
class Node:
    """Names and keywords in a node are in lower case."""

    loc: Location

    # Written once, because generating it for each class takes a third of this package's import.
    def __repr__(self) -> str:
        values = ((part.name, getattr(self, part.name)) for part in fields(self)[1:])
        shown = (f"{name}={value!r}" for name, value in values if value not in (None, []))
        return f"{type(self).__name__}({', '.join(shown)})"


@node
class Expr(Node):
    """An expression, or one of the few other things that can stand in a list of them."""


@node
class Stmt(Node):
    """A statement or a whole construct. `loc` is its first word."""

    label: int | None = field(default=None, kw_only=True)
