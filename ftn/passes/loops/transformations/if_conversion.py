"""If-conversion of stores: an element that an iteration may change is kept in a register meanwhile.

    do i = 1, n                          do i = 1, n
      if (a(i) < 0) a(i) = 0               t = a(i)
      b(i) = a(i) + 1           =>         if (t < 0) t = 0
    end do                                 b(i) = t + 1;  a(i) = t

It is legal if every iteration touches the element, and nothing else in that iteration may.
Storing an unchanged value also needs writable memory, which no other thread is writing to.
"""

from collections.abc import Iterator

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import FALSE, TRUE
from ftn.ir.core import clone
from ftn.ir.dialects import fir
from ftn.ir.types import I1
from ftn.passes.analysis.alias import identity
from ftn.passes.analysis.dependence import SAME, may_meet
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.loops.draft import Draft


def conditional_elements(nest: Nest) -> Iterator[list[Access]]:
    """The accesses to each element that is stored to under a condition, and could be a register."""
    for group in nest.groups:
        elements: dict[object, list[Access]] = {}
        for access in group if any(a.is_store and a.is_conditional for a in group) else ():
            inputs = nest.inputs(access.op.address)
            element = identity(access.reference) if inputs == {nest.index} else None
            elements.setdefault((element, access.op.type) if element else None, []).append(access)
        for key, accesses in elements.items():
            is_conditional = any(a.is_store and a.is_conditional for a in accesses)
            if key is None or not is_conditional or all(len(a.around) > 1 for a in accesses):
                continue
            others = (other for other in nest.accesses if other not in accesses)
            widest = next(access for access in accesses if len(access.around) == 1)
            if not any(may_meet(nest, widest, other, SAME) for other in others):
                yield accesses


def _decides_alone(nest: Nest, load: Access) -> bool:
    """Whether a condition of the body compares what it loads, and asks nothing else."""
    tests = (op.condition for op in nest.loop.body.ops if isinstance(op, fir.If))
    for test in tests:
        ops = slice_of([test], nest.around)
        is_joint = any(op.regions or any(x.type is I1 for x in op.operands) for op in ops)
        if load.op in ops and not is_joint:
            return True
    return False


def may_store_unchanged(nest: Nest, accesses: list[Access]) -> bool:
    """Whether the element may be stored to even in iterations that leave it as it was.

    If the source always reads it, no other thread can be writing to it. A read in the second
    operand of `.and.` proves nothing, since the first may be there to prevent a race.
    """
    first = accesses[0]
    if first.op.alias is None or not first.op.alias.is_writable:
        return False
    return any(not a.is_conditional and (a.is_store or _decides_alone(nest, a)) for a in accesses)


def convert_stores(draft: Draft, loop: fir.DoLoop, accesses: list[Access]) -> None:
    """Keep in a register the element that the accesses reach, one of `conditional_elements`."""
    nest = draft.nest(loop)
    direct = next(access.op for access in accesses if len(access.around) == 1)
    is_unconditional = may_store_unchanged(nest, accesses)
    type, alias = direct.type, direct.alias
    own, own_flag = temporary_class("element"), temporary_class("changed")
    with draft.replacing(loop) as b:
        b.append(loop)
        body, loop.body.ops = loop.body.ops, []
        with b.inside(loop.body):
            copies = {direct.address: direct.address}
            b.ops += clone(slice_of([direct.address], nest.around), copies)
            address, slot, changed = copies[direct.address], b.alloca(type.size, 16), b.alloca(1)
            b.store(b.load(type, address, alias), slot, own)
            b.store(FALSE, changed, own_flag)
            b.ops += body
            for access in accesses:
                access.op.address, access.op.alias = slot, own
                if access.is_store:
                    regions = access.around[-1].regions
                    holder = next(region.ops for region in regions if access.op in region.ops)
                    flag = fir.Store(access.op.loc, [TRUE, changed], alias=own_flag)
                    holder.insert(holder.index(access.op), flag)
            with b.if_(TRUE if is_unconditional else b.load(I1, changed, own_flag)):
                b.store(b.load(type, slot, own), address, alias)
