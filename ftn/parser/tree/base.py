"""What all syntax nodes share."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

from ftn.support.source import Location

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[_Class]) -> type[_Class]:
    """Nodes are slotted dataclasses that compare and hash by identity."""
    return dataclass(slots=True, eq=False)(cls)


@node
class Node:
    """Names and keywords in a node are in lower case."""

    loc: Location


@node
class Expr(Node):
    """An expression, or one of the few other things that can stand in a list of them."""


@node
class Stmt(Node):
    """A statement or a whole construct. `loc` is its first word."""

    label: int | None = field(default=None, kw_only=True)
