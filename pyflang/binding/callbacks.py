"""Procedures as values: Python functions that Fortran calls, and procedure pointers.

A callback may keep whatever it is given. So it gets copies of arrays, which are copied back. An
object that Python does not own may be a local variable, so its bits are moved out and back too.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import _native, interface, procedures, storage
from .arguments import Role
from .elements import EXACT, UNFIT, Element, Need, Number
from .interface import DERIVED, PROCEDURE
from .procedures import Procedure
from .storage import Place
from .variables import ADDRESS_CODE, ElementFor, Variable

Function = Callable[..., Any]


class AssumedSize:
    """An array such as `x(*)` in a callback. `x.shaped(n)` gives it, once its size is told."""

    def __init__(self, give: Callable[[int], Any]) -> None:
        self._give: Callable[[int], Any] | None = give

    def shaped(self, last_extent: int) -> Any:
        if self._give is None:
            raise ReferenceError("the callback that was given this array has returned")
        return self._give(int(last_extent))


class _Invocation:
    """One call of a Python function."""

    def __init__(self, handler: "Handler", cells: int) -> None:
        self._handler = handler
        self._cells = _at(cells)
        self._afterwards: list[Callable[[], object]] = []

    def run(self, function: Function) -> None:
        values, setters = [], []
        try:
            for position, (role, element) in enumerate(self._handler.parameters):
                cell = self._cells._get(8 * position, ADDRESS_CODE)
                receive = self._mutable if role.is_mutable else self._data
                value, setter = receive(role, element, cell) if cell else (None, None)
                if not role.is_output:
                    values.append(value)
                if role.is_returned:
                    setters.append((role, setter))
            results = function(*values)
        finally:
            for action in self._afterwards:
                action()
        if not setters and self._handler.writes_arrays and _is_new_array(results, values):
            name = self._handler.name
            raise TypeError(f"the function for {name} must fill its arrays, and return none")
        self._reply(results, setters)

    def _reply(self, results: Any, setters: list[tuple[Role, Any]]) -> None:
        """Either all that a call would return, or only the result and what is INTENT(OUT)."""
        outputs = [(role, setter) for role, setter in setters if role.is_output]
        if not setters or (results is None and not outputs):
            return
        if len(setters) == 1 or not isinstance(results, tuple):
            results = (results,)
        wanted = setters if len(results) == len(setters) else outputs
        if len(results) != len(wanted):
            names = ", ".join(role.spec.name for role, _ in setters)
            raise TypeError(f"the function for {self._handler.name} must return {names}")
        for (_, setter), result in zip(wanted, results, strict=True):
            if setter is not None:
                setter(result)

    def _mutable(self, role: Role, element: Element, cell: int) -> tuple[Any, Any]:
        variable, holder = Variable(role.spec, lambda _: element), _at(cell)
        if role.is_pointer:  # Fortran may hold the new target for any time
            holder._kept = self._handler.targets
        value = None if role.is_output else variable.__get__(holder)
        return value, partial(variable.__set__, holder)

    def _data(self, role: Role, element: Element, cell: int) -> tuple[Any, Any]:
        place = storage.blank(Place)
        if role.spec.element.category == PROCEDURE:
            place._describe(_at(cell)._get(0, ADDRESS_CODE), 0, 0, 0, ())
        else:
            place._read(cell, role.spec.rank, 0)
        if not place._address:
            return None, None
        need = Need(f"'{role.spec.name}' of {self._handler.name}", role.spec.rank)
        setter = partial(element.assign, place, need=need)
        if role.is_output:
            return None, setter
        if place._dims and place._dims[-1][1] < 0:

            def give(last_extent: int) -> Any:
                dims = (*place._dims[:-1], (1, max(last_extent, 0), place._dims[-1][2]))
                return self._lend(role, element, storage.part(place, place._address, dims))

            unsized = AssumedSize(give)
            self._afterwards.append(partial(setattr, unsized, "_give", None))
            return unsized, setter
        return self._lend(role, element, place), setter

    def _lend(self, role: Role, element: Element, place: Place) -> Any:
        is_object = place._code & 0xFF >= DERIVED and role.spec.element.category != PROCEDURE
        is_variable = role.is_written and isinstance(element, Number)
        is_variable &= bool(role.spec.intent) or self._handler.is_subroutine
        if not (place._dims or is_object or is_variable):
            return element.load(place)
        if is_object and place._is_owned:
            place._is_read_only = not role.is_written
            self._keep_targets(place, place)
            return element.view(place)
        copy = storage.bitwise_copy(place)
        if role.is_written:
            self._afterwards.append(partial(_copy_changes, place, copy))
        if is_object:
            self._afterwards.append(partial(_release, copy))
            copy = storage.part(copy, copy._address, copy._dims)
            copy._owner = None
            self._keep_targets(place, copy)
        copy._is_read_only = not role.is_written
        if isinstance(element, Number) and element.dtype is not None and not place._dims:
            return copy._array(element.dtype)
        return element.view(copy)

    def _keep_targets(self, original: Place, lent: Place) -> None:
        """What the function assigns to an object's pointers outlives the call."""
        kept = storage.kept_by(lent)

        def hand_over() -> None:
            for key, target in kept.items():
                offset = key - lent._address if isinstance(key, int) else key
                self._handler.targets[original._address, offset] = target

        self._afterwards.append(hand_over)


def _is_new_array(result: object, arguments: list[object]) -> bool:
    """As from `lambda t, y, slope: -y`, which would have no effect."""
    if isinstance(result, tuple):
        return any(_is_new_array(each, arguments) for each in result)
    arrays = (each for each in arguments if isinstance(each, np.ndarray))
    is_array = isinstance(result, np.ndarray | list)
    return is_array and not any(np.may_share_memory(result, each) for each in arrays)


