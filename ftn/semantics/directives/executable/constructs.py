"""The engine that analyzes every leaf: its clauses, its body, then its implicit data sharing."""

from dataclasses import replace
from typing import TypeGuard

from ftn.parser import tree as syntax
from ftn.parser.directives import splitting
from ftn.parser.directives.splitting import Leaf
from ftn.parser.directives.tables import LEAVES, TRANSFORMATIONS, Association
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, loops, references, regions
from ftn.semantics.directives.executable import atomics, restrictions, rewriting, synchronization
from ftn.semantics.directives.nodes import Attribute, Clause, Directive, LoopNest, Reason
from ftn.semantics.directives.sharing.explicit import add_explicit, check_allocated
from ftn.semantics.directives.sharing.implicit import add_implicit
from ftn.semantics.expressions.procedures.calls import pure_context
from ftn.support.diagnostics import CompileError

_PURE = ("simd", "scan", *TRANSFORMATIONS, "assume", "error", "metadirective", "loop")


def analyze(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """An OpenMP directive, or the `atomic` of either language."""
    if node.name == "atomic":
        return [atomics.of_pointers(node, ctx) or atomics.analyze(node, ctx)]
    if node.name not in _PURE and ctx.procedure and ctx.procedure.pure:
        raise CompileError(node.loc, f"'{node.name}' cannot be in {pure_context(ctx)}")
    if node.name in rewriting.BY_NAME:
        return rewriting.BY_NAME[node.name](node, ctx)
    if LEAVES["omp"][node.leaves[0]].association is Association.DECLARATIVE:
        raise CompileError(node.loc, f"'{node.name}' belongs among the declarations")
    for clause in node.clauses:
        named = clauses.modifier_names(clause) if clause.name == "if" else []
        if named and named[0] not in node.leaves:
            raise CompileError(clause.loc, f"'{named[0]}' is not part of this directive")
    if any(clause.name == "allocate" for clause in node.clauses):
        check_allocated(node, ctx)
    return ctx.dispatch.leaf(splitting.split(node), ctx)


def check_nesting(leaf: Leaf, ctx: Context) -> None:
    """A compound directive is checked once, as its first leaf."""
    is_outermost = leaf.name == leaf.source.leaves[0] or "distribute" in leaf.source.leaves[:1]
    if is_outermost and (leaf.inner or len(leaf.source.leaves) - len(leaf.merged) == 1):
        with ctx.diagnostics.recovering():
            regions.check_nesting(leaf.source.leaves[0], leaf.loc, ctx)


def analyze_leaf(leaf: Leaf, ctx: Context) -> list[tree.Stmt]:
    if leaf.name == "loop" and not leaf.merged and _can_use_threads(leaf, ctx):
        inner = replace(leaf, merged=("distribute",))
        leaf = Leaf("parallel", leaf.source, inner=inner)
    node = Directive(leaf.loc, "omp", leaf.name, [Clause(leaf.loc, name) for name in leaf.merged])
    for clause in add_explicit(node, leaf.clauses, ctx):
        with ctx.diagnostics.recovering():
            if leaf.name == "ordered" and synchronization.is_doacross(clause):
                node.clauses.append(synchronization.doacross(clause, ctx))
            else:
                node.clauses.append(_typed(clause, leaf, ctx))
    if leaf.name == "loop":
        node.clauses.insert(0, Clause(leaf.loc, "bind", keyword=_binding(leaf, ctx)))
    with ctx.diagnostics.recovering():
        if leaf.name in restrictions.BY_LEAF:
            restrictions.BY_LEAF[leaf.name](node, leaf.source, ctx)
    if leaf.name == "workdistribute":
        _distributed_body(node, leaf, ctx)
    elif leaf.inner is None and LEAVES["omp"][leaf.name].association is Association.LOOP:
        _loop_body(node, leaf, ctx)
    else:
        regions.leaf_body(node, leaf, ctx)
    if leaf.name in references.GENERATING:
        add_implicit(node, leaf.inner is not None, ctx)
    if leaf.name in ("workshare", "sections"):
        node.body = _without_block(node.body)
    if leaf.name in ("task", "taskloop") and node.clause("untied"):
        restrictions.refuse_threadprivate(node.body, "an untied task may change threads")
    if leaf.name == "workshare":
        restrictions.check_workshare(node.body)
    if leaf.name == "sections" and node.body and isinstance(block := node.body[0], tree.Block):
        node.body, block.body = block.body, [node]  # each thread has its own of those variables
        return [block]
    if leaf.name == "teams" and leaf.source.leaves[-1] == "loop":
        _copy_for_threads(node)
    return [node]


def _distributed_body(node: Directive, leaf: Leaf, ctx: Context) -> None:
    """It is a `parallel workshare`, unless an enclosing `target` makes kernels of it."""
    shared = Directive(node.loc, "omp", "workshare")
    threads = Directive(node.loc, "omp", "parallel", body=[shared])
    regions.leaf_body(node, leaf, ctx)
    shared.body, node.body = _without_block(node.body), [threads]
    restrictions.check_workdistribute(shared.body)
    add_implicit(threads, False, ctx)


def _typed(written: syntax.Clause, leaf: Leaf, ctx: Context) -> Clause:
    if written.name in ("depend", "doacross") and synchronization.is_doacross(written):
        raise CompileError(written.loc, "'source' and 'sink' are only for 'ordered'")
    if written.name == "depend" and leaf.name == "ordered":
        raise CompileError(written.loc, "'ordered' takes only 'source' and 'sink' dependences")
    clause = clauses.typed(written, ctx)
    if clause.name == "if" and "simd" in clause.modifiers and leaf.name != "simd":
        clause.name = "if simd"
    is_written = "out" in clause.modifiers or "inout" in clause.modifiers
    if not is_written and any(isinstance(item, tree.Null) for item in clause.expressions):
        raise CompileError(clause.loc, "'omp_all_memory' needs 'out' or 'inout'")
    if clause.name == "depend" and "depobj" in clause.modifiers:
        for item in clause.expressions:
            if item.shape or item.type.category is not tree.Category.INTEGER or item.type.kind < 8:
                raise CompileError(item.loc, "this must be a scalar of kind omp_depend_kind")
    return clause


def _copy_for_threads(teams: Directive) -> None:
    """The threads that `teams loop` starts must not share what the user made private."""
    threads = teams.body[0] if teams.body else None
    if isinstance(threads, Directive) and threads.name == "parallel":
        for variable, entry in threads.sharing.items():
            outer = teams.sharing.get(variable)
            if outer and outer.has_copy and entry.reason is Reason.IMPLICIT:
                entry.attribute, entry.why = Attribute.FIRSTPRIVATE, outer.why


def _can_use_threads(loop: Leaf, ctx: Context) -> bool:
    """Whether a loop that is bound to teams may be `distribute parallel do`: whether nothing in
    it could divide work among a team's threads itself, or be meant for one of them alone."""
    for teams in regions.closely_enclosing(ctx)[:1] if loop.source.name == "loop" else ():
        copies = (e for e in teams.sharing.values() if e.has_copy and e.operator is None)
        if any(copies) or teams.keyword("default") in ("private", "firstprivate"):
            return False
    return _binding(loop, ctx) == "teams" and not any(
        isinstance(each, syntax.Call)
        or (isinstance(each, syntax.Directive) and "parallel" in each.leaves)
        or (isinstance(each, syntax.Clause) and each.name == "bind" and _is_parallel(each, ctx))
        for each in syntax.walk(loop.source.body)
    )


def _is_parallel(bind: syntax.Clause, ctx: Context) -> bool:
    return clauses.typed(bind, ctx).keyword == "parallel"


def _binding(leaf: Leaf, ctx: Context) -> str:
    if "distribute" in leaf.merged:
        return "teams"
    around = regions.closely_enclosing(ctx)
    parent = around[0].name if around else None
    for clause in leaf.clauses:
        if clause.name == "bind" and (word := clauses.typed(clause, ctx).keyword):
            if word == "teams" and parent not in (None, "teams"):
                raise CompileError(clause.loc, "'bind(teams)' must be directly inside 'teams'")
            return word
    return parent if parent in ("teams", "parallel") else "thread"


def _loop_body(node: Directive, leaf: Leaf, ctx: Context) -> None:
    collapse = tree.constant_int(node.expression("collapse")) or 1
    said = len(ctx.diagnostics.items)
    loops.associated(node, leaf.source.body or [], collapse, ctx)
    nest = node.nest
    linear = [entry for entry in node.sharing.values() if entry.attribute is Attribute.LINEAR]
    depth = tree.constant_int(node.expression("ordered"))
    if depth is not None:
        _add_doacross_loops(node, depth, ctx)
    if node.clause("ordered") and len(ctx.diagnostics.items) == said:  # so nothing was dropped
        synchronization.check_ordering(node)
    if linear and depth is not None:
        raise CompileError(linear[0].loc, "'linear' cannot go with 'ordered(n)'")
    if len(nest.ranges) < len(nest.indices) and (linear or node.clause("ordered")):
        inner = loops.foreseeable_loops(node)
        if not (inner and loops.is_rectangular(nest, inner)):
            name = ("induction" if linear[0].induction else "linear") if linear else "ordered"
            message = f"'{name}' needs loops that are rectangular"
            raise CompileError(linear[0].loc if linear else node.loc, message)
    for variable, entry in node.sharing.items():
        if node.name == "loop" and entry.last and variable not in nest.indices:
            raise CompileError(entry.loc, "on 'loop', only a loop's index can be lastprivate")
    if node.clause("order") or node.name == "loop":
        restrictions.refuse_threadprivate(nest.body, "the loop's order is concurrent")
    if len(nest.ranges) < len(nest.indices):
        restrictions.check_intervening_code(nest, ctx)
    _check_task_iterations(nest)
    scans = [each for each in references.own_nodes(nest.body) if _is_scan(each)]
    scanned = [entry for entry in node.sharing.values() if entry.modifier == "inscan"]
    kinds = [each.clause("init_complete") is None for each in scans]
    if (
        scanned
        and (kinds not in ([True], [False, True]) or any(each not in nest.body for each in scans))
        and not ctx.diagnostics.has_errors
    ):
        message = "an 'inscan' reduction needs one 'scan' directly in the loop's body"
        raise CompileError(scanned[0].loc, message)


def _check_task_iterations(nest: LoopNest) -> None:
    found = [
        e for e in references.own_nodes(nest.body) if getattr(e, "name", "") == "task iteration"
    ]
    for each, first in zip(found, nest.body, strict=False):
        if each is not first:
            message = "'task_iteration' must come first in loops that are perfectly nested"
            raise CompileError(each.loc, message)


def _is_scan(node: tree.Node) -> TypeGuard[Directive]:
    return isinstance(node, Directive) and node.name == "scan"


def _add_doacross_loops(node: Directive, depth: int, ctx: Context) -> None:
    """The ranges of all `depth` loops become the iterators of the `ordered` clause."""
    nest, clause = node.nest, node.clause("ordered")
    assert clause is not None
    if depth < len(nest.indices):
        raise CompileError(clause.loc, "'ordered' must count at least the collapsed loops")
    inner = loops.find_loops(node, nest.body, depth - len(nest.ranges), ctx)
    if any(range.variable.scope is None for range in nest.ranges):
        raise CompileError(clause.loc, "'ordered(n)' cannot apply to generated loops")
    clause.iterators = [*nest.ranges, *(loop.range for loop in inner)]
    indices = {range.variable for range in clause.iterators}
    for body, loop in zip([nest.body, *(each.body for each in inner)], inner, strict=False):
        if len(tree.without_labels(body)) > 1:
            message = "code between the loops of 'ordered(n)' is an extension"
            ctx.diagnostics.extension(loop.loc, message)
        loops.add_index(node, loop.range, ctx)
        if not indices.isdisjoint(tree.variables_in(loop.range)):
            raise CompileError(loop.loc, "the loops of 'ordered(n)' must be rectangular")


def _without_block(body: list[tree.Stmt]) -> list[tree.Stmt]:
    """A BLOCK that only marks out the construct."""
    block = body[0] if len(body) == 1 else None
    return block.body if isinstance(block, tree.Block) and not block.scope.variables else body
