"""offload-to-par: the constructs of both languages become teams, scopes and loop nests.

    !$acc parallel                  device.teams
    !$acc loop gang vector            par.scope
    do i = 1, n              =>         par.loop i = 1, n {levels = team, lane}

In `kernels`, each parallel loop and array statement gets teams of its own. The pass only renames
what semantics has decided, so it is always legal.
"""

from ftn.ir.builder import ZERO, Builder, as_value
from ftn.ir.core import Op, Region, Value, constant_of, walk
from ftn.ir.dialects import par
from ftn.ir.types import I1, I32
from ftn.passes.offload.loop_expansion import index_count
from ftn.passes.threads.neutral import as_loop
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LEVELS = {"gang": "team", "worker": "thread", "vector": "lane"}
_EXTENTS = ("acc.data", "acc.host_data", "omp.target_data")
_KEPT = ("independent", "dimension", "calls_parallel")
_GEOMETRY = 5
_FEW_GANGS = 32


def offload_to_par(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    _convert(Builder(module), module.body)


def _convert(b: Builder, region: Region) -> None:
    """Code that is outside any OpenACC compute construct."""
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            b.loc = op.loc
            if op.name in ("acc.parallel", "acc.serial"):
                _teams_construct(b, op)
            elif op.name == "acc.kernels":
                geometry, op.operands = op.operands[:_GEOMETRY], op.operands[_GEOMETRY:]
                _kernels(b, op.body, geometry)
                b.ops.append(_as_scope(op))
            elif op.name == "acc.loop":
                _convert_loops([op])
                b.op("device.orphan", (), (), [Region((), [op])])
            else:
                for nested in op.regions:
                    _convert(b, nested)
                if op.name == "omp.target":
                    _as_scope(op)
                b.ops += op.body.ops if op.name in _EXTENTS else [op]


def _as_scope(op: Op, **attrs: list[str]) -> Op:
    privates = {"privates": op.attrs["privates"]} if "privates" in op.attrs else {}
    return op.become(par.Scope, **privates, **{name: v for name, v in attrs.items() if v})


def _is_gang_loop(op: Op) -> bool:
    return op.name == "acc.loop" and bool(op.attrs.get("gang"))


def _teams_construct(b: Builder, op: Op) -> None:
    geometry, op.operands = op.operands[:_GEOMETRY], op.operands[_GEOMETRY:]
    calls_gangs = bool(op.attrs.get("calls_gang_routine"))
    is_counted = constant_of(geometry[0]) != 0
    if not (is_counted or calls_gangs or any(map(_is_gang_loop, walk(op.body.ops)))):
        geometry[0] = as_value(1, I32)
    has_dimensions = constant_of(geometry[1]) != 0 and op.name == "acc.parallel"
    is_exact = calls_gangs or has_dimensions or (is_counted and _has_redundant_work(op))
    is_exact |= _has_few_partial_results(op, geometry)
    _convert_loops(op.body.ops)
    region = Region((), [_as_scope(op, levels=["team"])])
    b.op("device.teams", geometry, (), [region], exact=is_exact)


def _has_few_partial_results(op: Op, geometry: list[Value]) -> bool:
    """A reduction over a small, stated number of gangs is split that way on any machine."""
    is_few = 1 < (constant_of(geometry[0]) or 0) <= _FEW_GANGS
    return is_few and any(each.attrs.get("shares_result") for each in walk([op]))


def _has_redundant_work(construct: Op) -> bool:
    """Whether each gang does something visible apart from its share of a loop."""
    effects = ("fir.store", "hlfir.assign", "fir.call", "fir.copy", "fir.fill")
    return "has_state" in construct.attrs or any(
        not _is_gang_loop(op) and (op.regions or op.name in effects or "atomic" in op.name)
        for op in construct.body.ops
    )


def _kernels(b: Builder, region: Region, geometry: list[Value]) -> None:
    """Sequential code, in which each gang loop and each array operation gets teams of its own."""
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            b.loc = op.loc
            if op.name == "hlfir.elemental":
                loop = as_loop(b, op, levels=list(_LEVELS.values()), independent=True)
                b.op("device.teams", geometry, (), [Region((), [loop])])
            elif op.name == "acc.loop" and any(op.attrs.get(name) for name in _LEVELS):
                teams = geometry if _is_gang_loop(op) else [as_value(1, I32), *geometry[1:]]
                is_exact = _has_few_partial_results(op, teams)
                _convert_loops([op])
                b.op("device.teams", teams, (), [Region((), [op])], exact=is_exact)
            else:
                if op.name == "acc.loop":
                    _convert_loop(op)
                for nested in op.regions:
                    _kernels(b, nested, geometry)
                b.ops.append(op)


def _convert_loops(ops: list[Op]) -> None:
    for op in list(walk(ops)):
        if op.name == "acc.loop":
            _convert_loop(op)


def _convert_loop(op: Op) -> None:
    """Into a scope for its privates, around the nest."""
    levels = [level for name, level in _LEVELS.items() if op.attrs.get(name)]
    count, attrs = index_count(op), op.attrs
    chunk = op.operands[3 * count]
    if count:
        ranges, body = op.operands[: 3 * count], Region((), op.body.ops)
        op.body.ops = []
        body.args, op.body.args = op.body.args[:count], op.body.args[count:]
    elif levels:
        ranges, body = _flattened(op.body.ops.pop(), attrs.get("collapse", 1))
    if count or levels:
        kept = {name: value for name, value in attrs.items() if name in _KEPT}
        kept |= {"levels": levels} if levels else {}
        op.body.ops.append(par.Loop(op.loc, [*ranges, chunk, ZERO], [I1], [body], **kept))
    op.operands = op.operands[3 * count + 1 :]
    sharing = ["team"] * bool(attrs.get("shares_result")) + [x for x in levels if x != "team"]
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
