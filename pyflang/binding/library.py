"""A loaded library, and its modules."""

import atexit
import codecs
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from . import _native, classes, elements, errors, interface, procedures, storage
from .callbacks import Handler, ProcedureElement
from .derived import Derived, Types, Unlimited, deep_copy
from .elements import Element, Need, Number
from .interface import ANY, DERIVED, PROCEDURE
from .procedures import Procedure, python_name
from .storage import MISSING, Place
from .variables import ADDRESS_CODE, Variable

_STREAMS = {1: "stdout", 2: "stderr"}
_decoders = {number: codecs.getincrementaldecoder("utf-8")("replace") for number in _STREAMS}


def _write(descriptor: int, content: bytes) -> bool:
    """Fortran's output goes through Python's streams, so it keeps its order and shows in a cell."""
    stream = getattr(sys, _STREAMS.get(descriptor, ""), None)
    if stream is None:
        return False
    if stream in (sys.__stdout__, sys.__stderr__):
        stream.flush()
        return False
    stream.write(_decoders[descriptor].decode(content))
    return True


_native.start(MISSING, errors.from_failure, _write)
atexit.register(_native.stop)


class Library:
    """One copy of a shared library in memory, which stays there. `bases` are those that it uses."""

    def __init__(
        self, path: str, spec: interface.Interface, bases: Sequence["Library"] = ()
    ) -> None:
        self.spec = spec
        self._fill_table = _native.open_library(os.fsencode(path), spec.table)
        self.addresses = self.table()
        self.types = Types()
        self.element_for = cache(self._element_for)
        self._procedures: dict[int, Procedure] = {}
        self._externals: dict[int, object] = {}
        for base in bases:
            self.types.by_key |= base.types.by_key
        for code, record in spec.intrinsic_types.items():
            element = elements.intrinsic(elements.spec_for_code(code), self.addresses[record])
            self.types.intrinsic[code] = element
        for key, derived in spec.types.items():
            if key not in self.types.by_key:
                classes.make_class(
                    key, derived, self.types, self.addresses, self.element_for, self.procedure_for
                )
        for operator in spec.operators:
            for specific in operator.specifics:
                for key in {dummy.element.derived for dummy in specific.dummies} - {""}:
                    cls = self.types.by_key[key]
                    classes.add_operator(cls, operator.name, self.procedure_for(specific))
        self.root = make_module(spec.root, self)

    def table(self) -> list[int]:
        """It is the calling thread that a THREADPRIVATE variable's address is for."""
        table = np.zeros(self.spec.exports + 1, np.int64)
        _native.run(self._fill_table, _native.address_of(table))
        addresses: list[int] = table.tolist()
        return addresses

    def _element_for(self, spec: interface.Element) -> Element:
        if spec.category == DERIVED:
            return Derived(spec, self.types)
        if spec.category == ANY:
            return Unlimited(spec, self.types)
        if spec.category == PROCEDURE:
            return ProcedureElement(spec, self.addresses, self.element_for, self.procedure_for)
        return elements.intrinsic(spec)

    def procedure_for(self, spec: interface.Procedure, module: str = "") -> Procedure:
        if id(spec) not in self._procedures:
            made = Procedure(spec, self.addresses, self.element_for, self._borrow, module)
            self._procedures[id(spec)] = made
        return self._procedures[id(spec)]

    def _borrow(self, value: Any, element: Number, need: Need) -> Place:
        from . import devices  # it needs ctypes

        loans = self.spec.loans
        functions = loans and (self.addresses[loans[0]], self.addresses[loans[1]])
        return devices.borrow(functions, value, element, need)

    def define_external(self, spec: interface.External, function: Callable[..., Any]) -> None:
        indirect, export = spec.signature
        if not callable(function):
            raise TypeError(f"'{indirect.name}' must be a function")
        procedure = indirect._replace(dummies=indirect.dummies[:-1])
        callback = Handler(procedure, 0, self.element_for).callback(function)
        self._externals[id(callback)] = callback  # an earlier one may still be running
        _static(self.addresses[export])._set(0, ADDRESS_CODE, callback.handler)


