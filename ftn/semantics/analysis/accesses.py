"""The designators that a piece of the tree names, and whether it may read or write each.

That is enough to know which variables a construct must be given. To know which memory it touches,
ask `effects`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import nesting
from ftn.semantics.directives.nodes import Atomic, Sharing
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.offload.nodes import ArrayReduction

_EXPOSING = ("c_loc", "loc", "c_f_strpointer")


class Access(NamedTuple):
    designator: tree.Expr
    variable: tree.Variable
    reads: bool
    writes: bool


def _call_outputs(call: tree.Call) -> Iterator[tree.Expr | None]:
    for dummy, argument in tree.associations(call):
        if dummy is None or not (dummy.value or dummy.intent == "in"):
            yield argument


def _io_outputs(node: InputOutput) -> Iterator[tree.Node | None]:
    yield from node.results.values()
    if node.action == "read":
        pending = list(node.items)
        for item in pending:
            pending += item.items if isinstance(item, tree.ImpliedDo) else ()
            yield item
    elif node.internal_file is not None:
        yield node.internal_file


def outputs(node: tree.Node) -> Iterable[tree.Node | None]:
    """The operands that a node may give a value, apart from the target of an assignment."""
    match node:
        case tree.Call():
            return _call_outputs(node)
        case tree.IntrinsicCall():
            return catalog.written_arguments(node)
        case tree.PointerAssign():
            return (node.target,)
        case tree.Allocate():
            return node.stat, node.errmsg, *(each.object for each in node.allocations)
        case tree.Deallocate():
            return node.stat, node.errmsg, *node.objects
        case InputOutput():
            return _io_outputs(node)
        case ArrayReduction():
            return (node.result,)
        case Atomic():
            return node.outcome, node.target if node.value is not None else None
    return ()


def _exposed(node: tree.Node) -> Iterable[tree.Node | None]:
    """The operands that a node lets be written through another name."""
    match node:
        case tree.Call() if node.procedure.explicit:
            return (a for d, a in tree.associations(node) if d and d.pointer and not d.value)
        case tree.IntrinsicCall() if node.name in _EXPOSING:
            return node.arguments.values()
        case tree.PointerAssign():
            return (node.value,)
        case tree.Associate():
            changed = written(node.body)
            return (name.selector for name in node.variables if name in changed)
        case tree.SelectType() | tree.SelectRank():
            return (node.selector,)
    return ()


def inquired(node: tree.IntrinsicCall) -> Iterable[tree.Expr]:
    """The argument whose properties it asks for, but not its value."""
    is_inquiry = catalog.is_inquiry(node.name) and node.name not in _EXPOSING
    return list(node.arguments.values())[:1] if is_inquiry else ()


def accesses(roots: Iterable[tree.Node | None], exposing: bool = True) -> Iterator[Access]:
    """In source order, except that an assignment's target follows its value.

    Of `a(i)%b` it gives the whole designator and `i`, but not `a(i)`. With `exposing`, what is
    given another name through which it could be written counts as written.
    """
    assigned: set[tree.Node] = set()
    changed: set[tree.Node | None] = set()
    unread: set[tree.Node | None] = set()
    untouched: set[tree.Node] = set()
    target: list[Access] = []
    for node in tree.walk(roots):
        if isinstance(node, tree.Stmt | tree.Branch):
            yield from target
            target = []
        if isinstance(node, tree.Designator):
            if not isinstance(node, tree.VariableRef):
                untouched.add(node.base)
            if isinstance(node, tree.Coindexed):
                changed.add(node.stat)
            variable = None if node in untouched else tree.base_variable(node)
            if variable is None or variable.parameter:
                continue
            if (pointer := variable.cray_pointer) is not None:
                yield Access(tree.reference(pointer, node.loc), pointer, True, False)
            if node in assigned:
                target = [Access(node, variable, False, True)]
            else:
                yield Access(node, variable, node not in unread, node in changed)
        elif isinstance(node, tree.Assign):
            assigned.add(node.target)
        elif isinstance(node, tree.LoopRange):
            yield Access(tree.reference(node.variable, node.loc), node.variable, False, True)
        elif isinstance(node, tree.Block):
            yield from accesses(nesting.header(node))
        elif isinstance(node, Sharing):
            if node.operator is not None or node.last or node.step is not None:
                yield Access(tree.reference(node.variable, node.loc), node.variable, True, True)
        elif not isinstance(node, tree.Binary | tree.Constant):
            changed.update(outputs(node), _exposed(node) if exposing else ())
            if isinstance(node, tree.IntrinsicCall):
                untouched.update(inquired(node))
            elif isinstance(node, tree.Call):
                pairs = zip(node.procedure.dummies, node.arguments, strict=False)
                unread.update(argument for dummy, argument in pairs if dummy.intent == "out")
            elif isinstance(node, InputOutput):
                unread.update(outputs(node))
            elif isinstance(node, tree.Allocate | tree.Deallocate):
                unread.add(node.stat)
    yield from target


def written(roots: Iterable[tree.Node | None]) -> set[tree.Variable]:
    return {access.variable for access in accesses(roots) if access.writes}


def used_by_internals(procedure: tree.Procedure) -> set[tree.Variable]:
    inner = [statement for internal in procedure.internals for statement in internal.body or ()]
    return {access.variable for access in accesses(inner)}
