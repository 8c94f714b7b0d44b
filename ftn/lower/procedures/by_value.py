"""Structures by value, as the C calling convention has them."""

from collections.abc import Iterable, Iterator

from ftn.ir.types import I64, Type, tuple_of
from ftn.lower.entities import memory_type
from ftn.lower.procedures import conventions
from ftn.semantics import tree
from ftn.targets import architecture

# The most that the registers for one structure hold.
ROOM = 64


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


def argument_words(derived: tree.DerivedType, earlier: Iterable[Type]) -> list[Type] | None:
    """The registers that hold it after the `earlier` arguments; None if it travels in memory."""
    words = architecture().structure_words(derived.size, _scalars(derived))
    return words if words is not None and architecture().has_registers_for(words, earlier) else None


def result_type(derived: tree.DerivedType) -> Type | None:
    """None if the caller passes storage."""
    words = architecture().structure_words(derived.size, _scalars(derived))
    if not words:
        return None
    return words[0] if len(words) == 1 else tuple_of(*words)


def uses_result_register(procedure: tree.Procedure) -> bool:
    """Whether the address of its result's storage travels in a register of its own."""
    result = procedure.result
    if result is None or result.type.derived is None or not architecture().has_result_register:
        return False
    is_structure = conventions.returning(procedure) is conventions.Returning.STRUCTURE
    return is_structure and result_type(result.type.derived) is None
