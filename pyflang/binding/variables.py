"""Reading and setting variables and components."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from . import interface, storage
from .elements import Element, Need
from .interface import CHARACTER, DERIVED, INTEGER
from .storage import Place

ADDRESS_CODE = INTEGER | 8 << 8
POINTER, ALLOCATABLE = 0, 1  # a descriptor's attribute

ElementFor = Callable[[interface.Element], Element]


class Variable:
    """The variable or component that lies `offset` bytes into some place, its `holder`."""

    def __init__(self, spec: interface.Entity, element_for: ElementFor, offset: int = 0) -> None:
        self.spec, self._element_for, self._offset = spec, element_for, offset
        self.is_pointer = "pointer" in spec.attributes
        self.is_mutable = self.is_pointer or "allocatable" in spec.attributes
        self.__doc__ = f"{spec.declaration}\n\n{spec.doc}".strip()
        self._need = Need(f"'{spec.name}'", spec.rank)
        kind, category = spec.element.kind, spec.element.category
        is_number = category < CHARACTER and kind <= 8 and not (spec.rank or self.is_mutable)
        self._number_code = category | kind << 8 if is_number else 0

    @cached_property
    def element(self) -> Element:
        return self._element_for(self.spec.element)

    def locate(self, holder: Place) -> Place:
        """Its data, whose address is null if it has none."""
        spec, element = self.spec, self.element
        place, address = storage.blank(Place, holder), holder._address + self._offset
        size = spec.element.size or 0
        if self.is_mutable or element.code == DERIVED:
            storage.require_live(holder)
        if not self.is_mutable:
            lower, shape = zip(*spec.bounds, strict=True) if spec.bounds else ((), ())
            dims = storage.contiguous_dims(size, shape, lower)
            place._describe(address, size, element.code, element.type, dims)
        elif (data := holder._get(self._offset, ADDRESS_CODE)) and spec.storage_size > 8:
            place._read(address, spec.rank, 0 if spec.element.polymorphic else element.type or 1)
        else:
            place._describe(data, size, element.code, element.type, ())
        if self.is_pointer:
            place._is_read_only = False
            storage.find_owner(place)
            # Fortran may have moved the pointer along the array that Python gave it.
            place._kept = {"target": storage.kept_by(holder).get(address)}
        return place

    def __get__(self, holder: Any, cls: object = None) -> Any:
        if holder is None:
            return self
        if self._number_code:
            return holder._get(self._offset, self._number_code)
        place = self.locate(holder)
        if not place._address:
            return None
        value = self.element.view(place)
        passed = self.spec.passed
        return value if passed is None else partial(_with_object, value, passed, holder)

    def __set__(self, holder: Place, value: Any) -> None:
        if holder._is_read_only:
            raise AttributeError(f"'{self.spec.name}' is read-only")
        if self._number_code and holder._set(self._offset, self._number_code, value):
            return
        if self.is_pointer:
            self._associate(holder, value)
        elif self.is_mutable:
            self._reallocate(holder, value)
        else:
            self.element.assign(self.locate(holder), value, self._need)

    def _install(self, holder: Place, data: Place | None, attribute: int) -> None:
        size = self.spec.storage_size
        if data is not None:
            data._attribute = attribute
        holder._memory(self._offset, size)[:] = data._descriptor()[:size] if data else bytes(size)

    def _associate(self, holder: Place, value: Any) -> None:
        storage.require_live(holder)
        target = None
        if value is not None:
            need = self._need._replace(is_written=self.spec.rank > 0)
            need = need._replace(is_contiguous="contiguous" in self.spec.attributes)
            self.element.keep(value)
            target = self.element.refer(value, need)
            if target._on_return is not None:
                raise ValueError(f"the pointer '{self.spec.name}' cannot have that layout")
            storage.inherit_bounds(target, value)
        self._install(holder, target, POINTER)
        storage.kept_by(holder)[holder._address + self._offset] = target and storage.as_target(
            target
        )

    def _require_host_only(self) -> None:
        if "on-device" in self.spec.attributes:
            name = self.spec.name
            raise ValueError(f"'{name}' is in an `acc declare`; only Fortran can (de)allocate it")

    def _reallocate(self, holder: Place, value: Any) -> None:
        """As in Fortran, a value of the same shape leaves the storage and the bounds alone."""
        element, old, new = self.element, self.locate(holder), None
        is_numeric = element.dtype is not None
        if value is not None:
            is_broadcast = old._address and old._dims and element.fit(value, Need("", 0))
            if is_broadcast and self.spec.element.length != "deferred":
                return element.assign(old, value, self._need)
            new = element.copy(value, self._need)
            if is_numeric and old._address and storage.shape_of(new) == storage.shape_of(old):
                return storage.move(old, new)
            self._require_host_only()
            if new._kept:
                storage.kept_by(holder)[holder._address + self._offset] = new._kept
            storage.inherit_bounds(new, value)
            new._owns = False
        elif old._address:
            self._require_host_only()
        self._install(holder, new, ALLOCATABLE)
        if old._address:
            old._owner, old._owns = None, True
            if not is_numeric and old._code & 0xFF == DERIVED:
                old._destroy()


def _with_object(function: Any, position: int, holder: Place, /, *values: Any, **named: Any) -> Any:
    return function(*values[:position], holder, *values[position:], **named)
