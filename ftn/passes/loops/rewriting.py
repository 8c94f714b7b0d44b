"""Puts something else in the place of a loop."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects.func import functions_of
from ftn.passes.simplify import simplify_function

# Appends what replaces a loop, if it is worth replacing, and says whether it was.
Rewrite = Callable[[Op, Builder], bool]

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


def _visit(region: Region, builder: Builder, rewrite: Rewrite) -> bool:
    changed = False
    original = region.ops
    region.ops = []
    for op in original:
        builder.ops, builder.loc = region.ops, op.loc
        if op.name == "fir.do_loop" and rewrite(op, builder):
            changed = True
            continue
        for nested in op.regions:
            changed |= _visit(nested, builder, rewrite)
        region.ops.append(op)
    return changed


def rewrite_function(function: Op, builder: Builder, rewrite: Rewrite) -> None:
    """Outer loops first. What replaces a loop is not looked into."""
    if _visit(function.body, builder, rewrite):
        simplify_function(function, builder)


def rewrite_loops(module: Op, rewrite: Rewrite) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        rewrite_function(function, builder, rewrite)
