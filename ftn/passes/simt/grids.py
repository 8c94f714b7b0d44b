"""expand-grids: CUDA's kernels, for the `cpu` and `sim` devices. Blocks are spread as gangs are.

    call add<<<blocks, threads>>>(a)        !$acc parallel loop gang
                                            do block = 0, blocks - 1
    i = blockDim%x*(blockIdx%x - 1)    =>     do thread = 0, threads - 1
    a(i + threadIdx%x) = 0                      a(threads*block + thread + 1) = 0

That is legal if no thread waits for another. Barriers divide the loop over the threads into several
(`fission.py`). Where that cannot be done, where the lanes of a warp exchange values, where a
thread polls, or where a callee may ask which thread it is, the body becomes a function, which the
runtime runs as a coroutine for each thread.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, ZERO, Builder, Operand, as_value
from ftn.ir.core import (
    Address,
    Label,
    Op,
    Region,
    Value,
    clone_region,
    constant_of,
    find,
    substitute,
    walk,
)
from ftn.ir.dialects import device, fir, func, hlfir, par, simt
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.effects import is_pure_call, root_of
from ftn.ir.sweep import Rules, Sweep, giving, keep
from ftn.ir.types import I1, I32, I64, INTEGERS, PTR
from ftn.passes.scalar.cse import simplify
from ftn.passes.simt.fission import Fission, Plan
from ftn.passes.simt.flat_grids import is_flat
from ftn.passes.simt.polling import polls_in
from ftn.passes.threads.outlining import outline_with_record
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_PLACES = AliasClass(Origin.TEMPORARY, ("simt-place",))
_SHAPE_FIELDS = {"nctaid": "shape_grid", "ntid": "shape_block", "ctaid": "shape_index"}
_WORD = 4
_MOST_JOINED_BLOCKS = 1 << 20  # so that their threads can be counted in 32 bits
_NONE, _ONE = as_value(0, I32), as_value(1, I32)

_OF_BLOCK = simt.Barrier | simt.Shared | simt.DynamicShared


def expand_grids(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    functions = {op.sym_name: op for op in func.functions_of(module)}
    grids = list(find(simt.Grid, module.body.ops))
    routines = {name: each for name, each in functions.items() if each.device == "cuda"}
    bodies = [owner.body for owner in (*grids, *routines.values())]
    polls = polls_in(bodies, routines)

    def announce(op: Op, sweep: Sweep) -> None:
        keep(op, sweep)
        if op in polls:
            sweep.b.op(simt.Poll, [_as_number(sweep.b, op.results[0])])

    for body in bodies:
        stores: Rules = dict.fromkeys((fir.Store, hlfir.Assign), _in_lockstep)
        Sweep(module, stores, announce).rewrite(body)
    plain = {grid for grid in grids if not _needs_runtime(grid, functions)}

    def expand(grid: simt.Grid, sweep: Sweep) -> None:
        module.directives = True
        is_cooperating = any(isinstance(op, _OF_BLOCK) for op in walk(grid.body.ops))
        if grid in plain and not is_cooperating:
            _as_loops(grid, sweep.b)
        elif not (grid in plain and _as_segments(grid, sweep.b)):
            _as_coroutines(grid, sweep)

    Sweep(module, {**_RULES, simt.Grid: expand}).run()


def _as_number(b: Builder, value: Value) -> Value:
    if value.type.is_float and value.type.bits in INTEGERS:
        value = b.bitcast(value, INTEGERS[value.type.bits])
    return b.convert(value, I64) if value.type.is_integer else ZERO


def _in_lockstep(store: fir.Store, sweep: Sweep) -> None:
    """Older codes count on a warp's lanes storing to volatile memory together, with no barrier."""
    b, constants = sweep.b, runtime_constants("simt.h")
    meeting = [as_value(each, I32) for each in (0, constants["lockstep"], 0, constants["warp"])]
    if store.volatile:
        b.op(simt.Exchange, meeting, [I32], kind="sync")
    b.ops.append(store)
    if store.volatile:
        b.op(simt.Exchange, meeting, [I32], kind="sync")


