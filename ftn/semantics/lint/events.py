"""What a statement does to the variables whose definition is being followed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io.nodes import InputOutput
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
        if isinstance(node, InputOutput):
            unread.update(tree.walk(node.format_values))  # the list may set what they use
        if isinstance(node, tree.Call):
            pairs = zip(node.procedure.dummies, node.arguments, strict=False)
            unread.update(argument for dummy, argument in pairs if not _is_read(dummy))
        elif isinstance(node, tree.IntrinsicCall):
            unread.update(tree.walk([*catalog.molds(node), *accesses.inquired(node)]))
            if node.name == "associated":
                yield from _association(node.arguments["pointer"])
        elif isinstance(node, tree.StructureConstructor):
            unread.update(each for each in node.values if each and tree.is_mutable(each))
        elif isinstance(node, InputOutput) and (node.defined or node.action == "iolength"):
            unread.update(node.items)
        elif isinstance(node, tree.Conditional):
            unread.update(tree.walk(node.values))  # its condition may know what has been set
        elif isinstance(node, tree.Allocate):
            unread.add(node.mold)
            if node.source is None:
                filled = (each for each in node.allocations if not _is_empty(each, node.type))
                unset.update(each.object for each in filled if _is_own_memory(each.object))
        elif isinstance(node, tree.Deallocate):
            unset.update(each for each in node.objects if _is_own_memory(each))
        elif isinstance(node, tree.Assign):
            yield from _association(node.target)
    for designator, variable, reads, writes in accesses.accesses(roots):
        if writes and designator not in unset:
            yield Event(variable, True, _start(designator))
        elif reads and not writes and designator not in unread and 0 not in designator.shape:
            yield Event(variable, False, _start(designator))


def _association(designator: tree.Expr) -> Iterator[Event]:
    variable = tree.base_variable(designator)
    if variable is not None and variable.pointer:
        yield Event(variable, False, _start(designator))


def _start(designator: tree.Expr) -> Location:
    return tree.parts(designator)[0].loc


def _is_empty(allocation: tree.Allocation, type: tree.Type | None) -> bool:
    one = tree.integer_constant(1)
    extents = [
        tree.trip_count(lower or one, upper, None) for lower, upper in allocation.bounds or ()
    ]
    return 0 in extents or (type is not None and tree.constant_length(type) == 0)


def _is_own_memory(designator: tree.Expr) -> bool:
    return isinstance(designator, tree.VariableRef) and designator.variable.allocatable


def _is_read(dummy: tree.Variable) -> bool:
    """An array or a structure is often passed for its shape, its type or one part."""
    is_indirect = dummy.pointer or dummy.allocatable or dummy.optional or dummy.target
    return dummy.array is None and dummy.type.is_trivial and not is_indirect
