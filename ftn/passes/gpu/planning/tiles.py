"""Tiling through shared memory: a block takes a tile of a nest, and its threads move some of the
tile's data between global and shared memory together, in the order that coalesces.

    do j = 1, n                       for each 32 x 32 tile:
      do i = 1, m                       t(i, j) = a(j, i)       ! lanes along j
        b(i, j) = a(j, i)      =>       barrier
      end do                            b(i, j) = t(i, j)       ! lanes along i
    end do

That is a transposition. It is legal for an element that every iteration accesses, if nothing else
in the iteration may reach it by other subscripts and one of the two accesses writes. The `cache`
directive is served in the same way (see `windows`).
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Op, Region, Value, clone, constant_of, find, free_values, substitute, walk
from ftn.ir.dialects import arith, fir, hlfir, par
from ftn.ir.effects import Jump, is_local, is_pure_call, place_of, root_of
from ftn.ir.types import I32, I64, PTR, Type
from ftn.passes.analysis.value_numbering import expression
from ftn.passes.gpu import hardware
from ftn.passes.gpu.accesses import is_unchanged, places_written
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning import strides
from ftn.passes.gpu.planning.levels import always_run
from ftn.passes.gpu.subscripts import linear_form, terms
from ftn.passes.gpu.threads.groups import ZERO32

THREADS = 256  # of a block
LONGEST = 1 << 30  # of a tiled loop, so that distances within it fit 32 bits
BUDGET = 36 << 10  # bytes of shared memory
_ROWS = THREADS // WARP


class Buffer:
    """A two-dimensional array in shared memory."""

    def __init__(self, b: Builder, type: Type, width: int, height: int) -> None:
        self._address = hardware.shared_memory(b, "tile", width * height * type.size)
        self._size, self._width = type.size, width
        self.alias = AliasClass(Origin.GLOBAL, (self._address.symbol,))

    def at(self, b: Builder, column: Value, row: Value) -> Value:
        """Loop indices are added last, since unrolling makes them constant displacements."""
        form = (linear_form(row) * self._width + linear_form(column)) * self._size
        address: Value = self._address
        for value, factor in sorted(terms(form), key=lambda term: term[0].op is None):
            step = b.convert(b.mul(b.convert(value, I32), factor), I64)
            address = b.value(fir.CoordinateOf, PTR, address, step, wraps=True)
        return b.value(fir.CoordinateOf, PTR, address, as_value(form.constant), wraps=True)

    def redirect(self, b: Builder, body: Region, access: fir.Access, *position: Value) -> None:
        """`b` has just computed the position, in operations that belong before the access."""
        access.address, access.alias = self.at(b, *position), self.alias
        for region in (body, *(each for op in walk(body.ops) for each in op.regions)):
            if access in region.ops:
                at = region.ops.index(access)
                region.ops[at:at] = b.ops


class Tiling:
    """Of a gang loop's last one or two indices. The loop then runs over the tiles' corners."""

    def __init__(self, b: Builder, loop: Op, kernel: Region, sizes: Sequence[int]) -> None:
        self._b, self._loop = b, loop
        self.body, self.indices = loop.body, loop.body.args[-len(sizes) :]
        self.body.ops[:0] = _take_private_slots(loop, kernel)
        outer = Region(index.type for index in self.body.args)
        substitute(
            self.body.ops, dict(zip(self.body.args[: -len(sizes)], outer.args, strict=False))
        )
        self.corners = outer.args[-len(sizes) :]
        loop.regions, first = [outer], len(outer.args) - len(sizes)
        self._stops = loop.operands[3 * first + 1 : -2 : 3]
        for n, size in enumerate(sizes, first):
            loop.operands[3 * n + 2] = b.convert(size, I32)

    def rename(self, names: dict[Value, str]) -> None:
        """Gives the loop's new indices the names of the old."""
        pairs = zip(self.body.args, self._loop.body.args, strict=True)
        names.update((new, names[old]) for old, new in pairs if old in names)

    @contextmanager
    def phase(self) -> Iterator[Value]:
        """What every thread of the block runs. It gives the thread's number."""
        b, region = self._b, Region()
        self._loop.body.ops.append(
            par.Fork(self._loop.loc, [ZERO32] * 2, (), [region], level="thread", openacc=True)
        )
        with b.inside(region):
            yield b.value(par.Id, I32, level="thread")

    @contextmanager
    def within(
        self, offsets: Sequence[Value], halos: Sequence[int] = (0, 0)
    ) -> Iterator[list[Value]]:
        """If the position lies in the nest, or its halo. It gives the indices there."""
        b = self._b
        is_inside: Value = TRUE
        for offset, corner, stop, halo in zip(
            offsets, self.corners, self._stops, halos, strict=False
        ):
            fits = b.compare("<=", b.sub(offset, halo), b.sub(stop, corner))
            is_inside = b.and_(is_inside, fits)
        with b.if_(is_inside):
            # The mask changes nothing, but an offset that is plainly small is cheaper to scale.
            yield [b.add(x, b.and_(y, 0xFFFF)) for x, y in zip(self.corners, offsets, strict=True)]

    def computed(self, value: Value, indices: Sequence[Value]) -> Value:
        """A value of the body, as it is at other indices."""
        values = dict(zip(self.indices, indices, strict=True))
        self._b.ops += clone(inputs_of(value, self.body), values)
        return values.get(value, value)

    def run_body(self, indices: Sequence[Value]) -> None:
        substitute(self.body.ops, dict(zip(self.indices, indices, strict=True)))
        self._b.ops += self.body.ops


