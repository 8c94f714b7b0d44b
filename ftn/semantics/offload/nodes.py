"""Typed directives of OpenACC and OpenMP target."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import field
from typing import Literal

from ftn.semantics.directives.nodes import Directive
from ftn.semantics.tree import (
    Assign,
    Expr,
    IntrinsicCall,
    LoopRange,
    Node,
    Procedure,
    Stmt,
    Symbol,
    Variable,
    VariableRef,
    path_of,
)
from ftn.support.records import record
from ftn.support.source import Location

# The levels of parallelism, outermost first, with OpenACC's word for each.
ACC_LEVELS = {"team": "gang", "thread": "worker", "lane": "vector"}
LEVELS = tuple(ACC_LEVELS)


@record
class Map(Node):
    """One item of a data clause, written or implied. The flags are those of the runtime's map
    record, in lower case: `to`, `from`, `present`."""

    object: Expr
    flags: list[str]
    mapper: Mapper | None = None
    iterators: list[LoopRange] = field(default_factory=list)
    of_descriptor: bool = False  # it maps the pointer or allocatable itself, not the data
    name: Variable | None = None  # by which a region knows a translated item


@record
class Mapper(Symbol):
    """The parts to map of each object of a type, which `variable` stands for."""

    variable: Variable
    maps: list[Map] = field(default_factory=list)


@record
class Data(Directive):
    """A data region, or a directive that only moves data. A `declare` lasts to the scope's end,
    and the one named `return` acts there.

    In the body, the variables of `translated` stand for their device copies; of those that are
    also in `pointers` it is the C pointer's value that is translated.
    """

    action: Literal["region", "enter", "exit", "update"] = "region"
    maps: list[Map] = field(default_factory=list)
    translated: list[Map] = field(default_factory=list)
    pointers: list[Variable] = field(default_factory=list)
    default: str | None = None
    device_pointers: list[Variable] = field(default_factory=list)


@record
class Obstacle(Node):
    """Why the loop at `loc` runs sequentially."""

    reason: str


@record
class Compute(Directive):
    """A region that runs on a device. Every variable that it uses has an entry in `sharing`; one
    that is MAPPED but in no map is at a device address already."""

    maps: list[Map] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    temporaries: list[Variable] = field(default_factory=list)  # scalars that no scope owns
    # Allocatables that it is sure to assign to, and cannot allocate.
    assigned_whole: dict[Variable, Location] = field(default_factory=dict)
    known_present: set[Variable] = field(default_factory=set)  # by an enclosing data clause
    # MAPPED scalars that kernels take by value: the device's if they are present, else the host's.
    fetched: list[Variable] = field(default_factory=list)
    # Mapped only for private copies to be made of them: it is the host's value that counts.
    snapshots: list[Variable] = field(default_factory=list)
    # What its callees use by host association, and the internal procedures that are passed in it.
    hosted: list[Variable | Procedure] = field(default_factory=list)
    calls_gang_routine: bool = False
    # It has data that cannot be copied, so it runs on the host unless the device holds something.
    follows_data: bool = False


@record
class Loop(Directive):
    """An OpenACC loop, or a DO that `kernels` was seen to be free to spread."""

    mode: Literal["independent", "auto", "seq"] = "independent"
    levels: list[str] = field(default_factory=list)  # as written, and later as chosen
    dimension: int = 1  # of the gangs
    shares_result: bool = False  # whether several gangs reduce into one variable
    calls_parallel: bool = False  # whether it calls a gang, worker or vector routine
    cached: list[Variable] = field(default_factory=list)  # by `cache` directives in it


@record
class ArrayReduction(Stmt):
    """Combines into `result` what an intrinsic such as SUM gives for each element, in parallel."""

    result: VariableRef
    call: IntrinsicCall
    operator: str


@record
class ForwardedAssign(Assign):
    """Its value may come from a device. If it does, the target is set there too, if present."""


@record
class Control(Directive):
    """OpenACC's wait, init, set and shutdown."""

    device_types: list[str] = field(default_factory=list)


@record
class Resident(Stmt):
    """Static variables that are on every device for the whole run."""

    maps: list[Map]


def has_device_address(path: tuple[Variable, ...], around: Iterable[object]) -> bool:
    """Whether one of these constructs, such as `host_data`, makes it stand for device memory."""
    for data in around if path else ():
        if isinstance(data, Data):
            named = [path_of(each.object) for each in data.translated]
            if path[0] in data.device_pointers or any(each == path[: len(each)] for each in named):
                return True
    return False
