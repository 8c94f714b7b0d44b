"""Reductions: by shuffles within a warp, through shared memory within a block, then atomically."""

from functools import partial

from ftn.ir.core import Address, Op, Region, Value, clone, clone_region, walk
from ftn.ir.dialects import fir, par
from ftn.ir.effects import is_local, is_pure_call, root_of
from ftn.ir.sweep import Sweep
from ftn.ir.types import F32, F64, INTEGERS
from ftn.passes.gpu.threads.groups import ONE32, Group
from ftn.passes.gpu.threads.place import Place
from ftn.passes.threads import atomics

# With these, most contributions change nothing, and need not contend for the result.
_ABSORBING = ("max", "min", "umax", "umin", "land", "lor")
_STRUCTURE = fir.Loop | fir.If | fir.Load | fir.Alloca


def _combine(op: par.Reduce, sweep: Sweep, x: Value, y: Value) -> Value:
    return sweep.inline(clone_region(op.body), x, y)[0]


def _together(
    op: par.Reduce, sweep: Sweep, group: Group, spacing: Value, is_exclusive: bool
) -> None:
    b = sweep.b
    total = group.reduce(b, op.value, partial(_combine, op, sweep), spacing)
    with b.if_(b.compare("==", group.rank, 0)):
        _deliver(op, sweep, total, is_exclusive)


def _deliver_extreme(op: par.Reduce, sweep: Sweep, seen: Value, bits: Value) -> None:
    """MAX or MIN of reals by an integer atomic, which unlike a compare-and-swap never has to retry.

    Reals are ordered as their bits are, in reverse if negative. NaNs are not, but the result
    never becomes one again once it is a number.
    """
    b = sweep.b
    is_number, is_nan = b.if_else(b.compare("==", seen, seen))
    with b.inside(is_nan):
        atomics.reduce(op, sweep)
    operators = ("max", "umin") if op.operator == "max" else ("min", "umax")
    with b.inside(is_number):
        for operator, region in zip(operators, b.if_else(b.compare(">=", bits, 0)), strict=True):
            with b.inside(region):
                b.value(fir.AtomicRmw, bits.type, op.address, bits, operator=operator)


def _deliver(op: par.Reduce, sweep: Sweep, value: Value, is_exclusive: bool) -> None:
    b, address, type = sweep.b, op.address, value.type
    if is_exclusive or is_local(root_of(address)):
        alias = op.alias
        b.store(_combine(op, sweep, b.load(type, address, alias), value), address, alias)
        return
    update = Region()
    op.value = value
    with b.inside(update):
        if op.operator in _ABSORBING and type.bits <= 64:
            bits = INTEGERS[type.bits]
            seen = b.load(bits, address, ordering="monotonic")
            new = b.bitcast(_combine(op, sweep, b.bitcast(seen, type), value), bits)
            with b.if_(b.compare("/=", new, seen)):
                if type in (F32, F64):
                    _deliver_extreme(op, sweep, b.bitcast(seen, type), new)
                else:
                    atomics.reduce(op, sweep)
        else:
            atomics.reduce(op, sweep)
    sweep.emit(update.ops)


def reduce(
    op: par.Reduce, sweep: Sweep, place: Place, block: Group, own_variables: set[str]
) -> None:
    """All the members of `place` must come here, or with `whole_block` all the teams of the block.

    No one else updates `own_variables` meanwhile.
    """
    b, root = sweep.b, root_of(op.address)
    if op.whole_block:
        spacing = place.spare.size if place.spare else ONE32
        _together(op, sweep, block, spacing, is_exclusive=False)
    elif place.is_alone:
        _deliver(op, sweep, op.value, is_exclusive=False)
    elif "thread" not in op.levels:
        with b.if_(b.compare("==", b.and_(place.group.rank, b.sub(place.spacing, 1)), 0)):
            _deliver(op, sweep, op.value, is_exclusive=False)
    else:
        is_own = isinstance(root, Address) and root.symbol in own_variables
        _together(op, sweep, place.group, place.spacing, is_own)


def _is_computation(op: Op) -> bool:
    return op.is_pure or (isinstance(op, fir.Call) and is_pure_call(op))


def _as_reduce(store: fir.Store, siblings: list[Op]) -> par.Reduce | None:
    """For `a = f(a, b)`, where f reads no other memory."""
    steps: set[Op] = set()
    loads: set[fir.Load] = set()
    pending = [store.value]
    while pending:
        op = pending.pop().op
        if op is None or op not in siblings or op in steps:
            continue
        if isinstance(op, fir.Load):
            loads.add(op)
        elif _is_computation(op):
            steps.add(op)
            pending += op.operands
        else:
            return None
    ordered = sorted(loads, key=lambda load: load.address is not store.address)
    type = store.value.type
    if [load.result.type for load in ordered] != [type, type]:
        return None
    original, copy = (load.address for load in ordered)
    if original is not store.address or root_of(copy) is root_of(original):
        return None
    region = Region([type, type])
    values: dict[Value, Value] = dict(zip((x.result for x in ordered), region.args, strict=True))
    region.ops = clone([op for op in siblings if op in steps], values)
    region.ops.append(par.Yield(store.loc, [values[store.value]]))
    return par.Reduce(store.loc, [original, ordered[1].result], (), [region])


def _split_by_element(exclusive: par.Exclusive) -> None:
    """An array's combiner becomes a par.reduce for each element, where that is all it does."""
    found: list[tuple[Region, int, par.Reduce]] = []
    for region in (region for op in walk([exclusive]) for region in op.regions):
        for position, op in enumerate(region.ops):
            if isinstance(op, fir.Store) and (reduction := _as_reduce(op, region.ops)):
                found.append((region, position, reduction))
            elif not isinstance(op, _STRUCTURE) and not _is_computation(op):
                return
    if _depends_on_data(exclusive):
        return
    for region, position, reduction in found:
        reduction.levels = list(exclusive.levels)
        region.ops[position] = reduction
    exclusive.become(par.Scope, combines=True)


def _depends_on_data(exclusive: Op) -> bool:
    """Then the members might not all take the same path."""
    loaded: set[Value] = set()
    for op in walk(exclusive.body.ops):
        if isinstance(op, fir.Load) or not loaded.isdisjoint(op.operands):
            if op.regions:
                return True
            loaded.update(op.results)
    return False


def split_array_reductions(body: Region) -> None:
    for op in list(walk(body.ops)):
        if isinstance(op, par.Exclusive) and not op.atomic:
            _split_by_element(op)