def _needs_runtime(grid: simt.Grid, functions: dict[str, func.Function]) -> bool:
    reached: list[Op] = [grid]
    for owner in reached:
        for op in walk(owner.body.ops):
            is_own = owner is grid and isinstance(op, simt.Index | _OF_BLOCK)
            if type(op) in _RULES and not (is_own or isinstance(op, simt.Fence | simt.Clock)):
                return True
            if isinstance(op, simt.Barrier) and op.spans_grid:
                return True
            if not isinstance(op, fir.Call) or is_pure_call(op):
                continue
            if (callee := functions.get(op.symbol or "")) is not None:
                reached += [] if callee in reached else [callee]
            elif not (op.symbol or "").startswith(("pyf_", "llvm.", "free")):
                return True
    return grid.cooperative


@contextmanager
def _spread(b: Builder, counts: list[Value]) -> Iterator[list[Value]]:
    """A loop nest over the cores. Its indices count from zero, and the first varies fastest."""
    teams, body = Region(), Region([I32] * len(counts))
    ranges = [each for count in reversed(counts) for each in (_NONE, b.sub(count, 1), _ONE)]
    b.op(device.Teams, [_NONE] * 5, (), [teams])
    with b.inside(teams):
        b.op(par.Loop, [*ranges, ZERO, ZERO], [I1], [body], levels=["team"])
    with b.inside(body) as indices:
        yield indices[::-1]


def _is_independent(body: Region) -> bool:
    """Whether the threads have nothing of their own in memory, where they would take turns."""
    own = {op.result for op in find(fir.AllocMem, body.ops)}
    for op in walk(body.ops):
        if isinstance(op, fir.AtomicRmw | fir.CmpXchg | fir.BlockWrite | simt.Fence | par.Atomic):
            return False
        if isinstance(op, fir.Call) and not is_pure_call(op):
            return False
        if isinstance(op, fir.Access):
            root = root_of(op.address)
            if not op.is_plain or root in own or isinstance(root.op, fir.Alloca):
                return False
    return True


def _emit(b: Builder, ops: list[Op], registers: dict[str, list[Value]], rules: Rules) -> None:
    def index(op: simt.Index, sweep: Sweep) -> None:
        if op.register in registers:
            sweep.replace(op.results, [registers[op.register][op.dimension - 1]])
        else:
            b.ops.append(op)

    sweep = Sweep(b.module, {**rules, simt.Index: index})
    sweep.b = b
    sweep.emit(ops)


@contextmanager
def _for_threads(b: Builder, sizes: list[Value]) -> Iterator[Value]:
    """The body of a loop nest over a block's threads, in which `tid` means its indices."""
    body, number = Region(), Value(I64)
    with b.inside(body):
        yield number
    simplify(body, b)
    is_independent = _is_independent(body)
    with ExitStack() as nest:
        own: list[Value] = []
        position: Value = ZERO
        for extent in [b.convert(each, I64) for each in reversed(sizes)]:
            index = nest.enter_context(b.loop(0, b.sub(extent, 1), independent=is_independent))
            own.insert(0, b.value(fir.Convert, I32, index, exact=True))
            position = b.add(b.mul(position, extent), index)
        substitute(body.ops, {number: position})
        _emit(b, body.ops, {"tid": own}, {})


@contextmanager
def _in_block(b: Builder, grid: simt.Grid, block: list[Value]) -> Iterator[None]:
    body = Region()
    with b.inside(body):
        yield
    _emit(b, body.ops, {"nctaid": grid.shape[:3], "ntid": grid.shape[3:6], "ctaid": block}, _RULES)


def _as_loops(grid: simt.Grid, b: Builder) -> None:
    blocks, threads = grid.shape[:3], grid.shape[3:6]
    # Where only the position in the whole row counts, neighbouring blocks are one long loop.
    joined = _ONE
    if is_flat(grid.body):
        cores = b.runtime("pyf_threads_for_gangs", 0)
        share = b.min(b.add(b.div(b.sub(blocks[0], 1), cores), 1), _MOST_JOINED_BLOCKS)
        rows = b.mul(b.convert(blocks[1], I64), b.convert(blocks[2], I64))
        is_short = b.compare("<", rows, b.convert(b.mul(cores, 4), I64))
        joined = b.select(is_short, share, b.min(blocks[0], _MOST_JOINED_BLOCKS))
    pieces = b.add(b.div(b.sub(blocks[0], 1), joined), 1)
    with _spread(b, [pieces, *blocks[1:]]) as (piece, *others):
        first = b.mul(piece, joined)
        count = _ONE if joined is _ONE else b.min(joined, b.sub(blocks[0], first))
        sizes = [b.mul(threads[0], count), *threads[1:]]
        with _in_block(b, grid, [first, *others]), _for_threads(b, sizes):
            b.ops += grid.body.ops


