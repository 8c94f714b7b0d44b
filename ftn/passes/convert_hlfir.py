"""`convert-hlfir-to-fir`: names vanish, subscripts become arithmetic, array operations loops."""

from collections.abc import Callable

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.types import PTR
from ftn.passes.elementals import loop_nest
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _declare(op: Op, builder: Builder) -> Value:
    return op.operands[0]


def _designate(op: Op, builder: Builder) -> Value:
    """The slowest dimension comes first, so that its step can be hoisted out of inner loops."""
    address, *subscripts = op.operands
    for first in range(len(subscripts) - 3, -1, -3):
        index, lower, stride = subscripts[first : first + 3]
        distance = builder.sub(index, lower)
        scale = constant_of(stride)
        if scale is None or scale <= 0 or constant_of(distance) is not None:
            address = builder.offset(address, builder.mul(distance, stride))
        else:
            address = builder.value("fir.coordinate_of", PTR, address, distance, scale=scale)
    return builder.offset(address, op.attrs.get("offset", 0))


def _assign(op: Op, builder: Builder) -> None:
    builder.append(op.become(fir.Store, **op.attrs))


def _elemental(op: Op, builder: Builder) -> None:
    builder.ops.append(loop_nest(op, builder))


# Each appends what takes an operation's place, and gives the value that replaces its result.
_CONVERSIONS: dict[str, Callable[[Op, Builder], Value | None]] = {
    "hlfir.declare": _declare,
    "hlfir.designate": _designate,
    "hlfir.assign": _assign,
    "hlfir.elemental": _elemental,
}


def _convert(region: Region, builder: Builder, replaced: dict[Value, Value]) -> None:
    original = region.ops
    region.ops = converted = []
    for op in original:
        if op.operands:
            op.operands = [replaced.get(operand, operand) for operand in op.operands]
        for nested in op.regions:
            _convert(nested, builder, replaced)
        conversion = _CONVERSIONS.get(op.name)
        if conversion is None:
            converted.append(op)
            continue
        builder.ops, builder.loc = converted, op.loc
        if (value := conversion(op, builder)) is not None:
            replaced[op.results[0]] = value


def convert_hlfir_to_fir(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for symbol in module.body.ops:
        for region in symbol.regions:
            _convert(region, builder, {})
