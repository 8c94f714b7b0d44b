"""Values of a kernel that the host can compute before it launches the kernel."""

from ftn.ir.builder import ONE, Builder
from ftn.ir.core import Address, Op, Region, Value, clone, constant_of, walk
from ftn.ir.dialects import arith, fir, func, hlfir
from ftn.ir.effects import root_of
from ftn.passes.gpu.subscripts import linear_form
from ftn.support.source import NOWHERE

FixedAddressing = hlfir.Declare | fir.CoordinateOf
_READING = fir.Load | FixedAddressing


def position_of(address: Value) -> tuple[Value, int] | None:
    """A root, and a constant offset from it."""
    offset = 0
    while isinstance(op := address.op, FixedAddressing):
        if isinstance(op, fir.CoordinateOf):
            if (distance := constant_of(op.distance)) is None:
                return None
            offset += distance * op.scale
        address = op.base
    return address, offset


class HostValues:
    def __init__(self, host: Builder, kernel: Region) -> None:
        self.b = host
        self._inside: set[Value] = set()
        self._known: dict[Value, Value | None] = {}
        # What is stored in the kernel's own slots, for those that nothing else can change.
        self._stored: dict[tuple[Value, int], list[Value]] = {}
        self._unsure: set[Value] = set()
        for op in walk(kernel.ops):
            self._inside.update(op.results, *(region.args for region in op.regions))
            used = op.operands
            if isinstance(op, fir.Store) and (position := position_of(used[1])) is not None:
                self._stored.setdefault(position, []).append(used[0])
                used = used[:1]
            if not isinstance(op, _READING):
                self._unsure.update(map(root_of, used))

    def value(self, value: Value) -> Value | None:
        """The same value on the host, where this appends what computes it."""
        if value not in self._inside:
            return None if isinstance(value, Address) else value
        if value not in self._known:
            self._known[value] = None
            self._known[value] = self._result(value.op) if value.op else None
        return self._known[value]

    def _result(self, op: Op) -> Value | None:
        if isinstance(op, fir.Load):
            return self._loaded(op)
        is_safe = isinstance(op, arith.Division) and constant_of(op.right) not in (
            None,
            0,
            -1,
        )
        if not op.is_pure and not is_safe:
            return None
        operands = {each: known for each in op.operands if (known := self.value(each))}
        if len(operands) < len(set(op.operands)):
            return None
        self.b.ops += clone([op], operands)
        return operands[op.result]

    def _loaded(self, load: fir.Load) -> Value | None:
        position = position_of(load.address)
        if position is None or position[0] in self._unsure or position[0] not in self._inside:
            return None
        origin, stored = position[0].op, self._stored.get(position, [])
        is_slot = isinstance(origin, fir.Alloca)
        if not is_slot or len(stored) != 1 or stored[0].type is not load.result.type:
            return None
        (root, start), size = position, load.result.type.size
        for (other, offset), values in self._stored.items():
            if other is root and offset != start and -values[0].type.size < offset - start < size:
                return None
        return self.value(stored[0])

    def values(self, values: list[Value]) -> list[Value] | None:
        known = [each for each in map(self.value, values) if each is not None]
        return known if len(known) == len(values) else None

    def trip_counts(self, loop: Op) -> list[Value] | None:
        """Of a par.loop, a fir.do_loop or an hlfir.elemental."""
        if isinstance(loop, hlfir.Elemental):
            return self.values(loop.operands)
        b, bounds = self.b, self.values(loop.operands[: 3 * len(loop.body.args)])
        if bounds is None:
            return None
        # The kernel may never reach a loop whose step is zero.
        steps = [b.select(b.compare("==", step, 0), 1, step) for step in bounds[2::3]]
        return list(map(b.trip_count, bounds[::3], bounds[1::3], steps))

    def iterations(self, loop: Op) -> Value | None:
        counts = self.trip_counts(loop)
        if counts is None:
            return None
        total: Value = ONE
        for count in counts:
            total = self.b.mul(total, count, wraps=True)
        return total


def constant_trips(loop: Op) -> int | None:
    if not isinstance(loop, hlfir.Elemental) and len(loop.body.args) == 1:  # as in `j - 1, j + 1`
        start, stop, step = map(linear_form, loop.operands[:3])
        if (span := stop.minus_constant(start)) is not None and step.constant and not step.terms:
            return max(span // step.constant + 1, 0)
    count = unplaced(Region()).iterations(loop)
    return None if count is None else constant_of(count)


def unplaced(kernel: Region) -> HostValues:
    """For asking what the host could compute, without making it do so."""
    return HostValues(Builder(func.Module(NOWHERE, [], (), [Region()])), kernel)
