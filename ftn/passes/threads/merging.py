"""`merge-regions`: a loop that does little but start teams keeps one team for all its iterations.

Each join becomes a barrier, which costs far less. What stood between the regions runs on every
thread, apart from its stores, which the primary thread makes.
"""

from collections.abc import Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Region, constant_of, walk
from ftn.ir.effects import ANYWHERE, DIVISIONS, PURE, STORES, Place, is_plain, place_of
from ftn.ir.ranges import index_at
from ftn.ir.sweep import Sweep, keep
from ftn.passes.threads.calls import is_closed
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_ACCESSES = STORES | {"fir.load"}
_ANY_ACCESS = _ACCESSES | {"fir.atomic_rmw", "fir.cmpxchg", "fir.copy", "fir.fill", "par.reduce"}


def merge_regions(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if options.opt_level < 2 or not any(op.name == "par.fork" for op in walk([module])):
        return
    thread_locals = {op.attrs["sym_name"] for op in module.body.ops if op.attrs.get("thread_local")}

    def visit(loop: Op, sweep: Sweep) -> None:
        if _can_merge(loop, thread_locals):
            _merge(loop, sweep)
        else:
            keep(loop, sweep)

    Sweep(module, {"fir.do_loop": visit}).run()


def _can_merge(loop: Op, thread_locals: set[str]) -> bool:
    forks = [op for op in loop.body.ops if op.name == "par.fork"]
    between = [op for op in loop.body.ops if op.name != "par.fork"]
    return (
        bool(forks)
        and all(_is_repeatable(op, thread_locals) for op in between)
        and all(_is_like(fork, forks[0]) and is_closed(fork.body) for fork in forks)
    )


def _is_like(fork: Op, first: Op) -> bool:
    counts = [[constant_of(value) for value in op.operands] for op in (fork, first)]
    is_plain_team = fork.attrs["level"] == "thread" and "optional" not in fork.attrs
    is_fixed = all(isinstance(value, Const) for value in fork.operands)
    return is_plain_team and is_fixed and fork.attrs == first.attrs and counts[0] == counts[1]


def _is_repeatable(op: Op, thread_locals: set[str]) -> bool:
    if any(isinstance(value, Address) and value.symbol in thread_locals for value in op.operands):
        return False
    if op.name == "fir.load" and _place(op).root in thread_locals:
        return False
    return op.name in PURE or op.name in DIVISIONS or (op.name in _ACCESSES and is_plain(op))


def _place(access: Op) -> Place:
    address = access.operands[1 if access.name in STORES else 0]
    return place_of(address, access.attrs.get("alias"))


def _touched(op: Op) -> list[tuple[Place, bool]]:
    """Each place, and whether it may be written."""
    found = []
    for each in walk([op]):
        if each.name in _ANY_ACCESS:
            found.append((_place(each), each.name != "fir.load"))
        if each.name == "fir.copy":
            found.append((place_of(each.operands[1]), False))
        elif each.name == "fir.call" and any(v.type.name == "ptr" for v in each.operands[1:]):
            found.append((ANYWHERE, True))
    return found


def _conflict(first: Sequence[tuple[Place, bool]], second: Sequence[tuple[Place, bool]]) -> bool:
    return any((a or b) and x.may_overlap(y) for x, a in set(first) for y, b in set(second))


def _merge(loop: Op, sweep: Sweep) -> None:
    b, team, ops = sweep.b, Region(), loop.body.ops
    first = next(op for op in ops if op.name == "par.fork")
    b.op("par.fork", first.operands, (), [team], **first.attrs)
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
            b.op("par.barrier")
            pending = []
        pending += touched
        if op.name == "par.fork":
            sweep.emit(op.body.ops)
            b.op("par.barrier")
            pending = []
        elif op.name in STORES:
            primary = Region()
            b.op("omp.master", (), (), [primary])
            with b.inside(primary):
                sweep.emit([op])
        else:
            sweep.emit([op])
    if pending:
        b.op("par.barrier")
