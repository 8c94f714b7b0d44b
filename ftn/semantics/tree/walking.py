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


def _child_fields(node: Node) -> list[str]:
    """Last first."""
    names = _CHILD_FIELDS.get(node.__class__)
    if names is None:
        names = [f.name for f in reversed(fields(node)) if f.name not in ("loc", "type", "shape")]
        _CHILD_FIELDS[node.__class__] = names
    return names


def walk(roots: Node | Iterable[Node | None]) -> Iterator[Node]:
    """Every node under `roots`, parents first, in source order. It does not enter symbols."""
    pending: list[object] = [roots if isinstance(roots, Node) else list(roots)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            for name in _child_fields(item):
                child = getattr(item, name)
                if name == "variables":
                    child = [variable.selector for variable in child]
                pending.append(child)
        elif isinstance(item, list | tuple):
            pending.extend(reversed(item))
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
