"""How far apart the memory accesses of neighbouring iterations are.

A warp's accesses coalesce when its lanes take neighbouring elements, or all the same one. With
lanes on `j`, each access to `a(i, j)` fetches a 32-byte sector and wastes most of it. These are
estimates, which decide only how fast a kernel is.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.dialects import arith, fir, hlfir, par
from ftn.ir.effects import is_local, root_of
from ftn.passes.gpu.accesses import Atomic
from ftn.passes.gpu.hardware import SECTOR
from ftn.passes.gpu.subscripts import linear_form
from ftn.support.linear import Linear

_FAR = 1000.0  # what stands for an extent that is not a constant
_ELEMENT = 8  # bytes, where the stride of a first dimension is not a constant
_REPEATS = 8  # the weight of each inner loop


class Access(NamedTuple):
    op: Op
    address: Value
    size: int
    weight: int


def accesses_in(region: Region, weight: int = 1) -> Iterator[Access]:
    """Those to memory that is not private. An element that is passed to a call counts as one."""
    for op in region.ops:
        found = []
        if isinstance(op, fir.Store):
            found = [Access(op, op.address, op.value.type.size, 2 * weight)]
        elif isinstance(op, fir.Load | Atomic):
            found = [Access(op, op.address, op.result.type.size, weight)]
        elif isinstance(op, fir.Call | fir.Copy | fir.Fill):
            passed = (each for each in op.operands if each is not root_of(each))
            found = [Access(op, each, _ELEMENT, weight) for each in passed]
        yield from (each for each in found if not is_local(root_of(each.address)))
        is_loop = isinstance(op, fir.Loop | par.Loop)
        for nested in op.regions:
            yield from accesses_in(nested, weight * _REPEATS if is_loop else weight)


def slopes(region: Region, index: Value) -> dict[Value, float]:
    """By how much each value that depends on the index grows when that grows by one."""
    found = {index: 1.0}
    for op in walk(region.ops):
        if isinstance(op, fir.Store) and is_local(root := root_of(op.address)):
            if root is op.address:  # a slot stands for what it holds
                found[root] = found.get(op.value, 0)
        elif isinstance(op, fir.DoLoop | par.Loop):
            starts = op.operands[::3]
            found.update((arg, found.get(starts[n], 0)) for n, arg in enumerate(op.body.args))
        elif op.results and any(map(found.get, op.operands)):
            found[op.result] = _slope(op, [found.get(each, 0) for each in op.operands])
    return found


def _slope(op: Op, given: list[float]) -> float:
    operands = op.operands
    if isinstance(op, fir.Convert | hlfir.Declare | arith.DivSI | arith.RemSI):
        return given[0] or _FAR
    if isinstance(op, fir.Load):
        return given[0] if is_local(operands[0]) else _FAR
    if isinstance(op, arith.AddI | arith.SubI):
        return given[0] + (given[1] if isinstance(op, arith.AddI) else -given[1])
    if isinstance(op, fir.CoordinateOf):
        return given[0] + given[1] * op.scale
    if isinstance(op, arith.MulI):
        left, right = (constant_of(each) or _FAR for each in operands)
        return given[0] * right + given[1] * left
    if isinstance(op, hlfir.Designate):
        strides = (constant_of(x) or _ELEMENT * _FAR**n for n, x in enumerate(operands[3::3]))
        return given[0] + sum(x * y for x, y in zip(given[1::3], strides, strict=True))
    if isinstance(op, arith.Select | arith.MinSI | arith.MaxSI):
        return max(given[-2:], key=abs)
    return _FAR


def distances(region: Region, index: Value, within: Region) -> Iterator[tuple[Access, float]]:
    """Each access of `within`, which is or lies in the region, and how many bytes it moves."""
    found = slopes(region, index)
    for access in accesses_in(within):
        yield access, abs(found.get(access.address, 0))


def is_strided(access: Access, distance: float) -> bool:
    return distance > max(access.size, _ELEMENT)


def waste(region: Region, index: Value, within: Region | None = None) -> float:
    """The bytes that are fetched and not used, if neighbouring lanes take neighbouring indices."""
    return sum(
        access.weight * max(min(distance, SECTOR) - access.size, 0)
        for access, distance in distances(region, index, within or region)
        if is_strided(access, distance)
    )


def suits_lanes_better(outer: Op, inner: Op) -> bool:
    """Whether an inner loop's accesses coalesce better with lanes on the loop around it."""
    own = min(waste(inner.body, index) for index in inner.body.args)
    return waste(outer.body, outer.body.args[-1], inner.body) < own


def is_gathered(loop: Op, within: Op) -> bool:
    """Whether the loop's bounds are read from an array, as those of a sparse matrix's row are."""
    loaded: set[Value] = set()
    for op in walk(within.body.ops):
        if isinstance(op, fir.Store) and op.value in loaded:
            loaded.add(op.address)
        elif isinstance(op, fir.Load) and (source := op.address.op) is not None:
            is_element = isinstance(source, hlfir.Designate) and len(source.operands) > 1
            loaded.update(op.results if is_element or op.address in loaded else ())
        elif not loaded.isdisjoint(op.operands):
            loaded.update(op.results)
    return not loaded.isdisjoint(loop.operands)


def has_reuse_across_rows(loop: Op) -> bool:
    """Whether iterations that differ in the last index but one read the same elements, as in a
    stencil or a matrix product. Then a block should take several rows, for its cache's sake."""
    if len(loop.body.args) < 2:
        return False
    row, column = loop.body.args[-2:]
    down, along = slopes(loop.body, row), slopes(loop.body, column)
    shifts: dict[object, set[Linear]] = {}
    for op, address, _, weight in accesses_in(loop.body):
        if not isinstance(op, fir.Load) or not along.get(address):
            continue
        if weight > 1 and not down.get(address):
            return True
        subscripts = address.op.subscripts if isinstance(address.op, hlfir.Designate) else []
        for n, (index, _, _) in enumerate(subscripts):
            if (form := linear_form(index)).coefficient(row):
                key = op.alias or root_of(address), n
                shifts.setdefault(key, set()).add(form.without(row))
    return any(len(each) > 1 for each in shifts.values())
