"""Scalar replacement: what passes between iterations through an array stays in a register.

    do i = 2, n                        t = x(1)
      x(i) = x(i - 1) * c(i)    =>     do i = 2, n
    end do                               t = t * c(i);  x(i) = t

An element that the loop updates again and again is loaded before it and stored after it. Either is
legal if no other store can reach the element in between.
"""

from collections.abc import Iterator
from functools import partial

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import Builder
from ftn.ir.core import Region, Value
from ftn.ir.dialects import fir
from ftn.passes.analysis.dependence import SAME, Dependence, Distance, exact_distance, may_meet
from ftn.passes.analysis.nest import CHANGING, Access, Nest
from ftn.passes.analysis.privatization import scalars
from ftn.passes.loops.draft import Draft, at_first_index, has_iterations, zero_of


def _is_direct(nest: Nest, access: Access) -> bool:
    """Whether every iteration makes it once, at an address that could be computed beforehand."""
    return len(access.around) == 1 and CHANGING not in nest.inputs(access.op.address)


def forwarded(nest: Nest) -> Iterator[Dependence]:
    """Each load that always reads what one store wrote in the iteration before, with that store."""
    for group in nest.groups:
        stores = [access for access in group if access.is_store]
        for load in group:
            if load.is_store or not _is_direct(nest, load) or not nest.varies(load.op.address):
                continue
            if any(s.position < load.position and may_meet(nest, s, load, SAME) for s in stores):
                continue
            last = next((s for s in stores[::-1] if may_meet(nest, s, load, Distance(1, 1))), None)
            is_exact = last and _is_direct(nest, last) and exact_distance(nest, last, load) == 1
            if last and is_exact and last.op.type is load.op.type:
                yield Dependence(last, load)


def accumulators(nest: Nest) -> Iterator[list[Access]]:
    """The accesses to each array element that every iteration reads and writes."""
    for accesses in scalars(nest):
        direct = {access.is_store for access in accesses if _is_direct(nest, access)}
        is_element = accesses[0].reference.subscripts and not nest.is_own_storage(accesses[0])
        if is_element and direct == {True, False} and not accesses[0].is_store:
            yield accesses


def _first_value(b: Builder, nest: Nest, load: fir.Access) -> Value:
    def loaded() -> Value:
        return at_first_index(b, nest, [load.result])[0]

    return b.choose(has_iterations(b, nest.loop), loaded, partial(zero_of, b, load.type))


class _Register:
    """A slot that starts with what a load would give in the first iteration."""

    def __init__(self, b: Builder, nest: Nest, load: fir.Access) -> None:
        self.slot, self.alias = b.alloca(load.type.size, 16), temporary_class("carried")
        b.store(_first_value(b, nest, load), self.slot, self.alias)

    def take_over(self, access: fir.Access) -> None:
        access.address, access.alias = self.slot, self.alias


def replace_scalars(draft: Draft, loop: fir.DoLoop) -> list[fir.Store]:
    """Replace all that are legal. Gives the new stores that hand values to the next iteration."""
    nest = draft.nest(loop)
    flows, sums = list(forwarded(nest)), list(accumulators(nest))
    handing: list[fir.Store] = []
    taken: list[tuple[_Register, fir.Access]] = []
    with draft.replacing(loop) as b:
        registers: dict[Access, _Register] = {}
        for store, load in flows:
            if store not in registers:
                registers[store] = register = _Register(b, nest, load.op)
                handing.append(fir.Store(store.op.loc, [*store.op.operands]))
                register.take_over(handing[-1])
            taken.append((registers[store], load.op))
        epilogue = Region()
        for accesses in sums:
            direct = {access.is_store: access.op for access in accesses if _is_direct(nest, access)}
            register, final = _Register(b, nest, direct[False]), direct[True]
            taken += [(register, access.op) for access in accesses]
            with b.inside(epilogue):
                (address,) = at_first_index(b, nest, [final.address])
                b.store(b.load(final.type, register.slot, register.alias), address, final.alias)
        for register, access in taken:
            register.take_over(access)
        loop.body.ops += handing
        b.append(loop)
        b.op(fir.If, [has_iterations(b, loop)], (), [epilogue, Region()])
    return handing
