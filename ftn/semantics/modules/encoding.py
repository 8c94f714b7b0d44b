"""The typed tree as JSON and back, by reflection over its dataclasses.

Symbols and scopes have identity, so they are records that others refer to; everything else is
written where it stands. What JSON lacks is an object with one key that says what it is.
"""

import dataclasses
import importlib
import math
import struct
from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any

from ftn.semantics import tree
from ftn.support.source import Location

Record = tree.Symbol | tree.Scope
_PACKAGES = ("ftn.semantics.", "ftn.parser.")
_LOOKUP_STATE = ("names", "uses", "pending", "found", "imports", "implicit", "access")

# What only the file that defines a thing needs to know of it.
_OMITTED = {
    tree.Procedure: {"body", "internals", "entries", "host", "summary"},
    tree.Variable: {"data"},
    tree.Scope: {"variables", "commons", "directives", *_LOOKUP_STATE},
}


@cache
def _fields(cls: type) -> list[dataclasses.Field[Any]]:
    omitted = _OMITTED.get(cls, ())
    return [f for f in dataclasses.fields(cls) if f.name != "loc" and f.name not in omitted]


def _class_name(cls: type) -> str:
    is_tree_class = getattr(tree, cls.__name__, None) is cls
    return cls.__name__ if is_tree_class else f"{cls.__module__}.{cls.__name__}"


@cache
def _class_named(name: str) -> Any:
    """Only the compiler's own data classes: a file cannot name anything that would run."""
    package, _, base = name.rpartition(".")
    if package and not package.startswith(_PACKAGES):
        raise ValueError(name)
    cls = getattr(importlib.import_module(package) if package else tree, base)
    if not (dataclasses.is_dataclass(cls) or issubclass(cls, Enum)):
        raise ValueError(name)
    return cls


class Encoder:
    def __init__(self, refer: Callable[[Record], Any]) -> None:
        self._refer = refer

    def fields(self, instance: Any) -> dict[str, Any]:
        encoded = {"@": _class_name(instance.__class__)}
        for field in _fields(instance.__class__):
            value = getattr(instance, field.name)
            is_empty = field.default_factory in (list, dict, set) and not value
            if value is not field.default and not is_empty:
                encoded[field.name] = self.value(value)
        return encoded

    def value(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return {"enum": [_class_name(value.__class__), value.name]}
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"bits": struct.pack("<d", value).hex()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, Record):
            return {"ref": self._refer(value)}
        if isinstance(value, Location):
            return {"location": None}
        if isinstance(value, tuple):
            return {"tuple": [self.value(item) for item in value]}
        if isinstance(value, set | frozenset):
            return {"set": [self.value(item) for item in sorted(value, key=_sort_key)]}
        if isinstance(value, dict):
            return {"dict": [[self.value(k), self.value(v)] for k, v in value.items()]}
        if isinstance(value, Fraction):
            return {"fraction": [hex(value.numerator), hex(value.denominator)]}
        return self.fields(value)


def _sort_key(value: object) -> str:
    return value.name if isinstance(value, Record) else str(value)


class Decoder:
    """Files hold no positions, which every edit would change: all that is read is at `loc`."""

    def __init__(self, follow: Callable[[Any], Record], loc: Location) -> None:
        self._loc = loc
        self._tagged: dict[str, Callable[[Any], Any]] = {
            "ref": follow,
            "enum": lambda pair: _class_named(pair[0])[pair[1]],
            "bits": lambda text: struct.unpack("<d", bytes.fromhex(text))[0],
            "location": lambda _: loc,
            "tuple": lambda items: tuple(self.value(items)),
            "set": lambda items: set(self.value(items)),
            "dict": lambda pairs: dict(self.value(pairs)),
            "fraction": lambda pair: Fraction(int(pair[0], 16), int(pair[1], 16)),
        }

    @staticmethod
    def blank(encoded: dict[str, Any]) -> Any:
        """An instance to `fill`, which what it contains may already refer to."""
        return object.__new__(_class_named(encoded["@"]))

    def fill(self, instance: Any, encoded: dict[str, Any]) -> Any:
        values = {name: self.value(value) for name, value in encoded.items() if name != "@"}
        if "loc" in instance.__dataclass_fields__:
            values["loc"] = self._loc
        instance.__init__(**values)
        return instance

    def value(self, encoded: Any) -> Any:
        if encoded.__class__ is list:
            return [self.value(item) for item in encoded]
        if encoded.__class__ is not dict:
            return encoded
        if "@" in encoded:
            return self.fill(self.blank(encoded), encoded)
        ((tag, content),) = encoded.items()
        return self._tagged[tag](content)
