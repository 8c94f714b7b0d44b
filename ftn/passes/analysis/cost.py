"""The cost model: how long code takes to run and to compile, as far as a planner needs to know.

Times are in cycles, and stand for no one processor. Nothing here bears on what a program computes.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from ftn.ir.core import Op, Value, constant_of, walk
from ftn.ir.dialects import arith, fir, hlfir
from ftn.ir.effects import is_local, root_of
from ftn.ir.folding import evaluated
from ftn.ir.maths import has_vector_form
from ftn.ir.types import F32, F64
from ftn.passes.analysis import dependence, invariance, privatization
from ftn.passes.analysis.affine import unknowns
from ftn.support.linear import Linear

if TYPE_CHECKING:
    from ftn.passes.analysis.nest import Access, Nest

# LLVM unrolls a loop this short, so the loop around it counts as innermost.
UNROLLED_TRIPS = 8
# LLVM's own limit is on the size of the unrolled code, which any arithmetic reaches by here.
_MOST_UNROLLED_TRIPS = 64
# With fewer iterations, an inner loop takes longer to set up than a transformation saves.
FEWEST_TRIPS = 12


class Time(NamedTuple):
    latency: float  # until the result is there
    occupancy: float  # for which it keeps the processor busy


_WIDEST_SHUFFLED = 64  # bytes between elements that vectors load whole, and then pick from
_GATHER_OCCUPANCY, _SCATTER_OCCUPANCY = 1.25, 2.5  # for each element
_FREE, _ACCESS, _SIMPLE = Time(0, 0), Time(0, 0.5), Time(3, 0.25)
DIVISION, LIBRARY_CALL = Time(13, 4.5), Time(15, 15)


def time_of(op: Op) -> Time:
    """Integer arithmetic is taken to be free, as most of it is for addresses."""
    if isinstance(op, fir.Access):
        return _ACCESS
    if isinstance(op, fir.Call):
        symbol = op.symbol or ""
        if symbol.startswith("llvm.sqrt."):
            return DIVISION
        return (
            _SIMPLE if symbol.startswith("llvm.") and not has_vector_form(symbol) else LIBRARY_CALL
        )
    if isinstance(op, arith.RealBinary):
        return DIVISION if isinstance(op, arith.DivF) else _SIMPLE
    return _FREE


_GPU_TIMES: dict[type[Op], int] = {fir.Call: 8, arith.DivF: 4, fir.AtomicRmw: 2}


def gpu_time_of(op: Op) -> int:
    """In units of one access to global memory, beside which ordinary arithmetic is free."""
    if isinstance(op, fir.Access):
        return 0 if is_local(root_of(op.address)) else 1
    return _GPU_TIMES.get(op.__class__, 0)


def vector_saving(op: Op) -> float:
    """The time of a slow operation that has a vector form: a division, a root or a function."""
    time = time_of(op)
    if time.occupancy < DIVISION.occupancy or not op.results or op.result.type not in (F32, F64):
        return 0
    is_scalar = (
        isinstance(op, fir.Call) and time is LIBRARY_CALL and not has_vector_form(op.symbol or "")
    )
    return 0 if is_scalar else time.occupancy


def is_slow(op: Op) -> bool:
    return time_of(op) is LIBRARY_CALL


def is_cheap(nest: Nest, op: Op) -> bool:
    """Whether it is better computed again than kept in memory."""
    if not nest.is_repeatable(op):
        return False
    return (
        isinstance(op, fir.Load)
        or not invariance.is_real_arithmetic(op)
        or not nest.varies(op.result)
    )


# Sizes.


def trip_count(loop: fir.DoLoop) -> int | None:
    start, stop, step = map(constant_of, loop.operands)
    if start is None or stop is None or not step:
        return None
    return max((stop - start + step) // step, 0)


def is_long_loop(op: Op) -> bool:
    if not isinstance(op, fir.DoLoop):
        return False
    trips = trip_count(op)
    return trips is None or trips > UNROLLED_TRIPS


def may_be_unrolled(loop: fir.Loop) -> bool:
    """Whether LLVM could turn it into straight-line code."""
    values = [constant_of(evaluated(operand, {})) for operand in loop.operands]
    numbers = [number for number in values if number is not None]
    if len(numbers) < len(values):
        return False
    if not isinstance(loop, fir.DoLoop):
        return math.prod(numbers) <= _MOST_UNROLLED_TRIPS
    start, stop, step = numbers
    return abs(stop - start) < _MOST_UNROLLED_TRIPS * abs(step)


def long_loops(ops: Iterable[Op]) -> list[fir.DoLoop]:
    return [op for op in ops if isinstance(op, fir.DoLoop) and is_long_loop(op)]


def size(ops: Iterable[Op]) -> int:
    """The number of operations, once short loops are unrolled."""
    total = 0
    for op in ops:
        total += 1
        if op.regions:
            is_short = isinstance(op, fir.DoLoop) and not is_long_loop(op)
            times = trip_count(op) or 0 if is_short and isinstance(op, fir.DoLoop) else 1
            total += times * sum(size(region.ops) for region in op.regions)
    return total


_COMPILE_WEIGHTS = {fir.DoLoop: 100, hlfir.Elemental: 200, fir.Call: 10}


def compile_weight(op: Op) -> int:
    """LLVM's time for it and all that it holds, in units of one simple operation."""
    return sum(_COMPILE_WEIGHTS.get(each.__class__, 1) for each in walk([op]))


