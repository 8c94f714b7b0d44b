"""An assignment that passes a function's result on to the device that computed it."""

from ftn.lower.context import Context
from ftn.lower.entities import ArrayValue, Entity
from ftn.lower.objects import descriptors
from ftn.lower.offload import devices, maps
from ftn.lower.statements import assignment
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.offload.nodes import ForwardedAssign

_IF_PRESENT = ("to", "if_present", "implicit")


def lower_forwarded(node: ForwardedAssign, ctx: Context) -> None:
    """Assign on the host, and copy the target to a device if the value was computed there.

    A function may run on either, so this asks whether data came from a device during the
    assignment.
    """
    b, target = ctx.b, node.target
    before = b.runtime("pyf_device_downloads")
    stored: Entity | ArrayValue
    if tree.is_allocatable(target):
        assignment.lower_assign(node, ctx)
        stored = descriptors.read(ctx, designators.lower_mutable(ctx, target))
    else:
        stored = assignment.lower_target(ctx, target)
        with ctx.evaluated({target: stored}):
            assignment.lower_assign(node, ctx)
    source = b.runtime("pyf_device_downloaded_from", before)
    destination = devices.Destination(source, devices.named("queue_none"))
    # The elements that a vector subscript picks each need a record.
    picked = [] if isinstance(stored, Entity) else stored.extents
    with (
        ctx.if_(b.not_null(source)),
        maps.directive(ctx, "update", destination) as op,
        ctx.for_each(picked, True) as indices,
    ):
        part = stored if isinstance(stored, Entity) else stored.element(indices)
        assert isinstance(part, Entity)
        maps.record(ctx, op.body.args[0], part, tree.spelling(target), _IF_PRESENT)
