"""Constructs that old programs branch into, respelt with labels and GO TO.

The stages that follow may then take it that a construct is entered only at its top.
"""

from collections.abc import Iterator
from itertools import count

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import cast
from ftn.semantics.tree import Expr, Stmt
from ftn.support.source import Location

_FIRST_FREE_LABEL = 100_000


def flatten_entered(body: list[Stmt], entered: set[Location], ctx: Context) -> None:
    """`entered` holds the locations of the constructs."""
    flattener = _Flattener(entered, ctx)
    body[:] = flattener.flatten(body)
    for node in tree.walk(body):
        if inner := getattr(node, "body", None):
            inner[:] = flattener.flatten(inner)
    body[:0] = flattener.prologue


class _Flattener:
    def __init__(self, entered: set[Location], ctx: Context) -> None:
        self.entered = entered
        self.ctx = ctx
        self.labels = count(_FIRST_FREE_LABEL)
        self.exits: dict[tree.Construct, int] = {}
        self.cycles: dict[tree.Construct, int] = {}
        self.prologue: list[Stmt] = []

    def flatten(self, body: list[Stmt]) -> list[Stmt]:
        return [each for statement in body for each in self._respelt(statement)]

    def _respelt(self, node: Stmt) -> Iterator[Stmt]:
        if isinstance(node, tree.Exit | tree.Cycle):
            label = (self.exits if isinstance(node, tree.Exit) else self.cycles).get(node.construct)
            yield node if label is None else tree.Goto(node.loc, label)
        elif isinstance(node, tree.Compound) and node.loc in self.entered:
            self.entered.remove(node.loc)
            end = self.exits[node.construct] = next(self.labels)
            if isinstance(node, tree.Do | tree.DoWhile):
                yield from self._loop(node, end)
            else:
                assert isinstance(node, tree.If | tree.SelectCase)
                yield from self._choice(node, end)
            yield tree.Label(node.loc, end)
        else:
            yield node

    def _choice(self, node: tree.If | tree.SelectCase, end: int) -> Iterator[Stmt]:
        """The construct stays, but only to choose the label of a block."""
        blocks: list[Stmt] = []
        for arm in node.branches if isinstance(node, tree.If) else node.cases:
            label = next(self.labels)
            blocks += [tree.Goto(arm.loc, end), tree.Label(arm.loc, label), *self.flatten(arm.body)]
            arm.body = [tree.Goto(arm.loc, label)]
        yield node
        yield from blocks

    def _loop(self, node: tree.Do | tree.DoWhile, end: int) -> Iterator[Stmt]:
        loc, again = node.loc, next(self.labels)
        cycle = self.cycles[node.construct] = next(self.labels)
        advance: list[Stmt] = []
        if isinstance(node, tree.Do):
            start, condition, advance = self._counting(node.range)
            yield from start
        else:
            condition = node.condition or tree.Constant(loc, tree.LOGICAL4, (), True)
        yield tree.Label(loc, again)
        leave = tree.Branch(loc, None, [tree.Goto(loc, end)])
        yield tree.If(loc, [tree.Branch(loc, condition, []), leave])
        yield from self.flatten(node.body)
        yield from (tree.Label(loc, cycle), *advance, tree.Goto(loc, again))

    def _counting(self, range: tree.LoopRange) -> tuple[list[Stmt], Expr, list[Stmt]]:
        """What starts a counted loop, the test before each trip, and what follows each."""
        loc, type = range.loc, range.variable.type
        index = tree.reference(range.variable, loc)
        stop, step = self._temporary(type, loc), self._temporary(type, loc)
        trips = self._temporary(tree.INTEGER8, loc)
        zero, one = tree.integer_constant(0, loc), tree.integer_constant(1, loc)

        def operation(operator: str, left: Expr, right: Expr) -> Expr:
            return tree.Binary(loc, left.type, (), operator, left, right)

        span = operation("+", operation("-", stop, index), step)
        start: list[Stmt] = [
            tree.Assign(loc, stop, range.stop),
            tree.Assign(loc, step, range.step or cast(one, type)),
            tree.Assign(loc, index, range.start),
            tree.Assign(loc, trips, cast(operation("/", span, step), trips.type)),
        ]
        advance: list[Stmt] = [
            tree.Assign(loc, index, operation("+", index, step)),
            tree.Assign(loc, trips, operation("-", trips, one)),
        ]
        # A branch to the shared end of an inner loop that has not started must fall out of it.
        self.prologue.append(tree.Assign(loc, trips, zero))

        def is_running() -> Expr:
            return tree.Binary(loc, tree.LOGICAL4, (), ">", trips, zero)

        return start, is_running(), [tree.If(loc, [tree.Branch(loc, is_running(), advance)])]

    def _temporary(self, type: tree.Type, loc: Location) -> Expr:
        scope = self.ctx.unit_scope
        variable = tree.Variable(f"loop.{len(scope.variables)}", loc, type, scope=scope)
        scope.variables.append(variable)
        return tree.reference(variable, loc)
