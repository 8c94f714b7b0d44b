"""Atomic updates of a small array gather in shared memory, so that blocks do not contend.

    !$acc parallel loop                     own(:) = 0                  ! in each block
    do i = 1, n                             do i = (this thread's share)
      !$acc atomic                   =>       atomic own(k(i)) += 1
      h(k(i)) = h(k(i)) + 1                 end do
    end do                                  where (own /= 0) atomic h += own

It is legal if the kernel does nothing else with the array: every access is a relaxed update by the
same operator, and none uses the value that it finds. Of several arrays, those that are too
large are still updated in place.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import FALSE, TRUE, Builder
from ftn.ir.core import NULL, Const, Op, Region, Value, clone, find, walk
from ftn.ir.dialects import arith, device, fir, hlfir, par
from ftn.ir.effects import ANYWHERE, Place, is_local, is_pure_call, place_of, root_of
from ftn.ir.folding import constant
from ftn.ir.types import I1, I32, I64, INTEGERS, PTR, Type
from ftn.passes.gpu import hardware
from ftn.passes.gpu.accesses import Atomic
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning.host_values import HostValues
from ftn.passes.gpu.threads.atomics import OPERATIONS
from ftn.passes.gpu.threads.groups import ZERO32, Group

_BUDGET = 16 << 10  # bytes of shared memory, for all the arrays of a kernel
# The operators that combine what these have gathered.
_SUMS: dict[fir.RmwOperator, fir.RmwOperator] = {"sub": "add", "fsub": "fadd"}


class Array(NamedTuple):
    """`base` and `size` are values of the host."""

    alias: AliasClass
    base: Value
    size: Value  # in bytes
    type: Type
    operator: fir.RmwOperator
    room: int = 0
    is_certain: bool = False  # it fits, and every update of its alias class is within it


def _places(op: Op) -> Iterator[Place]:
    """Where it reaches memory that is not private."""
    if isinstance(op, fir.Access | Atomic | par.Reduce):
        if not is_local(root_of(op.address)):
            yield place_of(op.address, None if isinstance(op, fir.CmpXchg) else op.alias)
    elif isinstance(op, fir.BlockWrite):
        addresses = (each for each in op.operands if each.type is PTR)
        yield from (place_of(each) for each in addresses if not is_local(root_of(each)))
    elif isinstance(op, fir.Call) and not (is_pure_call(op) or op.noreturn):
        yield ANYWHERE


def _updates(kernel: Region, alias: AliasClass) -> list[fir.AtomicRmw]:
    return [op for op in find(fir.AtomicRmw, kernel.ops) if op.alias == alias]


def find_arrays(known: HostValues, hints: list[device.Hint], kernel: Region) -> list[Array]:
    found: dict[AliasClass, Array] = {}
    used = {operand for op in walk(kernel.ops) for operand in op.operands}
    for hint in hints:
        updates, extent = _updates(kernel, hint.alias), known.values(hint.operands)
        kinds = {(op.result.type, _SUMS.get(op.operator, op.operator)) for op in updates}
        if not extent or len(kinds) != 1:
            continue
        ((type, operator),) = kinds
        places = (each for op in walk(kernel.ops) if op not in updates for each in _places(op))
        is_blind = all(op.ordering == "monotonic" and op.result not in used for op in updates)
        is_plain = operator in OPERATIONS and type.size >= 4
        if is_plain and is_blind and not any(map(Place(hint.alias, None).may_overlap, places)):
            found.setdefault(hint.alias, Array(hint.alias, extent[0], extent[1], type, operator))
    arrays = [array._replace(room=_BUDGET // len(found) // 8 * 8) for array in found.values()]
    if len(arrays) == 1:
        roots = {root_of(op.address) for op in _updates(kernel, arrays[0].alias)}
        return [arrays[0]._replace(is_certain=roots == {arrays[0].base})]
    return arrays


def fits(b: Builder, array: Array) -> Value:
    return b.select(b.compare(">", array.size, 0), b.compare("<=", array.size, array.room), FALSE)


def _identity(array: Array) -> Value:
    if array.type.is_float:
        return Const(array.type, -0.0)
    largest = (1 << array.type.bits - 1) - 1
    return constant(array.type, {"and": -1, "min": largest, "max": ~largest}.get(array.operator, 0))


class _Gathered:
    """Only for 32-bit integers is a shared atomic one instruction. For other types it is a loop
    that conflicts repeat, so there the lanes use different copies of each element, if they fit."""

    def __init__(self, b: Builder, array: Array) -> None:
        self._b, self._array = b, array
        self._storage = hardware.shared_memory(b, "gathered", array.room)
        self._size = b.convert(b.select(fits(b, array), array.size, 0), I32)
        self._copies: Value = b.convert(1, I32)
        for copies in () if array.type is I32 else (2, 4, 8, 16, WARP):
            has_room = b.compare("<=", self._size, array.room // copies)
            self._copies = b.select(has_room, copies, self._copies)

    def _at(self, offset: Value, copy: Value) -> Value:
        b = self._b
        own = b.add(b.mul(offset, self._copies), b.mul(copy, self._array.type.size))
        return b.offset(self._storage, b.convert(own, I64))

    @contextmanager
    def _offsets(self, block: Group, end: Value) -> Iterator[Value]:
        b, size = self._b, self._array.type.size
        with b.loop(
            b.mul(block.rank, size), b.sub(end, 1), b.mul(block.size, size), rolled=True
        ) as x:
            yield x

    def clear(self, block: Group) -> None:
        b = self._b
        with self._offsets(block, b.mul(self._size, self._copies)) as offset:
            b.store(_identity(self._array), b.offset(self._storage, b.convert(offset, I64)))

    def redirect(self, update: fir.AtomicRmw, thread: Value) -> None:
        b, element = self._b, update.address.op
        if isinstance(element, hlfir.Designate) and element.base is self._array.base:
            b.ops += clone([element], {element.base: NULL})
            offset = b.convert(b.ops[-1].result, I64)
        else:
            offset = b.sub(*(b.convert(x, I64) for x in (update.address, self._array.base)))
        size = b.convert(self._size, I64)
        is_inside = b.value(arith.CmpI, I1, offset, size, predicate="ult")
        inside, outside = b.if_else(TRUE if self._array.is_certain else is_inside)
        with b.inside(inside):
            at = self._at(b.convert(offset, I32), b.and_(thread, b.sub(self._copies, 1)))
            b.value(fir.AtomicRmw, update.result.type, at, update.value, operator=update.operator)
        outside.ops.append(update)

    def flush(self, block: Group) -> None:
        b, array = self._b, self._array
        type, bits = array.type, INTEGERS[array.type.bits]
        with self._offsets(block, self._size) as offset:
            total = b.slot(_identity(array))
            with b.loop(ZERO32, b.sub(self._copies, 1), rolled=True) as copy:
                parts = b.load(type, total), b.load(type, self._at(offset, copy))
                b.store(b.binary(OPERATIONS[array.operator], *parts), total)
            value = b.load(type, total)
            with b.if_(b.compare("/=", *(b.bitcast(x, bits) for x in (value, _identity(array))))):
                address = b.offset(array.base, b.convert(offset, I64))
                b.value(fir.AtomicRmw, type, address, value, operator=array.operator)


@contextmanager
def gathering(b: Builder, arrays: list[Array], block: Group, code: Region) -> Iterator[None]:
    """Around the emission of a kernel's code, which every thread of the block runs to its end."""
    if not arrays:
        yield
        return
    gathered = {array.alias: _Gathered(b, array) for array in arrays}
    for region in [each for op in walk(code.ops) for each in op.regions]:
        ops, region.ops = region.ops, []
        with b.inside(region):
            for op in ops:
                if isinstance(op, fir.AtomicRmw) and op.alias and op.alias in gathered:
                    gathered[op.alias].redirect(op, block.rank)
                else:
                    b.ops.append(op)
    for each in gathered.values():
        each.clear(block)
    block.sync(b)
    yield
    block.sync(b)
    for each in gathered.values():
        each.flush(block)
