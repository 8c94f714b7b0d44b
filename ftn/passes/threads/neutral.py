"""`omp-to-par`: what OpenMP has in common with OpenACC becomes the neutral operations."""

from ftn.ir.builder import ONE, ZERO, Builder, as_value
from ftn.ir.core import Op, Region, constant_of, walk
from ftn.ir.dialects import fir, kind_named, omp, par
from ftn.ir.sweep import Rule, Sweep, keep
from ftn.ir.types import I1, I32
from ftn.passes.threads import atomics
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

# Arithmetic on fewer elements than this costs less than waking the team.
_WORTH_SPREADING = 64


def omp_to_par(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    Sweep(module, _RULES).run()


def _fork(op: Op, sweep: Sweep) -> None:
    level = "team" if op.name == "omp.teams" else "thread"
    sweep.rewrite(op.body)
    bind = op.attrs.get("proc_bind")
    sweep.b.op("par.fork", op.operands, (), op.regions, level=level, proc_bind=bind)


def _renamed(name: str) -> Rule:
    def rename(op: Op, sweep: Sweep) -> None:
        op.become(kind_named(name), **op.attrs)
        keep(op, sweep)

    return rename


def _dissolve(op: Op, sweep: Sweep) -> None:
    sweep.emit(op.body.ops)


def _then_barrier(rule: Rule) -> Rule:
    def apply(op: Op, sweep: Sweep) -> None:
        needs_barrier = not op.attrs.get("nowait")
        op.attrs["nowait"] = True
        rule(op, sweep)
        if needs_barrier:
            sweep.b.op("par.barrier")

    return apply


def _is_worth_spreading(op: Op) -> bool:
    count = 1
    for extent in map(constant_of, op.operands):
        count *= _WORTH_SPREADING if extent is None else extent
    return count >= _WORTH_SPREADING or any(each.name == "fir.call" for each in walk(op.body.ops))


def _spread_elementals(b: Builder, region: Region, forks: bool) -> None:
    for position, op in enumerate(region.ops):
        if op.name == "fir.if":
            for branch in op.regions:
                _spread_elementals(b, branch, forks)
        elif op.name == "hlfir.elemental" and _is_worth_spreading(op):
            op = region.ops[position] = _as_team_loop(b, op)
        if op.name == "omp.spread" and forks:
            op.become(omp.Parallel, **op.attrs).operands = [as_value(0, I32)] * 2


def as_loop(b: Builder, elemental: Op, **attrs: object) -> Op:
    """A par.loop with the body of an hlfir.elemental. Only its bounds are appended."""
    ranges = [value for n in elemental.operands[::-1] for value in (ZERO, b.sub(n, 1), ONE)]
    elemental.body.args.reverse()
    return par.Loop(elemental.loc, [*ranges, ZERO, ZERO], [I1], elemental.regions, **attrs)


def _as_team_loop(b: Builder, elemental: Op) -> Op:
    body = Region()
    with b.inside(body):
        b.loc = elemental.loc
        b.ops.append(as_loop(b, elemental, levels=["thread"]))
    return omp.Spread(elemental.loc, [], (), [body])


def _workshare(op: Op, sweep: Sweep) -> None:
    forks = bool(op.attrs.get("forks"))
    _spread_elementals(sweep.b, op.body, forks)
    (_dissolve if forks else keep)(op, sweep)


def _call(op: Op, sweep: Sweep) -> None:
    """Each variant gets a direct call, which can be inlined, and can run on a device."""
    choice = op.operands[0].op
    if choice is None or choice.name != "omp.variant":
        sweep.b.ops.append(op)
        return
    b, (condition, *callees) = sweep.b, choice.operands
    types, regions = [result.type for result in op.results], [Region(), Region()]
    for callee, region in zip(callees, regions, strict=True):
        with b.inside(region):
            call = fir.Call(op.loc, [callee, *op.operands[1:]], types, **op.attrs)
            sweep.emit([call])
            if types:
                b.op("fir.result", [sweep.current(result) for result in call.results])
    sweep.replace(op.results, b.op("fir.if", [condition], types, regions).results)


_RULES: dict[str, Rule] = {
    "fir.call": _call,
    "omp.variant": lambda op, sweep: None,
    "omp.parallel": _fork,
    "omp.teams": _fork,
    "omp.loop_nest": _renamed("par.loop"),
    "omp.barrier": _renamed("par.barrier"),
    "omp.single": _then_barrier(keep),
    "omp.workshare": _workshare,
    **dict.fromkeys(("omp.wsloop", "omp.sections", "omp.scope"), _then_barrier(_dissolve)),
    **dict.fromkeys(("omp.simd", "omp.distribute", "omp.taskloop", "omp.section"), _dissolve),
    **atomics.RULES,
}
