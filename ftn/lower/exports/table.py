"""The function that tells where a library's exports are."""

from ftn.ir.core import Address, Value
from ftn.lower.context import Context, ModuleContext
from ftn.lower.exports import entry_points, trampolines
from ftn.lower.objects import type_info
from ftn.semantics.tree import POINTER_SIZE, exports


def define(table: exports.ExportTable, module: ModuleContext) -> None:
    with Context(module).new_function(table.name, 1) as (ctx, (addresses,)):
        for position, item in enumerate(table.items):
            with module.diagnostics.recovering():
                address = _address_of(item, f"export.{position}", ctx)
                ctx.b.store(address, ctx.b.offset(addresses, POINTER_SIZE * position))


def _address_of(item: exports.Export, name: str, ctx: Context) -> Value:
    match item:
        case exports.EntryPoint():
            entry_points.define(item, name, ctx)
        case exports.Assignment():
            entry_points.define_assignment(item.derived, name, ctx)
        case exports.Trampoline():
            trampolines.define(item, name, ctx)
        case exports.VariableAddress():
            return ctx.storage(item.variable).address
        case exports.TypeRecord():
            return type_info.of_type(ctx, item.type)
        case exports.FunctionAddress():
            return Address(item.link_name)
    return Address(name)
