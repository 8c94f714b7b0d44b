"""Alias classes: what Fortran's rules say about which accesses can touch the same memory.

Within a function, a load or store in one class never meets one in another. An access that has no
class may meet any.
"""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from ftn.ir.core import Label


class Origin(StrEnum):
    """What a class is named after, which tells how far the name holds once code is inlined."""

    GLOBAL = auto()  # a link name: the same data in every procedure of every file
    VARIABLE = auto()  # a procedure's own variable, its host's, or its dummy argument
    COMMON = auto()  # a member of a block, which other procedures may divide differently
    TARGET = auto()  # whatever a pointer can reach
    TEMPORARY = auto()  # storage that the compiler made


class AliasClass(NamedTuple):
    origin: Origin
    path: tuple[str, ...] = ()  # a name, then the allocatable components that lead to the data
    is_descriptor: bool = False  # it is the descriptor of that data
    # It is a dummy argument with no INTENT that says its actual argument may be written to.
    may_be_constant: bool = False

    @property
    def whole(self) -> AliasClass:
        """The class of the variable that this is a part of."""
        return self._replace(path=self.path[:1], is_descriptor=False)

    @property
    def is_writable(self) -> bool:
        """Whether its memory is sure not to be read-only."""
        return not self.may_be_constant and self.origin is not Origin.TARGET

    @property
    def is_users(self) -> bool:
        """Whether its path names a variable of the program."""
        return self.origin not in (Origin.TARGET, Origin.TEMPORARY)

    @property
    def descriptor(self) -> AliasClass:
        return AliasClass(self.origin, self.path, True)

    def component(self, name: str) -> AliasClass:
        return AliasClass(self.origin, (*self.path, name))

    def moved_to(self, whole: AliasClass) -> AliasClass:
        """The same part of other data, as when an actual argument takes a dummy's place."""
        if self == self.whole:
            return whole
        return AliasClass(whole.origin, whole.path + self.path[1:], self.is_descriptor)


TARGETS = AliasClass(Origin.TARGET)
TYPE_RECORDS = AliasClass(Origin.TEMPORARY, ("type-info",))
POINTERS = TARGETS.descriptor


def temporary_class(purpose: str) -> AliasClass:
    """A class that nothing else is in."""
    return AliasClass(Origin.TEMPORARY, (f"{purpose}.{Label().number}",))
