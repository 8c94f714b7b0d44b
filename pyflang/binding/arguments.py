"""The arguments and results that the extension module cannot handle alone."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from . import elements, interface, storage
from .derived import Derived, Object
from .elements import EXACT, UNFIT, Array, Element, Need, Number
from .interface import CHARACTER, PROCEDURE
from .storage import MISSING, Place
from .variables import ALLOCATABLE, POINTER

# These two lists match those in runtime/python/calls.c.
_OTHER, _NUMBER, _ARRAY, _OBJECT, _TEXT, _FUNCTION = range(6)
_OPTIONAL, _WRITTEN, _CONTIGUOUS, _RETURNED, _MADE = 1, 2, 4, 8, 16

_ASSUMED_LENGTH = 1024  # of an INTENT(OUT) string, unless another argument is longer

# One call's values, and what its INTENT(OUT) objects and results must keep alive.
CallState = tuple[tuple[Any, ...], dict[object, object]]
Borrow = Callable[[Any, Number, Need], Place]


class Role:
    """What a dummy or a result is to Python, in calls and in callbacks alike."""

    def __init__(self, spec: interface.Entity, is_passed_object: bool = False) -> None:
        attributes, element = spec.attributes, spec.element
        self.spec = spec
        self.is_result = "result" in attributes
        self.is_pointer = "pointer" in attributes
        self.is_mutable = self.is_pointer or "allocatable" in attributes
        self.is_optional = "optional" in attributes
        is_out = spec.intent == "out" and not is_passed_object
        is_plain_scalar = not spec.rank and not element.polymorphic and element.category < PROCEDURE
        # It is no positional argument, but always among the results.
        self.is_output = self.is_result or (is_out and (self.is_mutable or is_plain_scalar))
        # The call makes it if it is left out.
        is_sized = "explicit-shape" in attributes and element.size is not None
        is_sized &= not element.polymorphic and not self.is_optional
        self.is_made = self.is_output or (is_out and is_sized)
        is_value = not spec.rank and element.category <= CHARACTER
        self.is_returned = self.is_output or (
            spec.intent != "in" if self.is_mutable else is_value and spec.intent == "inout"
        )
        self.is_written = spec.intent != "in" and "value" not in attributes


class Parameter(Role):
    def __init__(
        self,
        spec: interface.Entity,
        procedure: interface.Procedure,
        element: Element,
        borrow: Borrow,
        is_passed_object: bool,
    ) -> None:
        super().__init__(spec, is_passed_object)
        self.element, self._borrow, self._is_elemental = element, borrow, procedure.is_elemental
        is_contiguous = not spec.attributes & {"assumed-shape", "assumed-rank", "pointer"}
        is_contiguous |= "contiguous" in spec.attributes
        what = f"'{spec.name}' of {procedure.name}()"
        self.need = Need(what, spec.rank, self.is_written, is_contiguous)
        self._kept: dict[object, object] = {}

    def row(self) -> tuple[object, ...]:
        """For the extension module."""
        element, spec, form = self.element, self.spec, _OTHER
        accepted: object = element.dtype
        if self.is_mutable or spec.retention:
            pass
        elif isinstance(element, Number) and not spec.rank:
            form = _NUMBER if element.is_native else _OTHER
        elif isinstance(element, Number) and spec.rank > 0 and not element.is_wide_logical:
            form = _ARRAY
        elif isinstance(element, Derived) and not spec.rank and not self.is_output:
            form, accepted = _OBJECT, element.cls
        elif element.code == CHARACTER | 1 << 8 and spec.element.length == "assumed":
            form = _OTHER if spec.rank or self.is_written else _TEXT
        elif native := element.native_interface():
            form, accepted = _FUNCTION, (FunctionType, native)
        flags = _OPTIONAL * self.is_optional | _WRITTEN * self.is_written | _MADE * self.is_made
        flags |= _CONTIGUOUS * self.need.is_contiguous | _RETURNED * self.is_returned
        layout = element.code, spec.rank, spec.element.size or 0, element.type
        return form, flags, *layout, accepted, self.prepare, self.finish

    def fit(self, value: Any) -> int:
        if value is MISSING or value is None:
            may_lack = self.is_optional or self.is_mutable or self.is_made
            return EXACT if value is MISSING or may_lack else UNFIT
        need = self.need._replace(is_written=self.is_written and not self.is_mutable)
        if self._is_elemental and is_array(value):
            return max(self.element.fit(value, need._replace(rank=-1)) - 1, UNFIT)
        return self.element.fit(value, need)

    def prepare(self, value: Any, call: CallState) -> Place | None:
        """None asks for an elemental call on arrays."""
        if value is MISSING or (value is None and self.is_mutable):
            place = self._make(call)
            place._kept = call[1]
        elif self._is_elemental and is_array(value):
            return None
        elif elements.is_on_device(value):
            if self.is_mutable or not isinstance(self.element, Number) or not self.spec.rank:
                raise TypeError(f"{self.need.what} cannot take an array that is on a device")
            place = self._borrow(value, self.element, self.need)
        elif self.is_mutable and not self.is_pointer and self.is_written:
            place = self._lend(value)
        else:
            if self.spec.retention or self.is_pointer:
                self.element.keep(value)
            place = self.element.refer(value, self.need)
        if self.is_mutable:
            storage.inherit_bounds(place, value)
            place._attribute = POINTER if self.is_pointer else ALLOCATABLE
            if place._on_return is not None and self.is_written:
                place._on_return = None
                raise ValueError(f"{self.need.what} is a pointer, which cannot have that layout")
            if self.is_pointer and self.is_written:
                place._owner, place._kept = _keeping(place), call[1]
        if self.spec.retention and value is not None:
            self._retain(value, place, call)
        return place

    def _make(self, call: CallState) -> Place:
        """With a null address, for Fortran to allocate."""
        element, spec = self.element, self.spec
        is_scalar = not (spec.rank or self.is_mutable)
        if is_scalar and isinstance(element, Derived) and not self.is_result:
            return element.cls._allocated()
        size = spec.element.size or 0
        if spec.element.length == "assumed":
            texts = [len(v.encode(errors="replace")) for v in call[0] if isinstance(v, str)]
            size = max([_ASSUMED_LENGTH, *texts]) * spec.element.kind
        if is_scalar and spec.element.category < CHARACTER:
            return storage.allocate(size, element.code, element.type, ())
        if is_scalar and spec.element.length != "computed" and not self.is_result:
            place = storage.allocate(size, element.code, element.type, ())
            element.store(place, "", self.need)
            return place
        place = storage.blank(Place)
        place._describe(0, size, element.code, element.type, ((1, 0, size),) * max(spec.rank, 0))
        place._owns = not self.is_pointer
        return place

    def _lend(self, value: Any) -> Place:
        """An allocatable gets the object itself if Python owns that, and otherwise a copy."""
        if not (isinstance(value, Object | Array) and value._owns and self.fit(value) == EXACT):
            return self.element.copy(value, self.need)
        storage.require_live(value)
        place = storage.part(value, value._address, value._dims)
        place._owner, place._owns, value._owns = None, True, False
        place._kept = value._kept
        return place

    def _retain(self, value: Any, place: Place, call: CallState) -> None:
        assert self.spec.retention is not None
        if place._on_return is not None:
            place._on_return()
            place._on_return = None
            raise ValueError(f"{self.need.what} stays the target of a pointer, so cannot be copied")
        if not storage.is_pythons(place) or self.spec.element.category == PROCEDURE:
            return
        position, is_replaced = self.spec.retention
        keeper = None if position is None else call[0][position]
        kept, key = self._kept, (self, None if is_replaced else place._address)
        if isinstance(keeper, Place):
            kept, key = storage.kept_by(keeper), (self, keeper._address if is_replaced else key[1])
        elif position is not None:
            kept = call[1]
        kept[key] = storage.as_target(place)

    def finish(self, value: Any, place: Place) -> Any:
        on_return, place._on_return = place._on_return, None
        if on_return is not None:
            on_return()
        if not self.is_returned and value is not MISSING:
            return MISSING
        if value is MISSING or self.is_mutable:
            place._repin()
        if not place._address:
            return None
        is_same = isinstance(value, Object | Array) and value._address == place._address
        if is_same and (value._dims == place._dims or not self.is_mutable):
            value._owns, place._owns = value._owns or place._owns, False
            return value
        if self.is_pointer:
            if value is MISSING:
                storage.find_owner(place)
            return self.element.view(place)
        return self.element.result(place)


def _keeping(pointer: Place) -> object:
    """What keeps a pointer's present target alive, while the call may point it elsewhere."""
    if not pointer._owns:
        return pointer._owner
    target = storage.recast(pointer, Place)  # a copy that was made for the call
    return [target]


def is_array(value: Any) -> bool:
    return isinstance(value, list | tuple | Array) or (
        not isinstance(value, Place | bytearray) and np.ndim(value) > 0
    )
