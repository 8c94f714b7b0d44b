"""The interface that an architecture implements. It is taken to be 64-bit, little-endian Linux."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ftn.ir.types import Type

LINUX_MACROS = {
    "__linux__": "1",
    "__unix__": "1",
    "__ELF__": "1",
    "__LP64__": "1",
    "_LP64": "1",
    "__CHAR_BIT__": "8",
    "__SIZEOF_INT__": "4",
    "__SIZEOF_LONG__": "8",
    "__SIZEOF_POINTER__": "8",
    "__SIZEOF_SIZE_T__": "8",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__BYTE_ORDER__": "1234",
}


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
    ARRAY = auto()  # its members in consecutive registers, or else all of them on the stack
    MEMORY = auto()  # a copy on the stack; for a result, where a hidden first argument points


class Architecture(ABC):
    name: str  # as `uname -m` prints it

    # For the source language.
    real_kinds: tuple[int, ...]
    macros: Mapping[str, str]
    has_real_traps: bool  # if not, the code looks at the flags after each operation
    selector_traits: Mapping[str, set[str]]  # `arch` and `isa`, in OpenMP's context selectors

    # For the command line. Flags are spelt as in the driver's table.
    baseline: str  # the default value of -march
    cpu_flag_selects: bool  # whether -mcpu chooses instructions as -march does, or only tunes
    processor_flags: Mapping[str, str]  # those that stand for a value of -march
    ignored_flags: str
    refused_flags: Mapping[str, str]  # each with the reason

    # For LLVM.
    triple: str
    data_layout: str
    llvm_options: Sequence[str]
    profiling_hook = "_mcount"  # what each function calls first under -pg
    narrowest_vector_bits: int
    preferred_vector_bits: int
    register_constraints: Mapping[str, str]  # by LLVM's type, those of inline assembly
    large_data_bytes: int | None  # static data of this size goes in the large sections

    @abstractmethod
    def processor(self, name: str) -> Processor:
        """For a value of -march other than `native`. A ValueError says what is wrong with it."""

    @abstractmethod
    def native_processor(self, cpu: str, features: Mapping[str, bool]) -> Processor:
        """The one that LLVM has found this machine to have."""

    # The C calling convention.

    # Of a structure that is too large for registers: whether an argument is the address of a copy,
    # and whether that of a result has a register of its own, and is not returned.
    passes_structures_by_address: bool
    has_result_register: bool

    @abstractmethod
    def argument_ways(self, types: Sequence[Type]) -> list[Way]: ...

    @abstractmethod
    def result_way(self, type: Type) -> Way: ...

    @abstractmethod
    def structure_words(self, size: int, scalars: Iterable[tuple[int, Type]]) -> list[Type] | None:
        """What a structure with scalars at these offsets travels as; None for memory."""

    @abstractmethod
    def has_registers_for(self, words: Sequence[Type], earlier: Iterable[Type]) -> bool:
        """Whether all of a structure's words still fit after the `earlier` arguments."""