def inputs_of(value: Value, body: Region) -> list[Op]:
    """The operations of the body that lead to a value, in order."""
    wanted, found = {value}, []
    for op in reversed(list(walk(body.ops))):
        if not wanted.isdisjoint(op.results):
            wanted.update(op.operands)
            found.append(op)
    return found[::-1]


def is_computable(value: Value, loop: Op) -> bool:
    """Whether any thread can compute it for any iteration, from the indices alone."""
    ops, written = inputs_of(value, loop.body), places_written(loop.body.ops)
    inner = {arg for op in walk(loop.body.ops) for region in op.regions for arg in region.args}
    return value not in inner and all(
        (op.is_pure or (isinstance(op, fir.Load) and is_unchanged(op, written)))
        and inner.isdisjoint(op.operands)
        for op in ops
    )


def _private_slots(loop: Op) -> set[Value]:
    written = {place.root for place in places_written(loop.body.ops)}
    return {x for x in map(root_of, free_values(loop.body)) if is_local(x) and x in written}


def _take_private_slots(loop: Op, kernel: Region) -> list[Op]:
    slots = {slot.op for slot in _private_slots(loop)}
    taken = [op for op in walk(kernel.ops) if op in slots]
    for region in (kernel, *(each for op in walk(kernel.ops) for each in op.regions)):
        region.ops = [op for op in region.ops if op not in slots]
    return taken


def can_tile(loop: Op, kernel: Region, indices: Sequence[Value]) -> bool:
    """The body must be plain, and each thread able to make its own private variables."""
    inside = set(walk(loop.body.ops))
    own = _private_slots(loop) | {loop.result}
    steps = dict(zip(loop.body.args, loop.operands[2::3], strict=False))
    return (
        all(index.type is I32 and constant_of(steps[index]) == 1 for index in indices)
        and all(own.isdisjoint(op.operands) for op in walk(kernel.ops) if op not in inside)
        and all(isinstance(slot.op, fir.Alloca) for slot in own - {loop.result})
        and all(is_pure_call(op) for op in inside if isinstance(op, fir.Call))
        and not any(isinstance(op, Jump | fir.BlockWrite) for op in inside)
    )


def key_of(value: Value) -> Hashable:
    """Equal for values that are sure to be equal."""
    op = value.op
    if constant_of(value) is not None or (
        value.type.is_integer and linear_form(value).terms != {value: 1}
    ):
        return linear_form(value)
    if isinstance(op, fir.Addressing):
        return expression(op, [key_of(operand) for operand in op.operands])
    return value


