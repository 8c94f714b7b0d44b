"""Streaming stores: a loop that fills an array writes whole cache lines, past the caches.

    do i = 1, n                    do i = 1, n, 8
      a(i) = b(i) + c(i)    =>       line = b(i:i + 7) + c(i:i + 7)
    end do                           stream line to a(i:i + 7)

An ordinary store first reads the line that it is about to replace. It is legal if nothing else in
the loop touches the array, and the iterations may run side by side.
"""

from ftn.ir.builder import as_value
from ftn.ir.core import Value
from ftn.ir.dialects import fir
from ftn.ir.types import I64
from ftn.passes.analysis.cost import is_adjacent
from ftn.passes.analysis.nest import CHANGING, Access
from ftn.passes.loops.draft import Draft, at_first_index, copy_of, has_iterations, require
from ftn.passes.loops.transformations.unrolling import Jam, unroll_and_jam


def stream(draft: Draft, loop: fir.DoLoop, store: Access, line: int, test: Value) -> None:
    """Stream the store if the test holds. The test must imply at least `line` bytes to store."""
    nest, type = draft.nest(loop), store.op.type
    others = (access for access in nest.accesses if access is not store)
    require(not any(store.place.may_overlap(a.place) for a in others), "the array is used again")
    is_plain = len(store.around) == 1 and CHANGING not in nest.inputs(store.op.address)
    require(is_plain and is_adjacent(nest, store), "it does not store to adjacent elements")
    with draft.replacing(loop) as b:

        def first_address() -> Value:
            return b.convert(at_first_index(b, nest, [store.op.address])[0], I64)

        address = b.choose(
            b.and_(test, has_iterations(b, loop)), first_address, lambda: as_value(1)
        )
        is_aligned = b.compare("==", b.and_(address, type.size - 1), 0)
        ahead = b.div(b.and_(b.sub(0, address, wraps=True), line - 1), type.size)
        first = b.add(loop.start, b.select(is_aligned, ahead, 0))
        copy_of(b, loop, loop.start, b.sub(first, 1)).fallback = True
        loop.start = first
        b.append(loop)
    jam = Jam(line // type.size, is_interleaved=True, assumptions=[is_aligned])
    lines, _ = unroll_and_jam(draft, loop, jam)
    lines.fallback = True
    stores = [each.op for each in draft.nest(lines).stores if each.place == store.place]
    with draft.replacing(lines) as b:
        buffer, target = b.alloca(line, line), stores[0].address
        for lane, each in enumerate(stores):
            each.address = b.offset(buffer, lane * type.size)
        with b.inside(lines.body):
            b.op(fir.Copy, (target, buffer, as_value(line)), streaming=type)
        with b.if_(is_aligned):
            b.append(lines)
            b.op(fir.Fence, ordering="seq_cst")  # nothing weaker orders streamed stores
