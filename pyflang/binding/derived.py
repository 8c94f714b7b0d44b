"""Values of derived types, and of class(*)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from . import _native, elements, interface, storage
from .elements import EXACT, UNFIT, Array, Element, Need
from .interface import DERIVED
from .storage import Place


class Object(Place):
    """A scalar of a derived type."""

    __slots__ = ()

    _spec: ClassVar[interface.DerivedType]
    _element: ClassVar[Derived]
    _record: ClassVar[int]
    _assignment: ClassVar[int]  # the entry point of its intrinsic assignment
    _components: ClassVar[dict[str, Any]] = {}  # the public ones, in order, inherited ones too
    _operators: ClassVar[dict[str, Any]] = {}  # those with an operand that is declared of this type

    @classmethod
    def _allocated(cls, shape: tuple[int, ...] = ()) -> Place:
        """With its default initialization."""
        if cls._spec.assignment is None:
            raise TypeError(f"the type {cls.__name__} is abstract")
        place = storage.allocate(cls._spec.size, DERIVED, cls._record, shape)
        place._initialize()
        return place

    def _defined_assignment(self, value: object) -> Callable[..., object] | None:
        """Classes with operators replace this."""
        return None

    def assign(self, value: object) -> None:
        """Does `self = value` as Fortran would: by a defined assignment, or else a deep copy."""
        storage.require_live(self)
        storage.require_writable(self, f"this {type(self).__name__}")
        if defined := self._defined_assignment(value):
            defined(self, value)
            return
        if not isinstance(value, type(self)):
            raise TypeError(f"cannot assign {elements.describe(value)} to {type(self).__name__}")
        storage.require_live(value)
        if value._address != self._address:
            if value._type != self._record and type(value) is type(self):
                raise TypeError(f"cannot assign a private extension of {type(self).__name__}")
            _native.call_for_each(self._assignment, (self, value), 1)
            _share_targets(self, value)

    def __copy__(self) -> Self:
        return storage.recast(deep_copy(self), type(self))

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> str:
        raise TypeError(f"cannot pickle the Fortran object {type(self).__name__}")

    def __del__(self) -> None:
        if self._owns and not self._is_released:
            self._destroy()


class ObjectArray(Array):
    """An array of a derived type. As in Fortran, `points.x` is one component of every element."""

    __slots__ = ()

    def _component(self, name: str) -> tuple[Element, Place]:
        assert isinstance(self._element, Derived)
        component = self._element.types.class_of(self._type)._components.get(name.lower())
        if component is None or component.is_mutable or component.spec.rank:
            raise AttributeError(f"the array has no attribute '{name}'")
        storage.require_live(self)
        element, place = component.element, storage.blank(Place, self)
        address = self._address + component.spec.place
        place._describe(address, element.spec.size, element.code, element.type, self._dims)
        return element, place

    def __getattr__(self, name: str) -> Any:
        element, place = self._component(name)
        return element.view(place)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        element, place = self._component(name)
        storage.require_writable(self, "the array")
        element.assign(place, value, Need(f"'{name}'", self.ndim))

    __del__ = Object.__del__


def _share_targets(copy: Place, original: Place) -> None:
    """The copy's pointers have the same targets."""
    targets, kept = storage.kept_by(original), storage.kept_by(copy)
    if targets and kept is not targets:
        kept["copied", copy._address] = list(targets.values())


def deep_copy(original: Object) -> Place:
    """By its defined assignment if it has one, which may count references."""
    storage.require_live(original)
    if original._type == original._record and original._defined_assignment(original):
        copy = storage.recast(original._allocated(), type(original))
        Object.assign(copy, original)
        return storage.recast(copy, Place)
    duplicate = storage.bitwise_copy(original)
    duplicate._duplicate()
    _share_targets(duplicate, original)
    return duplicate


class Types:
    """The classes of one library, and of those that it builds on."""

    # Of all libraries, since a base may give back an object of a type that extends its own.
    by_record: ClassVar[dict[int, type[Object]]] = {}

    def __init__(self) -> None:
        self.by_key: dict[str, type[Object]] = {}
        self.intrinsic: dict[int, Element] = {}  # by type code

    def class_of(self, record: int) -> type[Object]:
        """A type that no module declares appears as its nearest ancestor that one does."""
        while record and record not in self.by_record:
            record = _native.parent_type(record)
        return self.by_record.get(record, Object)


