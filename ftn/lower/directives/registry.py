"""Which function lowers each leaf, and what the constructs around the one at hand left for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ftn.ir.builder import as_value
from ftn.ir.core import Value
from ftn.ir.types import Type
from ftn.lower.context import Context
from ftn.semantics.directives.nodes import Directive

Lowering = Callable[[Directive, Context], None]
LEAVES: dict[str, Lowering] = {}


def leaf(*names: str) -> Callable[[Lowering], Lowering]:
    def register(function: Lowering) -> Lowering:
        LEAVES.update(dict.fromkeys(names, function))
        return function

    return register


@contextmanager
def remembering(ctx: Context, **facts: Any) -> Iterator[None]:
    saved, ctx.state = ctx.state, ctx.state | facts
    yield
    ctx.state = saved


def argument(ctx: Context, node: Directive, clause: str, type: Type, default: int = 0) -> Value:
    """The value of a clause's expression."""
    expr = node.expression(clause)
    return as_value(default, type) if expr is None else ctx.b.convert(ctx.evaluate(expr), type)