def _static(address: int, is_read_only: bool = False) -> Place:
    place = storage.blank(Place)
    place._describe(address, 0, 0, 0, ())
    place._is_read_only = is_read_only
    return place


def _snapshot(variable: Variable, holder: Place) -> Any:
    """A read-only copy, for storage that ends with its thread."""
    copy = storage.bitwise_copy(variable.locate(holder))
    if variable.element.code == DERIVED:
        copy._duplicate()
    copy._is_read_only = True
    return variable.element.view(copy)


def _variable_property(spec: interface.Entity, library: Library) -> property:
    variable = Variable(spec, library.element_for)
    is_constant = "parameter" in spec.attributes
    is_in_thread = "threadprivate" in spec.attributes and not variable.is_mutable
    is_read_only = is_constant or "protected" in spec.attributes

    @cache
    def holder_at(address: int) -> Place:
        return _static(address, is_read_only)

    def holder() -> Place:
        table = library.table() if "threadprivate" in spec.attributes else library.addresses
        return holder_at(table[spec.place])

    def get(_: object) -> Any:
        if is_in_thread and threading.current_thread() is not threading.main_thread():
            return _snapshot(variable, holder())
        value = variable.__get__(holder())
        if is_constant and spec.element.category == DERIVED and not spec.rank:
            return variable.element.view(deep_copy(value))
        return value

    return property(get, lambda _, value: variable.__set__(holder(), value), doc=variable.__doc__)


class Module(ModuleType):
    """A Fortran module, a common block, or a whole library. Names may be written in any case."""

    _members: dict[str, interface.Member]
    _library: Library

    def _key(self, name: str) -> str:
        key = name.lower()
        if key not in self._members:
            members = self._members
            key = next((each for each in members if python_name(each, members) == key), "")
        if not key:
            raise AttributeError(f"Fortran's '{self.__name__}' has no public '{name}'")
        return key

    def _find(self, name: str) -> Any:
        """The module's `__getattr__`. One in the class would slow down every other access."""
        key = self._key(name)
        if key != name:
            return getattr(self, key)
        library, value = self._library, object()
        match member := self._members[key]:
            case interface.Namespace():
                value = make_module(member, library)
            case interface.TypeName():
                value = library.types.by_key[member.key]
            case interface.Procedure():
                value = library.procedure_for(member, self.__name__).function
            case interface.Generic():
                specifics = [library.procedure_for(each) for each in member.specifics]
                value = procedures.generic(member, specifics, self.__name__)
            case _:
                raise AttributeError(f"'{name}' has no value")
        return vars(self).setdefault(key, value)

    def __setattr__(self, name: str, value: Any) -> None:
        key = name if name.startswith("__") else self._key(name)
        member = self._members.get(key)
        if isinstance(member, interface.External):
            self._library.define_external(member, value)
        elif member is not None and not isinstance(member, interface.Entity):
            raise AttributeError(f"'{name}' is not a variable")
        super().__setattr__(key, value)

    def __dir__(self) -> list[str]:
        names = (python_name(name, self._members) for name in self._members)
        return [name for name in names if name.isidentifier()]

    def __repr__(self) -> str:
        return f"<Fortran '{self.__name__}': {', '.join(dir(self))}>"


def make_module(spec: interface.Namespace, library: Library) -> Module:
    variables = {n: each for n, each in spec.members.items() if isinstance(each, interface.Entity)}
    members: dict[str, object] = {n: _variable_property(v, library) for n, v in variables.items()}
    members |= {"_members": spec.members, "_library": library}
    lines = [f"{v.declaration}{'  ! ' * bool(v.doc)}{v.doc}" for v in variables.values()]
    modules = [name for name, each in spec.members.items() if isinstance(each, interface.Namespace)]
    lines += [f"Modules and common blocks: {', '.join(modules)}"] if modules else []
    doc = "\n".join([spec.doc, "", *lines]).strip()
    module: Module = type("Module", (Module,), members)(spec.name, doc)
    vars(module)["__getattr__"] = module._find
    unset = (interface.Entity, interface.External)
    vars(module)["__all__"] = [n for n in dir(module) if not isinstance(spec.members.get(n), unset)]
    return module
