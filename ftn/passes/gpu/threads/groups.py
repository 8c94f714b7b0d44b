"""Groups of threads that work together: their barriers, broadcasts and reductions."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import arith
from ftn.ir.types import I32, I64
from ftn.passes.gpu import hardware
from ftn.passes.gpu.hardware import WARP

ZERO32, ONE32 = as_value(0, I32), as_value(1, I32)
_ALL_LANES = as_value(-1, I32)
_WIDEST_VALUE = 16

Combine = Callable[[Value, Value], Value]


class Kind(Enum):
    ANY = auto()  # any number of a block's first threads
    WHOLE_WARPS = auto()  # all the threads of a block whose warps are full
    POWER_OF_TWO = auto()  # an aligned part of a warp, or else a whole block


class Group(NamedTuple):
    """The thread of rank 0 is the main thread. Every thread of a group must call each method."""

    rank: Value = ZERO32
    size: Value = ONE32
    kind: Kind = Kind.ANY
    # The other groups of its warp come to each operation with it, or have ended. Then the mask can
    # name all lanes, which spares the hardware a comparison of their masks.
    is_convergent: bool = False

    def _lanes(self, b: Builder) -> Value:
        """How many of the group are in this thread's warp."""
        if self.kind is Kind.WHOLE_WARPS:
            return as_value(WARP, I32)
        if self.kind is Kind.POWER_OF_TWO:
            return b.min(self.size, WARP)
        return b.min(b.sub(self.size, b.and_(self.rank, -WARP)), WARP)

    def _first_lane(self, b: Builder) -> Value:
        if self.kind is not Kind.POWER_OF_TWO:
            return ZERO32
        return b.and_(b.sub(hardware.register(b, "tid"), self.rank), WARP - 1)

    def _mask(self, b: Builder) -> Value:
        if self.is_convergent or self.kind is Kind.WHOLE_WARPS:
            return _ALL_LANES
        ones = b.binary(arith.ShRUI, _ALL_LANES, b.sub(WARP, self._lanes(b)))
        return b.binary(arith.ShLI, ones, self._first_lane(b))

    def _sync_block(self, b: Builder) -> None:
        if self.kind is Kind.ANY:
            hardware.barrier(b)
        else:
            hardware.sync_block(b)

    def sync(self, b: Builder) -> None:
        if self.kind is Kind.WHOLE_WARPS:
            self._sync_block(b)
        if self.kind is Kind.WHOLE_WARPS or constant_of(self.size) == 1:
            return
        with b.if_(b.compare(">", self.size, 1)):
            if self.kind is not Kind.POWER_OF_TWO:
                self._sync_block(b)
                return
            in_warp, in_block = b.if_else(b.compare("<=", self.size, WARP))
            with b.inside(in_warp):
                hardware.sync_warp(b, self._mask(b))
            with b.inside(in_block):
                self._sync_block(b)

    def broadcast(self, b: Builder, values: Sequence[Value]) -> list[Value]:
        """The main thread's values."""
        if self.kind is not Kind.POWER_OF_TWO:
            return self._through_shared_memory(b, values)
        slots = [b.slot(value) for value in values]
        in_warp, in_block = b.if_else(b.compare("<=", self.size, WARP))
        with b.inside(in_warp):
            mask, main = self._mask(b), self._first_lane(b)
            for value, slot in zip(values, slots, strict=True):
                b.store(hardware.shuffle(b, "idx", mask, value, main), slot)
        with b.inside(in_block):
            for value, slot in zip(self._through_shared_memory(b, values), slots, strict=True):
                b.store(value, slot)
        return [b.load(value.type, slot) for value, slot in zip(values, slots, strict=True)]

    def _through_shared_memory(self, b: Builder, values: Sequence[Value]) -> list[Value]:
        pairs = [(value, hardware.shared_memory(b, "sent", value.type.size)) for value in values]
        with b.if_(b.compare("==", self.rank, 0)):
            for value, address in pairs:
                b.store(value, address)
        self._sync_block(b)
        received = [b.load(value.type, address) for value, address in pairs]
        self._sync_block(b)  # before the main thread sends again
        return received

    def reduce(self, b: Builder, value: Value, combine: Combine, spacing: Value) -> Value:
        """Combines the values of every `spacing`th thread. Only the main thread gets the result."""
        type, total = value.type, b.slot(value)
        whole = self._replace(kind=Kind.WHOLE_WARPS)
        is_whole = b.compare("==", self._lanes(b), WARP)
        for group, region in zip((whole, self), b.if_else(is_whole), strict=True):
            with b.inside(region):
                group._reduce_in_warp(b, total, value, combine, spacing)
        partials = hardware.variable(b, "pyf_gpu_partials", WARP * _WIDEST_VALUE, "shared")

        def partial(warp: Value) -> Value:
            return b.offset(partials, b.mul(b.convert(warp, I64), _WIDEST_VALUE))

        with b.if_(b.compare(">", self.size, b.max(spacing, WARP))):
            with b.if_(b.compare("==", b.and_(self.rank, WARP - 1), 0)):
                b.store(b.load(type, total), partial(b.binary(arith.ShRUI, self.rank, 5)))
            self._sync_block(b)
            last, is_main = b.binary(arith.ShRUI, b.sub(self.size, 1), 5), self._is_main(b)
            with b.if_(is_main), b.loop(ONE32, last, fallback=True) as warp:
                b.store(combine(b.load(type, total), b.load(type, partial(warp))), total)
            self._sync_block(b)  # before the next reduction overwrites the partial results
        return b.load(type, total)

    def _is_main(self, b: Builder) -> Value:
        return b.compare("==", self.rank, 0)

    def _reduce_in_warp(
        self, b: Builder, total: Value, value: Value, combine: Combine, spacing: Value
    ) -> None:
        lanes, mask, lane = self._lanes(b), self._mask(b), b.and_(self.rank, WARP - 1)
        for distance in (as_value(each, I32) for each in (16, 8, 4, 2, 1)):
            with b.if_(b.and_(b.compare("<=", spacing, distance), b.compare("<", distance, lanes))):
                own = b.load(value.type, total)
                both = combine(own, hardware.shuffle(b, "down", mask, own, distance))
                if self.kind is Kind.ANY:  # the last warp may be partial
                    both = b.select(b.compare("<", b.add(lane, distance), lanes), both, own)
                b.store(both, total)
