"""The statements inside statements, without their expressions."""

from collections.abc import Iterator, Sequence

from ftn.semantics import tree


def blocks(statement: tree.Stmt) -> list[list[tree.Stmt]]:
    """The lists of statements directly inside one."""
    for field in ("branches", "cases", "guards"):
        if isinstance(parts := getattr(statement, field, None), list):
            return [part.body for part in parts]
    body = getattr(statement, "body", None)
    return [] if body is None else [body]


def statements(body: Sequence[tree.Stmt]) -> Iterator[tree.Stmt]:
    """At any depth, parents first."""
    for statement in body:
        yield statement
        for block in blocks(statement):
            yield from statements(block)
