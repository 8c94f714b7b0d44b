"""`version-loops`: gives a loop over arrays of unknown stride a copy for contiguous ones."""

from functools import partial, reduce
from itertools import takewhile

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Const, Op, Region, Value, clone, constant_of, walk
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import ANYWHERE, BRANCHES, STORES, places_written
from ftn.passes.loops.analysis.invariants import Invariants, has_iterations, is_long_loop
from ftn.passes.loops.rewriting import choose_between, keep
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_BODY = 3000  # operations
_LARGEST_PROCEDURE = 600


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
            stride = _first_stride(designate)
            if not isinstance(stride, Const) and not _is_multiple(stride, type.size):
                strides.setdefault(stride, type.size)
    return strides


def _first_stride(designate: Op) -> Value:
    """Of the array that a section is of, unless the section skips elements."""
    stride, whole = designate.operands[3], designate.operands[0].op
    if whole is not None and "starts" in whole.attrs and stride in whole.operands[3::3]:
        return _first_stride(whole)
    return stride


def _is_multiple(stride: Value, size: int) -> bool:
    """Whether a stride is that of a later dimension, or of a section that skips elements."""
    if stride.op is not None and stride.op.name == "arith.muli":
        return any(constant_of(factor) is not None for factor in stride.op.operands)
    return False


def _are_unit(builder: Builder, strides: dict[Value, int]) -> Value:
    tests = (builder.compare("==", stride, size) for stride, size in strides.items())
    return reduce(builder.and_, tests)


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
        is_unit = _are_unit(builder, strides)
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


def _in_uncounted_loops(ops: list[Op]) -> list[Op]:
    """What stands between a label and a branch back to it, as in DO WHILE."""
    labels = {op.attrs["label"]: at for at, op in enumerate(ops) if op.name == "cf.label"}
    spans = ((labels[t], at) for at, op in enumerate(ops) for t in op.attrs.get("targets", ()))
    return [op for first, last in spans for op in ops[first:last]]


def _version_procedure(function: Op, builder: Builder) -> None:
    """For searches and sorts, whose loops are branches: all that follows the strides is copied."""
    ops, top = list(walk(function.body.ops)), function.body.ops
    if not ops or len(ops) > _LARGEST_PROCEDURE or top[-1].name != "func.return":
        return
    strides = _unknown_strides(_in_uncounted_loops(ops))
    entry = list(takewhile(_is_passed_through, top))
    strides = {stride: size for stride, size in strides.items() if stride.op in entry}
    if not strides:
        return
    start = 1 + max(top.index(stride.op) for stride in strides if stride.op is not None)
    function.body.ops, rest = top[:start], top[start:]
    with builder.inside(function.body):
        builder.loc = function.loc
        with builder.if_(_are_unit(builder, strides)):
            builder.ops += clone(rest, {stride: as_value(size) for stride, size in strides.items()})
        builder.ops += rest


def _is_passed_through(op: Op) -> bool:
    return not any(each.name in BRANCHES or each.name == "cf.label" for each in walk([op]))


def version_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        if options.opt_level >= 3:
            _version_procedure(function, builder)
        _visit(function.body, function, builder)
