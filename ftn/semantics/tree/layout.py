"""Sizes and alignments in bytes, and how a variable is represented in storage."""

from ftn.semantics.tree.queries import (
    constant_length,
    declared_shape,
    element_count,
    has_form,
    own_components,
)
from ftn.semantics.tree.symbols import DerivedType, Variable
from ftn.semantics.tree.types import ArrayForm, Category, Type

POINTER_SIZE = 8
MAX_RANK = 15
DESCRIPTOR_HEADER = 24
DESCRIPTOR_DIMENSION = 24


def descriptor_size(rank: int, polymorphic: bool) -> int:
    return DESCRIPTOR_HEADER + DESCRIPTOR_DIMENSION * rank + POINTER_SIZE * polymorphic


def type_alignment(type: Type) -> int:
    if type.derived is not None:
        return type.derived.alignment
    return 16 if type.kind == 10 else type.kind or POINTER_SIZE


def type_size(type: Type) -> int | None:
    """The size of one element of the declared type; None if only run time knows its length."""
    if type.derived is not None:
        return None if type.derived.is_open else type.derived.size
    if type.category is Category.CHARACTER:
        length = constant_length(type)
        return None if length is None else length * type.kind
    if type.category is Category.ANY:
        return None
    return type_alignment(type) * (2 if type.category is Category.COMPLEX else 1)


def has_descriptor(variable: Variable) -> bool:
    """Whether an allocatable or pointer is a descriptor; otherwise it is just an address."""
    type = variable.type
    is_sized = type.polymorphic or type.category is Category.CHARACTER or type.is_open
    return variable.array is not None or is_sized


def storage_alignment(variable: Variable) -> int:
    if variable.allocatable or variable.pointer:
        return POINTER_SIZE
    return type_alignment(variable.type)


def storage_size(variable: Variable) -> int | None:
    """What the variable or component itself occupies; None if only run time knows."""
    if variable.allocatable or variable.pointer:
        if not has_descriptor(variable):
            return POINTER_SIZE
        rank = MAX_RANK if has_form(variable, ArrayForm.ASSUMED_RANK) else variable.rank
        lengths = variable.type.derived.length_parameters if variable.type.derived else ()
        return descriptor_size(rank, variable.type.polymorphic) + 8 * len(lengths)
    size, count = type_size(variable.type), element_count(declared_shape(variable))
    return None if size is None or count is None else size * count


def in_storage_order(derived: DerivedType) -> list[Variable]:
    """The components. Those whose size depends on a length parameter follow the type's others."""
    if not derived.length_parameters:
        return derived.components
    varying = {each.name for each in own_components(derived.identity) if storage_size(each) is None}
    return sorted(derived.components, key=lambda component: component.name in varying)
