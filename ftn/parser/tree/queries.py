"""Questions about the syntax tree."""

from collections import abc
from dataclasses import fields
from functools import cache

from ftn.parser.tree.base import Expr, Node
from ftn.parser.tree.expressions import Apply, Component, Name


@cache
def _child_fields(node_class: type) -> tuple[str, ...]:
    return tuple(f.name for f in fields(node_class) if f.name not in ("loc", "name", "label"))


def walk(root: object, opaque: tuple[type, ...] = ()) -> abc.Iterator[Node]:
    """Every node in a node or a list, in no particular order. It does not enter `opaque` ones."""
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            if opaque and isinstance(item, opaque):
                continue
            node_class: type = item.__class__
            pending += [getattr(item, name) for name in _child_fields(node_class)]
        elif isinstance(item, list | tuple):
            pending += item


def base_name(designator: Expr) -> Name | None:
    while isinstance(designator, Apply | Component):
        designator = designator.base
    return designator if isinstance(designator, Name) else None


def is_same_text(left: object, right: object) -> bool:
    """Whether two nodes, or lists of them, differ only in where they stand."""
    if isinstance(left, Node) and type(left) is type(right):
        names = (each.name for each in fields(left) if each.name != "loc")
        return all(is_same_text(getattr(left, name), getattr(right, name)) for name in names)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(is_same_text, left, right))
    return left == right
