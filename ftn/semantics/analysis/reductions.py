"""Recognizing the scalars that a loop only accumulates into."""

from collections.abc import Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, affine
from ftn.semantics.directives.nodes import Sharing
from ftn.semantics.intrinsics.reduction_operators import OPERATORS

_BY_COMBINER = {row.combiner: row.name for row in OPERATORS.values()} | {"-": "add"}


def _is(expr: tree.Node, variable: tree.Variable) -> bool:
    return isinstance(expr, tree.VariableRef) and expr.variable is variable


def _operator(expr: tree.Expr) -> str | None:
    if isinstance(expr, tree.Binary):
        return _BY_COMBINER.get(expr.operator)
    return _BY_COMBINER.get(expr.name) if isinstance(expr, tree.IntrinsicCall) else None


def _terms(expr: tree.Expr, operator: str) -> Iterator[tree.Expr]:
    """The operands of a chain of one operator, less those that are subtracted."""
    pending = [expr]
    for term in pending:
        if isinstance(term, tree.Unary) and term.operator == "()":
            pending.append(term.operand)
        elif _operator(term) != operator:
            yield term
        elif isinstance(term, tree.Binary):
            pending += [term.left] if term.operator == "-" else [term.left, term.right]
        elif isinstance(term, tree.IntrinsicCall):
            pending += term.arguments.values()


def _conditional_extremum(node: tree.If, variable: tree.Variable) -> str | None:
    """`if (x > v) v = x`."""
    test, body = node.branches[0].condition, node.branches[0].body
    if len(node.branches) > 1 or len(body) != 1 or not isinstance(test, tree.Binary):
        return None
    if not isinstance(body[0], tree.Assign) or not _is(body[0].target, variable):
        return None
    for mine, other, greater in ((test.right, test.left, ">"), (test.left, test.right, "<")):
        is_assigned = affine.structure(other) == affine.structure(body[0].value)
        if _is(mine, variable) and is_assigned and test.operator[0] in "<>":
            return "max" if test.operator[0] == greater else "min"
    return None


def operator_of(variable: tree.Variable, body: Sequence[tree.Stmt]) -> str | None:
    """The operator, if every use of the variable in `body` is an update by the same one."""
    operators: set[object] = set()
    explained = 0
    for node in tree.walk(body):
        operator = None
        if isinstance(node, tree.Assign) and _is(node.target, variable):
            operator = _operator(node.value)
            if operator and not any(_is(term, variable) for term in _terms(node.value, operator)):
                operator = None
        elif isinstance(node, tree.If):
            operator = _conditional_extremum(node, variable)
        elif isinstance(node, Sharing) and node.variable is variable and node.operator:
            operators.add(node.operator)
            explained += 1
        if operator:
            operators.add(operator)
            explained += 2
    uses = sum(access.variable is variable for access in accesses.accesses(body))
    found = operators.pop() if len(operators) == 1 and uses == explained else None
    is_valid = isinstance(found, str) and variable.type.category in OPERATORS[found].categories
    return str(found) if is_valid else None
