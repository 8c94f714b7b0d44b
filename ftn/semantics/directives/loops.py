"""The loops that a directive applies to."""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import TRANSFORMATIONS
from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.context import Context
from ftn.semantics.directives import concurrent, references, regions
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    LoopNest,
    Reason,
    Sharing,
)
from ftn.semantics.statements.blocks import analyze_statements
from ftn.semantics.tree import Category, Variable
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.records import record


@record
class Analyzed(syntax.Stmt):
    """A generated loop, as the body of the directive that `apply` names for it."""

    statement: tree.Stmt


def analyze_body(body: Sequence[syntax.Stmt], ctx: Context) -> list[tree.Stmt]:
    if body and isinstance(body[0], Analyzed):
        return [body[0].statement]
    return analyze_statements(body, ctx)


def is_transformation(node: tree.Node) -> TypeGuard[Directive]:
    return isinstance(node, Directive) and node.name in TRANSFORMATIONS


def require_generated_loop(inner: Directive, outer: Directive) -> None:
    if inner.name == "unroll" and not inner.clause("partial"):
        raise CompileError(inner.loc, f"a loop unrolled whole leaves none for '{outer.name}'")


def associated(node: Directive, body: Sequence[syntax.Stmt], depth: int, ctx: Context) -> None:
    """Make a LoopNest of `depth` loops the body of `node`, and their indices private."""
    with regions.inside(node, ctx):
        analyzed = analyze_body(body, ctx)
    outermost = tree.without_labels(analyzed)
    if outermost and isinstance(outermost[0], tree.DoConcurrent):
        node.body = [concurrent.nest_of(outermost[0], node)]
        return
    loops = find_loops(node, analyzed, depth, ctx)
    _check_canonical(loops, node)
    spread = loops[: _regular_depth(loops)]
    ranges, innermost = [loop.range for loop in spread], spread[-1]
    indices = [loop.range.variable for loop in loops]
    node.body = [LoopNest(loops[0].loc, ranges, innermost.body, innermost.construct, indices)]
    for loop in loops:
        add_index(node, loop.range, ctx)
    _adopt_indices(node, analyzed, ctx)
    if any(entry.last for entry in node.sharing.values()):
        node.nest.endings = _endings(analyzed)
    regions.check_branches(node, innermost.body, ctx, [innermost.construct])
    if len(spread) < len(loops):
        regions.check_branches(node, loops[-1].body, ctx, [loops[-1].construct])


def _check_canonical(loops: Sequence[tree.Do], node: Directive) -> None:
    """An inner loop's start and stop may each use one outer index, once; its step none."""
    outer: set[Variable] = set()
    for range in (loop.range for loop in loops):
        if range.variable.scope is None:  # from here on, a transformation made them
            break
        for bound, allowed in ((range.start, 1), (range.stop, 1), (range.step, 0)):
            uses = sum(variable in outer for variable in tree.variables_in([bound]))
            if uses > allowed and node.language == "omp":
                rule = "a bound must be linear in one" if allowed else "a step cannot use an"
                raise CompileError(range.loc, f"in collapsed loops, {rule} outer index")
        outer.add(range.variable)


def _adopt_indices(node: Directive, body: Sequence[tree.Stmt], ctx: Context) -> None:
    """Of the transformations inside, whose own scopes may be gone."""
    for inner in filter(is_transformation, references.own_nodes(body)):
        for variable, entry in inner.sharing.items():
            node.sharing.setdefault(variable, entry)
        for range in (range for clause in inner.clauses for range in clause.iterators):
            add_index(node, range, ctx)
        _adopt_indices(node, inner.body, ctx)


def _endings(body: Sequence[tree.Stmt]) -> list[tree.Stmt]:
    """What follows the loops of the transformations in it."""
    inside = (each for inner in filter(is_transformation, body) for each in inner.body)
    return [each for each in inside if isinstance(each, tree.Assign | tree.If)]


def _unwrapped(statement: tree.Stmt) -> list[tree.Stmt]:
    """Itself, or the loops that it generates."""
    if not is_transformation(statement):
        return [statement]
    inner = (each for part in statement.body for each in _unwrapped(part))
    return [each for each in inner if isinstance(each, tree.Do | Directive)]


def _through_blocks(body: Sequence[tree.Stmt]) -> Iterator[tree.Stmt]:
    for statement in body:
        if isinstance(statement, tree.Block):
            yield from _through_blocks(statement.body)
        else:
            yield statement


