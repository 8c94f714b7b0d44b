"""What the sweep of a procedure records: each access, and the constructs around it."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import field
from enum import Enum, auto
from functools import cached_property

from ftn.semantics import tree
from ftn.semantics.analysis.accesses import used_by_internals
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.races.origins import NOTHING, Guard, Origins
from ftn.support.records import record


class Role(Enum):
    TEAM = auto()  # every member runs the body
    LOOP = auto()  # the iterations run at the same time
    LANES = auto()  # the same, but scalars behave as in a sequential loop
    EXCLUSIVE = auto()  # one at a time, or in an order that we do not follow
    SCOPE = auto()  # it only has variables of its own


@record
class Region:
    node: Directive | tree.Block | tree.Associate | tree.DoConcurrent
    role: Role
    parent: Region | None
    guard: Guard
    start: int  # its events are those from this position
    end: int = 0  # to the one before this
    ranges: list[tree.LoopRange] = field(default_factory=list)
    assigned: set[tree.Variable] = field(default_factory=set)
    # The sequential loops in a team that hold a barrier, so that all are in the same iteration.
    lockstep: set[tree.LoopRange] = field(default_factory=set)
    synchronizes: bool = False  # by means of its own, such as flags and flushes

    @property
    def name(self) -> str:
        return self.node.name if isinstance(self.node, Directive) else "do concurrent"

    @property
    def is_openacc(self) -> bool:
        return isinstance(self.node, Directive) and self.node.language == "acc"

    def outward(self, limit: Region | None = None) -> list[Region]:
        """It and the regions around it, up to but without `limit`."""
        found, region = list[Region](), self if self is not limit else None
        while region is not None and region is not limit:
            found.append(region)
            region = region.parent
        return found


class Kind(Enum):
    READ = auto()
    WRITE = auto()
    UPDATE = auto()  # a write of a value that comes from the old one
    MAY_READ = auto()
    MAY_WRITE = auto()  # and may read


@record
class Event:
    position: int
    kind: Kind
    variable: tree.Variable
    designator: tree.Expr
    owner: Region | None  # whose copy it is; None for the original
    region: Region | None
    guard: Guard
    place: Origins = NOTHING  # of the subscripts
    value: Origins = NOTHING  # of what is written
    operator: str | None = None  # if an update is a step of a reduction
    is_protected: bool = False  # by a lock, by `atomic`, or by being the compiler's own doing
    is_argument: bool = False

    @property
    def writes(self) -> bool:
        return self.kind in (Kind.WRITE, Kind.UPDATE)

    @property
    def reads(self) -> bool:
        return self.kind in (Kind.READ, Kind.UPDATE)

    def regions(self) -> list[Region]:
        """Those that share the object, innermost first."""
        return self.region.outward(self.owner) if self.region else []


class History:
    def __init__(self, procedure: tree.Procedure) -> None:
        self.procedure = procedure
        self.count = 0
        self.events: dict[tuple[tree.Variable, Region | None], list[Event]] = {}
        # For each private copy, the owner of the object that it hides.
        self.hidden: dict[tuple[tree.Variable, Region], Region | None] = {}

    def add(self, event: Event) -> None:
        self.count += 1
        self.events.setdefault((event.variable, event.owner), []).append(event)

    def following(
        self, variable: tree.Variable, owner: Region | None, region: Region
    ) -> Event | None:
        """The next use of an object after a region, in the order of the text."""
        events = self.events.get((variable, owner), [])
        index = bisect_left(events, region.end, key=lambda event: event.position)
        return events[index] if index < len(events) else None

    @cached_property
    def _used_by_internals(self) -> set[tree.Variable]:
        return used_by_internals(self.procedure)

    def is_local(self, variable: tree.Variable) -> bool:
        """Whether the events are all that happens to it while the procedure runs."""
        is_exposed = variable.target or variable.pointer or variable.volatile or variable.storage
        is_own = tree.is_local_to(variable, self.procedure) and not self.procedure.entries
        return is_own and not is_exposed and variable not in self._used_by_internals

    def starts_undefined(self, variable: tree.Variable) -> bool:
        is_given = variable.dummy and variable.intent != "out"
        is_kept = variable.init or variable.data or (variable.save and not self.procedure.is_main)
        return self.is_local(variable) and not (is_given or is_kept)
