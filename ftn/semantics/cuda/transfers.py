"""Making explicit what host code does with device data.

    a_d = a                   Transfer(a_d, a)
    x = 2*a_d(i)        =>    x = 2*Fetch(a_d(i))
    s = sum(a_d)              s = Reduced(a kernel)

A device variable that is only named, as an argument or in an inquiry, stays as it is. This runs
after every analysis, so that none of them needs to know these nodes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.context import Context
from ftn.semantics.cuda import reductions
from ftn.semantics.cuda.nodes import Await, Fetch, Transfer
from ftn.semantics.directives.nodes import Clause, ScheduledConcurrent, Sharing
from ftn.semantics.offload.nodes import Compute, Map
from ftn.support.diagnostics import CompileError

_NAMING = ("associated", "move_alloc", "loc")


def make_explicit(procedure: tree.Procedure, ctx: Context) -> None:
    body = procedure.body or []
    if any(isinstance(n, tree.Expr) and tree.residence_of(n) for n in tree.walk(body)):
        _Rewriter(ctx).visit(body)


def _only_named(node: tree.Node) -> Iterator[tree.Node | None]:
    """The operands whose values a node does not use on the host."""
    match node:
        case tree.Call():
            pairs = zip(node.procedure.dummies, node.arguments, strict=False)
            is_each = node.procedure.elemental and bool(node.shape)
            read = [a for d, a in pairs if d.value or (is_each and not d.residence)]
            yield from (each for each in node.arguments if each not in read)
        case tree.IntrinsicCall() if node.name in _NAMING:
            yield from node.arguments.values()
        case tree.IntrinsicCall():
            yield from accesses.inquired(node)
            yield from (node.arguments.get(name) for name in ("fptr", "mold"))
        case tree.ComponentRef() | tree.Substring() | tree.ComplexPart():
            yield node.base
        case tree.PointerAssign():
            yield from (node.target, node.value)
        case tree.Allocation() | tree.Dispatch():
            yield node.object
        case tree.Allocate():
            yield from (node.mold, *(each.object for each in node.allocations))
        case tree.Deallocate():
            yield from node.objects
        case tree.SelectType() | tree.SelectRank():
            yield node.selector
        case tree.StructureConstructor() if node.type.derived:
            parts = zip(tree.data_components(node.type.derived), node.values, strict=False)
            yield from (value for component, value in parts if component.pointer)
        case Clause() if node.name in ("depend", "affinity"):
            yield from node.expressions


def _require_reachable(node: tree.ComponentRef) -> None:
    if tree.is_on_device(node.base) and (node.component.pointer or node.component.allocatable):
        message = f"the host cannot reach '{tree.spelling(node)}', as its parent is on the device"
        raise CompileError(node.loc, f"{message}; make the parent managed")


def _refuse_on_device(items: Iterable[tree.Node | None], rule: str) -> None:
    for each in items:
        if isinstance(each, tree.Expr) and tree.is_on_device(each):
            raise CompileError(each.loc, f"'{tree.spelling(each)}' is on the device, so {rule}")


def _is_managed_copy(node: tree.Assign) -> bool:
    """An assignment of managed arrays with no arithmetic counts as a transfer, and so waits."""
    is_plain = tree.is_variable(node.value) or not node.value.shape
    sides = [side for side in (node.target, node.value) if side.shape]
    return is_plain and any(tree.residence_of(side) == "managed" for side in sides)


class _Rewriter:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._named: set[tree.Node | None] = set()
        self._is_masked = False

    def visit(self, item: Any) -> Any:
        if isinstance(item, list):
            for position in reversed(range(len(item))):
                is_copy = isinstance(item[position], tree.Assign) and not self._is_masked
                if is_copy and _is_managed_copy(item[position]):
                    item.insert(position, Await(item[position].loc))
            item[:] = map(self.visit, item)
        elif isinstance(item, tuple):
            return tuple(map(self.visit, item))
        elif isinstance(item, dict):
            item.update({key: self.visit(value) for key, value in item.items()})
        elif isinstance(item, tree.Node) and not self._is_opaque(item):
            with self._ctx.diagnostics.recovering():
                return self._node(item)
        return item

    def _is_opaque(self, node: tree.Node) -> bool:
        if isinstance(node, ScheduledConcurrent):
            return self._ctx.options.do_concurrent == "device"
        return isinstance(node, tree.Constant | Compute | Map | Sharing | Fetch)

    def _node(self, node: tree.Node) -> tree.Node:
        if isinstance(node, tree.IntrinsicCall) and (reduced := reductions.on_device(node)):
            return reduced
        self._named.update(_only_named(node))
        written = (each for each in accesses.outputs(node) if each not in self._named)
        _refuse_on_device(written, "the host can set it only by assignment")
        if isinstance(node, tree.Assign):
            node = self._assignment(node)
        elif isinstance(node, tree.ComponentRef):
            _require_reachable(node)
        elif isinstance(node, tree.LoopRange):
            index = tree.reference(node.variable, node.loc)
            _refuse_on_device([index], "cannot be the index of the host's loop")
        elif isinstance(node, tree.Associate):
            for name in node.variables:
                self._named.add(name.selector)
                name.selector = self.visit(name.selector)
        self._visit_operands(node)
        is_used = isinstance(node, tree.Designator | tree.Call) and node not in self._named
        if isinstance(node, tree.Expr) and is_used and tree.is_on_device(node):
            _refuse_on_device([node] * tree.has_vector_subscript(node), _NO_VECTORS)
            return Fetch(node.loc, node.type, node.shape, node)
        return node

    def _visit_operands(self, node: tree.Node) -> None:
        outer = self._is_masked
        self._is_masked |= isinstance(node, tree.Where | tree.Forall)
        for each in fields(node):
            if each.name not in ("loc", "type", "shape"):
                setattr(node, each.name, self.visit(getattr(node, each.name)))
        self._is_masked = outer

    def _assignment(self, node: tree.Assign) -> tree.Assign:
        target, value = node.target, node.value
        if self._is_masked:
            _refuse_on_device([target], "the host cannot set it in WHERE or FORALL")
            return node
        _refuse_on_device([target] * tree.has_vector_subscript(target), _NO_VECTORS)
        _refuse_on_device([target] * target.type.polymorphic, "cannot take a dynamic type")
        is_direct = (
            tree.is_on_device(value)
            and value.rank == target.rank > 0
            and target.type.is_trivial
            and not (tree.has_vector_subscript(target) or tree.has_vector_subscript(value))
        )
        if not (is_direct or tree.is_on_device(target)):
            return node
        self._named.update([target, value] if is_direct else [target])
        return Transfer(node.loc, target, value)


_NO_VECTORS = "the host cannot give it a vector subscript"
