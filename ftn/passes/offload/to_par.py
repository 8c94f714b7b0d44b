"""offload-to-par: the constructs of both languages become teams, scopes and loop nests.

    !$acc parallel                  device.teams
    !$acc loop gang vector            par.scope
    do i = 1, n              =>         par.loop i = 1, n {levels = team, lane}

In `kernels`, each parallel loop and array statement gets teams of its own. The pass only renames
what semantics has decided, so it is always legal.
"""

from itertools import compress

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Op, Region, Value, constant_of, find, walk
from ftn.ir.dialects import acc, device, fir, hlfir, omp, par
from ftn.ir.dialects.func import Module
from ftn.ir.types import I1, I32
from ftn.passes.offload.loop_expansion import index_count
from ftn.passes.threads.neutral import as_loop
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LEVELS = ("team", "thread", "lane")
_KEPT = ("independent", "dimension", "calls_parallel", "cached")
_GEOMETRY = 5
_FEW_GANGS = 32


def offload_to_par(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    _convert(Builder(module), module.body)


def _convert(b: Builder, region: Region) -> None:
    """Code that is outside any OpenACC compute construct."""
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            b.loc = op.loc
            if isinstance(op, acc.Parallel | acc.Serial):
                _teams_construct(b, op)
            elif isinstance(op, acc.Kernels):
                geometry, op.operands = op.operands[:_GEOMETRY], op.operands[_GEOMETRY:]
                _kernels(b, op.body, geometry)
                b.ops.append(_as_scope(op))
            elif isinstance(op, acc.Loop):
                _convert_loops([op])
                b.op(device.Orphan, (), (), [Region((), [op])])
            else:
                for nested in op.regions:
                    _convert(b, nested)
                if isinstance(op, omp.Target):
                    _as_scope(op)
                b.ops += op.body.ops if isinstance(op, acc.Extent | omp.TargetData) else [op]


def _as_scope(op: par.Privatizing, **attrs: list[str]) -> Op:
    given = {"privates": op.privates, **attrs}
    return op.become(par.Scope, **{name: value for name, value in given.items() if value})


def _is_gang_loop(op: Op) -> bool:
    return isinstance(op, acc.Loop) and op.gang


def _levels(loop: acc.Loop) -> list[str]:
    return list(compress(_LEVELS, (loop.gang, loop.worker, loop.vector)))


def _teams_construct(b: Builder, op: acc.Compute) -> None:
    geometry, op.operands = op.operands[:_GEOMETRY], op.operands[_GEOMETRY:]
    calls_gangs = op.calls_gang_routine
    is_counted = constant_of(geometry[0]) != 0
    if not (is_counted or calls_gangs or any(map(_is_gang_loop, walk(op.body.ops)))):
        geometry[0] = as_value(1, I32)
    has_dimensions = constant_of(geometry[1]) != 0 and isinstance(op, acc.Parallel)
    is_exact = calls_gangs or has_dimensions or (is_counted and _has_redundant_work(op))
    is_exact |= _has_few_partial_results(op, geometry)
    _convert_loops(op.body.ops)
    region = Region((), [_as_scope(op, levels=["team"])])
    b.op(device.Teams, geometry, (), [region], exact=is_exact)


def _has_few_partial_results(op: Op, geometry: list[Value]) -> bool:
    """A reduction over a small, stated number of gangs is split that way on any machine."""
    is_few = 1 < (constant_of(geometry[0]) or 0) <= _FEW_GANGS
    return is_few and any(loop.shares_result for loop in find(acc.Loop, [op]))


def _has_redundant_work(construct: acc.Compute) -> bool:
    """Whether each gang does something visible apart from its share of a loop."""
    effects = fir.Store | fir.Call | fir.BlockWrite | par.Atomic
    return construct.has_state or any(
        not _is_gang_loop(op) and (op.regions or isinstance(op, effects))
        for op in construct.body.ops
    )


def _kernels(b: Builder, region: Region, geometry: list[Value]) -> None:
    """Sequential code, in which each gang loop and each array operation gets teams of its own."""
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            b.loc = op.loc
            if isinstance(op, hlfir.Elemental):
                loop = as_loop(b, op, levels=list(_LEVELS), independent=True)
                b.op(device.Teams, geometry, (), [Region((), [loop])])
            elif isinstance(op, acc.Loop) and _levels(op):
                teams = geometry if _is_gang_loop(op) else [as_value(1, I32), *geometry[1:]]
                is_exact = _has_few_partial_results(op, teams)
                if _is_gang_loop(op):
                    op.shares_result = True  # even a copy that the code around it has made
                _convert_loops([op])
                b.op(device.Teams, teams, (), [Region((), [op])], exact=is_exact)
            else:
                if isinstance(op, acc.Loop):
                    _convert_loop(op)
                for nested in op.regions:
                    _kernels(b, nested, geometry)
                b.ops.append(op)


def _convert_loops(ops: list[Op]) -> None:
    for op in list(walk(ops)):
        if isinstance(op, acc.Loop):
            _convert_loop(op)


def _convert_loop(op: acc.Loop) -> None:
    """Into a scope for its privates, around the nest."""
    levels, count = _levels(op), index_count(op)
    chunk = op.operands[3 * count]
    if count:
        ranges, body = op.operands[: 3 * count], Region((), op.body.ops)
        op.body.ops = []
        body.args, op.body.args = op.body.args[:count], op.body.args[count:]
    elif levels:
        ranges, body = _flattened(op.body.ops.pop(), op.collapse)
    if count or levels:
        kept = {name: value for name, value in op.attrs.items() if name in _KEPT}
        kept |= {"levels": levels} if levels else {}
        op.body.ops.append(par.Loop(op.loc, [*ranges, chunk, ZERO], [I1], [body], **kept))
    op.operands = op.operands[3 * count + 1 :]
    sharing = ["team"] * op.shares_result + [x for x in levels if x != "team"]
    _as_scope(op, levels=sharing, members=levels)


def _flattened(loop: Op, depth: int) -> tuple[list[Value], Region]:
    """The ranges of an expanded nest, and a body that takes all the indices."""
    ranges: list[Value] = []
    body = Region()
    for remaining in reversed(range(depth)):
        ranges += loop.operands
        body.args += loop.body.args
        body.ops += loop.body.ops
        loop = body.ops.pop() if remaining else loop
    return ranges, body
