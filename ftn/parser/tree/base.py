"""What all syntax nodes share."""

from dataclasses import field

from ftn.support.nodes import node
from ftn.support.source import Location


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
