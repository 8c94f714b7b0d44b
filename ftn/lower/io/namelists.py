"""Describing a namelist group to the runtime."""

from ftn.ir.builder import as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64
from ftn.lower.entities import Entity
from ftn.lower.io.items import Transfer, defined_procedure, type_code
from ftn.lower.objects import descriptors, parameterized, structures
from ftn.semantics import tree


def describe(transfer: Transfer) -> None:
    ctx, node = transfer.ctx, transfer.node
    for name, item in zip(node.member_names, node.items, strict=True):
        assert isinstance(item, tree.Expr)
        variable = ctx.entity(item)
        _member(transfer, name, variable, ctx.b.convert(variable.address, I64), 0)


def _member(transfer: Transfer, name: str, entity: Entity, place: Value, depth: int) -> None:
    ctx, b, io = transfer.ctx, transfer.ctx.b, transfer.io
    text = b.string(name.encode("latin-1"))
    b.runtime("pyf_io_member", io, text, depth, place, type_code(entity.type), entity.size)
    for dim in entity.dims:
        b.runtime("pyf_io_member_dimension", io, *dim)
    derived = entity.type.derived
    if derived is None:
        return
    if derived in transfer.node.defined:
        procedure = defined_procedure(ctx, transfer.node.defined[derived], entity)
        b.runtime("pyf_io_member_defined", io, *procedure)
    else:
        _components(transfer, entity.at(NULL), depth + 1)


def _components(transfer: Transfer, structure: Entity, depth: int) -> None:
    """Inherited components stand beside the type's own; a parent is always at offset zero."""
    ctx, derived = transfer.ctx, structure.type.derived
    assert derived is not None
    for position, component in enumerate(tree.data_components(derived)):
        part = descriptors.read(ctx, structures.component(ctx, structure, component))
        if derived.parent is not None and position == 0:
            _components(transfer, part, depth)
        else:
            offset = as_value(component.offset)
            if component.offset < 0:
                offset = parameterized.offset_of(ctx, component, derived, structure.lengths or ())
            _member(transfer, component.name, part, offset, depth)
