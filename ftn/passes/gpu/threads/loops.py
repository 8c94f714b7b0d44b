"""A par.loop on a GPU: neighbouring threads take neighbouring iterations, so accesses coalesce."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.builder import FALSE, ONE, ZERO, Builder, as_value
from ftn.ir.core import Label, Op, Region, Value, constant_of
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32, I64
from ftn.passes.gpu import hardware
from ftn.passes.gpu.threads.place import Place
from ftn.passes.threads import schedules
from ftn.passes.threads.runtimes import RUNTIMES

# A chunk that gives the first thread every iteration.
_EVERYTHING = 1 << 48


def expand(op: Op, sweep: Sweep, place: Place) -> None:
    attrs = op.attrs
    levels = [each for each in attrs.get("levels", ()) if each == "team" or not place.is_alone]
    schedule, is_ordered = attrs.pop("schedule", None), attrs.pop("ordered", False)
    if "thread" not in levels and not attrs.get("part"):
        op.operands[-1] = ZERO
    elif is_ordered:
        op.operands[-1] = as_value(_EVERYTHING)
    elif schedule != "static" and constant_of(op.operands[-1]) == 0 and not attrs.get("part"):
        op.operands[-1] = ONE
    team_chunk, thread_chunk = map(constant_of, op.operands[-2:])
    is_cyclic = "thread" not in levels or thread_chunk == 1
    if levels and is_cyclic and (team_chunk == 0 or "team" not in levels or "dimension" in attrs):
        _cyclic(op, sweep, place, levels)
    else:
        attrs["levels"] = levels
        _as_on_host(op, sweep)


def _as_on_host(op: Op, sweep: Sweep) -> None:
    """A static schedule needs nothing of the runtime but the members' numbers."""
    plain, nest = Sweep(sweep.b.module, {}), Region()
    plain.b.loc = op.loc
    with plain.b.inside(nest):
        schedules.expand_loop(op, plain, RUNTIMES["libgomp"])
    sweep.emit(nest.ops)
    sweep.replace(op.results, [sweep.current(plain.current(op.result))])


def _unsigned(b: Builder, name: str, x: Value, y: Value) -> Value:
    return b.binary(f"arith.{name}ui", x, y)


def _digits(b: Builder, number: Value, counts: list[Value]) -> list[Value]:
    digits = []
    for count in counts[:0:-1]:
        digits.append(_unsigned(b, "rem", number, count))
        number = _unsigned(b, "div", number, count)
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
            carry = b.value("arith.cmpi", I1, digit, count, predicate="uge")
            digit = b.select(carry, b.sub(digit, count, wraps=True), digit)
        b.store(digit, slots[position])


@contextmanager
def _repeating(b: Builder, left: Value, stride: Value, is_short: bool) -> Iterator[None]:
    """Once for every `stride` of the `left` iterations. Only a counted loop can be unrolled."""
    if not is_short:
        with b.loop(ZERO, _unsigned(b, "div", b.sub(left, 1), stride)):
            yield
        return
    remaining, again = b.slot(left), Label()
    b.label(again)
    yield
    left = b.sub(b.load(I64, remaining), stride)
    b.store(left, remaining)
    b.branch_if(b.compare(">", left, 0), again)


def _tile(b: Builder, total: Value) -> tuple[Value, Value, Value]:
    """Each block takes one stretch. Since blocks start in order, those that run together are at
    neighbouring rows and planes, which the cache then holds."""
    names = "tid", "ntid", "ctaid", "nctaid"
    thread, threads, block, blocks = (b.convert(hardware.register(b, n), I64) for n in names)
    everyone = b.mul(threads, blocks)
    share = b.mul(_unsigned(b, "div", b.add(total, b.sub(everyone, 1)), everyone), threads)
    start = b.mul(block, share)
    return b.add(start, thread), threads, b.min(b.add(start, share), total)


def _share(
    b: Builder, op: Op, place: Place, levels: list[str], total: Value
) -> tuple[Value, Value, Value]:
    """This thread's first iteration, its stride, and where it stops."""
    if op.attrs.get("tiled"):
        return _tile(b, total)
    dimension = op.attrs.get("dimension", 1)
    first: Value = ZERO
    stride: Value = ONE
    if "team" in levels:
        first, stride = (b.convert(ask(b, dimension), I64) for ask in (place.team, place.teams))
    if "thread" in levels:
        members = b.convert(place.members, I64)
        first = b.add(b.mul(first, members), b.convert(place.thread, I64))
        stride = b.mul(stride, members)
    return first, stride, total


def _cyclic(op: Op, sweep: Sweep, place: Place, levels: list[str]) -> None:
    b = sweep.b
    ranges = [op.operands[3 * i : 3 * i + 3] for i in range(len(op.body.args))]
    counts = [b.trip_count(*bounds) for bounds in ranges]
    total: Value = ONE
    for count in counts:
        total = b.mul(total, count)
    first, stride, end = _share(b, op, place, levels, total)
    left = b.sub(end, first)
    has_work = b.compare(">", left, 0)
    with b.if_(has_work):
        # Digits are unsigned, and no wider than they need be: 64-bit arithmetic costs double.
        types = [start.type if start.type.bits > 32 else I32 for start, _, _ in ranges]
        slots = [b.slot(digit) for digit in map(b.convert, _digits(b, first, counts), types)]
        steps = list(map(b.convert, _digits(b, stride, counts), types))
        with _repeating(b, left, stride, "one_each" in op.attrs or "tiled" in op.attrs):
            indices = []
            for slot, type, (start, _, step) in zip(slots, types, ranges, strict=True):
                distance = b.mul(b.convert(b.load(type, slot), start.type), step, wraps=True)
                indices.append(b.add(start, distance, wraps=True))
            sweep.replace(op.body.args, indices)
            sweep.emit(op.body.ops)
            _advance(b, slots, steps, counts)
    is_last = b.compare("==", _unsigned(b, "rem", b.sub(left, 1), stride), 0)
    sweep.replace(op.results, [b.and_(b.and_(has_work, is_last), b.compare("==", end, total))])
