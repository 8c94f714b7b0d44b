"""Cheap array addresses. On a GPU, 64-bit arithmetic for each subscript can outweigh the loads.

    v(i, j) = u(i-1, j) + u(i, j+1)    =>    k = di + dj*n            ! 32 bits, shared by all
                                             v0(k) = u0(k-1) + u1(k)

Here `di` and `dj` count from the corner of the box that is being launched (see `threads.boxes`),
and the host computes the addresses `v0`, `u0` and `u1` of the corner's elements. It is legal
because the runtime keeps each box small enough for `k`. Other subscripts take 64 bits, with the
lower bounds in the base and the constants last, so that a stencil's points share the rest.
Addresses on the way may lie outside the array.
"""

from math import gcd

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Address, Const, Op, Region, Value, constant_of, find, walk
from ftn.ir.dialects import arith, fir, gpu, hlfir
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32, I64, PTR
from ftn.passes.gpu.accesses import Atomic
from ftn.passes.gpu.planning.host_values import HostValues, unplaced
from ftn.passes.gpu.subscripts import linear_form, plus_constant, terms
from ftn.passes.gpu.threads.boxes import Boxes
from ftn.passes.scalar.dce import remove_dead_code
from ftn.support.linear import Linear


def _times(b: Builder, value: Value, *factors: Value | int) -> Value:
    value = b.convert(value, I64)
    for factor in factors:
        value = b.mul(value, b.convert(factor, I64), wraps=True)
    return value


def _moved(b: Builder, address: Value, *steps: Value) -> Value:
    for step in steps:
        if constant_of(step) != 0:
            address = b.value(fir.CoordinateOf, PTR, address, step, wraps=True)
    return address


def _parts(designate: hlfir.Designate) -> tuple[Value, list[hlfir.Subscript], int]:
    """The base, the subscripts from the slowest on, and the offset; through any sections."""
    base, subscripts = designate.base, designate.subscripts[::-1]
    if not isinstance(base.op, hlfir.Designate):
        return base, subscripts, designate.offset
    base, outer, offset = _parts(base.op)
    return base, outer + subscripts, offset + designate.offset


def _wide(op: hlfir.Designate, b: Builder) -> Value:
    origin: Value = ZERO
    last: Value = as_value(op.offset)
    steps = []
    for index, lower, stride in reversed(op.subscripts):
        form = plus_constant(index)
        origin = b.sub(origin, b.mul(lower, stride, wraps=True), wraps=True)
        steps += [_times(b, value, stride) for value, _ in terms(form)]
        if form.constant:
            last = b.add(last, b.mul(stride, form.constant, wraps=True), wraps=True)
    return _moved(b, op.base, origin, *steps, last)


class _Narrowing:
    def __init__(self, b: Builder, body: Region, boxes: Boxes) -> None:
        self._boxes = boxes
        self._known = unplaced(body)
        self._before = HostValues(Builder(b.module, boxes.reach_code.ops), body)
        self._noted: set[object] = set()
        # An address that is accessed is aligned, and so are the strides that lead to it.
        self._units: dict[Value, int] = {}
        for op in walk(body.ops):
            if isinstance(op, fir.Access | Atomic):
                type = (op.value if isinstance(op, fir.Store) else op.result).type
                size = (
                    1
                    if isinstance(op, fir.Access) and op.unaligned
                    else min((type.members or [type])[0].size, 8)
                )
                address = op.address
                while isinstance(address.op, fir.CoordinateOf):  # a component of an element
                    size = gcd(size, constant_of(address.op.distance) or 1)
                    address = address.op.base
                self._units[address] = min(size, self._units.get(address, size))

    def _is_known(self, value: Value) -> bool:
        return self._known.value(value) is not None

    def address(self, op: hlfir.Designate, b: Builder) -> Value | None:
        (base, dimensions, constant), unit = _parts(op), self._units.get(op.result)
        if not self._is_known(base) or not all(
            self._is_known(x) for d in dimensions for x in d[1:]
        ):
            return None
        if unit is None and None not in (sizes := [constant_of(d.stride) for d in dimensions]):
            unit = gcd(8, *filter(None, sizes))  # of an element that is passed to a procedure
        corner: Value = ZERO
        offset: Value = as_value(0, I32)
        steps = []
        moves: dict[int, list[tuple[Value, int]]] = {}  # an index may stand in several subscripts
        for index, lower, stride in dimensions:
            form, fixed = self._form(index), b.sub(0, lower, wraps=True)
            shift = form.constant
            if (size := constant_of(stride)) is not None:
                constant, shift = constant + size * shift, 0
            for value, factor in terms(form):
                if isinstance(along := value.op, gpu.Index) and unit is not None:
                    fixed = b.add(fixed, _times(b, along.start, factor), wraps=True)
                    moves.setdefault(along.dimension, []).append((stride, abs(factor)))
                    units = b.convert(
                        _in_units(b, _times(b, stride, along.step, factor), unit), I32
                    )
                    offset = b.add(offset, b.mul(along.count, units, wraps=True), wraps=True)
                elif self._is_known(value):
                    fixed = b.add(fixed, _times(b, value, factor), wraps=True)
                elif value.op is None:  # so LLVM sees that a(k - 1) was a(k) an iteration ago
                    steps.append(_times(b, b.add(_times(b, value, factor), shift), stride))
                    shift = 0
                else:
                    steps.append(_times(b, value, _times(b, stride, factor)))
            fixed = b.add(fixed, shift, wraps=True)
            corner = b.add(corner, b.mul(fixed, stride, wraps=True), wraps=True)
        for position, each in moves.items():
            self._note_reach(base, position, each, unit or 1)
        return _moved(b, base, corner, _times(b, offset, unit or 1), *steps, as_value(constant))

    def _form(self, index: Value) -> Linear:
        """A sum of several values that only the kernel knows is cheaper in the subscript's type."""
        form = linear_form(index)
        others = [
            x for x, _ in terms(form) if not (isinstance(x.op, gpu.Index) or self._is_known(x))
        ]
        return form if len(others) < 2 else plus_constant(index)

    def _note_reach(
        self, base: Value, position: int, moves: list[tuple[Value, int]], unit: int
    ) -> None:
        b, boxes = self._before.b, self._boxes
        # Whether a stride is read from a descriptor.
        is_read = any(x.op is not None and not isinstance(x.op, arith.MulI) for x, _ in moves)
        key = base if is_read else None, position, *moves, unit
        if key in self._noted:
            return
        self._noted.add(key)
        address, step = self._before.value(base), boxes.dimensions[position].step
        reach: Value = ZERO
        for stride, factor in moves:
            size = self._before.value(stride)
            assert size is not None
            move = _in_units(b, _times(b, size, step, factor), unit)
            reach = b.add(reach, b.max(move, b.sub(0, move, wraps=True)), wraps=True)
        assert address is not None
        if is_read:  # the strides of an array that is absent or not allocated may be anything
            reach = b.select(b.is_null(address), 0, reach)
        boxes.reaches[position] = b.max(boxes.reaches[position], reach)


