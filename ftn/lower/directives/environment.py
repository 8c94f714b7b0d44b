"""What the lowering of a construct reads: its clauses, its team and the constructs around it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ftn.ir.builder import as_value
from ftn.ir.core import Value
from ftn.ir.dialects import par
from ftn.ir.types import I32, I64, Type
from ftn.lower.context import Context
from ftn.semantics.directives.nodes import Directive


@contextmanager
def remembering(ctx: Context, **facts: Any) -> Iterator[None]:
    """Change some fields of `ctx.around` while a construct's body is lowered."""
    saved, ctx.around = ctx.around, replace(ctx.around, **facts)
    yield
    ctx.around = saved


def argument(ctx: Context, node: Directive, clause: str, type: Type, default: int = 0) -> Value:
    """The value of a clause's expression."""
    expr = node.expression(clause)
    return as_value(default, type) if expr is None else ctx.b.convert(ctx.evaluate(expr), type)


def thread_count(ctx: Context) -> Value:
    """Of the innermost team, as an i64."""
    return ctx.b.convert(ctx.b.value(par.Count, I32, level="thread"), I64)
