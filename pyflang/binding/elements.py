"""How values of each kind of Fortran type meet Python's. This has the intrinsic types."""

from collections.abc import Iterator
from math import prod
from numbers import Complex, Integral, Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import interface, storage
from .interface import CHARACTER, COMPLEX, INTEGER, LOGICAL, REAL
from .storage import Place

# How well a value suits a dummy, for choosing among the specifics of a generic.
UNFIT, CONVERTED, SAME_CATEGORY, NATURAL, EXACT = 0, 10, 100, 110, 120

_DLPACK_CPU = 1
_DTYPES = {
    INTEGER: {1: "i1", 2: "i2", 4: "i4", 8: "i8"},
    LOGICAL: {1: "i1", 2: "i2", 4: "i4", 8: "i8"},
    REAL: {4: "f4", 8: "f8", 10: "g"},
    COMPLEX: {4: "c8", 8: "c16", 10: "G"},
}
# The kinds of dtype that convert to each category. The first is its own.
_SOURCES = {INTEGER: "iu", LOGICAL: "biu", REAL: "fiu", COMPLEX: "cfiu"}


class Need(NamedTuple):
    """What a dummy or a variable asks of a value."""

    what: str  # its name, for messages
    rank: int
    is_written: bool = False
    is_contiguous: bool = False


def describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} array of shape {value.shape}"
    return repr(value) if isinstance(value, Array) or value is None else type(value).__name__


def check_rank(shape: tuple[int, ...], need: Need) -> None:
    if need.rank not in (-1, len(shape)):
        raise TypeError(
            f"{need.what} must have rank {need.rank}, but has rank {len(shape)} {shape}"
        )


def is_on_device(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] != _DLPACK_CPU


def existing_array(value: Any) -> NDArray[Any] | None:
    """The value's own memory, if it has any that could be written."""
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    try:
        return None if isinstance(value, np.generic | bytes) else np.asarray(memoryview(value))
    except TypeError:
        return None


class Element:
    """By default an array is handled one element at a time."""

    dtype: np.dtype[Any] | None = None  # if NumPy can view arrays of it
    is_native = False  # the extension module converts its scalars

    def __init__(self, spec: interface.Element, record: int = 0) -> None:
        self.spec, self.type = spec, record
        self.code = spec.category | spec.kind << 8

    def refuse(self, value: object, need: Need) -> NoReturn:
        array = f" of rank {need.rank}" if need.rank > 0 else ""
        dtype = f" ({self.dtype})" if array and self.dtype else ""
        wanted = f"{self.spec.spelling}{dtype}{array}"
        why = " may be written, so it" * (need.is_written and need.rank != 0)
        raise TypeError(f"{need.what}{why} must be {wanted}, not {describe(value)}")

    def load(self, place: Place) -> Any:
        """Of a scalar."""
        raise NotImplementedError

    def store(self, place: Place, value: Any, need: Need) -> None:
        """To a scalar."""
        raise NotImplementedError

    def fit(self, value: Any, need: Need) -> int:
        raise NotImplementedError

    def view(self, place: Place) -> Any:
        """A scalar's value, or something through which an array is read and written."""
        if not place._dims:
            return self.load(place)
        array = storage.recast(place, Array)
        array._element = self
        return array

    def result(self, place: Place) -> Any:
        """The same for data that nothing else refers to."""
        return np.asarray(self.view(place)) if place._dims else self.load(place)

    def keep(self, value: Any) -> None:
        """Before `refer`, if a pointer may hold what that gives for any time."""

    def native_interface(self) -> tuple[object, ...] | None:
        """Of a procedure: what the extension module needs to make one of a Python function."""
        return None

    def size_for(self, items: NDArray[np.object_], need: Need) -> int:
        return self.spec.size or 0

    def copy(self, value: Any, need: Need) -> Place:
        """New contiguous storage with the value."""
        items = np.asarray(value, dtype=object)
        check_rank(items.shape, need)
        place = storage.allocate(self.size_for(items, need), self.code, self.type, items.shape)
        for item, element in zip(items.ravel("F"), elements_of(place), strict=True):
            self.store(element, item, need)
        return place

    def assign(self, place: Place, value: Any, need: Need) -> None:
        """A scalar is broadcast."""
        if not place._dims:
            return self.store(place, value, need)
        items = _conforming(np.asarray(value, dtype=object), place, need)
        for item, element in zip(items.ravel("F"), elements_of(place), strict=True):
            self.store(element, item, need)

    def refer(self, value: Any, need: Need) -> Place:
        """What to pass: the value's own memory where that will do."""
        is_own = isinstance(value, Array) and value._code == self.code
        if is_own and self.spec.size in (None, value._element_size):
            return section(value, need)
        if need.is_written and need.rank > 0:
            self.refuse(value, need)
        return self.copy(value, need)


