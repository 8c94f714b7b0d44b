"""The directives that transform loops, carried out on the typed tree.

    !$omp tile sizes(4)              do first = 0, n - 1, 4
    do i = 1, n              =>        do i = 1 + first, min(4 + first, n)

Each gives the user's loops other ranges, and may put loops of its own around them. The directive
stays as a scope for the new indices. Its body is the generated loops, and then assignments that
leave the user's indices as the original loops would have.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import LEAVES, TRANSFORMATIONS, Association
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, loops, references, regions
from ftn.semantics.directives.nodes import Attribute, Clause, Directive, Reason, Sharing
from ftn.semantics.expressions.conversion import cast
from ftn.semantics.expressions.operands import constant_integer
from ftn.semantics.statements.blocks import analyze_statements
from ftn.semantics.tree import INTEGER8, Do, Expr, LoopRange
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# The generated loops, under the names that `apply` has for them. The first name may be left out
# if it is the only one.
Generated = dict[str, list[Do]]


class _Iterations:
    """Expressions about a loop's logical iterations, which count from 0."""

    def __init__(self, range: LoopRange) -> None:
        self.original, self.loc = copy(range), range.loc
        is_wide = range.variable.type.kind >= 8 and range.step is not None  # its span may overflow
        self.type = tree.Type(tree.Category.INTEGER, 16) if is_wide else INTEGER8
        self.step = range.step or 1
        span = self.apply(self.apply(range.stop, "-", range.start), "+", self.step)
        self.count = self.extreme("max", self.apply(span, "/", self.step), 0)
        self.last = self.apply(self.count, "-", 1)

    def wide(self, operand: Expr | int) -> Expr:
        if isinstance(operand, int):
            return tree.integer_constant(operand, self.loc, self.type)
        return cast(operand, self.type)

    def apply(self, left: Expr | int, operator: str, right: Expr | int) -> Expr:
        type = tree.LOGICAL4 if operator == "<" else self.type
        return tree.Binary(self.loc, type, (), operator, self.wide(left), self.wide(right))

    def extreme(self, name: str, first: Expr | int, second: Expr | int) -> Expr:
        arguments = {"a1": self.wide(first), "a2": self.wide(second)}
        return tree.IntrinsicCall(self.loc, self.type, (), name, arguments, elemental=True)

    def narrow(self, value: Expr) -> Expr:
        return cast(value, self.original.variable.type)

    def index_at(self, number: Expr | int) -> Expr:
        return self.narrow(self.apply(self.original.start, "+", self.apply(number, "*", self.step)))

    def select(self, range: LoopRange, first: Expr | int, last: Expr | int) -> None:
        range.start, range.stop = self.index_at(first), self.index_at(last)

    def select_one(self, range: LoopRange, number: Expr) -> None:
        range.start = range.stop = self.index_at(number)
        range.step = None

    def stride(self, factor: Expr | int) -> Expr:
        return self.narrow(self.apply(self.step, "*", factor))

    def new_loop(self, node: Directive, last: Expr, step: Expr | None) -> Do:
        index = tree.Variable(f"{self.original.variable.name}.{node.name}", self.loc, self.type)
        why = f"'{node.name}' made it"
        node.sharing[index] = Sharing(node.loc, index, Attribute.PRIVATE, Reason.PREDETERMINED, why)
        range = LoopRange(self.loc, index, self.wide(0), self.wide(last), step and self.wide(step))
        return Do(node.loc, range, [])


def _index(loop: Do) -> Expr:
    return tree.reference(loop.range.variable, loop.loc)


def _nested(node: Directive, nest: Sequence[Do]) -> None:
    node.body = [nest[0]]
    for outer, inner in pairwise(nest):
        outer.body = [inner]


# What the directive applies to.


def _dissolved(node: Directive, body: list[tree.Stmt], endings: list[tree.Stmt]) -> list[tree.Stmt]:
    """The statements, with inner transformations replaced by their loops."""
    found: list[tree.Stmt] = []
    for each in tree.without_labels(body):
        if loops.is_transformation(each):
            assert isinstance(each, Directive)
            loops.require_generated_loop(each, node)
            node.sharing |= each.sharing
            node.clauses += [clause for clause in each.clauses if clause.name == "invariants"]
            inner = _dissolved(node, each.body, endings)
            found += [loop for loop in inner if isinstance(loop, Do)]
            endings += [other for other in inner if not isinstance(other, Do)]
        elif isinstance(each, tree.Block) and not each.scope.variables:
            found += _dissolved(node, each.body, endings)
        else:
            found.append(each)
    return found


