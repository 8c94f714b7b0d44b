"""The restrictions on constructs that order or cancel work."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, references, regions
from ftn.semantics.directives.nodes import MEMORY_ORDERS, Clause, Directive
from ftn.support.diagnostics import CompileError

# The constructs that each kind of cancellation may be directly inside.
_CANCELLED = {
    "parallel": ("parallel",),
    "do": ("do",),
    "sections": ("sections", "section"),
    "taskgroup": ("task", "taskloop"),
}


def critical(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    written = source.argument.arguments[0] if source.argument else None
    if written is not None and not isinstance(written, syntax.Name):
        raise CompileError(written.loc, "a critical section takes a name")
    name = written.name if written else ""
    hint = node.expression("hint")
    if not name and hint is not None and tree.constant_int(hint):
        raise CompileError(hint.loc, "a critical section with a hint needs a name")
    node.clauses.append(Clause(node.loc, "name", keyword=name))
    for outer in regions.enclosing(ctx):
        if outer.name == "critical" and outer.keyword("name") == name:
            message = "this is inside a critical section of the same name, and would wait for ever"
            raise CompileError(node.loc, message, [(outer.loc, "that one starts here")])


def flush(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    order = clauses.at_most_one(node.clauses, *MEMORY_ORDERS)
    if source.argument is not None:
        clauses.objects(source.argument, ctx)
        if order is not None:
            raise CompileError(order.loc, "'flush' with a memory order takes no list")


def cancellation(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    kind = clauses.at_most_one(node.clauses, *_CANCELLED)
    if kind is None:
        raise CompileError(node.loc, f"'{node.name}' needs one of {', '.join(_CANCELLED)}")
    around = regions.closely_enclosing(ctx)
    if not around or around[0].name not in _CANCELLED[kind.name]:
        wanted = _CANCELLED[kind.name][0]
        raise CompileError(
            node.loc, f"'{node.name} {kind.name}' must be directly inside '{wanted}'"
        )
    target = around[1] if around[0].name == "section" else around[0]
    for name in ("nowait", "ordered"):
        if node.name == "cancel" and target.clause(name):
            raise CompileError(node.loc, f"a construct with '{name}' cannot be cancelled")
    node.clauses.append(Clause(node.loc, "kind", keyword=kind.name))
    if not target.clause("cancellable"):
        target.clauses.append(Clause(node.loc, "cancellable"))


def is_doacross(clause: syntax.Clause) -> bool:
    return not {"source", "sink"}.isdisjoint(clauses.modifier_names(clause))


def doacross(clause: syntax.Clause, ctx: Context) -> Clause:
    """A sink's expressions are the index values to wait for; none is the previous iteration."""
    kind = "sink" if "sink" in clauses.modifier_names(clause) else "source"
    around = regions.closely_enclosing(ctx)
    depth = tree.constant_int(around[0].expression("ordered")) if around else None
    if depth is None:
        raise CompileError(clause.loc, f"'{kind}' must be directly inside 'do ordered(n)'")
    result = Clause(clause.loc, "doacross", keyword=kind)
    first = clause.arguments[0] if clause.arguments else None
    first = first.left if isinstance(first, syntax.Binary) else first
    if kind == "source" or (isinstance(first, syntax.Name) and first.name == "omp_cur_iteration"):
        return result
    indices = [each.range.variable for each in ctx.constructs if isinstance(each, tree.Do)]
    indices = indices[-_loops_inside(around[0], ctx) :][:depth]
    if len(clause.arguments) != depth or len(indices) != depth:
        raise CompileError(clause.loc, f"'sink' needs a value for each of the {depth} loops")
    for index, argument in zip(indices, clause.arguments, strict=True):
        value = clauses.integer(argument, ctx)
        if tree.variables_in(value) != [index]:
            raise CompileError(
                argument.loc, f"this must be '{index.name}' plus or minus a constant"
            )
        result.expressions.append(value)
    return result