def _in_units(b: Builder, size: Value, unit: int) -> Value:
    number = constant_of(size)
    if number is not None:
        return as_value(number // unit)
    return b.binary(arith.ShRSI, size, unit.bit_length() - 1) if unit > 1 else size


def expand(b: Builder, body: Region, boxes: Boxes | None = None) -> None:
    """Replaces each hlfir.designate by arithmetic."""
    narrowing = _Narrowing(b, body, boxes) if boxes else None
    replacements: dict[Op, tuple[Region, Value]] = {}
    for op in find(hlfir.Designate, body.ops):
        with b.inside(code := Region()):
            b.loc = op.loc
            replacements[op] = code, (narrowing and narrowing.address(op, b)) or _wide(op, b)

    def designate(op: Op, sweep: Sweep) -> None:
        code, address = replacements[op]
        sweep.emit(code.ops)
        sweep.replace(op.results, [sweep.current(address)])

    Sweep(b.module, {hlfir.Designate: designate, gpu.Index: _index}).rewrite(body)


def _index(op: gpu.Index, sweep: Sweep) -> None:
    b = sweep.b
    distance = b.mul(b.convert(op.count, op.result.type), op.step, wraps=True)
    sweep.replace(op.results, [b.add(op.start, distance, wraps=True)])


def _is_worth_passing(value: Value) -> bool:
    """A widened integer is best widened in the kernel, which can then multiply in 32 bits. Real
    arithmetic stays there too, since on the host it might trap."""
    op = value.op
    if op is None or not op.is_pure or value.type is I1:
        return False
    is_widened = isinstance(op, fir.Convert) and op.value.type.size < value.type.size
    return not is_widened and _is_integral(value)


def _is_integral(value: Value) -> bool:
    return value.type.is_integer or value.type is PTR


def hoist_to_host(host: Builder, body: Region) -> None:
    """What every thread would compute alike becomes a parameter."""
    known, ops = HostValues(host, body), list(walk(body.ops))
    varying = set(body.args)
    for op in ops:
        varying.update(*(region.args for region in op.regions))
        is_fixed = op.is_pure and all(map(_is_integral, (*op.operands, *op.results)))
        is_fixed &= not all(isinstance(x, Const) for x in op.operands)
        if not is_fixed or any(x in varying or isinstance(x, Address) for x in op.operands):
            varying.update(op.results)
    used = {x for op in ops if not op.results or op.result in varying for x in op.operands}
    for op in reversed(ops):
        if op.results and op.result in used and not _is_worth_passing(op.result):
            used.update(op.operands)
    inside = (op.result for op in ops if op.results and op.result not in varying)
    moved = {x: known.value(x) for x in inside if x in used and _is_worth_passing(x)}
    for op in ops:
        op.operands = [moved.get(operand) or operand for operand in op.operands]
    remove_dead_code(body)
