"""What all syntax nodes share."""

from dataclasses import field

from ftn.support.records import record
from ftn.support.source import Location


@record
class Node:
    """Names and keywords in a node are in lower case."""

    loc: Location


@record
class Expr(Node):
    """An expression, or one of the few other things that can stand in a list of them."""


@record
class Stmt(Node):
    """A statement or a whole construct. `loc` is its first word."""

    label: int | None = field(default=None, kw_only=True)
