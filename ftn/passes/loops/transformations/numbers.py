"""A running MAX or MIN that starts as a number stays one, and so needs no test for a NaN.

    do i = 1, n                   if (m == m) then
      m = max(m, x(i))     =>       do i = 1, n;  m = max(m, x(i));  end do     ! m is no NaN
    end do                        else
                                    the loop as written

It is legal if nothing else is stored to the scalar.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Value, substitute
from ftn.ir.dialects import fir
from ftn.passes.analysis.nest import Nest
from ftn.passes.analysis.privatization import scalars
from ftn.passes.loops.draft import Draft, at_first_index, has_iterations
from ftn.passes.loops.transformations.versioning import version

_NAMES = {f"llvm.{name}num.{type}": name for name in ("max", "min") for type in ("f32", "f64")}


def tests_for_nan(op: object) -> bool:
    return isinstance(op, fir.Call) and op.symbol in _NAMES and "nnan" not in (op.fastmath or "")


class Running(NamedTuple):
    load: fir.Load
    steps: dict[fir.Call, Value]  # each with the running value that it takes


def running_extremes(nest: Nest) -> Iterator[Running]:
    for accesses in scalars(nest):
        first = accesses[0]
        if not isinstance(first.op, fir.Load) or first.is_conditional:
            continue
        numbers = {access.op.result for access in accesses if not access.is_store}
        steps: dict[fir.Call, Value] = {}
        for op in nest.around:
            if isinstance(op, fir.Call) and tests_for_nan(op) and numbers & {*op.arguments}:
                steps[op] = next(value for value in op.arguments if value in numbers)
                numbers.add(op.result)
        if all(access.op.operands[0] in numbers for access in accesses if access.is_store):
            yield Running(first.op, steps)


def assume_numbers(draft: Draft, loop: fir.DoLoop) -> None:
    with draft.replacing(loop) as b, b.if_(has_iterations(b, loop)):
        b.append(loop)
    nest = draft.nest(loop)
    found = list(running_extremes(nest))

    def are_numbers(b: Builder) -> Value:
        addresses = at_first_index(b, nest, [each.load.address for each in found])
        loads = zip((each.load for each in found), addresses, strict=True)
        values = [b.load(load.type, address, load.alias) for load, address in loads]
        return reduce(b.and_, (b.compare("==", value, value) for value in values))

    version(draft, loop, are_numbers).fallback = True
    positions = {op: op.arguments.index(best) for each in found for op, best in each.steps.items()}
    for op, position in positions.items():
        with draft.replacing(op) as b:
            best, x = op.arguments[position], op.arguments[1 - position]
            result = b.running_extreme(_NAMES[op.symbol or ""], best, x)
        substitute([loop], {op.result: result})
