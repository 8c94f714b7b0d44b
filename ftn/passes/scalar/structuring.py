"""`structure-branches`: forward jumps within a loop's body become IF blocks.

    do i = 1, n                      do i = 1, n
      if (far(i)) goto 10              if (far(i)) then
      call add(i)                        call skip(i)
      cycle                  =>        else
    10 call skip(i)                      call add(i)
    end do                             end if
                                     end do

The loop analyses know conditions but not branches. Code may move into a branch of a condition if
that is the only way to reach it, and nothing further on uses its values.
"""

from collections import Counter
from collections.abc import Iterator

from ftn.ir.core import Label, Op, Region, Value, find, walk
from ftn.ir.dialects import cf, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_MOST_JUMPS = 16  # in one body; each nests what follows it one level deeper
_LONGEST_BODY = 1000  # operations


def _tails(ops: list[Op]) -> Iterator[list[Op]]:
    """The lists of operations in which the paths through `ops` end."""
    last = ops[-1] if ops else None
    if isinstance(last, fir.If) and not last.results:
        for region in last.regions:
            yield from _tails(region.ops)
    else:
        yield ops


def _target(tail: list[Op]) -> Label | None:
    last = tail[-1] if tail else None
    return last.targets[0] if isinstance(last, cf.Br) else None


class _Structuring:
    """Of one region, which it takes as runs of operations between labels."""

    def __init__(self, region: Region, uses: Counter[Label]) -> None:
        self.uses = uses
        self.ahead = {op.label for op in region.ops if isinstance(op, cf.Mark)}
        self.shared = self._shared_values(region)

    @staticmethod
    def _shared_values(region: Region) -> set[Value]:
        """Those that are used past a label."""
        earlier: set[Value] = set()
        own: set[Value] = set()
        shared: set[Value] = set()
        for op in region.ops:
            if isinstance(op, cf.Mark):
                earlier |= own
            own.update(op.results)
            shared.update(v for each in walk([op]) for v in each.operands if v in earlier)
        return shared

    def can_move(self, ops: list[Op]) -> bool:
        return all(self.shared.isdisjoint(op.results) for op in ops)

    def jumps_ahead(self, ops: list[Op]) -> bool:
        return all(_target(tail) in self.ahead for tail in _tails(ops))

    def absorb(self, ops: list[Op]) -> None:
        """Where one branch of a condition jumps, what follows goes into the other."""
        for position in reversed(range(len(ops))):
            op = ops[position]
            if isinstance(op, cf.Mark):
                return
            if isinstance(op, fir.If) and not op.results and self.can_move(ops[position + 1 :]):
                staying = [region for region in op.regions if not self.jumps_ahead(region.ops)]
                if len(staying) == 1:
                    staying[0].ops += ops[position + 1 :]
                    del ops[position + 1 :]
                for region in op.regions if op is ops[-1] else ():
                    self.absorb(region.ops)

    def join(self, ops: list[Op], mark: cf.Mark, run: list[Op], following: Label) -> None:
        """Add a label and its run to `ops`, without the label if that can be."""
        self.absorb(ops)
        jumping = [tail for tail in _tails(ops) if _target(tail) is mark.label]
        is_only_way = len(jumping) == self.uses[mark.label] == 1 and self.jumps_ahead(ops)
        self.ahead.remove(mark.label)
        self.uses[mark.label] -= len(jumping)
        for tail in jumping:
            tail.pop()
        if (
            is_only_way
            and mark.label is not following
            and jumping[0] is not ops
            and self.can_move(run)
        ):
            jumping[0] += run
            if not run or not isinstance(run[-1], cf.Branch):
                jumping[0].append(cf.Br(mark.loc, [], targets=[following]))
                self.uses[following] += 1
        else:
            ops += [mark, *run] if self.uses[mark.label] else run


def _structure(region: Region, uses: Counter[Label]) -> None:
    marks = [(n, op) for n, op in enumerate(region.ops) if isinstance(op, cf.Mark)]
    jumps = sum(uses[op.label] for _, op in marks)
    if not marks or jumps > _MOST_JUMPS or len(region.ops) > _LONGEST_BODY:
        return
    if isinstance(region.ops[-1], fir.Result):
        return
    end = cf.Mark(marks[-1][1].loc, [], label=Label())
    marks.append((len(region.ops), end))
    region.ops.append(end)
    structuring, ops = _Structuring(region, uses), region.ops[: marks[0][0]]
    for (start, mark), (stop, following) in zip(marks, [*marks[1:], marks[-1]], strict=True):
        structuring.join(ops, mark, region.ops[start + 1 : stop], following.label)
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