def _loops_inside(node: Directive, ctx: Context) -> int:
    inner = ctx.constructs[ctx.constructs.index(node) :]
    return sum(isinstance(each, tree.Do) for each in inner)


def ordered(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    around = regions.closely_enclosing(ctx)
    if source.body is None or not around:
        return
    loop = next((each for each in around if each.name in ("do", "simd")), None)
    if node.clause("simd"):
        if loop is None or not (loop.name == "simd" or loop.clause("simd")):
            raise CompileError(node.loc, "'ordered simd' must be inside a 'simd' loop")
        loop.clauses.append(Clause(node.loc, "in order"))
        if not node.clause("threads"):
            return
    if loop is None and around[-1].name != "parallel":
        return
    if loop is None or not loop.clause("ordered"):
        raise CompileError(node.loc, "'ordered' must be inside a loop with an 'ordered' clause")
    if loop.expression("ordered"):
        raise CompileError(node.loc, "inside 'ordered(n)', this needs a 'doacross' clause")


def scan(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    kind = clauses.at_most_one(node.clauses, "inclusive", "exclusive", "init_complete")
    if kind is None:
        raise CompileError(node.loc, "'scan' needs 'inclusive' or 'exclusive'")
    around = regions.closely_enclosing(ctx)
    is_scanning = around and any(e.modifier == "inscan" for e in around[0].sharing.values())
    if kind.name == "init_complete" and not is_scanning:
        raise CompileError(node.loc, "'scan' needs a loop with a 'reduction(inscan, ...)'")
    for item in kind.expressions:
        variable = tree.base_variable(item)
        entry = around[0].sharing.get(variable) if around and variable else None
        if entry is None or entry.modifier != "inscan":
            raise CompileError(item.loc, "this is not in a 'reduction(inscan, ...)' of the loop")


def task_iteration(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    around = regions.closely_enclosing(ctx)
    if not around or around[0].name != "taskloop":
        raise CompileError(node.loc, "'task_iteration' must be directly inside 'taskloop'")
    for clause in node.clauses:
        if clause.iterators:
            raise CompileError(clause.loc, "iterators are not supported on 'task_iteration'")


def depobj(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    assert source.argument is not None
    action = clauses.at_most_one(node.clauses, "depend", "update", "destroy")
    if action is None or (action.name == "update" and action.keyword in (None, "depobj")):
        raise CompileError(node.loc, "'depobj' needs 'depend', 'update(type)' or 'destroy'")
    is_plain = len(action.expressions) == 1 and not action.iterators
    if action.name == "depend" and (not is_plain or "depobj" in action.modifiers):
        raise CompileError(action.loc, "a depend object holds one dependence on one variable")
    handle = clauses.handle(source.argument.arguments[0], ctx)
    node.clauses.append(Clause(node.loc, "object", [handle]))


def check_ordering(loop: Directive) -> None:
    """What every iteration of a loop with an `ordered` clause is sure to do wrong."""
    found = [each for each in references.own_nodes(loop.nest.body) if _is_ordered(each)]
    waits = [each for each in tree.walk(found) if isinstance(each, Clause)]
    kinds = {clause.keyword: clause for clause in reversed(waits) if clause.name == "doacross"}
    if "sink" in kinds and "source" not in kinds:
        message = "this would wait for ever: the loop has no 'ordered doacross(source:)'"
        raise CompileError(kinds["sink"].loc, message)
    jumps = tree.Goto | tree.Cycle | tree.Stop
    if any(isinstance(each, jumps) for each in tree.walk(loop.nest.body)):
        return
    blocks = [each for each in loop.nest.body if isinstance(each, Directive) and each in found]
    blocks = [each for each in blocks if not each.clause("doacross") and not each.clause("simd")]
    if len(blocks) > 1:
        message = "an iteration can run only one 'ordered' block"
        raise CompileError(blocks[1].loc, message, [(blocks[0].loc, "this one comes first")])


def _is_ordered(node: tree.Node) -> bool:
    return isinstance(node, Directive) and node.name == "ordered"
