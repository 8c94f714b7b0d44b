"""Finding nodes in the typed tree."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

from ftn.semantics.tree.expressions import (
    Call,
    Constant,
    Node,
    VariableRef,
)
from ftn.semantics.tree.statements import Label, Stmt
from ftn.semantics.tree.symbols import Variable

_CHILD_FIELDS: dict[type[Node], list[str]] = {Constant: []}
_CHILDLESS = {Variable, str, bool, int}  # the commonest


def _child_fields(cls: type[Node]) -> list[str]:
    """Last first."""
    names = [f.name for f in reversed(fields(cls)) if f.name not in ("loc", "type", "shape")]
    _CHILD_FIELDS[cls] = names
    return names


def walk(roots: Node | Iterable[Node | None], opaque: type[Node] | None = None) -> Iterator[Node]:
    """Every node under `roots`, parents first, in source order.

    It enters neither symbols nor the nodes of the class `opaque`.
    """
    pending: list[object] = [roots if isinstance(roots, Node) else list(roots)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            if opaque is not None and isinstance(item, opaque):
                continue
            names = _CHILD_FIELDS.get(item.__class__)
            for name in _child_fields(item.__class__) if names is None else names:
                child = getattr(item, name)
                if name == "variables":
                    child = [variable.selector for variable in child]
                if child is not None and child.__class__ not in _CHILDLESS:
                    pending.append(child)
        elif isinstance(item, (list, tuple)):
            pending += item[::-1]
        elif isinstance(item, dict):
            pending.extend(reversed(item.values()))


def variables_in(roots: Node | Iterable[Node | None]) -> list[Variable]:
    """One for each reference, in source order."""
    return [node.variable for node in walk(roots) if isinstance(node, VariableRef)]


def calls_in(roots: Node | Iterable[Node | None]) -> list[Call]:
    return [node for node in walk(roots) if isinstance(node, Call)]


def has_impure_call(roots: Node | Iterable[Node | None]) -> bool:
    return not all(call.procedure.pure for call in calls_in(roots))


def without_labels(body: Iterable[Stmt]) -> list[Stmt]:
    return [statement for statement in body if not isinstance(statement, Label)]