def _transposed(loop: Op, across: Value) -> list[list[fir.Access]]:
    """By element, the accesses that stride along the last index but not along another."""
    body, certain = loop.body, set(always_run(loop.body))
    along = {access.op: far for access, far in strides.distances(body, body.args[-1], body)}
    groups: dict[Hashable, list[fir.Access]] = {}
    for access, far in strides.distances(body, across, body):
        op = access.op
        is_turned = (
            strides.is_strided(access, along[op])
            and far > 0
            and not strides.is_strided(access, far)
        )
        if is_turned and isinstance(op, fir.Access) and op.is_plain and op in certain:
            groups.setdefault((key_of(op.address), op.type), []).append(op)
    return [group for group in groups.values() if _can_stage(group, loop)]


def _can_stage(group: list[fir.Access], loop: Op) -> bool:
    first, is_written = group[0], any(isinstance(op, fir.Store) for op in group)
    place = place_of(first.address, first.alias)
    others = [op for op in walk(loop.body.ops) if op not in group]
    written = places_written([op for op in others if not op.regions])
    read = (op for op in others if isinstance(op, fir.Load) and is_written)
    touched = written | {place_of(op.address, op.alias) for op in read}
    is_apart = not any(place.may_overlap(x) for x in touched if not _is_private(x.root))
    return (
        is_apart
        and isinstance(first.address.op, hlfir.Designate)
        and is_computable(first.address, loop)
    )


def _is_private(root: object) -> bool:
    return isinstance(root, Value) and is_local(root)


def find_transposition(loop: Op, kernel: Region) -> Value | None:
    """The index that, with the last one, is worth tiling."""
    if any(find(fir.Loop, loop.body.ops)) or any(find(par.Loop, loop.body.ops)):
        return None
    for across in reversed(loop.body.args[:-1]):
        sizes = [group[0].type.size * WARP * (WARP + 1) for group in _transposed(loop, across)]
        if 0 < sum(sizes) <= BUDGET and can_tile(loop, kernel, [across, loop.body.args[-1]]):
            return across
    return None


def transpose(b: Builder, loop: Op, kernel: Region, across: Value) -> Tiling:
    groups, indices = _transposed(loop, across), loop.body.args
    ranges = {index: loop.operands[3 * n : 3 * n + 3] for n, index in enumerate(indices)}
    indices.insert(-1, indices.pop(indices.index(across)))
    loop.operands[:-2] = [bound for index in indices for bound in ranges[index]]
    tiling = Tiling(b, loop, kernel, (WARP, WARP))
    # The extra column keeps a warp's accesses in different banks, in both directions.
    staged = [(group, Buffer(b, group[0].type, WARP + 1, WARP)) for group in groups]

    @contextmanager
    def elements(is_turned: bool) -> Iterator[tuple[list[Value], list[Value]]]:
        with tiling.phase() as thread, b.loop(ZERO32, WARP - 1, _ROWS, unrolled=True) as row:
            offsets = [b.add(row, b.binary(arith.ShRUI, thread, 5)), b.and_(thread, WARP - 1)]
            offsets = offsets[:: -1 if is_turned else 1]
            with tiling.within(offsets) as position:
                yield offsets[::-1], position

    originals = {group[0]: (group[0].address, group[0].alias) for group in groups}
    with elements(is_turned=True) as (offsets, position):
        for (first, *_), buffer in staged:
            if isinstance(first, fir.Load):
                value = b.load(first.type, tiling.computed(first.address, position), first.alias)
                b.store(value, buffer.at(b, *offsets), buffer.alias)
    written = [(group[0], buffer) for group, buffer in staged if any(find(fir.Store, group))]
    if written:
        with elements(is_turned=True) as (offsets, position):
            for first, buffer in written:
                address, alias = originals[first]
                value = b.load(first.type, buffer.at(b, *offsets), buffer.alias)
                b.store(value, tiling.computed(address, position), alias)
    with elements(is_turned=False) as (offsets, position):
        for group, buffer in staged:
            for access in group:
                with b.inside(Region()):
                    buffer.redirect(b, tiling.body, access, *offsets)
        tiling.run_body(position)
    phases = loop.body.ops
    phases[1:] = phases[:0:-1]  # the body was written last, since that changes it
    return tiling
