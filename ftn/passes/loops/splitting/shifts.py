"""`split-shifts`: cuts a loop where CSHIFT wraps around or EOSHIFT meets its boundary.

Lowering marks with `splits` each comparison of an index with such a seam. Between seams it does not
change, so it moves out to a loop over the segments, and what is left reads memory in order.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, constant_of, walk
from ftn.ir.dialects.func import functions_of
from ftn.ir.types import I64
from ftn.passes.loops.analysis.invariants import constant_trip_count
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# LLVM unrolls a loop this short, which settles its comparisons.
_UNROLLED_TRIPS = 16


def _seam_tests(loop: Op) -> list[Op]:
    """Those of an innermost loop's own index, against something computed before the loop."""
    body = list(walk(loop.body.ops))
    if any(op.name == "fir.do_loop" for op in body):
        return []
    inside = set(body)
    return [
        op
        for op in body
        if "splits" in op.attrs
        and op.operands[0] is loop.body.args[0]
        and op.operands[1].op not in inside
    ]


def _split(loop: Op, tests: list[Op], b: Builder) -> None:
    start, stop, step = loop.operands
    seams = list(dict.fromkeys(test.operands[1] for test in tests))
    reached = b.slot(start)
    with b.loop(0, len(seams)):
        first, end = b.load(I64, reached), b.add(stop, 1)
        for seam in seams:
            end = b.select(b.compare(">", seam, first), b.min(seam, end), end)
        b.store(end, reached)
        for test in tests:
            test.operands[0] = first
            del test.attrs["splits"]
        loop.operands = [first, b.sub(end, 1), step]
        b.ops.append(loop)


def _visit(region: Region, b: Builder) -> None:
    original = region.ops
    region.ops = []
    for op in original:
        for nested in op.regions:
            _visit(nested, b)
        if op.name == "fir.do_loop" and not op.results and constant_of(op.operands[2]) == 1:
            trips = constant_trip_count(op)
            if (trips is None or trips > _UNROLLED_TRIPS) and (tests := _seam_tests(op)):
                b.ops, b.loc = region.ops, op.loc
                _split(op, tests, b)
                continue
        region.ops.append(op)


def split_shifts(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        if any("splits" in op.attrs for op in walk([function])):
            _visit(function.body, b)
