"""The `interop` construct. It acts at once, even with `nowait`."""

from ftn.ir.builder import FALSE, TRUE
from ftn.ir.types import I32, I64, PTR
from ftn.lower.context import Context
from ftn.lower.directives import tasks
from ftn.lower.directives.environment import argument
from ftn.lower.entities import store
from ftn.semantics.directives.nodes import Directive


def lower_interop(node: Directive, ctx: Context) -> None:
    b = ctx.b
    b.module.devices = True
    if node.clause("depend"):
        tasks.wait_for_dependences(ctx, node)
    for clause in node.clauses:
        if clause.name == "init":
            chosen = TRUE if node.clause("device") else FALSE, argument(ctx, node, "device", I32)
            device = b.runtime("pyf_omp_device", *chosen, b.where())
            made = b.runtime(
                "pyf_interop_init", device, "targetsync" in clause.modifiers, b.where()
            )
            store(b, b.convert(made, I64), ctx.entity(clause.expressions[0]))
        elif clause.name in ("use", "destroy"):
            handle = b.convert(ctx.scalar(clause.expressions[0]), PTR)
            b.runtime(f"pyf_interop_{clause.name}", handle, b.where())
            if clause.name == "destroy":
                store(b, b.convert(0, I64), ctx.entity(clause.expressions[0]))
