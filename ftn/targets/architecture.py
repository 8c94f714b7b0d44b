"""The interface that an architecture implements. It is taken to be 64-bit, little-endian Linux."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ftn.ir.types import Type


class Processor(NamedTuple):
    """One value of -march."""

    cpu: str  # this and the next two are as LLVM spells them
    features: str
    function_attributes: str
    vector_bytes: int
    vector_registers: int
    # How the names of libmvec's functions start, for each width in bits that it can run.
    vector_variants: Mapping[str, int]


class Way(Enum):
    """How a number travels to or from a procedure."""

    DIRECT = auto()
    EXTENDED = auto()  # a small integer, widened by whoever sends it
    VECTOR = auto()  # both parts of a complex value in one register
    MEMORY = auto()  # a copy on the stack; for a result, where a hidden first argument points


class Architecture(ABC):
    # For the source language.
    real_kinds: tuple[int, ...]
    macros: Mapping[str, str]
    selector_traits: Mapping[str, set[str]]  # `arch` and `isa`, in OpenMP's context selectors

    # For the command line. Flags are spelt as in the driver's table.
    processors: Collection[str]  # the values of -march, apart from `native`
    baseline: str  # the default among them
    processor_flags: Mapping[str, str]  # those that stand for a value of -march
    ignored_flags: str
    refused_flags: Mapping[str, str]  # each with the reason

    # For LLVM.
    triple: str
    data_layout: str
    llvm_options: Sequence[str]
    narrowest_vector_bits: int
    preferred_vector_bits: int
    register_constraints: Mapping[str, str]  # by LLVM's type, those of inline assembly
    large_data_bytes: int  # static data of this size goes in the large sections

    @abstractmethod
    def processor(self, name: str) -> Processor:
        """One of `processors`."""

    @abstractmethod
    def native_processor(self, cpu: str, features: Mapping[str, bool]) -> Processor:
        """The one that LLVM has found this machine to have."""

    # The C calling convention.

    @abstractmethod
    def argument_ways(self, types: Sequence[Type]) -> list[Way]: ...

    @abstractmethod
    def result_way(self, type: Type) -> Way: ...

    @abstractmethod
    def structure_words(self, size: int, scalars: Iterable[tuple[int, Type]]) -> list[Type] | None:
        """The registers for a structure with scalars at these offsets; None for memory."""

    @abstractmethod
    def has_registers_for(self, words: Sequence[Type], earlier: Iterable[Type]) -> bool:
        """Whether all of a structure's words still fit after the `earlier` arguments."""