def _note_invariants(node: Directive, expressions: Iterable[Expr | None]) -> None:
    """They are evaluated once, before the loops, whose bodies may change what they use."""
    varying = [each for each in expressions if each and not isinstance(each, tree.Constant)]
    node.clauses.append(Clause(node.loc, "invariants", varying))


def _bounds(nest: Sequence[Do]) -> list[Expr | None]:
    return [each for loop in nest for each in (loop.range.start, loop.range.stop, loop.range.step)]


def _ending(nest: Sequence[Do], loc: Location) -> list[tree.Stmt]:
    """An inner index is set only if its loop would have been reached."""
    if not nest or nest[0].range.variable.scope is None:
        return []
    loop, iterations = nest[0], _Iterations(nest[0].range)
    final = tree.Assign(loc, _index(loop), iterations.index_at(iterations.count))
    if not (inner := _ending(nest[1:], loc)):
        return [final]
    is_reached = iterations.apply(0, "<", iterations.count)
    return [final, tree.If(loc, [tree.Branch(loc, is_reached, inner)])]


def _take_nest(node: Directive, depth: int, endings: list[tree.Stmt], ctx: Context) -> list[Do]:
    nest = loops.find_loops(node, node.body, depth, ctx)
    is_perfect = loops.is_regular(nest)
    for written, loop in zip([node.body, *(each.body for each in nest)], nest, strict=False):
        body = _dissolved(node, written, endings)
        is_perfect &= len(body) == 1 and body[0] is loop
    if not is_perfect:
        message = f"'{node.name}' needs loops that are rectangular and perfectly nested"
        raise CompileError(node.loc, message)
    regions.check_branches(node, nest[-1].body, ctx, [nest[-1].construct])
    _nested(node, nest)
    _note_invariants(node, _bounds(nest))
    # Those of inner transformations come last, since they know the original loops.
    endings[:0] = _ending(nest, node.loc)
    return nest


def _required(source: syntax.Directive, name: str) -> syntax.Clause:
    if (clause := _given(source, name)) is None:
        raise CompileError(source.loc, f"'{source.name}' needs a '{name}' clause")
    return clause


def _given(source: syntax.Directive, name: str) -> syntax.Clause | None:
    return next((clause for clause in source.clauses if clause.name == name), None)