def _as_segments(grid: simt.Grid, b: Builder) -> bool:
    """False, with nothing emitted, if its barriers do not allow that."""
    body, given, dynamic = clone_region(grid.body), grid.shape[6], Value(PTR)
    sizes: dict[Value, Operand] = {}

    def shared(op: simt.Shared, b: Builder) -> Value:
        sizes[address := Value(PTR)] = op.size
        return address

    def dynamic_shared(op: simt.DynamicShared, b: Builder) -> Value:
        sizes[dynamic] = given
        with b.if_(
            b.compare(">", op.needed, b.convert(given, I64))
            if constant_of(op.needed) != 0
            else FALSE
        ):
            b.runtime("pyf_simt_lacks_bytes", op.needed, given, b.where())
        return dynamic

    Sweep(
        b.module, {simt.Shared: giving(shared), simt.DynamicShared: giving(dynamic_shared)}
    ).rewrite(body)
    plan, threads = Plan(body, b), grid.shape[3:6]
    if not plan.is_legal():
        return False
    with _spread(b, grid.shape[:3]) as block, _in_block(b, grid, block):
        storage = {}
        for placeholder, size in sizes.items():
            storage[placeholder] = b.value(fir.AllocMem, PTR, b.convert(size, I64))
            b.runtime("pyf_simt_forget", storage[placeholder], size)
        substitute(body.ops, storage)
        count = b.convert(b.mul(b.mul(threads[0], threads[1]), threads[2]), I64)
        Fission(plan, b, count, lambda: _for_threads(b, threads)).emit()
        for address in reversed(storage.values()):
            b.op(fir.FreeMem, [address])
    return True


def _as_coroutines(grid: simt.Grid, sweep: Sweep) -> None:
    b = sweep.b
    thread, record, _ = outline_with_record(grid, sweep, "thread")
    shape = b.alloca(_WORD * len(grid.shape))
    for position, value in enumerate(grid.shape):
        b.store(value, b.offset(shape, _WORD * position))
    if grid.cooperative:
        b.runtime("pyf_simt_run_grid", thread, record, shape)
        return
    with _spread(b, grid.shape[:3]) as block:
        b.runtime("pyf_simt_run_block", thread, record, shape, *block)


def _index(op: simt.Index, b: Builder) -> Value:
    place, position = b.call("pyf_simt_self", PTR, pure=True), op.dimension - 1
    if op.register == "tid":
        return b.load(I32, b.offset(place, PTR.size + _WORD * position), _PLACES)
    position += runtime_constants("simt.h")[_SHAPE_FIELDS[op.register]]
    return b.load(I32, b.offset(b.load(PTR, place, _PLACES), _WORD * position), _PLACES)


def _exchange(op: simt.Exchange, b: Builder) -> Value:
    kind = runtime_constants("simt.h")[f"exchange_{op.kind}"]
    site = (op.loc.line << 8 | op.loc.column & 0xFF) % (1 << 31)
    given = op.mask, op.value, op.lane, op.width, site, b.where()
    return b.convert(b.runtime("pyf_simt_exchange", kind, *given), op.result.type)


def _shared(op: simt.Shared, b: Builder) -> Value:
    number = Address(f"shared.{Label().number}")
    b.symbol(fir.Global, number.symbol, size=_WORD, align=_WORD, linkage="internal")
    return b.runtime("pyf_simt_shared", number, op.size)


def _fence(op: simt.Fence, sweep: Sweep) -> None:
    """The threads of a block share a core, so for them only the compiler must keep the order."""
    sweep.b.op(fir.Fence, ordering="acq_rel" if op.scope == "block" else "seq_cst")


_RULES: Rules = {
    simt.Index: giving(_index),
    simt.Barrier: giving(lambda op, b: b.runtime("pyf_simt_barrier", op.vote, op.spans_grid)),
    simt.Exchange: giving(_exchange),
    simt.Poll: giving(lambda op, b: b.runtime("pyf_simt_poll", op.value, b.where())),
    simt.Shared: giving(_shared),
    simt.DynamicShared: giving(lambda op, b: b.runtime("pyf_simt_dynamic", op.needed, b.where())),
    simt.Clock: giving(lambda op, b: b.runtime("pyf_simt_clock")),
    simt.Fence: _fence,
}
