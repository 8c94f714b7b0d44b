"""Puts a choice between two versions in the place of a loop."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value

# Appends one version, and gives its values for the loop's results.
Version = Callable[[], Sequence[Value]]


def choose_between(
    builder: Builder, loop: Op, condition: Value, if_true: Version, if_false: Version
) -> list[Value]:
    """Later operations hold the loop's results, so those move to the choice, which gives them."""
    regions = Region(), Region()
    choice = builder.op("fir.if", [condition], [result.type for result in loop.results], regions)
    choice.results, loop.results = loop.results, choice.results
    for op in (choice, loop):
        for result in op.results:
            result.op = op
    for region, version in zip(regions, (if_true, if_false), strict=True):
        with builder.inside(region):
            results = version()
            if choice.results:
                builder.op("fir.result", results)
    return choice.results


def keep(builder: Builder, loop: Op) -> list[Value]:
    builder.ops.append(loop)
    return loop.results
