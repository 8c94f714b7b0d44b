"""Atomic accesses, of both languages."""

from collections.abc import Iterator

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects import acc, device, omp
from ftn.lower.checking import watching
from ftn.lower.context import Context
from ftn.lower.entities import Lowered, from_memory, memory_type, store, to_memory
from ftn.lower.objects import descriptors
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Atomic

_OPERATIONS: dict[str, tuple[type[Op], ...]] = {
    "omp": (omp.AtomicRead, omp.AtomicWrite, omp.AtomicUpdate, omp.Yield),
    "acc": (acc.AtomicRead, acc.AtomicWrite, acc.AtomicUpdate, acc.Yield),
}

_Known = dict[tree.Expr, Lowered]


def _invariant_parts(expr: tree.Expr, reads: list[tree.Expr]) -> Iterator[tree.Expr]:
    """The largest subexpressions that do not use the atomic variable."""
    covered: set[tree.Node] = set()
    for node in tree.walk(expr):
        if node in covered or not isinstance(node, tree.Expr):
            continue
        inside = set(tree.walk(node))
        if node in reads or inside.isdisjoint(reads):
            covered |= inside
            if node not in reads:
                yield node


def lower_atomic(node: Atomic, ctx: Context) -> None:
    b, type = ctx.b, node.target.type
    b.module.directives = True
    target, stored = ctx.entity(node.target), memory_type(type)
    address = target.address
    (read, write, update, end), order = _OPERATIONS[node.language], node.order
    known: _Known = {
        part: ctx.scalar(part)
        for expr in (node.condition, node.value)
        if expr is not None
        for part in _invariant_parts(expr, node.reads)
    }
    if ctx.options.checks:
        watching.note_atomic(ctx, node.target, target, writes=node.value is not None)

    if node.value is None:
        old = new = b.value(read, stored, address, memory_order=order)
    elif not node.reads:
        with ctx.evaluated(known):
            value = to_memory(b, ctx.scalar(node.value), type)
        b.op(write, (value, address), memory_order=order)
        return
    else:
        body = Region([stored])
        alias = _hint(node, ctx) if ctx.around.in_gpu_kernel else None
        op = b.op(update, [address], [stored] * 2, [body], memory_order=order, alias=alias)
        old, new = op.results
        with b.inside(body) as (held,), ctx.evaluated(known | _reading(node, ctx, held)):
            value = to_memory(b, ctx.evaluate(node.value), type)
            if node.condition is not None:
                value = b.select(ctx.evaluate(node.condition), value, held)
            b.op(end, [value])
    _capture(node, ctx, known, old, new)


def _hint(node: Atomic, ctx: Context) -> AliasClass | None:
    """A GPU gathers updates of a small variable in shared memory, so it needs the whole extent."""
    b, target = ctx.b, node.target
    if not isinstance(target, tree.VariableRef):
        return None
    whole = descriptors.read(ctx, ctx.storage(target.variable))
    size = whole.size
    for dim in whole.dims:
        size = b.add(size, b.mul(b.sub(dim.extent, 1), dim.stride, wraps=True), wraps=True)
    for dim in whole.dims:  # old codes declare an array of any size as `a(1)`
        size = b.select(b.compare(">", b.min(b.sub(dim.extent, 1), dim.stride), 0), size, 0)
    if whole.alias is not None:
        b.op(device.Hint, [whole.address, size], alias=whole.alias)
    return whole.alias


def _reading(node: Atomic, ctx: Context, held: Value) -> _Known:
    """What each mention of the target stands for, while it holds this."""
    return dict.fromkeys(node.reads, from_memory(ctx.b, held, node.target.type))


def _capture(node: Atomic, ctx: Context, known: _Known, old: Value, new: Value) -> None:
    b, has_succeeded = ctx.b, None
    if node.condition is not None and (node.outcome or node.captures_on_failure):
        with ctx.evaluated(known | _reading(node, ctx, old)):
            has_succeeded = ctx.evaluate(node.condition)
        if node.outcome is not None:
            store(b, has_succeeded, ctx.entity(node.outcome))
    if node.captured is None:
        return
    with ctx.evaluated(known | _reading(node, ctx, new if node.captures_new else old)):
        if has_succeeded is not None and node.captures_on_failure:
            with ctx.if_(b.not_(has_succeeded)):
                ctx.lower_block([node.captured])
        else:
            ctx.lower_block([node.captured])
