"""Divergence analysis: what may differ between the threads of a block.

A value is *uniform* if all threads that compute it get the same, and control is uniform where all
that are still running take the same way. A thread that leaves the kernel counts for neither.
"""

from ftn.ir.core import Label, Op, Region, Value, walk
from ftn.ir.dialects import cf, fir, simt
from ftn.ir.effects import is_local, root_of
from ftn.passes.analysis.value_numbering import is_function_of_operands
from ftn.passes.simt.slots import return_label, unexposed_slots


class Divergence:
    def __init__(self, body: Region) -> None:
        # The scalar variables, with their accesses.
        self.slots = {
            slot: fields[0]
            for slot, fields in unexposed_slots(body).items()
            if list(fields) == [0] and all(op.address is slot for op in fields[0])
        }
        self.varying: set[Value] = set()  # for one of the slots: what it holds
        self.divergent: set[Op] = set()  # that some threads may run and others not
        self.parents: dict[Op, Op | None] = dict.fromkeys(body.ops)
        self._ops = list(walk(body.ops))
        for op in self._ops:
            self.parents |= {inner: op for region in op.regions for inner in region.ops}
        self._positions = {op: position for position, op in enumerate(self._ops)}
        self.marks = {op.label: op for op in self._ops if isinstance(op, cf.Mark)}
        self.end = return_label(body) or Label()
        size = -1
        while size < (size := len(self.varying) + len(self.divergent)):
            for op in self._ops:
                self._visit(op)

    def _visit(self, op: Op) -> None:
        is_varying = op in self.divergent or not self.varying.isdisjoint(op.operands)
        if isinstance(op, fir.Store) and op.address in self.slots:
            self.varying.update([op.address] if is_varying else ())
            return
        if is_varying or self._is_source(op):
            self.varying.update(op.results)
        if is_varying and isinstance(op, cf.Branch):
            for target in set(op.targets) - {self.end}:
                self.divergent.update(self._skipped(op, self.marks[target]))
        for region in op.regions if is_varying else ():
            self.varying.update(region.args)
            self.divergent.update(region.ops)

    def _is_source(self, op: Op) -> bool:
        if isinstance(op, simt.Index):
            return op.register == "tid"
        if isinstance(op, fir.Load):
            is_private = is_local(root_of(op.address)) and op.address not in self.slots
            return is_private or not op.is_plain
        if isinstance(op, fir.Alloca):
            return op.result not in self.slots
        return not (op.is_pure or is_function_of_operands(op))

    def _skipped(self, branch: Op, mark: Op) -> list[Op]:
        """What lies between the two, with all of each construct that the branch leaves."""
        while self.parents[branch] is not self.parents[mark]:
            parent = self.parents[branch]
            assert parent is not None
            branch = parent
        first, last = sorted(self._positions[op] for op in (branch, mark))
        between = self._ops[first:last] + list(walk([self._ops[last]]))
        return [op for op in between if op is not mark]
