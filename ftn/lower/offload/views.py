"""Variables as a region sees them: at a device address, with their bounds as values."""

from dataclasses import replace

from ftn.ir.core import NULL, Value
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Mutable, Storage, from_memory, memory_type, to_memory
from ftn.lower.objects import descriptors
from ftn.semantics import tree
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


class View:
    """Made on the host, where it reads all that it needs; `storage` reads no memory."""

    def __init__(
        self, ctx: Context, variable: tree.Variable, original: Storage, loc: Location
    ) -> None:
        self._original = original
        self._variable = variable
        self._descriptor: Value | None = None
        self.entity = replace(descriptors.read(ctx, original, variable.optional))
        self._is_present = ctx.b.not_null(original.address) if variable.optional else None
        if self.entity.descriptor is not None:
            message = f"'{variable.name}' has assumed rank, and cannot be used on a device"
            raise CompileError(loc, message)

    def move_to(self, address: Value, is_descriptor: bool = False) -> None:
        if is_descriptor:
            self._descriptor = address
        else:
            self.entity.address = address

    def storage(self, ctx: Context, needs_descriptor: bool = True) -> Storage:
        """A pointer or an allocatable gets a descriptor of the region's own, unless it has one
        on the device."""
        if self._descriptor is not None:
            return replace(self._original, address=self._descriptor)
        if not isinstance(self._original, Mutable) or not needs_descriptor:
            return self.entity
        fresh = descriptors.new_mutable(ctx, self._variable, self._original.length)
        descriptors.associate(ctx, fresh, self.entity)
        return replace(self._original, address=self._if_present(ctx, fresh.address))

    def by_value(self, ctx: Context, value: Value, is_constant: bool) -> Entity:
        """A scalar in a slot of the region's own."""
        address = self._if_present(ctx, ctx.b.slot(value))
        known = from_memory(ctx.b, value, self.entity.type) if is_constant else None
        return replace(self.entity, address=address, value=known, volatile=False)

    def present_or(self, ctx: Context, value: Value) -> Entity:
        """A constant scalar: the one at the view's address, or `value` if that is null."""
        is_present = ctx.b.not_null(self.entity.address)
        chosen = ctx.b.choose(is_present, lambda: self.read(ctx), lambda: value)
        return self.by_value(ctx, chosen, is_constant=True)

    def read(self, ctx: Context) -> Value:
        """The value of a scalar, as it is in memory."""
        b, entity = ctx.b, self.entity
        if entity.value is not None:
            return to_memory(b, entity.value, entity.type)
        address = entity.address
        if self._is_present is not None:
            address = descriptors.or_empty(ctx, address)
        return b.load(memory_type(entity.type), address, entity.alias, volatile=entity.volatile)

    def _if_present(self, ctx: Context, address: Value) -> Value:
        return (
            address if self._is_present is None else ctx.b.select(self._is_present, address, NULL)
        )
