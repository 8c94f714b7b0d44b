"""Splitting a compound directive into its leaves, each with the clauses that fall to it."""

from __future__ import annotations

from dataclasses import field, replace
from itertools import pairwise

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import CLAUSES
from ftn.support.records import record
from ftn.support.source import Location

# These go to the innermost leaf that allows them. The leaves around it share their items.
PRIVATIZING = ("private", "firstprivate", "lastprivate", "linear", "induction", "reduction")


@record
class Leaf:
    name: str
    source: syntax.Directive
    clauses: list[syntax.Clause] = field(default_factory=list)
    inner: Leaf | None = None
    merged: tuple[str, ...] = ()  # the `simd` and `distribute` leaves that are part of this one

    @property
    def loc(self) -> Location:
        return self.source.loc

    def allows(self, clause: str) -> bool:
        return not CLAUSES["omp"][clause].leaves.isdisjoint((self.name, *self.merged))


def split(source: syntax.Directive) -> Leaf:
    """The outermost leaf."""
    leaves = _leaves(source)
    for outer, inner in pairwise(leaves):
        outer.inner = inner
    for clause in source.clauses:
        for leaf in _recipients(clause, [leaf for leaf in leaves if leaf.allows(clause.name)]):
            leaf.clauses.append(clause)
    if leaves[0].name == "target":
        _share_firstprivate_with_target(leaves[0])
    return leaves[0]


def _share_firstprivate_with_target(target: Leaf) -> None:
    """What an inner leaf copies in, `target` does too, unless it is to be mapped."""
    clauses = target.source.clauses
    listed = (item for c in clauses if c.name in ("map", "lastprivate") for item in c.arguments)
    mapped = {name.name for name in map(syntax.base_name, listed) if name}
    for clause in clauses:
        if clause.name == "firstprivate" and clause not in target.clauses:
            items = [item for item in clause.arguments if getattr(item, "name", "") not in mapped]
            target.clauses.append(replace(clause, arguments=items))


def _leaves(source: syntax.Directive) -> list[Leaf]:
    leaves = [Leaf(name, source) for name in source.leaves]
    if len(leaves) > 1 and leaves[-1].name == "simd" and leaves[-2].name != "target":
        leaves.pop()
        leaves[-1].merged = ("simd",)
    if "distribute" in source.leaves and "parallel" in source.leaves:
        del leaves[source.leaves.index("distribute")]
        leaves[-1].merged += ("distribute",)
    return leaves


def _recipients(clause: syntax.Clause, able: list[Leaf]) -> list[Leaf]:
    if clause.name == "if" and clause.modifiers:
        named = clause.modifiers[0].name
        return [leaf for leaf in able if named in (leaf.name, *leaf.merged)]
    if clause.name == "nowait":
        return able[:1]
    if clause.name not in PRIVATIZING:
        return able
    return able[-1:]
