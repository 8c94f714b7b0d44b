"""What the threads of a CUDA kernel ask about themselves, and do together."""

from collections.abc import Callable
from dataclasses import replace

from ftn.ir.builder import FALSE, Builder, Operand, as_value
from ftn.ir.core import Region, Value
from ftn.ir.dialects import acc, simt
from ftn.ir.types import I1, I32, I64, INTEGERS
from ftn.lower.context import Context
from ftn.lower.entities import load, memory_type, store
from ftn.semantics import tree
from ftn.semantics.intrinsics.table.cuda import REGISTERS, WARP_SIZE

_SHUFFLES: dict[str, simt.ExchangeKind] = {"": "idx", "_up": "up", "_down": "down", "_xor": "bfly"}


def lower(call: tree.IntrinsicCall, ctx: Context) -> Value | None:
    b, name, arguments = ctx.b, call.name, call.arguments
    b.module.simt = b.module.devices = True
    if name in REGISTERS:
        dimension = tree.constant_int(arguments["dim"])
        index = b.value(simt.Index, I32, register=REGISTERS[name], dimension=dimension)
        return b.add(index, 1) if name.endswith("idx") else index
    if name.startswith("atomic"):
        return _atomic(call, ctx)
    if name.startswith("__shfl"):
        return _shuffle(call, ctx)
    if name.startswith("sync"):
        return _synchronize(call, ctx)
    if name.startswith("threadfence"):
        b.op(simt.Fence, scope=name.partition("_")[2] or "device")
    elif name.startswith("__ld"):
        return load(b, replace(ctx.entity(arguments["mem"]), volatile=True))
    elif "mem" in arguments:
        store(b, ctx.scalar(arguments["value"]), ctx.entity(arguments["mem"]))
    elif name.startswith("clock"):
        return b.convert(b.value(simt.Clock, I64), memory_type(call.type))
    elif name == "gpu_time":
        clock = ctx.entity(arguments["clock"])
        store(b, b.convert(b.value(simt.Clock, I64), memory_type(clock.type)), clock)
    elif not name.startswith("pipeline"):  # its copies are done at once
        return _vote(call, ctx)
    return None


def _integer(call: tree.IntrinsicCall, keyword: str, default: int, ctx: Context) -> Value:
    given = call.arguments.get(keyword)
    return ctx.b.convert(ctx.scalar(given) if given else default, I32)


def _predicate(call: tree.IntrinsicCall, ctx: Context) -> Value:
    value = ctx.scalar(call.arguments["predicate"])
    return value if value.type is I1 else ctx.b.compare("/=", value, 0)


def _exchange(
    b: Builder,
    kind: simt.ExchangeKind,
    mask: Operand,
    value: Operand = 0,
    lane: Operand = 0,
    width: Operand = WARP_SIZE,
) -> Value:
    operands = [as_value(each, I32) for each in (mask, value, lane, width)]
    type = operands[1].type if kind in _SHUFFLES.values() else I32
    return b.value(simt.Exchange, type, *operands, kind=kind)


def _synchronize(call: tree.IntrinsicCall, ctx: Context) -> Value | None:
    b, group = ctx.b, call.arguments.get("group")
    among = group.type.derived.name if group and group.type.derived else call.name
    if among in ("syncwarp", "coalesced_group"):
        _exchange(b, "sync", _integer(call, "mask", 0, ctx))
    elif call.name == "syncthreads":
        b.op(simt.Barrier, [FALSE], spans_grid=among == "grid_group")
    elif call.name == "syncthreads_and":
        against = b.value(simt.Barrier, I32, b.not_(_predicate(call, ctx)))
        return b.convert(b.compare("==", against, 0), I32, unsigned=True)
    else:
        count = b.value(simt.Barrier, I32, _predicate(call, ctx))
        return b.min(count, 1) if call.name == "syncthreads_or" else count
    return None


def _as_word(b: Builder, value: Value) -> Value:
    is_short = value.type.bits < 32
    return b.convert(value, I32) if is_short else b.bitcast(value, INTEGERS[value.type.bits])


