"""`version-loops`: gives a loop over arrays of unknown stride a copy for contiguous ones."""

from functools import partial

from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Const, Op, Region, Value, clone, constant_of, functions_of, walk
from ftn.ir.effects import ANYWHERE, STORES, places_written
from ftn.passes.loops.analysis.invariants import Invariants, has_iterations, is_long_loop
from ftn.passes.loops.rewriting import choose_between, keep
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_BODY = 3000


def _unknown_strides(body: list[Op]) -> dict[Value, int]:
    """The first stride of each array that is loaded or stored, with the size of its elements."""
    strides: dict[Value, int] = {}
    for op in body:
        if op.name == "fir.load":
            designate, type = op.operands[0].op, op.results[0].type
        elif op.name in STORES:
            designate, type = op.operands[1].op, op.operands[0].type
        else:
            continue
        if designate is not None and designate.name == "hlfir.designate":
            stride = designate.operands[3]
            if not isinstance(stride, Const) and not _is_multiple(stride, type.size):
                strides.setdefault(stride, type.size)
    return strides


def _is_multiple(stride: Value, size: int) -> bool:
    """Whether a stride is that of a later dimension, or of a section that skips elements."""
    if stride.op is not None and stride.op.name == "arith.muli":
        return any(constant_of(factor) is not None for factor in stride.op.operands)
    return False


def _version(loop: Op, function: Op, builder: Builder) -> bool:
    """Append what replaces the loop, if it is worth replacing."""
    body = list(walk(loop.body.ops))
    strides = _unknown_strides(body)
    if not strides or len(body) > _LARGEST_BODY or ANYWHERE in places_written(loop.body.ops):
        return False
    invariants = Invariants(loop, function)
    strides = {stride: size for stride, size in strides.items() if stride not in invariants.varying}
    if not strides:
        return False

    def with_constant_strides() -> list[Value]:
        (copy,) = clone([loop], {stride: as_value(size) for stride, size in strides.items()})
        loop.attrs["fallback"] = True
        return keep(builder, copy)

    def entered() -> list[Value]:
        builder.ops += invariants.take_from(loop)
        is_unit: Value = TRUE
        for stride, size in strides.items():
            is_unit = builder.and_(is_unit, builder.compare("==", stride, size))
        general = partial(keep, builder, loop)
        return choose_between(builder, loop, is_unit, with_constant_strides, general)

    choose_between(builder, loop, has_iterations(builder, loop), entered, lambda: loop.operands[:1])
    return True


def _visit(region: Region, function: Op, builder: Builder) -> bool:
    """Say whether the region holds a long loop."""
    holds_loop = False
    original = region.ops
    region.ops = []
    for op in original:
        if op.regions:
            is_outer = [_visit(nested, function, builder) for nested in op.regions].count(True)
            holds_loop |= bool(is_outer) or is_long_loop(op)
            builder.ops, builder.loc = region.ops, op.loc
            if (
                not is_outer
                and is_long_loop(op)
                and "fallback" not in op.attrs
                and _version(op, function, builder)
            ):
                continue
        region.ops.append(op)
    return holds_loop


def version_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        _visit(function.body, function, builder)
