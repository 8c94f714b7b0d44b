"""How a recipe is given an object: as one value, with all that is constant left to its name."""

from __future__ import annotations

from dataclasses import replace

from ftn.ir.builder import ONE, TRUE, Builder
from ftn.ir.core import Const, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.types import PTR, Type, tuple_of
from ftn.lower.entities import (
    Dim,
    Entity,
    Mutable,
    Storage,
    contiguous_dims,
    memory_type,
)
from ftn.semantics import tree
from ftn.semantics.tree import Category


def type_name(type: tree.Type) -> str:
    if type.derived is not None:
        return "class." * type.polymorphic + type.derived.link_name
    if type.category in (Category.INTEGER, Category.REAL):
        return memory_type(type).name
    return f"{type.category.name.lower()}{type.kind or ''}"


class Handle:
    """How an object is passed to a recipe. Objects that are passed alike can share one."""

    def __init__(self, model: Storage, extras: dict[str, Value]) -> None:
        """`extras` are further values that the recipe needs, by name."""
        self._model = model
        self._extras = extras
        self._fields = self._fields_of(model, extras)
        # A copy's strides differ from the original's, even where those are constant.
        self._variable = [
            name
            for name, value in self._fields.items()
            if not isinstance(value, Const) or name.startswith("stride")
        ]
        types = [self._fields[name].type for name in self._variable]
        self.type: Type = tuple_of(PTR, *types) if types else PTR

    def _fields_of(self, storage: Storage, extras: dict[str, Value]) -> dict[str, Value]:
        fields = dict(extras)
        if storage.length is not None:
            fields["length"] = storage.length
        if isinstance(storage, Entity):
            assert isinstance(self._model, Entity)
            if storage.type_info is not None:
                fields |= {"size": storage.size, "type": storage.type_info}
            if storage.type.is_open:
                fields["size"] = storage.size
                fields |= {f"parameter{n}": each for n, each in enumerate(storage.lengths or ())}
            for position, dim in enumerate(storage.dims):
                fields[f"extent{position}"] = dim.extent
                if not self._model.contiguous:
                    fields[f"stride{position}"] = dim.stride
        return fields

    @property
    def element(self) -> Type | None:
        """The type in memory, if the object is simply a number or a logical."""
        model = self._model
        is_plain = isinstance(model, Entity) and model.type.is_trivial and not self._fields
        return memory_type(model.type) if is_plain and isinstance(model, Entity) else None

    @property
    def name(self) -> str:
        model = self._model
        if isinstance(model, Entity):
            words = [type_name(model.type)]
        else:
            variable = model.variable
            kind = "pointer" if variable.pointer else "allocatable"
            words = [kind, f"rank{variable.rank}", type_name(variable.type)]
            words += ["contiguous"] * variable.contiguous
        for name, value in self._fields.items():
            words.append(name if name in self._variable else f"{name}_{constant_of(value)}")
        return ".".join(words).replace("-", "minus")

    def pack(self, b: Builder, storage: Storage, extras: dict[str, Value] | None = None) -> Value:
        if not self._variable:
            return storage.address
        fields = self._fields_of(storage, self._extras if extras is None else extras)
        members = [fields[name] for name in self._variable]
        return b.value(fir.Aggregate, self.type, storage.address, *members)

    def extra(self, name: str) -> Value | None:
        return self._extras.get(name)

    def address(self, b: Builder, handle: Value) -> Value:
        return b.value(fir.ExtractValue, PTR, handle, index=0) if self._variable else handle

    def unpack(self, b: Builder, handle: Value) -> tuple[Storage, dict[str, Value]]:
        """The object, and the extras."""
        address, *members = b.members(handle) if self._variable else [handle]
        fields = self._fields | dict(zip(self._variable, members, strict=True))
        extras = {name: fields[name] for name in self._extras}
        model, length = self._model, fields.get("length")
        if isinstance(model, Mutable):
            variable = replace(model.variable, optional=False, volatile=False)
            return Mutable(variable, address, length=length), extras
        size = fields.get("size") or (b.mul(length, model.type.kind) if length else model.size)
        extents = [fields[f"extent{position}"] for position in range(len(model.dims))]
        if model.contiguous:
            dims = contiguous_dims(b, size, extents)
        else:
            dims = [Dim(ONE, n, fields[f"stride{i}"]) for i, n in enumerate(extents)]
        entity = Entity(model.type, address, size, dims, length, fields.get("type"))
        entity.contiguous = model.contiguous
        entity.lengths = model.lengths and [
            fields[f"parameter{n}"] for n in range(len(model.lengths))
        ]
        return entity, extras


def presence(extras: dict[str, Value]) -> Value:
    return extras.get("present", TRUE)
