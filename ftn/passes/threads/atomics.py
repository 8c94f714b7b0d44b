"""Atomic updates, as the processor's own instruction, a compare-and-swap loop or a lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import Builder
from ftn.ir.core import Label, Op, Region, Value, clone_region, substitute
from ftn.ir.dialects import omp, par
from ftn.ir.sweep import Rule, Sweep
from ftn.ir.types import I1, INTEGERS, Type

# Each operation's LLVM name, and whether the old value may be either operand.
_INSTRUCTIONS = {
    "arith.addi": ("add", True),
    "arith.subi": ("sub", False),
    "arith.andi": ("and", True),
    "arith.ori": ("or", True),
    "arith.xori": ("xor", True),
    "arith.maxsi": ("max", True),
    "arith.minsi": ("min", True),
    "arith.addf": ("fadd", True),
    "arith.subf": ("fsub", False),
}


def _ordering(op: Op) -> str:
    assert isinstance(op, par.Atomic | omp.Flush)
    return "monotonic" if op.memory_order == "relaxed" else op.memory_order


def _needs_lock(type: Type) -> bool:
    return type.bits > 64 or type.is_complex


@contextmanager
def _locked(b: Builder, type: Type) -> Iterator[tuple[Value, Value]]:
    """Gives two slots, by which values can leave the region."""
    slots, region = (b.alloca(type.size, 16), b.alloca(type.size, 16)), Region()
    b.op("par.exclusive", (), (), [region], levels=["team", "thread", "lane"], atomic=True)
    with b.inside(region):
        yield slots


def _read(op: Op, sweep: Sweep) -> None:
    b, type, address = sweep.b, op.result.type, op.operands[0]
    if _needs_lock(type):
        with _locked(b, type) as (slot, _):
            b.store(b.load(type, address), slot)
        value = b.load(type, slot)
    else:
        value = b.load(type, address, ordering=_ordering(op))
    sweep.replace(op.results, [value])


def _write(op: Op, sweep: Sweep) -> None:
    b, (value, address) = sweep.b, op.operands
    if _needs_lock(value.type):
        with _locked(b, value.type):
            b.store(value, address)
    else:
        b.store(value, address, ordering=_ordering(op))


def _instruction(region: Region) -> tuple[str, Value] | None:
    """The one instruction that does what the region does, and its operand."""
    (held,) = region.args
    *steps, last = region.ops
    if not steps:
        return None if last.operands[0] is held else ("xchg", last.operands[0])
    if len(steps) > 1 or steps[0].name not in _INSTRUCTIONS or last.operands != steps[0].results:
        return None
    name, commutes = _INSTRUCTIONS[steps[0].name]
    left, right = steps[0].operands
    if left is held and right is not held:
        return name, right
    return (name, left) if commutes and left is not held else None


def update(
    sweep: Sweep, address: Value, region: Region, ordering: str, alias: AliasClass | None = None
) -> list[Value]:
    """Apply a region of one argument to memory, and give the old and the new value."""
    b, type = sweep.b, region.args[0].type
    if _needs_lock(type):
        with _locked(b, type) as slots:
            old = b.load(type, address)
            (new,) = sweep.inline(region, old)
            for value, place in zip((old, new, new), (*slots, address), strict=True):
                b.store(value, place)
        return [b.load(type, slot) for slot in slots]
    if found := _instruction(region):
        operands = address, sweep.current(found[1])
        old = b.value(
            "fir.atomic_rmw", type, *operands, operator=found[0], ordering=ordering, alias=alias
        )
        return [old, *sweep.inline(region, old)]
    bits, again = INTEGERS[type.bits], Label()
    seen = b.slot(b.load(bits, address, ordering="monotonic"))
    b.label(again)
    expected = b.load(bits, seen)
    old = b.bitcast(expected, type)
    (new,) = sweep.inline(region, old)
    swap = address, expected, b.bitcast(new, bits)
    actual, is_done = b.op("fir.cmpxchg", swap, [bits, I1], ordering=ordering).results
    b.store(actual, seen)
    b.branch_if(b.not_(is_done), again)
    return [old, new]


def _update(op: Op, sweep: Sweep) -> None:
    assert isinstance(op, par.AtomicUpdate)
    sweep.replace(op.results, update(sweep, op.address, op.body, _ordering(op), op.alias))


def reduce(op: Op, sweep: Sweep) -> None:
    """A par.reduce as one atomic update by each member."""
    address, value = op.operands
    region = clone_region(op.body)
    substitute(region.ops, {region.args.pop(): value})
    update(sweep, address, region, "monotonic")


def _flush(op: Op, sweep: Sweep) -> None:
    sweep.b.op("fir.fence", ordering=_ordering(op))


RULES: dict[str, Rule] = {"omp.flush": _flush} | {
    f"{dialect}.atomic.{kind}": rule
    for dialect in ("omp", "acc")
    for kind, rule in (("read", _read), ("write", _write), ("update", _update))
}
