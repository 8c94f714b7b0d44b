"""Liveness of scalars and small arrays: where the bytes of a stack slot may still be read."""

from ftn.ir.aliasing import Origin
from ftn.ir.core import Label, Op, Region, Value, constant_of, walk
from ftn.ir.dialects import cf, fir, func
from ftn.ir.effects import is_pure_call, root_of
from ftn.passes.analysis.affine import Forms
from ftn.passes.analysis.alias import reference
from ftn.passes.analysis.value_numbering import Leaders
from ftn.support.linear import Linear

_LARGEST_SLOT = 256  # bytes
_MOST_ROUNDS = 4  # over a function whose branches lead backward
_NAMING = fir.Declare | fir.Addressing


def _tracked_slots(ops: list[Op]) -> tuple[dict[Value, int], set[Value]]:
    """The sizes of the slots that are only loaded, stored or passed to calls, and those passed."""
    slots: dict[Value, int] = {}
    passed: set[Value] = set()
    others: set[Value] = set()
    for op in walk(ops):
        if isinstance(op, fir.Alloca):
            slots[op.result] = op.size
        elif isinstance(op, fir.Access):
            is_target = op.alias is not None and op.alias.origin is Origin.TARGET
            others.update(op.operands[:-1] if op.is_plain and not is_target else op.operands)
        elif isinstance(op, fir.Call):
            passed.update(op.operands)
        elif not isinstance(op, _NAMING):
            others.update(op.operands)
    exposed = set(map(root_of, others))
    small = {s: size for s, size in slots.items() if size <= _LARGEST_SLOT and s not in exposed}
    return small, set(map(root_of, passed))


class Liveness:
    """Tracks the slots that a region makes. A set of bytes is an integer with a bit for each."""

    def __init__(self, region: Region) -> None:
        sizes, passed = _tracked_slots(region.ops)
        self.bits: dict[Value, int] = {}
        total = 0
        for slot, size in sizes.items():
            self.bits[slot], total = (1 << size) - 1 << total, total + size
        # A callee may keep an address, so every call counts as reading these.
        self._passed = sum(bits for slot, bits in self.bits.items() if slot in passed)
        self._forms = Forms(Leaders())
        self._at_label: dict[Label, int] = {}
        self._is_stale = False
        self._assumed: set[Label] = set()
        # For each loop, the bytes that carry a value into, around or out of its body.
        self.carried: dict[fir.DoLoop, int] = {}
        for _ in range(_MOST_ROUNDS):
            self._is_stale = False
            self._assumed.clear()
            self._before(region.ops, 0, is_final=True)
            if not self._is_stale:
                return
        self.carried.clear()

    def _bytes(self, access: fir.Access, whole: int, loop: fir.DoLoop | None = None) -> int | None:
        """The bytes that the access surely reaches, over all the iterations of a given loop."""
        found, count = reference(access, self._forms), 1
        if loop is not None:
            start, stop, step = map(constant_of, loop.operands)
            moving = [
                k for k, form in found.subscripts.items() if form and loop.index in form.terms
            ]
            form = found.subscripts[moving[0]] if moving == [Linear(found.size)] else None
            if (
                start is None
                or stop is None
                or step != 1
                or not form
                or form.terms[loop.index] != 1
            ):
                return None
            found.subscripts[moving[0]] = form.substituted(loop.index, Linear(start))
            count = min(stop - start + 1, _LARGEST_SLOT)
        cell = found.cell
        if (
            cell is None
            or not 0 <= cell < _LARGEST_SLOT
            or count < 1
            or found.base not in self.bits
        ):
            return None
        return ((1 << found.size * count) - 1) * (whole & -whole) << cell & whole

    def _filled(self, loop: fir.DoLoop) -> int:
        """What a loop with constant bounds is sure to store to, as `v = 0` does."""
        filled = 0
        for op in (
            loop.body.ops
            if all(op.is_pure or isinstance(op, fir.Access) for op in loop.body.ops)
            else ()
        ):
            if isinstance(op, fir.Store) and (whole := self.bits.get(root_of(op.address), 0)):
                filled |= self._bytes(op, whole, loop) or 0
        return filled

    def _before(self, ops: list[Op], live: int, is_final: bool) -> int:
        """The bytes live before the operations. Only with `is_final` does it record `carried`."""
        bits = self.bits
        for op in reversed(ops):
            if op.is_pure:
                continue
            if isinstance(op, fir.Access):
                if whole := bits.get(root_of(op.address), 0):
                    known = self._bytes(op, whole)
                    live = live | (known or whole) if op.results else live & ~(known or 0)
            elif isinstance(op, fir.If):
                first, second = (self._before(each.ops, live, is_final) for each in op.regions)
                live = first | second
            elif isinstance(op, fir.DoLoop):
                exposed = self._before(op.body.ops, 0, is_final=False)
                if is_final:
                    self.carried[op] = live | exposed
                    self._before(op.body.ops, live | exposed, is_final=True)
                live = live & ~self._filled(op) | exposed
            elif isinstance(op, cf.Mark):
                earlier = self._at_label.get(op.label, 0)
                self._is_stale |= bool(live & ~earlier) and op.label in self._assumed
                self._at_label[op.label] = earlier | live
            elif isinstance(op, cf.Branch):
                self._assumed.update(op.targets)
                live = 0
                for target in op.targets:
                    live |= self._at_label.get(target, 0)
            elif isinstance(op, func.Return):
                live = 0
            elif isinstance(op, fir.Alloca):
                live &= ~bits.get(op.result, 0)
            elif isinstance(op, fir.Call) and not is_pure_call(op):
                live |= self._passed
            elif isinstance(op, fir.Call):
                live |= sum({bits.get(root_of(operand), 0) for operand in op.operands})
            elif op.regions:
                live = -1
        return live
