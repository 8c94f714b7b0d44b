"""Program units and their specification parts.

A specification part is read twice. The first reading gathers what is said about each name, in
whatever order; the second builds the symbols, each when it is first needed, so that a declaration
may rest on a later one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ftn.semantics.declarations.type_specs import analyze_type_spec

if TYPE_CHECKING:
    from ftn.parser import tree as syntax
    from ftn.semantics.context import Context
    from ftn.semantics.tree import Scope

__all__ = ["analyze_block_specification", "analyze_type_spec"]


def analyze_block_specification(items: list[syntax.Stmt], ctx: Context) -> Scope:
    """The scope of a BLOCK construct, which the caller has yet to enter."""
    from ftn.semantics.declarations.specification import analyze_block

    return analyze_block(items, ctx)
