"""Places in memory, with what keeps them alive."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, Final, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _native

Dims = tuple[tuple[int, int, int], ...]
_Place = TypeVar("_Place", bound="Place")


class _Missing:
    def __repr__(self) -> str:
        return "<missing>"


MISSING: Final = _Missing()  # an argument that was left out, or a result that is not wanted


class Place(_native.Data):
    """A scalar or an array. Names start with an underscore, as no component's can."""

    __slots__ = ("__weakref__", "_kept", "_on_return", "_owner")

    _owner: object  # what it is a part or a view of
    _kept: dict[object, object] | None  # what its pointers point to
    _on_return: Callable[[], None] | None  # of an argument: what follows the call


def blank(cls: type[_Place], owner: object = None) -> _Place:
    place = _native.Data.__new__(cls)
    place._owner, place._kept, place._on_return = owner, None, None
    if isinstance(owner, Place):
        place._is_read_only = owner._is_read_only
    return place


def recast(place: Place, cls: type[_Place]) -> _Place:
    """The same data as an instance of `cls`, which takes over whatever `place` owned."""
    new = blank(cls, place._owner)
    new._describe(place._address, place._element_size, place._code, place._type, place._dims)
    new._is_read_only, new._kept = place._is_read_only, place._kept
    new._owns, place._owns = place._owns, False
    return new


def part(whole: Place, address: int, dims: Dims = ()) -> Place:
    """An element or a section."""
    place = blank(Place, whole)
    place._describe(address, whole._element_size, whole._code, whole._type, dims)
    return place


def contiguous_dims(size: int, shape: Sequence[int], lower: Sequence[int] = ()) -> Dims:
    dims = []
    for position, extent in enumerate(shape):
        dims.append((lower[position] if lower else 1, extent, size))
        size *= extent
    return tuple(dims)


def allocate(size: int, code: int, type: int, shape: Sequence[int]) -> Place:
    """Zeros, on Fortran's heap."""
    place = blank(Place)
    place._describe(0, size, code, type, contiguous_dims(size, shape))
    place._allocate(size * prod(shape))
    return place


def over(array: NDArray[Any], code: int, type: int) -> Place:
    """The array's own memory."""
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    if array.flags.f_contiguous:
        dims = contiguous_dims(array.itemsize, array.shape)
    else:
        dims = tuple((1, n, step) for n, step in zip(array.shape, array.strides, strict=True))
    is_foreign = not isinstance(base, Place)
    # The garbage collector cannot see through an array, and `a.p = a.u` makes a cycle.
    place = blank(Place, array if is_foreign else base)
    place._describe(_native.address_of(array), array.itemsize, code, type, dims, is_foreign)
    return place


def inherit_bounds(place: Place, value: object) -> None:
    """A whole array from Fortran goes back to an allocatable or a pointer with its bounds."""
    origin = value.base if isinstance(value, np.ndarray) else value
    if isinstance(origin, Place) and place._dims and shape_of(origin) == shape_of(place):
        pairs = zip(origin._dims, place._dims, strict=True)
        dims = tuple((lower, extent, stride) for (lower, _, _), (_, extent, stride) in pairs)
        place._describe(place._address, place._element_size, place._code, place._type, dims)


def shape_of(place: Place) -> tuple[int, ...]:
    return tuple(extent for _, extent, _ in place._dims)


def is_contiguous(place: Place) -> bool:
    shape = shape_of(place)
    pairs = zip(place._dims, contiguous_dims(place._element_size, shape), strict=True)
    return 0 in shape or all(have[1] == 1 or have[2] == want[2] for have, want in pairs)


def bits(place: Place) -> NDArray[np.void]:
    """The elements as opaque records, for moving them."""
    return place._array(np.dtype((np.void, place._element_size)))


def move(target: Place, source: Place) -> None:
    if target._element_size:
        bits(target)[...] = bits(source)


def bitwise_copy(source: Place) -> Place:
    """Contiguous. Its components are still the original's."""
    copy = allocate(source._element_size, source._code, source._type, shape_of(source))
    move(copy, source)
    return copy


def kept_by(place: Place) -> dict[object, object]:
    """What lives as long as the outermost object that `place` is part of."""
    while isinstance(place._owner, Place):
        place = place._owner
    if place._kept is None:
        place._kept = {}
    return place._kept


# What Python has let pointers point to, by address. Each pins its own, so none is out of date.
_targets: WeakValueDictionary[int, Place] = WeakValueDictionary()


def as_target(place: Place) -> object:
    """What the holder of a pointer to `place` must keep."""
    return place, _targets.setdefault(place._address, place)


def find_owner(target: Place) -> None:
    """What is reached through a pointer is no part of the pointer's holder, and may outlive it."""
    target._owner = _targets.get(target._address, target._owner)


def is_pythons(place: Place) -> bool:
    """Whether Python may free it. Otherwise it is static, or Fortran allocated it to a pointer."""
    holder: object = place
    while isinstance(holder, Place | np.ndarray):
        if holder._owns if isinstance(holder, Place) else holder.base is None:
            return True
        holder = holder._owner if isinstance(holder, Place) else holder.base
    return holder is not None


def require_live(place: Place) -> None:
    if place._is_released:
        raise ReferenceError(f"Fortran has deallocated this {type(place).__name__}")


def require_writable(place: Place, what: str) -> None:
    if place._is_read_only:
        raise ValueError(f"{what} is read-only")
