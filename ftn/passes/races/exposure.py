"""Which of a function's own storage another thread, task or iteration could reach."""

from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects import device, fir, omp, par, race
from ftn.ir.effects import is_local, root_of

# Each of these runs its region as one or more agents of their own.
Spawning = par.Fork | omp.Task | omp.Spread | device.Teams | device.Launch


def loop_kind(op: Op) -> str | None:
    """What a loop promises of its iterations, as races.h names it."""
    if isinstance(op, race.Concurrent):
        return "concurrent"
    if not isinstance(op, par.Loop):
        return None
    if op.levels:
        return "threads"
    return "simd" if op.safelen else None


class Exposure:
    def __init__(self, body: Region) -> None:
        self.shared: set[Value] = set()  # used on both sides of the start of an agent or a loop
        self.escaping: set[Value] = set()  # its address goes where we do not follow it
        self._homes: dict[Value, tuple[int, int]] = {}
        self._visit(body, 0, 0)

    def is_checked(self, address: Value) -> bool:
        root = root_of(address)
        return not is_local(root) or root in self.shared

    def _visit(self, region: Region, agents: int, loops: int) -> None:
        for op in region.ops:
            if isinstance(op, fir.Allocation):
                self._homes[op.result] = agents, loops
            for operand in op.operands:
                root = root_of(operand)
                if root in self._homes:
                    self._use(op, operand, root, agents, loops)
            kind = loop_kind(op)
            # What a thread has made for itself, the iterations that it is dealt may all use.
            is_loop = kind in ("concurrent", "simd")
            for nested in op.regions:
                self._visit(nested, agents + isinstance(op, Spawning), loops + is_loop)

    def _use(self, op: Op, operand: Value, root: Value, agents: int, loops: int) -> None:
        home = self._homes[root]
        is_access = isinstance(op, race.Access)
        if agents != home[0] or (
            isinstance(op, race.Access) and loops != home[1] and not op.private
        ):
            self.shared.add(root)
        is_followed = is_access or isinstance(op, fir.Addressing | fir.BlockWrite | fir.FreeMem)
        if not is_followed and not (isinstance(op, fir.Access) and op.operands[-1] is operand):
            self.escaping.add(root)
