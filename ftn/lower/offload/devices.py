"""The device and the queue that a directive applies to."""

from typing import NamedTuple

from ftn.ir.builder import FALSE, TRUE, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.types import I32
from ftn.lower.context import Context
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Directive
from ftn.semantics.offload.nodes import Control

_TYPE_ALIASES = {"multicore": "host", "*": "current"}


class Destination(NamedTuple):
    device: Value
    queue: Value
    is_openmp: bool = False


def named(constant: str) -> Value:
    return as_value(runtime_constants()[constant], I32)


def count(ctx: Context, expr: tree.Expr | None, default: int = 0) -> Value:
    return ctx.b.convert(default if expr is None else ctx.evaluate(expr), I32)


def stream(ctx: Context, expr: tree.Expr | None) -> Value:
    """A CUDA stream; without an expression, the default one."""
    return (
        as_value(runtime_constants("cudafor.h")["cuda_no_stream"])
        if expr is None
        else ctx.index(expr)
    )


def _condition(ctx: Context, node: Directive) -> Value:
    """Whether the directive is to use its device."""
    test, on_host = node.expression("if"), node.clause("self")
    condition = TRUE if test is None else ctx.evaluate(test)
    if on_host is None:
        return condition
    stays = ctx.evaluate(on_host.expressions[0]) if on_host.expressions else TRUE
    return ctx.b.and_(condition, ctx.b.not_(stays))


def _openmp_device(ctx: Context, node: Directive) -> Value:
    clause = node.clause("device")
    if clause is not None and "ancestor" in clause.modifiers:
        return NULL
    number = count(ctx, node.expression("device"))
    return ctx.b.runtime("pyf_omp_device", TRUE if clause else FALSE, number, ctx.b.where())


def is_queued(ctx: Context, node: Directive) -> bool:
    """Whether an OpenMP construct may still be at work on a GPU when its task ends. That of an
    `in_reduction` goes on to combine the result."""
    is_reducing = any(entry.attribute is Attribute.IN_REDUCTION for entry in node.sharing.values())
    is_deferred = node.clause("nowait") and not node.expression("nowait")
    return bool(ctx.options.offload_arch and is_deferred) and not is_reducing


def select(ctx: Context, node: Directive) -> Destination:
    """Also does the waiting that `wait` clauses ask for."""
    b, queue = ctx.b, named("queue_none")
    b.module.devices = True
    condition = _condition(ctx, node)
    if node.language == "omp":
        device = b.choose(condition, lambda: _openmp_device(ctx, node), lambda: NULL)
        if is_queued(ctx, node):
            queue = b.runtime("pyf_omp_queue", device, b.where())
        return Destination(device, queue, is_openmp=True)
    device = b.choose(condition, lambda: b.runtime("pyf_acc_device", -1, b.where()), lambda: NULL)
    if node.clause("async") and not ctx.options.synchronous_queues:
        queue = count(ctx, node.expression("async"), runtime_constants()["queue_default"])
    if node.clause("stream"):
        queue = b.runtime(
            "pyf_cuda_queue", device, stream(ctx, node.expression("stream")), b.where()
        )
    for clause in node.clauses:
        if clause.name == "wait":
            with ctx.if_(condition):
                awaited = device
                for number in clause.modifiers.get("devnum", ()):
                    awaited = b.runtime("pyf_acc_device", count(ctx, number), b.where())
                for each in [count(ctx, e) for e in clause.expressions] or [named("queue_all")]:
                    b.runtime("pyf_device_wait", awaited, each, queue, b.where())
    return Destination(device, queue)


def lower_control(node: Control, ctx: Context) -> None:
    if node.name == "wait":
        select(ctx, node)
        return
    b = ctx.b
    types = [named(f"acc_{_TYPE_ALIASES.get(name, name)}") for name in node.device_types]
    with ctx.if_(_condition(ctx, node)):
        number = count(ctx, node.expression("device_num"), -1)
        for type in types or [named("acc_current")]:
            if node.name != "set":
                b.runtime(f"pyf_acc_{node.name}_device", number, type)
            elif node.clause("device_num"):
                b.runtime("pyf_acc_set_device_num", number, type)
            elif types:
                b.runtime("pyf_acc_set_device_type", type)
        if queue := node.expression("default_async"):
            b.runtime("pyf_acc_set_default_async", count(ctx, queue))
