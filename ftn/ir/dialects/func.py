"""Modules and functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Literal

from ftn.ir import debug_types
from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Op, Operands, find
from ftn.ir.types import Type

# What is `available` is a copy to inline from, of a definition that is elsewhere.
Linkage = Literal["public", "internal", "weak", "linkonce", "common", "external", "available"]

# A `pyf_type` by its "size", "code" and "parent", and its procedures by job or by binding.
DynamicType = dict[str, str | int]

NO_ENTRIES: Mapping[Any, Any] = MappingProxyType({})


class Symbol(Op):
    """What stands directly in a module."""

    sym_name: str
    linkage: Linkage = "public"


class Module(Symbol):
    """One source file. Its device code, if it has any, is a module within it."""

    name = "builtin.module"
    region_count = 1
    spellings: ClassVar[Mapping[str, str]] = {
        "requires": "omp.requires",
        "requirements": "omp.requirements",
    }

    sym_name: str = ""
    source: str = ""
    requires: int = 0  # the flags of OpenMP's `requires`
    requirements: Sequence[str] = ()  # their names
    has_team_copies: bool = False  # it, or a module that it uses, has groupprivate variables
    structures: Mapping[str, debug_types.Structure] = NO_ENTRIES  # derived types, by link name
    # The external procedures, defined or called here, that gfortran would call in another way.
    unlike_gfortran: Sequence[str] = ()

    coverage_notes: bytes = b""  # for the driver to write

    # Of device code, what the link step needs in order to resolve indirect calls.
    types: Mapping[str, DynamicType] = NO_ENTRIES
    targets: Sequence[str] = ()  # the procedures that are passed or pointed to
    words: Mapping[str, str] = NO_ENTRIES  # for each of those, the word with its host address

    # These say which passes have anything to do.
    directives: bool = False
    devices: bool = False
    simt: bool = False
    retypes_targets: bool = False


class Passing(Op):
    """How arguments travel, on which a function and its calls must agree."""

    chain: bool = False  # the first argument is the static chain
    result_address: bool = False  # the next has the register that C keeps for a result's storage
    # By position, the size and alignment of a structure that the C ABI passes in memory.
    by_value: Mapping[int, Sequence[int]] = NO_ENTRIES


class Function(Symbol, Passing):
    name = "func.func"
    region_count = 1

    source_name: str | None = None
    result_type: Type | None = None
    inline: Literal[True, "always", "never"] | None = None
    constructor: bool = False  # it runs before the program starts
    convention: Literal["ptx_kernel"] | None = None
    most_threads: int = 0  # these two are a kernel's launch bounds
    fewest_blocks: int = 0
    shape: str | None = None  # of a kernel, in words
    warnings: Sequence[str] = ()  # about that shape
    dummies: Mapping[str, int] = NO_ENTRIES  # the position of each among the arguments
    # The class of each argument that is a pointer or a target. A result that is one counts as -1.
    target_classes: Mapping[int, AliasClass] = NO_ENTRIES
    # Kernels may call it. If that is implicit, what a GPU cannot run is no error until one does.
    device: Literal["gang", "worker", "vector", "seq", "cuda", "implicit"] | None = None
    simd: Sequence[str] = ()  # it gets vector versions; see codegen/vector_versions.py
    # By position, the bytes that may always be read at an argument.
    dereferenceable: Mapping[int, int] = NO_ENTRIES
    # For a piece of a long function, the arguments that point into that function's storage.
    own_storage: Sequence[int] = ()

    # These adjust LLVM's effort.
    cheap_gvn: bool = False  # GVN does without memory dependence analysis
    unoptimized: bool = False
    unswitch_more: bool = False  # larger loops are unswitched

    def fault(self) -> str | None:
        wanted = [self.result_type] if self.result_type else []
        for leaving in find(Return, self.body.ops):
            if (given := [value.type for value in leaving.operands]) != wanted:
                return f"gives {wanted}, but returns {given}"
        return None


class Refused(Symbol):
    """In device code, a procedure that no GPU can run. Its `Reason`s stand where the causes are."""

    name = "func.refused"
    region_count = 1


class Reason(Op):
    name = "func.reason"
    message: str


class Return(Op):
    name = "func.return"
    values = Operands()


def functions_of(module: Module) -> list[Function]:
    return [op for op in module.body.ops if isinstance(op, Function)]
