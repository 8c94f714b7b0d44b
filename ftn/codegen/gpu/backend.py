"""All that code generation and the driver ask about a make of GPU.

An architecture is a number that grows with each generation. A backend has two forms of code:
assembly, which the GPU's driver can compile for the same or any later architecture, and machine
code for one architecture.
"""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple, Protocol

from ftn.codegen.target import Target


class BackendError(Exception):
    """Its text is for the user."""


class AddressSpace(NamedTuple):
    number: int
    is_set_by_host: bool


class Needs(NamedTuple):
    """What the link and the runtime must arrange before some code runs."""

    heap: bool
    deep_stack: bool
    too_much_shared_memory: bool


class Assembler(Protocol):
    identity: str  # it changes whenever the machine code might
    release: int  # the oldest release of the GPU's driver that loads that code

    def assemble(self, assembly: str, architecture: int) -> bytes:
        """Empty if it does not know the architecture, or this version of the assembly language."""


class Backend(Protocol):
    default_architecture: str
    address_spaces: Mapping[str, AddressSpace]  # by the `space` of a global
    builtins: Set[str]  # the functions that no library has to define
    # For `pyflang --doctor`: what is examined, how to find it, and the remedy.
    checks: list[tuple[str, Callable[[], str | None], str]]

    def architectures(self, name: str) -> list[int]:
        """What a name in --offload-arch stands for."""

    def target(self, architecture: int, most_parameters: int = 0) -> Target: ...

    def absence(self) -> str | None:
        """What to install, if this machine has neither such a GPU nor the vendor's library."""

    def approximations(self) -> dict[str, str]:
        """The functions of the vendor's library that have a quicker, less exact version."""

    def register_limit(self, count: int) -> str:
        """The attribute of a kernel whose threads may use this many."""

    def vendor_library(self, undefined: list[str]) -> bytes | None:
        """The bitcode of the vendor's mathematical library, if it defines any of these."""

    def find_host_library(self, files: tuple[str, ...]) -> str | None:
        """The first of these shared libraries that the maker's toolkit has."""

    def needs(self, assembly: str) -> Needs: ...

    def assembler(self) -> Assembler | None: ...

    def linking_assembler(self, paths: list[str], functions: list[str]) -> Assembler | None:
        """One that takes these device functions from the objects of the maker's own compiler, if
        there are such objects among the paths."""

    def link_foreign_kernels(self, paths: list[str], architectures: list[int], output: str) -> bool:
        """Whether such objects need one more to complete their kernels, which is then written."""
