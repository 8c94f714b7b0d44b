"""SUM and its like, in the sequential code of `kernels`, become reductions of their own."""

from ftn.semantics import tree
from ftn.semantics.analysis import effects
from ftn.semantics.analysis.nesting import blocks
from ftn.semantics.analysis.rewriting import rewrite
from ftn.semantics.directives.nodes import Attribute
from ftn.semantics.directives.reductions import operator_of_intrinsic
from ftn.semantics.intrinsics.reduction_operators import identity_value
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import ArrayReduction, Compute, Loop
from ftn.support.options import Options

# Fewer elements than this are not worth two more kernels.
_FEW = 1024


def extract(body: list[tree.Stmt], node: Compute, options: Options) -> None:
    statements, body[:] = list(body), []
    for statement in statements:
        if isinstance(statement, tree.Assign):
            _extract_from(statement, body, node, options)
        elif isinstance(statement, Loop) and not statement.levels:
            extract(statement.nest.body, node, options)
        elif isinstance(statement, tree.Do | tree.DoWhile | tree.If):
            for block in blocks(statement):
                extract(block, node, options)
        body.append(statement)


def _extract_from(
    statement: tree.Assign, before: list[tree.Stmt], node: Compute, options: Options
) -> None:
    """A part of the value that has variables of its own, or may not be evaluated, stays."""
    if effects.are_ordered(statement) or any(
        isinstance(each, tree.ImpliedDo | tree.Let | tree.Conditional)
        or getattr(each, "name", "") == "merge"
        for each in tree.walk(statement.value)
    ):
        return

    def named(call: tree.Node) -> tree.Node:
        operator = operator_of_intrinsic(call, options)
        if operator is None or not isinstance(call, tree.IntrinsicCall) or _is_small(call):
            return call
        result = tree.Variable(call.name, call.loc, call.type)
        node.temporaries.append(result)
        maps.share(node, result, call.loc, Attribute.MAPPED, "it holds an intrinsic's result")
        node.maps.append(maps.implied(result, call.loc, []))
        before.extend(reduction_steps(call, operator, result))
        return tree.reference(result, call.loc)

    statement.value = rewrite(statement.value, named)


def _is_small(call: tree.IntrinsicCall) -> bool:
    count = tree.element_count(next(iter(call.arguments.values())).shape)
    return count is not None and count < _FEW


def reduction_steps(
    call: tree.IntrinsicCall, operator: str, result: tree.Variable
) -> list[tree.Stmt]:
    loc, type, whole = call.loc, call.type, tree.reference(result, call.loc)
    identity = tree.Constant(loc, type, (), identity_value(operator, type))
    steps = [tree.Assign(loc, whole, identity), ArrayReduction(loc, whole, call, operator)]
    if type.category is tree.Category.REAL and operator in ("max", "min"):
        # With no elements, or only NaNs, the intrinsic's answer is not the identity.
        found_none = tree.Binary(loc, tree.LOGICAL4, (), "==", whole, identity)
        again = tree.Branch(loc, found_none, [tree.Assign(loc, whole, call)])
        steps.append(tree.If(loc, [again]))
    return steps
