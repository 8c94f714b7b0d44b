"""acc-loop-expand: an acc.loop becomes a wrapper, with its clauses, around plain loops.

    !$acc loop collapse(2)          acc.loop {collapse = 2}
    do j = 1, n                       fir.do_loop j = 1, n
      do i = 1, m            =>         fir.do_loop i = 1, m

Each loop stores its own private index. It is legal unless a branch enters or leaves the nest; such
a loop is marked `unstructured`, and keeps its ranges.
"""

from ftn.ir.core import Op, Region, Value, walk
from ftn.ir.dialects import acc, fir, hlfir
from ftn.ir.dialects.func import Module
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def expand_acc_loops(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for op in list(walk([module])):
        if isinstance(op, acc.Loop) and index_count(op) and not op.unstructured:
            _expand(op)


def index_count(loop: acc.Loop) -> int:
    return len(loop.body.args) - len(loop.privates)


def _expand(op: acc.Loop) -> None:
    count = index_count(op)
    indices, ranges, body = op.body.args[:count], op.operands[: 3 * count], op.body.ops
    copies = set(op.body.args[count:])
    declared = [each for each in body if isinstance(each, hlfir.Declare) and each.base in copies]
    body = [each for each in body if each not in declared]
    inner_values = {result for each in body for result in each.results}
    stores = [_take_store(body, index, inner_values) for index in indices]
    for depth in reversed(range(count)):
        region = Region((), stores[depth] + body)
        region.args = [indices[depth]]
        body = [fir.DoLoop(op.loc, ranges[3 * depth : 3 * depth + 3], (), [region])]
    op.operands, op.body.args = op.operands[3 * count :], op.body.args[count:]
    op.body.ops = declared + body


def _take_store(body: list[Op], index: Value, inner_values: set[Value]) -> list[Op]:
    """Remove the store of an index to its private variable, if it can move out to its own loop."""
    for position, op in enumerate(body):
        if isinstance(op, fir.Store) and op.value is index:
            if op.address in inner_values:
                break
            op.become(fir.Store, **op.attrs)
            return [body.pop(position)]
    return []
