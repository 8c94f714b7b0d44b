"""`rename-scalars`: a scalar or small array that lives only in a loop's body gets a slot there.

    do i = 1, n                      do i = 1, n
      t = a(i)                         block; real :: t1
      b(i) = t * t          =>           t1 = a(i)
    end do                               b(i) = t1 * t1
    t = 0                              end block
                                     end do

Reusing `t` then makes no dependence between iterations, and the store of a DO index that nothing
reads becomes dead. It is legal if the slot is live neither at the start of the body nor at its end.
"""

from ftn.ir.core import Op, Region, Value, clone, free_values, substitute, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import offsets_to, root_of
from ftn.passes.analysis.liveness import Liveness
from ftn.passes.analysis.nest import is_understood
from ftn.passes.scalar.dce import note_reads, remove_dead_code
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _rename(loop: fir.DoLoop, liveness: Liveness, declarations: dict[Value, Op]) -> bool:
    """Inner loops have had their turn, so a slot goes to the innermost loop that it can."""
    ops = list(walk(loop.body.ops))
    if loop not in liveness.carried or not all(map(is_understood, ops)):
        return False
    carried, inside = liveness.carried[loop], set(ops)
    stored = dict.fromkeys(root_of(op.address) for op in ops if isinstance(op, fir.Store))
    slots = [
        slot.op
        for slot in stored
        if slot.op is not None
        and slot.op not in inside
        and slot in liveness.bits
        and not liveness.bits[slot] & carried
    ]
    copies: dict[Value, Value] = {}
    declared = [declarations[op.result] for op in slots if op.result in declarations]
    used = [value for value in free_values(loop.body) if root_of(value).op in slots]
    made = clone([*slots, *declared, *offsets_to(used)], copies)
    if made:
        substitute(loop.body.ops, copies)
        loop.body.ops[:0] = made
    return bool(made)


def rename_scalars_in(region: Region) -> None:
    """Rename only the slots that the region itself allocates."""
    ops = list(walk(region.ops))
    loops = [op for op in ops if isinstance(op, fir.DoLoop)]
    if not loops:
        return
    liveness = Liveness(region)
    # A debugger must be told of each new slot.
    declarations: dict[Value, Op] = {
        op.address: op for op in ops if isinstance(op, fir.Declare) and not op.argument
    }
    if sum(_rename(loop, liveness, declarations) for loop in reversed(loops)):
        unread: set[Value] = set()
        for op in walk(region.ops):
            note_reads(op, unread)
        remove_dead_code(region, unread)


def rename_scalars(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        rename_scalars_in(function.body)
