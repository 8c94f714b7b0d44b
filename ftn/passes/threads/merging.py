"""`merge-regions`: a loop that does little but start teams keeps one team for all its iterations.

    do step = 1, n                    !$omp parallel
      !$omp parallel do               do step = 1, n
      do i = 1, m              =>       !$omp do
        a(i) = a(i) + b(i)              do i = 1, m
      end do                              a(i) = a(i) + b(i)
    end do                              end do
                                      end do
                                      !$omp end parallel

Each join becomes a barrier, which costs far less. What stood between the regions runs on every
thread, apart from its stores, which the primary thread makes. It is legal if the regions ask for
the same team and call nothing unknown, and only arithmetic, loads and stores stand between them.
"""

from collections.abc import Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Region, constant_of, find, walk
from ftn.ir.dialects import arith, fir, omp, par
from ftn.ir.dialects.func import Module
from ftn.ir.effects import ANYWHERE, Place, place_of
from ftn.ir.ranges import index_at
from ftn.ir.sweep import Sweep, keep
from ftn.ir.types import PTR
from ftn.passes.threads.calls import is_closed, thread_local_symbols
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def merge_regions(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    if options.opt_level < 2 or not any(find(par.Fork, [module])):
        return
    thread_locals = thread_local_symbols(module)

    def visit(loop: fir.DoLoop, sweep: Sweep) -> None:
        if _can_merge(loop, thread_locals):
            _merge(loop, sweep)
        else:
            keep(loop, sweep)

    Sweep(module, {fir.DoLoop: visit}).run()


def _can_merge(loop: fir.DoLoop, thread_locals: set[str]) -> bool:
    forks = [op for op in loop.body.ops if isinstance(op, par.Fork)]
    between = [op for op in loop.body.ops if not isinstance(op, par.Fork)]
    return (
        bool(forks)
        and all(_is_repeatable(op, thread_locals) for op in between)
        and all(_is_like(fork, forks[0]) and is_closed(fork.body) for fork in forks)
    )


def _is_like(fork: par.Fork, first: par.Fork) -> bool:
    counts = [[constant_of(value) for value in op.operands] for op in (fork, first)]
    is_plain_team = fork.level == "thread" and not fork.optional
    is_fixed = all(isinstance(value, Const) for value in fork.operands)
    return is_plain_team and is_fixed and fork.attrs == first.attrs and counts[0] == counts[1]


def _is_repeatable(op: Op, thread_locals: set[str]) -> bool:
    if any(isinstance(value, Address) and value.symbol in thread_locals for value in op.operands):
        return False
    if isinstance(op, fir.Load) and place_of(op.address).root in thread_locals:
        return False
    if isinstance(op, fir.Access):
        return op.is_plain
    return op.is_pure or isinstance(op, arith.Division)


def _touched(op: Op) -> list[tuple[Place, bool]]:
    """Each place, and whether it may be written."""
    found = []
    for each in walk([op]):
        if isinstance(each, fir.Access | par.Reduce):
            found.append((place_of(each.address, each.alias), not isinstance(each, fir.Load)))
        elif isinstance(each, fir.AtomicRmw | fir.CmpXchg):
            found.append((place_of(each.address), True))
        elif isinstance(each, fir.BlockWrite):
            found.append((place_of(each.destination), True))
        if isinstance(each, fir.Copy):
            found.append((place_of(each.source), False))
        elif isinstance(each, fir.Call) and any(value.type is PTR for value in each.arguments):
            found.append((ANYWHERE, True))
    return found


def _conflict(first: Sequence[tuple[Place, bool]], second: Sequence[tuple[Place, bool]]) -> bool:
    return any((a or b) and x.may_overlap(y) for x, a in set(first) for y, b in set(second))


def _merge(loop: fir.DoLoop, sweep: Sweep) -> None:
    b, team, ops = sweep.b, Region(), loop.body.ops
    first = next(op for op in ops if isinstance(op, par.Fork))
    b.op(par.Fork, first.operands, (), [team], **first.attrs)
    with b.inside(team), b.loop(*loop.operands) as index:
        sweep.replace(loop.body.args, [index])
        _emit_in_step(b, sweep, ops)
    if loop.results:
        start, _, step = loop.operands
        sweep.replace(loop.results, [index_at(b, b.trip_count(*loop.operands), start, step)])


def _emit_in_step(b: Builder, sweep: Sweep, ops: list[Op]) -> None:
    """With a barrier after each region, and wherever one thread could overtake another."""
    pending: list[tuple[Place, bool]] = []
    for op in ops:
        touched = _touched(op)
        if _conflict(pending, touched):
            b.op(par.Barrier)
            pending = []
        pending += touched
        if isinstance(op, par.Fork):
            sweep.emit(op.body.ops)
            b.op(par.Barrier)
            pending = []
        elif isinstance(op, fir.Store):
            primary = Region()
            b.op(omp.Master, (), (), [primary])
            with b.inside(primary):
                sweep.emit([op])
        else:
            sweep.emit([op])
    if pending:
        b.op(par.Barrier)
