"""Executable directives: one engine for every leaf, and the restrictions that some add."""

from collections.abc import Callable
from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import LEAVES, Association
from ftn.semantics import statements, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import usage
from ftn.semantics.directives import (
    atomics,
    clauses,
    declarative,
    loops,
    references,
    regions,
    sharing,
    splitting,
    synchronization,
    variants,
)
from ftn.semantics.directives.nodes import Atomic, Attribute, Clause, Directive, Reason
from ftn.semantics.directives.splitting import Leaf
from ftn.semantics.expressions.calls import pure_context
from ftn.semantics.expressions.definability import why_not_definable
from ftn.support.diagnostics import CompileError

_PURE = ("simd", "scan", "tile", "unroll", "assume", "nothing", "error", "metadirective", "loop")
_IN_WORKSHARE = (tree.Assign, tree.Where, tree.Forall, tree.Label, Directive, Atomic)


def analyze(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    if node.name == "atomic":
        return [atomics.analyze(node, ctx)]
    if node.language == "acc":
        from ftn.semantics import offload

        return offload.analyze_acc(node, ctx)
    if node.name not in _PURE and ctx.procedure and ctx.procedure.pure:
        raise CompileError(node.loc, f"'{node.name}' cannot be in {pure_context(ctx)}")
    if node.name in _WHOLE:
        return _WHOLE[node.name](node, ctx)
    if LEAVES["omp"][node.leaves[0]].association is Association.DECLARATIVE:
        raise CompileError(node.loc, f"'{node.name}' belongs among the declarations")
    for clause in node.clauses:
        named = clauses.modifier_names(clause) if clause.name == "if" else []
        if named and named[0] not in node.leaves:
            raise CompileError(clause.loc, f"'{named[0]}' is not part of this directive")
    if any(clause.name == "allocate" for clause in node.clauses):
        sharing.check_allocated(node, ctx)
    return analyze_leaf(splitting.split(node), ctx)


def analyze_leaf(leaf: Leaf, ctx: Context) -> list[tree.Stmt]:
    is_outermost = leaf.name == leaf.source.leaves[0] or "distribute" in leaf.source.leaves[:1]
    if is_outermost and (leaf.inner or len(leaf.source.leaves) - len(leaf.merged) == 1):
        with ctx.diagnostics.recovering():
            regions.check_nesting(leaf.source.leaves[0], leaf.loc, ctx)
    if leaf.name.startswith("target") or leaf.name == "interop":
        from ftn.semantics import offload

        return offload.analyze_target(leaf, ctx)
    if leaf.name == "loop" and not leaf.merged and _can_use_threads(leaf, ctx):
        inner = replace(leaf, merged=("distribute",))
        leaf = Leaf("parallel", leaf.source, inner=inner)
    node = Directive(leaf.loc, "omp", leaf.name, [Clause(leaf.loc, name) for name in leaf.merged])
    for clause in sharing.add_explicit(node, leaf.clauses, ctx):
        with ctx.diagnostics.recovering():
            if leaf.name == "ordered" and synchronization.is_doacross(clause):
                node.clauses.append(synchronization.doacross(clause, ctx))
            else:
                node.clauses.append(_typed(clause, leaf, ctx))
    if leaf.name == "loop":
        node.clauses.insert(0, Clause(leaf.loc, "bind", keyword=_binding(leaf, ctx)))
    with ctx.diagnostics.recovering():
        if leaf.name in _CHECKS:
            _CHECKS[leaf.name](node, leaf.source, ctx)
    if leaf.inner is None and LEAVES["omp"][leaf.name].association is Association.LOOP:
        _loop_body(node, leaf, ctx)
    else:
        regions.leaf_body(node, leaf, ctx)
    if leaf.name in references.GENERATING:
        sharing.add_implicit(node, leaf.inner is not None, ctx)
    if leaf.name == "workshare":
        node.body = _without_block(node.body)
        _check_workshare(node.body)
    if leaf.name == "teams" and leaf.source.leaves[-1] == "loop":
        _copy_for_threads(node)
    return [node]


def _typed(written: syntax.Clause, leaf: Leaf, ctx: Context) -> Clause:
    if written.name in ("depend", "doacross") and synchronization.is_doacross(written):
        raise CompileError(written.loc, "'source' and 'sink' are only for 'ordered'")
    if written.name == "depend" and leaf.name == "ordered":
        raise CompileError(written.loc, "'ordered' takes only 'source' and 'sink' dependences")
    clause = clauses.typed(written, ctx)
    if clause.name == "if" and "simd" in clause.modifiers and leaf.name != "simd":
        clause.name = "if simd"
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
        for each in usage.walk(loop.source.body)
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
    loops.associated(node, leaf.source.body or [], collapse, ctx)
    nest = node.nest
    linear = [entry for entry in node.sharing.values() if entry.attribute is Attribute.LINEAR]
    depth = tree.constant_int(node.expression("ordered"))
    if depth is not None:
        _add_doacross_loops(node, depth, ctx)
    if linear and (depth is not None or len(nest.ranges) < len(nest.indices)):
        message = "'linear' needs rectangular, perfectly nested loops, and no 'ordered(n)'"
        raise CompileError(linear[0].loc, message)
    for variable, entry in node.sharing.items():
        if node.name == "loop" and entry.last and variable not in nest.indices:
            raise CompileError(entry.loc, "on 'loop', only a loop's index can be lastprivate")
    if node.clause("order") or node.name == "loop":
        for variable, loc in references.free_variables(nest.body).items():
            if variable.threadprivate:
                message = f"'{variable.name}' is threadprivate, but the loop's order is concurrent"
                raise CompileError(loc, message)
    scans = [each for each in references.own_nodes(nest.body) if _is_scan(each)]
    scanned = [entry for entry in node.sharing.values() if entry.modifier == "inscan"]
    if (
        scanned
        and (len(scans) != 1 or scans[0] not in nest.body)
        and not ctx.diagnostics.has_errors
    ):
        message = "an 'inscan' reduction needs one 'scan' directly in the loop's body"
        raise CompileError(scanned[0].loc, message)


def _is_scan(node: tree.Node) -> bool:
    return isinstance(node, Directive) and node.name == "scan"


def _add_doacross_loops(node: Directive, depth: int, ctx: Context) -> None:
    """The ranges of all `depth` loops become the iterators of the `ordered` clause."""
    nest, clause = node.nest, node.clause("ordered")
    assert clause is not None
    if depth < len(nest.indices):
        raise CompileError(clause.loc, "'ordered' must count at least the collapsed loops")
    inner = loops.find_loops(node, nest.body, depth - len(nest.ranges), ctx)
    clause.iterators = [*nest.ranges, *(loop.range for loop in inner)]
    indices = {range.variable for range in clause.iterators}
    for loop in inner:
        loops.add_index(node, loop.range, ctx)
        used = (n for n in tree.walk(loop.range) if isinstance(n, tree.VariableRef))
        if any(each.variable in indices for each in used):
            raise CompileError(loop.loc, "the loops of 'ordered(n)' must be rectangular")


def _without_block(body: list[tree.Stmt]) -> list[tree.Stmt]:
    """A BLOCK that only marks out the construct."""
    block = body[0] if len(body) == 1 else None
    return block.body if isinstance(block, tree.Block) and not block.scope.variables else body


def _check_workshare(body: list[tree.Stmt]) -> None:
    for each in body:
        is_defined_assignment = isinstance(each, tree.CallStmt) and each.is_assignment
        if not (is_defined_assignment or isinstance(each, _IN_WORKSHARE)):
            message = "'workshare' can hold only assignments, WHERE, FORALL and some directives"
            raise CompileError(each.loc, message)


def _parallel(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    for clause in node.clauses:
        for item in clause.expressions if clause.name == "copyin" else ():
            if not (variable := clauses.whole_variable(item, "copyin")).threadprivate:
                message = f"'{variable.name}' cannot be in 'copyin': it is not threadprivate"
                raise CompileError(item.loc, message)


def _single(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    for clause in node.clauses:
        if clause.name == "copyprivate" and node.clause("nowait"):
            raise CompileError(clause.loc, "'copyprivate' cannot go with 'nowait'")
        for item in clause.expressions if clause.name == "copyprivate" else ():
            variable = clauses.whole_variable(item, "copyprivate")
            problem = why_not_definable(item, ctx, variable.pointer)
            if variable in node.sharing:
                problem = "it is private on the same construct"
            elif tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE):
                problem = "it has assumed size"
            if problem:
                message = f"'{variable.name}' cannot be in 'copyprivate': {problem}"
                raise CompileError(item.loc, message)


def _divided(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    clauses.at_most_one(node.clauses, "order", "ordered")
    clauses.at_most_one(node.clauses, "grainsize", "num_tasks")
    safelen, simdlen = (tree.constant_int(node.expression(n)) for n in ("safelen", "simdlen"))
    if safelen and simdlen and simdlen > safelen:
        raise CompileError(node.loc, "'simdlen' cannot exceed 'safelen'")
    for entry in node.sharing.values():
        if entry.attribute is Attribute.REDUCTION and node.clause("nogroup"):
            raise CompileError(entry.loc, "'reduction' cannot go with 'nogroup'")
        if entry.modifier == "inscan" and (node.clause("schedule") or node.clause("ordered")):
            raise CompileError(entry.loc, "'inscan' cannot go with 'schedule' or 'ordered'")
        if entry.modifier == "task" and node.clause("nowait"):
            raise CompileError(entry.loc, "a 'task' reduction cannot go with 'nowait'")
    schedule = node.clause("schedule")
    if schedule is None:
        return
    if schedule.expressions and schedule.keyword in ("auto", "runtime"):
        raise CompileError(schedule.loc, f"schedule '{schedule.keyword}' takes no chunk size")
    if "nonmonotonic" in schedule.modifiers and (
        node.clause("ordered") or "monotonic" in schedule.modifiers
    ):
        raise CompileError(schedule.loc, "'nonmonotonic' cannot go with 'ordered' or 'monotonic'")


def _task(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    clauses.at_most_one(node.clauses, "detach", "mergeable")
    if event := node.expression("detach"):
        variable = clauses.whole_variable(event, "detach")
        if variable in node.sharing:
            raise CompileError(event.loc, "the event cannot be in a data-sharing clause")


def _taskwait(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    if node.clause("nowait") and not node.clause("depend"):
        raise CompileError(node.loc, "'taskwait nowait' needs a 'depend' clause")
    for clause in node.clauses:
        if "mutexinoutset" in clause.modifiers:
            raise CompileError(clause.loc, "'taskwait' cannot have a 'mutexinoutset' dependence")


_CHECKS: dict[str, Callable[[Directive, syntax.Directive, Context], None]] = {
    "parallel": _parallel,
    "single": _single,
    **dict.fromkeys(("do", "simd", "taskloop", "distribute", "loop"), _divided),
    **dict.fromkeys(("sections", "scope"), _divided),
    "task": _task,
    "taskwait": _taskwait,
    "critical": synchronization.critical,
    "flush": synchronization.flush,
    "cancel": synchronization.cancellation,
    "cancellation point": synchronization.cancellation,
    "ordered": synchronization.ordered,
    "scan": synchronization.scan,
    "depobj": synchronization.depobj,
}


def _transform(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    node = Directive(
        source.loc, "omp", source.name, [clauses.typed(c, ctx) for c in source.clauses]
    )
    given = clauses.at_most_one(node.clauses, "sizes", "full", "partial")
    if source.name == "tile" and given is None:
        raise CompileError(source.loc, "'tile' needs a 'sizes' clause")
    with regions.inside(node, ctx):
        body = statements.analyze_statements(source.body or [], ctx)
    node.body = [each for each in body if not isinstance(each, tree.Label)]
    if given is not None and given.name != "full":
        loops.tile(node, [tree.constant_int(size) or 1 for size in given.expressions] or [1], ctx)
        return [node]
    range = loops.find_loops(node, node.body, 1, ctx)[0].range
    if given is not None and references.free_variables([range.start, range.stop]):
        raise CompileError(range.loc, "'unroll full' needs a loop with constant bounds")
    return [node]


def _metadirective(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    branches = [
        tree.Branch(
            source.loc,
            condition,
            statements.analyze_statements(variants.with_body(variant, source.body), ctx),
        )
        for condition, variant in variants.candidates(source, ctx)
    ]
    if len(branches) == 1:
        return branches[0].body
    for branch in branches:
        branch.body = [Directive(source.loc, "omp", "metadirective", body=branch.body)]
    return [tree.If(source.loc, branches)]


def _dispatch(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """The call, analyzed once for each way that the conditions can turn out."""
    given = clauses.typed_all(source.clauses, ctx)
    conditions = [clause for name in ("novariants", "nocontext") for clause in given
                  if clause.name == name]  # fmt: skip
    branches = []
    for clause in [*conditions, None]:
        node = Directive(source.loc, "omp", "dispatch", [clause] if clause else [])
        regions.structured_block(node, source.body or [], ctx)
        branches.append(
            tree.Branch(source.loc, clause.expressions[0] if clause else None, node.body)
        )
    others = [clause for clause in given if clause not in conditions]
    return [Directive(source.loc, "omp", "dispatch", others, body=[tree.If(source.loc, branches)])]


def _allocators(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """Both spellings become `allocators`, with an `allocate` clause for each list."""
    node = Directive(source.loc, "omp", "allocators")
    inner: syntax.Stmt = source
    while isinstance(inner, syntax.Directive) and inner.body:
        given = clauses.typed_all(inner.clauses, ctx)
        if inner.name == "allocate":
            items = clauses.objects(inner.argument, ctx) if inner.argument else []
            given = [
                Clause(inner.loc, "allocate", items, None, {c.name: c.expressions for c in given})
            ]
        node.clauses += given
        inner = inner.body[0]
    if not isinstance(inner, syntax.Allocate):
        raise CompileError(source.loc, f"here '{source.name}' needs an ALLOCATE statement")
    node.body = statements.analyze_statements([inner], ctx)
    allocated = [each.object for each in tree.walk(node.body) if isinstance(each, tree.Allocation)]
    for item in (item for clause in node.clauses for item in clause.expressions):
        if allocated and not any(atomics.is_same(item, each) for each in allocated):
            raise CompileError(item.loc, "this is not an object of the ALLOCATE statement")
    return [node]


def _assume(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """An assumption only permits; nothing is made of it."""
    clauses.typed_all(source.clauses, ctx)
    return statements.analyze_statements(source.body or [], ctx)


# Directives that become other statements.
_WHOLE: dict[str, Callable[[syntax.Directive, Context], list[tree.Stmt]]] = {
    "tile": _transform,
    "unroll": _transform,
    "metadirective": _metadirective,
    "dispatch": _dispatch,
    "allocate": _allocators,
    "allocators": _allocators,
    "assume": _assume,
    "nothing": _assume,
    "error": declarative.analyze_error,
}