class Derived(Element):
    def __init__(self, spec: interface.Element, types: Types) -> None:
        self.types = types
        self.cls = types.by_key[spec.derived] if spec.derived else Object
        super().__init__(spec, self.cls._record if spec.derived else 0)
        self.code = DERIVED

    def load(self, place: Place) -> Object:
        return storage.recast(place, self.types.class_of(place._type))

    def view(self, place: Place) -> Any:
        if not place._dims:
            return self.load(place)
        array = storage.recast(place, ObjectArray)
        array._element = self
        return array

    result = view

    def store(self, place: Place, value: Any, need: Need) -> None:
        Object.assign(self.load(storage.part(place, place._address)), value)

    def assign(self, place: Place, value: Any, need: Need) -> None:
        if isinstance(value, ObjectArray):  # the two may overlap
            value = self.view(self.copy(value, need._replace(rank=-1)))
        super().assign(place, value, need)

    def _suits(self, record: int, is_scalar: bool) -> bool:
        """A scalar of an extension may stand for its parent."""
        if self.spec.polymorphic or is_scalar:
            return issubclass(self.types.class_of(record), self.cls)
        return record == self.type

    def _objects(self, value: Any, need: Need) -> np.ndarray[Any, Any]:
        if self.cls.__name__ == "c_ptr" and isinstance(value, int):
            value = self.cls(value)  # type: ignore[call-arg]
        items = np.asarray(value, dtype=object)
        for item in items.flat:
            is_alike = isinstance(item, self.cls) and item._type == items.flat[0]._type
            if not is_alike or (items.ndim and not self._suits(item._type, False)):
                self.refuse(item, need)
            storage.require_live(item)
        elements.check_rank(items.shape, need)
        return items

    def _storage_for(self, items: np.ndarray[Any, Any]) -> Place:
        first = items.flat[0] if items.size and self.spec.polymorphic else None
        size, record = (first._element_size, first._type) if first else (self.spec.size, self.type)
        return storage.allocate(size or 0, DERIVED, record, items.shape)

    def copy(self, value: Any, need: Need) -> Place:
        items = self._objects(value, need)
        place = self._storage_for(items)
        for item, element in zip(items.ravel("F"), elements.elements_of(place), strict=True):
            if item._type != place._type:
                item = self.load(storage.part(element, item._address))  # its parent component
            storage.move(element, copy := deep_copy(item))
            _share_targets(element, copy)
        return place

    def refer(self, value: Any, need: Need) -> Place:
        if isinstance(value, ObjectArray):
            if not self._suits(value._type, True):
                self.refuse(value, need)
            if not self._suits(value._type, False):  # only their parent components
                storage.require_live(value)
                parents = storage.blank(Place, value)
                parents._describe(
                    value._address, self.spec.size or 0, DERIVED, self.type, value._dims
                )
                value = parents
            return elements.section(value, need)
        items = self._objects(value, need)
        if not items.ndim:
            return elements.section(items.item(), need)
        # The objects' bits are moved to an array and back, so what they own is never copied.
        place = self._storage_for(items)
        pairs = list(zip(items.ravel("F"), elements.elements_of(place), strict=True))
        if need.is_written and len({item._address for item in items.flat}) < items.size:
            raise ValueError(f"{need.what} may be written, but holds one object twice")
        for item, element in pairs:
            if need.is_written:
                storage.require_writable(item, need.what)
            storage.move(element, item)

        def move_back() -> None:
            for item, element in pairs:
                storage.move(item, element)

        place._on_return = move_back if need.is_written else None
        return place

    def fit(self, value: Any, need: Need) -> int:
        if isinstance(value, ObjectArray):
            rank, record = value.ndim, value._type
        elif isinstance(value, Object | list | tuple):
            items = np.asarray(value, dtype=object)
            if not items.size or not isinstance(items.flat[0], Object):
                return UNFIT
            rank, record = items.ndim, items.flat[0]._type
        else:
            return UNFIT
        if need.rank not in (-1, rank) or not self._suits(record, not rank):
            return UNFIT
        distance = self.types.class_of(record).__mro__.index(self.cls)
        return max(EXACT - distance, 1)


class Unlimited(Element):
    """class(*) and type(*): each value brings its own type."""

    def __init__(self, spec: interface.Element, types: Types) -> None:
        super().__init__(spec)
        self._types, self._derived = types, Derived(spec._replace(polymorphic=True), types)

    def _for_value(self, value: Any, need: Need) -> Element:
        if self._derived.fit(value, need._replace(rank=-1)):
            return self._derived
        code = elements.code_for_value(value)
        if code not in self._types.intrinsic:
            self.refuse(value, need)
        return self._types.intrinsic[code]

    def _for_place(self, place: Place) -> Element:
        found = (each for each in self._types.intrinsic.values() if each.type == place._type)
        return next(found, self._derived)

    def view(self, place: Place) -> Any:
        return self._for_place(place).view(place)

    load = view

    def result(self, place: Place) -> Any:
        return self._for_place(place).result(place)

    def assign(self, place: Place, value: Any, need: Need) -> None:
        self._for_place(place).assign(place, value, need)

    store = assign

    def copy(self, value: Any, need: Need) -> Place:
        return self._for_value(value, need).copy(value, need)

    def refer(self, value: Any, need: Need) -> Place:
        return self._for_value(value, need).refer(value, need)

    def fit(self, value: Any, need: Need) -> int:
        return int(need.rank in (-1, np.ndim(value)))


def array(cls: type[Object], shape: int | tuple[int, ...]) -> ObjectArray:
    """An array of a derived type, each element with its default initialization."""
    if not (isinstance(cls, type) and issubclass(cls, Object)):
        raise TypeError(f"{cls!r} is not a Fortran derived type")
    extents = np.empty(shape, "V0").shape
    if not extents:
        raise ValueError("an array needs at least one dimension")
    result: ObjectArray = cls._element.view(cls._allocated(extents))
    return result
