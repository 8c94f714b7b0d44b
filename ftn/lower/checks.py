"""Checks at run time, each of which ends the program with a message at the source line."""

from collections.abc import Sequence

from ftn.ir.core import Value
from ftn.lower.context import Context
from ftn.lower.entities import (
    Lowered,
)


def fail_if(ctx: Context, condition: Value, message: str) -> None:
    with ctx.b.if_(condition):
        ctx.b.runtime("pyf_fail", ctx.b.where(), ctx.b.string(message.encode("latin-1")))


def check_conformance(ctx: Context, values: Sequence[Lowered], what: str) -> None:
    """Under -fcheck=bounds: that the arrays among `values` have one shape."""
    if "bounds" not in ctx.options.checks:
        return
    shapes = [value.extents for value in values if not isinstance(value, Value) and value.extents]
    for shape in shapes[1:]:
        for position, pair in enumerate(zip(shapes[0], shape, strict=True), 1):
            with ctx.b.if_(ctx.b.compare("/=", *pair)):
                text = ctx.b.string(what.encode())
                ctx.b.runtime("pyf_fail_shapes", ctx.b.where(), text, position, *pair)


def check_lengths(ctx: Context, one: Value | None, other: Value | None, what: str) -> None:
    """Under -fcheck=bounds: that two strings have one length."""
    if "bounds" in ctx.options.checks and one is not None and other is not None:
        fail_if(ctx, ctx.b.compare("/=", one, other), f"{what} differ in length")
