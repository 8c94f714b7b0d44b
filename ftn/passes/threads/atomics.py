"""Atomic updates, as the processor's own instruction, a compare-and-swap loop or a lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import Builder
from ftn.ir.core import Label, Region, Value, clone_region, substitute
from ftn.ir.dialects import acc, arith, fir, omp, par
from ftn.ir.sweep import Rules, Sweep
from ftn.ir.types import I1, INTEGERS, Type

# Each operation's LLVM name, and whether the old value may be either operand.
INSTRUCTIONS: dict[type[arith.Binary], tuple[fir.RmwOperator, bool]] = {
    arith.AddI: ("add", True),
    arith.SubI: ("sub", False),
    arith.AndI: ("and", True),
    arith.OrI: ("or", True),
    arith.XorI: ("xor", True),
    arith.MaxSI: ("max", True),
    arith.MinSI: ("min", True),
    arith.AddF: ("fadd", True),
    arith.SubF: ("fsub", False),
}


def _ordering(op: par.Atomic | omp.Flush) -> fir.Ordering:
    return "monotonic" if op.memory_order == "relaxed" else op.memory_order


def _needs_lock(type: Type) -> bool:
    return type.bits > 64 or type.is_complex


@contextmanager
def _locked(b: Builder, type: Type) -> Iterator[tuple[Value, Value]]:
    """Gives two slots, by which values can leave the region."""
    slots, region = (b.alloca(type.size, 16), b.alloca(type.size, 16)), Region()
    b.op(par.Exclusive, (), (), [region], levels=["team", "thread", "lane"], atomic=True)
    with b.inside(region):
        yield slots


def _read(op: par.AtomicRead, sweep: Sweep) -> None:
    b, type, address = sweep.b, op.result.type, op.address
    if _needs_lock(type):
        with _locked(b, type) as (slot, _):
            b.store(b.load(type, address), slot)
        value = b.load(type, slot)
    else:
        value = b.load(type, address, ordering=_ordering(op))
    sweep.replace(op.results, [value])


def _write(op: par.AtomicWrite, sweep: Sweep) -> None:
    b, value, address = sweep.b, op.value, op.address
    if _needs_lock(value.type):
        with _locked(b, value.type):
            b.store(value, address)
    else:
        b.store(value, address, ordering=_ordering(op))


def _instruction(region: Region) -> tuple[fir.RmwOperator, Value] | None:
    """The one instruction that does what the region does, and its operand."""
    (held,) = region.args
    *steps, last = region.ops
    (new,) = last.operands
    if not steps:
        return None if new is held else ("xchg", new)
    step = steps[0]
    if len(steps) > 1 or not isinstance(step, arith.Binary) or type(step) not in INSTRUCTIONS:
        return None
    if new is not step.result:
        return None
    (name, commutes), left, right = INSTRUCTIONS[type(step)], step.left, step.right
    if left is held and right is not held:
        return name, right
    return (name, left) if commutes and left is not held else None


def update(
    sweep: Sweep,
    address: Value,
    region: Region,
    ordering: fir.Ordering,
    alias: AliasClass | None = None,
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
            fir.AtomicRmw, type, *operands, operator=found[0], ordering=ordering, alias=alias
        )
        return [old, *sweep.inline(region, old)]
    bits, again = INTEGERS[type.bits], Label()
    seen = b.slot(b.load(bits, address, ordering="monotonic"))
    b.label(again)
    expected = b.load(bits, seen)
    old = b.bitcast(expected, type)
    (new,) = sweep.inline(region, old)
    swap = address, expected, b.bitcast(new, bits)
    actual, is_done = b.op(fir.CmpXchg, swap, [bits, I1], ordering=ordering).results
    b.store(actual, seen)
    b.branch_if(b.not_(is_done), again)
    return [old, new]


def _update(op: par.AtomicUpdate, sweep: Sweep) -> None:
    sweep.replace(op.results, update(sweep, op.address, op.body, _ordering(op), op.alias))


def reduce(op: par.Reduce, sweep: Sweep) -> None:
    """A par.reduce as one atomic update by each member."""
    address, value = op.address, op.value
    region = clone_region(op.body)
    substitute(region.ops, {region.args.pop(): value})
    update(sweep, address, region, "monotonic")


def _flush(op: omp.Flush, sweep: Sweep) -> None:
    sweep.b.op(fir.Fence, ordering=_ordering(op))


RULES: Rules = {
    omp.Flush: _flush,
    **dict.fromkeys((omp.AtomicRead, acc.AtomicRead), _read),
    **dict.fromkeys((omp.AtomicWrite, acc.AtomicWrite), _write),
    **dict.fromkeys((omp.AtomicUpdate, acc.AtomicUpdate), _update),
}
