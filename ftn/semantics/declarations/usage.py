"""What the syntax alone shows about how names are used."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache

from ftn.parser import tree as syntax


@cache
def _child_fields(node_class: type) -> tuple[str, ...]:
    return tuple(f.name for f in fields(node_class) if f.name not in ("loc", "name", "label"))


def walk(root: object) -> Iterator[syntax.Node]:
    """Every node in a node or a list, in no particular order."""
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, syntax.Node):
            yield item
            node_class: type = item.__class__
            pending += [getattr(item, name) for name in _child_fields(node_class)]
        elif isinstance(item, list | tuple):
            pending += item


def procedure_references(unit: syntax.Unit) -> set[str]:
    """The names that are procedures if they are scalars: those called, or given arguments."""
    found: set[str] = set()
    shadowed: set[str] = set()
    for node in walk(unit.body):
        if isinstance(node, syntax.Call) and isinstance(node.callee, syntax.Name):
            found.add(node.callee.name)
        elif isinstance(node, syntax.Apply) and isinstance(node.base, syntax.Name):
            if not any(isinstance(argument, syntax.Triplet) for argument in node.args):
                found.add(node.base.name)
        elif isinstance(node, syntax.Entity):
            shadowed.add(node.name)
        elif isinstance(node, syntax.Associate):
            shadowed.update(name.name for name, _ in node.associations)
        elif isinstance(node, syntax.SelectType | syntax.SelectRank) and node.associate:
            shadowed.add(node.associate.name)
    return found - shadowed


def base_name(designator: syntax.Expr) -> syntax.Name | None:
    while isinstance(designator, syntax.Apply | syntax.Component):
        designator = designator.base
    return designator if isinstance(designator, syntax.Name) else None
