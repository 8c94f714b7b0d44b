"""Loop skewing: an index is shifted by an amount that may depend on the loops around it.

    do i = 1, n                          do i = 1, n
      do j = 1, m               =>         do k = 1 + 2 * i, m + 2 * i
        a(j, i) = a(j + 1, i - 1)            j = k - 2 * i
                                             a(j, i) = a(j + 1, i - 1)

It is always legal, as the iterations keep their order. It changes the distances of dependences, and
so can make it legal to interchange, jam or fuse.
"""

from ftn.ir.core import Value
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I64
from ftn.passes.loops.draft import Draft, evaluate, require
from ftn.support.linear import Linear


def skew(draft: Draft, loop: fir.DoLoop, shift: Linear) -> None:
    require(draft.nest(loop).is_affine(shift), "the shift changes in the loop")
    with draft.replacing(loop) as b:
        amount, old, new = evaluate(b, shift), loop.index, Value(I64)
        loop.start, loop.stop = b.add(loop.start, amount), b.add(loop.stop, amount)
        old.op = arith.SubI(loop.loc, [new, amount])
        old.op.results = [old]
        loop.body.args = [new]
        loop.body.ops.insert(0, old.op)
        b.append(loop)
