"""What a statement does to the variables whose definition is being followed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.intrinsics import catalog
from ftn.support.source import Location


class Event(NamedTuple):
    """A variable is sure to be read or, with `sets`, some part of it may be given a value."""

    variable: tree.Variable
    sets: bool
    loc: Location


def of(roots: Sequence[tree.Node | None]) -> Iterator[Event]:
    """In the order in which they happen."""
    unread: set[tree.Node | None] = set()
    unset: set[tree.Node] = set()
    for node in tree.walk(roots):
        if isinstance(node, tree.Call):
            pairs = zip(node.procedure.dummies, node.arguments, strict=False)
            unread.update(argument for dummy, argument in pairs if not _is_read(dummy))
        elif isinstance(node, tree.IntrinsicCall):
            unread.update(catalog.molds(node))
            if node.name == "associated":
                yield from _association(node.arguments["pointer"])
        elif isinstance(node, tree.Allocate):
            unread.add(node.mold)
            if node.source is None:
                unset.update(a.object for a in node.allocations if _is_own_memory(a.object))
        elif isinstance(node, tree.Deallocate):
            unset.update(each for each in node.objects if _is_own_memory(each))
        elif isinstance(node, tree.Assign):
            yield from _association(node.target)
    for designator, variable, reads, writes in accesses.accesses(roots):
        if writes and designator not in unset:
            yield Event(variable, True, _start(designator))
        elif reads and not writes and designator not in unread:
            yield Event(variable, False, _start(designator))


def _association(designator: tree.Expr) -> Iterator[Event]:
    variable = tree.base_variable(designator)
    if variable is not None and variable.pointer:
        yield Event(variable, False, _start(designator))


def _start(designator: tree.Expr) -> Location:
    return tree.parts(designator)[0].loc


def _is_own_memory(designator: tree.Expr) -> bool:
    return isinstance(designator, tree.VariableRef) and designator.variable.allocatable


def _is_read(dummy: tree.Variable) -> bool:
    """An array or a structure is often passed for its shape, its type or one part."""
    is_indirect = dummy.pointer or dummy.allocatable or dummy.optional or dummy.target
    return dummy.array is None and dummy.type.is_trivial and not is_indirect
