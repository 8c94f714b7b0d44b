"""Branches, loops and blocks."""

from collections.abc import Iterator
from contextlib import contextmanager

from ftn.ir.builder import FALSE
from ftn.ir.core import NULL, Label
from ftn.ir.types import I32
from ftn.lower import loops
from ftn.lower.context import Context, Target
from ftn.lower.procedures import variables
from ftn.semantics import tree

# A longer chain of ELSE IFs is laid out flat, so that the IR nests no deeper than the source.
_NESTED_BRANCHES = 16

# The attribute of `fir.do_loop` for each piece of advice.
_ADVICE = {
    "ivdep": "independent",
    "vector": "forced",
    "novector": "scalar",
    "nounroll": "rolled",
    "unroll": "copies",
}


@contextmanager
def exitable(ctx: Context, construct: tree.Construct) -> Iterator[None]:
    """Around a construct: EXIT goes to just after it."""
    target = ctx.exits[construct] = Target(Label(), len(ctx.cleanups))
    yield
    if construct.exited:
        ctx.b.label(target.label)


def lower_loop_body(ctx: Context, construct: tree.Construct, body: list[tree.Stmt]) -> None:
    """CYCLE goes to its end."""
    target = ctx.cycles[construct] = Target(Label(), len(ctx.cleanups))
    ctx.lower_block(body)
    if construct.cycled:
        ctx.b.label(target.label)


def _is_dead(branch: tree.Branch) -> bool:
    """Whether the condition is the constant false, and no GOTO can enter the branch.

    It must be dropped even at -O0, because real codes use it to call procedures that are never
    linked.
    """
    is_false = isinstance(branch.condition, tree.Constant) and not branch.condition.value
    return is_false and not any(isinstance(node, tree.Label) for node in tree.walk(branch.body))


def lower_if(node: tree.If, ctx: Context) -> None:
    b, outside = ctx.b, ctx.b.ops
    end = Label() if len(node.branches) > _NESTED_BRANCHES else None
    with exitable(ctx, node.construct):
        for branch in node.branches:
            if branch.condition is None:
                ctx.lower_block(branch.body)
                break
            if _is_dead(branch):
                continue
            b.loc = branch.loc
            if ctx.module.coverage:
                ctx.module.coverage.count(ctx.procedure, branch)
            then, otherwise = b.if_else(ctx.evaluate(branch.condition))
            with b.inside(then):
                ctx.lower_block(branch.body)
                if end is not None:
                    b.branch(end)
            if end is None:
                b.ops = otherwise.ops
        b.ops = outside
        if end is not None:
            b.label(end)


def lower_do(node: tree.Do, ctx: Context) -> None:
    advice = (node.advice or {}).items()
    attrs = {_ADVICE[name]: count if name == "unroll" else True for name, count in advice}
    if attrs.keys() - {"independent"}:
        attrs["is_advised"] = True
    with exitable(ctx, node.construct), loops.counted(ctx, node.range, None, **attrs):
        lower_loop_body(ctx, node.construct, node.body)


def lower_do_while(node: tree.DoWhile, ctx: Context) -> None:
    b, again, done = ctx.b, Label(), Label()
    with exitable(ctx, node.construct):
        b.label(again)
        if node.condition is not None:
            b.branch_if(b.not_(ctx.evaluate(node.condition)), done)
        lower_loop_body(ctx, node.construct, node.body)
        b.branch(again)
        b.label(done)


def lower_block(node: tree.Block, ctx: Context) -> None:
    with exitable(ctx, node.construct), ctx.temporaries(node.body):
        variables.instantiate(ctx, node.scope)
        ctx.lower_block(node.body)


def lower_exit(node: tree.Exit, ctx: Context) -> None:
    node.construct.exited = True
    ctx.jump(ctx.exits[node.construct])


def lower_cycle(node: tree.Cycle, ctx: Context) -> None:
    node.construct.cycled = True
    ctx.jump(ctx.cycles[node.construct])


def lower_label(node: tree.Label, ctx: Context) -> None:
    ctx.b.label(ctx.label(node.number))


def lower_entry(node: tree.Entry, ctx: Context) -> None:
    ctx.b.label(ctx.label(node.procedure))


def lower_goto(node: tree.Goto, ctx: Context) -> None:
    ctx.goto(node.number)


def lower_return(node: tree.Return, ctx: Context) -> None:
    if node.alternate is not None and ctx.alternate_return is not None:
        ctx.b.store(ctx.b.convert(ctx.evaluate(node.alternate), I32), ctx.alternate_return)
    ctx.jump(ctx.return_target)


def lower_stop(node: tree.Stop, ctx: Context) -> None:
    quiet = ctx.scalar(node.quiet) if node.quiet else FALSE
    where = ctx.b.where()
    if node.code is not None and node.code.type.category is tree.Category.CHARACTER:
        text = ctx.entity(node.code)
        ctx.b.runtime("pyf_stop", node.error, False, 0, text.address, text.size, quiet, where)
    else:
        code = ctx.scalar(node.code) if node.code else 0
        ctx.b.runtime("pyf_stop", node.error, node.code is not None, code, NULL, 0, quiet, where)


def lower_pause(node: tree.Pause, ctx: Context) -> None:
    text = ctx.entity(node.message) if node.message else None
    ctx.b.runtime("pyf_pause", text.address if text else NULL, text.size if text else 0)
