"""CUDA Fortran's data, as host code has it: at addresses that only the runtime may follow."""

from dataclasses import replace

from ftn.ir.builder import ZERO
from ftn.ir.core import Label, Value, constant_of
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.types import PTR
from ftn.lower.context import Context
from ftn.lower.entities import Entity, byte_size
from ftn.lower.objects import descriptors, lifetime, statics, structures
from ftn.semantics import tree


def in_device_code(ctx: Context) -> bool:
    procedure = ctx.procedure and (ctx.procedure.host or ctx.procedure)
    if ctx.around.in_gpu_kernel or procedure is None:
        return ctx.around.in_gpu_kernel
    return procedure.execution not in (None, "both")


def copy(ctx: Context, to: Entity, source: Entity) -> None:
    """Either may be on the device. A scalar source is given to every element."""
    entry = "pyf_cuda_assign" if len(to.dims) == len(source.dims) else "pyf_cuda_broadcast"
    boxes = [descriptors.embox(ctx, each, polymorphic=False) for each in (to, source)]
    ctx.b.runtime(entry, *boxes, ctx.b.where())


def on_host(ctx: Context, data: Entity) -> Entity:
    """Raw scratch storage of the same shape."""
    return lifetime.temporary(ctx, data, data.extents, [dim.lower for dim in data.dims])


def initialize(ctx: Context, data: Entity) -> None:
    if structures.needs(data.type.derived, "initialize"):
        with ctx.temporaries():
            element = lifetime.temporary(ctx, data)
            lifetime.initialize(ctx, element)
            copy(ctx, data, element)


def scratch(ctx: Context, size: Value, variable: tree.Variable) -> Value:
    """Bytes that last until the innermost `Context.temporaries` ends."""
    kind = "managed" if variable.residence == "managed" else "device"
    address = ctx.b.runtime(f"pyf_allocate_{kind}", size, ctx.b.where())
    ctx.defer(lambda: ctx.b.runtime("free", address))
    return address


def contiguous(ctx: Context, array: Entity, write: bool) -> Entity:
    """The array itself if it turns out to be contiguous or absent, or else a copy on the device."""
    if array.contiguous or not array.dims or constant_of(array.dims[-1].extent) == -1:
        return array
    b, packed = ctx.b, lifetime.shaped(ctx, array, array.extents)
    is_copied = b.and_(b.not_(descriptors.is_contiguous(ctx, array)), b.not_null(array.address))
    is_copied = b.and_(is_copied, b.compare("/=", byte_size(b, array), ZERO))

    def pack() -> Value:
        address = b.runtime("pyf_allocate_device", byte_size(b, array), b.where())
        copy(ctx, replace(packed, address=address), array)
        return address

    def unpack() -> None:
        with ctx.if_(is_copied):
            b.runtime("pyf_cuda_await_device", b.where())
            if write:
                copy(ctx, array, result)
            b.runtime("free", result.address)

    result = replace(packed, address=b.choose(is_copied, pack, lambda: array.address))
    ctx.defer(unpack)
    return result


def _static_kind(variable: tree.Variable) -> int:
    kind = "managed" if variable.residence == "managed" else "device"
    kind = "described" if variable.allocatable or variable.pointer else kind
    return runtime_constants("simt.h")[f"static_{kind}"]


def declare_static(ctx: Context, variable: tree.Variable) -> None:
    """The host's copy only names the data, and holds its initial value."""
    if (variable.allocatable or variable.pointer) and not tree.is_global(variable):
        return
    b, size = ctx.b, tree.storage_size(variable) or 0
    b.module.devices = True
    has_value = bool(variable.init or variable.data or variable.type.derived)
    with ctx.new_function(f"resident.{Label().number}", 0, linkage="internal", constructor=True):
        facts = size, _static_kind(variable), has_value, b.string(variable.name.encode())
        b.runtime("pyf_cuda_declare", statics.address_of(ctx, variable), *facts, b.where())


def static_address(ctx: Context, variable: tree.Variable) -> Value:
    """Of a static variable's data on the current device, or of its descriptor."""
    b, is_described = ctx.b, variable.allocatable or variable.pointer
    if is_described and not tree.is_global(variable):
        return statics.address_of(ctx, variable)
    b.module.devices = True
    host = statics.share_with_devices(ctx, variable)
    if is_described or in_device_code(ctx):
        return host
    if variable.residence == "managed":
        return b.call("pyf_cuda_managed_static", PTR, host, pure=True)
    return b.runtime("pyf_cuda_static", host, b.where())
