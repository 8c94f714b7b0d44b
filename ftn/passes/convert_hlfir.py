"""`convert-hlfir-to-fir`: lowers variables, subscripts and array operations to addresses and loops.

    a(i, j) = 0      =>      store 0 at a + (j - 1)*stride + (i - 1)*8
    b = 0            =>      do k = 0, size(b) - 1; store 0 at b + k*8

Code generation knows only the result, so it always runs. An array operation's iterations are
independent, so any order of its loops is legal.
"""

from collections.abc import Callable
from typing import Any

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, constant_of
from ftn.ir.dialects import fir, hlfir
from ftn.ir.dialects.func import Module
from ftn.ir.types import PTR
from ftn.passes.elementals import loop_nest
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _declare(op: hlfir.Declare, builder: Builder) -> Value:
    return op.base


def _designate(op: hlfir.Designate, builder: Builder) -> Value:
    """The slowest dimension comes first, so that its step can be hoisted out of inner loops."""
    address = op.base
    for index, lower, stride in reversed(op.subscripts):
        distance = builder.sub(index, lower)
        scale = constant_of(stride)
        if scale is None or scale <= 0 or constant_of(distance) is not None:
            address = builder.offset(address, builder.mul(distance, stride))
        else:
            address = builder.value(fir.CoordinateOf, PTR, address, distance, scale=scale)
    return builder.offset(address, op.offset)


def _assign(op: hlfir.Assign, builder: Builder) -> None:
    builder.append(op.become(fir.Store, **op.attrs))


def _elemental(op: hlfir.Elemental, builder: Builder) -> None:
    builder.ops.append(loop_nest(op, builder))


# Each appends what takes an operation's place, and gives the value that replaces its result.
_CONVERSIONS: dict[type[Op], Callable[[Any, Builder], Value | None]] = {
    hlfir.Declare: _declare,
    hlfir.Designate: _designate,
    hlfir.Assign: _assign,
    hlfir.Elemental: _elemental,
}


def _convert(region: Region, builder: Builder, replaced: dict[Value, Value]) -> None:
    original = region.ops
    region.ops = converted = []
    unaffected = replaced.keys().isdisjoint
    for op in original:
        if not unaffected(op.operands):
            op.operands = [replaced.get(operand, operand) for operand in op.operands]
        for nested in op.regions:
            _convert(nested, builder, replaced)
        conversion = _CONVERSIONS.get(op.__class__)
        if conversion is None:
            converted.append(op)
            continue
        builder.ops, builder.loc = converted, op.loc
        if (value := conversion(op, builder)) is not None:
            replaced[op.results[0]] = value


def convert_hlfir_to_fir(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for symbol in module.body.ops:
        for region in symbol.regions:
            _convert(region, builder, {})
