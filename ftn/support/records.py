"""`@record` is `@dataclass(slots=True)`, with most of the work put off until the class is used.

    @record
    class Triplet:
        lower: Expr | None
        upper: Expr | None = None

`dataclass` writes and compiles each method as Python source, at import. The compiler has hundreds
of such classes, and a small file needs a few dozen. So `@record` builds only the class with slots,
and gives it a placeholder for each attribute that `dataclass` would generate. The first lookup of
one, such as that of `__init__` in `Triplet(x)`, runs `dataclass` on the class as it was written and
puts the results in place of all the placeholders. From then on nothing here is involved.

`dataclasses.fields` and `replace` work on records, and so does `match`. `super()` without
arguments does not, as with any dataclass that has slots.
"""

from dataclasses import dataclass, field, fields
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")
_GENERATED = ("__init__", "__match_args__", "__dataclass_fields__", "__dataclass_params__")
_COMPARING = ("__eq__", "__hash__")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(cls: type[_Class]) -> type[_Class]:
    """A class whose objects compare and hash by identity."""
    return _with_placeholders(cls, _GENERATED)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(cls: type[_Class]) -> type[_Class]:
    """A class whose objects compare and hash by their fields. mypy lets nothing change those."""
    return _with_placeholders(cls, _GENERATED + _COMPARING)


def _with_placeholders(written: type[_Class], generated: tuple[str, ...]) -> type[_Class]:
    """A copy of the class, since slots can only be given when a class is made."""
    field_names = written.__annotations__
    # A default value would hide the slot of the same name. It stays in `written`, for `dataclass`.
    left_out = {*field_names, "__dict__", "__weakref__"}
    members = {name: value for name, value in vars(written).items() if name not in left_out}
    inherited = {name for base in written.__mro__ for name in vars(base).get("__slots__", ())}
    members["__slots__"] = [name for name in field_names if name not in inherited]
    members["__repr__"] = _brief_repr
    members |= {name: _Placeholder(written, generated) for name in generated}
    return type(written.__name__, written.__bases__, members)


class _Placeholder:
    """A descriptor that stands for one of the `generated` attributes until it is looked up."""

    def __init__(self, written: type, generated: tuple[str, ...]) -> None:
        self._written = written
        self._generated = generated

    def __set_name__(self, copy: type, name: str) -> None:
        self._copy = copy
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        written, by_value = self._written, "__eq__" in self._generated
        written.__doc__ = written.__name__  # or `dataclass` would import `inspect` to write one
        dataclass(repr=False, eq=by_value, unsafe_hash=by_value)(written)
        for name in self._generated:
            setattr(self._copy, name, vars(written)[name])
        return getattr(self._copy if instance is None else instance, self._name)


@recursive_repr()
def _brief_repr(self: Any) -> str:
    """Leaves out the location and the empty fields, which would bury the rest of a tree."""
    values = ((part.name, getattr(self, part.name)) for part in fields(self) if part.name != "loc")
    shown = (f"{name}={value!r}" for name, value in values if value not in (None, []))
    return f"{type(self).__name__}({', '.join(shown)})"
