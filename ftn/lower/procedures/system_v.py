"""Structures by value, under the System V ABI for x86-64."""

from collections.abc import Iterable, Iterator

from ftn.ir.types import F64, F80, F128, I64, Type, tuple_of
from ftn.lower.entities import memory_type
from ftn.semantics import tree

_INTEGER_REGISTERS, _VECTOR_REGISTERS = 6, 8
_LARGEST_IN_REGISTERS = 16


def _scalars(derived: tree.DerivedType, start: int = 0) -> Iterator[tuple[int, Type]]:
    for component in derived.components:
        type, size = component.type, tree.storage_size(component) or 0
        offset = start + component.offset
        if component.pointer or not (type.is_trivial or type.derived):
            yield from ((offset + byte, I64) for byte in range(size))
        elif type.derived is not None:
            for element in range(offset, offset + size, type.derived.size or 1):
                yield from _scalars(type.derived, element)
        else:
            scalar = memory_type(type)
            scalar = scalar.members[0] if scalar.is_complex else scalar
            yield from ((part, scalar) for part in range(offset, offset + size, scalar.size))


def words(derived: tree.DerivedType) -> list[Type] | None:
    """The registers that hold a structure; None if it travels in memory."""
    if derived.size > _LARGEST_IN_REGISTERS:
        return None
    classes = [F64] * ((derived.size + 7) // 8)
    for offset, scalar in _scalars(derived):
        if scalar in (F80, F128):
            return [F128] if scalar is F128 else None
        if not scalar.is_float:
            for word in range(offset // 8, min((offset + scalar.size + 7) // 8, len(classes))):
                classes[word] = I64
    return classes


def argument_words(derived: tree.DerivedType, earlier: Iterable[Type]) -> list[Type] | None:
    """A structure goes in registers only if all of it fits after the `earlier` arguments."""
    classes = words(derived)
    if classes is None:
        return None
    scalars = [part for type in [*earlier, *classes] for part in type.members or [type]]
    vectors = sum(type.is_float and type is not F80 for type in scalars)
    integers = sum(not type.is_float for type in scalars)
    is_full = (F64 in classes and vectors > _VECTOR_REGISTERS) or (
        I64 in classes and integers > _INTEGER_REGISTERS
    )
    return None if is_full else classes


def result_type(derived: tree.DerivedType) -> Type | None:
    """None if the caller passes storage, whose address the callee also returns."""
    classes = words(derived)
    if not classes:
        return None
    return classes[0] if len(classes) == 1 else tuple_of(*classes)
