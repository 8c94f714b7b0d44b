"""Slotted dataclasses that cost next to nothing until they are used.

The compiler has some three hundred, and a small file needs a few dozen. Generating the methods of
them all would take a third of its time.
"""

from dataclasses import MISSING, dataclass, field, fields
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")
_GENERATED = ("__init__", "__match_args__", "__dataclass_fields__", "__dataclass_params__")
_COMPARING = ("__eq__", "__hash__")


@recursive_repr()
def _show(self: Any) -> str:
    values = ((part.name, getattr(self, part.name)) for part in fields(self) if part.name != "loc")
    shown = (f"{name}={value!r}" for name, value in values if value not in (None, []))
    return f"{type(self).__name__}({', '.join(shown)})"


def _initializer(cls: Any) -> Any:
    """As `dataclass` would write it, less the annotations, which double the time to compile it."""
    names: dict[str, Any] = {"MISSING": MISSING}
    parameters: list[list[str]] = [["self"], []]
    body = ["pass"]
    for part in fields(cls):
        name = value = part.name
        if part.default_factory is not MISSING:
            names[f"_{name}"], default = part.default_factory, "=MISSING"
            value = f"_{name}() if {name} is MISSING else {name}"
        else:
            names[f"_{name}"], default = part.default, f"=_{name}" * (part.default is not MISSING)
        parameters[part.kw_only is True].append(name + default)
        body.append(f"self.{name} = {value}")
    positional, keywords = (", ".join(each) for each in parameters)
    exec(
        f"def __init__({positional}{', *, ' * bool(keywords)}{keywords}): {'; '.join(body)}", names
    )
    return names["__init__"]


class _OnFirstUse:
    """Stands for an attribute that `dataclass` generates from the class as it was written."""

    def __init__(self, written: type, generated: tuple[str, ...]) -> None:
        self._written, self._generated = written, generated

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type) -> Any:
        written, by_value = self._written, "__eq__" in self._generated
        written.__doc__ = written.__name__  # or dataclass would work one out, slowly
        dataclass(init=False, repr=False, eq=by_value, unsafe_hash=by_value)(written)
        written.__init__ = _initializer(written)  # type: ignore[misc]
        for name in self._generated:
            setattr(self._owner, name, vars(written)[name])
        return getattr(self._owner if instance is None else instance, self._name)


def _slotted(written: type, generated: tuple[str, ...]) -> Any:
    own = written.__annotations__
    dropped = {*own, "__dict__", "__weakref__"}
    members = {name: value for name, value in vars(written).items() if name not in dropped}
    inherited = {name for base in written.__mro__ for name in vars(base).get("__slots__", ())}
    members |= {name: _OnFirstUse(written, generated) for name in generated}
    members |= {"__slots__": [name for name in own if name not in inherited], "__repr__": _show}
    return type(written.__name__, written.__bases__, members)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(cls: type[_Class]) -> type[_Class]:
    """It compares and hashes by identity."""
    return _slotted(cls, _GENERATED)  # type: ignore[no-any-return]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(cls: type[_Class]) -> type[_Class]:
    """It compares and hashes by its fields, which the type checker lets nothing change."""
    return _slotted(cls, _GENERATED + _COMPARING)  # type: ignore[no-any-return]
