"""Variables that declarative directives put on the device."""

from ftn.ir.core import Label
from ftn.ir.dialects import device
from ftn.lower.context import Context
from ftn.lower.entities import Mutable
from ftn.lower.objects import descriptors, statics
from ftn.lower.offload import devices, maps
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import Map, Resident

# OpenMP leaves it to the user to map what is allocated.
ALLOCATED_ON_DEVICE = ("create", "copyin", "device_resident", "local")


def lower_resident(node: Resident, ctx: Context) -> None:
    b = ctx.b
    b.module.devices = True
    with ctx.new_function(f"resident.{Label().number}", 0, linkage="internal", constructor=True):
        for each in node.maps:
            variable = root_of(each.object)
            address, block = statics.address_of(ctx, variable), variable.storage
            name, size = variable.name, tree.storage_size(variable)
            if block is not None:
                name, size = f"/{block.name}/", block.size
                address = b.offset(address, -variable.offset)
            b.op(device.Resident, [address], variable=name, size=size, flags=each.flags or None)


def is_local(item: Map) -> bool:
    """Whether it is a procedure's own allocatable, whose device copy follows its allocation."""
    return root_of(item.object).marks.get("device") == "local"


def release_at_exit(ctx: Context, item: Map) -> None:
    """The scope's own deallocation comes too late, when the descriptor has left the device."""
    mutable = designators.lower_mutable(ctx, item.object)
    ctx.defer(lambda: before_deallocate(ctx, mutable))


def after_allocate(ctx: Context, mutable: Mutable) -> None:
    _follow(ctx, mutable, "enter", [])


def before_deallocate(ctx: Context, mutable: Mutable) -> None:
    _follow(ctx, mutable, "exit", ["delete"])


def _follow(ctx: Context, mutable: Mutable, action: str, flags: list[str]) -> None:
    variable = mutable.variable
    if variable.marks["device"] not in ALLOCATED_ON_DEVICE or not ctx.options.openacc:
        return
    device = ctx.b.runtime("pyf_acc_device_holding", mutable.address, ctx.b.where())
    destination = devices.Destination(device, devices.named("queue_none"))
    with maps.directive(ctx, action, destination) as op:
        data = descriptors.read(ctx, mutable)
        maps.record(ctx, op.body.args[0], data, variable.name, flags, holder=mutable)
