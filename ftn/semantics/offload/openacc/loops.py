"""The `loop` construct."""

from typing import Literal

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, loops, regions
from ftn.semantics.directives.nodes import Clause, LoopNest, Reason
from ftn.semantics.directives.sharing.explicit import add_explicit
from ftn.semantics.offload.nodes import ACC_LEVELS, LEVELS, Compute, Loop
from ftn.semantics.offload.scheduling.levels import OF_ROUTINE
from ftn.semantics.offload.state import state_of
from ftn.semantics.statements.blocks import analyze_statements
from ftn.support.diagnostics import CompileError

_LEVEL_OF = {clause: level for level, clause in ACC_LEVELS.items()}
_MODES: dict[str, Literal["seq", "auto", "independent"]] = {
    "seq": "seq",
    "auto": "auto",
    "independent": "independent",
}


def analyze(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    around = [each for each in regions.enclosing(ctx) if isinstance(each, Compute | Loop)]
    in_kernels = bool(around) and around[0].name == "kernels"
    node = Loop(directive.loc, "acc", "loop", mode="auto" if in_kernels else "independent")
    depth = 1
    for clause in add_explicit(node, directive.clauses, ctx):
        with ctx.diagnostics.recovering():
            depth = max(depth, _add_clause(node, clause, ctx))
    with ctx.diagnostics.recovering():
        _check_levels(node, directive, around, ctx)
    body = directive.body or []
    is_search = _is_search(body)
    if is_search and node.mode == "independent":
        ctx.diagnostics.warning(
            "sequential-loop", node.loc, "an EXIT leaves this loop, so it runs sequentially"
        )
        node.mode = "seq" if _is_inner(node, around, ctx) else node.mode
    gives_result = is_search and len(around) == 1 and not in_kernels and bool(node.sharing)
    if node.mode != "independent" and _may_end_early(directive) and not gives_result:
        return analyze_statements(body, ctx)
    if is_search:
        _as_one_iteration(node, body, ctx)
    else:
        loops.associated(node, body, depth, ctx)
    _keep_indices(node)
    if not around and ctx.procedure is not None:
        state_of(ctx).unscheduled.setdefault(ctx.procedure, []).append(node)
    return [node]


def _as_one_iteration(node: Loop, body: list[syntax.Stmt], ctx: Context) -> None:
    """The whole DO becomes the only iteration, so one gang runs it, with the loop's clauses."""
    regions.structured_block(node, body, ctx)
    one, index = tree.integer_constant(1, node.loc), tree.Variable("once", node.loc, tree.INTEGER4)
    once = tree.LoopRange(node.loc, index, one, one, None)
    for do in tree.without_labels(node.body)[:1]:
        if isinstance(do, tree.Do):
            loops.add_index(node, do.range, ctx)
    loops.add_index(node, once, ctx)
    node.body = [LoopNest(body[0].loc, [once], node.body, tree.Construct(), [index])]


def _keep_indices(node: Loop) -> None:
    """Codes list a whole nest's indices in `private` on an inner loop. That loop cannot set an
    outer index, so a copy of its own could only be undefined."""
    nest = node.body[0]
    indices = nest.indices if isinstance(nest, LoopNest) else []
    for inner in tree.walk(node.body):
        if isinstance(inner, Loop):
            for index in indices:
                if index in inner.sharing and inner.sharing[index].reason is Reason.EXPLICIT:
                    del inner.sharing[index]


def _is_inner(node: Loop, around: list[Compute | Loop], ctx: Context) -> bool:
    """Whether it is to be parallel, though no gang but one would run any iteration of it."""
    is_spread = any(isinstance(each, Loop) and each.mode != "seq" for each in around)
    if not around and ctx.procedure is not None:
        is_spread = "team" not in OF_ROUTINE.get(ctx.procedure.marks.get("routine", "seq"), ())
    return node.mode == "independent" and "team" not in node.levels and is_spread


def _is_search(body: list[syntax.Stmt]) -> bool:
    """Whether the loop that is all of `body` has an EXIT of its own."""
    if not body or not isinstance(loop := body[0], syntax.Do):
        return False
    inside = list(syntax.walk(loop.body))
    exits = [each for each in inside if isinstance(each, syntax.Exit)]
    nested = [each for each in inside if exits and isinstance(each, syntax.Do | syntax.DoWhile)]
    others = {id(each) for each in syntax.walk(nested)}
    return any(
        each.name.name == loop.name if each.name else id(each) not in others for each in exits
    )


def _may_end_early(directive: syntax.Directive) -> bool:
    """A loop that need not be parallel may then be taken for a plain DO, if it has no privates."""
    if any(clause.name == "private" for clause in directive.clauses):
        return False
    leaving = syntax.Exit | syntax.Return | syntax.Goto
    return any(isinstance(node, leaving) for node in syntax.walk(directive.body))


def _add_clause(node: Loop, clause: syntax.Clause, ctx: Context) -> int:
    """Gives the number of loops that it associates. Tiled ones are spread as if collapsed."""
    if clause.name == "collapse":
        return clauses.positive_constant(clause.arguments[0], ctx)
    if clause.name == "tile":
        for size in clause.arguments:
            if not isinstance(size, syntax.Star):
                clauses.positive_constant(size, ctx)
        return len(clause.arguments)
    if clause.name in _MODES:
        if node.mode != "seq":  # codes write `seq independent`
            node.mode = _MODES[clause.name]
        return 1
    node.levels = sorted([*node.levels, _LEVEL_OF[clause.name]], key=LEVELS.index)
    for part in clause.arguments:
        assert isinstance(part, syntax.Keyword)
        if part.name == "dim":
            node.dimension = clauses.positive_constant(part.value, ctx)
            if node.dimension > 3:
                raise CompileError(part.loc, "gangs have only three dimensions")
        elif not isinstance(part.value, syntax.Star):
            name = part.name if part.name == "static" else clause.name
            node.clauses.append(Clause(part.loc, name, [clauses.positive(part.value, ctx)]))
    return 1


def _check_levels(
    node: Loop, directive: syntax.Directive, around: list[Compute | Loop], ctx: Context
) -> None:
    clauses.at_most_one(directive.clauses, "seq", "auto")
    clauses.at_most_one(directive.clauses, "auto", "independent")
    if not node.levels:
        return
    name = ACC_LEVELS[node.levels[0]]
    if node.mode == "seq":
        raise CompileError(node.loc, f"'seq' cannot go with '{name}'")
    for outer in around:
        if isinstance(outer, Loop) and outer.levels and not _fits_inside(node, outer):
            if around[0].name == "kernels":
                # Older codes name a level for each dimension of a grid; one of them is enough.
                node.levels = [each for each in node.levels if _is_below(each, outer)]
                return
            message = f"a '{name}' loop cannot be inside a '{ACC_LEVELS[outer.levels[-1]]}' loop"
            notes = [(outer.loc, "that loop starts here")]
            if node.levels != ["lane"]:
                raise CompileError(node.loc, message, notes)
            ctx.diagnostics.warning(
                "sequential-loop", node.loc, f"{message}, so it runs sequentially", notes
            )
            node.levels = []
            return
    routine = ctx.procedure.marks.get("routine") if ctx.procedure else None
    is_orphan = not around or isinstance(around[0], Loop)
    if is_orphan and routine and node.levels[0] not in OF_ROUTINE.get(routine, ()):
        raise CompileError(node.loc, f"a '{name}' loop cannot be in a '{routine}' routine")


def _is_below(level: str, outer: Loop) -> bool:
    return LEVELS.index(level) > LEVELS.index(outer.levels[-1])


def _fits_inside(node: Loop, outer: Loop) -> bool:
    is_next_dimension = outer.levels == ["team"] and node.dimension < outer.dimension
    return is_next_dimension or not node.levels or _is_below(node.levels[0], outer)
