"""What the values and accesses in a loop nest depend on."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.effects import (
    BRANCHES,
    DIVISIONS,
    PURE,
    STORES,
    Place,
    is_pure_call,
    place_of,
    places_written,
)
from ftn.ir.folding import evaluated
from ftn.ir.types import PTR, Type
from ftn.passes.loops.analysis.invariants import is_long_loop

# Stands, among the indices that a value depends on, for memory that the nest writes.
CHANGING = Value(PTR)
_NOTHING: frozenset[Value] = frozenset()
_SIGNS = {"arith.addi": 1, "arith.subi": -1}
_OBSTACLES = BRANCHES | {"cf.label", "fir.copy", "fir.fill", "fir.allocmem", "fir.declare"}


class Subscript(NamedTuple):
    value: Value
    lower: Value
    stride: Value


class Slice(NamedTuple):
    dimension: Hashable
    offset: int  # of the subscript in it from a loop's index


class Access(NamedTuple):
    op: Op
    address: Value
    place: Place
    base: Value
    subscripts: list[Subscript]  # through sections and components, the whole array's first
    confining: list[Subscript]  # all but the starts of sections, and those that count from them
    run: int  # numbers the stretch of code between long loops that it stands in
    loops: tuple[Op, ...]  # the long loops around it, within the nest
    always: bool  # it runs whenever its run does

    @property
    def is_store(self) -> bool:
        return self.op.name in STORES

    @property
    def type(self) -> Type:
        return (self.op.results or self.op.operands)[0].type


def _parts(address: Value) -> tuple[Value, list[Subscript], list[Subscript]]:
    subscripts: list[Subscript] = []
    confining: list[Subscript] = []
    while (op := address.op) is not None:
        if op.name == "hlfir.designate":
            rest, starts = op.operands[1:], op.attrs.get("starts", 0)
            own = [Subscript(*rest[n : n + 3]) for n in range(0, len(rest), 3)]
            subscripts[:0] = own
            later = [] if starts else confining
            confining = [s for n, s in enumerate(own) if not starts >> n & 1] + later
        elif not (op.name == "fir.coordinate_of" and _is_component(op)):
            break
        address = op.operands[0]
    return address, subscripts, confining


def _is_component(op: Op) -> bool:
    """Whether it offsets an array element by a constant."""
    inner = op.operands[0].op
    if inner is None or constant_of(op.operands[1]) is None:
        return False
    return inner.name == "hlfir.designate" or (inner.name == op.name and _is_component(inner))


def split_offset(value: Value) -> tuple[Value, int]:
    """As another value plus a constant."""
    offset = 0
    while (op := value.op) is not None and "unsigned" not in op.attrs:
        if op.name in _SIGNS and (constant := constant_of(op.operands[1])) is not None:
            offset += _SIGNS[op.name] * constant
        elif op.name != "fir.convert" or not _widens(op.operands[0].type, value.type):
            break
        value = op.operands[0]
    return value, offset


def _widens(source: Type, result: Type) -> bool:
    return source.is_integer and result.is_integer and 1 < source.bits < result.bits


def offset_from(value: Value, index: Value) -> int | None:
    """The constant c, if the value is index + c."""
    rest, offset = split_offset(value)
    return offset if rest is index else None


def _is_function_of_operands(op: Op) -> bool:
    if op.name == "fir.call":
        return is_pure_call(op)
    return op.name in PURE or op.name in DIVISIONS or op.name == "fir.alloca"


def is_straight(ops: Iterable[Op]) -> bool:
    """Whether they run to their end, hold no long loop, and reach memory by loads and stores."""
    return not any(
        op.name in _OBSTACLES or "noreturn" in op.attrs or is_long_loop(op) for op in walk(ops)
    )


class Nest:
    def __init__(self, loop: Op) -> None:
        self.loop = loop
        self.index = loop.body.args[0]
        self.written = places_written(loop.body.ops)
        self.accesses: list[Access] = []
        self._inputs: dict[Value, frozenset[Value]] = {self.index: frozenset([self.index])}
        self._first_like: dict[Hashable, Value] = {}  # by value, and by how it is computed
        self._loops = {self.index: loop}
        self._run = 0
        self._scan(loop.body, (), always=True)

    def inputs(self, value: Value) -> frozenset[Value]:
        """The loop indices that a value depends on, and perhaps CHANGING."""
        return self._inputs.get(value, _NOTHING)

    def varies(self, value: Value) -> bool:
        """Whether it may differ between iterations of the outermost loop."""
        inputs = self.inputs(value)
        return self.index in inputs or CHANGING in inputs

    def is_written(self, place: Place) -> bool:
        return any(place.may_overlap(written) for written in self.written)

    def touching(self, place: Place) -> list[Access]:
        return [access for access in self.accesses if access.place.may_overlap(place)]

    def is_sliced(self, group: list[Access], index: Value) -> bool:
        """Whether the stores meet any of the accesses only where `index` has the same value."""
        shared = self.shared_slices([access for access in group if access.is_store], index)
        loads = [access for access in group if not access.is_store]
        return any(all(self._stays_in(load, slice, index) for load in loads) for slice in shared)

    def _stays_in(self, load: Access, slice: Slice, index: Value) -> bool:
        """Or clear of all of them, as the pivot row is when the index starts below it."""
        for dimension, value in self.dimensions(load):
            if dimension == slice.dimension:
                is_same = offset_from(value, index) == slice.offset
                return is_same or self.is_beyond(value, index, slice.offset)
        return False

    def anchored(self, value: Value) -> tuple[Hashable, int]:
        """As the signature of something, or None, plus a constant."""
        value, offset = split_offset(value)
        number = constant_of(evaluated(value, {}))
        return (self.signature(value), offset) if number is None else (None, number + offset)

    def is_beyond(self, value: Value, index: Value, offset: int) -> bool:
        """Whether it is outside the range of a loop's index plus the offset."""
        start, stop, step = self._loops[index].operands
        direction = constant_of(step)
        if direction is None:
            return False
        anchor, at = self.anchored(value)
        low, high = map(self.anchored, (start, stop) if direction > 0 else (stop, start))
        is_below = low[0] == anchor and at < low[1] + offset
        return is_below or (high[0] == anchor and at > high[1] + offset)

    def is_only_set(self, group: list[Access]) -> bool:
        """Whether they are stores to one scalar, which ends right if its last store stays last."""
        address = group[0].address
        return not self.inputs(address) and all(a.is_store and a.address is address for a in group)

    def is_independent(self, index: Value) -> bool:
        """Whether no iteration of the loop of `index` uses what another stores."""
        groups = map(self.touching, self.written)
        return all(self.is_only_set(group) or self.is_sliced(group, index) for group in groups)

    def _scan(self, region: Region, loops: tuple[Op, ...], always: bool) -> None:
        for op in region.ops:
            inputs = _NOTHING.union(*map(self.inputs, op.operands))
            if op.name == "fir.load" or op.name in STORES:
                address = op.operands[-1]
                place = place_of(address, op.attrs.get("alias"))
                self.accesses.append(
                    Access(op, address, place, *_parts(address), self._run, loops, always)
                )
                if self.is_written(place):
                    inputs |= {CHANGING}
            elif op.name == "fir.do_loop":
                self._inputs[op.body.args[0]] = inputs | {op.body.args[0]}
                self._loops[op.body.args[0]] = op
            elif not _is_function_of_operands(op):
                inputs |= {CHANGING}
            is_long = is_long_loop(op)
            self._run += is_long
            for nested in op.regions:
                self._scan(nested, (*loops, op) if is_long else loops, always and is_long)
            self._run += is_long
            if op.regions and not is_long:
                inputs |= {CHANGING}
            self._inputs.update(dict.fromkeys(op.results, inputs))

    def signature(self, value: Value) -> Hashable:
        """Equal for two values that are the same throughout the nest, however often computed."""
        op = value.op
        if op is None or value not in self._inputs or self.inputs(value) or op.name == "fir.alloca":
            number = constant_of(value)
            return value if number is None else number
        if value not in self._first_like:
            recipe = op.name, value.type, *op.attrs.items(), *map(self.signature, op.operands)
            self._first_like[value] = self._first_like.setdefault(recipe, value)
        return self._first_like[value]

    def dimensions(self, access: Access) -> Iterator[tuple[Hashable, Value]]:
        """What tells each dimension from all others, with the subscript in it."""
        if self.inputs(access.base):
            return
        strides = [self.signature(subscript.stride) for subscript in access.subscripts]
        array = self.signature(access.base), frozenset(strides)
        for value, lower, step in access.confining:
            stride = self.signature(step)
            if strides.count(stride) == 1 and not self.inputs(lower) and not self.inputs(step):
                yield (array, stride, self.signature(lower)), value

    def slices(self, access: Access, index: Value) -> Iterator[Slice]:
        """Accesses that share one of these meet only where `index` has the same value."""
        for dimension, value in self.dimensions(access):
            if (offset := offset_from(value, index)) is not None:
                yield Slice(dimension, offset)

    def shared_slices(self, accesses: list[Access], index: Value) -> list[Slice]:
        first, *others = (list(self.slices(access, index)) for access in accesses)
        return [slice for slice in first if all(slice in other for other in others)]