class _Transformer:
    def __init__(self, source: syntax.Directive, node: Directive, ctx: Context) -> None:
        self.source, self.node, self.ctx = source, node, ctx
        self.endings: list[tree.Stmt] = []

    def _nest(self, depth: int) -> list[Do]:
        return _take_nest(self.node, depth, self.endings, self.ctx)

    def _sizes(self) -> list[Expr]:
        written = _required(self.source, "sizes").arguments
        sizes = [clauses.positive(size, self.ctx) for size in written]
        _note_invariants(self.node, sizes)
        return sizes

    def _tiled(self, sizes: Sequence[Expr]) -> tuple[list[Do], list[Do]]:
        nest, grid = self._nest(len(sizes)), []
        for loop, size in zip(nest, sizes, strict=True):
            iterations = _Iterations(loop.range)
            grid.append(iterations.new_loop(self.node, iterations.last, size))
            first = _index(grid[-1])
            last = iterations.apply(first, "+", iterations.apply(size, "-", 1))
            iterations.select(loop.range, first, iterations.extreme("min", last, iterations.last))
        _nested(self.node, [*grid, *nest])
        return grid, nest

    def tile(self) -> Generated:
        grid, nest = self._tiled(self._sizes())
        return {"grid": grid, "intratile": nest}

    def stripe(self) -> Generated:
        sizes = self._sizes()
        nest, offsets, grid = self._nest(len(sizes)), [], []
        for loop, size in zip(nest, sizes, strict=True):
            iterations = _Iterations(loop.range)
            last = iterations.extreme("min", iterations.apply(size, "-", 1), iterations.last)
            offsets.append(iterations.new_loop(self.node, last, None))
            # The index's own type may be too narrow for the stride.
            stride = iterations.extreme("min", size, iterations.count)
            grid.append(iterations.new_loop(self.node, iterations.last, stride))
            grid[-1].range.start = iterations.wide(_index(offsets[-1]))
            iterations.select_one(loop.range, _index(grid[-1]))
        _nested(self.node, [*offsets, *grid, *nest])
        return {"offsets": offsets, "grid": grid}

    def unroll(self) -> Generated:
        """This only shapes the loop. How far to unroll is left to the optimizer."""
        written = [clause for clause in self.source.clauses if clause.name != "apply"]
        self.node.clauses = [clauses.typed(clause, self.ctx) for clause in written]
        given = clauses.at_most_one(self.node.clauses, "full", "partial")
        if given is not None and given.name == "partial":
            return {"unrolled": self._tiled(given.expressions or [tree.integer_constant(1)])[0]}
        range = loops.find_loops(self.node, self.node.body, 1, self.ctx)[0].range
        used = references.free_variables([range.start, range.stop])
        if given is not None and any(variable.scope for variable in used):
            raise CompileError(range.loc, "'unroll full' needs a loop with constant bounds")
        return {}

    def nothing(self) -> Generated:
        return {"identity": self._nest(1)}

    def reverse(self) -> Generated:
        (loop,) = self._nest(1)
        iterations = _Iterations(loop.range)
        iterations.select(loop.range, iterations.last, 0)
        loop.range.step = iterations.stride(-1)
        return {"reversed": [loop]}

    def interchange(self) -> Generated:
        order = [2, 1]
        if clause := _given(self.source, "permutation"):
            order = [clauses.positive_constant(each, self.ctx) for each in clause.arguments]
            if len(order) < 2 or sorted(order) != list(range(1, len(order) + 1)):
                message = "a permutation has each number from 1 to n once, and n is at least 2"
                raise CompileError(clause.loc, message)
        nest = self._nest(len(order))
        for loop, moved in zip(nest, [nest[n - 1].range for n in order], strict=True):
            loop.range = moved
        return {"interchanged": nest}

    def split(self) -> Generated:
        clause = _required(self.source, "counts")
        counts = [self._count(each) for each in clause.arguments]
        if counts.count(None) != 1:
            raise CompileError(clause.loc, "exactly one of the counts must be 'omp_fill'")
        (loop,) = self._nest(1)
        iterations, stated = _Iterations(loop.range), sum(filter(None, counts))
        fill = iterations.extreme("max", iterations.apply(iterations.count, "-", stated), 0)
        parts, first = [_duplicate(loop) for _ in counts], iterations.wide(0)
        for part, count in zip(parts, counts, strict=True):
            stop = iterations.apply(first, "+", fill if count is None else count)
            stop = iterations.extreme("min", stop, iterations.count)
            iterations.select(part.range, first, iterations.apply(stop, "-", 1))
            part.range.step, first = loop.range.step, stop
        self.node.body = list(parts)
        return {"split": parts}

    def _count(self, written: syntax.Expr) -> int | None:
        if isinstance(written, syntax.Name) and written.name == "omp_fill":
            return None
        if (count := constant_integer(written, self.ctx, "a count")) < 0:
            raise CompileError(written.loc, f"a count cannot be negative, but is {count}")
        return count

    def fuse(self) -> Generated:
        """Each body keeps its own loop, which now has one iteration, or none once it is over."""
        node, ctx, endings = self.node, self.ctx, self.endings
        sequence = _dissolved(node, node.body, endings)
        for each in sequence or [node]:
            if not isinstance(each, Do):
                raise CompileError(each.loc, "'fuse' can hold only DO loops with indices")
            regions.check_branches(node, each.body, ctx, [each.construct])
        first, count = 1, len(sequence)
        if clause := _given(self.source, "looprange"):
            if len(clause.arguments) != 2:
                raise CompileError(clause.loc, "'looprange' takes the first loop and a count")
            first, count = (clauses.positive_constant(each, ctx) for each in clause.arguments)
            if first + count - 1 > len(sequence):
                raise CompileError(clause.loc, f"there are only {len(sequence)} loops to fuse")
        nests = [loops.find_loops(node, [each], 1, ctx) for each in sequence]
        endings[:0] = [statement for nest in nests for statement in _ending(nest, node.loc)]
        _note_invariants(node, _bounds([nest[0] for nest in nests]))
        chosen = [nest[0] for nest in nests[first - 1 :][:count]]
        spaces = [_Iterations(loop.range) for loop in chosen]
        widest = max(spaces, key=lambda each: each.type.kind)
        last = spaces[0].last
        are_alike = all(references.is_same(each.last, last) for each in spaces)
        for other in () if are_alike else spaces[1:]:
            last = widest.extreme("max", last, other.last)
        fused = widest.new_loop(node, last, None)
        for loop, iterations in zip(chosen, spaces, strict=True):
            iterations.select_one(loop.range, _index(fused))
            goes_on = widest.apply(_index(fused), "<", iterations.count)
            guarded = tree.If(loop.loc, [tree.Branch(loop.loc, goes_on, [loop])])
            fused.body.append(loop if are_alike else guarded)
        sequence[first - 1 : first - 1 + count] = [fused]
        node.body = sequence
        return {"fused": [fused]}


