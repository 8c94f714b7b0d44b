"""Strip skipping: a loop whose work is under a condition first asks whether any iteration has work.

    do i = first, last                     if (any(x(first:last) > top)) then
      if (x(i) > top) then                   do i = first, last
        top = x(i);  at = i       =>           ...            ! as written
      end if                                 end do
    end do                                 end if

The question is a reduction that vectors can do. It is legal if the loop does nothing but that work:
where the condition never holds, nothing changes, so every test sees what the question saw.
"""

from ftn.ir.aliasing import temporary_class
from ftn.ir.builder import FALSE
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I1
from ftn.passes.analysis.nest import Nest
from ftn.passes.analysis.value_numbering import is_function_of_operands
from ftn.passes.loops.draft import Draft, IllegalError, at_index
from ftn.passes.loops.transformations.compaction import final_condition


def only_work(nest: Nest) -> fir.If | None:
    """The condition that all the loop's stores are under, if testing it early can do no harm.

    Later iterations may be tested with stale values, so no address or divisor may rest on those.
    """
    found, before = final_condition(nest.loop.body), nest.loop.body.ops[:-1]
    for op in before if found else ():
        is_partial = isinstance(op, fir.Load | arith.Division)
        if is_partial and not all(nest.inputs(each) <= {nest.index} for each in op.operands):
            return None
        if not (is_partial or is_function_of_operands(op) or isinstance(op, fir.Alloca)):
            return None
    return found[0] if found else None


def skip_if_idle(draft: Draft, loop: fir.DoLoop) -> None:
    nest = draft.nest(loop)
    condition = only_work(nest)
    if condition is None:
        raise IllegalError("it does more than work under one condition")
    with draft.replacing(loop) as b:
        found, alias = b.alloca(1), temporary_class("found")
        b.store(FALSE, found, alias)
        with b.loop(*loop.operands) as index:
            (holds,) = at_index(b, nest, [condition.condition], index)
            holds = holds if condition.body.ops else b.not_(holds)
            b.store(b.or_(b.load(I1, found, alias), holds), found, alias)
        with b.if_(b.load(I1, found, alias)):
            b.append(loop)
