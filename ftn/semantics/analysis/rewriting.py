"""Replacing nodes of the typed tree."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from ftn.semantics import tree


def rewrite(item: Any, change: Callable[[tree.Node], tree.Node]) -> Any:
    """In place, children first."""
    if isinstance(item, tree.Node) and not isinstance(item, tree.Constant):
        for each in fields(item):
            setattr(item, each.name, rewrite(getattr(item, each.name), change))
        return change(item)
    if isinstance(item, list):
        item[:] = [rewrite(element, change) for element in item]
    elif isinstance(item, dict):
        item.update({key: rewrite(value, change) for key, value in item.items()})
    return item
