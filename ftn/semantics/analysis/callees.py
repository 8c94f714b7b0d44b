"""The procedures that a statement runs: those that it names, and those that its types bring."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.tree import Procedure


class Callee(NamedTuple):
    procedure: Procedure
    source: tree.Node
    is_indirect: bool = False  # then `procedure` is only its interface


def of(node: tree.Node) -> Iterator[Callee]:
    """Of one node, without those inside it."""
    match node:
        case tree.Call():
            yield Callee(node.procedure, node, node.callee is not None)
            if not tree.is_pointer(node):
                yield from _finalizers(node.type, node)
            for dummy, argument in zip(node.procedure.dummies, node.arguments, strict=False):
                if argument is not None and dummy.intent == "out" and not node.procedure.pure:
                    yield from _finalizers(argument.type, node)
        case tree.Assign():
            yield from _finalizers(node.target.type, node)
            yield from _bound_assignments(_parts(node.target.type), node)
        case tree.Deallocate():
            for each in node.objects:
                yield from _finalizers(each.type, node)
        case tree.IntrinsicCall(name="move_alloc"):
            yield from _finalizers(node.arguments["to"].type, node)
        case tree.IntrinsicCall() if node.type is tree.VOID and catalog.is_of_images(node.name):
            yield _unknown(node.name.upper(), node)  # other images' work shows from here on
        case InputOutput() if node.defined:
            yield _unknown("defined input or output", node)


def at_end_of(scope: tree.Scope) -> Iterator[Callee]:
    """The finalizers of its variables. Those of an INTENT(OUT) dummy run at its start."""
    for variable in scope.variables:
        outlives = variable.save or variable.result or (variable.dummy and variable.intent != "out")
        if not (outlives or variable.pointer or variable.parameter):
            yield from _finalizers(variable.type, tree.Node(variable.loc))


def _unknown(name: str, source: tree.Node) -> Callee:
    return Callee(Procedure(name, source.loc, explicit=False), source, is_indirect=True)


def _parts(type: tree.Type) -> Iterable[tree.Type]:
    return [each.type for each in tree.owned_components(type.derived)] if type.derived else ()


def _finalizers(type: tree.Type, source: tree.Node) -> Iterator[Callee]:
    for each in (type, *_parts(type)):
        if each.polymorphic:
            yield _unknown("the finalizer of a polymorphic object", source)
        elif each.derived is not None:
            yield from (Callee(final, source) for final in each.derived.finalizers)


def _bound_assignments(types: Iterable[tree.Type], source: tree.Node) -> Iterator[Callee]:
    """Intrinsic assignment uses those of the components' types."""
    for each in types:
        if each.derived is not None:
            for name in each.derived.generics.get("assignment(=)", ()):
                yield Callee(each.derived.bindings[name].procedure, source, each.polymorphic)


def of_copy(type: tree.Type, source: tree.Node) -> Iterator[Callee]:
    """What it may take to make a private copy of a variable, and to end it."""
    yield from _bound_assignments([type, *_parts(type)], source)
    yield from _finalizers(type, source)