# Memory.


class Stride(IntEnum):
    """How an access moves from one iteration to the next, valued at what that costs."""

    NONE = 0
    UNIT = 1
    OTHER = 8


def stride_of(nest: Nest, access: Access, index: Value) -> Stride:
    """An array's first dimension is taken to be contiguous, as it nearly always is."""
    if index not in nest.inputs(access.op.address):
        return Stride.NONE
    reference = access.reference
    slopes = []
    for subscript in reference.subscripts.values():
        others = unknowns(subscript.without(index)) if subscript else ()
        is_bent = any(each not in nest.loops and index in nest.inputs(each) for each in others)
        slopes.append(None if subscript is None or is_bent else abs(subscript.coefficient(index)))
    if index in nest.inputs(reference.base) or slopes == [0] * len(slopes):
        return Stride.OTHER if index in nest.inputs(reference.base) else Stride.NONE
    sizes = [abs(stride.constant) if not stride.terms else None for stride in reference.subscripts]
    first = sizes.index(reference.element_size) if sizes[0] else 0
    return (
        Stride.UNIT
        if slopes[first] == 1 == sum(map(bool, slopes)) and None not in slopes
        else Stride.OTHER
    )


def byte_stride(nest: Nest, access: Access) -> int | None:
    """How far it moves when the index grows by one, if that is a constant."""
    reference, total = access.reference, Linear()
    for stride, subscript in reference.subscripts.items():
        if subscript is None or any(map(nest.varies, unknowns(subscript.without(nest.index)))):
            return None
        total = total.plus(stride, subscript.coefficient(nest.index))
    return None if total.terms or nest.varies(reference.base) else total.constant


def is_adjacent(nest: Nest, access: Access) -> bool:
    """Whether each iteration is known to reach the element after that of the one before."""
    return byte_stride(nest, access) == access.op.type.size


def hottest_accesses(nest: Nest) -> list[Access]:
    """The accesses in the most deeply nested long loops."""
    depths = [len(long_loops(access.loops)) for access in nest.accesses]
    deepest = max(depths, default=0)
    return [access for access, depth in zip(nest.accesses, depths, strict=True) if depth == deepest]


# Innermost loops.


def recurrences(nest: Nest) -> Iterator[tuple[list[Access], list[Access]]]:
    """For each variable, the loads that may read an earlier iteration's stores, and the stores."""
    private = {
        access for scalar in privatization.private_scalars(nest) for access in scalar.accesses
    }
    for group in nest.groups:
        flows = [
            (store, load)
            for store, load in dependence.carried_in(
                nest, [a for a in group if a not in private] or group[:1]
            )
            if store.is_store and not load.is_store
        ]
        if flows:
            stores, loads = (list(dict.fromkeys(side)) for side in zip(*flows, strict=True))
            yield loads, stores


def _may_reassociate(op: Op) -> bool:
    return isinstance(op, arith.Rounding) and "reassoc" in (op.fastmath or "")


def recurrence_time(nest: Nest) -> float:
    """The longest time for which an iteration waits on the one before it."""
    longest = 0.0
    for loads, stores in recurrences(nest):
        ready = {load.op.result: 0.0 for load in loads}
        for op in nest.around:
            waits = [ready[operand] for operand in op.operands if operand in ready]
            if waits and op.results and not _may_reassociate(op):
                ready |= dict.fromkeys(op.results, max(waits) + time_of(op).latency)
        longest = max(longest, *(ready.get(store.op.operands[0], 0) for store in stores))
    return longest


def work_time(nest: Nest) -> float:
    """The time for which an iteration keeps the processor busy."""
    moving = (
        op
        for op in nest.around
        if (
            nest.varies(op.address)
            if isinstance(op, fir.Access)
            else any(map(nest.varies, op.results))
        )
    )
    return max(sum(time_of(op).occupancy for op in moving), 1)


def is_mostly_gathered(nest: Nest) -> bool:
    """Whether vectors would spend longer collecting the elements of rows than they could save."""
    apart = (a for a in nest.accesses if abs(byte_stride(nest, a) or 0) > _WIDEST_SHUFFLED)
    time = sum(_SCATTER_OCCUPANCY if access.is_store else _GATHER_OCCUPANCY for access in apart)
    return time > _GATHER_OCCUPANCY and time > work_time(nest) + _GATHER_OCCUPANCY


def ordered_sums(nest: Nest) -> Iterator[tuple[Access, list[arith.RealBinary]]]:
    """Each store that adds to a real scalar in an order that must be kept, with those additions."""
    for store in nest.stores:
        address = store.op.address
        if not nest.varies(address) and (chain := _additions(store.op.operands[0], address, set())):
            yield store, chain


def _additions(value: Value, address: Value, seen: set[Op]) -> list[arith.RealBinary] | None:
    """Those that lead from a load of the address to the value."""
    op = value.op
    if isinstance(op, fir.Load):
        return [] if op.address is address else None
    if isinstance(op, arith.AddF | arith.SubF) and op.fastmath is None and op not in seen:
        seen.add(op)
        for operand in op.operands:
            if (chain := _additions(operand, address, seen)) is not None:
                return [*chain, op]
    return None
