"""`version-loops`: gives a loop over arrays of unknown stride a copy for contiguous ones."""

from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Const, Op, Region, Value, clone, constant_of, walk
from ftn.ir.effects import ANYWHERE, STORES, places_written
from ftn.passes.loops.invariants import Invariants, constant_trip_count, has_iterations
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# LLVM unrolls a loop this short, so the loop around it counts as innermost.
_UNROLLED_TRIPS = 8
_LARGEST_BODY = 3000


def _is_long(op: Op) -> bool:
    if op.name != "fir.do_loop":
        return False
    trips = constant_trip_count(op)
    return trips is None or trips > _UNROLLED_TRIPS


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


def _branch(builder: Builder, condition: Value, loop: Op) -> tuple[Op, Region, Region]:
    regions = Region(), Region()
    return builder.op("fir.if", [condition], [r.type for r in loop.results], regions), *regions


def _finish(builder: Builder, region: Region, results: list[Value]) -> None:
    if results:
        with builder.inside(region):
            builder.op("fir.result", results)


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

    guard, entered, skipped = _branch(builder, has_iterations(builder, loop), loop)
    # Later operations hold the loop's result, so that value moves to the guard.
    guard.results, loop.results = loop.results, guard.results
    for op in (guard, loop):
        for result in op.results:
            result.op = op
    _finish(builder, skipped, loop.operands[: len(loop.results)])
    entered.ops = invariants.take_from(loop)
    with builder.inside(entered):
        is_contiguous: Value = TRUE
        for stride, size in strides.items():
            is_contiguous = builder.and_(is_contiguous, builder.compare("==", stride, size))
        choice, fast, general = _branch(builder, is_contiguous, loop)
    fast.ops = clone([loop], {stride: as_value(size) for stride, size in strides.items()})
    general.ops = [loop]
    loop.attrs["fallback"] = True
    for region in (fast, general):
        _finish(builder, region, region.ops[0].results)
    _finish(builder, entered, choice.results)
    return True


def _visit(region: Region, function: Op, builder: Builder) -> bool:
    """Say whether the region holds a long loop."""
    holds_loop = False
    original = region.ops
    region.ops = []
    for op in original:
        if op.regions:
            is_outer = [_visit(nested, function, builder) for nested in op.regions].count(True)
            holds_loop |= bool(is_outer) or _is_long(op)
            builder.ops, builder.loc = region.ops, op.loc
            if not is_outer and _is_long(op) and _version(op, function, builder):
                continue
        region.ops.append(op)
    return holds_loop


def version_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in module.body.ops:
        if function.name == "func.func":
            _visit(function.body, function, builder)
