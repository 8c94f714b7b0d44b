"""IR as bytes, for the link step. Unlike the printed form it keeps source positions, and is quick.

Reading makes only the IR's own objects and runs no code, whoever wrote the bytes.
"""

import io
import pickle
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ftn.ir import types
from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, TRUE
from ftn.ir.core import NULL, Address, Const, Label, Op, Region, Value
from ftn.ir.dialects import dialect_of
from ftn.support.source import Location, SourceFile

_SHARED: tuple[Value, ...] = (NULL, TRUE, FALSE)  # passes know these by identity


def _shared(number: int) -> Value:
    return _SHARED[number]


def _type(name: str, *members: types.Type) -> types.Type:
    return types.BY_NAME.get(name) or types.tuple_of(*members)


def _blank(name: str, class_name: str) -> Op:
    """A dialect may be loaded on first use, so it is asked for the class rather than searched."""
    op: Op = object.__new__(getattr(dialect_of(name), class_name))
    if not isinstance(op, Op):
        raise pickle.UnpicklingError(f"{class_name} is no operation")
    return op


def _file(number: int) -> SourceFile:
    raise AssertionError("`load` stands in for this")


_MAKERS: tuple[Callable[..., object], ...] = (
    *(Value, Const, Label, Region, AliasClass, Origin, Location, Fraction),
    *(_shared, _type, _blank),
)


class _Writer(pickle.Pickler):
    files: dict[SourceFile, int]

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, Op):
            slots = {name: getattr(item, name) for name in Op.__slots__ if name != "__dict__"}
            return _blank, (item.name, type(item).__name__), (item.attrs, slots)
        if isinstance(item, Const):
            if item in _SHARED:
                return _shared, (_SHARED.index(item),)
            return Const, (item.type, item.value)
        if isinstance(item, Address):
            return Address, (item.symbol,)
        if isinstance(item, Origin):
            return Origin, (item.value,)
        if isinstance(item, types.Type):
            return _type, (item.name, *item.members)
        if isinstance(item, SourceFile):
            return _file, (self.files.setdefault(item, len(self.files)),)
        return NotImplemented


class Reader(pickle.Unpickler):
    """Calls nothing but the `makers`, which are listed by name."""

    def __init__(self, content: bytes, makers: Mapping[str, Callable[..., object]]) -> None:
        super().__init__(io.BytesIO(content))
        self._makers = makers

    def find_class(self, module: str, name: str) -> Any:
        if name not in self._makers:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of the IR")
        return self._makers[name]


def dump(op: Op, files: dict[SourceFile, int]) -> bytes:
    """Source files are written as numbers. `files` gains those that it lacks."""
    stream = io.BytesIO()
    writer = _Writer(stream, pickle.HIGHEST_PROTOCOL)
    writer.files = files
    writer.dump(op)
    return stream.getvalue()


def load(content: bytes, files: Sequence[SourceFile], renamed: Mapping[str, str]) -> Op:
    """Uses of the symbols in `renamed` take their new names."""
    makers: dict[str, Callable[..., object]] = {
        **{maker.__name__: maker for maker in _MAKERS},
        "_file": files.__getitem__,
        "Address": lambda symbol: Address(renamed.get(symbol, symbol)),
    }
    op: Op = Reader(content, makers).load()
    return op
