"""A par.loop on a GPU: neighbouring threads take neighbouring iterations, so accesses coalesce."""

from ftn.ir.builder import FALSE, ONE, TRUE, ZERO, Builder, as_value
from ftn.ir.core import Region, Value, constant_of
from ftn.ir.dialects import arith, par
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32, I64
from ftn.passes.gpu.threads.place import Place
from ftn.passes.threads import schedules
from ftn.passes.threads.runtimes import RUNTIMES

# A chunk that gives the first thread every iteration.
_EVERYTHING = 1 << 48


def expand(op: par.Loop, sweep: Sweep, place: Place) -> None:
    levels = [each for each in op.levels if each == "team" or not place.is_alone]
    if "thread" not in levels and not op.part:
        op.thread_chunk = ZERO
    elif op.ordered or op.doacross:
        op.thread_chunk = as_value(_EVERYTHING)
    elif op.schedule != "static" and constant_of(op.thread_chunk) == 0 and not op.part:
        op.thread_chunk = ONE
    op.schedule, op.ordered = None, False
    team_chunk, thread_chunk = map(constant_of, op.operands[-2:])
    is_cyclic = "thread" not in levels or thread_chunk == 1
    if levels == ["thread"] and is_cyclic and _is_plain(op):
        _strided(op, sweep, place)
    elif levels and is_cyclic and (team_chunk == 0 or "team" not in levels or op.dimension > 1):
        _cyclic(op, sweep, place, levels)
    else:
        op.levels = levels
        _as_on_host(op, sweep)


def _as_on_host(op: par.Loop, sweep: Sweep) -> None:
    """A static schedule needs nothing of the runtime but the members' numbers."""
    plain, nest = Sweep(sweep.b.module, {}), Region()
    plain.b.loc = op.loc
    with plain.b.inside(nest):
        schedules.expand_loop(op, plain, RUNTIMES["libgomp"])
    sweep.emit(nest.ops)
    sweep.replace(op.results, [sweep.current(plain.current(op.result))])


def _is_plain(op: par.Loop) -> bool:
    return [arg.type for arg in op.body.args] == [I32] and constant_of(op.ranges[2]) == 1


def _strided(op: par.Loop, sweep: Sweep, place: Place) -> None:
    """The usual vector loop, all in 32 bits."""
    b, (start, stop) = sweep.b, op.operands[:2]
    span = b.sub(stop, start, wraps=True)
    is_within = b.value(arith.CmpI, I1, place.thread, span, predicate="ule")
    has_work = b.and_(b.compare("<=", start, stop), is_within)
    # The loop makes the same test, unless its first index overflows.
    is_safe = (first := constant_of(start)) is not None and first < 1 << 30
    with (
        b.if_(TRUE if is_safe else has_work),
        b.loop(b.add(start, place.thread), stop, place.members) as index,
    ):
        sweep.replace(op.body.args, [index])
        sweep.emit(op.body.ops)
    is_last = b.compare("==", b.binary(arith.RemUI, span, place.members), place.thread)
    sweep.replace(op.results, [b.and_(has_work, is_last)])


def _digits(b: Builder, number: Value, counts: list[Value]) -> list[Value]:
    """Of a thread's number or of the number of threads, which are less than 2**31."""
    digits, number = [], b.convert(number, I32)
    for count in counts[:0:-1]:
        divisor = b.convert(b.min(count, (1 << 31) - 1), I32)
        digits.append(b.binary(arith.RemUI, number, divisor))
        number = b.binary(arith.DivUI, number, divisor)
    return [number, *reversed(digits)]


def _advance(b: Builder, slots: list[Value], steps: list[Value], counts: list[Value]) -> None:
    """Adds digit by digit, which spares each iteration a division."""
    carry: Value = FALSE
    for position in reversed(range(len(slots))):
        type = steps[position].type
        digit = b.add(b.load(type, slots[position]), steps[position], wraps=True)
        digit = b.add(digit, b.convert(carry, type), wraps=True)
        if position:
            count = b.convert(counts[position], type)
            carry = b.value(arith.CmpI, I1, digit, count, predicate="uge")
            digit = b.select(carry, b.sub(digit, count, wraps=True), digit)
        b.store(digit, slots[position])


def _share(b: Builder, op: par.Loop, place: Place, levels: list[par.Level]) -> tuple[Value, Value]:
    """This thread's first iteration, and its stride."""
    dimension = op.dimension
    first: Value = ZERO
    stride: Value = ONE
    if "team" in levels:
        first, stride = (b.convert(ask(b, dimension), I64) for ask in (place.team, place.teams))
    if "thread" in levels:
        members = b.convert(place.members, I64)
        first = b.add(b.mul(first, members), b.convert(place.thread, I64))
        stride = b.mul(stride, members)
    return first, stride


def _cyclic(op: par.Loop, sweep: Sweep, place: Place, levels: list[par.Level]) -> None:
    b = sweep.b
    ranges = [op.operands[3 * i : 3 * i + 3] for i in range(len(op.body.args))]
    counts = [b.trip_count(*bounds) for bounds in ranges]
    total: Value = ONE
    for count in counts:
        total = b.mul(total, count)
    first, stride = _share(b, op, place, levels)
    left = b.sub(total, first)
    has_work = b.compare(">", left, 0)
    with b.if_(has_work):
        # Digits are unsigned, and no wider than they need be: 64-bit arithmetic costs double.
        types = [start.type if start.type.bits > 32 else I32 for start, _, _ in ranges]
        firsts, steps = [first], [stride]
        if len(counts) > 1:
            firsts, steps = _digits(b, first, counts), _digits(b, stride, counts)
        slots = [b.slot(digit) for digit in map(b.convert, firsts, types)]
        steps = list(map(b.convert, steps, types))
        with b.loop(ZERO, b.binary(arith.DivUI, b.sub(left, 1), stride)):
            indices = []
            for slot, type, (start, _, step) in zip(slots, types, ranges, strict=True):
                distance = b.mul(b.convert(b.load(type, slot), start.type), step, wraps=True)
                indices.append(b.add(start, distance, wraps=True))
            sweep.replace(op.body.args, indices)
            sweep.emit(op.body.ops)
            _advance(b, slots, steps, counts)
    is_last = b.compare("==", b.binary(arith.RemUI, b.sub(left, 1), stride), 0)
    sweep.replace(op.results, [b.and_(has_work, is_last)])
