"""Finds the calls that are sure to end within microseconds.

Giving up the GIL and taking it back costs more than the rest of such a call, and no other thread
could tell. NumPy keeps it for small arrays for the same reason. A procedure qualifies if it calls
nothing, and its loops and arrays are bounded by its integer arguments and their extents:

    do j = 1, n                 ! two levels, so brief while n and the extents of a are at most 141
      a(:, j) = 2*a(:, j)
    end do
"""

from ftn.semantics import tree
from ftn.semantics.tree import Category, Procedure, Variable

_MOST_STEPS = 20_000
_SIMPLE = (tree.Assign, tree.Return, tree.Exit, tree.Cycle, tree.Stop)
_LINEAR = """size lbound ubound len len_trim trim present sum product dot_product norm2 maxval
    minval any all count"""


class _UnboundedError(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _UnboundedError


class _Analysis:
    def __init__(self, procedure: Procedure) -> None:
        self._given = {each for each in procedure.dummies if not (each.pointer or each.allocatable)}
        self._counts = {each for each in self._given if each.intent == "in" and not each.rank}
        self.largest_constant = 0
        self.depth = 0

    def bound(self, expr: tree.Expr | None) -> None:
        """It must be a sum of constants, counts and extents."""
        match expr:
            case tree.Constant():
                self.largest_constant = max(self.largest_constant, abs(expr.value))
            case tree.Unary():
                self.bound(expr.operand)
            case tree.Binary(operator="+" | "-"):
                self.bound(expr.left)
                self.bound(expr.right)
            case tree.VariableRef():
                _require(expr.variable in self._counts and expr.type.category is Category.INTEGER)
            case tree.IntrinsicCall(name="size" | "len"):
                operand = expr.arguments.get("array") or expr.arguments["string"]
                _require(tree.whole_object(operand) in self._given)
                _require(operand.rank <= 1 or "dim" in expr.arguments)
            case _:
                _require(expr is None)

    def declaration(self, variable: Variable) -> None:
        type = variable.type
        is_left_alone = variable.dummy and variable.intent != "out" and not variable.value
        _require(type.is_intrinsic or is_left_alone)  # or it may be finalized
        if variable.array and not (variable.pointer or variable.allocatable or variable.parameter):
            for bound in (*variable.array.lower, *variable.array.upper):
                self.bound(bound)
            self.depth = max(self.depth, variable.rank)
            self._given.add(variable)
        if isinstance(type.length, tree.Expr):
            self.bound(type.length)

    def _expressions(self, root: tree.Node | None, depth: int) -> None:
        for node in tree.walk([root]):
            _require(not isinstance(node, tree.Call | tree.ArrayConstructor))
            if isinstance(node, tree.IntrinsicCall):
                _require(node.elemental or node.name in _LINEAR.split())
            if isinstance(node, tree.Expr):
                is_text = node.type.category is Category.CHARACTER
                self.depth = max(self.depth, depth + node.rank + is_text)
                if isinstance(node, tree.VariableRef | tree.ComponentRef) and (
                    node.rank or is_text
                ):
                    _require(tree.named_by(node) in self._given)

    def block(self, statements: list[tree.Stmt], depth: int) -> None:
        self.depth = max(self.depth, depth)
        for statement in statements:
            if isinstance(statement, tree.Do):
                self.bound(statement.range.start)
                self.bound(statement.range.stop)
                _require(statement.range.step is None or tree.constant_int(statement.range.step))
                self._counts.add(statement.range.variable)
                self.block(statement.body, depth + 1)
                self._counts.discard(statement.range.variable)
            elif isinstance(statement, tree.If):
                for branch in statement.branches:
                    self._expressions(branch.condition, depth)
                    self.block(branch.body, depth)
            else:
                _require(type(statement) in _SIMPLE)
                _require(
                    not isinstance(statement, tree.Assign) or statement.value.type.is_intrinsic
                )
                self._expressions(statement, depth)


def limit(procedure: Procedure) -> int:
    """A call is brief if no integer argument, extent or length exceeds this. It may be -1."""
    if procedure.body is None or procedure.inner is None or procedure.inner.directives:
        return -1
    analysis = _Analysis(procedure)
    try:
        for variable in procedure.inner.variables:
            analysis.declaration(variable)
        analysis.block(procedure.body, 0)
    except _UnboundedError:
        return -1
    largest = int(_MOST_STEPS ** (1 / analysis.depth)) if analysis.depth else 2**63 - 1
    return largest if analysis.largest_constant <= largest else -1
