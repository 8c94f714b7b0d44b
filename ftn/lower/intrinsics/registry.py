"""The functions that lower the rows marked `inline`, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ftn.ir.types import Type
from ftn.lower.context import Context
from ftn.lower.entities import Lowered, value_type
from ftn.lower.values import arithmetic, arrays
from ftn.semantics import tree

Lowering = Callable[[tree.IntrinsicCall, Context], Lowered | None]
Function = TypeVar("Function", bound=Callable[..., Any])

INLINE: dict[str, Lowering] = {}


def inline(*names: str) -> Callable[[Function], Function]:
    """Register a function of the call and the context."""

    def register(function: Function) -> Function:
        INLINE.update(dict.fromkeys(names, function))
        return function

    return register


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


def scalar(*names: str) -> Callable[[Function], Function]:
    """Register an elemental function of a builder and scalar values."""

    def register(function: Function) -> Function:
        inline(*names)(lambda call, ctx: apply(call, ctx, partial(function, ctx.b)))
        return function

    return register
