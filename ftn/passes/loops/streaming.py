"""`stream-stores`: a loop that fills an array too large for any cache writes past the caches.

An ordinary store first reads the line that it is about to replace, which wastes a quarter of the
memory traffic of `a = b + s*c`. The loop first steps to a line's start, then computes whole lines
and streams them out; the loop as written does the rest, and all of a small array.
"""

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Op, Value, clone, constant_of
from ftn.ir.effects import ANYWHERE, is_local, root_of
from ftn.ir.types import F32, F64, I64
from ftn.passes.loops.analysis.invariants import constant_trip_count
from ftn.passes.loops.analysis.nest import Access, Nest, is_straight
from ftn.passes.loops.lanes import adjacent_lanes, is_adjacent, side_by_side, values_at
from ftn.passes.loops.rewriting import keep, rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LINE = 64
_BEYOND_CACHE = 48 << 20  # bytes that the loop reads and writes
_LARGEST_BODY = 40  # operations; a longer one is limited by its arithmetic


def _streamed_store(nest: Nest) -> Access | None:
    """The one store to an array, if it fills adjacent elements that the loop never reads."""
    stores = [a for a in nest.accesses if a.is_store and nest.inputs(a.address)]
    if len(stores) != 1 or ANYWHERE in nest.written:
        return None
    (store,) = stores
    if any(nest.is_written(access.place) for access in nest.accesses if not access.is_store):
        return None
    value = store.op.operands[0]
    if value.type not in (F32, F64) or not nest.inputs(value):
        return None  # a plain fill is left to the C library
    if len(store.subscripts) != 1 or is_local(root_of(store.base)):
        return None
    return store if is_adjacent(nest, store) else None


def _address_at(builder: Builder, loop: Op, store: Access, index: Value) -> Value:
    return values_at(builder, loop, [store.address], index)[0]


def _stream(builder: Builder, loop: Op, store: Access, trips: Value) -> Value:
    """Gives the first index that is left to do."""
    b, start, type = builder, loop.operands[0], store.type
    lanes = _LINE // type.size
    place = b.convert(_address_at(b, loop, store, start), I64)
    ahead = b.div(b.and_(b.binary("arith.subi", 0, place, wraps=True), _LINE - 1), type.size)
    is_aligned = b.compare("==", b.and_(place, type.size - 1), 0)
    lines = b.select(is_aligned, b.div(b.sub(trips, ahead), lanes), 0)
    first = b.add(start, b.convert(ahead, start.type))
    (leading,) = clone([loop], {})
    leading.operands[1], leading.attrs["fallback"] = b.sub(first, 1), True
    keep(b, leading)

    buffer = b.alloca(_LINE, _LINE)
    with b.loop(0, b.sub(lines, 1), fallback=True) as line:
        index = b.add(b.convert(first, I64), b.mul(line, lanes))
        slots = [b.offset(buffer, lane * type.size) for lane in range(lanes)]
        copies = side_by_side(b, loop, adjacent_lanes(index, lanes))
        for copy, slot in zip(copies[store.op], slots, strict=True):
            copy.operands[1] = slot
        target = _address_at(b, loop, store, b.convert(index, start.type))
        b.op("fir.copy", (target, buffer, as_value(_LINE)), streaming=type)
    b.op("fir.fence", ordering="seq_cst")  # streamed stores are not ordered by anything weaker
    return b.add(first, b.convert(b.mul(lines, lanes), start.type))


def _add_streaming(loop: Op, builder: Builder) -> bool:
    body, (start, stop, step) = loop.body.ops, loop.operands
    if len(body) > _LARGEST_BODY or "fallback" in loop.attrs or constant_of(step) != 1:
        return False
    if any(op.regions or op.name == "fir.call" for op in body) or not is_straight(body):
        return False
    nest = Nest(loop)
    store = _streamed_store(nest)
    if store is None:
        return False
    arrays = {nest.signature(a.base) for a in nest.accesses if nest.inputs(a.address)}
    fewest = _BEYOND_CACHE // (len(arrays) * store.type.size)
    if (constant_trip_count(loop) or fewest) < fewest:
        return False
    trips = builder.trip_count(start, stop, step)
    is_large = builder.compare(">=", trips, fewest)
    loop.operands[0] = builder.choose(
        is_large, lambda: _stream(builder, loop, store, trips), lambda: start
    )
    keep(builder, loop)
    return True


def stream_stores(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _add_streaming)