def _conforming(items: NDArray[Any], place: Place, need: Need) -> NDArray[Any]:
    shape = storage.shape_of(place)
    if items.shape not in ((), shape):
        raise ValueError(f"{need.what} has shape {shape}, but the value has shape {items.shape}")
    return np.broadcast_to(items, shape)


def elements_of(array: Place) -> Iterator[Place]:
    """In array element order."""
    dims = array._dims[::-1]
    for index in np.ndindex(*(extent for _, extent, _ in dims)):
        offset = sum(i * stride for i, (_, _, stride) in zip(index, dims, strict=True))
        yield storage.part(array, array._address + offset)


def section(array: Place, need: Need) -> Place:
    """Fortran's own data as an argument, copied in and out if it must be contiguous."""
    check_rank(storage.shape_of(array), need)
    storage.require_live(array)
    if need.is_written:
        storage.require_writable(array, need.what)
    if not need.is_contiguous or storage.is_contiguous(array):
        return storage.part(array, array._address, tuple((1, n, s) for _, n, s in array._dims))
    packed = storage.bitwise_copy(array)
    if need.is_written:
        packed._on_return = _copy_out(array, packed)
    return packed


def _copy_out(array: Place, packed: Place) -> Any:
    return lambda: storage.move(array, packed)


class Array(Place):
    """A Fortran array that NumPy has no dtype for. Subscripts count from zero."""

    __slots__ = ("_element",)
    _element: Element

    @property
    def shape(self) -> tuple[int, ...]:
        return storage.shape_of(self)

    @property
    def ndim(self) -> int:
        return len(self._dims)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def _select(self, key: Any) -> Place:
        storage.require_live(self)
        keys = list(key) if isinstance(key, tuple) else [key]
        if ... in keys:
            keys[keys.index(...) : keys.index(...) + 1] = [slice(None)] * (
                self.ndim - len(keys) + 1
            )
        if len(keys) > self.ndim:
            raise IndexError(f"{len(keys)} subscripts for an array of rank {self.ndim}")
        keys += [slice(None)] * (self.ndim - len(keys))
        address, dims = self._address, []
        for subscript, (_, extent, stride) in zip(keys, self._dims, strict=True):
            chosen = range(extent)[subscript]
            if isinstance(chosen, int):
                address += chosen * stride
            else:
                address += chosen.start * stride if chosen else 0
                dims.append((1, len(chosen), stride * (chosen.step if len(chosen) > 1 else 1)))
        return storage.part(self, address, tuple(dims))

    def __getitem__(self, key: Any) -> Any:
        return self._element.view(self._select(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        storage.require_writable(self, "the array")
        self._element.assign(self._select(key), value, Need("the element", 0))

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __copy__(self) -> Any:
        return self._element.view(self._element.copy(self, Need("the array", -1)))

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()

    def tolist(self) -> list[Any]:
        return [item.tolist() if self.ndim > 1 else item for item in self]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy can only copy this array")
        natural = str if self._code & 0xFF == CHARACTER else object
        return np.array(self.tolist(), dtype or natural).reshape(self.shape)

    def __repr__(self) -> str:
        return f"<{self._element.spec.spelling} array of shape {self.shape}>"


class Number(Element):
    """A numeric or logical type that NumPy has."""

    def __init__(self, spec: interface.Element, record: int = 0) -> None:
        super().__init__(spec, record)
        self.stored = np.dtype(_DTYPES[spec.category][spec.kind])
        self.dtype = np.dtype(bool) if spec.category == LOGICAL else self.stored
        self.is_native = spec.kind <= 8
        self.is_wide_logical = spec.category == LOGICAL and spec.kind > 1

    def load(self, place: Place) -> Any:
        return place._get(0, self.code) if self.is_native else place._array(self.stored)[()]

    def converted(self, value: Any, need: Need) -> NDArray[Any]:
        """To the stored type, refusing what would change more than by rounding."""
        if is_on_device(value):
            raise TypeError(f"{need.what} cannot take an array that is on a device")
        array = np.asarray(value)
        category = self.spec.category
        if array.dtype == object and all(isinstance(item, Real) for item in array.flat):
            if category == INTEGER and all(isinstance(item, Integral) for item in array.flat):
                raise OverflowError(f"{need.what} is out of the range of {self.spec.spelling}")
            array = array.astype(np.longdouble)
        if array.size and array.dtype.kind not in _SOURCES[category]:
            self.refuse(value, need)
        if category == LOGICAL:
            array = np.asarray(array != 0)
        elif category == INTEGER and array.size and not np.can_cast(array.dtype, self.stored):
            limits = np.iinfo(self.stored)
            if int(array.min()) < limits.min or int(array.max()) > limits.max:
                raise OverflowError(f"{need.what} is out of the range of {self.spec.spelling}")
        return array.astype(self.stored, copy=False)

    def store(self, place: Place, value: Any, need: Need) -> None:
        if not (self.is_native and place._set(0, self.code, value)):
            self.assign(place, value, need)

    def assign(self, place: Place, value: Any, need: Need) -> None:
        place._array(self.stored)[...] = _conforming(self.converted(value, need), place, need)

    def view(self, place: Place) -> Any:
        if not place._dims:
            return self.load(place)
        if self.is_wide_logical and not place._is_read_only:
            # The view is of each element's first byte, so the others must be zero.
            words = place._array(self.stored)
            if (words >> 1).any():
                words[...] = words != 0
        assert self.dtype is not None
        return place._array(self.dtype)

    def result(self, place: Place) -> Any:
        has_usual_bounds = all(lower == 1 for lower, _, _ in place._dims)
        if place._dims and self.is_wide_logical and has_usual_bounds:
            return place._array(self.stored) != 0
        return self.view(place)

    def copy(self, value: Any, need: Need) -> Place:
        array = self.converted(value, need)
        check_rank(array.shape, need)
        place = storage.allocate(self.stored.itemsize, self.code, self.type, array.shape)
        place._array(self.stored)[...] = array
        return place

    def refer(self, value: Any, need: Need) -> Place:
        array = existing_array(value)
        if need.is_written and (array is not None or need.rank > 0 or np.ndim(value)):
            if array is None or array.dtype not in (self.dtype, self.stored):
                self.refuse(value, need)
            if not array.flags.writeable:
                raise ValueError(f"{need.what} may be written, but the array is read-only")
        if array is None:
            return self.copy(value, need)
        check_rank(array.shape, need)
        is_laid_out = array.flags.aligned and (array.flags.f_contiguous or not need.is_contiguous)
        is_stored = array.dtype in (self.stored, self.dtype) and array.itemsize == self.spec.size
        if is_stored and is_laid_out:
            return storage.over(array, self.code, self.type)
        packed = self.copy(array, need)
        if need.is_written:
            packed._on_return = lambda: np.copyto(array, packed._array(self.stored), "unsafe")
        return packed

    def fit(self, value: Any, need: Need) -> int:
        if is_on_device(value):
            is_exact = str(value.dtype).rpartition(".")[2] == str(self.dtype)
            return EXACT if is_exact and need.rank in (-1, len(value.shape)) else UNFIT
        if isinstance(value, Place):
            return UNFIT
        existing = existing_array(value)
        array = np.asarray(value) if existing is None else existing
        sources, kind = _SOURCES[self.spec.category], array.dtype.kind
        if need.rank not in (-1, array.ndim) or kind not in sources:
            return UNFIT
        is_typed = existing is not None or isinstance(value, np.generic)
        if is_typed and array.dtype == self.dtype:
            return EXACT
        if need.is_written and (existing is not None or array.ndim):
            return CONVERTED if existing is not None and array.dtype == self.stored else UNFIT
        if self.spec.category == INTEGER and array.size:
            limits = np.iinfo(self.stored)
            if int(array.min()) < limits.min or int(array.max()) > limits.max:
                return UNFIT
        if kind != sources[0]:
            return CONVERTED + (self.spec.category == REAL) * 2 + (self.spec.kind == 8)
        # Python's own numbers are like literals: a default integer, or double precision.
        natural = 4 if self.spec.category in (INTEGER, LOGICAL) else 8
        if not is_typed and self.spec.kind == natural:
            return NATURAL
        return SAME_CATEGORY + min(self.spec.kind, 9)


class WideNumber(Element):
    """Kind 16. An integer is exact; a real passes as a `Fraction`, or as a float if not finite."""

    _BIAS, _FRACTION_BITS, _INFINITE = 16383, 112, 0x7FFF

    def load(self, place: Place) -> Any:
        words = [int.from_bytes(place._memory(0, 16), "little", signed=True)]
        if self.spec.category == COMPLEX:
            words.append(int.from_bytes(place._memory(16, 16), "little", signed=True))
            return complex(*map(self._decode, words))
        if self.spec.category == REAL:
            return self._decode(words[0])
        return words[0] if self.spec.category == INTEGER else bool(words[0])

    def _decode(self, word: int) -> Any:
        from fractions import Fraction

        exponent, fraction = divmod(word % (1 << 127), 1 << self._FRACTION_BITS)
        sign = -1 if word < 0 else 1
        if exponent == self._INFINITE:
            return float("nan") if fraction else sign * float("inf")
        fraction |= bool(exponent) << self._FRACTION_BITS
        return (
            sign * fraction * Fraction(2) ** (max(exponent, 1) - self._BIAS - self._FRACTION_BITS)
        )

    def _encode(self, value: Any) -> bytes:
        from fractions import Fraction

        word = infinity = self._INFINITE << self._FRACTION_BITS
        if value != value:
            word |= 1 << self._FRACTION_BITS - 1
        elif abs(value) != float("inf"):
            is_whole = isinstance(value, Integral)
            size = abs(Fraction(int(value)) if is_whole else Fraction(*value.as_integer_ratio()))
            power = size.numerator.bit_length() - size.denominator.bit_length()
            power = max(power - (size < Fraction(2) ** power), 1 - self._BIAS)
            digits = round(size / Fraction(2) ** (power - self._FRACTION_BITS))
            word = min((power + self._BIAS - 1 << self._FRACTION_BITS) + digits, infinity)
            word = word if size else 0
        return (word | int(value < 0) << 127).to_bytes(16, "little")

    def store(self, place: Place, value: Any, need: Need) -> None:
        if not self.fit(value, Need(need.what, 0)):
            self.refuse(value, need)
        if self.spec.category in (INTEGER, LOGICAL):
            content = int(value).to_bytes(16, "little", signed=True)
        else:
            parts = [value.real, value.imag][: 1 + (self.spec.category == COMPLEX)]
            content = b"".join(map(self._encode, parts))
        place._memory(0, len(content))[:] = content

    def fit(self, value: Any, need: Need) -> int:
        items = np.asarray(value, dtype=object)
        kind = {REAL: Real, COMPLEX: Complex}.get(self.spec.category, Integral)
        suits = need.rank in (-1, items.ndim) and all(isinstance(x, kind) for x in items.flat)
        return CONVERTED - 1 if suits else UNFIT


class Text(Element):
    """Default characters are UTF-8. Trailing blanks are padding, unless the length is deferred."""

    def __init__(self, spec: interface.Element, record: int = 0) -> None:
        super().__init__(spec, record)
        self._codec = ("utf-8", "surrogateescape") if spec.kind == 1 else ("utf-32-le", "replace")
        self._blank = " ".encode(*self._codec)

    def encode(self, value: object, need: Need) -> bytes:
        if isinstance(value, bytes | bytearray) and self.spec.kind == 1:
            return bytes(value)
        if not isinstance(value, str):
            self.refuse(value, need)
        return value.encode(*self._codec)

    def load(self, place: Place) -> str:
        text = str(place._memory(0, place._element_size), *self._codec)
        is_exact = self.spec.length == "deferred" and not isinstance(place._owner, Array)
        return text if is_exact else text.rstrip(" \0")

    def store(self, place: Place, value: Any, need: Need) -> None:
        content, size = self.encode(value, need), place._element_size
        padding = self._blank * (abs(size - len(content)) // self.spec.kind)
        if len(content) > size and content[size:] != padding:
            room, length = size // self.spec.kind, len(content) // self.spec.kind
            raise ValueError(f"{need.what} has length {room}, but the text has length {length}")
        place._memory(0, size)[:] = (content + padding)[:size]

    def size_for(self, items: NDArray[np.object_], need: Need) -> int:
        if self.spec.size is not None:
            return self.spec.size
        return max((len(self.encode(item, need)) for item in items.flat), default=0)

    def refer(self, value: Any, need: Need) -> Place:
        if type(value) is str and need.rank <= 0:
            size = len(self.encode(value, need)) if self.spec.size is None else self.spec.size
            place = storage.allocate(size, self.code, self.type, ())
            self.store(place, value, need)
            return place
        if isinstance(value, bytearray) and self.spec.kind == 1:
            value = np.ndarray((), f"S{len(value)}", value) if value else b""
        if not (isinstance(value, np.ndarray) and value.dtype.kind in "SU"):
            return super().refer(value, need)
        width = value.itemsize // (4 if value.dtype.kind == "U" else 1) * self.spec.kind
        if need.is_written and self.spec.size not in (None, width):
            self.refuse(value, need)
        if need.is_written and not value.flags.writeable:
            raise ValueError(f"{need.what} may be written, but the array is read-only")
        check_rank(value.shape, need)
        size = self.size_for(value.astype(object), need)
        size = size if self.spec.size is not None else max(size, width)
        place = storage.allocate(size, self.code, self.type, value.shape)
        self.assign(place, value if value.ndim else value.item(), need)

        def copy_out() -> None:
            texts = [self.load(element) for element in elements_of(place)]
            items = [self.encode(t, need) for t in texts] if value.dtype.kind == "S" else texts
            value[...] = np.array(items, value.dtype).reshape(value.shape, order="F")

        place._on_return = copy_out if need.is_written else None
        return place

    def fit(self, value: Any, need: Need) -> int:
        if isinstance(value, bytearray):
            value = b""
        array = np.asarray(value)
        suits = need.rank in (-1, array.ndim) and array.dtype.kind in "SU"
        return EXACT + (self.spec.kind == 1) if suits else UNFIT


def intrinsic(spec: interface.Element, record: int = 0) -> Element:
    if spec.category == CHARACTER:
        return Text(spec, record)
    return (Number if spec.kind < 16 else WideNumber)(spec, record)


def spec_for_code(code: int) -> interface.Element:
    category, kind = code & 0xFF, code >> 8
    name = ("integer", "logical", "real", "complex", "character")[category - 1]
    size = None if category == CHARACTER else (16 if kind == 10 else kind) << (category == COMPLEX)
    return interface.Element(f"{name}({kind})", category, kind, size)


def code_for_value(value: Any) -> int | None:
    """The intrinsic type that a value has when nothing asks for one."""
    if isinstance(value, Array):
        return value._code
    existing = existing_array(value)
    array = np.asarray(value) if existing is None else existing
    if array.dtype.kind in "SU":
        return CHARACTER | 1 << 8
    if array.dtype == bool:
        return LOGICAL | 4 << 8
    is_literal = existing is None and not isinstance(value, np.generic)
    if is_literal and array.dtype.kind == "i" and (abs(array) < 1 << 31).all():
        return INTEGER | 4 << 8
    for category in (INTEGER, REAL, COMPLEX):
        for kind, dtype in _DTYPES[category].items():
            if array.dtype == dtype:
                return category | kind << 8
    return None
