"""Strip-mining: a loop runs as a sequence of strips. With `interchange`, strips become tiles.

    do i = 1, n                 do first = 1, n, 64
      ...              =>         do i = first, min(first + 63, n)
    end do                          ...

It is always legal, as the iterations keep their order.
"""

from ftn.ir.builder import as_value
from ftn.ir.core import Region
from ftn.ir.dialects import fir
from ftn.ir.types import I64
from ftn.passes.loops.draft import Draft, unit_step


def strip_mine(draft: Draft, loop: fir.DoLoop, length: int) -> fir.DoLoop:
    """The loop itself runs over one strip. Gives the new loop around it."""
    step, body = unit_step(loop), Region([I64])
    strips = fir.DoLoop(loop.loc, [loop.start, loop.stop, as_value(step * length)], (), [body])
    with draft.replacing(loop) as b:
        b.append(strips)
        with b.inside(body) as (first,):
            left = b.sub(loop.stop, first)  # adding the length first could overflow
            more = b.min(left, length - 1) if step > 0 else b.max(left, 1 - length)
            loop.start, loop.stop = first, b.add(first, more)
            b.append(loop)
    return strips
