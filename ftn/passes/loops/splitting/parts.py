"""Runs a range as a middle and two sides, with one copy of the code for both sides."""

from collections.abc import Callable, Sequence
from functools import partial

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Value
from ftn.ir.dialects.func import functions_of
from ftn.ir.types import I64
from ftn.passes.loops.analysis.invariants import has_iterations
from ftn.passes.loops.rewriting import choose_between, rewrite_function
from ftn.support.options import Options

# Given the loop's bounds, appends code for the middle's: within those, and at most empty. All i64.
Middle = Callable[[Value, Value], tuple[Value, Value]]


def _run_over(b: Builder, ops: Sequence[Op], first: Value, last: Value) -> None:
    """The bounds fit the index's type if there is any iteration."""
    with b.if_(b.compare("<=", first, last)):
        loop = ops[-1]
        loop.operands[:2] = (b.convert(bound, loop.operands[2].type) for bound in (first, last))
        b.ops += ops


def split_in_three(
    b: Builder, loop: Op, find_middle: Middle, middle: Sequence[Op], sides: Sequence[Op]
) -> None:
    """`middle` and `sides` each end in a version of the loop; one of them is the loop itself."""
    start, stop, _ = loop.operands

    def all_parts() -> list[Value]:
        low, high = b.convert(start, I64), b.convert(stop, I64)
        first, last = find_middle(low, high)
        with b.loop(0, 1, fallback=True) as side:
            is_low = b.compare("==", side, 0)
            begin = b.select(is_low, low, b.add(last, 1))
            _run_over(b, sides, begin, b.select(is_low, b.sub(first, 1), high))
            with b.if_(is_low):
                _run_over(b, middle, first, last)
        return [b.add(stop, 1, wraps=True) for _ in loop.results]

    loop.attrs["fallback"] = True
    choose_between(b, loop, has_iterations(b, loop), all_parts, lambda: [start])


def split_loops(module: Op, options: Options, split: Callable[[Op, Op, Builder], bool]) -> None:
    """`split` takes the function as well as the loop. It may assume that integers do not wrap."""
    b = Builder(module)
    for function in functions_of(module) if not options.wrapping_integers else ():
        rewrite_function(function, b, partial(split, function))
