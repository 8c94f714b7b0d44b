"""Freeing a procedure's storage when a host such as Python survives its failure.

The failure jumps over the procedure's frame, so no cleanup of its own runs. Instead each local that
owns heap storage is on a list in the runtime while it lives, with a function that frees it:

    real, allocatable :: work(:)        call pyf_hold_local(link, free_work, work)
    call step(work)               =>    call step(work)
                                        call pyf_drop_local(link)

As after STOP, nothing is finalized.
"""

from collections.abc import Callable

from ftn.ir.core import Address, Label, Value
from ftn.lower.context import Context
from ftn.lower.entities import Mutable, Storage
from ftn.lower.objects import descriptors, lifetime
from ftn.semantics import tree
from ftn.semantics.io import nodes as io_nodes
from ftn.semantics.offload import routines
from ftn.support.per_compilation import cache_per_compilation

_LINK_SIZE = 3 * tree.POINTER_SIZE  # of a `pyf_local`


@cache_per_compilation
def _may_stop(procedure: tree.Procedure) -> bool:
    """The list hides a variable from the optimizer, so code that only computes is spared it."""
    return any(
        isinstance(node, tree.Call | tree.Stop | io_nodes.InputOutput)
        or (isinstance(node, tree.IntrinsicCall) and node.name in ("exit", "abort"))
        for node in tree.walk(procedure.body or ())
    )


def on_failure(ctx: Context, address: Value, release: Callable[[Context, Value], object]) -> None:
    """Until the innermost temporaries end, a failure runs what `release` emits for the address."""
    name, link = f"abandon.{Label().number}", ctx.b.alloca(_LINK_SIZE)
    with ctx.new_function(name, 1, linkage="internal") as (inner, (argument,)):
        release(inner, argument)
    ctx.b.runtime("pyf_hold_local", link, Address(name), address)
    ctx.defer(lambda: ctx.b.runtime("pyf_drop_local", link))


def is_survived(ctx: Context) -> bool:
    """Whether the process may go on after this procedure fails."""
    procedure, options = ctx.procedure, ctx.options
    if not options.survives_failures or procedure is None:
        return False
    if options.offload_arch and (
        ctx.around.in_gpu_kernel or routines.may_run_in_kernels(procedure)
    ):
        return False  # a GPU has no such list
    return bool(options.checks) or procedure.body is None or _may_stop(procedure)


def hold(ctx: Context, variable: tree.Variable, storage: Storage) -> None:
    """Of a local variable or a result, once it is initialized."""
    if not (lifetime.owns_storage(variable) and is_survived(ctx)) or "device" in variable.marks:
        return
    if isinstance(storage, Mutable):
        on_failure(
            ctx,
            storage.address,
            lambda inner, address: lifetime.destroy(inner, Mutable(variable, address), False),
        )
    else:
        on_failure(
            ctx,
            descriptors.embox(ctx, storage, polymorphic=True),
            lambda inner, descriptor: inner.b.runtime("pyf_destroy", descriptor, False),
        )
