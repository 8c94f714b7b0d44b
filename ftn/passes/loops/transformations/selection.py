"""A choice between two subscripts becomes a choice between two elements.

    do i = 1, n                          do i = 1, n
      k = i                                if (u(i) < 0) then;  t = v(i + 1)
      if (u(i) < 0) k = i + 1    =>        else;                t = v(i)
      f(i) = u(i) * v(k)                   f(i) = u(i) * t

Vectors then load whole rows under masks, where they would gather. It is always legal.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, clone, substitute
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.nest import Nest
from ftn.passes.analysis.privatization import scalars
from ftn.passes.loops.draft import Draft, frozen

_HARMLESS = arith.AddI | arith.SubI | arith.MulI | arith.MinSI | arith.MaxSI | arith.Select


def _selected(b: Builder, condition: fir.If, arms: list[Value | None]) -> Value | None:
    """After a condition, the integer that its branches computed, if that can be done again."""
    first, second = arms
    if first is second or first is None or second is None:
        return first if first is second else None
    ops = slice_of([first, second], {op for region in condition.regions for op in region.ops})
    if not first.type.is_integer or not all(isinstance(op, _HARMLESS) for op in ops):
        return None
    copies: dict[Value, Value] = {}
    b.ops += clone(ops, copies)
    return b.select(condition.condition, copies.get(first, first), copies.get(second, second))


def select_integers(draft: Draft, loop: fir.DoLoop) -> None:
    """Integers that are set under conditions become values that are selected."""
    groups = (each for each in scalars(draft.nest(loop)) if each[0].op.type.is_integer)
    numbers = {access.op: number for number, group in enumerate(groups) for access in group}
    b, replaced = draft.b, dict[Value, Value]()

    def visit(region: Region, known: dict[int, Value | None]) -> dict[int, Value | None]:
        ops, region.ops = region.ops, []
        with b.inside(region):
            for op in ops:
                op.operands = [replaced.get(operand, operand) for operand in op.operands]
                b.loc = b.append(op).loc
                if isinstance(op, fir.Store) and op in numbers:
                    known[numbers[op]] = op.value
                elif isinstance(op, fir.Load) and (value := known.get(numbers.get(op, -1))):
                    replaced[op.result] = value
                elif isinstance(op, fir.If):
                    join(op, known, [visit(branch, dict(known)) for branch in op.regions])
                elif op.regions:
                    substitute([op], replaced)
                    known.clear()
        return known

    def join(
        op: fir.If, known: dict[int, Value | None], ends: list[dict[int, Value | None]]
    ) -> None:
        for number in {**known, **ends[0], **ends[1]}:
            known[number] = _selected(b, op, [end.get(number) for end in ends])
        for position, result in enumerate(op.results):
            if value := _selected(b, op, [each.ops[-1].operands[position] for each in op.regions]):
                replaced[result] = value

    visit(loop.body, {})
    draft.tidy()


def choices(nest: Nest) -> dict[fir.Load, list[Op]]:
    """Each load whose address is one of two that need no data, with what computes that."""
    found = {}
    computed = (op for op in nest.around if op.is_pure and nest.varies(op.results[0]))
    integers = {op for op in computed if op.results[0].type is not I1}
    for load in (access.op for access in nest.accesses if isinstance(access.op, fir.Load)):
        ops = slice_of([load.address], integers)
        tests = {op.operands[0] for op in ops if isinstance(op, arith.Select)}
        sources = {value for op in ops for value in op.operands if value.op not in integers}
        if len(tests) == 1 and set(filter(nest.varies, sources - tests)) <= {nest.index}:
            found[load] = ops
    return found


def choose_elements(draft: Draft, loop: fir.DoLoop) -> None:
    for load, ops in choices(draft.nest(loop)).items():
        test = next(op.operands[0] for op in ops if isinstance(op, arith.Select))

        def element(arm: int, load: fir.Load = load, ops: list[Op] = ops) -> Value:
            copies: dict[Value, Value] = {}
            for op in [*ops, load]:
                if isinstance(op, arith.Select):
                    copies[op.result] = copies.get(op.operands[arm], op.operands[arm])
                else:
                    draft.b.ops += clone([op], copies)
            return copies[load.result]

        with draft.replacing(load) as b:
            # Were the branches alike, LLVM would merge their loads again.
            value = b.choose(test, lambda: element(1), lambda: frozen(b, element(2)))
        substitute([loop], {load.result: value})
