"""The decorator for the classes of both trees."""

from copy import copy
from dataclasses import dataclass, field, fields, make_dataclass
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@recursive_repr()
def _show(self: Any) -> str:
    values = ((part.name, getattr(self, part.name)) for part in fields(self) if part.name != "loc")
    shown = (f"{name}={value!r}" for name, value in values if value not in (None, []))
    return f"{type(self).__name__}({', '.join(shown)})"


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[_Class]) -> type[_Class]:
    """A slotted dataclass that compares and hashes by identity.

    Generating the methods of some two hundred such classes would take a fifth of a small file's
    time, so they share one `__repr__`, and each gets its `__init__` when first used.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would work one out, slowly
    made: Any = dataclass(slots=True, eq=False, repr=False, init=False)(cls)

    def first_use(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        parts = [(part.name, part.type, copy(part)) for part in fields(made)]
        twin = make_dataclass(
            made.__name__, parts, namespace={"__doc__": made.__doc__}, eq=False, repr=False
        )
        made.__init__ = vars(twin)["__init__"]
        made.__init__(self, *arguments, **keywords)

    made.__init__, made.__repr__ = first_use, _show
    return made  # type: ignore[no-any-return]