def _shuffle(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, kind = ctx.b, _SHUFFLES[call.name.removeprefix("__shfl").removesuffix("_sync")]
    mask, value = _integer(call, "mask", 0, ctx), ctx.scalar(call.arguments["var"])
    lane = b.sub(_integer(call, "lane", 0, ctx), int(kind == "idx"))  # lanes count from one
    width = _integer(call, "width", WARP_SIZE, ctx)

    def moved(part: Value) -> Value:
        word = _exchange(b, kind, mask, _as_word(b, part), lane, width)
        return b.convert(word, part.type) if part.type.bits < 32 else b.bitcast(word, part.type)

    return b.complex(*map(moved, b.members(value))) if value.type.is_complex else moved(value)


def _vote(call: tree.IntrinsicCall, ctx: Context) -> Value:
    b, name, mask = ctx.b, call.name, _integer(call, "mask", 0, ctx)
    if name == "activemask":
        return _exchange(b, "active", mask)
    if name.startswith("match"):
        alike = _exchange(b, "match", mask, _as_word(b, ctx.scalar(call.arguments["var"])))
        if name == "match_any_sync":
            return alike
        is_same = b.compare("==", alike, _exchange(b, "ballot", mask, 1))
        pred = ctx.entity(call.arguments["pred"])
        store(b, b.convert(is_same, memory_type(pred.type), unsigned=True), pred)
        return b.select(is_same, mask, 0)
    vote, is_all = _predicate(call, ctx), name.startswith("all")
    ballot = _exchange(b, "ballot", mask, b.convert(b.not_(vote) if is_all else vote, I32, True))
    if name.startswith("ballot"):
        return b.and_(ballot, mask) if "mask" in call.arguments else ballot
    outcome = b.compare("==" if is_all else "/=", ballot, 0)
    return b.convert(outcome, I32, unsigned=True) if name.endswith("_sync") else outcome


def _is_below(b: Builder, x: Value, y: Value) -> Value:
    """As unsigned numbers."""
    sign = -(1 << x.type.bits - 1)
    return b.compare("<", b.xor(x, sign), b.xor(y, sign))


def _increment(b: Builder, old: Value, limit: Value) -> Value:
    return b.select(_is_below(b, old, limit), b.add(old, 1, wraps=True), 0)


def _decrement(b: Builder, old: Value, limit: Value) -> Value:
    starts_again = b.or_(b.compare("==", old, 0), _is_below(b, limit, old))
    return b.select(starts_again, limit, b.sub(old, 1, wraps=True))


_UPDATES: dict[str, Callable[[Builder, Value, Value], Value]] = {
    "add": Builder.add,
    "sub": Builder.sub,
    "max": lambda b, x, y: b.select(b.compare(">", y, x), y, x) if x.type.is_float else b.max(x, y),
    "min": lambda b, x, y: b.select(b.compare("<", y, x), y, x) if x.type.is_float else b.min(x, y),
    "and": Builder.and_,
    "or": Builder.or_,
    "xor": Builder.xor,
    "exch": lambda b, old, new: new,
    "inc": _increment,
    "dec": _decrement,
}


def _atomic(call: tree.IntrinsicCall, ctx: Context) -> Value:
    """Each gives the old value. The parts of a complex number are updated one by one."""
    b, name = ctx.b, call.name.removeprefix("atomic")
    b.module.directives = True
    address, value = ctx.entity(call.arguments["mem"]).address, ctx.scalar(call.arguments["value"])
    expected = ctx.scalar(call.arguments["comp"]) if name == "cas" else None

    def update(offset: int, operand: Value) -> Value:
        body, types = Region([operand.type]), [operand.type] * 2
        # Programs build locks of these two, so what they guard must not be read early.
        order = "acq_rel" if name in ("cas", "exch") else "relaxed"
        op = b.op(acc.AtomicUpdate, [b.offset(address, offset)], types, [body], memory_order=order)
        with b.inside(body) as (old,):
            if expected is None:
                new = _UPDATES[name](b, old, operand)
            else:
                is_same = b.compare("==", _as_word(b, old), _as_word(b, expected))
                new = b.select(is_same, operand, old)
            b.op(acc.Yield, [new])
        return op.results[0]

    if not value.type.is_complex:
        return update(0, value)
    return b.complex(*map(update, (0, call.type.kind), b.members(value)))