def _loops_in(body: Sequence[tree.Stmt]) -> list[tree.Do]:
    found = (each for statement in _through_blocks(body) for each in _unwrapped(statement))
    return [each for each in found if isinstance(each, tree.Do)]


def inner_loops(nest: LoopNest) -> list[tree.Do]:
    """The associated loops that stay in its body."""
    loops: list[tree.Do] = []
    for _ in nest.indices[len(nest.ranges) :]:
        loops += _loops_in(loops[-1].body if loops else nest.body)
    return loops


def _in_bounds(loops: Sequence[tree.Do]) -> set[Variable]:
    return set(tree.variables_in(loop.range for loop in loops))


def is_rectangular(nest: LoopNest, inner: Sequence[tree.Do]) -> bool:
    return _in_bounds(inner).isdisjoint(nest.indices)


def foreseeable_loops(node: Directive) -> list[tree.Do]:
    """The inner loops of its nest, if the code between them has no say in their bounds."""
    nest = node.nest
    inner = inner_loops(nest)
    used = _in_bounds(inner).difference(nest.indices)
    if not used:
        return inner
    own = {variable for variable, entry in node.sharing.items() if entry.has_copy}
    is_fixed = used <= references.free_variables(nest.body).keys() - own
    return inner if is_fixed and used.isdisjoint(accesses.written(nest.body)) else []


def find_loops(
    node: Directive, body: Sequence[tree.Stmt], depth: int, ctx: Context
) -> list[tree.Do]:
    loops: list[tree.Do] = []
    while len(loops) < depth:
        inner = list(filter(is_transformation, body))
        for each in inner:
            require_generated_loop(each, node)
            if len(_unwrapped(each)) > 1:
                message = f"'{each.name}' leaves several loops, but '{node.name}' needs one"
                raise CompileError(each.loc, message)
            inner += filter(is_transformation, each.body)
        found = _loops_in(body)
        if len(found) != 1:
            is_damaged = not body or any(isinstance(each, tree.DoWhile) for each in body)
            if is_damaged and ctx.diagnostics.has_errors:
                raise AlreadyReportedError
            wanted = "a DO loop with an index" if depth == 1 else f"{depth} nested DO loops"
            advice = ", with only one at each level" if found else ""
            raise CompileError(node.loc, f"'{node.name}' needs {wanted}{advice}")
        if found[0].range.variable.type.category is not Category.INTEGER:
            message = f"the index of a loop under '{node.name}' must be an integer"
            raise CompileError(found[0].range.loc, message)
        loops.append(found[0])
        body = found[0].body
    return loops


def _regular_depth(loops: Sequence[tree.Do]) -> int:
    """How many of the loops are perfectly nested, with bounds that are free of outer indices."""
    for depth in range(1, len(loops)):
        outer, loop = loops[:depth], loops[depth]
        beside = tree.without_labels(outer[-1].body)
        is_alone = len(beside) == 1 and _unwrapped(beside[0]) == [loop]
        used = tree.variables_in(loop.range)
        if not is_alone or any(each.range.variable in used for each in outer):
            return depth
    return len(loops)


def is_regular(loops: Sequence[tree.Do]) -> bool:
    return _regular_depth(loops) == len(loops)


def add_index(node: Directive, range: tree.LoopRange, ctx: Context) -> None:
    variable = range.variable
    is_simd = references.is_sequential(node) or node.clause("simd") is not None
    entry = node.sharing.get(variable)
    if variable.threadprivate:
        ctx.diagnostics.error(range.loc, f"the loop's index '{variable.name}' is threadprivate")
    elif entry is None:
        why = "it is the index of an associated loop"
        entry = Sharing(range.loc, variable, Attribute.PRIVATE, Reason.PREDETERMINED, why)
        entry.last = is_simd and variable.scope is not None and not node.clause("nogroup")
        node.sharing[variable] = entry
    elif entry.attribute is Attribute.LINEAR and is_simd:
        entry.attribute, entry.last, entry.step = Attribute.PRIVATE, True, None
    elif entry.attribute is Attribute.PRIVATE:
        entry.modifier = None  # every iteration sets it
    else:
        message = f"the loop's index '{variable.name}' cannot be '{entry.attribute.value}'"
        ctx.diagnostics.error(entry.loc, message)