def _duplicate(loop: Do) -> Do:
    made: dict[int, Any] = {}

    def of(item: Any) -> Any:
        if isinstance(item, list | tuple) and not hasattr(item, "_fields"):
            return type(item)(map(of, item))
        if isinstance(item, dict):
            return {key: of(value) for key, value in item.items()}
        if not isinstance(item, tree.Node | tree.Construct) or isinstance(item, tree.Constant):
            return item
        if id(item) not in made:
            made[id(item)] = copy(item)
            for each in fields(item):
                setattr(made[id(item)], each.name, of(getattr(item, each.name)))
        return made[id(item)]

    result: Do = of(loop)
    if any(isinstance(each, tree.Label) for each in tree.walk(result.body)):
        result.body = [Directive(loop.loc, "omp", "metadirective", body=result.body)]
    return result


# The `apply` clause.


def _applied(
    source: syntax.Directive, generated: Generated, ctx: Context
) -> Iterator[tuple[Do, syntax.Directive]]:
    for clause in (each for each in source.clauses if each.name == "apply"):
        modifier = clause.modifiers[0] if clause.modifiers else None
        name = modifier.name if modifier else next(iter(generated)) if len(generated) == 1 else ""
        if name not in generated:
            wanted = " or ".join(f"'{each}:'" for each in generated)
            message = f"here 'apply' needs {wanted}" if wanted else "no loop is left for 'apply'"
            raise CompileError(clause.loc, message)
        chosen = generated[name]
        if modifier and modifier.arguments:
            numbers = [clauses.positive_constant(each, ctx) for each in modifier.arguments]
            if max(numbers) > len(chosen):
                raise CompileError(modifier.loc, f"there are only {len(chosen)} such loops")
            chosen = [chosen[number - 1] for number in numbers]
        if len(chosen) != len(clause.applied):
            message = f"'apply' needs a directive for each of the {len(chosen)} loops"
            raise CompileError(clause.loc, message)
        yield from zip(chosen, clause.applied, strict=True)


def _apply(node: Directive, source: syntax.Directive, generated: Generated, ctx: Context) -> None:
    """As if each directive were written before its loop, so the innermost comes first."""
    directives: dict[Do, syntax.Directive] = {}
    for loop, named in _applied(source, generated, ctx):
        if directives.setdefault(loop, named) is not named:
            raise CompileError(named.loc, "another 'apply' already names this loop")
    every = [loop for found in generated.values() for loop in found]
    for loop in reversed(every):
        directive = directives.get(loop)
        if directive is None or (directive.name == "nothing" and not directive.clauses):
            continue
        association = LEAVES["omp"][directive.leaves[-1]].association
        if association is not Association.LOOP and directive.name not in TRANSFORMATIONS:
            raise CompileError(directive.loc, "'apply' takes only directives for loops")
        body = next((each.body for each in every if loop in each.body), node.body)
        inside = {each.variable for each in tree.walk(loop) if isinstance(each, LoopRange)}
        scope = Directive(node.loc, "omp", "nothing", body=[loop])
        scope.sharing = {v: replace(e) for v, e in node.sharing.items() if v in inside}
        _note_indices(scope)
        written = replace(directive, body=[loops.Analyzed(node.loc, scope)])
        with regions.inside(node, ctx):
            body[body.index(loop) : body.index(loop) + 1] = analyze_statements([written], ctx)


def _note_indices(node: Directive) -> None:
    """An enclosing loop directive may take the loops, and must then make their indices private."""
    found = (each for each in references.own_nodes(node.body) if isinstance(each, Do))
    ranges = [loop.range for loop in found if loop.range.variable.scope is not None]
    node.clauses.append(Clause(node.loc, "indices", iterators=ranges))


def analyze(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    node = Directive(source.loc, "omp", source.name)
    with regions.inside(node, ctx):
        node.body = tree.without_labels(loops.analyze_body(source.body or [], ctx))
    transformer = _Transformer(source, node, ctx)
    transform: Callable[[], Generated] = getattr(transformer, source.name)
    _apply(node, source, transform(), ctx)
    _note_indices(node)
    node.body += transformer.endings
    return [node]
