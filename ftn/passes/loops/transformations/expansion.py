"""Scalar expansion and privatization: each iteration gets its own copy of a scalar.

    do i = 1, 64                    do i = 1, 64
      t = a(i)            =>          tx(i) = a(i)
      b(i) = t                        b(i) = tx(i)

`privatize` makes a scalar local to the loop's body. That is legal if every iteration sets it before
reading it, and the last iteration, which then runs apart, leaves its final value. `Expansion` keeps
what is local to the body in arrays, which is always legal.
"""

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import fir, hlfir
from ftn.ir.types import I1, I8, PTR
from ftn.passes.analysis.nest import Access
from ftn.passes.analysis.privatization import private_scalars, scalars
from ftn.passes.loops.draft import Draft, require, unit_step
from ftn.passes.loops.transformations.splitting import peel
from ftn.passes.scalar.renaming import rename_scalars_in

_ALIGNMENT = 64


def _give_slot(loop: fir.DoLoop, accesses: list[Access]) -> None:
    slot = fir.Alloca(loop.loc, [], [PTR], size=accesses[0].op.type.size, align=16)
    loop.body.ops.insert(0, slot)
    alias = temporary_class("private")
    for access in accesses:
        access.op.address, access.op.alias = slot.result, alias


def privatize(draft: Draft, loop: fir.DoLoop) -> None:
    """Give the body its own slot for each private scalar, and each element of its small arrays.

    Scalars that are not private remain as dependences.
    """
    nest = draft.nest(loop)
    can_peel = constant_of(loop.step) in (1, -1)
    lasting = [each.accesses for each in private_scalars(nest) if each.is_set_last and can_peel]
    own = (each for each in scalars(nest) if nest.is_own_storage(each[0]))
    elements = [each for each in own if each[0].reference.subscripts]
    if not lasting and not elements:
        return
    if lasting:
        peel(draft, loop, 1, at_start=False).is_remainder = True
    for accesses in (*lasting, *elements):
        _give_slot(loop, accesses)
    rename_scalars_in(draft.region)
    draft.tidy()


class Expansion:
    """Arrays with an element for each iteration of a loop, whose length must have a known limit."""

    def __init__(self, draft: Draft, loop: fir.DoLoop) -> None:
        self._draft, self._loop = draft, loop
        self._length = draft.nest(loop).forms.most_trips(loop)
        self._arrays: dict[Value, Value] = {}
        self._alias = temporary_class("expanded")

    def add(self, b: Builder, owner: Value, size: int) -> None:
        """Append the array for a value, or for the storage at an address."""
        require(self._length is not None, "its number of iterations has no limit")
        total = max(self._length or 0, 1) * size
        self._arrays[owner] = b.alloca(total, _ALIGNMENT)
        self._draft.stack_bytes += total

    def element(self, b: Builder, owner: Value, size: int, index: Value) -> Value:
        lowest = self._loop.start if unit_step(self._loop) > 0 else self._loop.stop
        return b.value(hlfir.Designate, PTR, self._arrays[owner], index, lowest, as_value(size))

    def store(self, b: Builder, owner: Value, value: Value, index: Value) -> None:
        stored = b.convert(value, I8) if value.type is I1 else value  # vectors of i1 are packed
        address = self.element(b, owner, stored.type.size, index)
        b.store(stored, address, self._alias.component(str(list(self._arrays).index(owner))))

    def load(self, b: Builder, owner: Value, index: Value) -> Value:
        type = I8 if owner.type is I1 else owner.type
        address = self.element(b, owner, type.size, index)
        value = b.load(type, address, self._alias.component(str(list(self._arrays).index(owner))))
        return b.compare("/=", value, 0) if owner.type is I1 else value
