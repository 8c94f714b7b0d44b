"""`structure-branches`: a jump over the rest of a loop's body becomes a condition around it.

    do i = 1, n                      do i = 1, n
      if (far(i)) cycle      =>        if (.not. far(i)) then
      call add(i)                        call add(i)
    end do                             end if
                                     end do

The loop analyses know conditions but not branches. It is legal if no label lies between the jump
and its target.
"""

from collections import Counter

from ftn.ir.core import Label, Op, Region, find
from ftn.ir.dialects import cf, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_MOST_JUMPS = 8  # to one label; each nests what follows it one level deeper
_LONGEST_JUMP = 1000  # operations


def _jump_of(op: Op) -> Label | None:
    """Where a condition without ELSE jumps to at its end."""
    if not isinstance(op, fir.If) or op.regions[1].ops or not op.body.ops:
        return None
    last = op.body.ops[-1]
    return last.targets[0] if isinstance(last, cf.Br) else None


def _absorb_jumps(ops: list[Op], label: Label, uses: Counter[Label]) -> None:
    """Those in the code that leads up to the label."""
    for position in reversed(range(max(len(ops) - _LONGEST_JUMP, 0), len(ops))):
        op = ops[position]
        if isinstance(op, cf.Mark) or not 0 < uses[label] <= _MOST_JUMPS:
            return
        if _jump_of(op) is label:
            uses[label] -= 1
            op.body.ops.pop()
            op.regions[1].ops = ops[position + 1 :]
            del ops[position + 1 :]


def _structure(region: Region, uses: Counter[Label]) -> None:
    ops: list[Op] = []
    for op in region.ops:
        if isinstance(op, cf.Mark):
            _absorb_jumps(ops, op.label, uses)
        if not isinstance(op, cf.Mark) or uses[op.label]:
            ops.append(op)
    region.ops = ops


def _visit(region: Region, uses: Counter[Label], in_loop: bool) -> None:
    for op in region.ops:
        for nested in op.regions:
            _visit(nested, uses, in_loop or isinstance(op, fir.DoLoop))
    if in_loop:
        _structure(region, uses)


def structure_branches(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        uses = Counter(target for op in find(cf.Branch, function.body.ops) for target in op.targets)
        _visit(function.body, uses, in_loop=False)
