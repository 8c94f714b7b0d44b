"""`omp-to-par`: what OpenMP has in common with OpenACC becomes the neutral operations.

    !$omp parallel                 par.fork
    !$omp do               =>        par.loop i = 1, n {levels = thread}
    do i = 1, n                      par.barrier

Implied barriers become explicit, the array statements of WORKSHARE become loops of the team, and
the atomics of both languages become instructions. It only restates what the directives mean, so it
is always legal once `inline-recipes` has made the private copies.
"""

from collections.abc import Callable

from ftn.ir.builder import ONE, ZERO, Builder, as_value
from ftn.ir.core import Op, Region, constant_of, find
from ftn.ir.dialects import fir, hlfir, omp, par
from ftn.ir.dialects.func import Module
from ftn.ir.sweep import Rule, Rules, Sweep, keep
from ftn.ir.types import I1, I32
from ftn.passes.threads import atomics
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# Arithmetic on fewer elements than this costs less than waking the team.
_WORTH_SPREADING = 64


def omp_to_par(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    Sweep(module, _RULES).run()


def _fork(op: omp.Forking, sweep: Sweep) -> None:
    level = "team" if isinstance(op, omp.Teams) else "thread"
    sweep.rewrite(op.body)
    sweep.b.op(par.Fork, op.operands, (), op.regions, level=level, proc_bind=op.proc_bind)


def _renamed(kind: type[Op]) -> Rule:
    def rename(op: Op, sweep: Sweep) -> None:
        op.become(kind, **op.attrs)
        keep(op, sweep)

    return rename


def _dissolve(op: Op, sweep: Sweep) -> None:
    sweep.emit(op.body.ops)


def _then_barrier(rule: Rule) -> Callable[[omp.Worksharing, Sweep], None]:
    def apply(op: omp.Worksharing, sweep: Sweep) -> None:
        needs_barrier = not op.nowait
        op.nowait = True
        rule(op, sweep)
        if needs_barrier:
            sweep.b.op(par.Barrier)

    return apply


def _is_worth_spreading(op: hlfir.Elemental) -> bool:
    count = 1
    for extent in map(constant_of, op.extents):
        count *= _WORTH_SPREADING if extent is None else extent
    return count >= _WORTH_SPREADING or any(find(fir.Call, op.body.ops))


def _spread_elementals(b: Builder, region: Region, forks: bool) -> None:
    for position, op in enumerate(region.ops):
        if isinstance(op, fir.If):
            for branch in op.regions:
                _spread_elementals(b, branch, forks)
        elif isinstance(op, hlfir.Elemental) and _is_worth_spreading(op):
            op = region.ops[position] = _as_team_loop(b, op)
        if isinstance(op, omp.Spread) and forks:
            op.become(omp.Parallel, **op.attrs).operands = [as_value(0, I32)] * 2


def as_loop(b: Builder, elemental: hlfir.Elemental, **attrs: object) -> par.Loop:
    """A par.loop with the body of an hlfir.elemental. Only its bounds are appended."""
    ranges = [value for n in elemental.extents[::-1] for value in (ZERO, b.sub(n, 1), ONE)]
    elemental.body.args.reverse()
    return par.Loop(elemental.loc, [*ranges, ZERO, ZERO], [I1], elemental.regions, **attrs)


def _as_team_loop(b: Builder, elemental: hlfir.Elemental) -> Op:
    body = Region()
    with b.inside(body):
        b.loc = elemental.loc
        b.ops.append(as_loop(b, elemental, levels=["thread"]))
    return omp.Spread(elemental.loc, [], (), [body])


def _workshare(op: omp.Workshare, sweep: Sweep) -> None:
    _spread_elementals(sweep.b, op.body, op.forks)
    (_dissolve if op.forks else keep)(op, sweep)


def _call(op: fir.Call, sweep: Sweep) -> None:
    """Each variant gets a direct call, which can be inlined, and can run on a device."""
    choice = op.callee.op
    if not isinstance(choice, omp.Variant):
        sweep.b.ops.append(op)
        return
    b, (condition, *callees) = sweep.b, choice.operands
    types, regions = [result.type for result in op.results], [Region(), Region()]
    for callee, region in zip(callees, regions, strict=True):
        with b.inside(region):
            call = fir.Call(op.loc, [callee, *op.arguments], types, **op.attrs)
            sweep.emit([call])
            if types:
                b.op(fir.Result, [sweep.current(result) for result in call.results])
    sweep.replace(op.results, b.op(fir.If, [condition], types, regions).results)


_RULES: Rules = {
    fir.Call: _call,
    omp.Variant: lambda op, sweep: None,
    omp.Parallel: _fork,
    omp.Teams: _fork,
    omp.LoopNest: _renamed(par.Loop),
    omp.Barrier: _renamed(par.Barrier),
    omp.Single: _then_barrier(keep),
    omp.Workshare: _workshare,
    **dict.fromkeys((omp.WsLoop, omp.Sections, omp.Scope), _then_barrier(_dissolve)),
    **dict.fromkeys((omp.Simd, omp.Distribute, omp.Taskloop, omp.Section), _dissolve),
    **atomics.RULES,
}
