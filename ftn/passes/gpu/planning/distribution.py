"""Loop distribution, for a gang loop whose iterations are too few to fill a GPU.

    do f = 1, 3                       do f = 1, 3; do i = 1, n         ! a kernel of 3*n threads
      do i = 1, n                       a(i, f) = ...
        a(i, f) = ...          =>     end do; end do
      end do                          do f = 1, 3; do i = 2, n         ! and another
      do i = 2, n                       b(i, f) = a(i - 1, f)
        b(i, f) = a(i - 1, f)         end do; end do
      end do
    end do

Each part is a launch of its own, in which the loops can be collapsed. The gang loop's iterations
are independent, so this is legal if no part hands another a private value, other than what each
can compute again from memory that the kernel does not write.
"""

from ftn.ir.core import Mark, Op, Region, Value, clone, find, free_values, walk
from ftn.ir.dialects import arith, device, fir, par
from ftn.ir.effects import Jump, is_local, root_of
from ftn.passes.gpu.accesses import is_unchanged, places_written
from ftn.passes.gpu.planning import gangs
from ftn.passes.gpu.planning.levels import is_left, loops_at, outside_gang_loops
from ftn.passes.gpu.planning.shapes import Mode, Shape

_MOST_PARTS = 8


def _slots_read(op: Op) -> set[Value]:
    """A store or a reduction does not count as reading its target."""
    found = set()
    for each in walk([op]):
        if isinstance(each, fir.Store | par.Reduce):
            found.add(root_of(each.value))
        elif not each.is_pure and not isinstance(each, fir.Declare | device.Hint):
            found.update(map(root_of, each.operands))
    return set(filter(is_local, found))


def _slots_written(op: Op) -> set[Value]:
    """Of those that are made outside it. A call may write any that it is given."""
    passed = {root_of(value) for call in find(fir.Call, [op]) for value in call.arguments}
    written = {place.root for place in places_written([op])} | passed
    outside = map(root_of, free_values(Region((), [op])))
    return {slot for slot in outside if is_local(slot) and slot in written}


def _parts(loop: par.Loop, kernel: Region) -> list[list[int]] | None:
    """The positions of each part's operations. The others are repeated in every part."""
    ops, written = loop.body.ops, places_written(loop.body.ops)
    shared = {
        place for place in written if not (isinstance(place.root, Value) and is_local(place.root))
    }
    outside = (op for op in outside_gang_loops(kernel) if not op.regions)
    results = set().union(*map(_slots_read, outside))  # of reductions
    parts: list[list[int]] = []
    is_open = False  # the last part is of plain statements
    for n, op in enumerate(ops):
        if isinstance(op, Jump | Mark | fir.AllocMem) or is_left(op):
            return None
        if isinstance(op, fir.Store) and root_of(op.address) in results:
            return None
        if isinstance(op, fir.Access) and is_local(root_of(op.address)) and op.is_plain:
            continue
        if isinstance(op, arith.Pure | fir.Alloca | fir.Declare | device.Hint):
            continue
        if isinstance(op, fir.Load) and is_unchanged(op, shared):
            continue
        others = [each for each in ops if each is not op]
        if not _slots_written(op).isdisjoint(set().union(*map(_slots_read, others))):
            return None
        if any(not set(op.results).isdisjoint(x.operands) for x in walk(others)):
            return None
        is_plain = not op.regions
        parts += [] if is_plain and is_open else [[]]
        parts[-1].append(n)
        is_open = is_plain
    return parts


def distribute(launch: device.Launch, general: Shape) -> list[device.Launch]:
    """Nothing, if the loop has to stay whole."""
    if general.only_loop is None or general.mode not in (Mode.PACKED, Mode.BLOCK):
        return []
    (loop,) = loops_at(launch.body.ops, "team")
    parts = _parts(loop, launch.body) if gangs.is_bare(launch.body) else None
    if parts is None or not 1 < len(parts) <= _MOST_PARTS:
        return []
    launches = []
    for part in parts:
        (copy,) = clone([launch], {})
        body, dropped = (
            loops_at(copy.body.ops, "team")[0].body,
            {n for x in parts if x is not part for n in x},
        )
        body.ops = [op for n, op in enumerate(body.ops) if n not in dropped]
        launches.append(copy)
    return launches