def _at(address: int) -> Place:
    place = storage.blank(Place)
    place._describe(address, 0, 0, 0, ())
    return place


def _copy_changes(original: Place, copy: Place) -> None:
    """A dummy without INTENT may be a constant, in memory that cannot be written."""
    if original._element_size and storage.bits(original).tobytes("F") != bytes(
        copy._memory(0, storage.bits(copy).nbytes)
    ):
        storage.move(original, copy)


def _release(copy: Place) -> None:
    """What Python still holds of it then counts as deallocated."""
    storage.recast(copy, Place)


class Handler:
    """Turns Python functions into procedures with one interface."""

    def __init__(self, spec: interface.Procedure, trampoline: int, element_for: ElementFor) -> None:
        self.name, self._trampoline = f"'{spec.name}'", trampoline
        self.parameters = [(r, element_for(r.spec.element)) for r in procedures.roles_of(spec)]
        self.is_subroutine = spec.result is None
        self.writes_arrays = any(role.is_written and role.spec.rank for role, _ in self.parameters)
        self.targets: dict[object, object] = {}
        self._is_on_numbers = not self.is_subroutine and all(
            element.is_native
            and not (role.spec.rank or role.is_mutable or role.is_optional)
            and (role.is_result or not role.is_returned)
            for role, element in self.parameters
        )

    def _convert(self, result: object) -> object:
        element, need = self.parameters[0][1], Need(f"the result of {self.name}", 0)
        return element.load(element.copy(result, need))

    def _run(self, function: Function, cells: int) -> None:
        _Invocation(self, cells).run(function)

    @cached_property
    def native_interface(self) -> tuple[object, ...]:
        """As `make_callback` in runtime/python takes it."""
        if self._is_on_numbers:
            codes = tuple(element.code for _, element in self.parameters)
            return self._trampoline, codes, self._convert
        return self._trampoline, None, self._run

    def callback(self, function: Function) -> _native.Callback:
        return _native.Callback(self.native_interface, function)


def _characteristics(spec: interface.Procedure) -> list[object]:
    """What decides how a procedure is called."""
    passing = {"allocatable", "pointer", "value", "assumed-shape", "assumed-rank", "result"}
    found: list[object] = [spec.is_bind_c]
    for entity in procedures.entities_of(spec):
        element = entity.element
        is_ranked = bool(entity.attributes & passing)
        rank = entity.rank if is_ranked else entity.rank > 0
        sizing = (entity.bounds, element.size) if "result" in entity.attributes else None
        type = element.category, element.kind, element.derived, element.polymorphic
        found.append((type, rank, sizing, entity.attributes & passing))
    return found


class ProcedureElement(Element):
    def __init__(
        self,
        spec: interface.Element,
        addresses: Sequence[int],
        element_for: ElementFor,
        procedure_for: Callable[[interface.Procedure], Procedure],
    ) -> None:
        super().__init__(spec)
        self._addresses, self._element_for, self._procedure_for = (
            addresses,
            element_for,
            procedure_for,
        )
        self._kept: dict[object, _native.Callback] = {}  # those that Fortran may call at any time

    @cached_property
    def _handler(self) -> Handler:
        assert self.spec.signature is not None
        indirect, trampoline = self.spec.signature
        spec = indirect._replace(dummies=indirect.dummies[:-1])
        return Handler(spec, self._addresses[trampoline], self._element_for)

    def native_interface(self) -> tuple[object, ...] | None:
        return self.spec.signature and self._handler.native_interface

    @staticmethod
    def _key(function: Any) -> object:
        """Each access to a method makes a new object."""
        is_method = hasattr(function, "__func__") and hasattr(function, "__self__")
        return (id(function.__self__), id(function.__func__)) if is_method else id(function)

    def keep(self, function: Function) -> None:
        key = self._key(function)
        is_python = callable(function) and not isinstance(function, _Pointee)
        is_python &= _fortran_procedure(function) is None
        if is_python and key not in self._kept and self.spec.signature:
            self._kept[key] = self._handler.callback(function)

    def refer(self, value: Any, need: Need) -> Place:
        signature, owner = self.spec.signature, None
        if not callable(value):
            self.refuse(value, need)
        if (procedure := _fortran_procedure(value)) is not None:
            address = procedure.address or 0
            if signature and _characteristics(procedure.spec) != _characteristics(
                signature.indirect._replace(dummies=signature.indirect.dummies[:-1])
            ):
                raise TypeError(
                    f"{procedure.spec.name}() does not have the interface of {need.what}"
                )
        elif isinstance(value, _Pointee):
            address = value.address
        elif signature is None:
            raise TypeError(f"{need.what} has no interface, and no call in the sources shows one")
        else:
            owner = self._kept.get(self._key(value)) or self._handler.callback(value)
            address = owner.address
        place = storage.blank(Place, owner)
        place._describe(address, 0, 0, 0, ())
        return place

    def load(self, place: Place) -> Any:
        signature = self.spec.signature
        return _Pointee(place._address, signature and self._procedure_for(signature.indirect))

    def fit(self, value: Any, need: Need) -> int:
        return EXACT if callable(value) else UNFIT


def _fortran_procedure(function: object) -> Procedure | None:
    found = procedures.PROCEDURES.get(function) if type(function) is type(len) else None
    return found if found and found.address else None


class _Pointee:
    """The target of a procedure pointer."""

    def __init__(self, address: int, indirect: Procedure | None) -> None:
        self.address, self._indirect = address, indirect

    def __call__(self, /, *given: Any, **named: Any) -> Any:
        if self._indirect is None:
            raise TypeError("a procedure without an explicit interface cannot be called")
        callee = self._indirect.spec.dummies[-1].name
        return self._indirect.function(*given, **named, **{callee: self})
