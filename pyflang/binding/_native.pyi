"""The extension module that runtime/python makes. An `int` that is not a count is an address."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Data:
    """A descriptor. What it describes is pinned: a DEALLOCATE frees it only once this is gone."""

    _address: int
    _element_size: int
    _code: int  # category | kind << 8
    _type: int  # the record of the dynamic type
    _dims: tuple[tuple[int, int, int], ...]  # lower bounds, extents and strides
    _attribute: int
    _owns: bool  # it frees the storage in the end, though it finalizes nothing
    _is_read_only: bool
    _is_owned: bool  # by this or by some other `Data`
    _is_released: bool  # Fortran has deallocated it

    def _describe(
        self,
        address: int,
        element_size: int,
        code: int,
        type: int,
        dims: tuple[tuple[int, int, int], ...],
        is_foreign: bool = False,
        /,
    ) -> None: ...
    def _allocate(self, size: int, /) -> None: ...
    def _read(self, descriptor: int, rank: int, type: int, /) -> None:
        """A negative rank, and a type of zero, are read from the descriptor too."""

    def _repin(self) -> None: ...
    def _descriptor(self) -> bytes: ...
    def _array(self, dtype: np.dtype[Any], /) -> NDArray[Any]: ...
    def _get(self, offset: int, code: int, /) -> Any: ...
    def _set(self, offset: int, code: int, value: object, /) -> bool:
        """False for a value that needs converting."""

    def _memory(self, offset: int, size: int, /) -> memoryview: ...
    def _initialize(self) -> None: ...
    def _duplicate(self) -> None: ...
    def _destroy(self) -> None: ...

class Call:
    def __init__(
        self,
        name: str,
        doc: str,
        entry: int,
        brief_limit: int,
        parameters: tuple[tuple[object, ...], ...],
        positions: tuple[int, ...],
        keywords: dict[str, int],
        bind: Callable[..., list[Any]],
        broadcast: Callable[..., object],
        /,
    ) -> None: ...
    def function(self, module: str, /) -> Callable[..., Any]: ...

class Callback:
    address: int
    handler: int

    def __new__(
        cls, interface: tuple[object, ...], function: Callable[..., object], /
    ) -> Callback: ...

def start(
    missing: object,
    make_exception: Callable[[int, bytes, bytes, int | None], BaseException],
    write: Callable[[int, bytes], bool],
    /,
) -> None: ...
def stop() -> None: ...
def open_library(path: bytes, symbol: str, /) -> int: ...
def run(function: int, argument: int, /) -> None: ...
def call_for_each(entry: int, vectors: tuple[Data | None, ...], count: int, /) -> None: ...
def parent_type(type: int, /) -> int: ...
def address_of(array: NDArray[Any], /) -> int: ...
