"""`structure-branches`: a jump over the rest of a loop's body becomes a condition around it.

`if (far) cycle` and `if (far) goto 10` then look to the loop passes like any other IF block.
"""

from collections import Counter

from ftn.ir.core import Label, Op, Region, walk
from ftn.ir.dialects.func import functions_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_MOST_JUMPS = 8  # to one label; each nests what follows it one level deeper
_LONGEST_JUMP = 1000  # operations


def _jump_of(op: Op) -> Label | None:
    """Where a condition without ELSE jumps to at its end."""
    if op.name != "fir.if" or op.regions[1].ops or not op.body.ops:
        return None
    last = op.body.ops[-1]
    target: Label | None = last.attrs["targets"][0] if last.name == "cf.br" else None
    return target


def _absorb_jumps(ops: list[Op], label: Label, uses: Counter[Label]) -> None:
    """Those in the code that leads up to the label."""
    for position in reversed(range(max(len(ops) - _LONGEST_JUMP, 0), len(ops))):
        op = ops[position]
        if op.name == "cf.label" or not 0 < uses[label] <= _MOST_JUMPS:
            return
        if _jump_of(op) is label:
            uses[label] -= 1
            op.body.ops.pop()
            op.regions[1].ops = ops[position + 1 :]
            del ops[position + 1 :]


def _structure(region: Region, uses: Counter[Label]) -> None:
    ops: list[Op] = []
    for op in region.ops:
        if op.name == "cf.label":
            _absorb_jumps(ops, op.attrs["label"], uses)
        if op.name != "cf.label" or uses[op.attrs["label"]]:
            ops.append(op)
    region.ops = ops


def _visit(region: Region, uses: Counter[Label], in_loop: bool) -> None:
    for op in region.ops:
        for nested in op.regions:
            _visit(nested, uses, in_loop or op.name == "fir.do_loop")
    if in_loop:
        _structure(region, uses)


def structure_branches(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        ops = walk(function.body.ops)
        uses = Counter(target for op in ops for target in op.attrs.get("targets", ()))
        _visit(function.body, uses, in_loop=False)
