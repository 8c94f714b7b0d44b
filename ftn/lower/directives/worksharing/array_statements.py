"""The statements of `workshare`.

One thread runs them, and hands their loops to the team. A pass does that for hlfir.elemental; the
loops of reductions and of FORALL, which are in order as usually lowered, are spread here.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.core import Region, Value
from ftn.ir.dialects import omp, par
from ftn.ir.types import I32, I64
from ftn.lower.context import Context
from ftn.lower.directives import loops
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.entities import (
    ArrayValue,
    Lowered,
    from_memory,
    memory_type,
    product,
    to_memory,
)
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.statements import assignment
from ftn.lower.values import arrays
from ftn.lower.values.arithmetic import scalar_constant
from ftn.semantics import tree
from ftn.semantics.analysis import effects, overlap, temporaries
from ftn.semantics.directives import concurrent, reductions
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.intrinsics.reduction_operators import empty_value


def lower(ctx: Context, statements: Sequence[tree.Stmt]) -> None:
    for statement in statements:
        ctx.b.loc = statement.loc
        if isinstance(statement, tree.Forall) and _is_independent(statement):
            for each in statement.body:
                _spread_forall(ctx, statement, each)
        elif isinstance(statement, tree.Assign) and not effects.are_ordered(statement):
            with ctx.temporaries(), _reductions_evaluated(ctx, statement.value):
                ctx.lower_block([statement])
        else:
            ctx.lower_block([statement])


@contextmanager
def _by_whole_team(ctx: Context) -> Iterator[None]:
    body = Region()
    ctx.b.op(omp.Spread, (), (), [body])
    with ctx.inside(body):
        yield


def _is_independent(forall: tree.Forall) -> bool:
    """Whether each statement can be a plain loop, with the header evaluated again for it."""
    bounds = [e for each in forall.ranges for e in (each.start, each.stop, each.step)]
    header = effects.of_expressions([*bounds, forall.mask])
    writes = [each for each in effects.of([forall]) if each.writes]
    indices = [each.variable for each in forall.ranges]
    return (
        not effects.are_ordered(forall)
        and not any(
            overlap.may_overlap(w.memory, r.memory, indices) for w in writes for r in header
        )
        and all(
            isinstance(each, tree.Assign)
            and not temporaries.forall_needs_temporary(each, forall)
            and not assignment.needs_copy(each.target, each.value)
            for each in forall.body
        )
    )


def _spread_forall(ctx: Context, forall: tree.Forall, statement: tree.Stmt) -> None:
    node = Directive(forall.loc, "omp", "do concurrent")
    loop = tree.DoConcurrent(forall.loc, forall.ranges, forall.mask, [statement])
    space = loops.space_of(ctx, node, concurrent.nest_of(loop, node))
    processor = DataSharingProcessor(ctx, node.sharing.values())
    with _by_whole_team(ctx), processor.privatize(par.Scope):
        loops.lower_nest(ctx, space, processor, levels=["thread"])


@contextmanager
def _reductions_evaluated(ctx: Context, expr: tree.Expr) -> Iterator[None]:
    known: dict[tree.Expr, Lowered] = {}
    nodes = list(tree.walk(expr))
    is_nested = any(isinstance(n, tree.ImpliedDo | tree.Let | tree.Conditional) for n in nodes)
    for call in [] if is_nested else reversed(nodes):
        if operator := reductions.operator_of_intrinsic(call, ctx.options):
            assert isinstance(call, tree.IntrinsicCall)
            with ctx.evaluated(known):
                known[call] = _reduce(ctx, call, operator)
    with ctx.evaluated(known):
        yield


def _slab(ctx: Context, array: ArrayValue, first: Value, count: Value) -> ArrayValue:
    """The section with `count` indices of the last dimension, starting at `first`."""
    return replace(
        array,
        extents=[*array.extents[:-1], count],
        element=lambda at: array.element([*at[:-1], ctx.b.add(at[-1], first)]),
    )


def _reduce(ctx: Context, call: tree.IntrinsicCall, operator: str) -> Value:
    """Each thread applies the intrinsic to a slab."""
    b, type = ctx.b, call.type
    whole = {e: arrays.as_array(ctx, ctx.lower(e)) for e in call.arguments.values() if e.shape}
    extents = next(iter(whole.values())).extents
    start = identity(operator, type, b)
    if type.category is tree.Category.REAL and operator in ("max", "min"):
        # A NaN loses to any number, and is the answer if there is none.
        nan, empty = (scalar_constant(v, type, b) for v in (math.nan, empty_value(operator, type)))
        start = b.select(b.compare("==", product(b, extents), 0), empty, nan)
    result = b.slot(to_memory(b, start, type))
    with _by_whole_team(ctx):
        number, members = (
            b.convert(b.value(kind, I32, level="thread"), I64) for kind in (par.Id, par.Count)
        )
        first, stop = (b.div(b.mul(extents[-1], n), members) for n in (number, b.add(number, 1)))
        slabs = {e: _slab(ctx, array, first, b.sub(stop, first)) for e, array in whole.items()}
        own = b.slot(to_memory(b, start, type))
        with ctx.if_(b.compare("<", first, stop)), ctx.evaluated(slabs):
            b.store(to_memory(b, ctx.scalar(call), type), own)
        # On a GPU the threads combine their parts together, so those with none must come too.
        part, combiner = b.load(memory_type(type), own), Region([memory_type(type)] * 2)
        b.op(par.Reduce, (result, part), (), [combiner], levels=["thread"], operator=operator)
        with b.inside(combiner) as args:
            x, y = (from_memory(b, value, type) for value in args)
            b.op(par.Yield, [to_memory(b, combine(operator, type, x, y, b), type)])
    return from_memory(b, b.load(memory_type(type), result), type)
