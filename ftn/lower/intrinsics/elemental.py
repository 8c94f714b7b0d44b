"""Applies an operation on scalars to the arguments of an elemental intrinsic."""

from collections.abc import Callable
from typing import Any

from ftn.ir.types import Type
from ftn.lower.context import Context
from ftn.lower.entities import Lowered, value_type
from ftn.lower.values import arithmetic, arrays
from ftn.semantics import tree


def apply(call: tree.IntrinsicCall, ctx: Context, operation: Callable[..., Any]) -> Lowered:
    """Apply an operation on scalars to all the arguments, and convert what it gives."""
    operands = [ctx.lower(argument) for argument in call.arguments.values()]
    return apply_to(call, ctx, operands, operation)


def apply_to(
    call: tree.IntrinsicCall, ctx: Context, operands: list[Lowered], operation: Callable[..., Any]
) -> Lowered:
    type: Type = value_type(call.type)
    return arrays.elementwise(
        ctx, call.type, operands, lambda *x: arithmetic.convert(ctx.b, operation(*x), type)
    )
